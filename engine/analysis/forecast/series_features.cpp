#include "engine/analysis/forecast/series_features.h"

#include "engine/analysis/running_mean.h"

#include <cmath>
#include <numbers>

namespace tidemark {
namespace {

constexpr Duration aDay = std::chrono::days(1);
constexpr std::size_t furthestBack = 8192 * ticksInACell;
constexpr std::size_t mostSlots = 96;
constexpr double lookbackDays = 14;
constexpr std::size_t shortMeanTicks = 4 * ticksAhead;

/// Returns 0 if a cell is too long to resolve the period, or the period is too long to be kept.
std::size_t ticksIn(Duration period, Duration tick)
{
    const double ticks = toSeconds(period) / toSeconds(tick);
    const double whole = std::round(ticks * std::ceil(ticksAhead / ticks));
    return ticks >= 2 * ticksInACell && whole <= furthestBack ? static_cast<std::size_t>(whole) : 0;
}

} // namespace

SeriesFeatures::SeriesFeatures(Duration tick)
    : m_tick(tick), m_day(ticksIn(aDay, tick)), m_week(ticksIn(7 * aDay, tick)),
      m_meanTicks(m_day > 0 ? m_day : shortMeanTicks), m_past(std::max({shortMeanTicks, m_day, m_week})),
      m_slots(m_day > 0 ? std::min<std::size_t>(aDay / tick, mostSlots) : 0)
{
}

double SeriesFeatures::valueAgo(std::size_t ticks) const
{
    return m_past[(m_ticks - std::min<std::uint64_t>(ticks, m_ticks)) % m_past.size()];
}

double SeriesFeatures::shareOfDay(std::int64_t tick) const
{
    const Duration withinDay = (tick - 1) * m_tick % aDay + m_tick; // The tick's own end may overflow a Time.
    return toSeconds((withinDay + aDay) % aDay) / toSeconds(aDay);
}

std::size_t SeriesFeatures::slotOf(std::int64_t tick) const
{
    constexpr double rounding = 1e-6;
    return static_cast<std::size_t>(shareOfDay(tick) * static_cast<double>(m_slots.size()) + rounding) % m_slots.size();
}

double SeriesFeatures::dayMeanWith(double value) const
{
    return (m_recentSum + value) / static_cast<double>(std::min<std::uint64_t>(m_ticks + 1, m_meanTicks));
}

void SeriesFeatures::learnTimeOfDay(std::int64_t tick, double value)
{
    const double lookback = lookbackDays * toSeconds(aDay) / toSeconds(m_tick) / static_cast<double>(m_slots.size());
    if (m_ticks >= m_day) {
        DaySlot& slot = m_slots[slotOf(tick)];
        updateMean(slot.level, value - dayMeanWith(value), 1 / std::min(static_cast<double>(++slot.levels), lookback));
    }
    if (m_ticks >= 2 * ticksAhead) {
        DaySlot& slot = m_slots[slotOf(tick - std::int64_t{ticksAhead})];
        updateMean(slot.change, value - valueAgo(ticksAhead),
                   1 / std::min(static_cast<double>(++slot.changes), lookback));
    }
    if (m_ticks >= m_day + 2 * ticksAhead && m_ticks % ticksInACell == 0) {
        m_meanOfUsualChanges = 0;
        for (const DaySlot& slot : m_slots) {
            m_meanOfUsualChanges += slot.change / static_cast<double>(m_slots.size());
        }
    }
}

void SeriesFeatures::add(std::int64_t tick, double value, bool fresh)
{
    if (fresh && !m_slots.empty()) {
        learnTimeOfDay(tick, value);
    }
    m_recentSum += value - (m_ticks + 1 >= m_meanTicks ? valueAgo(m_meanTicks - 1) : 0);
    m_past[m_ticks++ % m_past.size()] = value;
    updateMean(m_longMean, value, 1 / static_cast<double>(std::min<std::uint64_t>(m_ticks, 7 * m_meanTicks)));
    if (m_ticks % m_meanTicks == 0) { // Sum anew, to drop the rounding error that a huge value leaves.
        m_recentSum = 0;
        for (std::size_t ticks = 1; ticks < m_meanTicks; ++ticks) {
            m_recentSum += valueAgo(ticks);
        }
    }
}

Features SeriesFeatures::at(std::int64_t tick, double value) const
{
    using enum Feature;
    Features features;
    for (const auto& [feature, cells] : {std::pair{Over1, 1U}, {Over2, 2U}, {Over3, 3U}, {Over6, 6U}, {Over12, 12U}}) {
        features[feature] = value - valueAgo(cells * ticksInACell);
    }
    features[FromDayMean] = value - dayMeanWith(value);
    features[FromLongMean] = value - m_longMean;
    features[One] = 1;
    const auto aheadOf = [&](std::size_t period) {
        return period > ticksAhead ? valueAgo(period - ticksAhead) : value;
    };
    if (m_day > 0) {
        const DaySlot& slot = m_slots[slotOf(tick)];
        const double angle = 2 * std::numbers::pi * shareOfDay(tick);
        features[UsualChange] = slot.change - m_meanOfUsualChanges;
        features[DailySine] = std::sin(angle);
        features[DailyCosine] = std::cos(angle);
        features[HalfDailySine] = std::sin(2 * angle);
        features[HalfDailyCosine] = std::cos(2 * angle);
        if (m_ticks >= m_day) {
            features[FromUsualForTheHour] = features[FromDayMean] - slot.level;
            features[OverADay] = value - valueAgo(m_day);
            features[Yesterday] = aheadOf(m_day) - valueAgo(m_day);
        }
    }
    if (m_week > 0 && m_ticks >= m_week) {
        features[OverAWeek] = value - valueAgo(m_week);
        features[LastWeek] = aheadOf(m_week) - valueAgo(m_week);
        features[ToLastWeek] = aheadOf(m_week) - value;
    }
    return features;
}

} // namespace tidemark
