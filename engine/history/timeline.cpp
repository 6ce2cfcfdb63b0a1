#include "engine/history/timeline.h"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tidemark {
namespace {

template <class Number>
Timeline::Sample sampleOf(std::span<const Timeline::Row> rows, std::size_t channel)
{
    Number low = std::numeric_limits<Number>::infinity();
    Number high = -low;
    for (const Timeline::Row& row : rows) {
        if (const Number value = row.values.as<Number>()[channel]; std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    const Number last = rows.back().values.as<Number>()[channel];
    return low > high ? Timeline::Sample{NAN, NAN, NAN}
                      : Timeline::Sample::of<Number>(low, high, std::isfinite(last) ? last : NAN);
}

} // namespace

bool Timeline::sameBucket(Time a, Time b) const
{
    return a.time_since_epoch().count() >> m_widthBits == b.time_since_epoch().count() >> m_widthBits;
}

void Timeline::mergeInto(std::size_t bucket, Time last, std::span<const Sample> samples)
{
    m_buckets[bucket].last = last;
    for (std::size_t channel = 0; channel < m_channels; ++channel) {
        Sample& into = m_samples[bucket * m_channels + channel];
        const Sample& next = samples[channel];
        // std::min and std::max return their first argument if the second is NaN.
        into = std::isnan(into.low) ? next
                                    : Sample{std::min(into.low, next.low), std::max(into.high, next.high), next.last};
    }
}

void Timeline::resize(std::size_t buckets)
{
    m_buckets.resize(buckets);
    m_samples.resize(buckets * m_channels);
}

void Timeline::add(Time time, std::span<const Sample> samples, Instant now)
{
    if (!m_buckets.empty() && time < m_buckets.back().last) {
        resize(std::ranges::upper_bound(m_buckets, time, {}, &Bucket::last) - m_buckets.begin());
    }
    if (m_buckets.empty()) {
        m_widthBits = 0;
    } else if (sameBucket(time, m_buckets.back().last)) {
        mergeInto(m_buckets.size() - 1, time, samples);
        return;
    }
    if (m_buckets.size() == m_buckets.capacity()) { // Left to themselves, the vectors would grow past the capacity.
        const std::size_t room = std::min(2 * m_buckets.size() + 1, m_capacity);
        m_buckets.reserve(room);
        m_samples.reserve(room * m_channels);
    }
    m_buckets.push_back({time, time, now});
    m_samples.insert(m_samples.end(), samples.begin(), samples.end());
    if (m_buckets.size() >= m_capacity) {
        makeRoom(now);
    }
}

/// Counts the leading rows that are in time order and fall into the latest bucket.
std::size_t Timeline::rowsForLatestBucket(std::span<const Row> rows) const
{
    if (m_buckets.empty()) {
        return 0;
    }
    std::size_t count = 0;
    for (Time latest = m_buckets.back().last;
         count < rows.size() && rows[count].time >= latest && sameBucket(rows[count].time, latest); ++count) {
        latest = rows[count].time;
    }
    return count;
}

void Timeline::addRows(std::span<const Row> rows, Instant now)
{
    boost::container::small_vector<Sample, 16> samples(m_channels);
    while (!rows.empty()) {
        // A row that opens a bucket is added alone, since a new bucket may change the width of all buckets.
        const std::span<const Row> run = rows.first(std::max<std::size_t>(rowsForLatestBucket(rows), 1));
        for (std::size_t channel = 0; channel < m_channels; ++channel) {
            samples[channel] =
                run.front().values.isWide() ? sampleOf<double>(run, channel) : sampleOf<float>(run, channel);
        }
        add(run.back().time, {samples.data(), samples.size()}, now);
        rows = rows.subspan(run.size());
    }
}

void Timeline::setCapacity(std::size_t capacity, Instant now)
{
    m_widthBits = capacity > m_capacity ? 0 : m_widthBits;
    m_capacity = capacity;
    if (m_buckets.size() >= m_capacity) {
        makeRoom(now);
    }
    m_buckets.shrink_to_fit();
    m_samples.shrink_to_fit();
}

/// The least width, in bits, at which two of the buckets become one.
int Timeline::narrowestMerge() const
{
    int bits = 63;
    for (std::size_t i = 1; i < m_buckets.size(); ++i) {
        const auto differing = static_cast<std::uint64_t>(m_buckets[i - 1].last.time_since_epoch().count() ^
                                                          m_buckets[i].first.time_since_epoch().count());
        bits = std::min(bits, static_cast<int>(std::bit_width(differing)));
    }
    return bits;
}

void Timeline::makeRoom(Instant now)
{
    const std::size_t target = m_capacity - m_capacity / 16;
    if (now - m_buckets.front().opened > std::chrono::minutes(10)) {
        const auto dropped = static_cast<std::ptrdiff_t>(m_buckets.size() - target);
        m_buckets.erase(m_buckets.begin(), m_buckets.begin() + dropped);
        m_samples.erase(m_samples.begin(), m_samples.begin() + dropped * static_cast<std::ptrdiff_t>(m_channels));
    }
    while (m_buckets.size() > target) {
        m_widthBits = narrowestMerge();
        std::size_t kept = 1;
        for (std::size_t i = 1; i < m_buckets.size(); ++i) {
            const auto samples = std::span(m_samples).subspan(i * m_channels, m_channels);
            if (sameBucket(m_buckets[i].first, m_buckets[kept - 1].last)) {
                mergeInto(kept - 1, m_buckets[i].last, samples);
            } else if (kept++ != i) {
                m_buckets[kept - 1] = m_buckets[i];
                std::ranges::copy(samples, &m_samples[(kept - 1) * m_channels]);
            }
        }
        resize(kept);
    }
}

} // namespace tidemark
