#pragma once

#include "engine/core/bounded_queue.h"
#include "engine/core/receipt.h"
#include "engine/outputs/destinations/destination.h"

#include <map>
#include <thread>

namespace tidemark {

class MessageSender;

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

/// Sends queued messages to a destination on a thread of its own, and reconnects whenever the connection breaks.
/// A message that the destination will never take is discarded, and counts as unsent.
class MessageSender {
public:
    /// Gets the notes for the user about connections and losses, on the sender's thread or the caller's.
    using OnNote = std::function<void(const std::string&)>;

    struct RetryPolicy {
        /// The sender fails if the destination has taken no message by then, or later refuses for as long. If empty,
        /// it tries forever.
        std::optional<Duration> firstMessageTimeout;
        /// Whether to go on trying when the destination refuses before it has taken any message.
        bool retriesRefusals = false;
        /// The queue is full at so many bytes, or at a message for each 128 of them.
        std::size_t queueBytes = std::size_t{1} << 20;
    };

    MessageSender(std::string title, std::unique_ptr<Destination> destination, RetryPolicy retry, OnNote onNote,
                  const Clock& clock = systemClock());

    /// Waits for room in the queue. If `giveUp` returns true first, or the sender has failed, this returns false and
    /// the message counts as unsent. See Messages::isUntimely().
    bool put(std::string_view station, std::string_view message, const StopCheck& giveUp, bool untimely = false);
    /// Waits until all is sent, the sender fails or `giveUp` returns true. Then it ends the thread.
    void finish(const StopCheck& giveUp);

    // Any thread may call these at any time.

    /// Whether the last attempt to reach the destination has failed.
    bool down() const { return m_down; }
    bool failed() const { return m_failed; }
    /// A number that changes whenever the destination takes something.
    std::uint64_t progress() const { return done() - m_destination->buffered(); }
    /// For the messages queued so far. One that the destination discards, which is told, counts as arrived.
    Receipt receipt() const;

    // Valid after finish().

    std::uint64_t sent() const { return done() - m_discarded; }
    std::uint64_t unsent() const { return m_offered - sent(); }
    /// The title, followed by why the sender failed or left messages unsent. Empty if it did neither.
    std::string problem() const;
    /// Whether a connection broke while its buffers may still have held messages that count as sent.
    bool mayHaveLost() const { return m_mayHaveLost; }

private:
    /// How many messages the destination has taken or discarded.
    std::uint64_t done() const { return m_doneBefore + m_done; }
    void run(const std::stop_token& token);
    void sendWithRetries(const StopCheck& stop);
    void connectAndSendAll(const StopCheck& stop);
    void takeLaterMessages();
    /// Records the connection's state, and gives a note if it has changed.
    void setDown(bool down, const std::string& cause);
    void countDiscarded(std::string_view station, std::size_t bytes, const std::string& cause);
    /// Whether to give a note on this cause of loss: when it starts, and then once a minute at most.
    bool isNews(const std::string& cause);
    /// Gives a note if the caller has been waiting for a while, and the destination has taken nothing meanwhile.
    void noteStall();

    const std::string m_title;
    const std::unique_ptr<Destination> m_destination;
    const RetryPolicy m_retry;
    const OnNote m_onNote;
    const Clock& m_clock;

    // Only the sender's thread writes these.
    Messages m_sending;
    Destination::Progress m_done = 0;
    std::atomic<std::uint64_t> m_doneBefore = 0;
    std::uint64_t m_discarded = 0;
    std::string m_discardCause;
    std::atomic<bool> m_down = false;
    std::atomic<bool> m_failed = false;
    std::string m_cause;
    bool m_mayHaveLost = false;

    BoundedQueue<Messages> m_queue;
    std::uint64_t m_offered = 0;
    std::atomic<std::uint64_t> m_queued = 0;
    StallDetector m_stall;

    std::mutex m_toldMutex;
    /// When each cause of loss was last told.
    std::map<std::string, Instant> m_told;

    std::jthread m_thread;
};

} // namespace tidemark
