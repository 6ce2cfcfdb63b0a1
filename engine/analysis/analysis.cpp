#include "engine/analysis/analysis.h"

#include "engine/analysis/saved_state.h"
#include "engine/core/series/name_words.h"
#include "engine/fleet/median_of.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

/// Raise it with any change to what a part saves, and keep reading the versions that were released.
constexpr int stateVersion = 4;
constexpr int releasedStateVersion = 1;

/// For each of the fleet's stations, returns the index of its name in `names`, or noStation if it is not there.
std::vector<StationId> idsAmong(const std::vector<std::string>& names, const Fleet& fleet)
{
    std::vector<StationId> ids(fleet.names().size(), noStation);
    for (StationId oldId = 0; oldId < names.size(); ++oldId) {
        if (const std::optional<StationId> id = fleet.names().find(names[oldId])) {
            ids[*id] = oldId;
        }
    }
    return ids;
}

/// The end of the checks' key. If a recording's is the same, its alerts have the silences that these checks would find.
std::string silenceKey(const CheckSettings& settings)
{
    const std::string limit = settings.silent ? formatDuration(*settings.silent) : "learnt";
    return "; silent " + (settings.runs(Check::Silent) ? limit : "off");
}

} // namespace

void Analysis::configure(const PredictionSettings& all, const Fleet& fleet, const std::string& valueName)
{
    const ChannelName name{m_channel.variable.empty() ? valueName : m_channel.variable, m_channel.group};
    const PredictionSettings settings = all.forChannel(name);
    m_isDirection = namesADirection(m_channel.variable);
    const bool hadSilenceLimits = static_cast<bool>(m_silenceLimits);
    m_silenceLimits.reset();
    if (name.group.empty() && all.hasSilenceLimitsOfGroups(name.variable)) {
        m_silenceLimits.emplace(all, name.variable);
    }
    const PredictionSettings old = std::exchange(m_settings, settings);
    if (!settings.forecast || !old.forecast || old.horizon != settings.horizon) {
        m_forecaster.reset();
    }
    if (!settings.stationForecast || old.stationHorizon != settings.stationHorizon) {
        m_stationObserver.reset();
        m_stationForecaster.reset();
    }
    const auto isOnStationForecast = [](const std::string& rule) { return AlertRule::parse(rule).onStationForecast(); };
    m_stationForecastIsOptional = !settings.stationHorizon && std::ranges::none_of(all.rules, isOnStationForecast);
    m_showsNeighbours = all.namesNeighbours();
    if (!settings.checks) {
        m_checks.reset();
    } else if (!old.checks || old.limits != settings.limits || hadSilenceLimits != static_cast<bool>(m_silenceLimits)) {
        m_checks.emplace(checkSettings());
        startChecks(fleet, std::vector<StationId>(fleet.names().size(), noStation));
    }
    if (old.rules != settings.rules) {
        m_dispatcher.setRules(settings.rules);
    }
}

CheckSettings Analysis::checkSettings() const
{
    CheckSettings settings = CheckSettings::parse(m_settings.limits);
    if (m_silenceLimits) { // Each station gets the limit of its group, even one that turns the check off.
        constexpr auto silent = static_cast<std::size_t>(Check::Silent);
        settings.off[silent] = false;
        settings.silent.reset();
        settings.given[silent] = "by group";
    }
    return settings;
}

Forecaster& Analysis::forecaster()
{
    return m_forecaster ? *m_forecaster : m_forecaster.emplace(m_settings.horizon);
}

/// `old` is as for StationChecks::renumber. Stations that are new to the checks start with their present readings.
void Analysis::startChecks(const Fleet& fleet, const std::vector<StationId>& old)
{
    m_checks->renumber(old);
    tellChecksOfRecordedKeys();
    for (StationId id = 0; id < old.size(); ++id) {
        if (const Readings readings = fleet.readings().of(id); old[id] == noStation && !readings.empty()) {
            const double median = medianOf(readings);
            m_checks->rank(id, median);
            m_checks->set(id, median);
        }
    }
}

