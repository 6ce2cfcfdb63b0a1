#pragma once

#include "engine/formats/format_list.h"
#include "engine/formats/xlsx/workbook.h"
#include "engine/sources/files/data_files.h"

class QTemporaryFile;

namespace tidemark {

inline constexpr std::string_view compressedFileIsCut = "the compressed file is cut short here";

/// What a file holds, without the compression or the workbook around it. Errors thrown name the file.
class FileContents {
public:
    FileContents(const DataFile& file, const ColumnChoice& choice, KeepReading keepReading);
    ~FileContents();

    /// Null for text.
    const Format* binaryFormat() const { return m_format; }
    /// For readers that need a file of their own: the file itself, or an unpacked copy that lasts as long as this
    /// object. Nothing if `keepReading` has stopped it.
    std::optional<std::string> pathOnDisk();

    /// Feeds the reader until the contents end or `keepReading` returns false. If a compressed file is cut short, its
    /// complete lines are read and a description of the damage is returned.
    std::optional<std::string> feed(RowReader& reader);
    /// Adds what a reader of the contents cannot know.
    void describe(Layout& layout) const;

private:
    void open(const ColumnChoice& choice);
    bool copyToDisk();

    const DataFile& m_file;
    KeepReading m_keepReading;
    std::unique_ptr<QTemporaryFile> m_copy;
    std::string m_pathOnDisk;
    std::unique_ptr<ByteSource> m_bytes;
    const Format* m_format = nullptr;
    OpenSheet m_sheet;
};

} // namespace tidemark
