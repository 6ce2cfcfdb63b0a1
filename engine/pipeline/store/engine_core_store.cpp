// The functions of EngineCore that go on from a store, and keep it.

#include "engine/analysis/damaged_state.h"
#include "engine/core/text.h"
#include "engine/core/timing/rough_duration.h"
#include "engine/formats/units/named_unit.h"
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

/// If it is not the store's, loading the store may have given other fleets than those that it has recorded.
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
        store.stopped = last->written;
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
    m_output.setMemoryUse(m_index.measureMemory());
    takeSample();
    m_output.recording().setStore(std::make_unique<StoreRecorder>(
        std::move(lock), limit, std::move(contents), m_channels.fleets(), m_output.meter().lastSampleSeconds(),
        [this] { return saveAnalysis(); }, m_clock));
    m_output.meter().startOverWithShortSamples();

    if (const std::optional<Time> clock = m_channels.fleets().clock(); last && clock) {
        m_output.announce({downtimeAlert(*last, *clock, m_clock.utcNow())});
    }
    std::ranges::move(serveSources(std::move(sources)), std::back_inserter(messages));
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
        channel.analysis.resume(channel.fleet);
    }
    return found.losses;
}

/// The source goes, and its stations stay.
void EngineCore::detach(SourceRunner& source)
{
    const SourceId id = source.id();
    stop({&source});
    m_store->collect(m_intake);
    takeSample();
    m_router.forgetSource(id);
    m_replayed.forget(id);
    awaitGpu();
    m_intake.remove(id);
}

void EngineCore::holdStoredUnits()
{
    std::exchange(m_store->units, m_units.join()).leave();
    const RecordingSettings& recorded = m_output.recording().store()->recorder().settings();
    std::vector<Variable> variables = recorded.variables;
    variables.push_back({"", recorded.unit});
    for (const Variable& variable : variables) {
        const Channel* const channel = m_channels.find({variable.name});
        const Unit unit = statedUnit(variable.name.empty() ? recorded.valueName : variable.name, variable.unit);
        if (unit && channel != nullptr && channel->fleet.known() > 0) {
            m_store->units.settle(unit, "the store", [] { return true; }, variable.name);
        }
    }
    m_store->units.pass();
}

std::shared_ptr<Resumption> EngineCore::resumptionOf(const StoredSource& stored, const SourceSpec& spec) const
{
    auto resumption =
        std::make_shared<Resumption>(Resumption{stored.bookmarks, stored.preambles, {}, m_store->stopped});
    for (const Channel* const whole : m_channels.wholeFleets()) {
        const Fleet& fleet = whole->fleet;
        for (StationId id = 0; spec.columns.window && id < fleet.names().size(); ++id) {
            if (fleet.station(id).source == stored.id && fleet.heldBy(id) > 0) {
                resumption->windows[SeriesName{fleet.names()[id], whole->name.variable}.packed()] = {
                    fleet.station(id).lastTime, fleet.readings().copyOf(id)};
            }
        }
    }
    return resumption;
}

/// Drops the stored sources that are not among `ids`, with their stations. Returns a message for each.
std::vector<std::string> EngineCore::dropOtherSources(const std::vector<SourceId>& ids)
{
    std::vector<std::string> messages;
    std::vector<StoredSource>& all = m_store->sources.all;
    const auto isGone = [&ids](const StoredSource& source) { return std::ranges::count(ids, source.id) == 0; };
    for (auto gone = all.end(); (gone = std::ranges::find_if(all, isGone)) != all.end(); all.erase(gone)) {
        if (SourceRunner* const running = m_intake.find(gone->id)) {
            detach(*running);
        }
        forgetStationsOf(gone->id);
        dropEmptyChannels();
        m_store->unconfirmed.erase(gone->id);
        m_store->notesChanged();
        messages.push_back(gone->title +
                           " is no longer read, or with other options, so its stations have left the fleet");
    }
    return messages;
}

/// Where it is not known which source a station came from, it belongs to this one.
void EngineCore::giveOrphansTo(SourceId source)
{
    for (Channel& channel : m_channels.all()) {
        for (StationId id = 0; id < channel.fleet.names().size(); ++id) {
            if (m_store->sources.find(channel.fleet.station(id).source) == nullptr) {
                channel.fleet.setSourceOf(id, source);
            }
        }
    }
}

