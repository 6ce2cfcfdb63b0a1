#include "engine/analysis/analysis.h"

#include "engine/analysis/saved_state.h"
#include "engine/fleet/median_of.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using TimeBase = AlertDispatcher::TimeBase;

/// It goes up with any change to what a part saves or computes, so that older memories are passed over.
constexpr int stateVersion = 1;
constexpr float nothing = std::numeric_limits<float>::quiet_NaN();

float medianOrNothing(std::span<const float> readings, const ReadingSummary& summary)
{
    if (readings.empty()) {
        return nothing;
    }
    return std::isnan(summary.median) ? medianOf(readings, summary.low, summary.high) : summary.median;
}

/// For each of the fleet's stations, its place among these names, or maxStations.
std::vector<StationId> placesAmong(const std::vector<std::string>& names, const Fleet& fleet)
{
    std::vector<StationId> places(fleet.names().size(), maxStations);
    for (StationId place = 0; place < names.size(); ++place) {
        if (const std::optional<StationId> id = fleet.names().find(names[place])) {
            places[*id] = place;
        }
    }
    return places;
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
        startChecks(fleet, std::vector<StationId>(fleet.names().size(), maxStations));
    }
    if (old.rules != settings.rules) {
        m_dispatcher = AlertDispatcher(settings.rules);
    }
}

/// `old` is as for StationChecks::renumber. The stations that the checks did not know join with their readings.
void Analysis::startChecks(const Fleet& fleet, const std::vector<StationId>& old)
{
    m_checks->renumber(old);
    for (StationId id = 0; id < old.size(); ++id) {
        if (const std::vector<float>& readings = fleet.station(id).readings;
            old[id] == maxStations && !readings.empty()) {
            const auto [low, high] = std::ranges::minmax(readings);
            m_checks->set(id, medianOf(readings, low, high));
        }
    }
}

std::string Analysis::setOutputs(const std::vector<std::string>& outputs)
{
    std::vector<std::string>& columns = m_columns;
    columns.assign(forecastColumns.begin(), m_forecaster ? forecastColumns.end() : forecastColumns.begin());
    if (m_checks && m_settings.flags) {
        columns.insert(columns.end(), flagColumns.begin(), flagColumns.end());
    }
    columns.insert(columns.end(), outputs.begin(), outputs.end());
    m_outputs = outputs.size();
    return m_dispatcher.bind(m_quantiles, columns, columns.size() - m_outputs);
}

Findings Analysis::findings() const
{
    return {m_columns, m_outputs, m_values, m_alerts, m_forecaster ? m_forecaster->status().horizon : std::nullopt};
}

Findings Analysis::examine(const AppliedBatch& applied, bool live)
{
    const std::size_t width = m_columns.size();
    m_alerts.clear();
    m_values.assign(applied.steps.size() * width, nothing);
    if (width == 0 && !m_checks && m_settings.rules.empty()) {
        return findings();
    }
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        const UpdateHeader& update = applied.batch.updates[i];
        if (!step.isUpdateOrWarmUp()) {
            if (m_checks) {
                m_checks->set(update.station, medianOrNothing(applied.batch.readingsOf(update), step.summary));
            }
            continue;
        }
        const std::span<float> row = std::span(m_values).subspan(i * width, width);
        m_dispatcher.advance(TimeBase::Data, step.clock);
        if (m_forecaster) {
            const Forecast forecast = m_forecaster->next(step.clock, applied.medians[i], update.station);
            std::ranges::copy(std::array{forecast.value, forecast.lower, forecast.upper}, row.begin());
        }
        if (m_checks) {
            check(applied, i, live, row.first(width - m_outputs).subspan(m_forecaster ? forecastColumns.size() : 0));
        }
        std::ranges::copy(applied.predicted.subspan(i * m_outputs, m_outputs), row.last(m_outputs).begin());
        m_dispatcher.follow(applied, i, row);
        for (Alert& alert : m_dispatcher.ready()) {
            if (step.isUpdate()) {
                m_alerts.emplace_back(i, std::move(alert));
            }
        }
        m_dispatcher.ready().clear();
    }
    return findings();
}

/// `columns` is empty unless the verdicts are shown.
void Analysis::check(const AppliedBatch& applied, std::size_t i, bool live, std::span<float> columns)
{
    const Step& step = applied.steps[i];
    const UpdateHeader& update = applied.batch.updates[i];
    findSilences(TimeBase::Data, step.clock, applied.fleet);
    if (live) {
        findSilences(TimeBase::Wall, asTime(step.since), applied.fleet);
    }
    const Report report{step.time, medianOrNothing(applied.batch.readingsOf(update), step.summary), step.summary.low,
                        step.summary.high, update.count};
    const Verdict& verdict = update.count == 0
                                 ? m_checks->withdraw(update.station)
                                 : m_checks->update(update.station, applied.fleet.names()[update.station], report,
                                                    live ? std::optional(asTime(step.since)) : std::nullopt, m_found);
    if (!columns.empty()) {
        columns[0] = verdict.median;
        columns[1] = verdict.percentile;
        std::ranges::transform(std::span(verdict.flags).first(columns.size() - 2), &columns[2],
                               [](Flag flag) { return static_cast<float>(flag); });
    }
    for (Alert& alert : m_found) {
        m_dispatcher.raise(std::move(alert), TimeBase::Data, step.clock, std::max(m_checks->usualGap(), shortestStorm));
    }
    m_found.clear();
}

