#include "engine/analysis/checks/qartod.h"

#include "engine/analysis/checks/as_written.h"
#include "engine/analysis/running_mean.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tidemark {
namespace {

/// Learnt limits apply after reportsToLearn reports, and come from about the last reportLookback.
constexpr std::uint64_t reportsToLearn = 24;
constexpr std::uint64_t reportLookback = 200;
/// The learnt limit of `spike` and `rate` is this many usual changes, and at least this share of the fleet's spread.
constexpr double usualChangesAllowed = 15;
constexpr double spreadAllowed = 0.5;
/// A run of equal reports is suspect if its chance is below this and it is this many times the station's longest run.
constexpr double flatChance = 1e-9;
constexpr std::uint64_t longestRunsAllowed = 4;

Flag flagAbove(double size, double suspect, double fail)
{
    return size > fail ? Flag::Fail : size > suspect ? Flag::Suspect : Flag::Pass;
}

double distance(double a, double b)
{
    return bounded(std::abs(a - b));
}

bool areWithin(double a, double b, double tolerance)
{
    return a == b || (tolerance > 0 && !sumExceeds({{1, std::max(a, b)}, {-1, std::min(a, b)}}, tolerance));
}

double medianErrorOf(const Report& report)
{
    return 1 / std::sqrt(report.count);
}

} // namespace

Flag grossRangeFlag(const Report& report, const CheckSettings& settings)
{
    if (!settings.range) {
        return Flag::NotEvaluated;
    }
    const auto leaves = [&report](const CheckSettings::Range& range) {
        return report.low < range.low || report.high > range.high;
    };
    return leaves(settings.range->fail) ? Flag::Fail : leaves(settings.range->suspect) ? Flag::Suspect : Flag::Pass;
}

QartodFlags QartodSeries::add(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet)
{
    if (m_reports > 0 && report == m_last) {
        return {};
    }
    if (m_reports > 0) {
        m_schedule.add(elapsed(m_last.time, report.time));
    }
    QartodFlags flags;
    trackFlatLine(report, settings);
    if (m_reports > 0) {
        flags = {spikeFlag(report, settings, fleet), rateFlag(report, settings, fleet), flatFlag(settings, fleet)};
        learn(report);
    }
    m_before = m_last;
    m_last = report;
    ++m_reports;
    return flags;
}

Time QartodSeries::flatSince() const
{
    return m_last.time - std::min(elapsed(m_flatStart, m_flatEnd), elapsed(Time::min(), m_last.time));
}

Duration QartodSeries::intervalTo(const Report& report) const
{
    const Duration interval = elapsed(m_last.time, report.time);
    return m_reports == 0 || m_schedule.isGap(interval) ? Duration() : interval;
}

double QartodSeries::leewayFor(const Report& report) const
{
    return std::max(1.0, medianErrorOf(report) / m_usualMedianError);
}

/// A station that has hardly ever changed has no usual change to base limits on.
bool QartodSeries::hasLearntLimits() const
{
    return m_reports >= reportsToLearn && m_reports - m_repeats >= reportsToLearn / 4;
}

/// A leeway is at least 1, and costly to work out. So most reports pass by the limit for a leeway of 1.
double QartodSeries::learntLimit(double leeway, const FleetBaseline& fleet) const
{
    return std::max(usualChangesAllowed * m_usualChange * leeway, spreadAllowed * fleet.spread);
}

Flag QartodSeries::spikeFlag(const Report& next, const CheckSettings& settings, const FleetBaseline& fleet) const
{
    if (m_reports < 2 || (!settings.spike && !hasLearntLimits()) ||
        m_schedule.isGap(elapsed(m_before.time, m_last.time)) || m_schedule.isGap(elapsed(m_last.time, next.time))) {
        return Flag::NotEvaluated;
    }
    if (settings.spike) {
        const auto exceeds = [&](double limit) {
            return sumExceeds({{2, m_last.median}, {-1, m_before.median}, {-1, next.median}}, limit, 2);
        };
        return !exceeds(settings.spike->suspect) ? Flag::Pass
               : exceeds(settings.spike->fail)   ? Flag::Fail
                                                 : Flag::Suspect;
    }
    // Only the height above both neighbours counts, so neither a lasting jump nor a spike's neighbour is a spike.
    const double height = distance(m_last.median, std::midpoint(m_before.median, next.median)) -
                          distance(m_before.median, next.median) / 2;
    if (height <= learntLimit(1, fleet)) {
        return Flag::Pass;
    }
    const double limit = learntLimit(leewayFor(m_last), fleet);
    return flagAbove(height, limit, 2 * limit);
}

