#pragma once

#include "engine/core/clock.h"
#include "engine/core/readings.h"
#include "engine/core/time.h"

#include <algorithm>
#include <span>
#include <vector>

namespace tidemark {

/// Values over data time, in a bounded number of buckets. Each bucket keeps its extremes, so no spike is lost.
/// When it is full, buckets double in width; once it covers ten minutes of real time, the oldest are dropped instead.
class Timeline {
public:
    /// NaN stands for no value.
    struct Sample {
        double low = 0;
        double high = 0;
        double last = 0;

        /// Widens each distinct reading once.
        template <class Number>
        static Sample of(Number low, Number high, Number last)
        {
            const double wideLast = widened(last);
            return {low == last ? wideLast : widened(low), high == last ? wideLast : widened(high), wideLast};
        }
    };

    struct Bucket {
        Time first;
        Time last;
        Instant opened;
    };

    /// One value for each channel. A value that is not finite counts as missing.
    struct Row {
        Time time;
        Readings values;
    };

    Timeline() = default;
    Timeline(std::size_t channels, std::size_t capacity) : m_channels(channels), m_capacity(capacity) {}

    /// One sample for each channel. A time before the latest one discards what lies after it.
    void add(Time time, std::span<const Sample> samples, Instant now);
    /// The same as adding each row in turn, but much faster where many rows fall into one bucket. All have one width.
    void addRows(std::span<const Row> rows, Instant now);

    std::size_t channels() const { return m_channels; }
    std::size_t capacity() const { return m_capacity; }
    /// If the capacity grows, values added from now on are kept in narrower buckets.
    void setCapacity(std::size_t capacity, Instant now);
    /// The memory that it takes, which grows with its buckets.
    std::size_t bytes() const { return m_buckets.capacity() * sizeof(Bucket) + m_samples.capacity() * sizeof(Sample); }
    const std::vector<Bucket>& buckets() const { return m_buckets; }
    const Sample& sample(std::size_t bucket, std::size_t channel) const
    {
        return m_samples[bucket * m_channels + channel];
    }

private:
    bool sameBucket(Time a, Time b) const;
    std::size_t rowsForLatestBucket(std::span<const Row> rows) const;
    void mergeInto(std::size_t bucket, Time last, std::span<const Sample> samples);
    void resize(std::size_t buckets);
    int narrowestMerge() const;
    void makeRoom(Instant now);

    std::size_t m_channels = 0;
    std::size_t m_capacity = 0;
    /// Buckets are 2^m_widthBits nanoseconds wide. Empty buckets are not stored.
    int m_widthBits = 0;
    std::vector<Bucket> m_buckets;
    std::vector<Sample> m_samples;
};

/// A timeline's capacity when memory has room for only one in `thinning` of its buckets.
constexpr std::size_t thinned(std::size_t buckets, std::size_t thinning)
{
    constexpr std::size_t fewestBuckets = 16;
    return std::max(buckets / thinning, fewestBuckets);
}

} // namespace tidemark
