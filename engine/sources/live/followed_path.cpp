#include "engine/sources/live/followed_path.h"

#include "engine/formats/wire/frame.h"
#include "engine/net/link_error.h"

#include <fmt/format.h>

#include <fcntl.h>

#include <QScopeGuard>
#include <algorithm>

namespace tidemark {

/// The file before the present one. Its writer may not have let go of it yet.
class FollowedPath::RotatedFile final : private RowSink {
public:
    RotatedFile(FollowedFile file, FollowedPath& owner) : m_file(std::move(file)), m_owner(owner) {}

    /// Returns whether there was anything to read, or nullopt once nothing more can come.
    std::optional<bool> step(ReadBuffer& buffer)
    {
        const bool deleted = m_file.isDeleted();
        const bool inLine = !m_file.tail().empty() && !m_file.tail().ends_with('\n') && !m_file.tail().ends_with('\r');
        const std::size_t headBytes = m_file.head().size();
        const std::optional<std::string_view> bytes = m_file.readMore(buffer.all());
        if (!bytes || (m_file.atEnd() && deleted)) {
            return std::nullopt;
        }
        if (m_file.atEnd()) {
            return false;
        }
        if (!m_stream) {
            resume(std::string_view(m_file.head()).substr(0, headBytes), inLine);
        }
        m_owner.readFrom(m_file);
        m_stream->feed(*bytes);
        return true;
    }

    void finish()
    {
        if (m_stream) {
            m_owner.readFrom(m_file);
            m_stream->finish();
        }
        m_owner.m_rows.readFrom(nullptr);
        m_owner.m_rows.mark(m_file.place.lane, std::nullopt);
    }

private:
    /// The present file may have other columns, so this one gets a reader of its own, which is shown the header again.
    void resume(std::string_view head, bool inLine)
    {
        m_stream.emplace(m_owner.m_path, m_owner.m_station, m_owner.m_choice, Medium::Link, m_owner.m_rows,
                         static_cast<RowSink*>(this));
        if (!head.starts_with(frameStart)) {
            const std::string_view first = m_owner.m_firstHead;
            m_stream->feed(first.substr(0, first.find_last_of("\r\n") + 1));
            m_stream->finish();
            m_stream->feed(head.substr(0, head.find_last_of("\r\n") + 1));
            m_stream->stop();
            if (inLine) {
                m_stream->spoil("it is the rest of a line that was cut short");
            }
        }
        m_resumed = true;
    }

    void row(const Row& row) override
    {
        if (m_resumed) {
            m_owner.m_sink.row(row);
        }
    }

    void badRow(std::size_t line, std::string_view cause) override
    {
        if (m_resumed) {
            m_owner.m_sink.badRow(line, cause);
        }
    }