Flag QartodSeries::rateFlag(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet) const
{
    const Duration interval = elapsed(m_last.time, report.time);
    if (report.time < m_last.time || (settings.rate ? report.time == m_last.time : !hasLearntLimits())) {
        return Flag::NotEvaluated;
    }
    if (settings.rate) {
        const std::int64_t per = settings.rate->per.count();
        return sumExceeds({{per, report.median}, {-per, m_last.median}}, settings.rate->amount, interval.count())
                   ? Flag::Suspect
                   : Flag::Pass;
    }
    const double change = distance(report.median, m_last.median);
    if (change <= learntLimit(1, fleet)) {
        return Flag::Pass;
    }
    const double usual = m_schedule.usualSeconds();
    const double leeway = std::max({leewayFor(report), leewayFor(m_last), usual > 0 ? toSeconds(interval) / usual : 0});
    return change > learntLimit(leeway, fleet) ? Flag::Suspect : Flag::Pass;
}

Flag QartodSeries::flatFlag(const CheckSettings& settings, const FleetBaseline& fleet) const
{
    if (settings.flat) {
        const Duration flat = elapsed(m_flatStart, m_flatEnd);
        return flat >= settings.flat->fail ? Flag::Fail : flat >= settings.flat->suspect ? Flag::Suspect : Flag::Pass;
    }
    if (m_run < reportsToLearn) {
        return m_reports < reportsToLearn ? Flag::NotEvaluated : Flag::Pass;
    }
    // The station's share of repeats before this run. The fleet's share dominates while the station has few reports.
    constexpr double weightOfFleet = 10;
    const double share = (static_cast<double>(m_repeatsBeforeRun) + weightOfFleet * fleet.repeatShare) /
                         (static_cast<double>(m_reports - m_run) + weightOfFleet);
    const double limit =
        std::max({static_cast<double>(reportsToLearn), static_cast<double>(longestRunsAllowed * m_longestRun),
                  std::log(flatChance) / std::log(std::clamp(share, 1e-6, 1 - 1e-6))});
    return flagAbove(static_cast<double>(m_run), limit, 2 * limit);
}

/// How much an interval adds to a flat line. A gap that would be a flat line by itself, and a setting of the clock,
/// count as one usual interval: nothing was seen in them. Until that interval is known, any may be a gap.
Duration QartodSeries::flatTimeOf(Duration interval, const CheckSettings& settings) const
{
    const bool tooLong = interval > (settings.flat ? settings.flat->suspect : Duration::zero());
    const bool mayBeGap = m_schedule.isGap(interval) || (settings.flat && m_schedule.usualSeconds() == 0);
    if (interval >= Duration::zero() && !(tooLong && mayBeGap)) {
        return interval;
    }
    // The period is known to seven digits, so it is rounded up in order not to fall short of a limit.
    const double seconds = std::min(m_schedule.usualSeconds() * (1 + 1e-6), toSeconds(Duration::max() / 2));
    return std::chrono::ceil<Duration>(std::chrono::duration<double>(seconds));
}

void QartodSeries::trackFlatLine(const Report& report, const CheckSettings& settings)
{
    const double tolerance = settings.flatTolerance;
    if (m_reports > 0 && areWithin(report.median, m_last.median, tolerance) &&
        areWithin(report.low, m_last.low, tolerance) && areWithin(report.high, m_last.high, tolerance)) {
        m_flatEnd = laterBy(m_flatEnd, flatTimeOf(elapsed(m_last.time, report.time), settings));
        ++m_run;
    } else {
        m_longestRun = std::max(m_longestRun, m_run);
        m_run = 0;
        m_repeatsBeforeRun = m_repeats;
        m_flatStart = m_flatEnd = Time();
        m_peaks.clear();
        m_troughs.clear();
    }
    if (tolerance > 0) {
        trackExtremes(m_peaks, report.median, tolerance);
        trackExtremes(m_troughs, -report.median, tolerance);
    }
}

/// Moves the start of the flat line past the last report that is more than the tolerance above this value.
[[gnu::noinline]] void QartodSeries::trackExtremes(std::vector<Extreme>& extremes, double value, double tolerance)
{
    if (!extremes.empty()) {
        extremes.back().next = m_flatEnd;
    }
    const auto within =
        std::ranges::find_if(extremes, [&](const Extreme& e) { return !isAboveBy(e.value, value, tolerance); });
    if (within != extremes.begin()) {
        m_flatStart = std::max(m_flatStart, std::prev(within)->next);
        extremes.erase(extremes.begin(), within);
    }
    while (!extremes.empty() && extremes.back().value <= value) {
        extremes.pop_back();
    }
    extremes.push_back({value, m_flatEnd});
}

void QartodSeries::learn(const Report& report)
{
    const double weight = evenWeightOf(m_reports, reportLookback);
    const double change = distance(report.median, m_last.median);
    // A wild change is clipped, or it would widen the limit and hide the next one.
    const bool wild = hasLearntLimits() && m_usualChange > 0 && change > usualChangesAllowed * m_usualChange;
    if (m_run < reportsToLearn) {
        updateMean(m_usualChange, wild ? usualChangesAllowed * m_usualChange : change, weight);
    }
    updateMean(m_usualMedianError, medianErrorOf(report), weight);
    m_repeats += m_run > 0 ? 1 : 0;
}

} // namespace tidemark
