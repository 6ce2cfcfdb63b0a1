#include "tests/engine/formats/fuzz/fuzz_parsers.h"

#include "engine/core/input_error.h"
#include "engine/formats/binary/npy_header.h"
#include "engine/formats/packed/unpacking.h"
#include "engine/formats/reading_options.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/formats/xlsx/sheet_rows.h"

#include <stdexcept>

namespace tidemark::test {
namespace {

/// Reads all that it is given, so that a sanitizer sees a bad pointer.
class Transcript final : public RowSink {
public:
    void row(const Row& row) override
    {
        text.append(row.station).append(std::to_string(row.time.value_or(Time()).time_since_epoch().count()));
        text.append(row.readings.bytes().data(), row.readings.bytes().size());
    }
    void badRow(std::size_t /*line*/, std::string_view cause) override { text.append(cause); }

    std::string text;
};

void require(bool kept, const char* promise)
{
    if (!kept) {
        throw std::logic_error(promise);
    }
}

void read(RowReader& reader, std::string_view bytes, std::size_t pieceBytes)
{
    for (std::size_t at = 0; at < bytes.size(); at += pieceBytes) {
        reader.feed(std::string(bytes.substr(at, pieceBytes)));
        require(reader.heldBytes() <= 8 * bytes.size() + 4096, "memory follows what has arrived, not what is claimed");
    }
    reader.finish();
}

class GivenBytes final : public ByteSource {
public:
    explicit GivenBytes(std::string_view bytes) : m_bytes(bytes) {}

private:
    std::size_t fill(std::span<char> room) override
    {
        const std::size_t size = m_bytes.copy(room.data(), room.size());
        m_bytes.remove_prefix(size);
        return size;
    }
    double shareFilled() const override { return 0; }

    std::string_view m_bytes;
};

/// The same XML serves as a workbook's strings, its styles and its sheet.
void readAsWorkbook(std::string_view bytes)
{
    try {
        unpacked(std::make_unique<GivenBytes>(bytes), nullptr)->next();
        GivenBytes strings(bytes);
        GivenBytes styles(bytes);
        GivenBytes sheet(bytes);
        XmlPart stringsXml(strings);
        XmlPart stylesXml(styles);
        CellContext context;
        context.strings.read(stringsXml);
        context.styles = readCellStyles(stylesXml);
        for (SheetRows rows(sheet, context); rows.next();) {
            for (const SheetRows::Cell& cell : rows.cells()) {
                require(cell.text.find_first_of("\r\n") == std::string::npos, "a sheet's row is one line");
            }
        }
    } catch (const InputError& error) {
        require(*error.what() != '\0', "a refusal names its cause");
    }
}

} // namespace

void fuzzParsers(std::string_view bytes)
{
    if (bytes.empty()) {
        return;
    }
    const auto first = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    const std::size_t pieceBytes = std::size_t{1} << (first % 8 * 2);
    static const std::vector<ColumnChoice> choices = {
        {},
        {},
        {{"data.t"}, {"id"}, {}},
        {{}, {}, {}, true},
        withSettings({}, {{"wide", ""}, {"missing", "-9,mq"}, {"timezone", "Europe/Berlin"}}),
        withSettings({}, {{"value", "2-3"}, {"time", "1,4,5"}, {"date-order", "dmy"}}),
        withSettings({}, {{"value", "b.*.0,S*"}}),
        withSettings({}, {{"where", "station=b1"}, {"decimal-comma", ""}})};
    const ColumnChoice& choice = choices[first / 8 % choices.size()];

    Transcript whole;
    Transcript inPieces;
    FrameReader wholeReader("input", whole);
    FrameReader pieceReader("input", inPieces);
    read(wholeReader, bytes, bytes.size());
    read(pieceReader, bytes, pieceBytes);
    require(whole.text == inPieces.text, "frames read alike however they are cut");

    Transcript rows;
    FramesOrText link("input", choice, Medium::Link, rows);
    read(link, bytes, pieceBytes);
    read(link, bytes, bytes.size());
    MessageReader messages("input", choice, rows);
    messages.read(bytes.substr(0, bytes.size() / 2), "sender");
    messages.read(bytes.substr(bytes.size() / 2), "sender");
    messages.read(bytes, "other");
    for (const Medium medium : {Medium::Pipe, Medium::File}) {
        try {
            FramesOrText reader("input", choice, medium, rows);
            read(reader, bytes, pieceBytes);
        } catch (const InputError& error) {
            require(*error.what() != '\0', "a refusal names its cause");
        }
    }
    readAsWorkbook(bytes);
    try {
        require(NpyHeader(bytes).bytes <= bytes.size(), "a header lies within its file");
    } catch (const InputError& error) {
        require(*error.what() != '\0', "a refusal names its cause");
    }
}

} // namespace tidemark::test

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) // NOLINT(readability-identifier-naming)
{
    tidemark::test::fuzzParsers({bytes, size});
    return 0;
}
