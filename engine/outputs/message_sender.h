#pragma once

#include "engine/core/clock.h"
#include "engine/outputs/destinations/destination.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace tidemark {

/// A bounded queue, and a thread that sends it to a destination and reconnects as often as it must.
class MessageSender {
public:
    using Tell = std::function<void(const std::string&)>;

    struct Manner {
        /// How long to try before the destination has taken anything. With nothing, forever.
        std::optional<Duration> firstPatience;
        /// Whether to go on trying when the destination is there and refuses.
        bool outlastsRefusals = false;
    };

    /// `tell` is called on the sender's thread.
    MessageSender(std::string title, std::unique_ptr<Destination> destination, Manner manner, Tell tell);

    /// Waits for room. False if `giveUp` says so first, or the sender has failed; the message then counts as unsent.
    bool put(std::string_view station, std::string_view message, const Stop& giveUp);
    /// Waits until all is sent, the sender fails or `giveUp` says so, and ends the thread.
    void finish(const Stop& giveUp);

    // These take no lock, so `giveUp` may use them.

    /// Whether the last attempt to reach the destination has failed.
    bool down() const { return m_down; }
    bool failed() const { return m_failed; }
    /// A number that changes whenever the destination takes something.
    std::uint64_t progress() const { return sent() - m_destination->buffered(); }

    // Valid after finish().

    std::uint64_t sent() const { return m_sentBefore + m_done; }
    std::uint64_t unsent() const { return m_offered - sent(); }
    /// Why the sender has failed or, if some is unsent, its last trouble. With the title in front.
    std::string problem() const;
    /// Whether a connection has broken with messages that count as sent in its buffers, for all that is known.
    bool mayHaveLost() const { return m_mayHaveLost; }

private:
    void run(const std::stop_token& token);
    /// Returns when all is sent.
    void serve(const Stop& stop);
    void announce(bool down, const std::string& cause);
    bool full() const;

    const std::string m_title;
    const std::unique_ptr<Destination> m_destination;
    const Manner m_manner;
    const Tell m_tell;

    // The thread's.
    Messages m_sending;
    Destination::Progress m_done = 0;
    std::atomic<std::uint64_t> m_sentBefore = 0;
    std::atomic<bool> m_down = false;
    std::atomic<bool> m_failed = false;
    std::string m_cause;
    bool m_mayHaveLost = false;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    Messages m_pending;
    std::uint64_t m_offered = 0;
    bool m_finishing = false;
    bool m_ended = false;

    std::jthread m_thread;
};

/// Says when an sender has taken nothing for some time.
class StallDetector {
public:
    StallDetector(const MessageSender& sender, Duration patience) : m_sender(sender), m_patience(patience) {}

    /// The time counts from the first call that has seen the present progress.
    bool lasts();

private:
    const MessageSender& m_sender;
    Duration m_patience;
    std::optional<std::uint64_t> m_seen;
    Instant m_since;
};

} // namespace tidemark
