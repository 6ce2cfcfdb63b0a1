#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"
#include "engine/recording/recording_reader.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/input_name.h"
#include "engine/sources/live/live_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace tidemark {
namespace {

/// One file that is being written to.
class GrowingFile {
public:
    explicit GrowingFile(const std::string& path)
        : m_file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot open the file")
    {
    }

    /// Returns the new bytes, which may be none, or nullopt if the file has been cut or rewritten.
    std::optional<std::string_view> readMore(ReadBuffer& buffer)
    {
        std::string_view bytes = readSome(m_file.get(), buffer.all()).value_or("");
        if (!stillHasTail()) { // Checked after the read, which may have been of the new contents already.
            return std::nullopt;
        }
        m_size += std::ssize(bytes);
        m_tail += bytes.substr(bytes.size() - std::min(bytes.size(), tailBytes));
        m_tail.erase(0, m_tail.size() - std::min(m_tail.size(), tailBytes));
        m_atEnd = bytes.empty();
        if (m_afterCut) { // A writer without O_APPEND continues at its old offset, after a hole of zeros.
            bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
            m_afterCut = bytes.empty();
        }
        return bytes;
    }

    void startOver()
    {
        m_size = lseek(m_file.get(), 0, SEEK_SET);
        m_tail.clear();
        m_afterCut = true;
        m_atEnd = false;
    }

    /// Whether the last read found nothing.
    bool atEnd() const { return m_atEnd; }

    /// A writer keeps writing to a renamed file until it reopens the path, so a new file counts only once it has data.
    bool isReplacedBy(const std::string& path) const
    {
        struct stat mine{};
        struct stat named{};
        return fstat(m_file.get(), &mine) == 0 && stat(path.c_str(), &named) == 0 && named.st_size > 0 &&
               (mine.st_ino != named.st_ino || mine.st_dev != named.st_dev);
    }

private:
    static constexpr std::size_t tailBytes = 1024;

    /// The size alone would not reveal a file that has been emptied and has grown again since the last check.
    bool stillHasTail() const
    {
        std::string now(m_tail.size(), '\0');
        return pread(m_file.get(), now.data(), now.size(), m_size - std::ssize(now)) == std::ssize(now) &&
               now == m_tail;
    }

    Descriptor m_file;
    off_t m_size = 0;
    std::string m_tail;
    bool m_afterCut = false;
    bool m_atEnd = false;
};

class FollowSource final : public LiveSource {
public:
    explicit FollowSource(const SourceSpec& spec)
        : LiveSource(spec, "A line is read once it has its line ending. Check that the writer flushes its output."),
          m_station(InputName::ofFile(path()))
    {
    }

private:
    const std::string& path() const { return spec().inputs.front(); }

    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        ByteStream stream(path(), m_station.text(), spec().columns, Medium::Link, rows);
        const auto attempt = [&] {
            stream.finish(); // A failed read may have left half a line.
            while (true) {
                std::error_code missing;
                if (std::filesystem::is_fifo(path(), missing)) {
                    followPipe(stream, output);
                }
                followFile(stream, output);
            }
        };
        try {
            keepTrying(output, attempt, Backoff(std::chrono::milliseconds(500)));
        } catch (const Stopped&) {
            stream.stop();
            throw;
        }
    }

    /// Returns when the file has been rotated.
    void followFile(ByteStream& stream, LiveOutput& output) const
    {
        GrowingFile file(path());
        output.reportLink(LinkEventKind::Up, "following the file");
        for (ReadBuffer buffer;;) {
            throwIfStopped(output.stop());
            const bool replaced = file.isReplacedBy(path());
            if (const std::optional<std::string_view> bytes = file.readMore(buffer); !bytes) {
                stream.finish();
                file.startOver();
                output.reportLink(LinkEventKind::Event,
                                  "the file has been cut or rewritten; reading it from its start");
            } else if (!file.atEnd()) {
                stream.feed(*bytes);
            } else if (replaced) {
                stream.finish();
                output.reportLink(LinkEventKind::Event, "the file has been rotated; following the new one");
                return;
            } else {
                sleepFor(std::chrono::milliseconds(10), output.stop());
            }
        }
    }

    /// The pipe is reopened before its old descriptor is closed, so that a writer always finds a reader.
    [[noreturn]] void followPipe(ByteStream& stream, LiveOutput& output) const
    {
        for (Descriptor pipe;;) {
            pipe = Descriptor(open(path().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot open the pipe");
            output.reportLink(LinkEventKind::Up, "following the pipe");
            stream.readToEnd(pipe.get(), output.stop());
            output.reportLink(LinkEventKind::Event, "the writer has left; waiting for the next");
        }
    }

    InputName m_station;
};

} // namespace

std::unique_ptr<Source> createFollowSource(const SourceSpec& spec)
{
    const std::string& path = spec.inputs.front();
    std::error_code missing;
    const std::filesystem::file_status kind = std::filesystem::status(path, missing);
    if ((exists(kind) && !is_regular_file(kind) && !is_fifo(kind)) || path.ends_with(".gz") || isRecording(path)) {
        throw UsageError(path + ": --follow takes a plain file or a named pipe, not a folder, archive or recording");
    }
    return std::make_unique<FollowSource>(spec);
}

} // namespace tidemark
