// The functions of Analysis that take a batch through the stations' forecast and the `neighbours` check.

#include "engine/analysis/analysis.h"

#include "engine/analysis/prefetch.h"
#include "engine/fleet/step_prefetch.h"

namespace tidemark {
namespace {

bool isReport(const Step& step)
{
    return step.isUpdateOrWarmUp() && step.header.count > 0;
}

bool restartsClock(const Step& step)
{
    return step.isUpdateOrWarmUp() && step.marks.restartsClock;
}

StationReport reportOf(const Step& step, double median)
{
    return {step.header.station, step.trustedTime(), median, step.place()};
}

} // namespace

void Analysis::compareWithNeighbours(const AppliedBatch& applied, Examination& examination)
{
    examination.neighbourFindings.clear();
    if (!applied.fleet.hasLocations() || !comparesWithNeighbours()) {
        return;
    }
    NeighbourCheck& check = m_checks->neighbours();
    examination.neighbourFindings.resize(applied.steps.size());
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        prefetchAfter(applied.steps, i);
        check.prefetchStation(stepAhead(applied.steps, i, 3).header.station);
        check.prefetchNeighbours(stepAhead(applied.steps, i, 1).header.station);
        const Step& step = applied.steps[i];
        if (step.marks.forgets) {
            check.forget(step.header.station);
        } else if (isReport(step) && step.hasLocation) {
            examination.neighbourFindings[i] =
                check.update(step.header.station, step.trustedTime(), examination.stationMedians[i], step.location);
        } else if (step.isUpdateOrWarmUp()) {
            check.dropLastReport(step.header.station);
        }
    }
}

void Analysis::observeStations(const AppliedBatch& applied, Examination& examination)
{
    examination.observations.clear();
    if (!m_settings.stationForecast) {
        return;
    }
    StationObserver& observer =
        m_stationObserver ? *m_stationObserver : m_stationObserver.emplace(m_settings.stationHorizon);
    observer.setMayGiveUp(m_stationForecastIsOptional);
    if (observer.hasGivenUp() && std::ranges::none_of(applied.steps, restartsClock)) {
        return;
    }
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        const Step& step = applied.steps[i];
        if (restartsClock(step)) {
            observer = StationObserver(m_settings.stationHorizon);
            observer.setMayGiveUp(m_stationForecastIsOptional);
        }
        prefetchAfter(applied.steps, i);
        observer.prefetchAddress(stepAhead(applied.steps, i, 6).header.station);
        const Step& soon = stepAhead(applied.steps, i, 3);
        observer.prefetchStation(soon.header.station, soon.trustedTime());
        Observation& seen = examination.observations.emplace_back();
        if (isReport(step)) {
            observer.observe(reportOf(step, examination.stationMedians[i]), seen);
            continue;
        }
        seen.horizon = observer.horizon();
        if (step.marks.forgets) {
            observer.forget(step.header.station);
        }
    }
}

/// Call it for each step, since the forecaster must know of stations that expire.
Forecast Analysis::forecastStation(const AppliedBatch& applied, std::size_t i, Examination& examination)
{
    if (examination.observations.empty() || examination.observations[i].horizon == Duration::zero()) {
        m_stationForecaster.reset();
        return {};
    }
    const Step& step = applied.steps[i];
    Observation& seen = examination.observations[i];
    if (!m_stationForecaster || restartsClock(step)) {
        m_stationForecaster.emplace(seen.horizon);
    }
    m_dispatcher.setStationHorizon(seen.horizon);
    StationForecaster& forecaster = *m_stationForecaster;
    prefetch(examination.observations[std::min(i + 3, applied.steps.size() - 1)]);
    forecaster.prefetchAddress(stepAhead(applied.steps, i, 6).header.station);
    forecaster.prefetchStation(stepAhead(applied.steps, i, 4).header.station);
    forecaster.prefetchNeighbours(stepAhead(applied.steps, i, 2).header.station);
    if (isReport(step)) {
        return forecaster.next(reportOf(step, examination.stationMedians[i]), seen);
    }
    if (step.marks.forgets) {
        forecaster.forget(step.header.station);
    } else if (step.header.count == 0) {
        forecaster.withdraw(step.header.station);
    }
    return {};
}

} // namespace tidemark
