#include "engine/analysis/checks/qartod.h"

#include "engine/analysis/running_mean.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

/// Learnt limits apply after reportsToLearn reports, and come from about the last reportLookback.
constexpr std::uint64_t reportsToLearn = 24;
constexpr double reportLookback = 200;
/// The learnt limit of `spike` and `rate` is this many usual changes, and at least this share of the fleet's spread.
constexpr double usualChangesAllowed = 15;
constexpr double spreadAllowed = 0.5;
/// A run of equal reports is suspect if its chance is below this and it is this many times the station's longest run.
constexpr double flatChance = 1e-9;
constexpr std::uint64_t longestRunsAllowed = 4;

template <typename T>
Flag flagAbove(T size, T suspect, T fail)
{
    return size > fail ? Flag::Fail : size > suspect ? Flag::Suspect : Flag::Pass;
}

double distance(float a, float b)
{
    return std::abs(static_cast<double>(a) - b);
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
    const auto leaves = [&report](CheckSettings::Range range) {
        return report.low < range.low || report.high > range.high;
    };
    return leaves(settings.range->fail) ? Flag::Fail : leaves(settings.range->suspect) ? Flag::Suspect : Flag::Pass;
}

QartodFlags QartodSeries::add(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet)
{
    if (m_reports > 0 && report == m_last) {
        return {};
    }
    if (m_reports > 0 && report.time < m_last.time) {
        *this = {};
    }
    QartodFlags flags;
    trackFlatLine(report, settings.flatTolerance);
    if (m_reports > 0) {
        flags = {spikeFlag(report, settings, fleet), rateFlag(report, settings, fleet),
                 flatFlag(report, settings, fleet)};
        learn(report);
    }
    m_before = m_last;
    m_last = report;
    ++m_reports;
    return flags;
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

Flag QartodSeries::spikeFlag(const Report& next, const CheckSettings& settings, const FleetBaseline& fleet) const
{
    if (m_reports < 2 || (!settings.spike && !hasLearntLimits())) {
        return Flag::NotEvaluated;
    }
    const double height = std::abs(m_last.median - (static_cast<double>(m_before.median) + next.median) / 2);
    if (settings.spike) {
        return flagAbove(height, settings.spike->suspect, settings.spike->fail);
    }
    // Only the height above both neighbours counts, so neither a lasting jump nor a spike's neighbour is a spike.
    const double limit =
        std::max(usualChangesAllowed * m_usualChange * leewayFor(m_last), spreadAllowed * fleet.spread);
    return flagAbove(height - distance(m_before.median, next.median) / 2, limit, 2 * limit);
}

Flag QartodSeries::rateFlag(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet) const
{
    if (settings.rate ? report.time == m_last.time : !hasLearntLimits()) {
        return Flag::NotEvaluated;
    }
    const double seconds = toSeconds(elapsed(m_last.time, report.time));
    const double leeway =
        std::max({leewayFor(report), leewayFor(m_last), m_gaps.seconds > 0 ? seconds / m_gaps.seconds : 0});
    const double limit = settings.rate
                             ? *settings.rate * seconds
                             : std::max(usualChangesAllowed * m_usualChange * leeway, spreadAllowed * fleet.spread);
    return distance(report.median, m_last.median) > limit ? Flag::Suspect : Flag::Pass;
}

Flag QartodSeries::flatFlag(const Report& report, const CheckSettings& settings, const FleetBaseline& fleet) const
{
    if (settings.flat) {
        const Duration flat = elapsed(m_flatSince, report.time);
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

void QartodSeries::trackFlatLine(const Report& report, double tolerance)
{
    const bool same = m_reports > 0 && distance(report.median, m_last.median) <= tolerance &&
                      distance(report.low, m_last.low) <= tolerance && distance(report.high, m_last.high) <= tolerance;
    if (same) {
        ++m_run;
    } else {
        m_longestRun = std::max(m_longestRun, m_run);
        m_run = 0;
        m_repeatsBeforeRun = m_repeats;
        m_flatSince = report.time;
        m_peaks.clear();
        m_troughs.clear();
    }
    if (tolerance > 0) {
        trackExtremes(m_peaks, report.median, report.time, tolerance);
        trackExtremes(m_troughs, -report.median, report.time, tolerance);
    }
}

/// Moves the start of the flat line past the last report that is more than the tolerance above this value.
void QartodSeries::trackExtremes(std::vector<Extreme>& extremes, double value, Time time, double tolerance)
{
    if (!extremes.empty()) {
        extremes.back().next = time;
    }
    const auto within = std::ranges::find_if(extremes, [&](const Extreme& e) { return e.value - value <= tolerance; });
    if (within != extremes.begin()) {
        m_flatSince = std::max(m_flatSince, std::prev(within)->next);
        extremes.erase(extremes.begin(), within);
    }
    while (!extremes.empty() && extremes.back().value <= value) {
        extremes.pop_back();
    }
    extremes.push_back({value, time});
}

void QartodSeries::learn(const Report& report)
{
    const double weight = 1 / std::min(static_cast<double>(m_reports), reportLookback);
    const double change = distance(report.median, m_last.median);
    // A wild change is clipped, or it would widen the limit and hide the next one.
    const bool wild = hasLearntLimits() && m_usualChange > 0 && change > usualChangesAllowed * m_usualChange;
    if (m_run < reportsToLearn) {
        updateMean(m_usualChange, wild ? usualChangesAllowed * m_usualChange : change, weight);
    }
    m_gaps.addWeighted(toSeconds(elapsed(m_last.time, report.time)), weight);
    updateMean(m_usualMedianError, medianErrorOf(report), weight);
    m_repeats += m_run > 0 ? 1 : 0;
}

} // namespace tidemark
