// The functions of EngineCore that save, restore and replace its state.

#include "engine/analysis/channel_states.h"
#include "engine/formats/wire/frame.h"
#include "engine/pipeline/engine_core.h"
#include <fmt/format.h>

namespace tidemark {

/// Channel 0's keys have the settings that hold for all channels, and this one has the others.
std::string EngineCore::channelsKey() const
{
    std::string named;
    for (const PredictionSettings::Naming& naming : m_settings.prediction.namings()) {
        named += naming.text + '\n';
    }
    return fmt::format("{}version 1; settings {:08x}", channelsKeyStart, frameChecksum(named));
}

/// Empty unless a roster gives groups.
std::string EngineCore::groupsKey() const
{
    if (!m_settings.roster || !m_settings.roster->hasGroups()) {
        return "";
    }
    std::string groups;
    for (const auto& [station, entry] : m_settings.roster->stations) {
        groups += SeriesName{station, {}, entry.group}.packed() + '\n';
    }
    return fmt::format("groups: version 1; roster {:08x}", frameChecksum(groups));
}

/// Empty unless a roster gives positions that the analysis uses.
std::string EngineCore::positionsKey() const
{
    if (!m_settings.roster || !(m_settings.prediction.checks || m_settings.prediction.stationForecast)) {
        return "";
    }
    std::string positions;
    for (const auto& [station, entry] : m_settings.roster->stations) {
        if (entry.location) {
            positions += fmt::format("{}\n{} {}\n", station, entry.location->latitude, entry.location->longitude);
        }
    }
    return positions.empty() ? "" : fmt::format("positions: version 1; roster {:08x}", frameChecksum(positions));
}

std::vector<std::string> EngineCore::stateKeys() const
{
    std::vector<std::string> keys = m_channels.first().analysis.stateKeys(m_settings.expiry);
    keys.push_back(predictorKey());
    std::erase(keys, "");
    if (!keys.empty() || !m_settings.prediction.namings().empty()) {
        keys.insert(keys.end(), {channelsKey(), groupsKey(), positionsKey()});
    }
    std::erase(keys, "");
    return keys;
}

AnalysisState EngineCore::saveAnalysisOf(const Channel& channel) const
{
    AnalysisState saved = channel.analysis.save(channel.fleet, m_settings.expiry);
    if (const std::optional<PredictorState> predictor = m_index.predictor().save(channel.predictor, channel.fleet)) {
        addPredictorState(*predictor, predictorKey(), saved);
    }
    return saved;
}

AnalysisState EngineCore::saveAnalysis() const
{
    AnalysisState saved = saveAnalysisOf(m_channels.first());
    ChannelStates others;
    for (const Channel& channel : m_channels.all() | std::views::drop(1)) {
        if (AnalysisState own = saveAnalysisOf(channel); !own.keys.empty()) {
            others.emplace_back(channel.name, std::move(own));
        }
    }
    if (m_channels.size() > 1 || !m_settings.prediction.namings().empty()) {
        addChannelStates(others, channelsKey(), saved);
    }
    for (const std::string& key : {groupsKey(), positionsKey()}) {
        if (!key.empty()) {
            addChannelStates({}, key, saved); // Only its key matters.
        }
    }
    if (const AlarmBoard* const board = m_output.alarms()) {
        board->addTo(saved);
    }
    return saved;
}

FleetState EngineCore::saveFleets(const std::function<FleetState(const Channel&)>& save) const
{
    FleetState state = save(m_channels.first());
    for (const Channel& channel : m_channels.all() | std::views::drop(1)) {
        state.otherChannels.emplace_back(save(channel)).channel = channel.name;
    }
    state.groups = m_channels.saveGroups();
    return state;
}

FleetState EngineCore::saveState()
{
    return saveFleets([this](const Channel& channel) {
        FleetState state = channel.fleet.save();
        state.analysis = saveAnalysisOf(channel);
        return state;
    });
}

void EngineCore::startAnalysisOver()
{
    FleetState stations = saveFleets([](const Channel& channel) { return channel.fleet.save(); });
    restoreState({}); // No history and no analysis state outlasts an empty fleet.
    restoreState(std::move(stations));
}

void EngineCore::forgetStationsOf(SourceId source)
{
    bool forgetsAny = false;
    FleetState kept = saveFleets([&](const Channel& channel) {
        FleetState own = channel.fleet.saveWithout(source);
        forgetsAny = forgetsAny || own.stations.size() < channel.fleet.known();
        return own;
    });
    if (forgetsAny && !failed()) {
        restoreState(std::move(kept));
    }
}

/// So that the variables and groups of sources that have gone do not count towards the limits.
void EngineCore::dropEmptyChannels()
{
    const auto isEmpty = [](const Channel& channel) { return channel.fleet.known() == 0; };
    if (m_channels.size() > 1 && std::ranges::all_of(m_channels.all(), isEmpty) && !failed()) {
        m_index.leaveChannels();
        m_shown.forgetChannels();
        m_output.history().dropChannels();
        m_channels.dropOthers();
        replaceFleets({}, {});
    }
}

std::optional<PredictorState> EngineCore::predictorStateIn(const AnalysisState& saved) const
{
    return findPredictorState(saved, predictorKey(), m_index.predictor().stateBytes());
}

void EngineCore::restoreState(FleetState state)
{
    PredictorStates predictors;
    const auto findPredictor = [&](const FleetState& own) {
        if (std::optional<PredictorState> predictor = predictorStateIn(own.analysis)) {
            if (!predictor->fleet.fits(own.stations.size())) {
                throw std::invalid_argument("the predictor's saved state is that of other stations");
            }
            predictors.emplace(own.channel, std::move(*predictor));
        }
    };
    findPredictor(state);
    std::ranges::for_each(state.otherChannels, findPredictor);
    if (!m_output.recording().warmingUp()) {
        flushAlerts(false);
    }
    replaceFleets(std::move(state), predictors);
}

/// A channel that the state lacks is emptied. Where the predictor has no state, it starts over. Its shapes of the
/// fleets must fit.
void EngineCore::replaceFleets(FleetState state, const PredictorStates& predictors)
{
    const std::vector<std::pair<std::string, std::string>> groups = std::move(state.groups);
    std::vector<FleetState> states = std::move(state.otherChannels);
    states.push_back(std::move(state));
    std::map<ChannelId, std::pair<Fleet, AnalysisState>> loaded;
    for (FleetState& own : states) {
        const Channel* const channel = m_channels.open(own.channel);
        if (channel == nullptr) {
            throw std::invalid_argument("the saved state has too many variables");
        }
        const auto predictor = predictors.find(own.channel);
        auto& [fleet, analysis] = loaded[channel->id];
        analysis = std::move(own.analysis);
        fleet = Fleet(std::move(own), predictor != predictors.end() ? predictor->second.fleet : FleetShape());
    }
    for (Channel& channel : m_channels.all()) {
        Fleet& other = loaded[channel.id].first;
        channel.analysis.startOver(channel.fleet, other);
        std::swap(channel.fleet, other);
        channel.admission.fleetReplaced();
    }
    const std::vector<ReadingBuffer> quantiles = m_index.load();
    for (Channel& channel : m_channels.all()) {
        if (m_settings.snapshots) {
            m_output.history().replaceFleet(historyChannelOf(channel), loaded[channel.id].first, channel.fleet,
                                            quantiles[channel.id]);
        }
        if (const auto predictor = predictors.find(channel.name); predictor != predictors.end()) {
            m_index.restorePredictor(channel, predictor->second);
        }
        channel.analysis.restore(loaded[channel.id].second, channel.fleet, m_settings.expiry);
    }
    m_channels.restoreGroups(groups);
    m_router.startOver();
    m_intake.forgetFleetIds();
    for (const auto& source : m_intake.sources()) {
        source->setFleetWidth(m_router.width());
    }
    m_output.restored(m_channels.fleets());
}

/// A keyframe numbers its stations without gaps and may fit a narrower index, so the predictor's state can need a
/// fleet of another shape.
void EngineCore::processRecordedState(SourceRunner& source, const AnalysisState& recorded)
{
    const bool hasOwnNamings =
        recorded.hasAll({channelsKey()}) && recorded.hasAll(m_channels.first().analysis.stateKeys(m_settings.expiry));
    m_channels.expectRecordedKeys(recorded.keys, hasOwnNamings);
    decideOnRecordedGroups();
    PredictorStates predictors;
    bool needsOtherShapes = false;
    const std::string positions = positionsKey();
    const bool hasOwnPositions = positions.empty() || recorded.hasAll({positions});
    const auto restore = [&](Channel& channel, const AnalysisState& own) {
        channel.analysis.noteRecordedKeys(own.keys);
        if (hasOwnPositions) {
            channel.analysis.restore(own, channel.fleet, m_settings.expiry);
        }
        std::optional<PredictorState> predictor = predictorStateIn(own);
        if (predictor && !predictor->fleet.fits(channel.fleet.known())) {
            source.note("the predictor does not take up its recorded state, which is that of other stations");
        } else if (predictor) {
            needsOtherShapes = needsOtherShapes || predictor->fleet != channel.fleet.shape();
            predictors.emplace(channel.name, std::move(*predictor));
        }
    };
    try {
        if (AlarmBoard* const board = m_output.alarms()) {
            m_sourceOfRecordedAlarms = board->restore(recorded) ? std::optional(source.id()) : std::nullopt;
            followOutOfService();
        }
        restore(m_channels.first(), recorded);
        // What was learnt in other groups than the roster's does not hold.
        const std::string groups = groupsKey();
        for (const auto& [name, own] :
             groups.empty() || recorded.hasAll({groups}) ? findChannelStates(recorded) : ChannelStates()) {
            if (Channel* const channel = m_channels.open(name)) {
                restore(*channel, own);
            }
        }
    } catch (const std::runtime_error& error) {
        source.note(error.what());
    }
    if (needsOtherShapes) {
        replaceFleets(saveState(), predictors);
        return;
    }
    for (const auto& [name, predictor] : predictors) {
        m_index.restorePredictor(*m_channels.find(name), predictor);
    }
    m_output.recording().analysisStateChanged();
}

} // namespace tidemark