void Analysis::findSilences(TimeBase clock, Time now, const Fleet& fleet)
{
    const bool byWall = clock == TimeBase::Wall;
    while (const std::optional<SilenceWatch::Silence> silence = m_checks->nextSilence(now, byWall)) {
        m_dispatcher.raise(m_checks->alertOf(*silence, fleet.names()[silence->station], byWall), clock, now,
                           byWall ? shortestStorm : std::max(m_checks->usualGap(), shortestStorm));
    }
}

std::vector<Alert> Analysis::tick(Instant now, Duration lull, bool listening, const Fleet& fleet)
{
    if (m_checks && listening) {
        findSilences(TimeBase::Wall, asTime(now), fleet);
    }
    if (const std::optional<Time> clock = fleet.clock(); clock && listening && lull >= shortestStorm) {
        m_dispatcher.followLull(laterBy(*clock, lull), asTime(now));
    }
    m_dispatcher.advance(TimeBase::Wall, asTime(now));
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

bool Analysis::absorb(const Alert& recorded)
{
    return recorded.byRule ? m_dispatcher.absorb(recorded) : m_checks && m_checks->wouldRaise(recorded);
}

void Analysis::startOver(const Fleet& before, const Fleet& after)
{
    if (m_forecaster) {
        m_forecaster.emplace(m_settings.horizon);
    }
    if (m_checks) {
        std::vector<StationId> old = placesAmong(before.names().all(), after);
        for (StationId id = 0; id < old.size(); ++id) {
            old[id] = old[id] < maxStations && before.station(old[id]) == after.station(id) ? old[id] : maxStations;
        }
        if (std::ranges::all_of(old, [](StationId id) { return id == maxStations; })) {
            m_checks.emplace(CheckSettings::parse(m_settings.limits));
        }
        startChecks(after, old);
    }
    m_dispatcher.restart();
}

std::vector<std::pair<Analysis::Part, std::string>> Analysis::parts(std::optional<Duration> expiry) const
{
    const auto text = [](std::optional<Duration> length) { return length ? formatDuration(*length) : "none"; };
    const std::string common = fmt::format("version {}; expiry {}", stateVersion, text(expiry));
    const std::string forecast = m_forecaster ? "horizon " + text(m_settings.horizon) : "no forecast";
    const std::string checks = m_checks ? fmt::format("limits [{}]", fmt::join(m_settings.limits, " ")) : "no checks";
    const std::vector<std::string> rules = m_dispatcher.rulesOnData();
    std::vector<std::pair<Part, std::string>> all;
    if (m_forecaster) {
        all.emplace_back(Part::Forecast, fmt::format("forecast: {}; {}", common, forecast));
    }
    if (m_checks) {
        all.emplace_back(Part::Checks, fmt::format("checks: {}; {}", common, checks));
    }
    if (m_checks || !rules.empty()) {
        all.emplace_back(Part::Alerts, fmt::format("alerts: {}; {}; rules [{}]{}", common, checks,
                                                   fmt::join(rules, ", "), rules.empty() ? "" : "; " + forecast));
    }
    return all;
}

std::vector<std::string> Analysis::stateKeys(std::optional<Duration> expiry) const
{
    std::vector<std::string> keys;
    for (auto& [part, key] : parts(expiry)) {
        keys.push_back(std::move(key));
    }
    return keys;
}

AnalysisState Analysis::save(const Fleet& fleet, std::optional<Duration> expiry)
{
    AnalysisState memory;
    StateWriter whole;
    for (auto& [part, key] : parts(expiry)) {
        StateWriter writer;
        if (part == Part::Forecast) {
            writer(*m_forecaster);
        } else if (part == Part::Checks) {
            std::vector<std::string> names = fleet.names().all();
            writer(names, *m_checks);
        } else {
            writer(m_dispatcher);
        }
        std::string bytes = writer.take();
        whole(bytes);
        memory.keys.push_back(std::move(key));
    }
    memory.state = whole.take();
    return memory;
}

void Analysis::restore(const AnalysisState& memory, const Fleet& fleet, std::optional<Duration> expiry)
{
    const std::vector<std::pair<Part, std::string>> wanted = parts(expiry);
    Analysis restored = *this;
    StateReader whole(memory.state);
    for (const std::string& key : memory.keys) {
        std::string bytes;
        whole(bytes);
        StateReader reader(bytes);
        const auto found = std::ranges::find(wanted, key, &std::pair<Part, std::string>::second);
        if (found == wanted.end()) {
            continue;
        }
        if (found->first == Part::Forecast) {
            reader(restored.m_forecaster.emplace(m_settings.horizon));
        } else if (found->first == Part::Checks) {
            std::vector<std::string> names;
            reader(names, restored.m_checks.emplace(CheckSettings::parse(m_settings.limits)));
            restored.startChecks(fleet, placesAmong(names, fleet));
        } else {
            reader(restored.m_dispatcher);
        }
    }
    *this = std::move(restored);
}

std::optional<ForecastStatus> Analysis::forecast() const
{
    return m_forecaster ? std::optional(m_forecaster->status()) : std::nullopt;
}

} // namespace tidemark
