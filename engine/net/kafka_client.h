#pragma once

#include "engine/net/url.h"

#include <librdkafka/rdkafka.h>

#include <future>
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

/// A producer or consumer of one topic. It reconnects by itself. Its destructor waits for a second at most.
class KafkaClient {
public:
    /// Throws LinkError.
    KafkaClient(const KafkaSettings& settings, rd_kafka_type_t type);
    KafkaClient(const KafkaClient&) = delete;
    KafkaClient& operator=(const KafkaClient&) = delete;
    ~KafkaClient();

    rd_kafka_t* handle() const;
    rd_kafka_topic_t* topic() const;

    /// Asks how many partitions the topic has. The future may throw LinkError.
    std::future<int> askForPartitions() const;

    /// Only for a consumer, which then commits its offsets and leaves the group when it is destroyed.
    void joinGroup();

    // The next two change only when the handle is polled.

    /// If all brokers were found to be down since the last call, returns the reason.
    std::optional<std::string> takeOutage();
    /// Why a message was not delivered. Empty if none has failed.
    const std::string& refusal() const;

private:
    struct Shared;

    std::shared_ptr<Shared> m_shared;
};

} // namespace tidemark
