// The functions of EngineCore that open a store, and load the state that it ends with.

#include "engine/analysis/damaged_state.h"
#include "engine/core/timing/rough_duration.h"
#include "engine/pipeline/engine_core.h"
#include "engine/recording/store/store_rows.h"
#include "engine/sources/playback/stored_state.h"

#include <QScopeGuard>
#include <fmt/format.h>

namespace tidemark {
namespace {

/// No other source has it.
constexpr SourceId storedStateId = 0;

std::unique_ptr<StoreRows> openRows(const std::string& folder)
{
    try {
        return std::make_unique<StoreRows>(folder);
    } catch (const DatabaseError& error) {
        throw std::runtime_error(fmt::format("cannot read the store {}: {}", folder, error.what()));
    }
}

Alert downtimeAlert(const StoreCommit& last, Time dataClock, Time now)
{
    const Duration down = std::max(elapsed(last.written, now), Duration());
    const std::string since = formatTime(std::chrono::floor<std::chrono::seconds>(last.written));
    const std::string message =
        last.counts.progress.closed
            ? fmt::format("Tidemark was not running for {}, since it was stopped at {}", roughly(down), since)
            : fmt::format("Tidemark was not running for up to {}, since it broke off after {}", roughly(down), since);
    return {
        std::string(downtimeCause), false, message, {{dataClock, {}, roundedToFloat(toSeconds(down)), 9}}, {}, true};
}

} // namespace

/// The settings by which loading a store can give other fleets than those that it has recorded.
std::string EngineCore::fleetKey() const
{
    return fmt::format("expiry {}; precision {}; memory {}; {}", m_settings.expiry.value_or(Duration()).count(),
                       static_cast<int>(m_settings.precision), m_settings.memoryBytes.value_or(0), groupsKey());
}

std::vector<std::string> EngineCore::openStore(StoreLock lock, KeepLimit limit, std::vector<NewSource> sources)
{
    for (const NewSource& source : sources) { // What has been learnt depends on the expiry.
        takeExpiryOfPreset(source.spec);
    }
    const std::string folder = lock.folder();
    std::vector<std::string> messages;
    KeptStore& store = m_store.emplace();
    m_output.keepAlarms();
    std::unique_ptr<StoreRows> rows = openRows(folder);
    const std::optional<StoreCommit> last = rows->lastCommit();
    StoreRecorder::Contents contents{{last.value_or(StoreCommit()), {rows->files().begin(), rows->files().end()}}, {}};
    if (!last && !rows->files().empty()) {
        throw std::runtime_error(fmt::format("the store {} is damaged: none of its segments can be read", folder));
    }

    if (last) {
        try {
            store.sources = StoredSources::load(rows->notes(), last->bookmarks);
        } catch (const DamagedState&) { // NOLINT(bugprone-empty-catch): the message below tells of it
        }
        RecordingReader reader(folder, std::move(rows));
        messages = loadStoredState(reader);
        if (store.sources.fleetKey.empty()) {
            messages.emplace_back("it is damaged: how far the sources had been read is lost");
        }
        contents.hasTheFleets = messages.empty() && store.sources.fleetKey == fleetKey();
        contents.settings = reader.lastSettings();
        contents.outputs = {reader.outputNames().all, reader.outputNames().present.size()};
        if (messages.empty() && reader.damage().any) {
            messages.emplace_back("it is damaged, but the state that it ends with could be read");
        }
        for (std::string& message : messages) {
            message.insert(0, folder + ": ");
        }
    }
    if (contents.onDisk.last.counts.progress.updates == 0) {
        contents.settings = runDescription();
        contents.settings.started = m_clock.utcNow();
    }
    m_output.recording().endWarmUp(m_channels.fleets()); // For a recording that runs beside the store.
    m_output.setMemoryUse(m_index.measureMemory());
    takeSample();
    if (SourceRunner* const storedState = m_intake.find(storedStateId)) {
        detach(*storedState);
    }
    m_output.recording().setStore(std::make_unique<StoreRecorder>(
        std::move(lock), limit, std::move(contents), m_channels.fleets(), m_output.meter().lastSampleSeconds(),
        [this] { return saveAnalysis(); }, m_clock));
    m_output.meter().startOverWithShortSamples();

    if (const std::optional<Time> clock = m_channels.fleets().clock(); last && clock) {
        m_output.announce({downtimeAlert(*last, *clock, m_clock.utcNow())});
    }
    std::ranges::move(serveSources(std::move(sources)), std::back_inserter(messages));
    reviewAlarms();
    return messages;
}

/// Returns what was lost to damage.
std::vector<std::string> EngineCore::loadStoredState(RecordingReader& reader)
{
    const bool expectsSeveralSources = std::exchange(m_settings.expectsSeveralSources, false);
    StoredState::Findings found;
    startSource(storedStateId, {{"the store"}, {}, maxSpeed}, std::make_unique<StoredState>(reader, found), nullptr);
    SourceRunner& source = *m_intake.find(storedStateId);
    const auto stops = qScopeGuard([&source] { source.stop(); }); // It uses this function's variables.
    while (!source.ended()) {
        if (!serveNextSource() && !source.ended()) {
            m_clock.waitUntil(m_wakeSignal, m_clock.now() + std::chrono::milliseconds(10));
        }
    }
    drain();
    const SourceStatus status = source.status();
    if (!status.error.empty()) {
        throw std::runtime_error(status.error);
    }
    std::ranges::copy(status.messages, std::back_inserter(found.losses));
    m_settings.expectsSeveralSources = expectsSeveralSources;

    m_output.alarms()->adoptRecorded();
    m_sourceOfRecordedAlarms.reset();
    m_channels.expectRecordedKeys({}, false);
    m_channels.clocks().advance(m_clock.now(), false, {});
    for (Channel& channel : m_channels.all()) {
        for (StationId id = 0; id < channel.fleet.names().size(); ++id) {
            const auto owner =
                found.sources.find(SeriesName{channel.fleet.names()[id], channel.name.variable}.packed());
            channel.fleet.setSourceOf(id, owner != found.sources.end() ? owner->second : storedStateId);
        }
        channel.admission.fleetResumed();
        channel.analysis.noteRecordedKeys({});
        channel.analysis.resume(channel.fleet,
                                [this](const AlarmKey& key) { return m_output.alarms()->isActive(key); });
    }
    return found.losses;
}

} // namespace tidemark
