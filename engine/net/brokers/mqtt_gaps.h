#pragma once

#include "engine/net/brokers/mqtt_client.h"

#include <utility>

namespace tidemark {

/// Counts the messages that a broker has dropped from a subscriber's queue. Mosquitto numbers a client's messages in
/// order, also those that it drops. MQTT allows any numbers, so a gap counts only once the broker has given that name.
class MqttGaps {
public:
    /// To be called for each connection, before its first message.
    void connected()
    {
        m_last = 0;
        m_inOrder = 0;
    }

    /// To be called for each message, in order.
    void add(const MqttMessage& message)
    {
        if (message.id == 0) {
            return;
        }
        // The numbers go round from 65,535 to 1, so a longer gap is counted short.
        const int skipped = m_last == 0 ? 0 : (message.id - m_last - 1 + UINT16_MAX) % UINT16_MAX;
        m_last = message.id;
        m_skipped += skipped;
        m_hasNewGap = m_hasNewGap || (skipped > 0 && m_inOrder > 1);
        m_inOrder = skipped > 0 ? 1 : m_inOrder + 1;
    }

    /// Returns how many messages are newly known to be lost. To be called between the client's serve() calls.
    std::uint64_t takeLost(MqttClient& client)
    {
        m_isMosquitto = m_isMosquitto || client.product().starts_with("mosquitto version");
        // A broker may close the connection at the question, so it is put only when needed, and not often.
        constexpr int mostQuestions = 3;
        if (std::exchange(m_hasNewGap, false) && !m_isMosquitto && m_questions < mostQuestions) {
            ++m_questions;
            client.askForProduct();
        }
        return m_isMosquitto ? std::exchange(m_skipped, 0) : 0;
    }

private:
    int m_last = 0;
    /// How many messages have had consecutive numbers, up to the last.
    std::uint64_t m_inOrder = 0;
    std::uint64_t m_skipped = 0;
    bool m_hasNewGap = false;
    int m_questions = 0;
    bool m_isMosquitto = false;
};

} // namespace tidemark
