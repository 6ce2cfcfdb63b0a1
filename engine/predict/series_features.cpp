#include "series_features.h"

#include "running_mean.h"

#include <cmath>
#include <numbers>

namespace tidemark {
namespace {

constexpr Duration aDay = std::chrono::days(1);
constexpr std::size_t furthestBack = 8192;
constexpr std::size_t mostHours = 96;
constexpr double daysRemembered = 14;
constexpr std::size_t shortMeanCells = 4 * cellsAhead;

/// 0 if a cell is too long to see the period, or the period too long to be kept.
std::size_t cellsIn(Duration period, Duration cell)
{
    const double cells = toSeconds(period) / toSeconds(cell);
    const double whole = std::round(cells * std::ceil(cellsAhead / cells));
    return cells >= 2 && whole <= furthestBack ? static_cast<std::size_t>(whole) : 0;
}

} // namespace

SeriesFeatures::SeriesFeatures(Duration cell)
    : m_cell(cell), m_day(cellsIn(aDay, cell)), m_week(cellsIn(7 * aDay, cell)),
      m_meanOver(m_day > 0 ? m_day : shortMeanCells), m_past(std::max({shortMeanCells, m_day, m_week})),
      m_hours(m_day > 0 ? std::min<std::size_t>(aDay / cell, mostHours) : 0)
{
}

double SeriesFeatures::back(std::size_t cells) const
{
    return m_past[(m_cells - std::min<std::uint64_t>(cells, m_cells)) % m_past.size()];
}

double SeriesFeatures::shareOfDay(std::int64_t cell) const
{
    const Duration withinDay = (cell - 1) * m_cell % aDay + m_cell; // The cell's own end may lie past the last time.
    return toSeconds((withinDay + aDay) % aDay) / toSeconds(aDay);
}

std::size_t SeriesFeatures::hourOf(std::int64_t cell) const
{
    return static_cast<std::size_t>(std::lround(shareOfDay(cell) * static_cast<double>(m_hours.size()))) %
           m_hours.size();
}

double SeriesFeatures::dayMeanWith(double value) const
{
    return (m_recentSum + value) / static_cast<double>(std::min<std::uint64_t>(m_cells + 1, m_meanOver));
}

void SeriesFeatures::learnTimeOfDay(std::int64_t cell, double value)
{
    const double memory = daysRemembered * toSeconds(aDay) / toSeconds(m_cell) / static_cast<double>(m_hours.size());
    if (m_cells >= m_day) {
        Hour& hour = m_hours[hourOf(cell)];
        follow(hour.level, value - dayMeanWith(value), 1 / std::min(static_cast<double>(++hour.levels), memory));
    }
    if (m_cells >= 2 * cellsAhead) {
        Hour& hour = m_hours[hourOf(cell - std::int64_t{cellsAhead})];
        follow(hour.change, value - back(cellsAhead), 1 / std::min(static_cast<double>(++hour.changes), memory));
    }
    if (m_cells >= m_day + 2 * cellsAhead) {
        m_meanOfUsualChanges = 0;
        for (const Hour& hour : m_hours) {
            m_meanOfUsualChanges += hour.change / static_cast<double>(m_hours.size());
        }
    }
}

void SeriesFeatures::add(std::int64_t cell, double value, bool hadUpdates)
{
    if (hadUpdates && !m_hours.empty()) {
        learnTimeOfDay(cell, value);
    }
    m_recentSum += value - (m_cells + 1 >= m_meanOver ? back(m_meanOver - 1) : 0);
    m_past[m_cells++ % m_past.size()] = static_cast<float>(value);
    follow(m_longMean, value, 1 / static_cast<double>(std::min<std::uint64_t>(m_cells, 7 * m_meanOver)));
    if (m_cells % m_meanOver == 0) { // Summed anew, so that the rounding left by a huge value does not stay.
        m_recentSum = 0;
        for (std::size_t cells = 1; cells < m_meanOver; ++cells) {
            m_recentSum += back(cells);
        }
    }
}

Features SeriesFeatures::at(std::int64_t cell, double value) const
{
    using enum Feature;
    Features features;
    for (const auto& [feature, cells] : {std::pair{Over1, 1U}, {Over2, 2U}, {Over3, 3U}, {Over6, 6U}, {Over12, 12U}}) {
        features[feature] = value - back(cells);
    }
    features[FromDayMean] = value - dayMeanWith(value);
    features[FromLongMean] = value - m_longMean;
    features[One] = 1;
    const auto aheadOf = [&](std::size_t period) { return period > cellsAhead ? back(period - cellsAhead) : value; };
    if (m_day > 0) {
        const Hour& hour = m_hours[hourOf(cell)];
        const double angle = 2 * std::numbers::pi * shareOfDay(cell);
        features[UsualChange] = hour.change - m_meanOfUsualChanges;
        features[DailySine] = std::sin(angle);
        features[DailyCosine] = std::cos(angle);
        features[HalfDailySine] = std::sin(2 * angle);
        features[HalfDailyCosine] = std::cos(2 * angle);
        if (m_cells >= m_day) {
            features[FromUsualForTheHour] = features[FromDayMean] - hour.level;
            features[OverADay] = value - back(m_day);
            features[Yesterday] = aheadOf(m_day) - back(m_day);
        }
    }
    if (m_week > 0 && m_cells >= m_week) {
        features[OverAWeek] = value - back(m_week);
        features[LastWeek] = aheadOf(m_week) - back(m_week);
        features[ToLastWeek] = aheadOf(m_week) - value;
    }
    return features;
}

} // namespace tidemark
