#include "engine/analysis/forecast/stations/station_model.h"

#include "engine/analysis/prefetch.h"
#include "engine/analysis/running_mean.h"

namespace tidemark {
namespace {

/// A report counts as being at a time if it is this near: half an hour, for a forecast of six.
Duration nearEnough(Duration horizon)
{
    return horizon / 12;
}

} // namespace

/// A report from just before the time will do, if the next is likely to be further from it.
bool StationModel::isDue(const KeptForecast& kept, const Observation& seen)
{
    const Duration left = elapsed(seen.now.time, laterBy(kept.from.time, seen.horizon));
    return seen.before.time == Time::min() ||
           left <= std::min(nearEnough(seen.horizon), elapsed(seen.before.time, seen.now.time) / 2);
}

std::optional<StationModel::Outcome> StationModel::outcomeOf(const KeptForecast& kept, const Observation& seen)
{
    if (seen.before.time == Time::min()) {
        return std::nullopt;
    }
    const Time due = laterBy(kept.from.time, seen.horizon);
    const Duration early = elapsed(seen.before.time, due);
    const Duration late = elapsed(due, seen.now.time);
    if (std::min(early, late) <= nearEnough(seen.horizon)) {
        return Outcome{late <= early ? seen.now : seen.before, true};
    }
    if (!seen.isBridged) {
        return std::nullopt;
    }
    const double share = toSeconds(early) / (toSeconds(early) + toSeconds(late));
    return Outcome{{due, std::lerp(seen.before.reported, seen.now.reported, share),
                    std::lerp(seen.before.steadied, seen.now.steadied, share)}};
}

/// The coefficients move slowly, so they are worked out only now and then.
void StationModel::learnCorrection(const KeptForecast& kept, double error, double weight)
{
    constexpr double lookback = 500;
    constexpr double ridge = 30;
    constexpr std::uint64_t samplesForASolution = 4;
    m_own.add(kept.inputs, error, weight);
    if (++m_corrections % samplesForASolution == 0) {
        m_coefficients = m_own.solve({ridge});
        m_own.fade(1 - samplesForASolution / lookback);
    }
    m_lastError = StationFeatures::within(error, 4);
}

std::size_t StationModel::partOfDayAt(Time time)
{
    return static_cast<std::size_t>(GridTime::of(time, Duration(std::chrono::days(1)) / partsOfADay).step) %
           partsOfADay;
}

/// Until the station has had a few errors, its scale stands in for them.
double StationModel::expectedErrorAt(Time time, double scale) const
{
    constexpr double weightOfScale = 3;
    const auto errors = static_cast<double>(m_errors);
    return (m_usualError * errors + scale * weightOfScale) / (errors + weightOfScale) *
           static_cast<double>(m_errorByPartOfDay[partOfDayAt(time)]);
}

void StationModel::learnError(const KeptForecast& kept, double error)
{
    constexpr double lookback = 100;
    constexpr float weightInItsPartOfDay = 0.05F;
    updateMean(m_usualError, error, weightOf(++m_errors, lookback));
    if (m_usualError > 0) {
        float& share = m_errorByPartOfDay[partOfDayAt(kept.from.time)];
        share += weightInItsPartOfDay * (static_cast<float>(std::clamp(error / m_usualError, 0.05, 4.0)) - share);
    }
}

void StationModel::keep(KeptForecast forecast)
{
    if (m_keptCount < m_kept.size()) {
        m_kept[(m_firstKept + m_keptCount++) % m_kept.size()] = std::move(forecast);
    }
}

void StationModel::prefetch() const
{
    prefetchBytes(this, offsetof(StationModel, m_kept));
}

void StationModel::prefetchKept() const
{
    for (const int later : {0, 1, int{m_keptCount}}) {
        tidemark::prefetch(m_kept[(m_firstKept + later) % m_kept.size()]);
    }
}

void StationModel::dropOldest()
{
    oldest().sample.reset();
    m_firstKept = static_cast<std::uint8_t>((m_firstKept + 1) % m_kept.size());
    --m_keptCount;
}

} // namespace tidemark
