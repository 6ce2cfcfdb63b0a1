#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/net/mqtt_client.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"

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
    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        MessageReader reader(output.title(), spec().columns, rows);
        const auto read = [&](std::string_view topic, std::string_view payload) {
            if (!matchesTopic(m_settings.topic, topic)) {
                output.dropped(1, "dropped a message on " + inQuotes(topic) +
                                      ", which this client= has subscribed to before; give it a new name");
                return;
            }
            const std::string station = stationInTopic(m_settings.topic, topic);
            const std::string name = output.title() + " (" + std::string(topic.substr(0, maxNameBytes)) + ")";
            rows.begin({name, station}, payload.size());
            reader.read(payload, topic);
            rows.describe(&reader.layout());
            rows.flush();
        };
        keepTrying(output, [&] {
            MqttClient client(m_settings, output.stop(), read);
            client.subscribe(output.stop());
            output.reportLink(LinkEventKind::Up, "connected and subscribed");
            while (!output.stopping()) {
                client.serve(pollInterval);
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
