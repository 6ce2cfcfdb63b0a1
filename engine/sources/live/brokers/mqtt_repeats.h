#pragma once

#include "engine/core/recent_map.h"
#include "engine/net/brokers/mqtt_client.h"

namespace tidemark {

/// Recognises what an MQTT broker sends again: a retained message that is older than what its topic has had since, a
/// redelivery after a break, and the copies for overlapping subscriptions. It keeps only hashes, and a bounded number.
class MqttRepeats {
public:
    /// To be called for each connection, before its first message.
    void connected(bool sessionResumed);
    /// To be called for each message, in order.
    bool isRepeat(const MqttMessage& message);

private:
    struct Topic {
        /// The hash of the message that the broker retains, as far as is known.
        std::size_t retained = 0;
        /// The hash of the last message that was passed on as it was published, and how that came.
        std::size_t last = 0;
        std::uint32_t subscription = 0;
        std::uint32_t connection = 0;
        /// The last connection that brought the stored message.
        std::uint32_t storedIn = 0;
    };

    struct Delivery {
        std::size_t hash = 0;
        /// Its place among all messages with an identifier.
        std::uint64_t number = 0;
    };

    bool isRedelivery(const MqttMessage& message, std::size_t hash);
    std::size_t& slotAmongPublished(std::size_t hash);

    std::uint32_t m_connection = 0;
    RecentMap<Topic> m_topics;
    /// Hashes of recent messages that the broker may have retained without telling. A new one overwrites an old one.
    std::vector<std::size_t> m_published;

    /// By packet identifier.
    std::vector<Delivery> m_deliveries;
    std::uint64_t m_deliveryCount = 0;
    /// Redeliveries come first, so the first other message ends them.
    bool m_expectsRedeliveries = false;
};

} // namespace tidemark