std::string Analysis::setOutputs(const std::vector<std::string>& outputs)
{
    m_columns.assign(forecastColumns.begin(), m_settings.forecast ? forecastColumns.end() : forecastColumns.begin());
    if (showsVerdicts()) {
        m_columns.insert(m_columns.end(), flagColumns.begin(), flagColumns.end());
        m_columns.insert(m_columns.end(), m_showsNeighbours ? 1 : 0, std::string(neighboursFlagColumn));
    }
    if (m_settings.stationForecast) {
        m_columns.insert(m_columns.end(), stationForecastColumns.begin(), stationForecastColumns.end());
    }
    m_columns.insert(m_columns.end(), outputs.begin(), outputs.end());
    m_outputCount = outputs.size();
    return m_dispatcher.bind(m_quantiles, m_columns, m_columns.size() - m_outputCount);
}

std::string Analysis::ruleWithoutSubject(const std::vector<std::string>& rules) const
{
    return AlertDispatcher(rules).bind(m_quantiles, m_columns, m_columns.size() - m_outputCount);
}

void Analysis::label(Alert& alert) const
{
    alert.variable = m_channel.variable;
    alert.group = m_channel.group;
    if (m_channel != ChannelName()) {
        alert.message += " (" + m_channel.text() + ')';
    }
}

std::vector<Alert> Analysis::takeReadyAlerts()
{
    for (Alert& alert : m_dispatcher.ready()) {
        label(alert);
    }
    return std::exchange(m_dispatcher.ready(), {});
}

std::vector<Alert> Analysis::tick(bool listening, const Fleet& fleet)
{
    const Time now = listeningTime();
    if (m_checks && listening && (idle() >= shortestStormPeriod || !m_catchingUp)) {
        raiseSilencesByWallClock(fleet);
    }
    if (const std::optional<Time> clock = fleet.clock(); clock && listening) {
        m_dispatcher.applyRulesWhileIdle(*clock, m_lastCurrentUpdate, now);
    }
    m_dispatcher.advance(TimeBase::Wall, now);
    return takeReadyAlerts();
}

std::vector<Alert> Analysis::flush(bool byWallClockToo)
{
    m_dispatcher.flush(TimeBase::Data);
    if (byWallClockToo) {
        m_dispatcher.flush(TimeBase::Wall);
    }
    return takeReadyAlerts();
}

std::vector<Alert> Analysis::releaseHeld()
{
    m_dispatcher.releaseHeld();
    return takeReadyAlerts();
}

bool Analysis::noteRecordedAlert(const Alert& recorded, const Fleet& fleet, bool sourceReadsDirection)
{
    if (m_checks && !recorded.byRule && recorded.cause == nameOf(Check::Silent)) {
        for (const Alert::Case& silence : recorded.cases) {
            if (const std::optional<StationId> id = fleet.names().find(silence.station)) {
                m_checks->silence().countAsFlagged(*id);
            }
        }
    }
    if (!recorded.live && m_dispatcher.dropHeld(recorded)) { // The live run gave this group out in a pause.
        return false;
    }
    return recorded.byRule
               ? m_dispatcher.noteRecordedAlert(recorded)
               : m_checks && m_checks->wouldRaise(recorded) && !isVoidForDirection(recorded, sourceReadsDirection);
}

/// From 359 to 1 degree is no leap, but the limits that are learnt take it for one.
bool Analysis::isVoidForDirection(const Alert& alert, bool sourceReadsDirection) const
{
    return (m_isDirection || sourceReadsDirection) && alert.limits.empty() && alert.cause != nameOf(Check::FlatLine) &&
           alert.cause != nameOf(Check::Silent);
}

void Analysis::noteRecordedKeys(std::vector<std::string> keys)
{
    m_recordedKeys = std::move(keys);
    tellChecksOfRecordedKeys();
}

void Analysis::tellChecksOfRecordedKeys()
{
    if (m_checks) {
        const std::string own = silenceKey(m_checks->settings());
        m_checks->silence().setSilencesAreRecorded(
            std::ranges::any_of(m_recordedKeys, [&own](const std::string& key) { return key.ends_with(own); }));
    }
}

