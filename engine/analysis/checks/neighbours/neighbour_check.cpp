// The functions of NeighbourCheck that keep the stations and their pairs.

#include "engine/analysis/checks/neighbours/neighbour_check.h"

#include "engine/analysis/prefetch.h"
#include "engine/analysis/renumbered.h"
#include "engine/analysis/running_mean.h"

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

/// Weather takes hours to change, so reports that are closer than this are less evidence, and count in proportion.
constexpr double secondsForFullWeight = 7200;
/// A pair's usual difference counts from this much weight on, which takes at least a day.
constexpr double weightToKnowAPair = 12;
constexpr double pairLookback = 500;

/// The pair's own scatter, drawn towards that of the fleet as if it had been seen for `fleetsWeight`.
double blendedScatter(double own, double ownWeight, double fleets, double fleetsWeight)
{
    return (own * ownWeight + fleets * fleetsWeight) / (ownWeight + fleetsWeight);
}

} // namespace

[[gnu::flatten]] NeighbourFinding NeighbourCheck::update(StationId id, Time time, double value, Location location)
{
    if (id >= m_stations.size()) {
        m_stations.resize(id + 1);
        m_latest.resize(id + 1);
    }
    Station& station = m_stations[id];
    Latest& latest = m_latest[id];
    latest.report = {time, bounded(value)};
    m_clock.add(id, time);
    if (m_map.update(id, location)) {
        findNeighbours(id, station);
    }
    if (time == station.reports[0].time) { // A repeat or a correction is no further evidence.
        station.reports[0] = latest.report;
        return {.sharesLevel = station.sharesLevel, .sharesChange = station.sharesChange};
    }
    const double weight = addReport(station, latest.report);
    const Sample before = station.reports[1];
    latest.slope = weight > 0 ? (latest.report.value - before.value) / secondsBetween(before.time, time) : 0;
    latest.usualGap = static_cast<float>(station.gaps.seconds);

    Comparison levels;
    Comparison changes;
    compare(station, levels, changes);
    const NeighbourFinding byLimit = m_limit ? judgeByLimit(station, levels) : NeighbourFinding();
    auto [finding, standsOut, isLeaving] = judge(station, levels, changes, weight);
    settleSharing(station, finding);
    if (m_limit) {
        finding.flag = byLimit.flag;
        finding.amount = byLimit.amount;
        finding.isChange = false;
    }
    latest.isFlagged = isRaised(finding.flag);
    latest.standsOut = standsOut;
    learn(station, latest, weight, isLeaving);
    if (latest.isFlagged) {
        nameNeighbours(station, finding);
    }
    return finding;
}

/// Returns the report's weight.
double NeighbourCheck::addReport(Station& station, Sample report)
{
    constexpr double gapLookback = 20;
    constexpr std::uint64_t changeLookback = 50;
    const Sample last = station.reports[0];
    m_reporting += last.time == Time::min() ? 1 : 0;
    if (last.time == Time::min() || report.time < last.time) {
        station.reports = {report};
        return 0;
    }
    station.reports = {report, last, station.reports[1]};
    const double gap = secondsBetween(last.time, report.time);
    station.gaps.add(gap, gapLookback);
    // Without the cap, one absurd value would blind the check for hundreds of reports.
    const double change = std::abs(report.value - last.value);
    updateMean(station.usualChange, station.usualChange > 0 ? std::min(change, 10 * station.usualChange) : change,
               evenWeightOf(station.gaps.count, changeLookback));
    const double weight = std::min(1.0, gap / secondsForFullWeight);
    station.age += weight;
    return weight;
}

/// A pair keeps what it has learnt, unless the two have moved closer or apart.
[[gnu::noinline]] void NeighbourCheck::findNeighbours(StationId id, Station& station)
{
    std::array<StationMap::Neighbour, neighbourCount> room;
    const std::array<Pair, neighbourCount> before = std::exchange(station.pairs, {});
    std::ranges::transform(m_map.findNeighbours(id, room), station.pairs.begin(), [&](StationMap::Neighbour found) {
        const DistanceCurve::Step distance = DistanceCurve::stepOf(found.kilometres);
        const auto known = std::ranges::find(before, found.id, &Pair::other);
        Pair pair = known != before.end() && std::abs(known->distance - distance) <= 1
                        ? *known
                        : Pair{.other = found.id, .distance = distance, .own = {}};
        std::tie(pair.east, pair.north) = m_map.pointOf(id).offsetOf(m_map.pointOf(found.id));
        return pair;
    });
}

