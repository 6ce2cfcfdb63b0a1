#pragma once

#include "engine/net/credentials.h"
#include "engine/net/waiting.h"

#include <memory>

namespace tidemark {

struct MqttSettings {
    enum class Use { Subscribing, Publishing };

    /// Throws UsageError and InputError.
    MqttSettings(const Url& url, Use use);

    bool secure;
    Endpoint broker;
    std::string topic;
    std::string user;
    std::optional<std::string> password;
    TlsFiles tls;
    /// If this is set, the broker keeps messages for a day while the client is disconnected.
    std::string clientId;
    int qos;
    bool retain;
};

bool matchesTopic(std::string_view filter, std::string_view topic);
/// Returns the levels that the filter's wildcards match, joined with slashes, or the whole topic if there are none.
std::string stationInTopic(std::string_view filter, std::string_view topic);
/// Puts the station in place of each +.
std::string topicForStation(std::string_view pattern, std::string_view station);

/// One connection to a broker, by MQTT 5 or else 3.1.1. After a LinkError the client cannot be used again.
class MqttClient {
public:
    using Receive = std::function<void(std::string_view topic, std::string_view payload)>;

    MqttClient(MqttSettings settings, const StopCheck& stop, Receive receive = {});
    MqttClient(const MqttClient&) = delete;
    MqttClient& operator=(const MqttClient&) = delete;
    ~MqttClient();

    void subscribe(const StopCheck& stop);
    void publish(const std::string& topic, std::string_view payload);
    /// How many published messages the broker has yet to confirm.
    std::size_t unconfirmed() const;
    /// Does the pending reads and writes, and waits up to the timeout for more.
    void serve(std::chrono::milliseconds timeout);

private:
    struct Session;

    void connect(int version, const StopCheck& stop);
    void waitForAnswer(const bool& answered, const StopCheck& stop);

    const MqttSettings m_settings;
    Receive m_receive;
    std::shared_ptr<Session> m_session;
};

} // namespace tidemark
