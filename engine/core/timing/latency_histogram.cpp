#include "engine/core/timing/latency_histogram.h"

#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/histogram.hpp>
#include <boost/histogram/storage_adaptor.hpp>

#include <algorithm>

namespace tidemark {

namespace bh = boost::histogram;

struct LatencyHistogram::Bins {
    using Axis = bh::axis::regular<double, bh::axis::transform::log>;
    static constexpr double lowestUs = 0.1;
    static constexpr double highestUs = 1e11;
    static constexpr int size = 2800;

    bh::histogram<std::tuple<Axis>, bh::dense_storage<std::uint64_t>> counts{
        std::tuple(Axis(size, lowestUs, highestUs))};
};

LatencyHistogram::LatencyHistogram() : m_bins(std::make_unique<Bins>()) {}
LatencyHistogram::~LatencyHistogram() = default;

void LatencyHistogram::add(Duration latency, std::uint64_t count)
{
    const double us = std::chrono::duration<double, std::micro>(latency).count();
    m_bins->counts(std::max(us, Bins::lowestUs * 1.001), bh::weight(count));
    m_maxUs = std::max(m_maxUs, us);
    m_count += count;
}

void LatencyHistogram::add(const LatencyHistogram& other)
{
    m_bins->counts += other.m_bins->counts;
    m_maxUs = std::max(m_maxUs, other.m_maxUs);
    m_count += other.m_count;
}

void LatencyHistogram::clear()
{
    m_bins->counts.reset();
    m_count = 0;
    m_maxUs = 0;
}

void LatencyHistogram::add(const LatencyBins& bins, double maxUs)
{
    for (const LatencyBin& bin : bins) {
        m_bins->counts(std::max(bin.upToUs * 0.995, Bins::lowestUs * 1.001),
                       bh::weight(bin.count)); // The middle of the bin.
        m_count += bin.count;
    }
    m_maxUs = std::max(m_maxUs, maxUs);
}

LatencyBins LatencyHistogram::bins() const
{
    LatencyBins filled;
    int bin = -1; // The first count is of values below the axis.
    for (const std::uint64_t count : m_bins->counts) {
        if (count > 0) {
            filled.push_back({m_bins->counts.axis().value(bin + 1), count});
        }
        ++bin;
    }
    return filled;
}

LatencySummary LatencyHistogram::summary(const LatencyBins& filled) const
{
    LatencySummary all{m_count, 0, 0, m_maxUs};
    all.p50Us = percentileUs(filled, all, 0.5);
    all.p99Us = percentileUs(filled, all, 0.99);
    return all;
}

double percentileUs(const LatencyBins& bins, const LatencySummary& summary, double fraction)
{
    const auto rank = static_cast<std::uint64_t>(fraction * static_cast<double>(summary.count));
    std::uint64_t seen = 0;
    for (const LatencyBin& bin : bins) {
        seen += bin.count;
        if (seen > rank) {
            return std::min(bin.upToUs, summary.maxUs);
        }
    }
    return summary.maxUs;
}

} // namespace tidemark
