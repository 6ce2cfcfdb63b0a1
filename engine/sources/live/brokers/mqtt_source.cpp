#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/net/brokers/mqtt_gaps.h"
#include "engine/net/link_error.h"
#include "engine/sources/live/brokers/mqtt_inbox.h"
#include "engine/sources/live/brokers/mqtt_names.h"
#include "engine/sources/live/brokers/mqtt_repeats.h"
#include "engine/sources/live/live_source.h"
#include "engine/sources/live/row_gatherer.h"

#include <QRandomGenerator>

#include <fmt/format.h>

#include <future>

namespace tidemark {
namespace {

/// Counts the updates of messages that are dropped. A bad row counts too, since its header may be in another message.
class UpdateCounter final : private RowSink {
public:
    explicit UpdateCounter(const ColumnChoice& columns) : m_reader({}, columns, *this) {}

    std::uint64_t count(const MqttInbox::Message& message)
    {
        m_reader.read(message.payload, message.topic);
        return std::exchange(m_count, 0);
    }

private:
    void row(const Row& /*row*/) override { ++m_count; }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override { ++m_count; }

    MessageReader m_reader;
    std::uint64_t m_count = 0;
};

/// Stays connected on a thread of its own, whatever the engine does, and puts each new message in the inbox.
class MqttSubscriber {
public:
    /// With `hasFleet`, what a session has kept is news and no backlog.
    MqttSubscriber(MqttSettings settings, MqttInbox& inbox, bool hasFleet)
        : m_settings(std::move(settings)), m_inbox(inbox), m_hasFleet(hasFleet),
          m_ended(std::async(std::launch::async, [this] { run(); }))
    {
    }

    MqttSubscriber(const MqttSubscriber&) = delete;
    MqttSubscriber& operator=(const MqttSubscriber&) = delete;
    ~MqttSubscriber() { requestStop(); }

    void requestStop() { m_stopping = true; }
    bool hasEnded() const { return m_ended.wait_for(Duration()) == std::future_status::ready; }
    /// Throws Stopped, or what else has ended the thread.
    void rethrow() { m_ended.get(); }

private:
    void run()
    {
        const StopCheck stop = [this] { return m_stopping.load(); };
        for (Backoff backoff;; sleepFor(backoff.next(), stop)) {
            const Instant steadyFrom = WallClock::now() + 6 * answerTimeout;
            try {
                serve(stop);
            } catch (const LinkError& error) {
                m_inbox.tell({LinkEventKind::Down, error.what()});
                if (std::exchange(m_gotMessage, false) || WallClock::now() > steadyFrom) {
                    backoff.reset();
                }
            }
        }
    }

    [[noreturn]] void serve(const StopCheck& stop)
    {
        m_isFirstConnection = m_subscriptions == 0;
        m_gaps.connected();
        MqttClient client(m_settings, stop, [this](const MqttMessage& message) { take(message); });
        m_repeats.connected(client.resumed());
        client.subscribe(stop);
        m_inbox.tell({LinkEventKind::Up, "connected and subscribed"});
        if (++m_subscriptions > 1 && (!client.resumed() || m_settings.qos == 0)) {
            m_inbox.tell({.text = fmt::format("the broker has not kept what was published during break {}; any such "
                                              "messages are lost, but for retained ones",
                                              m_subscriptions - 1)});
        } else if (m_subscriptions > 1) {
            m_inbox.tell({.text = fmt::format("messages may have been lost in break {}: the broker keeps only those "
                                              "published at QoS 1 or 2, up to the limit of its queue",
                                              m_subscriptions - 1)});
        }
        while (true) {
            throwIfStopped(stop);
            client.serve(pollInterval);
            if (const std::uint64_t lost = m_gaps.takeLost(client); lost > 0) {
                m_inbox.tell({.text = fmt::format("the broker has dropped at least {} of its messages for this client; "
                                                  "raise its max_queued_messages",
                                                  lost),
                              .lostUpdates = lost});
            }
        }
    }

    void take(const MqttMessage& message)
    {
        constexpr std::size_t mostBytes = maxLineBytes + (1 << 20);
        m_gaps.add(message);
        if (m_repeats.isRepeat(message)) {
            return;
        }
        m_gotMessage = true;
        const auto drop = [&](const char* cause) {
            m_inbox.tell({.text = "dropped a message on " + inQuotes(message.topic) + cause, .lostUpdates = 1});
        };
        if (!matchesTopic(m_settings.topic, message.topic)) {
            drop(", which this client= has subscribed to before; give it a new name");
        } else if (message.payload.size() > mostBytes) {
            drop(", which is longer than the limit of 17 MiB");
        } else {
            const bool backlog = m_isFirstConnection && ((message.fromSession && !m_hasFleet) || message.stored);
            m_inbox.put({std::string(message.topic), std::string(message.payload), backlog});
        }
    }

