#pragma once

#include "timestamp.h"

#include <memory>

namespace tidemark {

struct LatencySummary {
    std::uint64_t count = 0;
    double p50Us = 0;
    double p99Us = 0;
    double maxUs = 0;
};

/// Of fixed size. Percentiles err upwards, by at most 1% between 100 ns and a day; the maximum is exact.
class LatencyHistogram {
public:
    LatencyHistogram();
    LatencyHistogram(const LatencyHistogram&) = delete;
    LatencyHistogram& operator=(const LatencyHistogram&) = delete;
    ~LatencyHistogram();

    void add(Duration latency);
    void add(const LatencyHistogram& other);
    void clear();

    LatencySummary summary() const;

private:
    struct Bins;

    double percentileUs(double fraction) const;

    std::unique_ptr<Bins> m_bins;
    std::uint64_t m_count = 0;
    double m_maxUs = 0;
};

} // namespace tidemark
