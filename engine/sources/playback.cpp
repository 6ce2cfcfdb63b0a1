#include "playback.h"

#include "input_error.h"

#include <fmt/format.h>

#include <queue>

namespace tidemark {
namespace {

struct Pending {
    UpdateStream::Upcoming update;
    std::size_t stream = 0;

    bool operator>(const Pending& other) const
    {
        return std::pair(update.time, stream) > std::pair(other.update.time, other.stream);
    }
};

/// Translates a stream's numbers for its stations into the output's.
class StationMap {
public:
    StationId operator()(StationId own, const UpdateStream& stream, SourceOutput& output)
    {
        if (own >= m_ids.size()) {
            m_ids.resize(own + 1, maxStations);
        }
        if (m_ids[own] == maxStations) {
            m_ids[own] = output.station(stream.stationName(own));
        }
        return m_ids[own];
    }

private:
    std::vector<StationId> m_ids;
};

} // namespace

SourceInfo Playback::openAll(InputLog& log)
{
    SourceInfo all{{}, 0, 0, {}};
    for (const std::unique_ptr<UpdateStream>& stream : m_streams) {
        const SourceInfo info = stream->open(log);
        if (all.layout.format.empty()) {
            all.layout = info.layout;
        } else if (all.layout.unit != info.layout.unit) {
            all.layout.unit.clear();
        }
        all.naturalSpeed = std::max(all.naturalSpeed, info.naturalSpeed);
        all.totalUpdates = all.totalUpdates && info.totalUpdates ? std::optional(*all.totalUpdates + *info.totalUpdates)
                                                                 : std::nullopt;
        if (info.span) {
            all.span = all.span ? TimeSpan{std::min(all.span->first, info.span->first),
                                           std::max(all.span->last, info.span->last)}
                                : info.span;
        }
    }
    if (all.span) {
        constexpr double secondsToWatch = 60;
        const double seconds = toSeconds(elapsed(all.span->first, all.span->last));
        all.naturalSpeed = seconds > 0 ? seconds / secondsToWatch : 1;
    }
    return all;
}

void Playback::run(SourceOutput& output)
{
    const SourceInfo info = openAll(output);
    if (output.stopping()) {
        return;
    }
    output.opened(info);
    if (info.totalUpdates == 0U) {
        throw InputError(fmt::format("{}: nothing usable: no row has a reading in {}", m_title,
                                     fmt::join(info.layout.values, ", ")));
    }

    std::priority_queue<Pending, std::vector<Pending>, std::greater<>> queue;
    const auto advance = [&](std::size_t stream) {
        if (const std::optional<UpdateStream::Upcoming> update = m_streams[stream]->next()) {
            queue.push({*update, stream});
        }
    };
    for (std::size_t stream = 0; stream < m_streams.size(); ++stream) {
        advance(stream);
    }
    std::vector<StationMap> stations(m_streams.size());
    while (!queue.empty()) {
        const auto [update, which] = queue.top();
        queue.pop();
        UpdateStream& stream = *m_streams[which];
        if (!output.send(stations[which](update.station, stream, output), update.time, update.count,
                         [&stream](std::span<float> readings) { stream.read(readings); })) {
            return;
        }
        advance(which);
    }
}

} // namespace tidemark
