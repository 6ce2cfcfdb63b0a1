#include "cell_text.h"
#include "live_source.h"
#include "message_reader.h"
#include "mqtt_client.h"
#include "row_gatherer.h"
#include "station_names.h"

namespace tidemark {
namespace {

class MqttSource final : public LiveSource {
public:
    MqttSource(const SourceSpec& spec, MqttSettings settings)
        : LiveSource(spec, "Check the topic, in which case matters, and that the broker lets this user read it."),
          m_settings(std::move(settings))
    {
    }

private:
    void receive(Inlet& inlet) override
    {
        RowGatherer rows(inlet);
        MessageReader reader(inlet.title(), spec().columns, rows);
        const auto read = [&](std::string_view topic, std::string_view payload) {
            if (!matchesTopic(m_settings.topic, topic)) {
                inlet.dropped(1, "dropped a message on " + inQuotes(topic) +
                                     ", which this client= has subscribed to before; give it a new name");
                return;
            }
            const std::string station = stationInTopic(m_settings.topic, topic);
            const std::string name = inlet.title() + " (" + std::string(topic.substr(0, maxNameBytes)) + ")";
            rows.begin({name, station}, payload.size());
            reader.read(payload, topic);
            rows.describe(&reader.layout());
            rows.flush();
        };
        keepTrying(inlet, [&] {
            MqttClient client(m_settings, inlet.stop(), read);
            client.subscribe(inlet.stop());
            inlet.tell(LinkNews::Up, "connected and subscribed");
            while (!inlet.stopping()) {
                client.serve(glance);
            }
        });
    }

    MqttSettings m_settings;
};

} // namespace

std::unique_ptr<Source> createMqttSource(const SourceSpec& spec)
{
    return std::make_unique<MqttSource>(spec,
                                        MqttSettings(Url::parse(spec.inputs.front()), MqttSettings::Use::Subscribing));
}

} // namespace tidemark
