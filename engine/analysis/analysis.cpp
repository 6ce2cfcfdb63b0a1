#include "engine/analysis/analysis.h"

#include "engine/analysis/saved_state.h"
#include "engine/fleet/median_of.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using TimeBase = AlertDispatcher::TimeBase;

/// Raise it with any change to what a part saves, and keep reading the versions that were released.
constexpr int stateVersion = 3;
constexpr int releasedStateVersion = 1;
constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

double medianOrNaN(Readings readings, const ReadingSummary& summary)
{
    if (readings.empty()) {
        return noValue;
    }
    return std::isnan(summary.median) ? medianOf(readings, summary.low, summary.high) : summary.median;
}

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

void Analysis::configure(const PredictionSettings& settings, const Fleet& fleet)
{
    settings.validate(m_quantiles);
    const PredictionSettings old = std::exchange(m_settings, settings);
    if (!settings.forecast) {
        m_forecaster.reset();
    } else if (!old.forecast || old.horizon != settings.horizon) {
        m_forecaster.emplace(settings.horizon);
    }
    if (!settings.checks) {
        m_checks.reset();
    } else if (!old.checks || old.limits != settings.limits) {
        m_checks.emplace(CheckSettings::parse(settings.limits));
        startChecks(fleet, std::vector<StationId>(fleet.names().size(), noStation));
    }
    if (old.rules != settings.rules) {
        m_dispatcher = AlertDispatcher(settings.rules);
    }
}

/// `old` is as for StationChecks::renumber. Stations that are new to the checks start with their present readings.
void Analysis::startChecks(const Fleet& fleet, const std::vector<StationId>& old)
{
    m_checks->renumber(old);
    tellChecksOfRecordedKeys();
    for (StationId id = 0; id < old.size(); ++id) {
        if (const Readings readings = fleet.station(id).readings; old[id] == noStation && !readings.empty()) {
            m_checks->set(id, medianOf(readings));
        }
    }
}

std::string Analysis::setOutputs(const std::vector<std::string>& outputs)
{
    m_columns.assign(forecastColumns.begin(), m_forecaster ? forecastColumns.end() : forecastColumns.begin());
    if (m_checks && m_settings.flags) {
        m_columns.insert(m_columns.end(), flagColumns.begin(), flagColumns.end());
    }
    m_columns.insert(m_columns.end(), outputs.begin(), outputs.end());
    m_outputCount = outputs.size();
    return m_dispatcher.bind(m_quantiles, m_columns, m_columns.size() - m_outputCount);
}

Findings Analysis::findings() const
{
    return {m_columns, m_outputCount, m_values, m_alerts, m_forecaster ? m_forecaster->status().horizon : std::nullopt};
}

void Analysis::noteHeard(std::span<const StationId> stations)
{
    for (const StationId id : m_checks ? stations : std::span<const StationId>()) {
        m_checks->noteHeard(id, m_listening.now());
    }
}

Findings Analysis::examine(const AppliedBatch& applied, bool live)
{
    const std::size_t width = m_columns.size();
    m_lastBatch = m_listening.now();
    m_catchingUp = !applied.steps.empty() && applied.steps.back().marks.catchingUp;
    m_alerts.clear();
    m_warmUpAlerts.clear();
    m_values.assign(applied.steps.size() * width, noValue);
    if (width == 0 && !m_checks && m_settings.rules.empty()) {
        return findings();
    }
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        const UpdateHeader& update = applied.batch.updates[i];
        if (!step.isUpdateOrWarmUp()) {
            followSilentStep(applied, i);
            continue;
        }
        if (step.marks.restartsClock) {
            restartClock(step.clock);
        }
        const std::span<double> row = std::span(m_values).subspan(i * width, width);
        m_dispatcher.advance(TimeBase::Data, step.clock);
        if (step.trustedTime() >= step.clock - clockTolerance) {
            m_lastCurrentUpdate = m_lastBatch;
        }
        // A slow sender is in its own results and in no others. That flicker must not reach the forecast and the rules.
        const bool overdue = isOverdue(step);
        if (m_forecaster) {
            const Forecast forecast = overdue ? m_forecaster->peek(applied.medians[i])
                                              : m_forecaster->next(step.clock, applied.medians[i], update.station);
            std::ranges::copy(std::array{forecast.value, forecast.lower, forecast.upper}, row.begin());
        }
        if (m_checks) {
            check(applied, i, live,
                  row.first(width - m_outputCount).subspan(m_forecaster ? forecastColumns.size() : 0));
        }
        std::ranges::copy(applied.predicted.subspan(i * m_outputCount, m_outputCount), row.last(m_outputCount).begin());
        if (!step.marks.catchingUp && !overdue) {
            m_dispatcher.applyRules(applied, i, row, m_listening.now());
        }
        // A replay reads the wall clock's alerts from the recording, after it has raised the others of the same update.
        if (m_dispatcher.ready().size() > 1) {
            std::ranges::stable_partition(m_dispatcher.ready(), [](const Alert& alert) { return !alert.live; });
        }
        for (Alert& alert : m_dispatcher.ready()) {
            if (step.isUpdate()) {
                m_alerts.emplace_back(i, std::move(alert));
            } else {
                m_warmUpAlerts.push_back(std::move(alert));
            }
        }
        m_dispatcher.ready().clear();
    }
    return findings();
}

