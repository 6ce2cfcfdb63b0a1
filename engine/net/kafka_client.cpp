#include "engine/net/kafka_client.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/net/background_call.h"
#include "engine/net/credentials.h"
#include "engine/net/link_error.h"

#include <QRegularExpression>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tidemark {
namespace {

using Configuration = std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)>;
using Reason = std::array<char, 512>;

Configuration configure(const std::vector<Url::Setting>& properties)
{
    Configuration configuration(rd_kafka_conf_new(), rd_kafka_conf_destroy);
    for (const auto& [name, value] : properties) {
        if (Reason reason{}; rd_kafka_conf_set(configuration.get(), name.c_str(), value.c_str(), reason.data(),
                                               reason.size()) != RD_KAFKA_CONF_OK) {
            throw InputError(reason.data());
        }
    }
    return configuration;
}

/// Reads name=value lines, as kcat and Kafka's own tools do. No error quotes a line, since it may hold a password.
std::vector<Url::Setting> readProperties(const std::string& path)
{
    std::vector<Url::Setting> properties;
    std::size_t number = 0;
    for (const std::string& whole : readSmallFile(path)) {
        ++number;
        const std::string_view line = trimmed(whole);
        if (line.empty() || line.starts_with('#') || line.starts_with('!')) {
            continue;
        }
        const std::size_t equals = line.find('=');
        const std::string name(trimmed(line.substr(0, equals)));
        if (equals == std::string_view::npos ||
            name.find_first_not_of("abcdefghijklmnopqrstuvwxyz._") != std::string::npos) {
            throw InputError(fmt::format("{}:{}: this is not a line like security.protocol=ssl", path, number));
        }
        properties.emplace_back(name, trimmed(line.substr(equals + 1)));
        try {
            configure({properties.back()});
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}:{}: {}", path, number, error.what()));
        }
    }
    return properties;
}

/// Removes the parts that differ from one attempt to the next, so that an outage is reported only once.
std::string stableReason(const char* reason)
{
    return QString(reason).remove(QRegularExpression(R"(^\S+: | \(after \d+ms in state .*)")).toStdString();
}

} // namespace

KafkaSettings::KafkaSettings(const Url& url, std::vector<Url::Setting> defaults)
    : topic(url.path.substr(url.path.empty() ? 0 : 1)), properties(std::move(defaults))
{
    if (!QRegularExpression(R"(^[\w.-]{1,249}\z)").match(QString::fromStdString(topic)).hasMatch()) {
        url.refuse("name a topic of letters, digits, dots, - and _, as in kafka://127.0.0.1:9092/buoys");
    }
    properties.emplace_back("client.id", "tidemark");
    properties.emplace_back("reconnect.backoff.max.ms", "5000");
    properties.emplace_back("socket.keepalive.enable", "true");
    properties.emplace_back("socket.nagle.disable", "true");
    properties.emplace_back("ssl.endpoint.identification.algorithm", "https");
    if (const std::string file = url.setting("config"); !file.empty()) {
        std::ranges::move(readProperties(file), std::back_inserter(properties));
    }
    std::vector<std::string> brokers;
    std::ranges::transform(url.endpoints(9092), std::back_inserter(brokers), &Endpoint::text);
    properties.emplace_back("bootstrap.servers", fmt::format("{}", fmt::join(brokers, ",")));
    if (!url.user.empty()) {
        properties.emplace_back("sasl.username", url.user);
    }
    if (const std::optional<std::string> password = passwordFor(url)) {
        properties.emplace_back("sasl.password", *password);
    }
    if (!url.user.empty() && !property("security.protocol").starts_with("sasl")) {
        url.refuse("a user needs security.protocol and sasl.mechanism in a config= file");
    }
}

std::string KafkaSettings::property(const char* name) const
{
    Reason value{};
    std::size_t size = value.size();
    rd_kafka_conf_get(configure(properties).get(), name, value.data(), &size);
    return value.data();
}

/// Background calls share this, so it lives until the last of them has returned.
struct KafkaClient::Shared {
    Shared() = default;
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;

