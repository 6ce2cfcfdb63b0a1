#include "engine/analysis/checks/qartod.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

/// Learnt limits wait for so many reports, and follow about so many of the latest.
constexpr std::uint64_t reportsToLearn = 24;
constexpr double reportsRemembered = 200;
/// A learnt limit on spikes and jumps is so many usual steps, and at least this share of the fleet's spread.
constexpr double usualStepsAllowed = 15;
constexpr double spreadAllowed = 0.5;
/// A run of equal reports is suspect when its chance is below this, and it is so many times the station's longest.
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

double blurOf(const Report& report)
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

QartodFlags QartodSeries::add(const Report& report, const CheckSettings& settings, const FleetHabits& fleet)
{
    if (m_reports > 0 && report == m_last) {
        return {};
    }
    if (m_reports > 0 && report.time < m_last.time) {
        *this = {};
    }
    QartodFlags flags;
    followFlatLine(report, settings.flatTolerance);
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
    return std::max(1.0, blurOf(report) / m_usualBlur);
}

/// A station that has hardly ever changed has no usual step.
bool QartodSeries::knowsItsHabits() const
{
    return m_reports >= reportsToLearn && m_reports - m_repeats >= reportsToLearn / 4;
}

Flag QartodSeries::spikeFlag(const Report& next, const CheckSettings& settings, const FleetHabits& fleet) const
{
    if (m_reports < 2 || (!settings.spike && !knowsItsHabits())) {
        return Flag::NotEvaluated;
    }
    const double height = std::abs(m_last.median - (static_cast<double>(m_before.median) + next.median) / 2);
    if (settings.spike) {
        return flagAbove(height, settings.spike->suspect, settings.spike->fail);
    }
    // Only what stands out from both neighbours counts here, so that a step or a spike's neighbour is no spike.
    const double limit = std::max(usualStepsAllowed * m_usualStep * leewayFor(m_last), spreadAllowed * fleet.spread);
    return flagAbove(height - distance(m_before.median, next.median) / 2, limit, 2 * limit);
}

Flag QartodSeries::rateFlag(const Report& report, const CheckSettings& settings, const FleetHabits& fleet) const
{
    if (settings.rate ? report.time == m_last.time : !knowsItsHabits()) {
        return Flag::NotEvaluated;
    }
    const double seconds = toSeconds(elapsed(m_last.time, report.time));
    const double leeway = std::max({leewayFor(report), leewayFor(m_last), m_usualGap > 0 ? seconds / m_usualGap : 0});
    const double limit = settings.rate
                             ? *settings.rate * seconds
                             : std::max(usualStepsAllowed * m_usualStep * leeway, spreadAllowed * fleet.spread);
    return distance(report.median, m_last.median) > limit ? Flag::Suspect : Flag::Pass;
}

Flag QartodSeries::flatFlag(const Report& report, const CheckSettings& settings, const FleetHabits& fleet) const
{
    if (settings.flat) {
        const Duration flat = elapsed(m_flatSince, report.time);
        return flat >= settings.flat->fail ? Flag::Fail : flat >= settings.flat->suspect ? Flag::Suspect : Flag::Pass;
    }
    if (m_run < reportsToLearn) {
        return m_reports < reportsToLearn ? Flag::NotEvaluated : Flag::Pass;
    }
    // The station's share of repeats before this run, with the fleet's standing in for what it has not yet shown.
    constexpr double weightOfFleet = 10;
    const double share = (static_cast<double>(m_repeatsBeforeRun) + weightOfFleet * fleet.repeatShare) /
                         (static_cast<double>(m_reports - m_run) + weightOfFleet);
    const double limit =
        std::max({static_cast<double>(reportsToLearn), static_cast<double>(longestRunsAllowed * m_longestRun),
                  std::log(flatChance) / std::log(std::clamp(share, 1e-6, 1 - 1e-6))});
    return flagAbove(static_cast<double>(m_run), limit, 2 * limit);
}

void QartodSeries::followFlatLine(const Report& report, double tolerance)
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
        followExtremes(m_peaks, report.median, report.time, tolerance);
        followExtremes(m_troughs, -report.median, report.time, tolerance);
    }
}

/// The flat stretch begins after the last report that is more than the tolerance above this one.
void QartodSeries::followExtremes(std::vector<Extreme>& extremes, double value, Time time, double tolerance)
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
    const double weight = 1 / std::min(static_cast<double>(m_reports), reportsRemembered);
    const double step = distance(report.median, m_last.median);
    // One wild value must not hide the next.
    const bool wild = knowsItsHabits() && m_usualStep > 0 && step > usualStepsAllowed * m_usualStep;
    if (m_run < reportsToLearn) {
        m_usualStep += weight * ((wild ? usualStepsAllowed * m_usualStep : step) - m_usualStep);
    }
    m_usualGap += weight * (toSeconds(elapsed(m_last.time, report.time)) - m_usualGap);
    m_usualBlur += weight * (blurOf(report) - m_usualBlur);
    m_repeats += m_run > 0 ? 1 : 0;
}

} // namespace tidemark
