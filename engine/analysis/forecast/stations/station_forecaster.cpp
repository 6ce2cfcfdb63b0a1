#include "engine/analysis/forecast/stations/station_forecaster.h"

#include "engine/analysis/prefetch.h"
#include "engine/analysis/renumbered.h"
#include "engine/core/precision.h"

namespace tidemark {
namespace {

constexpr std::uint64_t refitsToBeReady = 6;

} // namespace

[[gnu::flatten]] Forecast StationForecaster::next(const StationReport& report, Observation& seen)
{
    const StationId id = report.station;
    if (!seen.isUsable) {
        withdraw(id);
        return {};
    }
    m_stations.resize(std::max<std::size_t>(m_stations.size(), id + 1));
    Station& station = m_stations[id] ? *m_stations[id] : m_stations[id].emplace();
    station.isInFleet = seen.isCurrent;
    if (seen.isCurrent) {
        noteCurrent(report, seen.clock, station);
    }
    station.model.settleDue(seen, [&](const KeptForecast& kept, const StationModel::Outcome& outcome) {
        settle(station.model, kept, outcome, seen.isCurrent);
    });
    const Forecast forecast = seen.knowsScale ? forecastFor(id, seen, station.model) : Forecast();
    station.latest = {report.time, report.value, laterBy(report.time, m_horizon), forecast};
    if (m_fleet && seen.isCurrent) {
        m_fleet->set(id, report.value, forecast.value);
    } else if (m_fleet) {
        m_fleet->withdraw(id);
    }
    return forecast;
}

void StationForecaster::noteCurrent(const StationReport& report, Time clock, Station& station)
{
    followClock(clock);
    m_currentStations += std::exchange(station.hasBeenCurrent, true) ? 0 : 1;
    m_isWide = m_isWide || !fitsFloat(report.value);
    m_zeros += report.value == 0 ? 1 : 0;
    m_hasNegatives = m_hasNegatives || report.value < 0;
    if (report.location) {
        m_surroundings.locate(report.station, *report.location);
    }
}

/// A refit costs as much as hundreds of reports, so a small fleet waits for several cells once it has learnt a little.
void StationForecaster::followClock(Time clock)
{
    constexpr std::uint64_t mostAwaited = 24;
    const std::int64_t cell = GridTime::of(clock, m_horizon / StationCourse::cellsAhead).step;
    if (std::exchange(m_round.cell, cell) == cell || m_round.settled < std::min(1 + m_refits / 8, mostAwaited)) {
        return;
    }
    m_trust.learn(m_round.gain / static_cast<double>(m_round.settled), ++m_refits);
    if (m_model) {
        m_model->refit();
    }
    m_keptLastRound = m_round.kept;
    m_round = {.cell = cell};
}

Forecast StationForecaster::forecastFor(StationId id, Observation& seen, StationModel& station)
{
    StationFeatures& features = seen.features;
    KeptForecast made;
    made.from = seen.now;
    made.scale = seen.scale;
    made.radius = m_multiple * station.expectedErrorAt(seen.now.time, seen.scale);
    PooledModel::Prediction pooled;
    const bool isShared = seen.isCurrent && seen.scale > 0;
    if (seen.scale > 0) {
        features.set(Input::LastError, station.lastError());
        if (isShared) {
            m_surroundings.exchange(id, seen);
        }
        if (isShared && m_model) {
            m_model->prepareFor(features);
        }
        pooled = m_model ? m_model->predict(features) : pooled;
        std::copy_n(features.inputs.begin(), stationsOwnInputs, made.inputs.begin());
        made.inputs.back() = pooled.blend;
        made.predicted = static_cast<double>(pooled.blend) + station.correctionFor(made.inputs);
        made.change = m_trust.share() * made.predicted * seen.scale;
    }
    if (isShared) {
        m_surroundings.shareForecast(id, made.predicted - static_cast<double>(features[Input::UsualChange]));
    }
    const bool isWide = m_isWide || (!seen.isCurrent && !fitsFloat(seen.now.reported));
    const Forecast given = made.given =
        m_refits >= refitsToBeReady ? shown(seen.now.reported + made.change, made.radius, isWide) : Forecast();
    if (seen.isChosen) {
        if (isShared && drawsForPool()) {
            made.sample.emplace(KeptForecast::Sample{features, pooled});
        }
        station.keep(std::move(made));
    }
    return given;
}

Forecast StationForecaster::shown(double value, double radius, bool isWide) const
{
    constexpr std::uint64_t zerosOfACount = 10;
    const double least = m_zeros >= zerosOfACount && !m_hasNegatives ? 0 : -HUGE_VAL;
    const auto shownAs = [&](double number) {
        return (isWide ? std::max(number, least) : roundedToFloat(std::max(number, least))) + 0.0;
    };
    return {shownAs(value), shownAs(value - radius), shownAs(std::max(value, least) + radius)};
}

/// A few thousand samples in a round teach the pooled model as much as all would.
bool StationForecaster::drawsForPool()
{
    constexpr std::uint64_t enough = 2048;
    // These steps cover all stations evenly, in whatever order they report.
    m_draw += goldenStep;
    return std::uint64_t{m_draw} * std::max(++m_round.kept, m_keptLastRound) >> 32U < enough;
}

void StationForecaster::settle(StationModel& station, const KeptForecast& kept, const StationModel::Outcome& outcome,
                               bool isCurrent)
{
    const double came = outcome.value.steadied - kept.from.steadied;
    if (kept.scale > 0) {
        const double change = StationFeatures::within(came / kept.scale, 20);
        const double error = change - static_cast<double>(kept.inputs.back());
        // Huber's weights make least squares aim at the absolute error.
        constexpr double errorOfFullWeight = 0.5;
        const double weight = 2 * errorOfFullWeight / std::max(std::abs(error), errorOfFullWeight);
        station.learnCorrection(kept, error, weight);
        m_round.gain += isCurrent ? std::abs(change) - std::abs(change - kept.predicted) : 0;
        if (isCurrent && kept.sample) {
            (m_model ? *m_model : m_model.emplace())
                .learn(kept.sample->features, kept.sample->prediction, change, weight);
        }
    }
    const double error = std::abs(came - kept.change);
    station.learnError(kept, error);
    if (isCurrent) {
        ++m_round.settled;
        addToScore(kept, outcome, error);
    }
}

/// A value between two reports is smoother than a report, so it counts only where the horizon never ends near one.
void StationForecaster::addToScore(const KeptForecast& kept, const StationModel::Outcome& outcome, double error)
{
    m_outcomesBetween = outcome.isReport ? 0 : m_outcomesBetween + 1;
    if (!outcome.isReport && m_outcomesBetween < StationCourse::cellsAhead * (m_currentStations + 2)) {
        return;
    }
    if (kept.radius > 0) { // Each miss widens the intervals nine times as much as each hit narrows them.
        const double rate = 0.15 / static_cast<double>(m_currentStations);
        const double miss = error > kept.radius ? 1 : 0;
        m_multiple = std::clamp(m_multiple * (1 + rate * (miss - 0.1)), 0.1, 100.0);
    }
    if (const double came = outcome.value.reported; !std::isnan(kept.given.value)) {
        ++m_score.forecasts;
        m_score.covered += kept.given.lower <= came && came <= kept.given.upper ? 1 : 0;
        m_score.error += std::abs(came - kept.given.value);
        m_score.errorOfPersistence += std::abs(came - kept.from.reported);
    }
}

void StationForecaster::withdraw(StationId id)
{
    if (id < m_stations.size() && m_stations[id]) {
        m_stations[id]->isInFleet = false;
        m_stations[id]->latest = {};
        if (m_fleet) {
            m_fleet->withdraw(id);
        }
    }
}

double StationForecaster::changeOfFleet()
{
    if (m_refits < refitsToBeReady) {
        return NAN;
    }
    if (!m_fleet) {
        m_fleet.emplace();
        for (StationId id = 0; id < m_stations.size(); ++id) {
            if (m_stations[id] && m_stations[id]->isInFleet) {
                m_fleet->set(id, m_stations[id]->latest.value, m_stations[id]->latest.forecast.value);
            }
        }
    }
    return m_fleet->change();
}

std::optional<StationOutlook> StationForecaster::outlookOf(StationId id) const
{
    const bool hasOne = id < m_stations.size() && m_stations[id] && !std::isnan(m_stations[id]->latest.forecast.value);
    return hasOne ? std::optional(m_stations[id]->latest) : std::nullopt;
}

void StationForecaster::prefetchAddress(StationId id) const
{
    if (id < m_stations.size()) {
        __builtin_prefetch(&m_stations[id]);
    }
}

void StationForecaster::prefetchStation(StationId id) const
{
    if (id < m_stations.size() && m_stations.size() > mostStationsThatStayCached && m_stations[id]) {
        prefetchBytes(&*m_stations[id], offsetof(Station, model));
        m_stations[id]->model.prefetch();
        m_surroundings.prefetchStation(id);
    }
}

void StationForecaster::prefetchNeighbours(StationId id) const
{
    if (id < m_stations.size() && m_stations.size() > mostStationsThatStayCached && m_stations[id]) {
        m_stations[id]->model.prefetchKept();
        m_surroundings.prefetchNeighbours(id);
    }
}

void StationForecaster::forget(StationId id)
{
    withdraw(id);
    if (id < m_stations.size() && m_stations[id]) {
        m_currentStations -= m_stations[id]->hasBeenCurrent ? 1 : 0;
        m_stations[id].reset();
    }
    m_surroundings.forget(id);
}

void StationForecaster::renumber(const std::vector<StationId>& old)
{
    m_stations = renumbered(std::move(m_stations), old);
    m_currentStations = std::ranges::count_if(m_stations, [](const auto& one) { return one && one->hasBeenCurrent; });
    m_fleet.reset();
    m_surroundings.renumber(old);
}

} // namespace tidemark