void Analysis::followSilentStep(const AppliedBatch& applied, std::size_t i)
{
    const Step& step = applied.steps[i];
    const UpdateHeader& update = applied.batch.updates[i];
    if (m_checks && step.marks.forgets) {
        m_checks->forget(update.station);
    } else if (m_checks) {
        m_checks->set(update.station, medianOrNaN(applied.batch.readingsOf(update), step.summary));
    }
}

void Analysis::restartClock(Time now)
{
    if (m_forecaster) {
        m_forecaster.emplace(m_settings.horizon);
    }
    if (m_checks) {
        m_checks->restartDataClock(now);
    }
    m_dispatcher.restartClock(now);
}

/// `columns` is empty unless the verdicts are shown.
void Analysis::check(const AppliedBatch& applied, std::size_t i, bool live, std::span<double> columns)
{
    const Step& step = applied.steps[i];
    const UpdateHeader& update = applied.batch.updates[i];
    const Reception reception{live ? std::optional(m_listening.heardAt(step.since)) : std::nullopt,
                              step.marks.live ? std::optional(step.clock) : std::nullopt, step.marks.catchingUp};
    if (!reception.catchingUp) {
        findSilences(TimeBase::Data, step.clock, applied.fleet);
    }
    if (!reception.catchingUp && live) {
        findSilences(TimeBase::Wall, *reception.heardAt, applied.fleet);
    }
    const Report report{step.time, medianOrNaN(applied.batch.readingsOf(update), step.summary), step.summary.low,
                        step.summary.high, update.count};
    const Verdict& verdict = update.count == 0 ? m_checks->withdraw(update.station)
                                               : m_checks->update(update.station, applied.fleet.names()[update.station],
                                                                  report, reception, m_found);
    if (!columns.empty()) {
        columns[0] = verdict.median;
        columns[1] = widened(verdict.percentile);
        std::ranges::transform(std::span(verdict.flags).first(columns.size() - 2), &columns[2],
                               [](Flag flag) { return static_cast<double>(flag); });
    }
    for (Alert& alert : m_found) {
        m_dispatcher.raise(std::move(alert), TimeBase::Data, step.clock,
                           std::max(m_checks->usualGap(), shortestStormPeriod));
    }
    m_found.clear();
}

void Analysis::findSilences(TimeBase base, Time now, const Fleet& fleet)
{
    const bool byWall = base == TimeBase::Wall;
    while (const std::optional<SilenceWatch::Silence> silence = m_checks->nextSilence(now, byWall)) {
        m_dispatcher.raise(m_checks->alertOf(*silence, fleet.names()[silence->station], byWall), base, now,
                           byWall ? shortestStormPeriod : std::max(m_checks->usualGap(), shortestStormPeriod));
    }
}

