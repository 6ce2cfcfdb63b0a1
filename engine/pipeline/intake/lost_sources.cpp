#include "engine/pipeline/intake/lost_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// A link that is back within this time was not lost.
constexpr std::chrono::seconds longestReconnect{2};
constexpr std::chrono::seconds shortestQuiet{5};
constexpr int gapsOfQuiet = 10;

} // namespace

std::vector<Alert> LostSources::check(std::span<const SourceStatus> sources, const Fleets& fleets, Time now,
                                      Time utcNow, Duration leastQuiet)
{
    std::erase_if(m_sources, [&](const auto& entry) {
        const auto source = std::ranges::find(sources, entry.first, &SourceStatus::id);
        return source == sources.end() || source->heard() < entry.second.heard;
    });
    const std::optional<Time> clock = fleets.clock();
    std::vector<Alert> alerts;
    for (const SourceStatus& source : sources) {
        if (!source.live || source.heard() == 0 || !clock) {
            continue;
        }
        Watched& watched = m_sources.try_emplace(source.id, Watched{0, now, now, {}}).first->second;
        if (source.heard() != watched.heard) {
            watched = {source.heard(), watched.firstHeard, now, {}};
        } else if (source.updatesWait) { // Among many sources in a backlog, its turn may be long in coming.
            watched.lastHeard = now;
        }
        const Duration quiet = elapsed(watched.lastHeard, now);
        if (!watched.usualGap && quiet > shortestQuiet) {
            watched.usualGap = usualGapOf(source, watched, fleets, utcNow);
        }
        std::string why;
        if (source.state == SourceStatus::State::Failed) {
            why = source.error;
        } else if (source.state == SourceStatus::State::Waiting && quiet > longestReconnect) {
            why = source.lastError;
        } else if (source.state == SourceStatus::State::Running && watched.usualGap &&
                   quiet / gapsOfQuiet > *watched.usualGap && quiet > leastQuiet) {
            why = "no update has come for " + formatDuration(std::chrono::floor<std::chrono::seconds>(quiet));
        }
        if (!why.empty() && !std::exchange(watched.alerted, true)) {
            const Time time = source.position ? std::min(*source.position, *clock) : *clock;
            const Alert::Case found{std::max(laterBy(time, quiet), *clock), {}, roundedToFloat(toSeconds(quiet)), 9};
            alerts.push_back({std::string(lostSourceCause),
                              false,
                              fmt::format("the source {} is lost: {}", titleOf(source.spec), why),
                              {found},
                              {},
                              true});
            alerts.back().source = titleOf(source.spec);
        }
    }
    return alerts;
}

/// The real time between two updates of one of the source's stations, or Duration::max() if that is not known yet.
Duration LostSources::usualGapOf(const SourceStatus& source, const Watched& watched, const Fleets& fleets, Time utcNow)
{
    double stations = 0;
    std::vector<double> gaps;
    for (const Fleets::Channel& channel : fleets.channels) {
        const Fleet& fleet = *channel.fleet;
        for (StationId id = 0; id < fleet.names().size(); ++id) {
            if (const StationState& station = fleet.station(id);
                station.source == source.id && !fleet.isForgotten(id)) {
                ++stations;
                if (station.gaps.count > 0) {
                    gaps.push_back(station.gaps.seconds);
                }
            }
        }
    }
    const double rounds = static_cast<double>(watched.heard) / std::max(stations, 1.0);
    if (rounds < 3) {
        return Duration::max();
    }
    double seconds = toSeconds(elapsed(watched.firstHeard, watched.lastHeard)) / (rounds - 1);
    // Data that is up to date goes on at its own pace, however fast its backlog came. That is a median, since a clock
    // that was set gives its station a gap of years.
    if (!gaps.empty()) {
        const auto median = gaps.begin() + (std::ssize(gaps) - 1) / 2;
        std::ranges::nth_element(gaps, median);
        if (toSeconds(elapsed(*fleets.clock(), utcNow)) < gapsOfQuiet * *median) {
            seconds = std::max(seconds, *median);
        }
    }
    seconds = std::min(seconds, toSeconds(Duration::max() / 2));
    return std::max(std::chrono::ceil<Duration>(std::chrono::duration<double>(seconds)),
                    source.spec.every.value_or(Duration()));
}

} // namespace tidemark
