#pragma once

#include "engine/core/clock.h"
#include "engine/net/kafka_client.h"

#include <functional>

namespace tidemark {

/// kafka://brokers/topic?offset=start&group=NAME&config=FILE
struct KafkaReading {
    /// Throws UsageError and InputError.
    explicit KafkaReading(const Url& url);

    /// As librdkafka takes it, for each partition.
    std::int64_t offset;
    KafkaSettings settings;
    bool inGroup;
};

struct KafkaMessage {
    std::string_view key;
    /// Nothing for a tombstone.
    std::optional<std::string_view> payload;
    std::optional<Time> time;
    int partition = 0;
    std::int64_t offset = 0;
};

/// Reads all partitions of a topic or, in a group, its share of them. It outlasts outages, and tells of them.
class KafkaConsumer {
public:
    enum class News { Up, Down, Trouble };
    using Tell = std::function<void(News, const std::string&)>;

    /// Throws LinkError.
    KafkaConsumer(const KafkaReading& reading, Tell tell);
    ~KafkaConsumer();

    /// What arrives within a pollInterval. It is valid until acknowledge().
    std::span<const KafkaMessage> fetch();
    /// The group need not read these messages again.
    void acknowledge();

private:
    using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;

    void watchTopic();
    void start(int partitions);
    Message poll(int patienceMs) const;

    const KafkaReading m_reading;
    const Tell m_tell;
    KafkaClient m_client;
    const std::unique_ptr<rd_kafka_queue_t, void (*)(rd_kafka_queue_t*)> m_queue;
    std::future<int> m_answer;
    Instant m_nextQuestion;
    std::string m_outage;
    int m_partitions = 0;
    int m_firstPartitions = 0;
    std::vector<Message> m_held;
    std::vector<KafkaMessage> m_messages;
};

} // namespace tidemark
