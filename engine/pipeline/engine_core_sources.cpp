// The functions of EngineCore that add, remove and stop sources, and follow their presets.

#include "engine/pipeline/engine_core.h"

#include "engine/sources/inputs.h"
#include "engine/sources/presets.h"

#include <algorithm>

namespace tidemark {

void EngineCore::setSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source)
{
    if (SourceRunner* const old = m_intake.find(id)) {
        retire(*old);
    }
    takeExpiryOfPreset(spec);
    startSource(id, std::move(spec), std::move(source), nullptr);
    followPresets();
}

void EngineCore::takeExpiryOfPreset(const SourceSpec& spec)
{
    if (!m_settings.expiry && expiryOf(spec)) {
        m_expiryIsPresets = true;
        applyExpiry(expiryOf(spec));
    }
}

void EngineCore::startSource(SourceId id, SourceSpec spec, std::unique_ptr<Source> source,
                             std::shared_ptr<Resumption> resumption)
{
    awaitGpu();
    if (!m_joined && m_index.status().info.onGpu && m_intake.find(id) == nullptr && !m_intake.sources().empty()) {
        m_joined.emplace(m_index.backend());
    }
    // Pinned memory is dear, so only the first few sources that could keep a GPU busy get much of it.
    constexpr std::size_t mostLargeFeeds = 8;
    const bool hasLargeFeed = source->isLive() && m_index.status().info.onGpu && !m_channels.cap().isSet() &&
                              m_intake.sources().size() < mostLargeFeeds;
    std::vector<BatchObserver*> observers = m_observers;
    observers.push_back(&m_output.recording());
    const SourceContext context{.backend = m_index.backend(),
                                .clock = m_clock,
                                .engineSignal = m_wakeSignal,
                                .forWindow = m_settings.snapshots,
                                .limits = {m_settings.expiry, m_channels.cap(), m_settings.precision},
                                .stateKeys = stateKeys(),
                                .observers = std::move(observers),
                                .unitTurn = m_units.join(patienceForUnit(spec, source->isLive())),
                                .feedCapacity = hasLargeFeed ? Feed::largeCapacity : Feed::usualCapacity,
                                .resumption = std::move(resumption),
                                .run = ++m_sourcesStarted};
    m_intake.put(std::make_unique<SourceRunner>(id, std::move(spec), std::move(source), context));
    bindPredictorOutputs();
}

void EngineCore::removeSource(SourceId id)
{
    if (SourceRunner* const old = m_intake.find(id)) {
        retire(*old);
        awaitGpu();
        m_intake.remove(id);
        bindPredictorOutputs();
        followPresets();
    }
}

/// Call it when a source has gone.
void EngineCore::followPresets()
{
    const auto hasExpiry = [](const SourceStatus& source) { return expiryOf(source.spec).has_value(); };
    if (m_expiryIsPresets && std::ranges::none_of(m_intake.statuses(), hasExpiry)) {
        setExpiry(std::nullopt);
    }
}

void EngineCore::retire(SourceRunner& source)
{
    stop({&source});
    takeSample(); // While the source is still there to be named.
    forgetStationsOf(source.id());
    m_router.forgetSource(source.id());
    dropEmptyChannels();
    m_replayed.forget(source.id());
    if (source.id() == m_sourceOfRecordedAlarms) {
        m_sourceOfRecordedAlarms.reset();
        m_output.alarms()->dropRecorded();
        followOutOfService();
    }
    if (m_intake.sources().size() == 1) {
        m_output.history().dropAlerts();
        if (AlarmBoard* const board = m_output.alarms()) {
            board->startOver();
            followOutOfService();
        }
        m_channels.expectRecordedKeys({}, false);
        for (Channel& channel : m_channels.all()) {
            channel.analysis.noteRecordedKeys({});
        }
    }
}

void EngineCore::stopSources()
{
    std::vector<SourceRunner*> all;
    for (const auto& source : m_intake.sources()) {
        all.push_back(source.get());
    }
    stop(all);
    flushAlerts(true);
}

/// Sources that are not live stop first, so that nothing they have read ahead is applied while live ones are drained.
void EngineCore::stop(const std::vector<SourceRunner*>& sources)
{
    for (SourceRunner* const source : sources) {
        source->requestStop();
    }
    for (SourceRunner* const source : sources) {
        if (!source->isLive()) {
            source->stop();
        }
    }
    for (SourceRunner* const source : sources) {
        while (!failed() && !source->ended()) {
            if (!serveNextSource() && !source->ended()) {
                if (m_store) { // The source may be waiting until what it has sent is in the store.
                    drain();
                    commitStore(Commit::IfDue);
                }
                m_clock.waitUntil(m_wakeSignal, m_clock.now() + std::chrono::milliseconds(10));
            }
        }
        stopAdmittingAhead();
        source->stop();
    }
    drain();
}

} // namespace tidemark
