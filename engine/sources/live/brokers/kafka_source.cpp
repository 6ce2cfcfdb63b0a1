#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/net/brokers/kafka_consumer.h"
#include "engine/net/brokers/kafka_keys.h"
#include "engine/sources/live/brokers/kafka_places.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"

#include <QScopeGuard>
#include <fmt/format.h>

namespace tidemark {
namespace {

RowGatherer::Age ageOf(const KafkaMessage& message)
{
    if (message.age == KafkaAge::ReadBefore) {
        return RowGatherer::Age::ReadBefore;
    }
    return message.age == KafkaAge::Backlog ? RowGatherer::Age::Backlog : RowGatherer::Age::Fresh;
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
        KafkaPlaces places(spec().inputs.front(), output, rows, reader);
        const KafkaConsumer::Reports reports = {
            .link =
                [&](bool up, const std::string& text) {
                    output.reportLink(up ? LinkEventKind::Up : LinkEventKind::Down, text);
                },
            .trouble = [&](const std::string& text, std::uint64_t lost) { output.dropped(lost, text); },
            .startOver = [&] { startOver(output, places.startOver()); }};
        m_settings.rebuilds = output.holdsState();
        keepTrying(output, [&] {
            m_settings.resumed = places.bookmarks();
            KafkaConsumer consumer(m_settings, reports);
            const auto listensAgain = qScopeGuard([&] { output.report(Listening{}); });
            while (!output.stopping()) {
                const std::span<const KafkaMessage> messages = consumer.fetch();
                const auto after =
                    output.resumption() != nullptr ? consumer.bookmarks() : std::map<int, KafkaBookmark>();
                for (const KafkaMessage& message : messages) {
                    places.begin(message, after);
                    read(message, output.title(), reader, rows);
                    places.end(message);
                }
                places.endFetch(after);
                rows.describe(&reader.layout());
                rows.flush();
                consumer.acknowledge(output.receipt());
                output.report(Listening{!consumer.isRegrouping()});
            }
        });
    }

    /// The stations of a partition that another member has taken would keep their last readings, and seem silent.
    static void startOver(LiveOutput& output, std::vector<Mark> marks)
    {
        output.note("the group has given a partition to another member; rebuilding from those that are left");
        GatheredUpdates reset;
        reset.arrived = WallClock::now();
        reset.arrivalTime = std::chrono::system_clock::now();
        reset.add({}, std::nullopt, {}, false);
        reset.updates.back().kind = StepKind::Reset;
        reset.identities.resize(output.hasSlidingWindow() ? 1 : 0);
        reset.marks = std::move(marks);
        output.deliver(reset);
    }

    void read(const KafkaMessage& message, const std::string& title, MessageReader& reader, RowGatherer& rows) const
    {
        const std::string name = fmt::format("{} (partition {}, offset {})", title, message.partition, message.offset);
        rows.begin({name, message.key, message.time, ageOf(message)}, message.payload.value_or("").size());
        if (message.payload) {
            reader.read(*message.payload, message.key);
            return;
        }
        try {
            withdraw(message.key, rows);
        } catch (const BadRow& bad) {
            rows.badRow(1, bad.what());
        }
    }

    /// A tombstone deletes its key from the topic, so it withdraws the readings of the series that has that key, or
    /// else of all the station's variables.
    void withdraw(std::string_view key, RowGatherer& rows) const
    {
        if (spec().columns.variables.empty()) {
            rows.row({.station = key, .time = std::nullopt, .readings = {}});
            return;
        }
        const std::string_view station = key.substr(0, key.rfind('/'));
        const auto hasTheKey = [&](const std::string& variable) {
            return sameName(kafkaKeyOf({station, variable}), key);
        };
        const bool isOfOne = std::ranges::any_of(rows.variables(), hasTheKey);
        for (const std::string& variable : rows.variables()) {
            if (isOfOne ? hasTheKey(variable) : !key.ends_with(untimelyKeyEnd)) {
                rows.row(
                    {.station = isOfOne ? station : key, .time = std::nullopt, .readings = {}, .variable = variable});
            }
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
