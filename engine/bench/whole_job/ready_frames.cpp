#include "engine/bench/whole_job/ready_frames.h"

#include "engine/formats/wire/frame.h"

#include <cstring>

namespace tidemark {

ReadyFrames::ReadyFrames(const Workload& workload, std::size_t share, std::size_t shares, std::optional<Time> origin,
                         Numbering numbering)
    : m_wholeCycle(workload.cycle.size()), m_origin(origin)
{
    std::uint64_t number = 0;
    const auto encode = [&](std::span<const UpdateHeader> updates) {
        for (const UpdateHeader& update : updates) {
            const bool isSeries = numbering == Numbering::Series;
            const WorkloadSeries series =
                isSeries ? WorkloadSeries::ofNumber(update.station) : WorkloadSeries{update.station};
            if (series.station % shares == share) {
                const std::size_t begin = m_bytes.size();
                const std::string variable = isSeries ? std::to_string(series.variable) : "";
                const std::string group = isSeries ? std::to_string(series.group()) : "";
                appendFrame(m_bytes, std::to_string(series.station), origin, workload.batch({}).readingsOf(update),
                            false, {.variable = variable, .group = group});
                m_frames.push_back({begin, m_bytes.size(), number});
            }
            ++number;
        }
    };
    encode(workload.start);
    m_inStart = m_frames.size();
    encode(workload.cycle);
}

std::string_view ReadyFrames::take(std::uint64_t mostFrames, std::size_t mostBytes)
{
    constexpr auto nanosecondsApart = static_cast<std::int64_t>(1e9 / standardRate);
    const std::size_t first = m_next;
    const std::size_t begin = m_frames[first].begin;
    do {
        Frame& frame = m_frames[m_next++];
        if (m_origin) {
            const std::int64_t stamp =
                m_origin->time_since_epoch().count() + static_cast<std::int64_t>(frame.number) * nanosecondsApart;
            std::memcpy(&m_bytes[frame.begin + offsetof(FrameHeader, nanoseconds)], &stamp, sizeof stamp);
        }
        frame.number += m_wholeCycle;
    } while (m_next < m_frames.size() && m_next - first < mostFrames && m_frames[m_next].end - begin <= mostBytes);
    const std::size_t end = m_frames[m_next - 1].end;
    m_taken += m_next - first;
    m_next = m_next == m_frames.size() ? m_inStart : m_next;
    return std::string_view(m_bytes).substr(begin, end - begin);
}

} // namespace tidemark
