#include "engine/net/kafka_consumer.h"

#include "engine/net/link_error.h"
#include "engine/net/waiting.h"

#include <fmt/format.h>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

std::int64_t startOffset(const Url& url)
{
    url.allowOnly({"user", "path", "offset", "group", "config", "password-env", "password-file"});
    const std::string text = url.setting("offset");
    if (text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) != 0) {
        const bool atEnd = url.choice("offset", {"start", "end", "earliest", "latest", "beginning"}) % 2 == 1;
        return atEnd ? RD_KAFKA_OFFSET_END : RD_KAFKA_OFFSET_BEGINNING;
    }
    const std::int64_t number = url.number("offset", 0, INT32_MIN, INT64_MAX);
    return number >= 0 ? number : RD_KAFKA_OFFSET_TAIL(-number);
}

std::vector<Url::Setting> defaultProperties(const Url& url, std::int64_t offset)
{
    std::vector<Url::Setting> properties = {
        {"auto.offset.reset", offset == RD_KAFKA_OFFSET_END ? "latest" : "earliest"},
        {"enable.auto.offset.store", "false"},
        {"auto.commit.interval.ms", "1000"},
        {"fetch.wait.max.ms", "100"},
        {"queued.max.messages.kbytes", "32768"}};
    if (const std::string group = url.setting("group"); !group.empty()) {
        properties.emplace_back("group.id", group);
    }
    return properties;
}

KafkaMessage describe(const rd_kafka_message_t& message)
{
    constexpr std::int64_t latestMs = Duration::max() / 1ms;
    const std::int64_t ms = rd_kafka_message_timestamp(&message, nullptr);
    const std::string_view payload(static_cast<const char*>(message.payload), message.len);
    return {{static_cast<const char*>(message.key), message.key_len},
            message.payload != nullptr ? std::optional(payload) : std::nullopt,
            ms > 0 && ms < latestMs ? std::optional(Time(ms * 1ms)) : std::nullopt,
            message.partition,
            message.offset};
}

} // namespace

KafkaConsumerSettings::KafkaConsumerSettings(const Url& url)
    : offset(startOffset(url)), client(url, defaultProperties(url, offset)),
      inGroup(!client.property("group.id").empty())
{
    if (inGroup && offset != RD_KAFKA_OFFSET_BEGINNING && offset != RD_KAFKA_OFFSET_END) {
        url.refuse("a group keeps its own offsets; offset= says only where a new one begins, at start or end");
    }
}

KafkaConsumer::KafkaConsumer(const KafkaConsumerSettings& settings, Report report)
    : m_settings(settings), m_report(std::move(report)), m_client(settings.client, RD_KAFKA_CONSUMER),
      m_queue(rd_kafka_queue_new(m_client.handle()), rd_kafka_queue_destroy)
{
}

KafkaConsumer::~KafkaConsumer()
{
    m_held.clear();
    for (int partition = 0; !m_settings.inGroup && partition < m_partitions; ++partition) {
        rd_kafka_consume_stop(m_client.topic(), partition);
    }
}

/// Asks for the topic's metadata every few seconds, to find new partitions and to notice the end of an outage.
void KafkaConsumer::checkTopic()
{
    rd_kafka_poll(m_client.handle(), 0);
    if (const std::optional<std::string> outage = m_client.takeOutage()) {
        m_outage = *outage;
        m_nextTopicCheck = std::min(m_nextTopicCheck, WallClock::now() + 1s);
        m_report(Status::Down, m_outage);
    }
    if (!m_partitionCount.valid() && WallClock::now() >= m_nextTopicCheck) {
        m_partitionCount = m_client.askForPartitions();
    }
    if (!m_partitionCount.valid() ||
        m_partitionCount.wait_for(m_partitions > 0 ? 0ms : pollInterval) != std::future_status::ready) {
        return;
    }
    try {
        start(m_partitionCount.get());
        m_outage.clear();
        m_nextTopicCheck = WallClock::now() + 5s;
        m_report(Status::Up,
                 fmt::format("connected; the topic has {} partition{}", m_partitions, m_partitions == 1 ? "" : "s"));
    } catch (const LinkError& error) {
        m_nextTopicCheck = WallClock::now() + 1s;
        m_report(Status::Down,
                 m_outage.empty() || dynamic_cast<const Refused*>(&error) != nullptr ? error.what() : m_outage);
    }
}

void KafkaConsumer::start(int partitions)
{
    if (m_settings.inGroup) {
        if (std::exchange(m_partitions, partitions) == 0) {
            m_client.joinGroup();
        }
        return;
    }
    // A partition that is added later holds only new messages, so it is read from its start.
    m_firstPartitions = m_firstPartitions > 0 ? m_firstPartitions : partitions;
    for (; m_partitions < partitions; ++m_partitions) {
        std::int64_t offset = m_partitions >= m_firstPartitions ? RD_KAFKA_OFFSET_BEGINNING : m_settings.offset;
        if (offset > 0) { // An offset past the end would make librdkafka read from the start.
            std::int64_t first = 0;
            std::int64_t end = 0;
            if (rd_kafka_query_watermark_offsets(m_client.handle(), m_settings.client.topic.c_str(), m_partitions,
                                                 &first, &end, 2000) != RD_KAFKA_RESP_ERR_NO_ERROR) {
                throw LinkError("no broker tells where the topic ends");
            }
            offset = std::min(offset, end);
        }
        if (rd_kafka_consume_start_queue(m_client.topic(), m_partitions, offset, m_queue.get()) != 0) {
            throw Refused(std::string("cannot read the topic: ") + rd_kafka_err2str(rd_kafka_last_error()));
        }
    }
}

KafkaConsumer::Message KafkaConsumer::poll(int timeoutMs) const
{
    return {m_settings.inGroup ? rd_kafka_consumer_poll(m_client.handle(), timeoutMs)
                               : rd_kafka_consume_queue(m_queue.get(), timeoutMs),
            rd_kafka_message_destroy};
}

std::span<const KafkaMessage> KafkaConsumer::fetch()
{
    checkTopic();
    constexpr std::size_t mostMessages = 1024;
    for (int timeoutMs = pollIntervalMs; m_held.size() < mostMessages; timeoutMs = 0) {
        Message message = poll(timeoutMs);
        if (!message) {
            break;
        }
        if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
            if (message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
                m_report(Status::Trouble, rd_kafka_message_errstr(message.get()));
            }
            break;
        }
        m_messages.push_back(describe(*message));
        m_held.push_back(std::move(message));
    }
    return m_messages;
}

void KafkaConsumer::acknowledge()
{
    for (const Message& message : m_held) {
        if (m_settings.inGroup) {
            rd_kafka_offset_store(message->rkt, message->partition, message->offset);
        }
    }
    m_messages.clear();
    m_held.clear();
}

} // namespace tidemark
