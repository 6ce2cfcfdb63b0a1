#pragma once

#include "engine/core/bounded_queue.h"
#include "engine/outputs/files/log_file.h"

#include <atomic>
#include <thread>

namespace tidemark {

/// Appends lines to a log on a thread of its own. Lines that cannot be written yet wait in memory, and are tried again.
/// Once that backlog is full, a slow reader slows the caller, and a stalled or failing log loses the new lines.
///
/// One thread at a time may call add(), flush() and finish().
class LineWriter {
public:
    /// A log that has taken nothing for this long has stalled.
    static constexpr std::chrono::seconds stallTime{2};

    /// Gets the cause when writing fails or stalls, and no error once it has caught up. It is called on the writing
    /// thread.
    using OnTrouble = std::function<void(std::error_code)>;

    LineWriter(LogFile file, std::size_t mostBacklogBytes, OnTrouble onTrouble, const Clock& clock = systemClock());

    /// `lines` has its line endings. Returns false if they are lost. `givesUp` can end the wait for room early.
    bool add(std::string_view lines, const GivesUp& givesUp);
    /// Waits until all is written, a write fails or `givesUp` returns true.
    void flush(const GivesUp& givesUp);
    /// Flushes, and ends the thread.
    void finish(const GivesUp& givesUp);

    bool hasBacklog() const { return m_backlogBytes > 0; }
    /// The lines that wait or are lost.
    std::uint64_t unwritten() const { return m_added - m_written; }
    /// Why the log was last unable to take a line, if it ever was.
    std::error_code lastError() const { return std::make_error_code(m_lastError); }
    /// Whether a write has ever failed. A reader that is away or stalled is no failure.
    bool hasFailed() const { return m_failures > 0; }

private:
    void run(const std::stop_token& stop);
    void writeSome(std::string_view& lines, std::size_t& begun);
    void noteError(std::error_code error);
    void setTrouble(std::error_code trouble);
    Duration stalled() const { return m_clock.now() - m_lastProgress.load(); }

    const OnTrouble m_onTrouble;
    const Clock& m_clock;

    // Only the writing thread uses these.
    LogFile m_file;
    std::error_code m_trouble;

    std::atomic<std::size_t> m_backlogBytes = 0;
    std::atomic<std::uint64_t> m_added = 0;
    std::atomic<std::uint64_t> m_written = 0;
    std::atomic<std::uint64_t> m_failures = 0;
    std::atomic<std::errc> m_lastError{};
    /// When the log last took something, or had nothing to take.
    std::atomic<Instant> m_lastProgress;
    /// Notified after each attempt to write.
    WakeSignal m_attempted;
    BoundedQueue<std::string> m_queue;
    std::jthread m_thread;
};

} // namespace tidemark
