#pragma once

#include "engine/core/clock.h"
#include "engine/net/kafka_client.h"

#include <functional>
#include <span>

namespace tidemark {

/// kafka://brokers/topic?offset=start&group=NAME&config=FILE
struct KafkaConsumerSettings {
    /// Throws UsageError and InputError.
    explicit KafkaConsumerSettings(const Url& url);

    /// Where to start in each partition, in librdkafka's encoding.
    std::int64_t offset;
    KafkaSettings client;
    bool inGroup;
};

struct KafkaMessage {
    std::string_view key;
    /// A tombstone has no payload.
    std::optional<std::string_view> payload;
    std::optional<Time> time;
    int partition = 0;
    std::int64_t offset = 0;
};

/// Reads all partitions of a topic or, in a group, its share of them. It reports outages and recovers.
class KafkaConsumer {
public:
    enum class Status { Up, Down, Trouble };
    using Report = std::function<void(Status, const std::string&)>;

    /// Throws LinkError.
    KafkaConsumer(const KafkaConsumerSettings& settings, Report report);
    ~KafkaConsumer();

    /// Returns the messages that arrive within a pollInterval. They are valid until acknowledge().
    std::span<const KafkaMessage> fetch();
    /// Releases the fetched messages, and records that the group need not read them again.
    void acknowledge();

private:
    using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;

    void checkTopic();
    void start(int partitions);
    Message poll(int timeoutMs) const;

    const KafkaConsumerSettings m_settings;
    const Report m_report;
    KafkaClient m_client;
    const std::unique_ptr<rd_kafka_queue_t, void (*)(rd_kafka_queue_t*)> m_queue;
    std::future<int> m_partitionCount;
    Instant m_nextTopicCheck;
    std::string m_outage;
    int m_partitions = 0;
    int m_firstPartitions = 0;
    std::vector<Message> m_held;
    std::vector<KafkaMessage> m_messages;
};

} // namespace tidemark
