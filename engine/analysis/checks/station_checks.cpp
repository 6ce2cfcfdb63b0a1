#include "engine/analysis/checks/station_checks.h"

#include "engine/analysis/running_mean.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// A check must pass this many times in a row before it alerts again, so a flag that comes and goes alerts once.
constexpr std::uint8_t passesToRearm = 3;
constexpr std::uint64_t fleetReportLookback = 10'000;
/// A busy machine or network can delay a fast sender by this much.
constexpr Duration shortestLiveSilence = 2s;

std::string roughly(Duration duration)
{
    const double seconds = toSeconds(duration);
    for (const auto& [unit, name] : {std::pair{86400.0, "d"}, {3600.0, "h"}, {60.0, "min"}, {1.0, "s"}}) {
        if (seconds >= (unit > 1 ? 2 : 1) * unit) {
            return fmt::format("{:g} {}", std::round(seconds / unit * 10) / 10, name);
        }
    }
    return fmt::format("{:.3g} ms", seconds * 1000);
}

/// The number with `digits` significant digits, or more if it takes more to show how it differs from the reading.
std::string textBeside(double number, double reading, int digits)
{
    return fmt::format("{:.{}g}", number, std::max(digits, digitsToShow(number, std::abs(number - reading), 2)));
}

} // namespace

StationChecks::StationChecks(const CheckSettings& settings)
    : m_settings(settings), m_someAreOff(std::ranges::count(settings.off, true) > 0),
      m_dataSilence(settings.silent, {}), m_wallSilence(settings.silent, shortestLiveSilence)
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

const Verdict& StationChecks::withdraw(StationId id)
{
    m_dataSilence.release(id);
    m_wallSilence.release(id);
    Verdict& verdict = at(id).verdict = {};
    verdict.flags.fill(Flag::Missing);
    m_flaggedNow -= std::exchange(at(id).flaggedNow, false) ? 1 : 0;
    return verdict;
}

void StationChecks::noteHeard(StationId id, Time now)
{
    if (id < m_stations.size()) {
        m_wallSilence.postpone(id, now);
        countFlags(id);
    }
}

void StationChecks::forget(StationId id)
{
    withdraw(id);
    m_flaggedAndForgotten += at(id).flagged ? 1 : 0;
    at(id) = {};
}

void StationChecks::prefetch(StationId id) const
{
    constexpr std::size_t mostThatStayCached = 2048;
    constexpr std::size_t lineBytes = 64;
    if (m_stations.size() <= mostThatStayCached || id >= m_stations.size()) {
        return;
    }
    for (std::size_t offset = 0; offset <= sizeof(Station); offset += lineBytes) {
        __builtin_prefetch(reinterpret_cast<const std::byte*>(&m_stations[id]) + offset);
    }
    m_dataSilence.prefetch(id);
    m_wallSilence.prefetch(id);
}

/// Everything that it calls is inlined, but for the rare work, so that the checks share what they compute.
[[gnu::flatten]] const Verdict& StationChecks::update(StationId id, std::string_view name, const Report& report,
                                                      const Standing& standing, const Reception& reception,
                                                      std::vector<Alert>& alerts)
{
    Station& station = at(id);
    const bool first = station.series.reports() == 0;
    const bool repeat = !first && report == station.series.last();
    const Duration gap = m_dataSilence.heard(id, reception.dataClock.value_or(report.time));
    station.wasLive = reception.dataClock.has_value();
    station.live = reception.heardAt.has_value();
    if (!station.live) {
        m_wallSilence.release(id);
    } else {
        hearLive(id, station, *reception.heardAt, gap, station.series.intervalTo(report));
    }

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
        const double weight = evenWeightOf(++m_reports, fleetReportLookback);
        updateMean(m_repeatShare, station.series.repeatsItself() ? 1 : 0, weight);
        updateMean(m_usualChange, station.series.usualChange(), weight);
    }
    if (m_someAreOff) {
        clearFlagsThatAreOff(verdict);
    }
    const bool anyRaised = std::ranges::any_of(verdict.flags, isRaised);
    m_flaggedNow += static_cast<int>(anyRaised) - static_cast<int>(std::exchange(station.flaggedNow, anyRaised));
    if ((anyRaised || station.mayNeedPasses) && !reception.catchingUp) {
        raise(station, name, standing, report, alerts);
        station.mayNeedPasses = std::ranges::max(station.passesNeeded) > 0;
    }
    return verdict;
}

void StationChecks::clearFlagsThatAreOff(Verdict& verdict) const
{
    for (std::size_t which = 0; which < checkCount; ++which) {
        verdict.flags[which] = m_settings.off[which] ? Flag::NotEvaluated : verdict.flags[which];
    }
}

