#include "engine/sources/files/file_contents.h"

#include "engine/core/text.h"
#include "engine/formats/packed/compression.h"
#include "engine/formats/signatures.h"
#include "engine/sources/files/spill_file.h"

#include <QTemporaryFile>

#include <fmt/format.h>

namespace tidemark {
namespace {

constexpr const char* packedTwice =
    "it is an archive inside an archive or a compressed file; unpack the outer one first";

/// Reads the whole lines that the reader of a cut file still holds.
void readWhatIsLeft(RowReader& reader)
{
    try {
        reader.stop();
    } catch (const ColumnError& error) {
        throw ColumnError(std::string("the compressed file is cut short, and in what is left: ") + error.what(),
                          error.columns());
    }
    if (reader.layout() == nullptr) {
        throw NotData("the compressed file is cut short before its first whole line");
    }
}

} // namespace

FileContents::FileContents(const DataFile& file, const ColumnChoice& choice, KeepReading keepReading)
    : m_file(file), m_keepReading(std::move(keepReading))
{
    withInputName(file.path.string(), [&] { open(choice); });
}

FileContents::~FileContents() = default;

void FileContents::open(const ColumnChoice& choice)
{
    if (m_file.open) {
        m_bytes = unpacked(m_file.open(), m_file.limit);
    } else {
        m_bytes = openUnpacked(m_file.path);
    }
    const std::string_view start = m_bytes->start();
    if (startsLikeTar(start) || compressionOfSignature(start) != nullptr) {
        throw NotData(packedTwice);
    }
    m_format = formatOfSignature(start);
    if (!startsLikeZip(start)) {
        return;
    }
    if (!copyToDisk()) {
        m_bytes.reset();
        return;
    }
    const std::shared_ptr<UnpackLimit> limit = m_file.limitOrNew();
    const std::vector<Archive::Member> members = listZip(m_pathOnDisk, limit);
    if (!isWorkbook(members)) {
        const NamedFormat* const document = documentNamedBy(m_file.path.string(), members);
        throw NotData(document != nullptr ? document->refusal() : packedTwice);
    }
    m_sheet = openSheet(m_pathOnDisk, choice, limit);
    m_bytes = std::move(m_sheet.text);
}

bool FileContents::copyToDisk()
{
    if (m_pathOnDisk.empty() && !m_file.open && compressionOfSignature(startOfFile(m_file.path)) == nullptr) {
        m_pathOnDisk = m_file.path.string();
    }
    if (!m_pathOnDisk.empty()) {
        return true;
    }
    m_copy = std::make_unique<QTemporaryFile>(QString::fromStdString(temporaryFolder() + "/tidemark-XXXXXX"));
    bool written = m_copy->open();
    for (std::string_view piece; written && !(piece = m_bytes->next()).empty();) {
        written = m_copy->write(piece.begin(), std::ssize(piece)) == std::ssize(piece);
        if (!m_keepReading(0)) {
            return false;
        }
    }
    if (!written || !m_copy->flush()) {
        throw InputError(fmt::format("cannot unpack it to {}: {}; name a folder with room in TMPDIR", temporaryFolder(),
                                     m_copy->errorString().toStdString()));
    }
    if (m_bytes->isCut()) {
        throw NotData("the compressed file is cut short, and a part of this format cannot be read");
    }
    m_pathOnDisk = m_copy->fileName().toStdString();
    return true;
}

std::optional<std::string> FileContents::pathOnDisk()
{
    bool whole = false;
    withInputName(m_file.path.string(), [&] { whole = m_bytes && copyToDisk(); });
    return whole ? std::optional(m_pathOnDisk) : std::nullopt;
}

std::optional<std::string> FileContents::feed(RowReader& reader)
{
    std::optional<std::string> damage;
    withInputName(m_file.path.string(), [&] {
        if (!m_bytes) {
            return;
        }
        for (std::string_view piece; !(piece = m_bytes->next()).empty();) {
            reader.feed(piece);
            if (!m_keepReading(m_bytes->share())) {
                return;
            }
        }
        if (m_bytes->isCut()) {
            readWhatIsLeft(reader);
            damage = compressedFileIsCut;
            return;
        }
        reader.finish();
        if (m_bytes->hasTrailingBytes()) {
            damage = "other bytes follow the end of the compressed data, and are not read";
        }
    });
    return damage;
}

void FileContents::describe(Layout& layout) const
{
    if (m_sheet.name.empty()) {
        return;
    }
    layout.format = "Excel workbook";
    // The first of a table's details is its separator, which a sheet does not have.
    layout.details.replace(0, layout.details.find(','), "sheet " + inQuotes(m_sheet.name));
    if (!m_sheet.note.empty()) {
        layout.notes.push_back(m_sheet.note);
    }
}

} // namespace tidemark
