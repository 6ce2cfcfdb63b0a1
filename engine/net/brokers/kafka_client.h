#pragma once

#include "engine/net/url.h"

#include <librdkafka/rdkafka.h>

#include <functional>
#include <future>
#include <map>
#include <memory>

namespace tidemark {

struct KafkaSettings {
    /// `defaults` are properties of librdkafka that the URL's config= file may override.
    /// Throws UsageError and InputError.
    KafkaSettings(const Url& url, std::vector<Url::Setting> defaults);

    /// Returns the value that librdkafka would use.
    std::string property(const char* name) const;

    std::string topic;
    /// A later property overrides an earlier one of the same name.
    std::vector<Url::Setting> properties;
};

/// What to add to the message about a failed login, given rd_kafka_version(). It is empty if the version is no cause.
std::string kafkaLoginAdvice(std::string_view mechanism, int libraryVersion);

using KafkaPartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, decltype(&rd_kafka_topic_partition_list_destroy)>;

KafkaPartitionList kafkaPartitionList(const std::string& topic, const std::vector<int>& partitions);

/// The offset of a partition's oldest message, and the one that its next message will get.
struct KafkaRange {
    std::int64_t first = 0;
    std::int64_t end = 0;
};

/// Chooses a message's partition. librdkafka may call it on any thread.
using KafkaPartitioner = decltype(rd_kafka_msg_partitioner_murmur2);

/// A producer or consumer of one topic. It reconnects by itself. Its destructor waits for 0.2 s at most.
class KafkaClient {
public:
    /// The first two are called while the handle is polled. None may throw.
    struct Callbacks {
        /// A producer's message has been delivered, or has failed for good.
        std::function<void(const rd_kafka_message_t&)> delivered = {};
        /// A member of a group has been given the partitions, or must give them up.
        std::function<void(bool given, const rd_kafka_topic_partition_list_t&)> rebalanced = {};
        /// Takes the place of the property "partitioner", which must be among the settings.
        KafkaPartitioner* partitioner = nullptr;
    };

    /// Throws LinkError.
    KafkaClient(const KafkaSettings& settings, rd_kafka_type_t type, Callbacks callbacks);
    KafkaClient(const KafkaClient&) = delete;
    KafkaClient& operator=(const KafkaClient&) = delete;
    ~KafkaClient();

    rd_kafka_t* handle() const;
    rd_kafka_topic_t* topic() const;

    /// Asks which broker leads each of the topic's partitions. The future may throw LinkError.
    std::future<std::vector<int>> askForLeaders() const;
    /// The answer is empty unless all of the partitions can be reached, so they should have one leader.
    std::future<std::map<int, KafkaRange>> askForRanges(std::vector<int> partitions) const;

    /// If polling has found all brokers to be down since the last call, returns the reason.
    std::optional<std::string> takeOutage();

private:
    struct Shared;

    std::shared_ptr<Shared> m_shared;
};

} // namespace tidemark
