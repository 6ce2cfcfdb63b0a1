#include "engine/net/brokers/mqtt_client.h"

#include "engine/net/background_call.h"
#include "engine/net/link_error.h"

#include <fmt/format.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <utility>

namespace tidemark {
namespace {

constexpr int keepAliveSeconds = 30;
constexpr std::uint32_t sessionSeconds = 24 * 3600;
constexpr std::uint32_t briefSessionSeconds = 300;
constexpr int firstRefusal = 0x80;
constexpr const char* productTopic = "$SYS/broker/version";

class MqttProperties {
public:
    MqttProperties() = default;
    MqttProperties(const MqttProperties&) = delete;
    MqttProperties& operator=(const MqttProperties&) = delete;
    ~MqttProperties() { mosquitto_property_free_all(&m_list); }

    mosquitto_property** toAddTo() { return &m_list; }
    const mosquitto_property* list() const { return m_list; }

private:
    mosquitto_property* m_list = nullptr;
};

/// An even number below 2^28 that is the same in every run, since a session outlasts a run.
std::uint32_t subscriptionIdentifier(std::string_view filter)
{
    return 2 + 2 * static_cast<std::uint32_t>(std::hash<std::string_view>()(filter) % (1U << 26));
}

/// Removes and returns the first level.
std::string_view takeLevel(std::string_view& topic)
{
    const std::string_view level = topic.substr(0, topic.find('/'));
    topic.remove_prefix(std::min(level.size() + 1, topic.size()));
    return level;
}

std::string withoutFullStop(std::string_view text)
{
    return std::string(text.substr(0, text.size() - (text.ends_with('.') ? 1 : 0)));
}

/// Whether a broker that refuses a connection with this code may take it later.
bool isPassingRefusal(int code)
{
    return code == CONNACK_REFUSED_SERVER_UNAVAILABLE || code == MQTT_RC_SERVER_UNAVAILABLE ||
           code == MQTT_RC_SERVER_BUSY || code == MQTT_RC_QUOTA_EXCEEDED || code == MQTT_RC_CONNECTION_RATE_EXCEEDED;
}

const char* orNull(const std::string& text)
{
    return text.empty() ? nullptr : text.c_str();
}

std::string_view withoutShare(std::string_view filter)
{
    if (filter.starts_with("$share/")) {
        takeLevel(filter);
        takeLevel(filter);
    }
    return filter;
}

} // namespace

MqttSettings::MqttSettings(const Url& url, Use use)
    : secure(url.scheme == "mqtts"), broker(url.endpoint(secure ? 8883 : 1883)),
      topic(url.path.substr(url.path.empty() ? 0 : 1)), user(url.user), password(passwordFor(url)), tls(url, secure),
      clientId(url.setting("client")), qos(static_cast<int>(url.number("qos", 1, 0, 2))),
      retain(url.number("retain", 0, 0, 1) == 1)
{
    const bool publishes = use == Use::Publishing;
    url.allowOnly(
        {"user", "path", "qos", "password-env", "password-file", "ca", "cert", "key", publishes ? "retain" : "client"});
    if (topic.empty()) {
        url.refuse("name a topic, as in " + url.scheme + "://127.0.0.1/buoys/+");
    }
    if (mosquitto_validate_utf8(topic.data(), static_cast<int>(topic.size())) != MOSQ_ERR_SUCCESS ||
        mosquitto_sub_topic_check(topic.c_str()) != MOSQ_ERR_SUCCESS) {
        url.refuse("that is not a topic: + stands for a whole level, and # for all that follow");
    }
    if (publishes && topic.ends_with('#')) {
        url.refuse("a topic to publish to cannot have #; + stands for the station");
    }
    if (password && user.empty()) {
        url.refuse("a password needs a user, as in " + url.scheme + "://name@host/topic");
    }
}

bool matchesTopic(std::string_view filter, std::string_view topic)
{
    bool matches = false;
    mosquitto_topic_matches_sub(std::string(withoutShare(filter)).c_str(), std::string(topic).c_str(), &matches);
    return matches;
}

std::string stationInTopic(std::string_view filter, std::string_view topic)
{
    filter = withoutShare(filter);
    std::string station;
    for (std::string_view rest = topic; !filter.empty() && !rest.empty();) {
        const std::string_view wanted = takeLevel(filter);
        const std::string_view matched = wanted == "#" ? rest : takeLevel(rest);
        if (wanted == "+" || wanted == "#") {
            station.append(station.empty() ? "" : "/").append(matched);
        }
    }
    return station.empty() ? std::string(topic) : station;
}

std::string topicForStation(std::string_view pattern, std::string_view station)
{
    const bool valid = mosquitto_validate_utf8(station.begin(), static_cast<int>(station.size())) == MOSQ_ERR_SUCCESS;
    const auto isHex = [station](std::size_t i) {
        return i < station.size() && std::isxdigit(static_cast<unsigned char>(station[i])) != 0;
    };
    std::string level;
    for (std::size_t i = 0; i < station.size(); ++i) {
        const auto c = static_cast<unsigned char>(station[i]);
        if (c == '+' || c == '#' || c == '/' || (c == '%' && isHex(i + 1) && isHex(i + 2)) ||
            (!valid && (c < ' ' || c > '~'))) {
            level += fmt::format("%{:02X}", c);
        } else {
            level += station[i];
        }
    }
    std::string topic;
    for (const char& c : pattern) {
        topic += c == '+' ? std::string_view(level) : std::string_view(&c, 1);
    }
    return topic;
}

/// The state that libmosquitto's callbacks use. No exception may leave a callback.
struct MqttClient::Session {
    std::unique_ptr<mosquitto, void (*)(mosquitto*)> handle{nullptr, mosquitto_destroy};
    int version = 0;
    const Receive* receive = nullptr;
    bool connected = false;
    bool resumed = false;
    bool wrongVersion = false;
    /// Whether the broker tells which subscription a message is for.
    bool hasIdentifiers = false;
    int subscriptionsConfirmed = 0;
    bool askedForProduct = false;
    std::string product;
    std::vector<std::optional<std::string>> answers;
    std::string refusal;
    bool refusalMayPass = false;
    /// The first error that libmosquitto logged. It gives the cause of a TLS failure only in its log.
    std::string logged;
    std::exception_ptr thrown;

