#include "engine/outputs/files/descriptor_writer.h"

#include "engine/net/waiting.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

namespace tidemark {
namespace {

/// A pipe takes up to PIPE_BUF bytes whole or not at all, so lines from several writers do not mix.
std::string_view linesThatFitAPipe(std::string_view text)
{
    const std::string_view most = text.substr(0, PIPE_BUF);
    const std::size_t lastEnd = most.rfind('\n');
    return most.size() == text.size() || lastEnd == std::string_view::npos ? most : most.substr(0, lastEnd + 1);
}

/// Opening a pseudo-terminal's master again would make a new terminal.
bool isTerminalMaster(int descriptor)
{
    unsigned number = 0;
    return ioctl(descriptor, TIOCGPTN, &number) == 0;
}

} // namespace

std::string describeWriteError(std::error_code error)
{
    if (error == readerStalled) {
        return "its reader has stalled";
    }
    return error == noReader ? "it has no reader" : error.message();
}

Descriptor openForWriting(const std::string& path, int moreFlags)
{
    const int number = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | moreFlags, 0666);
    if (number < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    return {number, ""};
}

DescriptorWriter::DescriptorWriter(int descriptor) : m_descriptor(descriptor), m_isTerminal(isatty(descriptor) != 0)
{
    if (struct stat file{}; fstat(descriptor, &file) == 0) {
        m_isPipe = S_ISFIFO(file.st_mode);
        m_isSocket = S_ISSOCK(file.st_mode);
    }
    if (m_isPipe || (m_isTerminal && !isTerminalMaster(descriptor))) {
        try {
            m_nonBlocking = openForWriting("/proc/self/fd/" + std::to_string(descriptor), 0);
            m_descriptor = m_nonBlocking.get();
        } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): writeSome then polls before it writes
        }
    }
}

bool DescriptorWriter::waitForRoom(int timeoutMs) const
{
    pollfd request{m_descriptor, POLLOUT, 0};
    return poll(&request, 1, timeoutMs) > 0;
}

/// A pipe has room again only once a whole page has been read, which can take a slow reader long.
bool DescriptorWriter::readerHasMoved()
{
    int unread = 0;
    ioctl(m_descriptor, m_isPipe ? FIONREAD : TIOCOUTQ, &unread);
    return std::exchange(m_unreadBytes, unread) != unread;
}

bool DescriptorWriter::writeSome(std::string_view& text)
{
    const bool hasReader = m_isPipe || m_isTerminal;
    if (!hasReader || m_nonBlocking || waitForRoom(0)) {
        const std::string_view piece = hasReader ? linesThatFitAPipe(text) : text;
        const ssize_t written = m_isSocket ? send(m_descriptor, piece.data(), piece.size(), MSG_DONTWAIT)
                                           : write(m_descriptor, piece.data(), piece.size());
        if (written > 0) {
            text.remove_prefix(written);
            return true;
        }
        if (written < 0 && errno != EAGAIN && errno != EINTR) {
            throw std::system_error(errno, std::generic_category());
        }
    }
    waitForRoom(pollIntervalMs);
    return readerHasMoved();
}

void DescriptorWriter::writeAll(std::string_view& text, const GivesUp& givesUp, const Clock& clock)
{
    for (Instant lastProgress = clock.now(); !text.empty();) {
        if (writeSome(text)) {
            lastProgress = clock.now();
        } else if (givesUp(clock.now() - lastProgress) && !waitForRoom(0)) {
            throw std::system_error(std::make_error_code(readerStalled));
        }
    }
}

} // namespace tidemark