/// Stations report at different times, so the station's own value is interpolated to the time of the neighbour's.
void NeighbourCheck::pairUp(const Station& station, Sample theirs, Pair& pair)
{
    constexpr double gapsBridged = 4;
    const bool isRecent = theirs.time >= station.reports[1].time;
    const Sample& after = station.reports[isRecent ? 0 : 1];
    const Sample& before = station.reports[isRecent ? 1 : 2];
    if (theirs.time == pair.own.time || before.time == Time::min() || theirs.time < before.time) {
        return;
    }
    const double gap = secondsBetween(before.time, after.time);
    const double share = secondsBetween(before.time, theirs.time) / gap;
    if (gap < gapsBridged * station.gaps.seconds && share <= 2) {
        pair.own = {theirs.time, share >= 1 ? after.value : before.value + share * (after.value - before.value)};
        pair.difference = pair.own.value - theirs.value;
        pair.isNew = true;
    }
}

bool NeighbourCheck::isCurrent(const Station& station, const Pair& pair) const
{
    constexpr double gapsAllowed = 1.6;
    return pair.other != noStation && m_latest[pair.other].report.time != Time::min() &&
           std::abs(secondsBetween(pair.own.time, station.reports[0].time)) <=
               gapsAllowed * std::max(station.gaps.seconds, static_cast<double>(m_latest[pair.other].usualGap));
}

/// A neighbour that has long been silent gives up its place to one that reports, and gets it back with its next report.
void NeighbourCheck::dropIfSilent(const Station& station, const Pair& pair)
{
    constexpr double gapsOfASilence = 12;
    if (pair.other != noStation) {
        const Latest& theirs = m_latest[pair.other];
        const double gap = std::max(station.gaps.seconds, static_cast<double>(theirs.usualGap));
        if (gap > 0 && secondsBetween(theirs.report.time, m_clock.now()) > gapsOfASilence * gap) {
            m_map.remove(pair.other);
        }
    }
}

void NeighbourCheck::compare(Station& station, Comparison& levels, Comparison& changes)
{
    // Until the curve is known, all neighbours weigh the same. If all have read alike so far, any difference is gross.
    const double levelIfUnknown = m_levels.isFlat() ? 1e-150 : 1;
    for (Pair& pair : station.pairs) {
        pair.isNew = false;
        if (pair.other != noStation) {
            pairUp(station, m_latest[pair.other].report, pair);
        }
        if (!isCurrent(station, pair)) {
            dropIfSilent(station, pair);
            continue;
        }
        const Latest& theirs = m_latest[pair.other];
        const double seconds =
            std::min(secondsBetween(pair.own.time, station.reports[0].time), static_cast<double>(theirs.usualGap));
        const double sinceThen = station.reports[0].value - pair.own.value - theirs.slope * seconds;
        const double level = m_levels.flattenedAt(pair.distance);
        const double change = m_changes.at(pair.distance);
        // Where the weather is calm, or a pair is alike in other ways, its levels are closer too.
        const double calm = change > 0 ? blendedScatter(pair.scatter, pair.learnt, change, 5) / change : 1;
        const float factor = std::sqrt(std::sqrt(static_cast<float>(std::clamp(calm, 1e-3, 16.0))));
        levels.add({pair.difference, level > 0 ? level * static_cast<double>(factor) : levelIfUnknown, sinceThen,
                    pair.east, pair.north, theirs.isFlagged});
        if (change > 0 && pair.learnt >= std::min(weightToKnowAPair, station.age / 2)) {
            const double expected = std::max(blendedScatter(pair.scatter, pair.learnt, change, 10), 0.8 * change);
            changes.add(
                {pair.difference - pair.usualDifference, expected, sinceThen, pair.east, pair.north, theirs.isFlagged});
        }
    }
}