    static Session& of(void* data) { return *static_cast<Session*>(data); }

    void setCallbacks() const
    {
        mosquitto_connect_v5_callback_set(handle.get(), [](mosquitto* /*client*/, void* data, int code, int flags,
                                                           const mosquitto_property* properties) {
            of(data).takeConnectAnswer(code, flags, properties);
        });
        mosquitto_subscribe_callback_set(
            handle.get(), [](mosquitto* /*client*/, void* data, int /*id*/, int count, const int* granted) {
                ++of(data).subscriptionsConfirmed;
                if (!of(data).askedForProduct && (count == 0 || granted[0] >= firstRefusal)) {
                    of(data).refusal = "the broker refused the subscription";
                }
            });
        mosquitto_publish_v5_callback_set(handle.get(), [](mosquitto* /*client*/, void* data, int /*id*/, int code,
                                                           const mosquitto_property* /*properties*/) {
            std::optional<std::string>& answer = of(data).answers.emplace_back();
            if (code >= firstRefusal) {
                answer = "the broker refused it: " + withoutFullStop(mosquitto_reason_string(code));
            }
        });
        mosquitto_log_callback_set(handle.get(), [](mosquitto* /*client*/, void* data, int level, const char* text) {
            if (level == MOSQ_LOG_ERR && of(data).logged.empty()) {
                of(data).logged = withoutFullStop(text);
            }
        });
        mosquitto_message_v5_callback_set(handle.get(),
                                          [](mosquitto* /*client*/, void* data, const mosquitto_message* message,
                                             const mosquitto_property* properties) {
                                              try {
                                                  of(data).takeMessage(of(data).describe(*message, properties));
                                              } catch (...) {
                                                  of(data).thrown = std::current_exception();
                                              }
                                          });
    }

    void takeMessage(const MqttMessage& message)
    {
        if (askedForProduct && message.topic == productTopic) {
            product = message.payload;
        } else if (*receive && !thrown) {
            (*receive)(message);
        }
    }

    void takeConnectAnswer(int code, int flags, const mosquitto_property* properties)
    {
        connected = code == 0;
        refusalMayPass = isPassingRefusal(code);
        resumed = (flags & 1) != 0;
        wrongVersion = code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION;
        std::uint8_t available = 1;
        mosquitto_property_read_byte(properties, MQTT_PROP_SUBSCRIPTION_ID_AVAILABLE, &available, false);
        hasIdentifiers = version == MQTT_PROTOCOL_V5 && available != 0;
        if (code != 0) {
            refusal = "the broker refused the connection: " +
                      withoutFullStop((code < firstRefusal ? mosquitto_connack_string : mosquitto_reason_string)(code));
        }
    }

