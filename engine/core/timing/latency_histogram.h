#pragma once

#include "engine/core/time.h"

#include <memory>
#include <vector>

namespace tidemark {

struct LatencySummary {
    std::uint64_t count = 0;
    double p50Us = 0;
    double p99Us = 0;
    double maxUs = 0;
};

struct LatencyBin {
    double upToUs = 0;
    std::uint64_t count = 0;
};

/// The bins that are not empty, in rising order.
using LatencyBins = std::vector<LatencyBin>;

/// Its size is fixed. Percentiles are at most 1% too high between 100 ns and a day, and the maximum is exact.
class LatencyHistogram {
public:
    LatencyHistogram();
    LatencyHistogram(const LatencyHistogram&) = delete;
    LatencyHistogram& operator=(const LatencyHistogram&) = delete;
    ~LatencyHistogram();

    void add(Duration latency, std::uint64_t count = 1);
    void add(const LatencyHistogram& other);
    void add(const LatencyBins& bins, double maxUs);
    void clear();

    LatencyBins bins() const;
    LatencySummary summary() const { return summary(bins()); }
    /// For a caller who has the bins already.
    LatencySummary summary(const LatencyBins& filled) const;

private:
    struct Bins;

    std::unique_ptr<Bins> m_bins;
    std::uint64_t m_count = 0;
    double m_maxUs = 0;
};

/// The latency that `fraction` of those in the bins do not exceed.
double percentileUs(const LatencyBins& bins, const LatencySummary& summary, double fraction);

} // namespace tidemark