    ~Shared()
    {
        if (inGroup) {
            rd_kafka_consumer_close(handle);
        }
        if (topic != nullptr) {
            rd_kafka_topic_destroy(topic);
        }
        if (handle != nullptr) {
            rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
        }
    }

    rd_kafka_t* handle = nullptr;
    rd_kafka_topic_t* topic = nullptr;
    bool inGroup = false;
    std::string lastError;
    bool down = false;
    std::string refusal;
};

KafkaClient::KafkaClient(const KafkaSettings& settings, rd_kafka_type_t type) : m_shared(std::make_shared<Shared>())
{
    Configuration configuration = configure(settings.properties);
    rd_kafka_conf_set_opaque(configuration.get(), m_shared.get());
    rd_kafka_conf_set_log_cb(configuration.get(), nullptr);
    rd_kafka_conf_set_error_cb(configuration.get(),
                               [](rd_kafka_t* /*client*/, int code, const char* reason, void* data) {
                                   Shared& shared = *static_cast<Shared*>(data);
                                   if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
                                       shared.down = true;
                                   } else {
                                       shared.lastError = stableReason(reason);
                                   }
                               });
    rd_kafka_conf_set_dr_msg_cb(configuration.get(),
                                [](rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* data) {
                                    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
                                        static_cast<Shared*>(data)->refusal = rd_kafka_err2str(message->err);
                                    }
                                });
    Reason reason{};
    m_shared->handle = rd_kafka_new(type, configuration.get(), reason.data(), reason.size());
    if (m_shared->handle == nullptr) {
        throw Refused(reason.data());
    }
    std::ignore = configuration.release();
    m_shared->topic = rd_kafka_topic_new(m_shared->handle, settings.topic.c_str(), nullptr);
    if (m_shared->topic == nullptr) {
        throw Refused(rd_kafka_err2str(rd_kafka_last_error()));
    }
}

KafkaClient::~KafkaClient()
{
    // Destroying a handle joins its threads, which may be stuck in a name lookup, so it is done in the background.
    const Duration timeout = m_shared->inGroup ? 20 * pollInterval : 4 * pollInterval;
    startBackgroundCall([shared = std::move(m_shared)] {}).wait_for(timeout);
}

rd_kafka_t* KafkaClient::handle() const
{
    return m_shared->handle;
}

rd_kafka_topic_t* KafkaClient::topic() const
{
    return m_shared->topic;
}

std::future<int> KafkaClient::askForPartitions() const
{
    return startBackgroundCall([shared = m_shared] {
        constexpr int timeoutMs = 5000;
        const rd_kafka_metadata_t* answer = nullptr;
        if (rd_kafka_metadata(shared->handle, 0, shared->topic, &answer, timeoutMs) != RD_KAFKA_RESP_ERR_NO_ERROR) {
            throw LinkError("no broker answers");
        }
        const std::unique_ptr<const rd_kafka_metadata_t, decltype(&rd_kafka_metadata_destroy)> owner(
            answer, rd_kafka_metadata_destroy);
        const rd_kafka_resp_err_t error =
            answer->topic_cnt == 1 ? answer->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
        if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
            throw Refused(std::string("the topic cannot be used: ") + rd_kafka_err2str(error));
        }
        return answer->topics->partition_cnt;
    });
}

void KafkaClient::joinGroup()
{
    const std::unique_ptr<rd_kafka_topic_partition_list_t, decltype(&rd_kafka_topic_partition_list_destroy)> topics(
        rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy);
    rd_kafka_topic_partition_list_add(topics.get(), rd_kafka_topic_name(topic()), RD_KAFKA_PARTITION_UA);
    if (const rd_kafka_resp_err_t error = rd_kafka_subscribe(handle(), topics.get()); error != 0) {
        throw Refused(std::string("cannot join the group: ") + rd_kafka_err2str(error));
    }
    m_shared->inGroup = true;
}

std::optional<std::string> KafkaClient::takeOutage()
{
    if (!std::exchange(m_shared->down, false)) {
        return std::nullopt;
    }
    return "no broker can be reached" + (m_shared->lastError.empty() ? "" : ": " + m_shared->lastError);
}

const std::string& KafkaClient::refusal() const
{
    return m_shared->refusal;
}

} // namespace tidemark
