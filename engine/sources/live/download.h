#pragma once

#include "engine/sources/files/file_group.h"
#include "engine/sources/live/body_end.h"
#include "engine/sources/live/new_rows.h"
#include "engine/sources/live/row_gatherer.h"

#include <QFile>
#include <QTemporaryDir>

#include <unordered_map>

namespace tidemark {

/// Finds the bad rows that the document's previous version did not have. Lines move, so rows are matched by cause.
class NewBadRows {
public:
    void startVersion() { m_before = std::exchange(m_now, {}); }
    /// The message is "file:line: cause".
    bool isNew(std::string_view message);

private:
    std::unordered_map<std::size_t, std::size_t> m_before;
    std::unordered_map<std::size_t, std::size_t> m_now;
};

/// One response of the server. It is saved to a temporary file, so that all file formats can be read.
class Download final : private SourceLog {
public:
    /// Rows without a station are named after `fileName`. Throws LinkError, as does append().
    Download(const std::string& fileName, LiveOutput& output, NewBadRows& badRows);

    void append(std::string_view bytes);
    const BodyEnd& end() const { return m_end; }
    /// Removes the text after the last line ending. It will count as a bad row.
    void dropLastLine();
    /// Throws LinkError if the response is not data.
    void read(const ColumnChoice& choice, Strays strays, NewRows& newRows, RowGatherer& rows, ClaimName claim);
    /// Whether reading has shown it to be a compressed file that lacks its end.
    bool isCutArchive() const { return m_isCutArchive; }

private:
    std::string path() const { return m_file.fileName().toStdString(); }
    std::string renamed(const std::string& message, const std::string& name) const;
    bool stopping() const override { return m_output.stopping(); }
    SourceLimits limits() const override { return m_output.limits(); }
    UnitTurn unitTurn() const override { return m_output.unitTurn().named(m_output.title()); }
    void report(const SourceEvent& event) override;
    void skipped(const std::string& message);
    void passOnWarning(std::string_view note);

    LiveOutput& m_output;
    NewBadRows& m_badRows;
    QTemporaryDir m_folder;
    QFile m_file;
    BodyEnd m_end;
    bool m_lacksLastLine = false;
    bool m_isCutArchive = false;
    std::string m_firstBadRow;
};

} // namespace tidemark