    FollowedFile m_file;
    FollowedPath& m_owner;
    std::optional<ByteStream> m_stream;
    bool m_resumed = false;
};

FollowedPath::FollowedPath(std::string path, std::string station, ColumnChoice choice, LiveOutput& output,
                           RowGatherer& rows, RowSink& sink)
    : m_path(std::move(path)), m_station(std::move(station)), m_choice(std::move(choice)), m_output(output),
      m_rows(rows), m_sink(sink), m_stream(m_path, m_station, m_choice, Medium::Link, rows, &sink)
{
}

FollowedPath::~FollowedPath() = default;

/// What the parser has learnt from a file's first rows holds for all later ones, so the file is read from its start.
void FollowedPath::resume(const Resumption& resumption)
{
    ResumedFiles resumed = findResumedFiles(m_path, resumption);
    m_files = std::move(resumed.files);
    m_nextPart = resumed.nextPart;
    for (const Lane lane : resumed.ended) {
        m_rows.mark(lane, std::nullopt);
    }
    if (resumed.mayHaveLost) {
        m_output.note("a file that had this name is gone or compressed, so any rows that it got while Tidemark was not "
                      "running are lost");
    }
    if (!resumption.bookmarks.contains(rotationsLaneOf(m_input))) {
        markRotationsUpTo(lastRotationOf(m_path));
        m_rows.flush();
    }
    // It may have been played, and grown since.
    m_mayRepeatStore = m_files.empty() && resumption.bookmarks.contains({m_input, Lane::firstPlayedPart});
    if (m_mayRepeatStore) {
        m_rows.setMayRepeatStore(true);
    }
    const auto head = resumption.preambles.find({m_input, ""});
    if (head != resumption.preambles.end() && (m_files.empty() || m_files.front().place.lane.part > 0)) {
        m_firstHead = head->second;
        const RowGatherer::Ignoring ignoring(m_rows);
        m_stream.feed(m_firstHead);
        m_stream.finish();
    }
}

void FollowedPath::markRotationsUpTo(Time written)
{
    m_rows.mark(rotationsLaneOf(m_input), Bookmark{written.time_since_epoch().count()});
}

void FollowedPath::readFrom(FollowedFile& file)
{
    file.place.bookmark.place = file.size();
    file.place.bookmark.detail = file.checksum();
    m_rows.readFrom(&file.place);
}

void FollowedPath::finishRotated()
{
    if (m_rotated) {
        std::exchange(m_rotated, nullptr)->finish();
    }
}

void FollowedPath::keepFirstHead(const GrowingFile& file)
{
    if (m_firstHead.empty()) {
        m_firstHead = file.head();
        if (m_output.resumption() != nullptr && !m_firstHead.starts_with(frameStart)) {
            m_output.keepPreamble(m_input, "", m_firstHead.substr(0, m_firstHead.find_last_of("\r\n") + 1));
        }
    }
}

bool FollowedPath::step(ReadBuffer& buffer)
{
    const auto leavesLane = qScopeGuard([this] { m_rows.readFrom(nullptr); });
    try {
        if (m_files.empty()) {
            m_watch.emplace(m_path);
            if (const Resumption* const resumption = m_output.resumption();
                resumption != nullptr && !std::exchange(m_hasResumed, true)) {
                resume(*resumption);
            }
            if (m_files.empty()) {
                m_files.push_back(
                    newFile({open(m_path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot open the file"}));
            }
            m_output.reportLink(LinkEventKind::Up, "following the file");
        }
        const std::optional<bool> late = m_rotated ? m_rotated->step(buffer) : false;
        if (!late) {
            finishRotated();
        }
        const bool hasRead = late.value_or(false) || readFile(buffer);
        if (!hasRead && std::exchange(m_mayRepeatStore, false)) {
            m_rows.setMayRepeatStore(false);
        }
        if (const bool isCatchingUp = hasRead && m_files.front().place.isCatchingUp();
            std::exchange(m_isCatchingUp, isCatchingUp) != isCatchingUp) {
            m_output.report(Listening{!isCatchingUp});
        }
        return hasRead;
    } catch (const LinkError&) {
        m_rows.readFrom(nullptr);
        for (const FollowedFile& file : m_files) {
            m_rows.mark(file.place.lane, std::nullopt);
        }
        m_files.clear();
        finishRotated();
        m_stream.finish(); // A failed read may have left half a line.
        throw;
    }
}

void FollowedPath::stop()
{
    if (!m_files.empty()) {
        readFrom(m_files.front());
    }
    const auto leavesLane = qScopeGuard([this] { m_rows.readFrom(nullptr); });
    m_stream.stop();
}

bool FollowedPath::readFile(ReadBuffer& buffer)
{
    findNextFiles();
    // A writer keeps writing to a renamed file until it reopens the path, so a new file counts only once it has data.
    const bool replaced = !std::all_of(m_files.begin() + 1, m_files.end(), std::mem_fn(&GrowingFile::isEmpty));
    FollowedFile& file = m_files.front();
    const std::optional<std::string_view> bytes = file.readMore(buffer.all());
    readFrom(file);
    if (!bytes) {
        startOver(buffer);
    } else if (!file.atEnd()) {
        m_stream.feed(*bytes);
    } else if (replaced) {
        m_stream.finish();
        keepFirstHead(file);
        finishRotated();
        if (m_output.resumption() != nullptr) { // This one may have been written to after the next.
            markRotationsUpTo(std::min(lastWriteOf(file), lastWriteOf(m_files[1]) - Duration(1)));
            m_rows.flush();
        }
        m_rotated = std::make_unique<RotatedFile>(std::move(file), *this);
        m_files.pop_front();
        m_output.reportLink(LinkEventKind::Event, "the file has been rotated; following the new one");
    } else {
        return false;
    }
    return true;
}

void FollowedPath::findNextFiles()
{
    const auto isNew = [this](const struct stat& file) {
        return S_ISREG(file.st_mode) &&
               std::ranges::none_of(m_files, [&](const GrowingFile& known) { return known.isFile(file); });
    };
    const auto addIfNew = [&](Descriptor opened) {
        if (FollowedFile file = newFile(std::move(opened)); isNew(file.status())) {
            m_files.push_back(std::move(file));
        }
    };
    // The path is opened before the watch is asked, so that the watch knows of all files that came before this one.
    Descriptor named;
    if (struct stat file{}; stat(m_path.c_str(), &file) == 0 && isNew(file)) {
        if (const int number = open(m_path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC); number >= 0) {
            named = Descriptor(number, "");
        } else if (errno != ENOENT && file.st_size > 0 && m_files.size() == 1 && m_files.front().atEnd()) {
            throw systemError("cannot open the file");
        }
    }
    for (Descriptor& opened : m_watch->takeNewFiles()) {
        if (!opened) {
            m_output.dropped(1, "a file that took the name was gone before it could be read; its rows count as one");
        } else {
            addIfNew(std::move(opened));
        }
    }
    if (named) {
        addIfNew(std::move(named));
    }
    // An idle log may be rotated again and again.
    if (m_files.size() > 2 && m_files[1].isEmpty() && m_files[1].isDeleted()) {
        m_files.erase(m_files.begin() + 1);
    }
}

void FollowedPath::startOver(ReadBuffer& buffer)
{
    FollowedFile& file = m_files.front();
    if (const Descriptor copy = file.openCopy(m_path)) {
        while (m_stream.readFrom(copy.get(), buffer)) {
            throwIfStopped(m_output.stop());
        }
    } else if (file.unreadBytes() > 0) {
        m_output.dropped(1, fmt::format("the file was cut with at least {} bytes unread; their rows count as one",
                                        file.unreadBytes()));
    }
    m_stream.finish();
    keepFirstHead(file);
    file.startOver();
    if (m_output.resumption() != nullptr) { // The copy has been read, and the file before it is gone by now.
        m_rows.mark(file.place.lane, std::nullopt);
        finishRotated();
        markRotationsUpTo(lastRotationOf(m_path));
        m_rows.flush();
    }
    file.place = {.lane = {m_input, m_nextPart++}, .judgesAgain = true};
    m_output.reportLink(LinkEventKind::Event, "the file has been cut or rewritten; reading it from its start");
}

} // namespace tidemark
