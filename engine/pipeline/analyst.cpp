#include "analyst.h"

#include "median_of.h"
#include "saved_state.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using Clock = AlertDesk::Clock;

/// It goes up with any change to what a part saves or computes, so that older memories are passed over.
constexpr int memoryVersion = 1;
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

void Analyst::configure(const PredictionSettings& settings, const Fleet& fleet)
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
        m_desk = AlertDesk(settings.rules);
    }
}

/// `old` is as for StationChecks::renumber. The stations that the checks did not know join with their readings.
void Analyst::startChecks(const Fleet& fleet, const std::vector<StationId>& old)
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

std::string Analyst::setOutputs(const std::vector<std::string>& outputs)
{
    std::vector<std::string>& columns = m_findings.columns;
    columns.assign(forecastColumns.begin(), m_forecaster ? forecastColumns.end() : forecastColumns.begin());
    if (m_checks && m_settings.flags) {
        columns.insert(columns.end(), flagColumns.begin(), flagColumns.end());
    }
    columns.insert(columns.end(), outputs.begin(), outputs.end());
    m_outputs = outputs.size();
    return m_desk.bind(m_quantiles, columns, columns.size() - m_outputs);
}

const Findings& Analyst::examine(const AppliedBatch& applied, std::span<const float> medians,
                                 std::span<const float> predicted, bool live)
{
    const std::size_t width = m_findings.columns.size();
    m_findings.alerts.clear();
    m_findings.values.assign(applied.steps.size() * width, nothing);
    if (width == 0 && !m_checks && m_settings.rules.empty()) {
        return m_findings;
    }
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        const UpdateHeader& update = applied.batch.updates[i];
        if (!step.isUpdate && !step.recalled) {
            if (m_checks) {
                m_checks->set(update.station, medianOrNothing(applied.batch.readingsOf(update), step.summary));
            }
            continue;
        }
        const std::span<float> row = std::span(m_findings.values).subspan(i * width, width);
        m_desk.advance(Clock::Data, step.clock);
        if (m_forecaster) {
            const Forecast forecast = m_forecaster->next(step.clock, medians[i], update.station);
            std::ranges::copy(std::array{forecast.value, forecast.lower, forecast.upper}, row.begin());
        }
        if (m_checks) {
            check(applied, i, live, row.first(width - m_outputs).subspan(m_forecaster ? forecastColumns.size() : 0));
        }
        std::ranges::copy(predicted.subspan(i * m_outputs, m_outputs), row.last(m_outputs).begin());
        m_desk.follow(applied, i, row);
        for (Alert& alert : m_desk.ready()) {
            if (step.isUpdate) {
                m_findings.alerts.emplace_back(i, std::move(alert));
            }
        }
        m_desk.ready().clear();
    }
    return m_findings;
}

/// `columns` is empty unless the verdicts are shown.
void Analyst::check(const AppliedBatch& applied, std::size_t i, bool live, std::span<float> columns)
{
    const Step& step = applied.steps[i];
    const UpdateHeader& update = applied.batch.updates[i];
    findSilences(Clock::Data, step.clock, applied.fleet);
    if (live) {
        findSilences(Clock::Wall, asTime(step.since), applied.fleet);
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
        m_desk.raise(std::move(alert), Clock::Data, step.clock, std::max(m_checks->usualGap(), shortestStorm));
    }
    m_found.clear();
}

void Analyst::findSilences(Clock clock, Time now, const Fleet& fleet)
{
    const bool byWall = clock == Clock::Wall;
    while (const std::optional<SilenceWatch::Silence> silence = m_checks->nextSilence(now, byWall)) {
        m_desk.raise(m_checks->alertOf(*silence, fleet.names()[silence->station], byWall), clock, now,
                     byWall ? shortestStorm : std::max(m_checks->usualGap(), shortestStorm));
    }
}

std::vector<Alert> Analyst::tick(Instant now, Duration lull, bool listening, const Fleet& fleet)
{
    if (m_checks && listening) {
        findSilences(Clock::Wall, asTime(now), fleet);
    }
    if (const std::optional<Time> clock = fleet.clock(); clock && listening && lull >= shortestStorm) {
        m_desk.followLull(laterBy(*clock, lull), asTime(now));
    }
    m_desk.advance(Clock::Wall, asTime(now));
    return std::exchange(m_desk.ready(), {});
}

std::vector<Alert> Analyst::flush(bool byWallClockToo)
{
    m_desk.flush(Clock::Data);
    if (byWallClockToo) {
        m_desk.flush(Clock::Wall);
    }
    return std::exchange(m_desk.ready(), {});
}

bool Analyst::absorb(const Alert& recorded)
{
    return recorded.byRule ? m_desk.absorb(recorded) : m_checks && m_checks->wouldRaise(recorded);
}

void Analyst::startOver(const Fleet& before, const Fleet& after)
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
    m_desk.restart();
}

std::vector<std::pair<Analyst::Part, std::string>> Analyst::parts(std::optional<Duration> expiry) const
{
    const auto text = [](std::optional<Duration> length) { return length ? formatDuration(*length) : "none"; };
    const std::string common = fmt::format("version {}; expiry {}", memoryVersion, text(expiry));
    const std::string forecast = m_forecaster ? "horizon " + text(m_settings.horizon) : "no forecast";
    const std::string checks = m_checks ? fmt::format("limits [{}]", fmt::join(m_settings.limits, " ")) : "no checks";
    const std::vector<std::string> rules = m_desk.rulesOnData();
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

std::vector<std::string> Analyst::memoryKeys(std::optional<Duration> expiry) const
{
    std::vector<std::string> keys;
    for (auto& [part, key] : parts(expiry)) {
        keys.push_back(std::move(key));
    }
    return keys;
}

Memory Analyst::save(const Fleet& fleet, std::optional<Duration> expiry)
{
    Memory memory;
    StateWriter whole;
    for (auto& [part, key] : parts(expiry)) {
        StateWriter writer;
        if (part == Part::Forecast) {
            writer(*m_forecaster);
        } else if (part == Part::Checks) {
            std::vector<std::string> names = fleet.names().all();
            writer(names, *m_checks);
        } else {
            writer(m_desk);
        }
        std::string bytes = writer.take();
        whole(bytes);
        memory.keys.push_back(std::move(key));
    }
    memory.state = whole.take();
    return memory;
}

void Analyst::restore(const Memory& memory, const Fleet& fleet, std::optional<Duration> expiry)
{
    const std::vector<std::pair<Part, std::string>> wanted = parts(expiry);
    Analyst restored = *this;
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
            reader(restored.m_desk);
        }
    }
    *this = std::move(restored);
}

std::optional<ForecastStatus> Analyst::forecast() const
{
    return m_forecaster ? std::optional(m_forecaster->status()) : std::nullopt;
}

} // namespace tidemark
