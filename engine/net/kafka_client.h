#pragma once

#include "engine/net/url.h"

#include <librdkafka/rdkafka.h>

#include <future>
#include <memory>

namespace tidemark {

struct KafkaSettings {
    /// `usual` are properties of librdkafka that the URL's config= file may override.
    /// Throws UsageError and InputError.
    KafkaSettings(const Url& url, std::vector<Url::Setting> usual);

    /// As librdkafka would use it.
    std::string property(const char* name) const;

    std::string topic;
    /// Later ones override earlier ones.
    std::vector<Url::Setting> properties;
};

/// A producer or consumer of one topic. It reconnects by itself, and takes at most a moment to destroy.
class KafkaClient {
public:
    /// Throws LinkError.
    KafkaClient(const KafkaSettings& settings, rd_kafka_type_t type);
    KafkaClient(const KafkaClient&) = delete;
    KafkaClient& operator=(const KafkaClient&) = delete;
    ~KafkaClient();

    rd_kafka_t* handle() const;
    rd_kafka_topic_t* topic() const;

    /// How many partitions the topic has. The answer may be a LinkError.
    std::future<int> askForPartitions() const;

    /// For a consumer. It commits its offsets and leaves the group when it is destroyed.
    void joinGroup();

    // Polling the handle brings these up to date.

    /// Why no broker can be reached, if that has been found since the last call.
    std::optional<std::string> takeOutage();
    /// Why a message was not delivered, if one has failed.
    const std::string& refusal() const;

private:
    struct Shared;

    std::shared_ptr<Shared> m_shared;
};

} // namespace tidemark
