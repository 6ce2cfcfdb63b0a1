#include "engine/net/brokers/mqtt_client.h"
#include "engine/net/link_error.h"
#include "engine/outputs/destinations/destination.h"

namespace tidemark {
namespace {

class MqttDestination final : public Destination {
public:
    explicit MqttDestination(const Url& url) : m_settings(url, MqttSettings::Use::Publishing) {}

    void open(const StopCheck& stop) override { m_client = std::make_unique<MqttClient>(m_settings, stop); }

    /// Some brokers refuse a message by closing the connection. So after a break the first message goes alone, and it
    /// is given up if that breaks several connections in a row.
    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        constexpr int mostBreaks = 4;
        constexpr int mostBeforeAnyAnswer = 10;
        if (m_breaks == mostBreaks) {
            m_breaks = 0;
            discard(messages, done, done, "the broker closes the connection whenever it is sent");
            if (!m_everAnswered && ++m_givenUp == mostBeforeAnyAnswer) {
                throw Refused("the broker closes the connection on every message; check that this user may publish");
            }
        }
        try {
            for (std::size_t next = done; done < messages.size(); awaitAnswers(messages, done, next)) {
                throwIfStopped(stop);
                next = publishFrom(messages, next, done);
            }
        } catch (const Refused&) {
            throw;
        } catch (const LinkError&) {
            ++m_breaks;
            throw;
        }
    }

    void idle() override { m_client->serve({}); }
    void close() override { m_client.reset(); }
    bool keepsLastMessages() const override { return m_settings.retain; }

private:
    /// A broker retains one message a topic, so a variable gets a level of its own, and so does the group of a result.
    std::string topicOf(const SeriesName& series) const
    {
        std::string topic = topicForStation(m_settings.topic, series.station);
        for (const std::string_view level : {series.variable, series.group.value_or("")}) {
            topic += level.empty() ? "" : topicForStation("/+", level);
        }
        return topic;
    }

    /// Returns the first message that has not been published.
    std::size_t publishFrom(const Messages& messages, std::size_t next, Progress& done)
    {
        const std::size_t mostUnconfirmed = m_breaks > 0 ? 1 : 20;
        for (; next < messages.size() && next - done < mostUnconfirmed; ++next) {
            const std::optional<std::string> refusal =
                m_client->publish(topicOf(SeriesName::unpack(messages.station(next))), messages.payload(next),
                                  m_settings.retain && !messages.isUntimely(next));
            if (refusal && next > done) {
                break; // Messages are done in order, so this one has to wait for its turn.
            }
            if (refusal) {
                discard(messages, next, done, *refusal);
            }
        }
        return next;
    }

    /// A broker answers in order. At QoS 0 the answer is that the message has been written.
    void awaitAnswers(const Messages& messages, Progress& done, std::size_t next)
    {
        takeAnswers(messages, done);
        m_client->serve(next > done ? pollInterval : std::chrono::milliseconds(0));
        takeAnswers(messages, done);
    }

    void takeAnswers(const Messages& messages, Progress& done)
    {
        for (const std::optional<std::string>& refusal : m_client->takeAnswers()) {
            m_breaks = 0;
            m_everAnswered = true;
            if (refusal) {
                discard(messages, done, done, *refusal);
            } else {
                ++done;
            }
        }
    }

    MqttSettings m_settings;
    /// How many connections have broken since the broker last answered a message.
    int m_breaks = 0;
    int m_givenUp = 0;
    bool m_everAnswered = false;
    std::unique_ptr<MqttClient> m_client;
};

} // namespace

std::unique_ptr<Destination> createMqttDestination(const Url& url, MessageContent /*content*/)
{
    return std::make_unique<MqttDestination>(url);
}

} // namespace tidemark