void Analysis::resume(const Fleet& fleet, const std::function<bool(const AlarmKey&)>& isActive)
{
    for (StationId id = 0; m_checks && id < fleet.names().size(); ++id) {
        if (!fleet.isForgotten(id)) {
            const AlarmKey silence{std::string(nameOf(Check::Silent)), std::string(fleet.names()[id]),
                                   m_channel.variable};
            m_checks->silence().expectAgain(id, {fleet.station(id).source, listeningTime()}, isActive(silence));
        }
    }
    m_lastBatch = m_lastCurrentUpdate = listeningTime();
}

void Analysis::renumber(const std::vector<StationId>& oldIds)
{
    if (m_checks) {
        m_checks->renumber(oldIds);
    }
    if (m_stationObserver) {
        m_stationObserver->renumber(oldIds);
    }
    if (m_stationForecaster) {
        m_stationForecaster->renumber(oldIds);
    }
}

void Analysis::startOver(const Fleet& before, const Fleet& after)
{
    m_forecaster.reset();
    m_stationObserver.reset();
    m_stationForecaster.reset();
    if (m_checks) {
        std::vector<StationId> old = idsAmong(before.names().all(), after);
        for (StationId id = 0; id < old.size(); ++id) {
            old[id] =
                old[id] != noStation && before.saveStation(old[id]) == after.saveStation(id) ? old[id] : noStation;
        }
        if (std::ranges::all_of(old, [](StationId id) { return id == noStation; })) {
            m_checks.emplace(checkSettings());
        }
        startChecks(after, old);
    }
    m_dispatcher.restart();
}

std::vector<std::pair<Analysis::Part, std::string>> Analysis::parts(std::optional<Duration> expiry, int version) const
{
    const auto text = [](std::optional<Duration> length) { return length ? formatDuration(*length) : "none"; };
    const std::string common = "expiry " + text(expiry);
    const std::string stationHorizon = m_stationForecastIsOptional ? "if afforded" : text(m_settings.stationHorizon);
    const std::string ofStations = m_settings.stationForecast ? "; stations' horizon " + stationHorizon : "";
    const std::string forecast =
        (m_settings.forecast ? "horizon " + text(m_settings.horizon) : "no forecast") + (version > 1 ? ofStations : "");
    const std::string checks = m_checks ? fmt::format("limits [{}]", fmt::join(m_settings.limits, " ")) : "no checks";
    const std::vector<std::string> rules = m_dispatcher.rulesOnData();
    std::vector<std::pair<Part, std::string>> all;
    if (m_settings.forecast) {
        all.emplace_back(Part::Forecast, fmt::format("forecast: version {}; {}; {}", version, common, forecast));
    }
    if (m_settings.stationForecast) {
        all.emplace_back(Part::StationForecast,
                         fmt::format("station forecast: version {}; {}{}", version, common, ofStations));
    }
    if (m_checks) {
        all.emplace_back(Part::Checks, fmt::format("checks: version {}; {}; {}{}", version, common, checks,
                                                   version > 1 ? silenceKey(m_checks->settings()) : ""));
    }
    if (m_checks || !rules.empty()) {
        all.emplace_back(Part::Alerts, fmt::format("alerts: version {}; {}; {}; rules [{}]{}", version, common, checks,
                                                   fmt::join(rules, ", "), rules.empty() ? "" : "; " + forecast));
    }
    return all;
}

std::vector<std::string> Analysis::stateKeys(std::optional<Duration> expiry) const
{
    std::vector<std::string> keys;
    for (auto& [part, key] : parts(expiry, stateVersion)) {
        keys.push_back(std::move(key));
    }
    return keys;
}

/// Each part is saved as a string of its own, so that a reader can skip the parts whose keys it does not have.
AnalysisState Analysis::save(const Fleet& fleet, std::optional<Duration> expiry) const
{
    AnalysisState saved;
    saved.state = writeState([&](auto& archive) {
        for (auto& [part, key] : parts(expiry, stateVersion)) {
            archive(savePart(part, fleet));
            saved.keys.push_back(std::move(key));
        }
    });
    return saved;
}

