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
    /// With a clientId: whether the session is only for this run, and is kept for five minutes. MQTT 3.1.1 cannot limit
    /// a session, so there it is not kept at all.
    bool briefSession = false;
    /// Whether such a session is kept after the run too, for the next on the same store.
    bool outlastsRun = false;
    int qos;
    bool retain;
};

bool matchesTopic(std::string_view filter, std::string_view topic);
/// Returns the levels that the filter's wildcards match, joined with slashes, or the whole topic if there are none.
std::string stationInTopic(std::string_view filter, std::string_view topic);
/// Puts the station in place of each +. What a level cannot hold is written as %XX, so each station has its own topic.
std::string topicForStation(std::string_view pattern, std::string_view station);

struct MqttMessage {
    std::string_view topic;
    std::string_view payload;
    /// The packet's identifier, which a redelivery repeats. It is 0 at QoS 0.
    std::uint16_t id = 0;
    /// The broker has sent it because of the subscription, and it may have been published long ago.
    bool stored = false;
    /// Whether it became its topic's retained message, if the broker tells.
    std::optional<bool> retained = std::nullopt;
    /// Differs between the copies that a broker sends for overlapping subscriptions.
    std::uint32_t subscription = 0;
    /// It came before the subscription was confirmed, so from a session that the broker has kept.
    bool fromSession = false;
};

/// One connection to a broker, by MQTT 5 or else 3.1.1. After a LinkError the client cannot be used again.
class MqttClient {
public:
    using Receive = std::function<void(const MqttMessage&)>;

    MqttClient(MqttSettings settings, const StopCheck& stop, Receive receive = {});
    MqttClient(const MqttClient&) = delete;
    MqttClient& operator=(const MqttClient&) = delete;
    ~MqttClient();

    /// Whether the broker had kept this client's session.
    bool resumed() const;
    void subscribe(const StopCheck& stop);
    /// Asks the broker for its name and version. Most do not answer. Under MQTT 3.1.1 it is not asked.
    void askForProduct();
    /// The answer, once it has come.
    const std::string& product() const;
    /// If the broker could not take such a message, this sends nothing and returns the cause.
    std::optional<std::string> publish(const std::string& topic, std::string_view payload, bool retain);
    /// The broker's answers since the last call, one for each message: the cause of a refusal, or nothing.
    std::vector<std::optional<std::string>> takeAnswers();
    /// Does the pending reads and writes, and waits up to the timeout for more.
    void serve(std::chrono::milliseconds timeout);

private:
    struct Session;

    void connect(int version, const StopCheck& stop);
    void requestSubscription(std::uint32_t identifier, int options);
    void waitUntil(const std::function<bool()>& answered, const StopCheck& stop);

    const MqttSettings m_settings;
    Receive m_receive;
    std::shared_ptr<Session> m_session;
};

} // namespace tidemark