/// A backlog comes at once, so its pace is learnt from its times: from the station's own `interval`, since the data's
/// clock may be further on, and from `dataGap`, which includes its pauses. But where a station keeps real time, a pause
/// that took no listening time is one of Tidemark's.
void StationChecks::hearLive(StationId id, Station& station, Time heardAt, Duration dataGap, Duration interval)
{
    constexpr std::uint8_t reportsToKeepRealTime = 3;
    std::uint8_t& inRealTime = station.reportsInRealTime;
    if (inRealTime == reportsToKeepRealTime) {
        m_wallSilence.heard(id, heardAt, interval);
        return;
    }
    const Duration waited = m_wallSilence.heard(id, heardAt, std::max(dataGap, interval));
    inRealTime = interval > Duration() && waited >= interval / 2 ? inRealTime + 1 : 0;
}

[[gnu::noinline]] void StationChecks::raise(Station& station, std::string_view name, const Standing& standing,
                                            const Report& report, std::vector<Alert>& alerts)
{
    for (std::size_t which = 0; which < checkCount; ++which) {
        const Flag flag = station.verdict.flags[which];
        std::uint8_t& passesNeeded = station.passesNeeded[which];
        if (!isRaised(flag)) {
            if (passesNeeded > 0 && flag == Flag::Pass) {
                --passesNeeded;
            }
            continue;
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
        countAsFlagged(station);
    }
}

void StationChecks::countAsFlagged(Station& station)
{
    m_flagged += std::exchange(station.flagged, true) ? 0 : 1;
}

std::optional<SilenceWatch::Silence> StationChecks::nextSilence(Time now, bool byWallClock)
{
    SilenceWatch& watch = byWallClock ? m_wallSilence : m_dataSilence;
    for (auto silence = watch.nextOverdue(now); silence; silence = watch.nextOverdue(now)) {
        Station& station = at(silence->station);
        const bool recorded = station.wasLive && !station.live && m_silencesAreRecorded;
        if (station.live != byWallClock || !m_settings.runs(Check::Silent)) {
            continue;
        }
        countFlags(silence->station);
        if (!recorded) {
            countAsFlagged(station);
            return silence;
        }
    }
    return std::nullopt;
}

Alert StationChecks::alertOf(const SilenceWatch::Silence& silence, std::string_view name, bool byWallClock) const
{
    const Report& last = m_stations[silence.station].series.last();
    const Duration length = elapsed(silence.lastHeard, silence.due);
    // The alert belongs on the data's time axis, however far the sender's clock is from this machine's.
    const Time time = byWallClock ? laterBy(m_dataSilence.lastHeard(silence.station), length) : silence.due;
    return {std::string(nameOf(Check::Silent)),
            false,
            fmt::format("{} has been silent for over {}", name, roughly(length)),
            {{time, std::string(name), last.median, static_cast<int>(Flag::Missing)}},
            m_settings.given[static_cast<std::size_t>(Check::Silent)]};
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
    if (m_settings.runs(Check::Silent) && (m_stations[id].live ? m_wallSilence : m_dataSilence).isSilent(id)) {
        verdict[Check::Silent] = Flag::Missing;
    } else if (verdict[Check::Silent] == Flag::Missing) { // It has left on purpose.
        verdict[Check::Silent] = Flag::NotEvaluated;
    }
    return verdict;
}

Duration StationChecks::usualGap() const
{
    const double seconds = std::min(m_dataSilence.usualGap(), toSeconds(Duration::max() / 2));
    return std::chrono::ceil<Duration>(std::chrono::duration<double>(seconds));
}

void StationChecks::renumber(const std::vector<StationId>& old)
{
    std::vector<Station> stations(old.size());
    for (std::size_t id = 0; id < old.size(); ++id) {
        if (old[id] < m_stations.size()) {
            stations[id] = std::move(m_stations[old[id]]);
        }
    }
    m_stations = std::move(stations);
    m_dataSilence.renumber(old);
    m_wallSilence.renumber(old);
    recount();
}

void StationChecks::countFlags(StationId id)
{
    const bool raised = flagsOf(id).raised() != 0;
    m_flaggedNow += static_cast<int>(raised) - static_cast<int>(std::exchange(m_stations[id].flaggedNow, raised));
}

void StationChecks::recount()
{
    m_ranks = {};
    m_flagged = m_flaggedAndForgotten;
    m_flaggedNow = 0;
    for (StationId id = 0; id < m_stations.size(); ++id) {
        Station& station = m_stations[id];
        station.flaggedNow = false;
        countFlags(id);
        m_ranks.set(id, station.verdict.median);
        m_flagged += station.flagged ? 1 : 0;
    }
}

} // namespace tidemark
