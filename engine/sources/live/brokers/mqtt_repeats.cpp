#include "engine/sources/live/brokers/mqtt_repeats.h"

#include <QHashFunctions>

#include <utility>

namespace tidemark {

void MqttRepeats::connected(bool sessionResumed)
{
    ++m_connection;
    m_expectsRedeliveries = sessionResumed;
    if (!sessionResumed || m_deliveries.empty()) {
        m_deliveries.assign(std::size_t{UINT16_MAX} + 1, {});
    }
}

bool MqttRepeats::isRepeat(const MqttMessage& message)
{
    const std::size_t name = std::hash<std::string_view>()(message.topic);
    const std::size_t hash = qHashMulti(0, name, std::hash<std::string_view>()(message.payload));
    if (isRedelivery(message, hash)) {
        return true;
    }
    Topic& topic = m_topics[name];
    // A topic has one stored message. A second that looks stored was published while the client was subscribing.
    if (message.stored && std::exchange(topic.storedIn, m_connection) != m_connection) {
        // What was published while the link was down comes first, if the session has kept it, and is not older.
        return std::exchange(topic.retained, hash) == hash || topic.connection == m_connection ||
               (!m_published.empty() && slotAmongPublished(hash) == hash);
    }
    if (!message.retained) {
        m_published.resize(std::size_t{1} << 20);
        slotAmongPublished(hash) = hash;
    } else if (*message.retained) {
        topic.retained = hash;
    }
    if (topic.last == hash && topic.connection == m_connection && topic.subscription != message.subscription) {
        return true;
    }
    topic = {topic.retained, hash, message.subscription, m_connection, topic.storedIn};
    return false;
}

bool MqttRepeats::isRedelivery(const MqttMessage& message, std::size_t hash)
{
    if (message.id == 0) {
        return false;
    }
    // Identifiers go round, so an equal message from about a round ago is another one.
    Delivery& earlier = m_deliveries[message.id];
    m_expectsRedeliveries = m_expectsRedeliveries && message.fromSession && earlier.hash == hash &&
                            m_deliveryCount - earlier.number < UINT16_MAX / 2;
    if (!m_expectsRedeliveries) {
        earlier = {hash, ++m_deliveryCount};
    }
    return m_expectsRedeliveries;
}

std::size_t& MqttRepeats::slotAmongPublished(std::size_t hash)
{
    return m_published[hash % m_published.size()];
}

} // namespace tidemark
