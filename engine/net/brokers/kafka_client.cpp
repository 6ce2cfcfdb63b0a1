#include "engine/net/brokers/kafka_client.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/net/background_call.h"
#include "engine/net/credentials.h"
#include "engine/net/link_error.h"

#include <QRegularExpression>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace tidemark {
namespace {

using Configuration = std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)>;
using Reason = std::array<char, 512>;

constexpr int kafkaRequestTimeoutMs = 5000;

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

/// `which` is RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END. Returns one offset for each partition, or none.
std::vector<std::int64_t> queryOffsets(rd_kafka_t* handle, const std::string& topic, const std::vector<int>& partitions,
                                       std::int64_t which)
{
    const KafkaPartitionList list = kafkaPartitionList(topic, partitions);
    for (rd_kafka_topic_partition_t& entry : std::span(list->elems, list->cnt)) {
        entry.offset = which;
    }
    if (rd_kafka_offsets_for_times(handle, list.get(), kafkaRequestTimeoutMs) != RD_KAFKA_RESP_ERR_NO_ERROR) {
        return {};
    }
    std::vector<std::int64_t> offsets;
    for (const int partition : partitions) {
        const auto* const entry = rd_kafka_topic_partition_list_find(list.get(), topic.c_str(), partition);
        if (entry->err != RD_KAFKA_RESP_ERR_NO_ERROR || entry->offset < 0) {
            return {};
        }
        offsets.push_back(entry->offset);
    }
    return offsets;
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

std::string kafkaLoginAdvice(std::string_view mechanism, int libraryVersion)
{
    constexpr int firstWithRightNonce = 0x02060100;
    if (!mechanism.starts_with("SCRAM") || libraryVersion >= firstWithRightNonce) {
        return {};
    }
    return fmt::format("; if the password is right, the cause may be librdkafka {}.{}.{}: SCRAM with Kafka 4 needs "
                       "librdkafka 2.6.1 or later",
                       libraryVersion >> 24, (libraryVersion >> 16) & 0xff, (libraryVersion >> 8) & 0xff);
}

KafkaPartitionList kafkaPartitionList(const std::string& topic, const std::vector<int>& partitions)
{
    KafkaPartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(partitions.size())),
                            rd_kafka_topic_partition_list_destroy);
    for (const int partition : partitions) {
        rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition);
    }
    return list;
}

/// Background calls share this, so it lives until the last of them has returned.
struct KafkaClient::Shared {
    Shared() = default;
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;

    ~Shared()
    {
        if (topic != nullptr) {
            rd_kafka_topic_destroy(topic);
        }
        if (handle != nullptr) {
            rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
        }
    }

    static Shared& of(void* data) { return *static_cast<Shared*>(data); }

    void setCallbacks(rd_kafka_conf_t* configuration)
    {
        rd_kafka_conf_set_opaque(configuration, this);
        rd_kafka_conf_set_log_cb(configuration, nullptr);
        rd_kafka_conf_set_error_cb(configuration, [](rd_kafka_t* /*client*/, int code, const char* reason, void* data) {
            of(data).takeError(code, reason);
        });
        if (callbacks.delivered) {
            rd_kafka_conf_set_dr_msg_cb(configuration, [](rd_kafka_t* /*client*/, const rd_kafka_message_t* message,
                                                          void* data) { of(data).callbacks.delivered(*message); });
        }
        if (callbacks.partitioner != nullptr) {
            rd_kafka_topic_conf_set_partitioner_cb(rd_kafka_conf_get_default_topic_conf(configuration),
                                                   callbacks.partitioner);
        }
        if (callbacks.rebalanced) {
            rd_kafka_conf_set_rebalance_cb(configuration, [](rd_kafka_t* /*client*/, rd_kafka_resp_err_t event,
                                                             rd_kafka_topic_partition_list_t* partitions, void* data) {
                of(data).callbacks.rebalanced(event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS, *partitions);
            });
        }
    }

    void takeError(int code, const char* reason)
    {
        if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
            down = true;
        } else {
            lastError = stableReason(reason) + (code == RD_KAFKA_RESP_ERR__AUTHENTICATION ? loginAdvice : "");
        }
    }

    rd_kafka_t* handle = nullptr;
    rd_kafka_topic_t* topic = nullptr;
    Callbacks callbacks;
    std::string loginAdvice;
    std::string lastError;
    bool down = false;
};

KafkaClient::KafkaClient(const KafkaSettings& settings, rd_kafka_type_t type, Callbacks callbacks)
    : m_shared(std::make_shared<Shared>())
{
    m_shared->callbacks = std::move(callbacks);
    m_shared->loginAdvice = kafkaLoginAdvice(settings.property("sasl.mechanisms"), rd_kafka_version());
    Configuration configuration = configure(settings.properties);
    m_shared->setCallbacks(configuration.get());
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
    startBackgroundCall([shared = std::move(m_shared)] {}).wait_for(4 * pollInterval);
}

rd_kafka_t* KafkaClient::handle() const
{
    return m_shared->handle;
}

rd_kafka_topic_t* KafkaClient::topic() const
{
    return m_shared->topic;
}

std::future<std::vector<int>> KafkaClient::askForLeaders() const
{
    return startBackgroundCall([shared = m_shared] {
        const rd_kafka_metadata_t* answer = nullptr;
        if (rd_kafka_metadata(shared->handle, 0, shared->topic, &answer, kafkaRequestTimeoutMs) !=
            RD_KAFKA_RESP_ERR_NO_ERROR) {
            throw LinkError("no broker answers");
        }
        const std::unique_ptr<const rd_kafka_metadata_t, decltype(&rd_kafka_metadata_destroy)> owner(
            answer, rd_kafka_metadata_destroy);
        const rd_kafka_resp_err_t error =
            answer->topic_cnt == 1 ? answer->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
        if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
            throw Refused(std::string("the topic cannot be used: ") + rd_kafka_err2str(error));
        }
        std::vector<int> leaders(answer->topics->partition_cnt, -1);
        for (const rd_kafka_metadata_partition_t& partition : std::span(answer->topics->partitions, leaders.size())) {
            if (partition.id >= 0 && partition.id < std::ssize(leaders)) {
                leaders[partition.id] = partition.leader;
            }
        }
        return leaders;
    });
}

std::future<std::map<int, KafkaRange>> KafkaClient::askForRanges(std::vector<int> partitions) const
{
    return startBackgroundCall([shared = m_shared, partitions = std::move(partitions)] {
        const std::string topic = rd_kafka_topic_name(shared->topic);
        const auto firsts = queryOffsets(shared->handle, topic, partitions, RD_KAFKA_OFFSET_BEGINNING);
        const auto ends =
            firsts.empty() ? firsts : queryOffsets(shared->handle, topic, partitions, RD_KAFKA_OFFSET_END);
        std::map<int, KafkaRange> ranges;
        for (std::size_t i = 0; i < ends.size(); ++i) {
            ranges[partitions[i]] = {firsts[i], std::max(firsts[i], ends[i])};
        }
        return ranges;
    });
}

std::optional<std::string> KafkaClient::takeOutage()
{
    if (!std::exchange(m_shared->down, false)) {
        return std::nullopt;
    }
    return "no broker can be reached" + (m_shared->lastError.empty() ? "" : ": " + m_shared->lastError);
}

} // namespace tidemark
