#include "engine/history/waterfall.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tidemark {
namespace {

using Column = std::array<Timeline::Sample, Waterfall::mostChannels>;

constexpr Timeline::Sample nothing = {NAN, NAN, NAN};

template <class Number>
Timeline::Sample cellOf(std::span<const Number> readings)
{
    if (readings.empty()) {
        return nothing;
    }
    Number low = readings.front();
    Number high = low;
    for (const Number reading : readings) {
        low = std::min(low, reading);
        high = std::max(high, reading);
    }
    return Timeline::Sample::of(low, high, readings.back());
}

} // namespace

void Waterfall::add(Time time, Readings readings, Instant now)
{
    m_longest = std::max(m_longest, readings.size());
    if (m_cells.channels() == 0 || m_longest > m_cells.channels() * m_stride) {
        widen(std::bit_ceil(m_longest));
    }
    Column column;
    readings.visit([&](auto all) {
        for (std::size_t channel = 0; channel < m_cells.channels(); ++channel) {
            const std::size_t first = std::min(channel * m_stride, all.size());
            column[channel] = cellOf(all.subspan(first, std::min(m_stride, all.size() - first)));
        }
    });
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
