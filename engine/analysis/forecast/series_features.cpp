#include "engine/analysis/forecast/series_features.h"

#include "engine/analysis/running_mean.h"

#include <cmath>
#include <numbers>

namespace tidemark {
namespace {

constexpr Duration aDay = std::chrono::days(1);
constexpr std::size_t furthestBack = 8192 * ticksInACell;
constexpr std::size_t mostHours = 96;
constexpr double daysRemembered = 14;
constexpr std::size_t shortMeanTicks = 4 * ticksAhead;

/// 0 if a cell is too long to see the period, or the period too long to be kept.
std::size_t ticksIn(Duration period, Duration tick)
{
    const double ticks = toSeconds(period) / toSeconds(tick);
    const double whole = std::round(ticks * std::ceil(ticksAhead / ticks));
    return ticks >= 2 * ticksInACell && whole <= furthestBack ? static_cast<std::size_t>(whole) : 0;
}

} // namespace

SeriesFeatures::SeriesFeatures(Duration tick)
    : m_tick(tick), m_day(ticksIn(aDay, tick)), m_week(ticksIn(7 * aDay, tick)),
      m_meanOver(m_day > 0 ? m_day : shortMeanTicks), m_past(std::max({shortMeanTicks, m_day, m_week})),
      m_hours(m_day > 0 ? std::min<std::size_t>(aDay / tick, mostHours) : 0)
{
}

double SeriesFeatures::back(std::size_t ticks) const
{
    return m_past[(m_ticks - std::min<std::uint64_t>(ticks, m_ticks)) % m_past.size()];
}

double SeriesFeatures::shareOfDay(std::int64_t tick) const
{
    const Duration withinDay = (tick - 1) * m_tick % aDay + m_tick; // The tick's own end may lie past the last time.
    return toSeconds((withinDay + aDay) % aDay) / toSeconds(aDay);
}

std::size_t SeriesFeatures::hourOf(std::int64_t tick) const
{
    constexpr double rounding = 1e-6;
    return static_cast<std::size_t>(shareOfDay(tick) * static_cast<double>(m_hours.size()) + rounding) % m_hours.size();
}

double SeriesFeatures::dayMeanWith(double value) const
{
    return (m_recentSum + value) / static_cast<double>(std::min<std::uint64_t>(m_ticks + 1, m_meanOver));
}

void SeriesFeatures::learnTimeOfDay(std::int64_t tick, double value)
{
    const double memory = daysRemembered * toSeconds(aDay) / toSeconds(m_tick) / static_cast<double>(m_hours.size());
    if (m_ticks >= m_day) {
        Hour& hour = m_hours[hourOf(tick)];
        follow(hour.level, value - dayMeanWith(value), 1 / std::min(static_cast<double>(++hour.levels), memory));
    }
    if (m_ticks >= 2 * ticksAhead) {
        Hour& hour = m_hours[hourOf(tick - std::int64_t{ticksAhead})];
        follow(hour.change, value - back(ticksAhead), 1 / std::min(static_cast<double>(++hour.changes), memory));
    }
    if (m_ticks >= m_day + 2 * ticksAhead && m_ticks % ticksInACell == 0) {
        m_meanOfUsualChanges = 0;
        for (const Hour& hour : m_hours) {
            m_meanOfUsualChanges += hour.change / static_cast<double>(m_hours.size());
        }
    }
}

void SeriesFeatures::add(std::int64_t tick, double value, bool fresh)
{
    if (fresh && !m_hours.empty()) {
        learnTimeOfDay(tick, value);
    }
    m_recentSum += value - (m_ticks + 1 >= m_meanOver ? back(m_meanOver - 1) : 0);
    m_past[m_ticks++ % m_past.size()] = static_cast<float>(value);
    follow(m_longMean, value, 1 / static_cast<double>(std::min<std::uint64_t>(m_ticks, 7 * m_meanOver)));
    if (m_ticks % m_meanOver == 0) { // Summed anew, so that the rounding left by a huge value does not stay.
        m_recentSum = 0;
        for (std::size_t ticks = 1; ticks < m_meanOver; ++ticks) {
            m_recentSum += back(ticks);
        }
    }
}

Features SeriesFeatures::at(std::int64_t tick, double value) const
{
    using enum Feature;
    Features features;
    for (const auto& [feature, cells] : {std::pair{Over1, 1U}, {Over2, 2U}, {Over3, 3U}, {Over6, 6U}, {Over12, 12U}}) {
        features[feature] = value - back(cells * ticksInACell);
    }
    features[FromDayMean] = value - dayMeanWith(value);
    features[FromLongMean] = value - m_longMean;
    features[One] = 1;
    const auto aheadOf = [&](std::size_t period) { return period > ticksAhead ? back(period - ticksAhead) : value; };
    if (m_day > 0) {
        const Hour& hour = m_hours[hourOf(tick)];
        const double angle = 2 * std::numbers::pi * shareOfDay(tick);
        features[UsualChange] = hour.change - m_meanOfUsualChanges;
        features[DailySine] = std::sin(angle);
        features[DailyCosine] = std::cos(angle);
        features[HalfDailySine] = std::sin(2 * angle);
        features[HalfDailyCosine] = std::cos(2 * angle);
        if (m_ticks >= m_day) {
            features[FromUsualForTheHour] = features[FromDayMean] - hour.level;
            features[OverADay] = value - back(m_day);
            features[Yesterday] = aheadOf(m_day) - back(m_day);
        }
    }
    if (m_week > 0 && m_ticks >= m_week) {
        features[OverAWeek] = value - back(m_week);
        features[LastWeek] = aheadOf(m_week) - back(m_week);
        features[ToLastWeek] = aheadOf(m_week) - value;
    }
    return features;
}

} // namespace tidemark
