#include "playback.h"

#include "input_error.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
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

/// Sets the pace at which playing takes a minute, and no silence takes more than a small share of it.
void paceForAMinute(const std::vector<Time>& landmarks, SourceInfo& info)
{
    std::vector<double> gaps;
    for (std::size_t i = 1; i < landmarks.size(); ++i) {
        if (landmarks[i] > landmarks[i - 1]) {
            gaps.push_back(toSeconds(elapsed(landmarks[i - 1], landmarks[i])));
        }
    }
    if (gaps.empty()) {
        info.naturalSpeed = 1;
        return;
    }
    const double share = std::max(1.0 / 30, 3.0 / static_cast<double>(gaps.size()));
    // Cutting silences shortens the whole and so the share, until the two settle.
    double longest = toSeconds(Duration::max() / 2);
    double total = 0;
    for (int round = 0; round < 100; ++round) {
        total = std::transform_reduce(gaps.begin(), gaps.end(), 0.0, std::plus(),
                                      [&](double gap) { return std::min(gap, longest); });
        longest = std::min(longest, total * share);
    }
    info.naturalSpeed = total / 60;
    info.longestSilence = std::chrono::ceil<Duration>(std::chrono::duration<double>(longest));
}

} // namespace

SourceInfo Playback::openAll(InputLog& log)
{
    SourceInfo all;
    all.naturalSpeed = 0;
    all.totalUpdates = 0;
    std::vector<Time> landmarks;
    for (const std::unique_ptr<UpdateStream>& stream : m_streams) {
        const SourceInfo info = stream->open(log);
        if (all.layout.format.empty()) {
            all.layout = info.layout;
        } else if (!std::ranges::equal(all.layout.values, info.layout.values, sameQuantity)) {
            log.note(fmt::format(R"(the inputs' readings are in different columns, "{}" and "{}", and share one index)",
                                 fmt::join(all.layout.values, ","), fmt::join(info.layout.values, ",")));
        }
        if (all.layout.unit != info.layout.unit) {
            all.layout.unit.clear();
        }
        all.naturalSpeed = std::max(all.naturalSpeed, info.naturalSpeed);
        all.totalUpdates = all.totalUpdates && info.totalUpdates ? std::optional(*all.totalUpdates + *info.totalUpdates)
                                                                 : std::nullopt;
        std::ranges::copy(stream->landmarks(), std::back_inserter(landmarks));
    }
    if (!landmarks.empty()) {
        std::ranges::sort(landmarks);
        all.span = {landmarks.front(), landmarks.back()};
        paceForAMinute(landmarks, all);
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
        throw InputError(fmt::format("{}: nothing usable: no good row has a reading in {}", m_title,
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
