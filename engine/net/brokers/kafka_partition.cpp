#include "engine/net/brokers/kafka_partition.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

KafkaMessage adoptMessage(rd_kafka_message_t* message)
{
    constexpr std::int64_t latestMs = Duration::max() / 1ms;
    const std::int64_t ms = rd_kafka_message_timestamp(message, nullptr);
    const std::string_view payload(static_cast<const char*>(message->payload), message->len);
    return {.key = {static_cast<const char*>(message->key), message->key_len},
            .payload = message->payload != nullptr ? std::optional(payload) : std::nullopt,
            .time = ms > 0 && ms < latestMs ? std::optional(Time(ms * 1ms)) : std::nullopt,
            .partition = message->partition,
            .offset = message->offset,
            .owner = {message, rd_kafka_message_destroy}};
}

/// Turns an offset in librdkafka's encoding into one within the range.
std::int64_t offsetWithin(KafkaRange range, std::int64_t offset)
{
    if (offset == RD_KAFKA_OFFSET_END) {
        return range.end;
    }
    const bool fromEnd = offset <= RD_KAFKA_OFFSET_TAIL_BASE;
    return std::clamp(fromEnd ? range.end - (RD_KAFKA_OFFSET_TAIL_BASE - offset) : offset, range.first, range.end);
}

} // namespace

KafkaPartition::KafkaPartition(const KafkaClient& reader, int number, bool addedLater, WakeSignal& arrived,
                               Trouble trouble)
    : m_reader(reader), m_number(number), m_addedLater(addedLater), m_arrived(arrived), m_trouble(std::move(trouble))
{
}

KafkaPartition::~KafkaPartition()
{
    stop();
}

void KafkaPartition::assign(const Start& start)
{
    // The reader may not have seen that the partition was with another member for a while.
    if (m_next && start.committed && start.committed->next > std::max(*m_next, m_group.next)) {
        stop();
    }
    m_start = start;
}

void KafkaPartition::revoke()
{
    stop();
    m_start.reset();
}

void KafkaPartition::rewind()
{
    stop();
    m_resumed.reset();
    if (m_next) {
        m_group.next = std::max(m_group.next, *m_next);
        m_next = m_group.begin;
        m_lastTime = {};
    }
}

void KafkaPartition::stop()
{
    m_ahead.clear();
    if (m_queue) {
        rd_kafka_queue_cb_event_enable(m_queue.get(), nullptr, nullptr);
        rd_kafka_consume_stop(m_reader.topic(), m_number);
        m_queue.reset();
    }
}

void KafkaPartition::setRange(KafkaRange range)
{
    if (!m_firstRange) {
        m_firstRange = m_addedLater ? KafkaRange{range.first, range.first} : range;
    }
    if (!m_start || m_queue) {
        return;
    }
    if (!m_next) {
        const std::int64_t begin = offsetWithin(*m_firstRange, m_start->offset);
        m_group = m_start->committed.value_or(KafkaPosition{begin, begin});
        m_next = m_group.begin;
        if (m_resumed) {
            m_group = m_start->committed.value_or(KafkaPosition{std::min(begin, m_resumed->next), m_resumed->next});
            m_next = m_resumed->next;
            m_firstRange->end = m_resumed->backlogEnd;
        }
    } else if (m_start->committed) {
        m_group.next = std::max(m_group.next, m_start->committed->next);
    }
    m_start->committed.reset();
    moveInto(range);
    m_knownEnd = range.end;
    m_atEnd = false;
    m_queue.reset(rd_kafka_queue_new(m_reader.handle()));
    rd_kafka_queue_cb_event_enable(
        m_queue.get(), [](rd_kafka_t* /*client*/, void* signal) { static_cast<WakeSignal*>(signal)->notify(); },
        &m_arrived);
    if (rd_kafka_consume_start_queue(m_reader.topic(), m_number, *m_next, m_queue.get()) != 0) {
        m_queue.reset();
        m_trouble(fmt::format("cannot read partition {}: {}", m_number, rd_kafka_err2str(rd_kafka_last_error())), 0);
    }
}