std::string Analysis::savePart(Part part, const Fleet& fleet) const
{
    return writeState([&](auto& archive) {
        if (part == Part::Forecast) {
            archive(m_forecaster ? *m_forecaster : *std::make_unique<const Forecaster>(m_settings.horizon));
        } else if (part == Part::StationForecast) {
            const StationObserver unused(m_settings.stationHorizon);
            archive(fleet.names().all(), m_stationObserver ? *m_stationObserver : unused,
                    static_cast<bool>(m_stationForecaster));
            if (m_stationForecaster) {
                archive(*m_stationForecaster);
            }
        } else if (part == Part::Checks) {
            archive(fleet.names().all(), *m_checks);
        } else {
            archive(m_dispatcher);
        }
    });
}

void Analysis::restore(const AnalysisState& saved, const Fleet& fleet, std::optional<Duration> expiry)
{
    if (saved.keys.empty()) {
        return;
    }
    Analysis restored = *this;
    readState(saved.state, stateVersion, [&](auto& archive) {
        for (const std::string& key : saved.keys) {
            std::string bytes;
            archive(bytes);
            for (const int version : {stateVersion, releasedStateVersion}) {
                const std::vector<std::pair<Part, std::string>> wanted = parts(expiry, version);
                if (const auto found = std::ranges::find(wanted, key, &std::pair<Part, std::string>::second);
                    found != wanted.end()) {
                    restored.restorePart(found->first, std::move(bytes), version, fleet);
                    break;
                }
            }
        }
    });
    *this = std::move(restored);
}

void Analysis::restorePart(Part part, std::string bytes, int version, const Fleet& fleet)
{
    readState(std::move(bytes), version, [&](auto& archive) {
        if (part == Part::Forecast) {
            archive(m_forecaster.emplace(m_settings.horizon));
        } else if (part == Part::StationForecast) {
            std::vector<std::string> names;
            bool hasForecaster = false;
            archive(names, m_stationObserver.emplace(m_settings.stationHorizon), hasForecaster);
            const std::vector<StationId> old = idsAmong(names, fleet);
            m_stationObserver->renumber(old);
            m_stationForecaster.reset();
            if (hasForecaster && m_stationObserver->horizon() > Duration::zero()) {
                archive(m_stationForecaster.emplace(m_stationObserver->horizon()));
                m_stationForecaster->renumber(old);
            }
        } else if (part == Part::Checks) {
            std::vector<std::string> names;
            archive(names, m_checks.emplace(checkSettings()));
            startChecks(fleet, idsAmong(names, fleet));
        } else {
            archive(m_dispatcher);
        }
    });
}

std::optional<ForecastStatus> Analysis::forecast() const
{
    if (!m_settings.forecast) {
        return std::nullopt;
    }
    return m_forecaster ? m_forecaster->status() : ForecastStatus{m_settings.horizon, {}};
}

std::optional<ForecastStatus> Analysis::stationForecast() const
{
    if (!m_settings.stationForecast) {
        return std::nullopt;
    }
    if (m_stationForecaster) {
        return ForecastStatus{m_stationForecaster->horizon(), m_stationForecaster->score()};
    }
    return ForecastStatus{m_settings.stationHorizon, {}, m_stationObserver && m_stationObserver->hasGivenUp()};
}

bool Analysis::holds(const AlarmKey& alarm, const Fleet& fleet) const
{
    if (alarm.byRule) {
        return m_dispatcher.hasFired(alarm.cause, alarm.subject);
    }
    const auto check = static_cast<Check>(std::ranges::find(checkNames, alarm.cause) - checkNames.begin());
    if (!m_checks || static_cast<std::size_t>(check) == checkCount || !m_checks->settings().runs(check)) {
        return false;
    }
    const std::optional<StationId> id = fleet.names().find(alarm.subject);
    if (!id || fleet.isForgotten(*id)) {
        return false;
    }
    // New limits start the checks over, which is no sign that the station is well.
    return !m_checks->hasJudged(*id) ||
           (check == Check::Silent ? m_checks->silence().isSilent(*id) : m_checks->isAlarming(*id, check));
}

std::optional<StationOutlook> Analysis::outlookOf(StationId id) const
{
    return m_stationForecaster ? m_stationForecaster->outlookOf(id) : std::nullopt;
}

} // namespace tidemark
