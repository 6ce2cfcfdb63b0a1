#pragma once

#include "engine/core/clock.h"
#include "engine/net/descriptor.h"

#include <functional>
#include <string>
#include <system_error>

namespace tidemark {

/// Returns whether to give up on a reader that has taken nothing for this long.
using GivesUp = std::function<bool(Duration stalled)>;

/// The errors that are the reader's doing. The second is what opening a named pipe without a reader gives.
inline constexpr std::errc readerStalled = std::errc::timed_out;
inline constexpr std::errc noReader = std::errc::no_such_device_or_address;

/// The cause of a failed write, in the user's words.
std::string describeWriteError(std::error_code error);

/// Opens a file for writing, without waiting for a pipe's reader. Throws std::system_error.
Descriptor openForWriting(const std::string& path, int moreFlags);

/// Writes to a file, pipe, socket or terminal, and never waits for its reader without a limit.
class DescriptorWriter {
public:
    /// The caller still owns the descriptor, whose flags stay as they are.
    explicit DescriptorWriter(int descriptor);

    bool isTerminal() const { return m_isTerminal; }

    /// Removes what it has written from the front of `text`, and waits for at most a pollInterval. Returns whether the
    /// reader has taken anything. A pipe gets whole lines where they fit. Throws std::system_error.
    bool writeSome(std::string_view& text);
    /// Goes on until `text` is empty. Throws std::system_error, with readerStalled if it gives up.
    void writeAll(std::string_view& text, const GivesUp& givesUp, const Clock& clock = systemClock());

private:
    bool waitForRoom(int timeoutMs) const;
    bool readerHasMoved();

    int m_descriptor;
    bool m_isTerminal;
    bool m_isPipe = false;
    bool m_isSocket = false;
    /// The same pipe or terminal, opened again so that only this process finds it non-blocking.
    Descriptor m_nonBlocking;
    int m_unreadBytes = 0;
};

} // namespace tidemark