    MqttMessage describe(const mosquitto_message& message, const mosquitto_property* properties) const
    {
        std::uint32_t given = 0;
        mosquitto_property_read_varint(properties, MQTT_PROP_SUBSCRIPTION_IDENTIFIER, &given, false);
        const bool flagIsAsPublished = given != 0 && given % 2 == 0;
        return {.topic = message.topic,
                .payload = {static_cast<const char*>(message.payload), static_cast<std::size_t>(message.payloadlen)},
                .id = static_cast<std::uint16_t>(message.qos > 0 ? message.mid : 0),
                .stored = message.retain && !flagIsAsPublished,
                .retained = flagIsAsPublished || message.retain ? std::optional(message.retain) : std::nullopt,
                .subscription = given / 2,
                .fromSession = subscriptionsConfirmed == 0};
    }

    void check(int code) const
    {
        const int error = errno;
        if (thrown) {
            std::rethrow_exception(thrown);
        }
        if (refusalMayPass) {
            throw LinkError(refusal);
        }
        if (!refusal.empty()) {
            throw Refused(refusal);
        }
        if (code != MOSQ_ERR_SUCCESS) {
            const std::string cause =
                code == MOSQ_ERR_ERRNO ? std::generic_category().message(error) : mosquitto_strerror(code);
            throw LinkError((connected ? "the connection has ended: " : "cannot connect: ") +
                            (logged.empty() ? withoutFullStop(cause) : logged));
        }
    }

    void connect(const MqttSettings& settings) const
    {
        MqttProperties properties;
        if (version == MQTT_PROTOCOL_V5) {
            // Allow as many messages in flight as possible, because a broker soon drops those that it has to queue.
            mosquitto_property_add_int16(properties.toAddTo(), MQTT_PROP_RECEIVE_MAXIMUM, UINT16_MAX);
            const std::uint32_t kept = settings.briefSession ? briefSessionSeconds : sessionSeconds;
            mosquitto_property_add_int32(properties.toAddTo(), MQTT_PROP_SESSION_EXPIRY_INTERVAL,
                                         settings.clientId.empty() ? 0 : kept);
        }
        check(mosquitto_connect_bind_v5(handle.get(), settings.broker.host.c_str(), settings.broker.port,
                                        keepAliveSeconds, nullptr, properties.list()));
    }
};

MqttClient::MqttClient(MqttSettings settings, const StopCheck& stop, Receive receive)
    : m_settings(std::move(settings)), m_receive(std::move(receive))
{
    static std::once_flag started;
    std::call_once(started, mosquitto_lib_init);
    try {
        connect(MQTT_PROTOCOL_V5, stop);
    } catch (const Refused&) {
        if (!m_session->wrongVersion) {
            throw;
        }
        connect(MQTT_PROTOCOL_V311, stop);
    }
}

MqttClient::~MqttClient()
{
    MqttProperties properties;
    if (m_settings.briefSession && !m_settings.outlastsRun && m_session->version == MQTT_PROTOCOL_V5) {
        mosquitto_property_add_int32(properties.toAddTo(), MQTT_PROP_SESSION_EXPIRY_INTERVAL, 0);
    }
    mosquitto_disconnect_v5(m_session->handle.get(), MQTT_RC_NORMAL_DISCONNECTION, properties.list());
}

void MqttClient::connect(int version, const StopCheck& stop)
{
    m_session = std::make_shared<Session>();
    Session& session = *m_session;
    session.version = version;
    session.receive = &m_receive;
    const bool clean = m_settings.clientId.empty() || (m_settings.briefSession && version != MQTT_PROTOCOL_V5);
    session.handle.reset(mosquitto_new(orNull(m_settings.clientId), clean, &session));
    mosquitto* const handle = session.handle.get();
    session.check(handle != nullptr ? MOSQ_ERR_SUCCESS : MOSQ_ERR_ERRNO);
    session.setCallbacks();
    session.check(mosquitto_int_option(handle, MOSQ_OPT_PROTOCOL_VERSION, version));
    session.check(mosquitto_int_option(handle, MOSQ_OPT_RECEIVE_MAXIMUM, UINT16_MAX));
    session.check(mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1));
    session.check(mosquitto_username_pw_set(handle, orNull(m_settings.user),
                                            m_settings.password ? m_settings.password->c_str() : nullptr));
    if (const TlsFiles& tls = m_settings.tls; m_settings.secure) {
        // Without this callback, a key with a passphrase would ask for it on the terminal.
        const auto noPassphrase = [](char* /*into*/, int /*size*/, int /*writing*/, void* /*data*/) { return 0; };
        session.check(mosquitto_int_option(handle, MOSQ_OPT_TLS_USE_OS_CERTS, tls.authority.empty() ? 1 : 0));
        session.check(mosquitto_tls_set(handle, orNull(tls.authority),
                                        tls.authority.empty() ? "/etc/ssl/certs" : nullptr, orNull(tls.certificate),
                                        orNull(tls.key), noPassphrase));
    }
    runBackgroundCall([shared = m_session, settings = m_settings] { shared->connect(settings); }, stop);
    waitUntil([&session] { return session.connected; }, stop);
}

