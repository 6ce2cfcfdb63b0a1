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
    /// With one, the broker keeps messages for a day while this client is away.
    std::string clientId;
    int qos;
    bool retain;
};

bool matchesTopic(std::string_view filter, std::string_view topic);
/// What the wildcards of the filter match in the topic, with slashes between; the whole topic if that is nothing.
std::string stationInTopic(std::string_view filter, std::string_view topic);
/// Puts the station in place of each +.
std::string topicForStation(std::string_view pattern, std::string_view station);

/// One connection to a broker, by MQTT 5 or else 3.1.1. Its functions throw LinkError, and it is then of no more use.
class MqttClient {
public:
    using Receive = std::function<void(std::string_view topic, std::string_view payload)>;

    MqttClient(MqttSettings settings, const Stop& stop, Receive receive = {});
    MqttClient(const MqttClient&) = delete;
    MqttClient& operator=(const MqttClient&) = delete;
    ~MqttClient();

    void subscribe(const Stop& stop);
    void publish(const std::string& topic, std::string_view payload);
    /// Messages that the broker has yet to confirm.
    std::size_t unconfirmed() const;
    /// Reads and writes what it can, waiting no longer than this.
    void serve(std::chrono::milliseconds patience);

private:
    struct Session;

    void connect(int version, const Stop& stop);
    void await(const bool& answered, const Stop& stop);

    const MqttSettings m_settings;
    Receive m_receive;
    std::shared_ptr<Session> m_session;
};

} // namespace tidemark
