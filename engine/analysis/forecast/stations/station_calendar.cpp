#include "engine/analysis/forecast/stations/station_calendar.h"

#include "engine/analysis/prefetch.h"
#include "engine/analysis/running_mean.h"

#include <numbers>

namespace tidemark {
namespace {

constexpr Duration anHour = std::chrono::hours(1);
constexpr std::int64_t hoursInADay = 24;

std::int64_t wholeBelow(double number)
{
    const auto whole = static_cast<std::int64_t>(number);
    return whole - (number < static_cast<double>(whole) ? 1 : 0);
}

GridTime hoursAfter(GridTime time, double hours)
{
    const std::int64_t whole = wholeBelow(time.share + hours);
    return {time.step + whole, time.share + hours - static_cast<double>(whole)};
}

/// 1 from 4 on Saturday morning to 4 on Monday morning, and otherwise 0.
std::size_t kindOfDay(std::int64_t hour, double zone)
{
    constexpr std::int64_t hoursInAWeek = 7 * hoursInADay;
    constexpr std::int64_t firstWeekend = 2 * hoursInADay + 4;
    const std::int64_t since = (hour + wholeBelow(zone) - firstWeekend) % hoursInAWeek;
    return (since < 0 ? since + hoursInAWeek : since) < 2 * hoursInADay ? 1 : 0;
}

} // namespace

template <std::size_t Hours>
double StationCalendar::Cycle<Hours>::at(GridTime time) const
{
    const std::size_t slot = slotOf(time.step);
    return means[slot] + time.share * (means[slot + 1 == Hours ? 0 : slot + 1] - means[slot]);
}

template <std::size_t Hours>
void StationCalendar::Cycle<Hours>::learn(std::int64_t hour, double value, double leap, std::uint8_t lookback)
{
    const std::size_t slot = slotOf(hour);
    const double step = value - means[slot];
    counts[slot] = static_cast<std::uint8_t>(std::min<int>(counts[slot] + 1, lookback));
    means[slot] += (counts[slot] > 2 && leap > 0 ? StationFeatures::within(step, leap) : step) / counts[slot];
}

void StationCalendar::start(Time time, double value)
{
    m_grid.start(GridTime::of(time, anHour), value);
    m_dayMean = value;
    m_longMean = m_hours == 0 ? value : m_longMean;
}

void StationCalendar::add(Time time, double value, bool isBridged, double scale, double zone)
{
    m_grid.advance(GridTime::of(time, anHour), value,
                   [&](std::int64_t hour, double atEnd) { endHour(hour, atEnd, isBridged, scale, zone); });
}

void StationCalendar::endHour(std::int64_t hour, double value, bool isBridged, double scale, double zone)
{
    constexpr std::uint64_t longLookback = 120;
    std::array<double, 4> sums = {}; // One sum would make each addition wait for the last.
    for (std::int64_t back = 0; back < hoursInADay; back += 4) {
        for (std::int64_t lane = 0; lane < 4; ++lane) {
            sums[lane] += value - m_grid.at(hour - back - lane);
        }
    }
    const double above = ((sums[0] + sums[1]) + (sums[2] + sums[3])) / hoursInADay;
    m_dayMean = value - above;
    updateMean(m_longMean, value, evenWeightOf(++m_hours, longLookback));
    if (!isBridged) {
        return;
    }
    if (const std::size_t slot = m_week.slotOf(hour); m_week.counts[slot] > 0) {
        updateMean(m_fromWeekLately, value - m_week.means[slot], 1.0 / 4);
        updateMean(m_fromWeekForDays, value - m_week.means[slot], 1.0 / 72);
    }
    m_week.learn(hour, value, 2 * scale, 3);
    if (m_hours >= hoursInADay / 2) {
        const double usual = m_day.at({hour, 0});
        updateMean(m_alongCycle, above * usual, 1.0 / hoursInADay);
        updateMean(m_cycleSquared, usual * usual, 1.0 / hoursInADay);
        m_day.learn(hour, above, 4 * scale, 20);
        m_kindsOfDay[kindOfDay(hour, zone)].learn(hour, above, 2 * scale, 10);
        m_amplitude += (std::abs(m_day.at({hour, 0})) - std::abs(usual)) / hoursInADay;
    }
}

double StationCalendar::forKindOfDay(GridTime time, double zone) const
{
    const Cycle<24>& own = m_kindsOfDay[kindOfDay(time.step, zone)];
    return (own.knows(time) ? own : m_day).at(time);
}

void StationCalendar::describe(const StationCourse& course, double hoursAhead, double zone,
                               StationFeatures& features) const
{
    const auto within = StationFeatures::within;
    const double perUnit = 1 / course.scale();
    const GridTime now = m_grid.now();
    const GridTime then = hoursAfter(now, hoursAhead);
    const auto smooth = [this](GridTime time) {
        const auto near = [&](std::int64_t hours) { return m_day.at({time.step + hours, time.share}); };
        return (near(-2) + near(2)) / 8 + (near(-1) + near(0) + near(1)) / 4;
    };
    const StationCourse::Usual usual{m_day.at(now), m_day.at(hoursAfter(now, -hoursAhead / 3)),
                                     m_day.at(hoursAfter(now, -hoursAhead))};
    course.describe(usual, perUnit, features);

    const double usualThen = m_day.at(then);
    const double change = (usualThen - usual.now) * perUnit;
    const double fromDayMean = (m_grid.value() - usual.now - m_dayMean) * perUnit;
    const double strength = m_alongCycle / (m_cycleSquared + 0.05 * course.scale() * course.scale());
    features.set(Input::UsualChange, change);
    features.set(Input::FromShortMean, fromDayMean);
    features.set(Input::UsualNow, usual.now * perUnit);
    features.set(Input::UsualOver2, (usual.now - usual.twoAgo) * perUnit);
    features.set(Input::UsualOver6, (usual.now - usual.sixAgo) * perUnit);
    features.set(Input::SmoothUsualChange, (smooth(then) - smooth(now)) * perUnit);
    features.set(Input::UsualChangeByAmplitude, change * within(strength - 1, 2));
    features.set(Input::UsualChangeByLiveliness, change * within(course.liveliness() - 1, 2));
    features.set(Input::UsualChangeByShortMean, fromDayMean * within(change, 2));
    features.set(Input::UsualChangeByLongMean, static_cast<double>(features[Input::FromLongMean]) * within(change, 2));
    features.set(Input::UsualNowByShortMean, fromDayMean * within(usual.now * perUnit, 2));
    if (m_longMean > 0) { // The cycle of a count grows with its level.
        features.set(Input::UsualThenByLevel, (m_dayMean - m_longMean) * perUnit * within(usualThen / m_longMean, 3));
    }
    features.set(Input::KindOfDayNow, (forKindOfDay(now, zone) - usual.now) * perUnit);
    features.set(Input::KindOfDayThen, (forKindOfDay(then, zone) - usualThen) * perUnit);
    describeLastDays(hoursAhead, perUnit, features);
    const bool hasWeek = describeWeek(then, zone, perUnit, features);

    const GridTime local = hoursAfter(now, zone);
    const std::size_t hourOfDay = m_day.slotOf(local.step);
    const auto angle = static_cast<float>((static_cast<double>(hourOfDay) + local.share) * std::numbers::pi / 6);
    features.set(Input::HalfDailySine, static_cast<double>(std::sin(angle)));
    features.set(Input::HalfDailyCosine, static_cast<double>(std::cos(angle)));
    features.phase = static_cast<std::uint8_t>(hourOfDay * StationFeatures::phases / hoursInADay);
    const double amplitude = m_amplitude * perUnit;
    features.kind =
        static_cast<std::uint8_t>((amplitude > 0.35 ? 1 : 0) + (amplitude > 0.55 ? 1 : 0) + (hasWeek ? 3 : 0));
}

void StationCalendar::describeLastDays(double hoursAhead, double perUnit, StationFeatures& features) const
{
    const double aDayAgo = m_grid.ago(hoursInADay);
    features.set(Input::OverADay, (m_grid.value() - aDayAgo) * perUnit);
    features.set(Input::BeforeYesterdays, (aDayAgo - m_grid.ago(hoursInADay + 2)) * perUnit);
    if (hoursAhead <= hoursInADay) {
        features.set(Input::Yesterday, (m_grid.ago(hoursInADay - hoursAhead) - aDayAgo) * perUnit);
        features.set(Input::DayBefore,
                     (m_grid.ago(2 * hoursInADay - hoursAhead) - m_grid.ago(2 * hoursInADay)) * perUnit);
    }
}

/// Returns whether that hour of the week has been seen.
bool StationCalendar::describeWeek(GridTime then, double zone, double perUnit, StationFeatures& features) const
{
    if (!m_week.knows(then)) {
        return false;
    }
    const auto beyondDay = [&](std::int64_t later) {
        const GridTime time{then.step + later, then.share};
        return m_week.knows(time) ? (m_week.at(time) - m_longMean - forKindOfDay(time, zone)) * perUnit : 0;
    };
    features.set(Input::WeekThen, beyondDay(0));
    features.set(Input::WeekAroundThen, (beyondDay(-1) + beyondDay(1)) / 2);
    features.set(Input::FromWeekLately, m_fromWeekLately * perUnit);
    features.set(Input::FromWeekForDays, m_fromWeekForDays * perUnit);
    if (m_longMean > 0) {
        features.set(Input::FromWeekByLevel,
                     m_fromWeekForDays * perUnit * StationFeatures::within(m_week.at(then) / m_longMean - 1, 3));
    }
    return true;
}

void StationCalendar::prefetch(Time time, double hoursAhead) const
{
    const std::int64_t hour = time.time_since_epoch() / anHour;
    prefetchBytes(this, offsetof(StationCalendar, m_week));
    for (const std::size_t slot : {m_week.slotOf(hour), m_week.slotOf(hour + wholeBelow(hoursAhead) + 1)}) {
        tidemark::prefetch(m_week.counts[slot]);
        tidemark::prefetch(m_week.means[slot]);
    }
}

} // namespace tidemark