void MqttClient::waitUntil(const std::function<bool()>& answered, const StopCheck& stop)
{
    for (const auto start = std::chrono::steady_clock::now(); !answered(); serve(pollInterval)) {
        throwIfStopped(stop);
        if (std::chrono::steady_clock::now() - start > answerTimeout) {
            throw LinkError("the broker does not answer");
        }
    }
}

bool MqttClient::resumed() const
{
    return m_session->resumed;
}

/// Ordinarily the retain flag marks what the broker has stored, and it is not known which other messages it retains.
/// To learn both, the filter is subscribed to twice. The first subscription, whose identifier is odd, brings the stored
/// messages. The second replaces it at once, and its messages carry the flag as it was published.
void MqttClient::subscribe(const StopCheck& stop)
{
    const bool twice = m_session->hasIdentifiers && !m_settings.topic.starts_with("$share/");
    if (twice) {
        const std::uint32_t lasting = subscriptionIdentifier(m_settings.topic);
        requestSubscription(lasting + 1, MQTT_SUB_OPT_RETAIN_AS_PUBLISHED);
        requestSubscription(lasting, MQTT_SUB_OPT_RETAIN_AS_PUBLISHED | MQTT_SUB_OPT_SEND_RETAIN_NEVER);
    } else {
        requestSubscription(0, 0);
    }
    waitUntil([&] { return m_session->subscriptionsConfirmed >= (twice ? 2 : 1); }, stop);
}

void MqttClient::requestSubscription(std::uint32_t identifier, int options)
{
    MqttProperties properties;
    if (identifier != 0) {
        mosquitto_property_add_varint(properties.toAddTo(), MQTT_PROP_SUBSCRIPTION_IDENTIFIER, identifier);
    }
    // At QoS 2 the broker forgets a message before the client passes it on, so a break in between would lose it.
    m_session->check(mosquitto_subscribe_v5(m_session->handle.get(), nullptr, m_settings.topic.c_str(),
                                            std::min(m_settings.qos, 1), options, properties.list()));
}

/// The answer is a retained message, so the subscription can end at once.
void MqttClient::askForProduct()
{
    if (m_session->version == MQTT_PROTOCOL_V5 && !matchesTopic(m_settings.topic, productTopic)) {
        m_session->askedForProduct = true;
        m_session->check(mosquitto_subscribe(m_session->handle.get(), nullptr, productTopic, 0));
        m_session->check(mosquitto_unsubscribe(m_session->handle.get(), nullptr, productTopic));
    }
}

const std::string& MqttClient::product() const
{
    return m_session->product;
}

std::optional<std::string> MqttClient::publish(const std::string& topic, std::string_view payload, bool retain)
{
    const int code = mosquitto_publish(m_session->handle.get(), nullptr, topic.c_str(),
                                       static_cast<int>(payload.size()), payload.begin(), m_settings.qos, retain);
    if (code == MOSQ_ERR_OVERSIZE_PACKET || code == MOSQ_ERR_PAYLOAD_SIZE) {
        return "it is longer than the broker's maximum packet size";
    }
    if (code == MOSQ_ERR_INVAL || code == MOSQ_ERR_MALFORMED_UTF8) {
        return "its station makes no valid topic";
    }
    if (code == MOSQ_ERR_QOS_NOT_SUPPORTED) {
        throw Refused("the broker does not take messages at this qos=");
    }
    m_session->check(code);
    return std::nullopt;
}

std::vector<std::optional<std::string>> MqttClient::takeAnswers()
{
    return std::exchange(m_session->answers, {});
}

void MqttClient::serve(std::chrono::milliseconds timeout)
{
    m_session->check(mosquitto_loop(m_session->handle.get(), static_cast<int>(timeout.count()), 1));
}

} // namespace tidemark
