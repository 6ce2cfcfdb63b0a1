#include "engine/core/input_error.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/net/kafka_consumer.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

RowGatherer::Age ageOf(const KafkaMessage& message)
{
    if (message.readBefore) {
        return RowGatherer::Age::ReadBefore;
    }
    return message.backlog ? RowGatherer::Age::Backlog : RowGatherer::Age::Fresh;
}

class KafkaSource final : public LiveSource {
public:
    KafkaSource(const SourceSpec& spec, KafkaConsumerSettings settings)
        : LiveSource(spec, "The topic has nothing past the start. A group goes on where it left off, and shares the "
                           "partitions among its members."),
          m_settings(std::move(settings))
    {
    }

private:
    void receive(LiveOutput& output) override
    {
        RowGatherer rows(output);
        MessageReader reader(output.title(), spec().columns, rows);
        const KafkaConsumer::Reports reports = {
            .link =
                [&](bool up, const std::string& text) {
                    output.reportLink(up ? LinkEventKind::Up : LinkEventKind::Down, text);
                },
            .trouble = [&](const std::string& text, std::uint64_t lost) { output.dropped(lost, text); }};
        m_settings.rebuilds = output.holdsState();
        keepTrying(output, [&] {
            KafkaConsumer consumer(m_settings, reports);
            while (!output.stopping()) {
                for (const KafkaMessage& message : consumer.fetch()) {
                    read(message, output.title(), reader, rows);
                }
                rows.describe(&reader.layout());
                rows.flush();
                consumer.acknowledge();
            }
        });
    }

    static void read(const KafkaMessage& message, const std::string& title, MessageReader& reader, RowGatherer& rows)
    {
        const std::string name = fmt::format("{} (partition {}, offset {})", title, message.partition, message.offset);
        rows.begin({name, message.key, message.time, ageOf(message)}, message.payload.value_or("").size());
        if (message.payload) {
            reader.read(*message.payload, message.key);
            return;
        }
        try { // A tombstone deletes its key from the topic, so it withdraws the station's readings.
            rows.row({.station = message.key, .time = std::nullopt, .readings = {}});
        } catch (const BadRow& bad) {
            rows.badRow(1, bad.what());
        }
    }

    KafkaConsumerSettings m_settings;
};

} // namespace

std::unique_ptr<Source> createKafkaSource(const SourceSpec& spec)
{
    return std::make_unique<KafkaSource>(spec, KafkaConsumerSettings(Url::parse(spec.inputs.front())));
}

} // namespace tidemark
