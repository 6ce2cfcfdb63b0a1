#include "engine/net/brokers/kafka_client.h"
#include "engine/net/brokers/kafka_keys.h"
#include "engine/net/link_error.h"
#include "engine/outputs/destinations/destination.h"

#include <deque>
#include <unordered_map>
#include <utility>

namespace tidemark {
namespace {

/// A broker refuses a whole batch with these, though only one of its messages may be at fault.
bool blamesABatch(rd_kafka_resp_err_t error)
{
    return error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
           error == RD_KAFKA_RESP_ERR_INVALID_RECORD || error == RD_KAFKA_RESP_ERR_INVALID_MSG;
}

bool blamesTheUser(rd_kafka_resp_err_t error)
{
    return error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
           error == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED;
}

/// What has become of a message. librdkafka hands it back with the message.
struct Outcome {
    std::size_t message = 0;
    /// How much of the message's key is its station.
    std::size_t stationBytes = 0;
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
};

/// Keeps all of a station's updates in order, in one partition, though they have several keys.
template <KafkaPartitioner* Choose>
std::int32_t partitionByStation(const rd_kafka_topic_t* topic, const void* key, std::size_t /*bytes*/,
                                std::int32_t partitions, void* topicData, void* messageData)
{
    return Choose(topic, key, static_cast<const Outcome*>(messageData)->stationBytes, partitions, topicData,
                  messageData);
}

/// Every message has a key, so it does not matter what librdkafka's partitioners do without one.
KafkaPartitioner* partitionerNamed(std::string_view name)
{
    if (name.starts_with("murmur2")) {
        return partitionByStation<rd_kafka_msg_partitioner_murmur2>;
    }
    if (name.starts_with("fnv1a")) {
        return partitionByStation<rd_kafka_msg_partitioner_fnv1a>;
    }
    return name.starts_with("consistent") ? partitionByStation<rd_kafka_msg_partitioner_consistent> : nullptr;
}

/// Keys are hashed as by Kafka's Java client, so that all collectors send a station to the same partition.
///
/// Messages go in rounds, each of which is handed to librdkafka at once and then waited for. librdkafka keeps a round
/// through an outage, so it is not handed over again.
class KafkaDestination final : public Destination {
public:
    KafkaDestination(const Url& url, MessageContent content)
        : m_settings(url,
                     {{"enable.idempotence", "true"}, {"partitioner", "murmur2_random"}, {"message.timeout.ms", "0"}}),
          m_oneKey(content.alerts ? "alerts" : (content.results ? "results" : ""))
    {
    }

    void open(const StopCheck& stop) override
    {
        if (!m_client) {
            const auto delivered = [this](const rd_kafka_message_t& message) {
                static_cast<Outcome*>(message._private)->error = message.err;
                m_newlyDelivered += message.err == RD_KAFKA_RESP_ERR_NO_ERROR ? 1 : 0;
                --m_unanswered;
            };
            m_client = std::make_unique<KafkaClient>(
                m_settings, RD_KAFKA_PRODUCER,
                KafkaClient::Callbacks{.delivered = delivered,
                                       .partitioner = partitionerNamed(m_settings.property("partitioner"))});
        }
        std::future<std::vector<int>> answer = m_client->askForLeaders();
        while (answer.wait_for(pollInterval) != std::future_status::ready) {
            throwIfStopped(stop);
            idle();
        }
        try {
            answer.get();
        } catch (const LinkError& error) {
            // Even a refusal is retried, because a topic that is created on first use takes a while to appear.
            throw LinkError(m_outage.empty() ? error.what() : m_outage);
        }
        m_outage.clear();
        rd_kafka_poll(m_client->handle(), 0);
        m_client->takeOutage();
    }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            throwIfStopped(stop);
            if (m_round.empty()) {
                startRound(messages, done);
            }
            rd_kafka_flush(m_client->handle(), pollIntervalMs);
            done += std::exchange(m_newlyDelivered, 0);
            if (m_unanswered == 0) {
                endRound(messages, done);
            }
            idle();
        }
    }

    void idle() override
    {
        rd_kafka_poll(m_client->handle(), 0);
        if (const std::optional<std::string> outage = m_client->takeOutage()) {
            throw LinkError(m_outage = *outage);
        }
    }

    void close() override {}
    bool keepsLastMessages() const override { return true; }

private:
    std::string_view seriesOf(const Messages& messages, std::size_t i) const
    {
        return m_oneKey.empty() ? messages.station(i) : m_oneKey;
    }