/// While a station is leaving its place, its pairs learn slowly, or a drift would become their usual difference.
void NeighbourCheck::learn(Station& station, const Latest& own, double weight, bool isLeaving)
{
    // The curves get enough from some of a large fleet's reports.
    constexpr std::uint64_t enoughStations = 2048;
    const bool isForCurves = ++m_reports % (1 + m_reporting / enoughStations) == 0 && !own.isFlagged && !own.standsOut;
    for (Pair& pair : station.pairs) {
        if (!pair.isNew) {
            continue;
        }
        const bool otherIsFlagged = m_latest[pair.other].isFlagged;
        const double departure = pair.difference - pair.usualDifference;
        if (isForCurves && !otherIsFlagged && !m_latest[pair.other].standsOut) {
            m_levels.learn(pair.distance, pair.difference);
            if (pair.learnt >= 4 * weight) {
                m_changes.learn(pair.distance, departure);
            }
        }
        if (weight > 0) {
            learnUsual(pair, weight, (isLeaving || otherIsFlagged) && pair.learnt >= weightToKnowAPair);
        }
    }
}

void NeighbourCheck::learnUsual(Pair& pair, double weight, bool isSlow) const
{
    const double level = m_levels.at(pair.distance);
    if (level > 0 && std::abs(pair.usualDifference) + pair.scatter > 30 * (std::abs(pair.difference) + level)) {
        pair.usualDifference = pair.scatter = pair.learnt = 0; // It has learnt from an absurd value.
    }
    const bool isFirst = pair.learnt == 0;
    const double furthest = isFirst || level == 0 ? HUGE_VAL : 10 * std::max(pair.scatter, level);
    const double departure = std::clamp(pair.difference - pair.usualDifference, -furthest, furthest);
    if (isSlow && !isFirst) {
        pair.usualDifference += departure * weight / pairLookback;
        return;
    }
    pair.learnt += weight;
    const double share = weight / std::min(pair.learnt, pairLookback);
    pair.usualDifference += share * departure;
    updateMean(pair.scatter, isFirst ? 0 : std::abs(departure), share);
}

void NeighbourCheck::nameNeighbours(const Station& station, NeighbourFinding& finding) const
{
    for (const Pair& pair : station.pairs) {
        if (isCurrent(station, pair) && ++finding.neighbours <= finding.named.size()) {
            finding.named[finding.neighbours - 1] = pair.other;
        }
    }
}

void NeighbourCheck::prefetchStation(StationId id) const
{
    if (id < m_stations.size() && m_stations.size() > mostStationsThatStayCached) {
        prefetch(m_stations[id]);
        prefetch(m_latest[id]);
        m_map.prefetch(id);
    }
}

void NeighbourCheck::prefetchNeighbours(StationId id) const
{
    if (id < m_stations.size() && m_stations.size() > mostStationsThatStayCached) {
        for (const Pair& pair : m_stations[id].pairs) {
            prefetch(m_latest[pair.other == noStation ? id : pair.other]);
        }
    }
}

void NeighbourCheck::dropLastReport(StationId id)
{
    if (id < m_latest.size()) {
        m_latest[id].report = {};
    }
}

void NeighbourCheck::forget(StationId id)
{
    if (id < m_stations.size()) {
        m_reporting -= m_stations[id].reports[0].time == Time::min() ? 0 : 1;
        m_stations[id] = {};
        m_latest[id] = {};
        m_map.remove(id);
    }
}

void NeighbourCheck::renumber(const std::vector<StationId>& old)
{
    if (m_stations.empty()) {
        m_map = {};
        return;
    }
    const NewIds newIds(old);
    m_map.renumber(old);
    m_clock.renumber(newIds);
    m_latest = renumbered(std::move(m_latest), old);
    m_stations = renumbered(std::move(m_stations), old);
    m_reporting = 0;
    for (Station& station : m_stations) {
        m_reporting += station.reports[0].time == Time::min() ? 0 : 1;
        for (Pair& pair : station.pairs) {
            pair.other = newIds.of(pair.other);
        }
    }
}

} // namespace tidemark
