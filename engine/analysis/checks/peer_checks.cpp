#include "engine/analysis/checks/peer_checks.h"

#include "engine/analysis/checks/as_written.h"
#include "engine/analysis/running_mean.h"
#include "engine/core/precision.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

constexpr std::uint64_t reportsToLearnPlace = 24;
constexpr double placeLookback = 2000;
/// The learnt limit of `moved` is this many usual departures, and at least this share of the fleet's spread.
constexpr double departuresAllowed = 10;
constexpr double spreadAllowedForMove = 0.7;
/// A move that lasts for about this many reports is flagged at half that limit.
constexpr double lastingMoveLookback = 36;
/// Both in spreads: Tukey's fence for "far out" beyond a quartile, and the distance from the other stations.
constexpr double spreadsToBeFarOut = 3;
constexpr double isolationNeeded = 1.5;
constexpr std::uint64_t reportsToBeOutside = 6;

} // namespace

OtherStations::OtherStations(const FleetRanks& ranks, double own)
    : m_ranks(ranks), m_own(own), m_count(ranks.size() - 1)
{
    if (areEnough()) {
        m_lower = at((m_count - 1) / 4);
        m_middle = at(m_count / 2);
        m_upper = at(m_count - 1 - (m_count - 1) / 4);
    }
}

double OtherStations::at(std::size_t rank) const
{
    const double median = m_ranks.at(rank);
    return median < m_own ? median : m_ranks.at(rank + 1);
}

double OtherStations::isolation() const
{
    // In a large fleet, several faulty stations may lie near each other.
    const std::size_t few = (m_count >= 50 ? 1 : 0) + m_count / 500;
    return std::max(at(few) - m_own, m_own - at(m_count - 1 - few));
}

/// The flag by a given limit, for a station whose two distances have the same sign. The usual values are rounded to
/// readings, so those of a steady station are the very readings that it and the fleet's middle had.
Flag PeerChecks::movedPast(double limit, double median, double middle) const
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

Flag PeerChecks::moved(double median, const OtherStations& others, double leeway, const CheckSettings& settings)
{
    if (!others.areEnough()) {
        return Flag::NotEvaluated;
    }
    const double own = bounded(median) - m_usualMedian;
    const double departure = bounded(median - others.middle()) - m_usualOffset;
    const double move = own * departure > 0 ? std::copysign(std::min(std::abs(own), std::abs(departure)), own) : 0;
    const double limit = settings.moved.value_or(
        std::max(departuresAllowed * m_usualDeparture * leeway, spreadAllowedForMove * others.spread()));
    const bool evaluated = m_reports >= reportsToLearnPlace && (settings.moved || limit > 0);
    const Flag byGivenLimit = settings.moved && move != 0 ? movedPast(limit, median, others.middle()) : Flag::Pass;
    updateMean(m_lastingMove, evaluated ? std::clamp(move, -limit, limit) : 0, 1 / lastingMoveLookback);

    // While a station is leaving its place, learning slows down, or a drift would become the usual place.
    const bool leaving = evaluated && std::max(std::abs(move), 2 * std::abs(m_lastingMove)) > limit / 4;
    m_reports += leaving ? 0 : 1;
    const double weight = 1 / (leaving ? placeLookback : std::min(static_cast<double>(m_reports), placeLookback));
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

Flag PeerChecks::outside(double median, const OtherStations& others, double leastSpread, const CheckSettings& settings)
{
    const double spread = std::max(others.spread(), leastSpread);
    if (!others.areEnough() || (!settings.outside && spread <= 0)) {
        return Flag::NotEvaluated;
    }
    const double beyond = std::max(others.lowerQuartile() - median, median - others.upperQuartile());
    const bool far = settings.outside
                         ? isAboveBy(others.lowerQuartile(), median, *settings.outside) ||
                               isAboveBy(median, others.upperQuartile(), *settings.outside)
                         : beyond > spreadsToBeFarOut * spread && others.isolation() > isolationNeeded * spread;
    m_reportsOutside = far ? m_reportsOutside + 1 : 0;
    return m_reportsOutside >= reportsToBeOutside ? Flag::Suspect : Flag::Pass;
}

} // namespace tidemark
