#include "engine/net/kafka_client.h"
#include "engine/net/link_error.h"
#include "engine/outputs/destinations/destination.h"

#include <utility>

namespace tidemark {
namespace {

/// Keys are hashed as by Kafka's Java client, so that all collectors send a station to the same partition.
class KafkaDestination final : public Destination {
public:
    KafkaDestination(const Url& url, MessageContent content)
        : m_settings(url,
                     {{"enable.idempotence", "true"}, {"partitioner", "murmur2_random"}, {"message.timeout.ms", "0"}}),
          m_oneKey(content.results)
    {
    }

    void open(const StopCheck& stop) override
    {
        if (!m_client) {
            m_client = std::make_unique<KafkaClient>(m_settings, RD_KAFKA_PRODUCER);
        }
        std::future<int> answer = m_client->askForPartitions();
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

    /// librdkafka keeps its queue through an outage, so messages that are already in it are not enqueued again.
    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            throwIfStopped(stop);
            while (done + m_enqueued < messages.size() && enqueue(messages, done + m_enqueued)) {
                ++m_enqueued;
            }
            const bool delivered = rd_kafka_flush(m_client->handle(), pollIntervalMs) == RD_KAFKA_RESP_ERR_NO_ERROR;
            if (!m_client->refusal().empty()) {
                refuse(m_client->refusal());
            }
            done += delivered ? std::exchange(m_enqueued, 0) : 0;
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

private:
    /// Returns false if librdkafka's queue is full.
    bool enqueue(const Messages& messages, std::size_t i)
    {
        const std::string_view key = m_oneKey ? "results" : messages.station(i);
        const std::string_view payload = messages.payload(i);
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is copied, not changed
        char* const bytes = const_cast<char*>(payload.begin());
        if (rd_kafka_produce(m_client->topic(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, bytes, payload.size(),
                             key.begin(), key.size(), nullptr) == 0) {
            return true;
        }
        if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
            refuse(rd_kafka_err2str(rd_kafka_last_error()));
        }
        return false;
    }

    [[noreturn]] void refuse(const std::string& cause)
    {
        const std::string message = "a message was not delivered: " + cause;
        m_client.reset();
        m_enqueued = 0;
        throw Refused(message);
    }

    KafkaSettings m_settings;
    bool m_oneKey;
    std::unique_ptr<KafkaClient> m_client;
    std::size_t m_enqueued = 0;
    std::string m_outage;
};

} // namespace

std::unique_ptr<Destination> createKafkaDestination(const Url& url, MessageContent content)
{
    url.allowOnly({"user", "path", "config", "password-env", "password-file"});
    return std::make_unique<KafkaDestination>(url, content);
}

} // namespace tidemark
