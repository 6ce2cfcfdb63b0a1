#include "engine/net/descriptor.h"
#include "engine/net/link_error.h"
#include "engine/recording/recording_reader.h"
#include "engine/sources/files/data_files.h"
#include "engine/sources/live/byte_stream.h"
#include "engine/sources/live/live_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tidemark {
namespace {

/// One file that is being written to.
class GrowingFile {
public:
    explicit GrowingFile(const std::string& path)
        : m_file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot open the file")
    {
    }

    /// Returns false if the file had no new bytes.
    bool readMore(ByteStream& stream, ReadBuffer& buffer)
    {
        std::string_view bytes = readSome(m_file.get(), buffer.all()).value_or("");
        const bool any = !bytes.empty();
        m_size += std::ssize(bytes);
        m_tail = (m_tail + std::string(bytes.substr(bytes.size() - std::min(bytes.size(), tailBytes))));
        m_tail.erase(0, m_tail.size() - std::min(m_tail.size(), tailBytes));
        if (m_afterCut) { // A writer without O_APPEND continues at its old offset, after a hole of zeros.
            bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
            m_afterCut = bytes.empty();
        }
        if (!bytes.empty()) {
            stream.feed(bytes);
        }
        return any;
    }

    /// Rewinds and returns true if the bytes that were read last are no longer in the file. The size alone would not
    /// reveal a file that has been emptied and has grown again since the last check.
    bool startOverIfCut()
    {
        std::string now(m_tail.size(), '\0');
        if (pread(m_file.get(), now.data(), now.size(), m_size - std::ssize(now)) == std::ssize(now) && now == m_tail) {
            return false;
        }
        m_size = lseek(m_file.get(), 0, SEEK_SET);
        m_tail.clear();
        m_afterCut = true;
        return true;
    }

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

    Descriptor m_file;
    off_t m_size = 0;
    std::string m_tail;
    bool m_afterCut = false;
};

class FollowSource final : public LiveSource {
public:
    explicit FollowSource(const SourceSpec& spec)
        : LiveSource(spec, "A line is read once it has its line ending. Check that the writer flushes its output.")
    {
    }

private:
    const std::string& path() const { return spec().inputs.front(); }

    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        ByteStream stream(path(), inputNameOf(path()), spec().columns, Medium::Link, rows);
        const auto attempt = [&] {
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
            if (file.startOverIfCut()) {
                stream.finish();
                output.reportLink(LinkEventKind::Event,
                                  "the file has been cut or rewritten; reading it from its start");
            }
            if (file.readMore(stream, buffer)) {
                continue;
            }
            if (replaced) {
                stream.finish();
                output.reportLink(LinkEventKind::Event, "the file has been rotated; following the new one");
                return;
            }
            sleepFor(std::chrono::milliseconds(10), output.stop());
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
