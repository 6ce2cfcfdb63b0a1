#include "engine/sources/live/download.h"

#include "engine/core/input_error.h"
#include "engine/core/overloaded.h"
#include "engine/formats/note_marks.h"
#include "engine/net/link_error.h"
#include "engine/sources/files/file_contents.h"
#include "engine/sources/files/file_stream.h"

namespace tidemark {

bool NewBadRows::isNew(std::string_view message)
{
    const std::size_t key = std::hash<std::string_view>()(message.substr(std::min(message.find(": "), message.size())));
    const auto old = m_before.find(key);
    return ++m_now[key] > (old == m_before.end() ? 0 : old->second);
}

Download::Download(const std::string& fileName, LiveOutput& output, NewBadRows& badRows)
    : m_output(output), m_badRows(badRows), m_file(m_folder.filePath(QString::fromStdString(fileName)))
{
    if (!m_folder.isValid() || !m_file.open(QIODevice::WriteOnly | QIODevice::Unbuffered)) {
        throw LinkError("cannot make a temporary file: " + m_folder.errorString().toStdString());
    }
}

void Download::append(std::string_view bytes)
{
    m_end.append(bytes);
    if (m_file.write(bytes.begin(), std::ssize(bytes)) != std::ssize(bytes)) {
        throw LinkError("cannot write a temporary file: " + m_file.errorString().toStdString());
    }
}

void Download::dropLastLine()
{
    if (!m_file.resize(static_cast<qint64>(m_end.wholeLinesBytes()))) {
        throw LinkError("cannot write a temporary file: " + m_file.errorString().toStdString());
    }
    m_lacksLastLine = true;
}

void Download::read(const ColumnChoice& choice, Strays strays, NewRows& newRows, RowGatherer& rows, ClaimName claim)
{
    const FileInput input{.path = path(), .choice = choice, .strays = strays, .medium = Medium::Link};
    input.group->claim = std::move(claim);
    const std::unique_ptr<UpdateStream> document = createFileStream(input);
    SourceInfo info;
    m_badRows.startVersion();
    try {
        info = document->open(*this);
    } catch (const InputError& error) {
        throw LinkError(renamed(error.what(), "the answer"));
    }
    throwIfStopped(m_output.stop());
    if (m_lacksLastLine) {
        skipped(path() + ": the last line has no line ending yet, so it may be cut short");
    }
    if (info.totalUpdates == 0 && !m_firstBadRow.empty()) { // For example, a login page.
        throw LinkError("the answer has no good row; " + m_firstBadRow);
    }
    rows.describe(&info.layout);
    rows.begin({m_output.title()}, m_file.size());
    const auto take = [&](const Row& row) {
        rows.row(row);
        if (m_output.stopping()) {
            rows.flush();
            throw Stopped();
        }
    };
    const std::uint64_t late = newRows.read(*document, info.timed, std::chrono::system_clock::now(), take);
    rows.flush();
    if (late > 0) {
        m_output.dropped(late, "dropped rows that were added before their station's last");
    }
}

std::string Download::renamed(const std::string& message, const std::string& name) const
{
    return message.starts_with(path()) ? name + message.substr(path().size()) : message;
}

void Download::report(const SourceEvent& event)
{
    std::visit(Overloaded{[this](const SkippedRow& row) { skipped(std::string(row.message)); },
                          [this](const MissingReadings& missing) { m_output.report(missing); },
                          [this](const StationLocated& at) { m_output.located(at); },
                          [this](const SourceNote& note) { passOnWarning(note.message); }, [](const auto&) {}},
               event);
}

void Download::skipped(const std::string& message)
{
    m_isCutArchive = m_isCutArchive || message.ends_with(compressedFileIsCut);
    m_firstBadRow = m_firstBadRow.empty() ? renamed(message, m_output.title()) : m_firstBadRow;
    if (m_badRows.isNew(message)) {
        m_output.report(SkippedRow{renamed(message, m_output.title())});
    }
}

/// Only warnings, missing-value codes and conversions are passed on here, because the layout carries the other notes.
void Download::passOnWarning(std::string_view note)
{
    if (const std::size_t warning = note.find(warningMark); warning != std::string::npos && m_output.delivered() == 0) {
        m_output.note(std::string(note.substr(warning)));
    } else if (note.ends_with(missingCodeMark) && m_badRows.isNew(note)) {
        m_output.note(std::string(note.substr(note.rfind(": ") + 2)));
    } else if (note.find(conversionMark) != std::string::npos) {
        m_output.report(SourceNote{renamed(std::string(note), m_output.title())});
    }
}

} // namespace tidemark
