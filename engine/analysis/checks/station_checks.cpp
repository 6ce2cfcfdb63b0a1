#include "engine/analysis/checks/station_checks.h"

#include "engine/analysis/prefetch.h"
#include "engine/analysis/renumbered.h"
#include "engine/analysis/running_mean.h"
#include "engine/core/text.h"
#include "engine/core/timing/rough_duration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

/// A check must pass this many times in a row before it alerts again, so a flag that comes and goes alerts once.
constexpr std::uint8_t passesToRearm = 3;
constexpr std::uint64_t fleetReportLookback = 10'000;

/// The number with `digits` significant digits, or more if it takes more to show how it differs from the reading.
std::string textBeside(double number, double reading, int digits)
{
    return fmt::format("{:.{}g}", number, std::max(digits, digitsToShow(number, std::abs(number - reading), 2)));
}

} // namespace

StationChecks::StationChecks(const CheckSettings& settings)
    : m_settings(settings), m_someAreOff(std::ranges::count(settings.off, true) > 0), m_silence(settings),
      m_neighbours(settings.neighbours)
{
}

StationChecks::Station& StationChecks::at(StationId id)
{
    if (id >= m_stations.size()) {
        m_stations.resize(id + 1);
    }
    return m_stations[id];
}

void StationChecks::set(StationId id, double median)
{
    at(id).verdict.median = median;
}

void StationChecks::withdraw(StationId id)
{
    Verdict& verdict = at(id).verdict = {};
    verdict.flags.fill(Flag::Missing);
}

void StationChecks::forget(StationId id)
{
    at(id) = {};
}

void StationChecks::prefetch(StationId id) const
{
    if (m_stations.size() > mostStationsThatStayCached && id < m_stations.size()) {
        tidemark::prefetch(m_stations[id]);
    }
}

/// Everything that it calls is inlined, but for the rare work, so that the checks share what they compute.
[[gnu::flatten]] CheckedUpdate StationChecks::update(StationId id, std::string_view name, const Report& report,
                                                     const Peers& peers, bool mayAlert, std::vector<Alert>& alerts)
{
    const Standing& standing = peers.standing;
    Station& station = at(id);
    const bool first = station.series.reports() == 0;
    const bool repeat = !first && report == station.series.last();
    CheckedUpdate checked{station.series.intervalTo(report)};

    const QartodFlags qartod = station.series.add(report, m_settings, {standing.spread(), m_repeatShare});
    Verdict& verdict = station.verdict;
    verdict.median = report.median;
    verdict.percentile = standing.percentile;
    verdict[Check::GrossRange] = grossRangeFlag(report, m_settings);
    verdict[Check::Spike] = qartod.spike;
    verdict[Check::RateOfChange] = qartod.rate;
    verdict[Check::FlatLine] = qartod.flat;
    verdict[Check::Silent] = Flag::Pass;
    // At a station's first report the fleet may still be incomplete, and a repeat says nothing new about its place.
    if (!first && !repeat) {
        verdict[Check::Moved] =
            station.peers.moved(report.median, standing, station.series.leewayFor(report), m_settings);
        verdict[Check::Outside] = station.peers.outside(report.median, standing, m_usualChange, m_settings);
        verdict[Check::Neighbours] = Flag::NotEvaluated;
        if (peers.neighbours != nullptr) {
            heedNeighbours(*peers.neighbours, verdict);
        }
        const double weight = evenWeightOf(++m_reports, fleetReportLookback);
        updateMean(m_repeatShare, station.series.repeatsItself() ? 1 : 0, weight);
        updateMean(m_usualChange, station.series.usualChange(), weight);
    }
    if (m_someAreOff) {
        clearFlagsThatAreOff(verdict);
    }
    checked.hasRaisedFlag = std::ranges::any_of(verdict.flags, isRaised);
    if ((checked.hasRaisedFlag || station.mayNeedPasses) && mayAlert) {
        const std::size_t alertsBefore = alerts.size();
        raise(station, name, peers, report, alerts);
        checked.hasAlerted = alerts.size() > alertsBefore;
        station.mayNeedPasses = std::ranges::max(station.passesNeeded) > 0;
    }
    return checked;
}

/// A learnt limit does not flag what the neighbours share, since that is weather.
void StationChecks::heedNeighbours(const NeighbourFinding& finding, Verdict& verdict) const
{
    verdict[Check::Neighbours] = finding.flag;
    if (finding.sharesChange && !m_settings.moved && isRaised(verdict[Check::Moved])) {
        verdict[Check::Moved] = Flag::Pass;
    }
    if (finding.sharesLevel && !m_settings.outside && isRaised(verdict[Check::Outside])) {
        verdict[Check::Outside] = Flag::Pass;
    }
}

void StationChecks::clearFlagsThatAreOff(Verdict& verdict) const
{
    for (std::size_t which = 0; which < checkCount; ++which) {
        verdict.flags[which] = m_settings.off[which] ? Flag::NotEvaluated : verdict.flags[which];
    }
}

