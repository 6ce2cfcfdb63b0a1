// The functions of Analysis that go over a batch.

#include "engine/analysis/analysis.h"

#include "engine/fleet/median_of.h"
#include "engine/fleet/step_prefetch.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

StationId stationToPrefetch(std::span<const Step> steps, std::size_t i)
{
    constexpr std::size_t ahead = 8;
    return stepAhead(steps, i, ahead).header.station;
}

void writeVerdict(const Verdict& verdict, std::span<double> columns)
{
    columns[0] = verdict.median;
    columns[1] = widened(verdict.percentile);
    for (std::size_t column = 2; column < columns.size(); ++column) {
        columns[column] =
            static_cast<double>(column < flagColumns.size() ? verdict.flags[column - 2] : verdict[Check::Neighbours]);
    }
}

} // namespace

void Analysis::begin(Examination& examination, bool live, std::span<const LateArrival> late,
                     Instant othersWaitSince) const
{
    examination.live = live;
    examination.clocks = *m_clocks;
    examination.late = late;
    examination.othersWaitSince = othersWaitSince;
}

void Analysis::findStationMedians(const AppliedBatch& applied, Examination& examination) const
{
    std::vector<double>& medians = examination.stationMedians;
    medians.assign(m_settings.checks || m_settings.stationForecast ? applied.steps.size() : 0, noValue);
    if (applied.results.stationMedians.size() == medians.size()) {
        applied.results.stationMedians.view().copyTo(std::span(medians));
    }
    for (std::size_t i = 0; i < medians.size(); ++i) {
        if (const UpdateHeader& update = applied.batch.updates[i]; update.count == 0) {
            medians[i] = noValue;
        } else if (std::isnan(medians[i])) {
            const ReadingSummary& summary = applied.steps[i].summary;
            medians[i] = medianOf(applied.batch.readingsOf(update), summary.low, summary.high);
        }
    }
}

void Analysis::rank(const AppliedBatch& applied, Examination& examination)
{
    examination.standings.resize(m_checks ? applied.steps.size() : 0);
    for (std::size_t i = 0; i < examination.standings.size(); ++i) {
        examination.standings[i] = m_checks->rank(applied.batch.updates[i].station, examination.stationMedians[i]);
    }
}

void Analysis::check(const AppliedBatch& applied, Examination& examination)
{
    examination.alertsOnReadings.clear();
    examination.verdicts.resize(showsVerdicts() ? applied.steps.size() * verdictColumns() : 0);
    if (!m_checks) {
        return;
    }
    examination.checked.resize(applied.steps.size());
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        prefetchAfter(applied.steps, i);
        m_checks->prefetch(stationToPrefetch(applied.steps, i));
        if (const Step& step = applied.steps[i]; step.isUpdateOrWarmUp()) {
            checkUpdate(applied, i, examination);
        } else if (step.marks.forgets) {
            m_checks->forget(step.header.station);
        } else {
            m_checks->set(step.header.station, examination.stationMedians[i]);
        }
    }
}

void Analysis::checkUpdate(const AppliedBatch& applied, std::size_t i, Examination& examination)
{
    const Step& step = applied.steps[i];
    const StationId id = step.header.station;
    const Report report{step.time, examination.stationMedians[i], step.summary.low, step.summary.high,
                        step.header.count};
    const bool alertsInGroup = !examination.places.empty() && examination.places[i].group != nullptr;
    if (report.count == 0) {
        m_checks->withdraw(id);
    } else {
        const bool isCompared = !examination.neighbourFindings.empty();
        const StationChecks::Peers peers{
            examination.standings[i], isCompared ? &examination.neighbourFindings[i] : nullptr, applied.fleet.names()};
        examination.checked[i] = m_checks->update(id, applied.fleet.names()[id], report, peers,
                                                  !step.marks.catchingUp && !alertsInGroup, m_found);
    }
    if (alertsInGroup) { // It may have had alarms here before it joined.
        m_checks->endAlarms(id);
    }
    const auto isVoid = [&](const Alert& alert) { return isVoidForDirection(alert, examination.sourceReadsDirection); };
    if (!m_found.empty() && std::erase_if(m_found, isVoid) > 0) {
        examination.checked[i].hasAlerted = !m_found.empty();
    }
    if (!examination.verdicts.empty()) {
        writeVerdict(m_checks->lastVerdict(id),
                     std::span(examination.verdicts).subspan(i * verdictColumns(), verdictColumns()));
    }
    for (Alert& alert : m_found) {
        examination.alertsOnReadings.emplace_back(i, std::move(alert));
    }
    m_found.clear();
}

