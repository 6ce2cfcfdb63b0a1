#pragma once

#include "engine/core/clock.h"
#include "engine/core/wake_signal.h"
#include "engine/sources/source_events.h"

#include <deque>
#include <functional>

namespace tidemark {

/// Carries an MQTT source's messages from the thread that keeps the connection alive to the one that waits for the
/// engine. When it is full, the first thread waits for a reader that is slow. For one that has stalled it drops the
/// oldest messages instead, and counts them.
class MqttInbox {
public:
    struct Message {
        std::string topic;
        std::string payload;
        /// The broker held it when the source started.
        bool backlog = false;
    };

    struct Event {
        LinkEventKind kind = LinkEventKind::Trouble;
        std::string text;
        std::uint64_t lostUpdates = 0;
    };

    /// The events come before the message.
    struct Taken {
        std::vector<Event> events;
        std::optional<Message> message;
    };

    /// Says how many updates a message holds. It is called by put().
    using CountUpdates = std::function<std::uint64_t(const Message&)>;

    /// A reader that makes no room for this long has stalled.
    static constexpr std::chrono::seconds longestWait{2};

    MqttInbox(std::size_t mostBytes, CountUpdates countUpdates, const Clock& clock = systemClock());

    void put(Message message);
    /// Never waits. Only the latest events are kept, but none of their counts is lost.
    void tell(Event event);
    /// Waits up to the timeout if there is nothing.
    Taken take(Duration timeout);

private:
    Message popOldest();
    void addEvent(Event event);

    const std::size_t m_mostBytes;
    const CountUpdates m_countUpdates;
    const Clock& m_clock;
    WakeSignal m_filled;
    WakeSignal m_emptied;

    /// Guards the members below.
    std::mutex m_mutex;
    std::deque<Message> m_messages;
    std::size_t m_bytes = 0;
    std::vector<Event> m_events;
    /// Until the reader takes something again.
    bool m_stalled = false;
    /// Until the reader has caught up.
    bool m_wasFull = false;
};

} // namespace tidemark
