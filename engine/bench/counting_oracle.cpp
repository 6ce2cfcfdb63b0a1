#include "counting_oracle.h"

#include <algorithm>
#include <limits>

namespace tidemark {
namespace {

/// A multiset of readings: unsorted bins of equal width, and a count for each group of bins.
class BinnedReadings {
public:
    BinnedReadings(double low, double high) : m_low(low), m_binsPerUnit(high > low ? (binCount - 1) / (high - low) : 0)
    {
    }

    void insert(float value)
    {
        const std::size_t bin = binOf(value);
        m_bins[bin].push_back(value);
        ++m_groups[bin / groupSize];
        ++m_size;
    }

    void erase(float value)
    {
        const std::size_t bin = binOf(value);
        *std::ranges::find(m_bins[bin], value) = m_bins[bin].back();
        m_bins[bin].pop_back();
        --m_groups[bin / groupSize];
        --m_size;
    }

    float atRank(std::size_t rank)
    {
        std::size_t bin = 0;
        for (; rank >= m_groups[bin / groupSize]; bin += groupSize) {
            rank -= m_groups[bin / groupSize];
        }
        for (; rank >= m_bins[bin].size(); ++bin) {
            rank -= m_bins[bin].size();
        }
        std::ranges::sort(m_bins[bin]);
        return m_bins[bin][rank];
    }

    std::uint32_t size() const { return m_size; }

private:
    static constexpr std::size_t groupSize = 256;
    static constexpr std::size_t binCount = groupSize * groupSize;

    std::size_t binOf(float value) const { return static_cast<std::size_t>((value - m_low) * m_binsPerUnit); }

    double m_low;
    double m_binsPerUnit;
    std::vector<std::vector<float>> m_bins = std::vector<std::vector<float>>(binCount);
    std::vector<std::size_t> m_groups = std::vector<std::size_t>(groupSize);
    std::uint32_t m_size = 0;
};

} // namespace

Results expectedResults(const Workload& workload, const Quantiles& quantiles)
{
    const auto range =
        workload.readings.empty() ? std::ranges::minmax_result<float>{} : std::ranges::minmax(workload.readings);
    BinnedReadings held(range.min, range.max);
    std::vector<std::span<const float>> current(workload.stations);
    const auto apply = [&](const UpdateHeader& update) {
        std::ranges::for_each(current[update.station], [&](float value) { held.erase(value); });
        current[update.station] = workload.batch({}).readingsOf(update);
        std::ranges::for_each(current[update.station], [&](float value) { held.insert(value); });
    };
    std::ranges::for_each(workload.start, apply);

    Results results{{}, {}, quantiles.size()};
    for (const UpdateHeader& update : workload.cycle) {
        apply(update);
        results.counts.push_back(held.size());
        for (std::size_t q = 0; q < quantiles.size(); ++q) {
            results.values.push_back(held.size() == 0 ? std::numeric_limits<float>::quiet_NaN()
                                                      : held.atRank(quantiles.rank(q, held.size())));
        }
    }
    return results;
}

} // namespace tidemark
