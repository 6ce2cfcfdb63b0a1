#include "engine/sources/live/brokers/mqtt_inbox.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

std::size_t bytesOf(const MqttInbox::Message& message)
{
    return sizeof message + message.topic.size() + message.payload.size();
}

} // namespace

MqttInbox::MqttInbox(std::size_t mostBytes, CountUpdates countUpdates, const Clock& clock)
    : m_mostBytes(mostBytes), m_countUpdates(std::move(countUpdates)), m_clock(clock)
{
}

void MqttInbox::put(Message message)
{
    std::unique_lock lock(m_mutex);
    if (m_bytes >= m_mostBytes && !std::exchange(m_wasFull, true)) {
        addEvent(
            {.text = "messages come faster than they are used; the broker does not tell if it drops any meanwhile"});
    }
    for (std::size_t waiting = 0; m_bytes >= m_mostBytes && !m_stalled; m_stalled = m_messages.size() == waiting) {
        waiting = m_messages.size();
        for (const Instant end = m_clock.now() + longestWait; m_messages.size() == waiting && m_clock.now() < end;) {
            lock.unlock();
            m_clock.waitUntil(m_emptied, end);
            lock.lock();
        }
    }
    while (m_bytes >= m_mostBytes) {
        addEvent({.text = "dropped the oldest messages, because the engine is paused or its output is stalled",
                  .lostUpdates = m_countUpdates(popOldest())});
    }
    m_bytes += bytesOf(message);
    m_messages.push_back(std::move(message));
    lock.unlock();
    m_filled.notify();
}

void MqttInbox::tell(Event event)
{
    {
        const std::scoped_lock lock(m_mutex);
        addEvent(std::move(event));
    }
    m_filled.notify();
}

MqttInbox::Taken MqttInbox::take(Duration timeout)
{
    std::unique_lock lock(m_mutex);
    if (m_messages.empty() && m_events.empty()) {
        m_wasFull = false;
        lock.unlock();
        m_filled.waitUntil(WallClock::now() + timeout);
        lock.lock();
    }
    Taken taken{std::exchange(m_events, {}), m_messages.empty() ? std::nullopt : std::optional(popOldest())};
    m_stalled = false;
    lock.unlock();
    m_emptied.notify();
    return taken;
}

MqttInbox::Message MqttInbox::popOldest()
{
    Message oldest = std::move(m_messages.front());
    m_messages.pop_front();
    m_bytes -= bytesOf(oldest);
    return oldest;
}

void MqttInbox::addEvent(Event event)
{
    // An earlier event of the same text goes, or else the oldest if there are many.
    constexpr std::size_t mostEvents = 16;
    auto replaced = std::ranges::find(m_events, event.text, &Event::text);
    replaced = replaced == m_events.end() && m_events.size() == mostEvents ? m_events.begin() : replaced;
    if (replaced != m_events.end()) {
        event.lostUpdates += replaced->lostUpdates;
        m_events.erase(replaced);
    }
    m_events.push_back(std::move(event));
}

} // namespace tidemark
