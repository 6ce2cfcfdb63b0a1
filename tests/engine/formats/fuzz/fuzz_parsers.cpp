#include "tests/engine/formats/fuzz/fuzz_parsers.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/binary/npy_header.h"
#include "engine/formats/numbers/number_reader.h"
#include "engine/formats/packed/unpacking.h"
#include "engine/formats/reading_options.h"
#include "engine/formats/restarted_counters.h"
#include "engine/formats/stray_rows.h"
#include "engine/formats/time/time_columns.h"
#include "engine/formats/units/cell_units.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/formats/xlsx/sheet_rows.h"

#include <array>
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
        text.append(row.text).append(row.variable).append(row.group.value_or(""));
        for (const Unit unit : row.units) {
            text.append(unit.symbol());
        }
        anyRows = true;
    }
    void badRow(std::size_t /*line*/, std::string_view cause) override { text.append(cause); }

    std::string formatIfRead(const Layout* layout) const { return anyRows && layout != nullptr ? layout->format : ""; }

    std::string text;
    bool anyRows = false;
};

struct FuzzInput {
    std::string_view bytes;
    std::size_t pieceBytes = 1;
    const ColumnChoice* choice = nullptr;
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

std::string readAsFile(const FuzzInput& input)
{
    Transcript rows;
    std::optional<FramesOrText> reader;
    const auto line = [&reader] { return reader ? reader->linesRead() : 0; };
    CodeFilter codes(*input.choice, Medium::File, rows);
    RestartedCounters counters(codes, line);
    const Time now(std::chrono::years(60)); // A saved input must fail alike on any day.
    StrayRows strays(counters, line, now);
    read(reader.emplace("input", *input.choice, Medium::File, strays), input.bytes, input.pieceBytes);
    strays.finish();
    counters.finish();
    return rows.formatIfRead(reader->layout());
}

std::string readAsPipe(const FuzzInput& input)
{
    Transcript rows;
    FramesOrText reader("input", *input.choice, Medium::Pipe, rows);
    read(reader, input.bytes, input.pieceBytes);
    return rows.formatIfRead(reader.layout());
}

/// The second reading is that of a sender who connects again.
std::string readAsLink(const FuzzInput& input)
{
    Transcript rows;
    FramesOrText reader("input", *input.choice, Medium::Link, rows);
    read(reader, input.bytes, input.pieceBytes);
    read(reader, input.bytes, input.bytes.size());
    return rows.formatIfRead(reader.layout());
}

std::string readAsMessages(const FuzzInput& input)
{
    Transcript rows;
    MessageReader messages("input", *input.choice, rows);
    messages.read(input.bytes.substr(0, input.bytes.size() / 2), "sender");
    messages.read(input.bytes.substr(input.bytes.size() / 2), "sender");
    messages.read(input.bytes, "other");
    return rows.formatIfRead(&messages.layout());
}

std::string readAsFrames(const FuzzInput& input)
{
    Transcript whole;
    Transcript inPieces;
    FrameReader wholeReader("input", whole);
    FrameReader pieceReader("input", inPieces);
    read(wholeReader, input.bytes, input.bytes.size());
    read(pieceReader, input.bytes, input.pieceBytes);
    require(whole.text == inPieces.text, "frames read alike however they are cut");
    return whole.formatIfRead(wholeReader.layout());
}

/// The same XML serves as a workbook's strings, its styles and its sheet.
std::string readAsWorkbook(const FuzzInput& input)
{
    GivenBytes strings(input.bytes);
    XmlPart stringsXml(strings);
    CellContext context;
    context.decimalComma = input.pieceBytes == 1;
    context.strings.read(stringsXml);
    GivenBytes styles(input.bytes);
    XmlPart stylesXml(styles);
    context.styles = readCellStyles(stylesXml);
    GivenBytes sheet(input.bytes);
    std::string format;
    for (SheetRows rows(sheet, context); rows.next(); format = "sheet") {
        for (const SheetRows::Cell& cell : rows.cells()) {
            require(cell.text.find_first_of("\r\n") == std::string::npos, "a sheet's row is one line");
        }
    }
    return format;
}

std::string readAsNpy(const FuzzInput& input)
{
    require(NpyHeader(input.bytes).bytes <= input.bytes.size(), "a header lies within its file");
    return "npy";
}

std::string readAsCompressed(const FuzzInput& input)
{
    const std::unique_ptr<ByteSource> bytes = unpacked(std::make_unique<GivenBytes>(input.bytes), nullptr);
    const std::string_view start = bytes->next();
    return start.empty() || start == input.bytes ? "" : "compressed";
}

/// A table's detection takes most of its time, so its cells are also read without it. The first line has the names of
/// the time's columns, and each other line has its parts, between semicolons.
std::string readAsTimes(const FuzzInput& input)
{
    const std::vector<std::string> lines = splitList(input.bytes, '\n');
    const ColumnNames names = splitList(lines.empty() ? "" : lines.front(), ';');
    if (names.empty()) {
        return "";
    }
    TimeReader times(styleByNames(input.choice->times, names, names));
    times.previewNumbers(std::span(lines).subspan(1));
    std::string format;
    for (const std::string& line : std::span(lines).subspan(1)) {
        std::vector<std::string> cells = splitList(line, ';');
        cells.resize(names.size());
        const std::vector<std::string_view> parts(cells.begin(), cells.end());
        try {
            times.preview(parts);
            require(!formatTime(times.readParts(parts)).empty(), "a time can be written");
            format = "times";
        } catch (const BadRow& bad) {
            require(*bad.what() != '\0', "a bad row names its cause");
        }
    }
    return format;
}

/// The first line is a column's name, and the others are its readings, with or without units.
std::string readAsReadings(const FuzzInput& input)
{
    const std::vector<std::string> lines = splitList(input.bytes, '\n');
    if (lines.empty()) {
        return "";
    }
    const NamedUnit named(lines.front());
    CellUnits units(named.hints, named.tag, named.unit);
    NumberReader numbers(*input.choice, Medium::Link, input.pieceBytes == 1 ? UsualMark::Comma : UsualMark::Point);
    std::string format;
    for (const std::string& cell : std::span(lines).subspan(1)) {
        try {
            numbers.preview(units.preview(cell));
            Unit unit = named.unit;
            const std::string_view number = units.numberIn(cell, unit);
            const bool isShort = numbers.readShort(number).has_value();
            const bool isNumber = numbers.read(number).has_value();
            require(isNumber || !isShort, "the quick way reads only numbers");
            format = isNumber && unit ? "readings" : format;
        } catch (const BadRow& bad) {
            require(*bad.what() != '\0', "a bad row names its cause");
        }
    }
    return format;
}

struct FuzzedReader {
    std::string (*read)(const FuzzInput&);
    /// Links and messages go on after any bad input.
    bool mayRefuse;
};

constexpr std::array<FuzzedReader, fuzzedReaders> readers = {{{readAsFile, true},
                                                              {readAsPipe, true},
                                                              {readAsLink, false},
                                                              {readAsMessages, false},
                                                              {readAsFrames, false},
                                                              {readAsWorkbook, true},
                                                              {readAsNpy, true},
                                                              {readAsCompressed, true},
                                                              {readAsTimes, false},
                                                              {readAsReadings, false}}};

const ColumnChoice& choiceNumber(std::size_t number)
{
    static const std::array<ColumnChoice, fuzzedOptions> choices = {
        ColumnChoice(),
        withSettings({}, {{"variables", "temp,t*,WTMP"}, {"group", "station"}}),
        withSettings({}, {{"value", "data.t"}, {"station", "id"}}),
        withSettings({}, {{"no-header", ""}}),
        withSettings({}, {{"wide", ""}, {"missing", "-9,mq"}, {"timezone", "Europe/Berlin"}}),
        withSettings({}, {{"value", "2-3"}, {"time", "1,4,5"}, {"date-order", "dmy"}}),
        withSettings({}, {{"value", "b.*.0,S*"}}),
        withSettings({}, {{"where", "station=b1"}, {"decimal-comma", ""}}),
        withSettings({}, {{"variables", "all"}}),
        withSettings({}, {{"value", "value"}, {"station", "none"}}),
        withSettings({}, {{"value", "3"}, {"station", "1,2"}, {"decimal-point", ""}}),
        withSettings({}, {{"time-unit", "excel"}, {"timezone", "-05:00"}}),
        withSettings({}, {{"time-unit", "days since 1950-01-01"}, {"missing", "none"}, {"value", "temp"}}),
        withSettings({}, {{"date-order", "ymd"}, {"value", "WTMP"}}),
        withSettings({}, {{"encoding", "latin1"}, {"date-order", "mdy"}}),
        withSettings({}, {{"encoding", "utf-16le"}})};
    return choices.at(number % choices.size());
}

} // namespace

std::string fuzzParsers(std::string_view input)
{
    if (input.size() < 2) {
        return "";
    }
    const auto first = static_cast<unsigned char>(input.front());
    const FuzzedReader& reader = readers.at(static_cast<unsigned char>(input.back()) % readers.size());
    // A copy, so that a sanitizer sees a reader that goes one byte too far.
    const std::vector<char> bytes(input.begin() + 1, input.end() - 1);
    try {
        return reader.read({{bytes.data(), bytes.size()},
                            std::size_t{1} << (first % fuzzedPieceSizes * 2),
                            &choiceNumber(first / fuzzedPieceSizes)});
    } catch (const InputError& error) {
        if (!reader.mayRefuse) {
            throw;
        }
        require(*error.what() != '\0', "a refusal names its cause");
        return "";
    }
}

} // namespace tidemark::test

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) // NOLINT(readability-identifier-naming)
{
    tidemark::test::fuzzParsers({bytes, size});
    return 0;
}