[[gnu::noinline]] void StationChecks::raise(Station& station, std::string_view name, const Peers& peers,
                                            const Report& report, std::vector<Alert>& alerts)
{
    const Standing& standing = peers.standing;
    for (std::size_t which = 0; which < checkCount; ++which) {
        const Flag flag = station.verdict.flags[which];
        std::uint8_t& passesNeeded = station.passesNeeded[which];
        if (!isRaised(flag)) {
            if (passesNeeded > 0 && flag == Flag::Pass) {
                --passesNeeded;
            }
            continue;
        }
        if (static_cast<Check>(which) == Check::Neighbours &&
            (peers.neighbours == nullptr || !isRaised(peers.neighbours->flag))) {
            continue; // The flag is that of an earlier report, which this one repeats.
        }
        if (std::exchange(passesNeeded, passesToRearm) > 0 && flag <= station.alerted[which]) {
            continue;
        }
        station.alerted[which] = flag;
        const Report& before = station.series.beforeLast();
        Alert::Case found{report.time, std::string(name), report.median, static_cast<int>(flag)};
        std::string what;
        switch (static_cast<Check>(which)) {
        case Check::GrossRange: {
            const CheckSettings::Range range = flag == Flag::Fail ? m_settings.range->fail : m_settings.range->suspect;
            found.value = report.low < range.low ? report.low : report.high;
            what = fmt::format("reads {}, outside {} to {}", found.value, range.low, range.high);
            break;
        }
        case Check::Spike:
            found.time = before.time;
            found.value = before.median;
            what = fmt::format("spiked to {}, and then read {}", before.median, report.median);
            break;
        case Check::RateOfChange:
            what = fmt::format("went from {} to {} in {}", before.median, report.median,
                               roughly(elapsed(before.time, report.time)));
            break;
        case Check::FlatLine:
            what = fmt::format("has stayed at {} for {}", report.median,
                               roughly(elapsed(station.series.flatSince(), report.time)));
            break;
        case Check::Moved:
            what = fmt::format("reads {}, far from its usual {}, and the fleet has not moved with it", report.median,
                               textBeside(station.peers.usualMedian(), report.median, 4));
            break;
        case Check::Neighbours:
            what = fmt::format("reads {}, {}", report.median, peers.neighbours->describe(peers.names));
            break;
        default:
            what = fmt::format("reads {} and stays far outside the fleet, whose middle half reads {} to {}",
                               report.median, textBeside(standing.lowerQuartile, report.median, 6),
                               textBeside(standing.upperQuartile, report.median, 6));
        }
        alerts.push_back({std::string(checkNames[which]),
                          false,
                          fmt::format("{} {}", name, what),
                          {std::move(found)},
                          m_settings.given[which]});
    }
}

bool StationChecks::wouldRaise(const Alert& alert) const
{
    const auto which = static_cast<std::size_t>(std::ranges::find(checkNames, alert.cause) - checkNames.begin());
    return which < checkCount && !alert.live && m_settings.given[which] == alert.limits;
}

std::uint32_t Verdict::raised() const
{
    std::uint32_t bits = 0;
    for (std::size_t which = 0; which < checkCount; ++which) {
        const bool silent = static_cast<Check>(which) == Check::Silent && flags[which] == Flag::Missing;
        bits |= isRaised(flags[which]) || silent ? 1U << which : 0;
    }
    return bits;
}

Verdict StationChecks::current(StationId id) const
{
    Verdict verdict = flagsOf(id);
    verdict.percentile = m_ranks.percentileOf(id);
    return verdict;
}

Verdict StationChecks::flagsOf(StationId id) const
{
    if (id >= m_stations.size()) {
        return {};
    }
    Verdict verdict = m_stations[id].verdict;
    if (m_silence.isSilent(id)) {
        verdict[Check::Silent] = Flag::Missing;
    } else if (verdict[Check::Silent] == Flag::Missing) { // It has left on purpose.
        verdict[Check::Silent] = Flag::NotEvaluated;
    }
    return verdict;
}

void StationChecks::renumber(const std::vector<StationId>& old)
{
    m_stations = renumbered(std::move(m_stations), old);
    m_silence.renumber(old);
    m_neighbours.renumber(old);
    rankAll();
}

void StationChecks::rankAll()
{
    m_ranks = {};
    for (StationId id = 0; id < m_stations.size(); ++id) {
        m_ranks.set(id, m_stations[id].verdict.median);
    }
}

void StationChecks::prepareToSave()
{
    m_stations.resize(std::max(m_stations.size(), m_silence.m_stations.size()));
    for (StationId id = 0; id < m_stations.size(); ++id) {
        m_stations[id].savedFlagged = m_silence.at(id).flagged;
        m_stations[id].savedWasLive = m_silence.at(id).wasLive;
    }
}

void StationChecks::finishLoading()
{
    m_silence.m_stations.clear();
    for (const Station& station : m_stations) {
        m_silence.m_stations.push_back({.lastMedian = station.series.last().median,
                                        .hasRaisedFlag = std::ranges::any_of(station.verdict.flags, isRaised),
                                        .flagged = station.savedFlagged,
                                        .wasLive = station.savedWasLive});
    }
    m_silence.recount();
    rankAll();
}

} // namespace tidemark