/// Only retention moves a partition's first offset. Compaction leaves holes behind it, which are no loss.
void KafkaPartition::moveInto(KafkaRange range)
{
    const std::int64_t wanted = std::max(*m_next, m_group.next);
    if (wanted > range.end) {
        m_trouble(fmt::format("partition {} ends before offset {}, where reading had got to, so it has been cut or "
                              "made anew; reading it from its start",
                              m_number, wanted),
                  0);
        m_firstRange = range;
        m_group = {range.first, range.first};
        m_next = range.first;
    } else if (wanted < range.first) {
        m_trouble(fmt::format("the topic has deleted {} of partition {}'s messages before they were read, from offset "
                              "{} on; raise its retention",
                              range.first - wanted, m_number, wanted),
                  range.first - wanted);
    }
    m_next = std::max(m_start->rebuilds ? *m_next : std::max(*m_next, m_group.next), range.first);
}

void KafkaPartition::fetchAhead()
{
    while (m_queue && m_ahead.size() < 2) {
        rd_kafka_message_t* const message = rd_kafka_consume_queue(m_queue.get(), 0);
        if (message == nullptr) {
            return;
        }
        m_ahead.push_back(adoptMessage(message));
    }
}

std::optional<KafkaPartition::Rank> KafkaPartition::peek()
{
    for (fetchAhead(); !m_ahead.empty() && m_ahead.front().owner->err != RD_KAFKA_RESP_ERR_NO_ERROR; fetchAhead()) {
        const KafkaMessage event = std::move(m_ahead.front());
        m_ahead.pop_front();
        takeEvent(*event.owner);
    }
    if (m_ahead.empty()) {
        return std::nullopt;
    }
    // The median of three neighbours' times counts, so that one sender's wrong clock does not hold up the partition.
    const Time own = m_ahead.front().time.value_or(m_lastTime);
    const Time following = m_ahead.back().time.value_or(own);
    return Rank{ageAt(m_ahead.front().offset),
                std::clamp(own, std::min(m_lastTime, following), std::max(m_lastTime, following))};
}

KafkaAge KafkaPartition::ageAt(std::int64_t offset) const
{
    if (offset < m_group.next) {
        return KafkaAge::ReadBefore;
    }
    return offset < m_firstRange->end ? KafkaAge::Backlog : KafkaAge::Fresh;
}

void KafkaPartition::takeEvent(const rd_kafka_message_t& event)
{
    if (event.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        // The last offsets may be no messages: a transaction's marker, or what compaction has removed.
        m_next = std::max(*m_next, event.offset);
        m_atEnd = true;
    } else if (event.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
        stop(); // The offset is out of range. The next range tells what has happened.
    } else {
        m_trouble(rd_kafka_message_errstr(&event), 0);
    }
}

KafkaMessage KafkaPartition::take()
{
    KafkaMessage message = std::move(m_ahead.front());
    m_ahead.pop_front();
    message.age = ageAt(message.offset);
    m_next = message.offset + 1;
    m_atEnd = false;
    m_lastTime = message.time.value_or(m_lastTime);
    return message;
}

bool KafkaPartition::isBehind() const
{
    if (!m_queue || m_atEnd) {
        return m_start && !m_queue;
    }
    std::int64_t first = 0;
    std::int64_t end = 0; // As of the last fetch. Its last offset may be a transaction's marker.
    rd_kafka_get_watermark_offsets(m_reader.handle(), rd_kafka_topic_name(m_reader.topic()), m_number, &first, &end);
    return *m_next < std::max(m_knownEnd, end - 1);
}

std::optional<KafkaBookmark> KafkaPartition::bookmark() const
{
    return m_start && m_next ? std::optional(KafkaBookmark{*m_next, m_firstRange->end}) : std::nullopt;
}

std::optional<KafkaPosition> KafkaPartition::position() const
{
    if (!m_start || !m_next || m_start->committed.value_or(m_group).next > std::max(*m_next, m_group.next)) {
        return std::nullopt;
    }
    return KafkaPosition{m_group.begin, std::max(*m_next, m_group.next)};
}

} // namespace tidemark
