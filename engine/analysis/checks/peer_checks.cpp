#include "engine/analysis/checks/peer_checks.h"

#include "engine/analysis/checks/as_written.h"
#include "engine/analysis/running_mean.h"
#include "engine/core/precision.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

constexpr std::uint64_t reportsToLearnPlace = 24;
constexpr std::uint64_t placeLookback = 2000;
/// The learnt limit of `moved` is this many usual departures, and at least this share of the fleet's spread.
constexpr double departuresAllowed = 10;
constexpr double spreadAllowedForMove = 0.7;
/// A move that lasts for about this many reports is flagged at half that limit.
constexpr double lastingMoveLookback = 36;
/// The distance from the other stations, in spreads.
constexpr double isolationNeeded = 1.5;
constexpr std::uint64_t reportsToBeOutside = 6;

} // namespace

/// The flag by a given limit, for a station whose two distances have the same sign. The usual values are rounded to
/// readings, so those of a steady station are the very readings that it and the fleet's middle had.
[[gnu::noinline]] Flag PeerChecks::movedPast(double limit, double median, double middle) const
{
    if (std::abs(median - m_usualMedian) < limit / 2) { // This spares most reports the rounding.
        return Flag::Pass;
    }
    const auto rounded = [this](double number) {
        const double narrow = roundedToFloat(number);
        const double error = 1e-14 * (std::abs(m_usualMedian) + std::abs(m_usualOffset));
        return std::abs(narrow - number) <= error ? narrow : roundedToDouble(number);
    };
    const double usual = rounded(m_usualMedian);
    const double usualMiddle = rounded(m_usualMedian - m_usualOffset);
    const auto exceeds = [&](std::int64_t times) {
        return sumExceeds({{1, median}, {-1, usual}}, limit, times) &&
               sumExceeds({{1, median}, {-1, middle}, {-1, usual}, {1, usualMiddle}}, limit, times);
    };
    return !exceeds(1) ? Flag::Pass : exceeds(2) ? Flag::Fail : Flag::Suspect;
}

Flag PeerChecks::moved(double median, const Standing& standing, double leeway, const CheckSettings& settings)
{
    if (!standing.hasEnoughOthers) {
        return Flag::NotEvaluated;
    }
    const double own = bounded(median) - m_usualMedian;
    const double departure = bounded(median - standing.middle) - m_usualOffset;
    const double move = own * departure > 0 ? std::copysign(std::min(std::abs(own), std::abs(departure)), own) : 0;
    const double limit = settings.moved.value_or(
        std::max(departuresAllowed * m_usualDeparture * leeway, spreadAllowedForMove * standing.spread()));
    const bool evaluated = m_reports >= reportsToLearnPlace && (settings.moved || limit > 0);
    const Flag byGivenLimit = settings.moved && move != 0 ? movedPast(limit, median, standing.middle) : Flag::Pass;
    updateMean(m_lastingMove, evaluated ? std::clamp(move, -limit, limit) : 0, 1 / lastingMoveLookback);

    // While a station is leaving its place, learning slows down, or a drift would become the usual place.
    const bool leaving = evaluated && std::max(std::abs(move), 2 * std::abs(m_lastingMove)) > limit / 4;
    m_reports += leaving ? 0 : 1;
    const double weight = evenWeightOf(leaving ? placeLookback : m_reports, placeLookback);
    m_usualMedian += weight * own;
    m_usualOffset += weight * departure;
    if (m_reports > 1) {
        updateMean(m_usualDeparture, leaving ? std::min(std::abs(departure), limit / 4) : std::abs(departure), weight);
    }
    if (!evaluated) {
        return Flag::NotEvaluated;
    }
    if (settings.moved) {
        return byGivenLimit;
    }
    const bool drifted = std::min(std::abs(move), std::abs(m_lastingMove)) > limit / 2;
    return std::abs(move) > 2 * limit ? Flag::Fail : std::abs(move) > limit || drifted ? Flag::Suspect : Flag::Pass;
}

Flag PeerChecks::outside(double median, const Standing& standing, double leastSpread, const CheckSettings& settings)
{
    const double spread = std::max(standing.spread(), leastSpread);
    if (!standing.hasEnoughOthers || (!settings.outside && spread <= 0)) {
        return Flag::NotEvaluated;
    }
    const bool far = settings.outside
                         ? isAboveBy(standing.lowerQuartile, median, *settings.outside) ||
                               isAboveBy(median, standing.upperQuartile, *settings.outside)
                         : standing.isFarOut(median, spread) && standing.isolation > isolationNeeded * spread;
    m_reportsOutside = far ? m_reportsOutside + 1 : 0;
    return m_reportsOutside >= reportsToBeOutside ? Flag::Suspect : Flag::Pass;
}

} // namespace tidemark