std::vector<Alert> Analysis::tick(bool listening, const Fleet& fleet)
{
    const Time now = m_listening.now();
    if (m_checks && listening && (idle() >= shortestStormPeriod || !m_catchingUp)) {
        findSilences(TimeBase::Wall, now, fleet);
    }
    if (const std::optional<Time> clock = fleet.clock(); clock && listening) {
        m_dispatcher.applyRulesWhileIdle(*clock, m_lastCurrentUpdate, now);
    }
    m_dispatcher.advance(TimeBase::Wall, now);
    return std::exchange(m_dispatcher.ready(), {});
}

std::vector<Alert> Analysis::flush(bool byWallClockToo)
{
    m_dispatcher.flush(TimeBase::Data);
    if (byWallClockToo) {
        m_dispatcher.flush(TimeBase::Wall);
    }
    return std::exchange(m_dispatcher.ready(), {});
}

std::vector<Alert> Analysis::releaseHeld()
{
    m_dispatcher.releaseHeld();
    return std::exchange(m_dispatcher.ready(), {});
}

bool Analysis::noteRecordedAlert(const Alert& recorded, const Fleet& fleet)
{
    if (m_checks && !recorded.byRule && recorded.cause == nameOf(Check::Silent)) {
        for (const Alert::Case& silence : recorded.cases) {
            if (const std::optional<StationId> id = fleet.names().find(silence.station)) {
                m_checks->countAsFlagged(*id);
            }
        }
    }
    if (!recorded.live && m_dispatcher.dropHeld(recorded)) { // The live run gave this group out in a pause.
        return false;
    }
    return recorded.byRule ? m_dispatcher.noteRecordedAlert(recorded) : m_checks && m_checks->wouldRaise(recorded);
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
        m_checks->setSilencesAreRecorded(
            std::ranges::any_of(m_recordedKeys, [&own](const std::string& key) { return key.ends_with(own); }));
    }
}

void Analysis::renumber(const std::vector<StationId>& oldIds)
{
    if (m_checks) {
        m_checks->renumber(oldIds);
    }
}

void Analysis::startOver(const Fleet& before, const Fleet& after)
{
    if (m_forecaster) {
        m_forecaster.emplace(m_settings.horizon);
    }
    if (m_checks) {
        std::vector<StationId> old = idsAmong(before.names().all(), after);
        for (StationId id = 0; id < old.size(); ++id) {
            old[id] = old[id] != noStation && before.station(old[id]) == after.station(id) ? old[id] : noStation;
        }
        if (std::ranges::all_of(old, [](StationId id) { return id == noStation; })) {
            m_checks.emplace(CheckSettings::parse(m_settings.limits));
        }
        startChecks(after, old);
    }
    m_dispatcher.restart();
}

std::vector<std::pair<Analysis::Part, std::string>> Analysis::parts(std::optional<Duration> expiry, int version) const
{
    const auto text = [](std::optional<Duration> length) { return length ? formatDuration(*length) : "none"; };
    const std::string common = "expiry " + text(expiry);
    const std::string forecast = m_forecaster ? "horizon " + text(m_settings.horizon) : "no forecast";
    const std::string checks = m_checks ? fmt::format("limits [{}]", fmt::join(m_settings.limits, " ")) : "no checks";
    const std::vector<std::string> rules = m_dispatcher.rulesOnData();
    std::vector<std::pair<Part, std::string>> all;
    if (m_forecaster) {
        all.emplace_back(Part::Forecast, fmt::format("forecast: version {}; {}; {}", version, common, forecast));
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
            archive(*m_forecaster);
        } else if (part == Part::Checks) {
            archive(fleet.names().all(), *m_checks);
        } else {
            archive(m_dispatcher);
        }
    });
}

void Analysis::restore(const AnalysisState& saved, const Fleet& fleet, std::optional<Duration> expiry)
{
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
        } else if (part == Part::Checks) {
            std::vector<std::string> names;
            archive(names, m_checks.emplace(CheckSettings::parse(m_settings.limits)));
            startChecks(fleet, idsAmong(names, fleet));
        } else {
            archive(m_dispatcher);
        }
    });
}

std::optional<ForecastStatus> Analysis::forecast() const
{
    return m_forecaster ? std::optional(m_forecaster->status()) : std::nullopt;
}

} // namespace tidemark
