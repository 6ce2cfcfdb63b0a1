#include "engine/net/mqtt_client.h"
#include "engine/outputs/destinations/destination.h"

namespace tidemark {
namespace {

class MqttDestination final : public Destination {
public:
    explicit MqttDestination(const Url& url) : m_settings(url, MqttSettings::Use::Publishing) {}

    void open(const StopCheck& stop) override { m_client = std::make_unique<MqttClient>(m_settings, stop); }

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        constexpr std::size_t mostUnconfirmed = 20;
        for (std::size_t next = done; done < messages.size();) {
            throwIfStopped(stop);
            for (; next < messages.size() && m_client->unconfirmed() < mostUnconfirmed; ++next) {
                m_client->publish(topicForStation(m_settings.topic, messages.station(next)), messages.payload(next));
            }
            m_client->serve(m_client->unconfirmed() > 0 ? pollInterval : std::chrono::milliseconds(0));
            done = next - m_client->unconfirmed(); // A broker confirms in order.
        }
    }

    void idle() override { m_client->serve({}); }
    void close() override { m_client.reset(); }

private:
    MqttSettings m_settings;
    std::unique_ptr<MqttClient> m_client;
};

} // namespace

std::unique_ptr<Destination> createMqttDestination(const Url& url, MessageContent /*content*/)
{
    return std::make_unique<MqttDestination>(url);
}

} // namespace tidemark
