#pragma once

#include "engine/core/bounded_queue.h"
#include "engine/outputs/destinations/destination.h"

#include <thread>

namespace tidemark {

/// Sends queued messages to a destination on a thread of its own, and reconnects whenever the connection breaks.
class MessageSender {
public:
    /// Gets the notes for the user about lost and restored connections, on the sender's thread.
    using OnNote = std::function<void(const std::string&)>;

    struct RetryPolicy {
        /// The sender fails if the destination has taken no message by then. If empty, it tries forever.
        std::optional<Duration> firstMessageTimeout;
        /// Whether to go on trying when the destination answers with a refusal.
        bool retriesRefusals = false;
    };

    MessageSender(std::string title, std::unique_ptr<Destination> destination, RetryPolicy retry, OnNote onNote,
                  const Clock& clock = systemClock());

    /// Waits for room in the queue. If `giveUp` returns true first, or the sender has failed, this returns false and
    /// the message counts as unsent.
    bool put(std::string_view station, std::string_view message, const StopCheck& giveUp);
    /// Waits until all is sent, the sender fails or `giveUp` returns true. Then it ends the thread.
    void finish(const StopCheck& giveUp);

    // Any thread may call these at any time.

    /// Whether the last attempt to reach the destination has failed.
    bool down() const { return m_down; }
    bool failed() const { return m_failed; }
    /// A number that changes whenever the destination takes something.
    std::uint64_t progress() const { return sent() - m_destination->buffered(); }

    // Valid after finish().

    std::uint64_t sent() const { return m_sentBefore + m_done; }
    std::uint64_t unsent() const { return m_offered - sent(); }
    /// The title, followed by why the sender failed or left messages unsent. Empty if it did neither.
    std::string problem() const;
    /// Whether a connection broke while its buffers may still have held messages that count as sent.
    bool mayHaveLost() const { return m_mayHaveLost; }

private:
    void run(const std::stop_token& token);
    void connectAndSendAll(const StopCheck& stop);
    /// Records the connection's state, and gives a note if it has changed.
    void setDown(bool down, const std::string& cause);

    const std::string m_title;
    const std::unique_ptr<Destination> m_destination;
    const RetryPolicy m_retry;
    const OnNote m_onNote;
    const Clock& m_clock;

    // Only the sender's thread writes these.
    Messages m_sending;
    Destination::Progress m_done = 0;
    std::atomic<std::uint64_t> m_sentBefore = 0;
    std::atomic<bool> m_down = false;
    std::atomic<bool> m_failed = false;
    std::string m_cause;
    bool m_mayHaveLost = false;

    BoundedQueue<Messages> m_queue;
    std::uint64_t m_offered = 0;

    std::jthread m_thread;
};

/// Detects that a sender's destination has taken nothing for longer than a timeout.
class StallDetector {
public:
    StallDetector(const MessageSender& sender, Duration timeout, const Clock& clock = systemClock())
        : m_sender(sender), m_timeout(timeout), m_clock(clock)
    {
    }

    /// The timeout counts from the first call that saw the sender's current progress.
    bool stalled();

private:
    const MessageSender& m_sender;
    Duration m_timeout;
    const Clock& m_clock;
    std::optional<std::uint64_t> m_lastProgress;
    Instant m_since;
};

} // namespace tidemark