void Analysis::watchSilences(const AppliedBatch& applied, Examination& examination)
{
    examination.raised.clear();
    if (!m_checks) {
        return;
    }
    std::span late = examination.late;
    const auto hearLateBefore = [&](std::size_t step) {
        for (; !late.empty() && late[0].stepsBefore == step; late = late.subspan(1)) {
            m_checks->silence().noteHeard(late[0].station, examination.clocks, late[0].arrived);
        }
    };
    std::span found = examination.alertsOnReadings;
    std::optional<Arrival> arrival;
    for (std::size_t i = 0; i < applied.steps.size(); ++i) {
        prefetchAfter(applied.steps, i);
        hearLateBefore(i);
        const Step& step = applied.steps[i];
        if (examination.live && (i == 0 || step.since != applied.steps[i - 1].since)) { // A block arrives at once.
            arrival = examination.clocks.arrivalAt(applied.source, step.since);
        }
        if (step.isUpdateOrWarmUp()) {
            hearUpdate(applied, i, arrival, examination);
        } else if (step.marks.forgets) {
            m_checks->silence().forget(step.header.station);
        }
        for (; !found.empty() && found[0].first == i; found = found.subspan(1)) {
            examination.raised.push_back(
                {i, std::move(found[0].second), TimeBase::Data, step.clock, stormPeriod(TimeBase::Data)});
        }
    }
    hearLateBefore(applied.steps.size());
}

/// Raises the silences that have become too long before this update, and then lets the silence check hear it.
void Analysis::hearUpdate(const AppliedBatch& applied, std::size_t i, const std::optional<Arrival>& arrival,
                          Examination& examination)
{
    const Step& step = applied.steps[i];
    SilenceCheck& silence = m_checks->silence();
    silence.prefetch(stationToPrefetch(applied.steps, i));
    if (step.marks.restartsClock) {
        silence.restartDataClock(step.clock);
    }
    const Reception reception{arrival, step.marks.live ? std::optional(step.clock) : std::nullopt};
    const Instant judged = std::min(step.since, examination.othersWaitSince);
    const Time allHeardUntil = arrival ? examination.clocks.common().heardAt(judged) : Time::min();
    if (!step.marks.catchingUp && silence.mayHaveSilence(step.clock, allHeardUntil)) {
        const auto raise = [&](Alert alert, TimeBase base, Time now) {
            examination.raised.push_back({i, std::move(alert), base, now, stormPeriod(base)});
        };
        findSilences(TimeBase::Data, step.clock, applied.fleet.names(), raise);
        findSilences(TimeBase::Wall, allHeardUntil, applied.fleet.names(), raise,
                     [&](SourceId source) { return examination.clocks.waitedBy(source, judged); });
    }
    if (m_silenceLimits) {
        silence.setOwnLimit(step.header.station,
                            m_silenceLimits->of(examination.places.empty() ? nullptr : examination.places[i].group));
    }
    if (step.header.count == 0) {
        silence.withdraw(step.header.station);
    } else {
        silence.hear(step.header.station, step.time, examination.stationMedians[i], reception, examination.checked[i]);
    }
}

void Analysis::findSilences(TimeBase base, Time now, StationNames::View names, const auto& raise,
                            const SilenceCheck::WaitedBy& waitedBy)
{
    const bool byWall = base == TimeBase::Wall;
    SilenceCheck& check = m_checks->silence();
    while (const std::optional<SilenceWatch::Silence> silence = check.nextSilence(now, byWall, waitedBy)) {
        const StationId id = silence->station;
        if (m_channel.group.empty()) {
            check.countAsFlagged(id);
            raise(check.alertOf(*silence, names[id], byWall), base, now);
        }
    }
}

void Analysis::raiseSilencesByWallClock(const Fleet& fleet)
{
    const auto raise = [this](Alert alert, TimeBase base, Time now) {
        m_dispatcher.raise(std::move(alert), base, now, stormPeriod(base));
    };
    findSilences(TimeBase::Wall, listeningTime(), fleet.names().view(), raise,
                 [this](SourceId source) { return m_clocks->waitedBy(source, Instant::max()); });
}

Duration Analysis::stormPeriod(TimeBase base) const
{
    return base == TimeBase::Wall ? shortestStormPeriod : std::max(m_checks->silence().usualGap(), shortestStormPeriod);
}

