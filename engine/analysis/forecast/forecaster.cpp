#include "engine/analysis/forecast/forecaster.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// The model must have learnt from this many outcomes before a forecast is given out.
constexpr std::uint64_t samplesToBeReady = 2 * cellsAhead;

double rounded(double value, bool isWide)
{
    constexpr double largest = std::numeric_limits<float>::max();
    return (isWide ? value : static_cast<float>(std::clamp(value, -largest, largest))) + 0.0;
}

/// NaN for a median so great that the model's squares would overflow.
double modelValueOf(double median, bool isWide)
{
    if (!isWide) {
        return narrowed(median);
    }
    return bounded(median) == median ? median : NAN;
}

} // namespace

std::string ForecastStatus::describe() const
{
    if (hasGivenUp) {
        return "off, since so large or fast a fleet must be given a horizon";
    }
    if (score.forecasts == 0) {
        return "warming up";
    }
    const std::optional<double> relative = score.relativeError();
    return fmt::format("{}; the interval held in {:.1f}% of {} forecast{}",
                       relative ? fmt::format("{:.2f} times the error of persistence", *relative)
                                : "nothing has changed within a horizon",
                       100 * score.coverage(), score.forecasts, score.forecasts == 1 ? "" : "s");
}

Forecaster::Forecaster(std::optional<Duration> horizon) : m_horizon(horizon.value_or(0ns))
{
    if (horizon) {
        m_features = SeriesFeatures(tickLength());
    }
}

ForecastStatus Forecaster::status() const
{
    return {m_horizon > 0ns ? std::optional(m_horizon) : std::nullopt, m_score};
}

bool Forecaster::chooseHorizon(Time clock, std::uint32_t station)
{
    const std::optional<Duration> chosen = m_choice.next(clock, station + 1);
    if (chosen) {
        m_horizon = *chosen;
        m_features = SeriesFeatures(tickLength());
    }
    return chosen.has_value();
}

Forecast Forecaster::next(Time clock, double median, std::uint32_t station, double byStations)
{
    if (m_horizon == 0ns && !chooseHorizon(clock, station)) {
        return {};
    }
    m_wide = m_wide || !fitsFloat(median);
    median = modelValueOf(median, m_wide);
    const bool held = !std::isnan(median);
    if (clock > m_tickEnds && (held || m_tickEnds > Time::min())) {
        moveTo(clock, held ? median : m_lastKnownMedian);
    }
    m_median = median;
    m_byStations = byStations;
    m_lastKnownMedian = held ? median : m_lastKnownMedian;
    return shownFor(median, m_wide);
}

Forecast Forecaster::peek(double median) const
{
    const bool isWide = m_wide || !fitsFloat(median);
    return shownFor(modelValueOf(median, isWide), isWide);
}

Forecast Forecaster::shownFor(double median, bool isWide) const
{
    if (std::isnan(median) || !isReady()) {
        return {};
    }
    const Forecast made = forecastFor(median, isWide);
    return isWide ? made : Forecast{roundedToFloat(made.value), roundedToFloat(made.lower), roundedToFloat(made.upper)};
}

bool Forecaster::isReady() const
{
    return m_interval.samples() >= samplesToBeReady;
}

Forecast Forecaster::forecastFor(double median, bool isWide) const
{
    const double own = median + m_line.change + m_line.slope * (median - m_line.from);
    const double value = own + m_opinion.correction(own - median, m_byStations);
    return {rounded(value, isWide), rounded(value - m_line.radius, isWide), rounded(value + m_line.radius, isWide)};
}

void Forecaster::moveTo(Time clock, double median)
{
    const Duration length = tickLength();
    const Duration into = clock.time_since_epoch() % length;
    const std::int64_t tick = clock.time_since_epoch() / length + (into > 0ns ? 1 : 0);
    if (m_tickEnds > Time::min()) {
        endTick(true);
        for (std::size_t empty = 0; ++m_tick < tick && empty < m_features.ticksKept(); ++empty) {
            endTick(false);
        }
    }
    m_tick = tick;
    m_tickEnds = laterBy(clock, into > 0ns ? length - into : -into);

    const double from = median;
    const double stride = std::max(std::abs(from), 1e-30);
    const double change = m_model.predict(m_features.at(m_tick, from)).change;
    const double further = m_model.predict(m_features.at(m_tick, from + stride)).change;
    m_line = {from, change, (further - change) / stride, m_interval.radius()};
}

/// Without clipping, one absurd value would dominate the model for thousands of cells. A real leap is caught up with in
/// a few cells.
void Forecaster::clipMedian()
{
    constexpr double largestChangesAllowed = 30;
    constexpr double decay = 0.999;
    const double change = m_lastKnownMedian - m_lastCellEnd;
    const double limit = m_largestChange > 0 && isReady() ? largestChangesAllowed * m_largestChange : std::abs(change);
    m_clipped =
        std::abs(change) <= limit ? m_lastKnownMedian : rounded(m_lastCellEnd + std::copysign(limit, change), m_wide);
    if (m_features.ticks() % ticksInACell == 0) {
        m_lastCellEnd = m_clipped;
        if (change != 0 && m_features.ticks() > 0) {
            m_largestChange = std::max(decay * m_largestChange, std::min(std::abs(change), limit));
        }
    }
}

void Forecaster::endTick(bool hadUpdates)
{
    const bool held = !std::isnan(m_median);
    const std::uint64_t now = m_features.ticks();
    PendingForecast& pending = m_pending[now % ticksAhead];
    clipMedian();
    const std::optional<PendingForecast> due = pending.made && held ? std::optional(pending) : std::nullopt;
    m_lastUpdated = hadUpdates ? now : m_lastUpdated;
    // During the first horizon stations are still joining, so the median's changes mean nothing.
    pending.made = hadUpdates && held && now >= ticksAhead;
    pending.sampled = false;
    if (pending.made) {
        pending.scored = isReady();
        pending.median = m_median;
        pending.clipped = m_clipped;
        pending.features = m_features.at(m_tick, m_clipped);
        pending.prediction = m_model.predict(pending.features);
        pending.byStations = m_byStations;
        pending.correction = m_opinion.correction(pending.prediction.change, m_byStations);
        pending.forecast = forecastFor(m_median, m_wide);
    }
    // Samples are one tick less than a cell apart, so that they cover every phase of a periodic series.
    const bool fresh = now - m_lastUpdated < ticksInACell;
    if (fresh && now % (ticksInACell - 1) == 0) {
        m_pending[m_lastUpdated % ticksAhead].sampled = true;
    }
    if (due) {
        settle(*due);
    }
    m_features.add(m_tick, m_clipped, fresh && held);
}

void Forecaster::settle(const PendingForecast& pending)
{
    const bool covered = pending.forecast.lower <= m_median && m_median <= pending.forecast.upper;
    if (pending.sampled) {
        const double change = m_clipped - pending.clipped;
        m_model.learn(pending.features, pending.prediction, change);
        m_opinion.learn(pending.prediction.change, pending.byStations, change);
        m_interval.learn(std::abs(change - pending.prediction.change - pending.correction),
                         pending.scored ? std::optional(covered) : std::nullopt);
    }
    if (pending.scored) {
        ++m_score.forecasts;
        m_score.covered += covered ? 1 : 0;
        m_score.error += std::abs(m_median - pending.forecast.value);
        m_score.errorOfPersistence += std::abs(m_median - pending.median);
    }
}

} // namespace tidemark
