#include "engine/bench/method.h"

#include <algorithm>

namespace tidemark {
namespace {

class StdMerge final : public Baseline {
public:
    StdMerge(const Workload& workload, const Quantiles& quantiles)
        : Baseline(quantiles), m_held(startingEntries(workload))
    {
    }

private:
    std::uint32_t update(StationId station, std::span<const float> readings, std::span<float> values) override
    {
        m_fresh.clear();
        for (const float value : readings) {
            m_fresh.push_back({value, station});
        }
        std::erase_if(m_held, [station](const Entry& entry) { return entry.station == station; });
        m_merged.resize(m_held.size() + m_fresh.size());
        std::ranges::merge(m_held, m_fresh, m_merged.begin(), {}, &Entry::value, &Entry::value);
        m_held.swap(m_merged);

        const auto held = static_cast<std::uint32_t>(m_held.size());
        for (std::size_t q = 0; held > 0 && q < values.size(); ++q) {
            values[q] = m_held[quantiles().rank(q, held)].value;
        }
        return held;
    }

    std::vector<Entry> m_held;
    std::vector<Entry> m_fresh;
    std::vector<Entry> m_merged;
};

} // namespace

std::unique_ptr<Method> createStdMerge(const Workload& workload, const Quantiles& quantiles)
{
    return std::make_unique<StdMerge>(workload, quantiles);
}

} // namespace tidemark