void Analysis::conclude(const AppliedBatch& applied, Examination& examination)
{
    m_lastBatch = examination.clocks.common().now();
    m_catchingUp = !applied.steps.empty() && applied.steps.back().marks.catchingUp;
    examination.alerts.clear();
    examination.warmUpAlerts.clear();
    examination.values.assign(applied.steps.size() * m_columns.size(), noValue);
    const bool hasWork = !m_columns.empty() || m_settings.checks || !m_settings.rules.empty();
    std::span<Examination::Raised> raised = examination.raised;
    for (std::size_t i = 0; hasWork && i < applied.steps.size(); ++i) {
        prefetchAfter(applied.steps, i);
        const Forecast ofStation = m_settings.stationForecast ? forecastStation(applied, i, examination) : Forecast();
        if (applied.steps[i].isUpdateOrWarmUp()) {
            followClock(applied.steps[i]);
            for (; !raised.empty() && raised[0].step == i; raised = raised.subspan(1)) {
                m_dispatcher.raise(std::move(raised[0].alert), raised[0].base, raised[0].now, raised[0].period);
            }
            concludeUpdate(applied, i, ofStation, examination);
        } else if (applied.batch.updates[i].count == 0) {
            concludeWithdrawal(applied, i);
        }
    }
    examination.findings = {m_columns, m_outputCount, examination.values, examination.alerts,
                            forecast().value_or(ForecastStatus()).horizon};
}

void Analysis::concludeWithdrawal(const AppliedBatch& applied, std::size_t i)
{
    if (!m_settings.rules.empty()) {
        m_dispatcher.withdraw(applied.stationOf(i));
        if (applied.steps[i].marks.forgets) {
            m_dispatcher.forget(applied.stationOf(i));
        }
    }
    if (!m_channel.group.empty() && applied.steps[i].marks.forgets && applied.results.counts[i] == 0) {
        m_forecaster.reset();
    }
}

void Analysis::followClock(const Step& step)
{
    if (step.marks.restartsClock) {
        m_forecaster.reset();
        m_dispatcher.restartClock(step.clock);
    }
    m_dispatcher.advance(TimeBase::Data, step.clock);
    if (step.trustedTime() >= step.clock - clockTolerance) {
        m_lastCurrentUpdate = m_lastBatch;
    }
}

void Analysis::concludeUpdate(const AppliedBatch& applied, std::size_t i, const Forecast& ofStation,
                              Examination& examination)
{
    const Step& step = applied.steps[i];
    const std::span<double> row = std::span(examination.values).subspan(i * m_columns.size(), m_columns.size());
    auto cell = row.begin();
    // A slow sender is in its own results and in no others. That flicker must not reach the forecast and the rules.
    const bool overdue = isOverdue(step);
    if (m_settings.forecast) {
        Forecaster& ofFleet = forecaster();
        const bool hasSameHorizon = m_stationForecaster && m_stationForecaster->horizon() == ofFleet.horizon();
        const Forecast forecast = overdue
                                      ? ofFleet.peek(applied.medians[i])
                                      : ofFleet.next(step.clock, applied.medians[i], step.header.station,
                                                     hasSameHorizon ? m_stationForecaster->changeOfFleet() : noValue);
        cell = std::ranges::copy(std::array{forecast.value, forecast.lower, forecast.upper}, cell).out;
    }
    if (!examination.verdicts.empty()) {
        cell = std::copy_n(&examination.verdicts[i * verdictColumns()], verdictColumns(), cell);
    }
    if (m_settings.stationForecast) {
        cell = std::ranges::copy(std::array{ofStation.value, ofStation.lower, ofStation.upper}, cell).out;
    }
    std::ranges::copy(applied.predicted.subspan(i * m_outputCount, m_outputCount), cell);
    if (!step.marks.catchingUp && !overdue) {
        m_dispatcher.applyRules(applied, i, row, m_lastBatch);
    }
    // A replay reads the wall clock's alerts from the recording, after it has raised the others of the same update.
    std::vector<Alert>& ready = m_dispatcher.ready();
    if (ready.size() > 1) {
        std::ranges::stable_partition(ready, [](const Alert& alert) { return !alert.live; });
    }
    for (Alert& alert : ready) {
        label(alert);
        if (step.isUpdate()) {
            examination.alerts.emplace_back(i, std::move(alert));
        } else {
            examination.warmUpAlerts.push_back(std::move(alert));
        }
    }
    ready.clear();
}

} // namespace tidemark