    const MqttSettings m_settings;
    MqttInbox& m_inbox;
    const bool m_hasFleet;
    MqttRepeats m_repeats;
    MqttGaps m_gaps;
    std::uint64_t m_subscriptions = 0;
    bool m_isFirstConnection = true;
    bool m_gotMessage = false;
    std::atomic<bool> m_stopping = false;
    std::future<void> m_ended;
};

class MqttSource final : public LiveSource {
public:
    MqttSource(const SourceSpec& spec, MqttSettings settings)
        : LiveSource(spec, "Check the topic, in which case matters, and that the broker lets this user read it."),
          m_settings(std::move(settings)), m_place(MqttNames::takePlace(m_settings, spec.columns))
    {
    }

private:
    /// The broker has been told that the inbox's messages have arrived, so they are all read, even after a stop.
    void receive(LiveOutput& output) override
    {
        const MqttNames names(std::move(m_place)); // So a source that has ended is in no other's way.
        RowGatherer rows(output);
        MessageReader reader(output.title(), spec().columns, rows);
        UpdateCounter counter(spec().columns);
        constexpr std::size_t inboxBytes = std::size_t{64} << 20;
        MqttInbox inbox(std::min(inboxBytes, std::max(output.limits().memory.room() / 8, inboxBytes / 16)),
                        std::bind_front(&UpdateCounter::count, &counter));
        const bool isResumed = chooseSession(output);
        MqttSubscriber subscriber(m_settings, inbox, isResumed);
        while (true) {
            const bool stopping = output.stopping();
            if (stopping) {
                subscriber.requestStop();
            }
            const bool ended = stopping && subscriber.hasEnded();
            const MqttInbox::Taken taken = inbox.take(ended ? Duration() : pollInterval);
            report(taken.events, output);
            if (taken.message) {
                read(*taken.message, names, output.title(), reader, rows);
            } else if (ended || (!stopping && subscriber.hasEnded())) {
                subscriber.rethrow();
            }
        }
    }

    /// Returns whether an earlier run on the same store has read this source. A shared subscription gets no session,
    /// since that would take its share of the messages after a crash too.
    bool chooseSession(LiveOutput& output)
    {
        const std::pair<std::uint32_t, std::string> name(laneInputOf(spec().inputs.front()), "client");
        const Resumption* const resumption = output.resumption();
        const bool isResumed = resumption != nullptr && resumption->preambles.contains(name);
        const std::string id = isResumed
                                   ? resumption->preambles.at(name)
                                   : fmt::format("tidemark{:015x}", QRandomGenerator::system()->generate64() >> 4);
        if (m_settings.clientId.empty() && !m_settings.topic.starts_with("$share/")) {
            m_settings.clientId = id;
            m_settings.briefSession = true;
            m_settings.outlastsRun = resumption != nullptr;
        }
        if (resumption != nullptr) {
            output.keepPreamble(name.first, name.second, id);
        }
        return isResumed;
    }

    static void report(const std::vector<MqttInbox::Event>& events, LiveOutput& output)
    {
        for (const MqttInbox::Event& event : events) {
            output.report(LostUpdates{event.lostUpdates});
            output.reportLink(event.kind, event.text);
        }
    }

    static void read(const MqttInbox::Message& message, const MqttNames& names, const std::string& title,
                     MessageReader& reader, RowGatherer& rows)
    {
        const std::string name = title + " (" + message.topic.substr(0, maxNameBytes) + ")";
        const std::string station = names.stationOf(message.topic);
        const MqttNames::StationAndVariable parts = names.partsOf(message.topic);
        reader.setTopic({parts.station, parts.variable});
        rows.setMayRepeatStore(message.backlog);
        rows.begin({name, station, std::nullopt, message.backlog ? RowGatherer::Age::Backlog : RowGatherer::Age::Fresh},
                   message.payload.size());
        reader.read(message.payload, message.topic);
        rows.describe(&reader.layout());
        rows.flush();
    }

    MqttSettings m_settings;
    MqttNames::Place m_place;
};

} // namespace

std::unique_ptr<Source> createMqttSource(const SourceSpec& spec)
{
    return std::make_unique<MqttSource>(spec,
                                        MqttSettings(Url::parse(spec.inputs.front()), MqttSettings::Use::Subscribing));
}

} // namespace tidemark
