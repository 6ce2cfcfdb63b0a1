#include "engine/analysis/forecast/forecaster.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Forecasts that must have been settled before one is given out.
constexpr std::uint64_t warmUp = 2 * cellsAhead;

float toFloat(double value)
{
    constexpr double largest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(value, -largest, largest)) + 0.0F;
}

} // namespace

std::string ForecastStatus::describe() const
{
    if (score.forecasts == 0) {
        return "warming up";
    }
    const std::optional<double> relative = score.relativeError();
    return fmt::format("{}; the interval held in {:.1f}% of {} forecast{}",
                       relative ? fmt::format("{:.2f} times the error of persistence", *relative)
                                : "the median has not changed within a horizon",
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
    m_firstClock = m_updates++ == 0 ? clock : m_firstClock;
    m_stations = std::max<std::uint64_t>(m_stations, station + 1);
    if (m_updates < 4 * m_stations + 4 || clock == m_firstClock) {
        return false;
    }
    const double gap = toSeconds(elapsed(m_firstClock, clock)) * static_cast<double>(m_stations) /
                       static_cast<double>(m_updates - m_stations);
    for (const Duration round :
         std::initializer_list<Duration>{1s, 10s, 1min, 10min, 1h, 6h, 12h, 24h, 7 * 24h, 180 * 24h}) {
        m_horizon = round;
        if (toSeconds(round) >= 2 * gap) {
            break;
        }
    }
    m_features = SeriesFeatures(tickLength());
    return true;
}

Forecast Forecaster::next(Time clock, float median, std::uint32_t station)
{
    if (m_horizon == 0ns && !chooseHorizon(clock, station)) {
        return {};
    }
    const bool held = !std::isnan(median);
    if (clock > m_tickEnds && (held || m_tickEnds > Time::min())) {
        moveTo(clock, held ? median : m_lastHeld);
    }
    m_median = median;
    m_lastHeld = held ? median : m_lastHeld;
    return held && isWarm() ? along(median) : Forecast();
}

bool Forecaster::isWarm() const
{
    return m_interval.samples() >= warmUp;
}

Forecast Forecaster::along(float median) const
{
    const double value = median + m_line.change + m_line.slope * (median - m_line.from);
    return {toFloat(value), toFloat(value - m_line.radius), toFloat(value + m_line.radius)};
}

void Forecaster::moveTo(Time clock, float median)
{
    const Duration length = tickLength();
    const Duration into = clock.time_since_epoch() % length;
    const std::int64_t tick = clock.time_since_epoch() / length + (into > 0ns ? 1 : 0);
    if (m_tickEnds > Time::min()) {
        endTick(true);
        for (std::size_t empty = 0; ++m_tick < tick && empty < m_features.reach(); ++empty) {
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

/// One absurd value would otherwise outweigh all else for thousands of cells. A true leap is followed within a few.
void Forecaster::tame()
{
    constexpr double wild = 30;
    constexpr double kept = 0.999;
    const double step = static_cast<double>(m_lastHeld) - m_lastCellEnd;
    const double most = m_largestStep > 0 && isWarm() ? wild * m_largestStep : std::abs(step);
    m_tamed = std::abs(step) <= most ? m_lastHeld : toFloat(m_lastCellEnd + std::copysign(most, step));
    if (m_features.ticks() % ticksInACell == 0) {
        m_lastCellEnd = m_tamed;
        if (step != 0 && m_features.ticks() > 0) {
            m_largestStep = std::max(kept * m_largestStep, std::min(std::abs(step), most));
        }
    }
}

void Forecaster::endTick(bool hadUpdates)
{
    const bool held = !std::isnan(m_median);
    const std::uint64_t now = m_features.ticks();
    Open& open = m_open[now % ticksAhead];
    tame();
    const std::optional<Open> due = open.made && held ? std::optional(open) : std::nullopt;
    m_lastUpdated = hadUpdates ? now : m_lastUpdated;
    // In the first cells the fleet is still gathering, and its median's course means nothing.
    open.made = hadUpdates && held && now >= ticksAhead;
    open.sampled = false;
    if (open.made) {
        open.scored = isWarm();
        open.median = m_median;
        open.tamed = m_tamed;
        open.features = m_features.at(m_tick, m_tamed);
        open.prediction = m_model.predict(open.features);
        open.forecast = along(m_median);
    }
    // Samples come a tick less than a cell apart, so that they wander through every phase of the data's own rhythm.
    const bool fresh = now - m_lastUpdated < ticksInACell;
    if (fresh && now % (ticksInACell - 1) == 0) {
        m_open[m_lastUpdated % ticksAhead].sampled = true;
    }
    if (due) {
        settle(*due);
    }
    m_features.add(m_tick, m_tamed, fresh && held);
}

void Forecaster::settle(const Open& open)
{
    const bool covered = open.forecast.lower <= m_median && m_median <= open.forecast.upper;
    if (open.sampled) {
        const double change = static_cast<double>(m_tamed) - open.tamed;
        m_model.learn(open.features, open.prediction, change);
        m_interval.learn(std::abs(change - open.prediction.change),
                         open.scored ? std::optional(covered) : std::nullopt);
    }
    if (open.scored) {
        ++m_score.forecasts;
        m_score.covered += covered ? 1 : 0;
        m_score.error += std::abs(static_cast<double>(m_median) - open.forecast.value);
        m_score.errorOfPersistence += std::abs(static_cast<double>(m_median) - open.median);
    }
}

} // namespace tidemark