    void startRound(const Messages& messages, Progress& done)
    {
        m_roundBytes = 0;
        if (!m_suspects.empty()) {
            enqueue(messages, m_suspects.front(), done);
            m_suspects.pop_front();
            return;
        }
        for (std::size_t i = done; i < messages.size(); ++i) {
            const bool isFull = !m_round.empty() && m_roundBytes + messages[i].size() > m_mostRoundBytes;
            if (isFull || !enqueue(messages, i, done)) {
                return;
            }
        }
    }

    /// Returns false if the message has to wait for the next round. The first of a round never has to.
    bool enqueue(const Messages& messages, std::size_t i, Progress& done)
    {
        const SeriesName series = SeriesName::unpack(seriesOf(messages, i));
        std::string key = kafkaKeyOf(series);
        key += messages.isUntimely(i) ? untimelyKeyEnd : "";
        const std::string_view payload = messages.payload(i);
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is copied, not changed
        char* const bytes = const_cast<char*>(payload.begin());
        m_round.push_back({i, series.station.size()});
        if (rd_kafka_produce(m_client->topic(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, bytes, payload.size(),
                             key.data(), key.size(), &m_round.back()) == 0) {
            ++m_unanswered;
            m_roundBytes += payload.size();
            return true;
        }
        const rd_kafka_resp_err_t error = rd_kafka_last_error();
        m_round.pop_back();
        if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
            (error == RD_KAFKA_RESP_ERR__QUEUE_FULL && m_round.empty())) {
            discard(messages, i, done,
                    "it is too long for Kafka; raise message.max.bytes in config= and in the broker");
            return true;
        }
        if (m_round.empty()) {
            startOver(error);
        }
        return false;
    }

    /// The messages of a refused batch are sent again one by one, but none after a later one of its key.
    void endRound(const Messages& messages, Progress& done)
    {
        const std::deque<Outcome> round = std::exchange(m_round, {});
        const auto failed = [](const Outcome& outcome) { return outcome.error != RD_KAFKA_RESP_ERR_NO_ERROR; };
        const auto firstFailed = std::ranges::find_if(round, failed);
        if (firstFailed == round.end()) {
            return;
        }
        std::unordered_map<std::string_view, std::size_t> lastDelivered;
        for (const Outcome& outcome : round) {
            if (!failed(outcome) && !messages.isUntimely(outcome.message)) {
                lastDelivered[seriesOf(messages, outcome.message)] = outcome.message;
            }
        }
        for (const auto& [i, stationBytes, error] : round) {
            const bool isOvertaken = lastDelivered[seriesOf(messages, i)] > i;
            if (blamesTheUser(error) && !isOvertaken) { // It is kept for when the permission is back.
                m_suspects.insert(std::ranges::lower_bound(m_suspects, i), i);
            } else if (blamesABatch(error) && round.size() > 1 && !isOvertaken) {
                m_suspects.push_back(i);
                m_mostRoundBytes = std::max<std::size_t>(m_roundBytes / 2, 16'384);
            } else if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
                discard(messages, i, done, std::string("it was not delivered: ") + rd_kafka_err2str(error));
            }
        }
        if (blamesTheUser(firstFailed->error)) {
            startOver(firstFailed->error);
        }
    }

    /// For an error that every message would meet. Nothing is under way, so a new client can go on.
    [[noreturn]] void startOver(rd_kafka_resp_err_t error)
    {
        const std::string cause = std::string("no message can be delivered: ") + rd_kafka_err2str(error);
        m_client.reset();
        if (blamesTheUser(error)) {
            throw Refused(cause);
        }
        throw LinkError(cause);
    }

    KafkaSettings m_settings;
    std::string_view m_oneKey;
    /// librdkafka points to these.
    std::deque<Outcome> m_round;
    std::size_t m_roundBytes = 0;
    /// Falls when the broker refuses batches, since its limit may be below librdkafka's.
    std::size_t m_mostRoundBytes = SIZE_MAX;
    std::size_t m_unanswered = 0;
    std::size_t m_newlyDelivered = 0;
    /// Messages of refused batches. Each gets a round of its own.
    std::deque<std::size_t> m_suspects;
    std::string m_outage;
    std::unique_ptr<KafkaClient> m_client;
};

} // namespace

std::unique_ptr<Destination> createKafkaDestination(const Url& url, MessageContent content)
{
    url.allowOnly({"user", "path", "config", "password-env", "password-file"});
    return std::make_unique<KafkaDestination>(url, content);
}

} // namespace tidemark