std::vector<std::string> EngineCore::serveSources(std::vector<NewSource> sources)
{
    if (SourceRunner* const storedState = m_intake.find(storedStateId)) {
        detach(*storedState);
    }
    StoredSources& stored = m_store->sources;
    std::vector<SourceSpec> specs;
    std::ranges::transform(sources, std::back_inserter(specs), &NewSource::spec);
    std::vector<SourceId> ids = stored.match(specs);
    std::vector<std::string> messages = dropOtherSources(ids);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] == 0) {
            ids[i] = stored.all.emplace_back(StoredSource{++stored.lastId}).id;
        } else if (const StoredSource& before = *stored.find(ids[i]); !before.sharesAnInputWith(specs[i])) {
            messages.push_back(fmt::format("{} goes on with the stations of {}", titleOf(specs[i]), before.title));
            m_store->unconfirmed.insert(ids[i]);
        }
        if (SourceRunner* const running = m_intake.find(ids[i]);
            running != nullptr && (running->status().spec != specs[i] || running->failed())) {
            detach(*running);
        }
    }
    if (!ids.empty()) {
        giveOrphansTo(ids.front());
    }

    holdStoredUnits();
    m_settings.expectsSeveralSources = ids.size() > 1;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (StoredSource& own = *stored.find(ids[i]); m_intake.find(own.id) == nullptr) {
            own.describe(specs[i]);
            takeExpiryOfPreset(specs[i]);
            startSource(own.id, specs[i], std::move(sources[i].source), resumptionOf(own, specs[i]));
        }
    }
    followPresets();
    bindPredictorOutputs();
    m_store->notesChanged();
    commitStore();
    return messages;
}

/// Call it before the source's first step, which is when its columns are known.
void EngineCore::confirmStationsOf(SourceRunner& source)
{
    drain();
    m_store->unconfirmed.erase(source.id());
    m_store->notesChanged();
    const Layout layout = source.status().info.layout;
    const std::vector<std::string> before = std::exchange(m_store->sources.find(source.id())->values, layout.values);
    if (layout.variables.empty() && !layout.values.empty() && !before.empty() &&
        !std::ranges::equal(before, layout.values, sameQuantity)) {
        forgetStationsOf(source.id());
        source.note(fmt::format("{} reads {} and not {}, so the earlier stations have left the fleet",
                                titleOf(source.status().spec), inQuotes(layout.values.front()),
                                inQuotes(before.front())));
    }
}

/// Returns null if the store cannot take a commit now. No batch may be in flight.
StoreRecorder* EngineCore::prepareCommit()
{
    StoreRecorder* const recorder = m_output.recording().store();
    if (recorder == nullptr || m_store->isClosed || failed() || m_router.isWithinAStep()) {
        return nullptr;
    }
    if (!m_output.recording().warmingUp()) { // A warm-up is recorded only at its end.
        m_store->collect(m_intake);
    }
    if (std::string key = fleetKey(); key != m_store->sources.fleetKey) {
        m_store->sources.fleetKey = std::move(key);
        m_store->notesChanged();
    }
    return recorder;
}

void EngineCore::commitStore(Commit when)
{
    StoreRecorder* const recorder = prepareCommit();
    if (recorder == nullptr || (when == Commit::IfDue && !recorder->commitIsDue(m_store->hasNews()))) {
        return;
    }
    recorder->recorder().setSettings(storeDescription());
    const Fleets fleets = m_channels.fleets();
    if (std::optional<Alert> alert =
            recorder->commit(m_store->save(), m_output.recording().warmingUp() ? nullptr : &fleets)) {
        m_output.announce({*std::move(alert)});
    }
}

std::optional<StoreStatus> EngineCore::closeStore()
{
    if (StoreRecorder* const recorder = prepareCommit()) {
        takeSample();
        recorder->recorder().setSettings(storeDescription());
        const Fleets fleets = m_channels.fleets();
        recorder->close(m_store->save(), m_output.recording().warmingUp() ? nullptr : &fleets);
        m_store->isClosed = true;
    }
    const StoreRecorder* const recorder = m_output.recording().store();
    return recorder != nullptr ? std::optional(recorder->status()) : std::nullopt;
}

} // namespace tidemark
