#include "engine/history/waterfall.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tidemark {
namespace {

using Column = std::array<Timeline::Sample, Waterfall::mostChannels>;

constexpr Timeline::Sample nothing = {NAN, NAN, NAN};

} // namespace

void Waterfall::add(Time time, std::span<const float> readings, Instant now)
{
    m_longest = std::max(m_longest, readings.size());
    if (m_cells.channels() == 0 || m_longest > m_cells.channels() * m_stride) {
        widen(std::bit_ceil(m_longest));
    }
    Column column;
    for (std::size_t channel = 0; channel < m_cells.channels(); ++channel) {
        const std::size_t first = channel * m_stride;
        Timeline::Sample cell =
            first < readings.size() ? Timeline::Sample{readings[first], readings[first], 0} : nothing;
        for (std::size_t i = first; i < std::min(first + m_stride, readings.size()); ++i) {
            cell = {std::min(cell.low, readings[i]), std::max(cell.high, readings[i]), readings[i]};
        }
        column[channel] = cell;
    }
    m_cells.add(time, std::span(column).first(m_cells.channels()), now);
}

/// `readings` is a power of two, so this runs at most twenty times, and each new channel joins whole old channels.
void Waterfall::widen(std::size_t readings)
{
    const std::size_t channels = std::min(readings, mostChannels);
    const std::size_t joined = readings / channels / m_stride;
    Timeline wider(channels, mostBuckets);
    for (std::size_t bucket = 0; bucket < m_cells.buckets().size(); ++bucket) {
        Column column;
        column.fill(nothing);
        for (std::size_t channel = 0; channel < m_cells.channels(); ++channel) {
            const Timeline::Sample& old = m_cells.sample(bucket, channel);
            Timeline::Sample& into = column[channel / joined];
            into = {std::fmin(into.low, old.low), std::fmax(into.high, old.high), old.last};
        }
        wider.add(m_cells.buckets()[bucket].first, std::span(column).first(channels), m_cells.buckets()[bucket].opened);
    }
    m_cells = std::move(wider);
    m_stride *= joined;
}

} // namespace tidemark
