#include "engine/bench/method.h"

#include <algorithm>

namespace tidemark {
namespace {

class StdMerge final : public Baseline {
public:
    StdMerge(const Workload& workload, const Quantiles& quantiles) : Baseline(quantiles)
    {
        for (const Entry& entry : startingEntries(workload)) {
            m_held.push_back({narrowed(entry.value), entry.station});
        }
    }

private:
    struct Held {
        float value = 0;
        StationId station = 0;
    };

    std::uint32_t update(StationId station, std::span<const float> readings, std::span<float> values) override
    {
        m_fresh.clear();
        for (const float value : readings) {
            m_fresh.push_back({value, station});
        }
        std::erase_if(m_held, [station](const Held& entry) { return entry.station == station; });
        m_merged.resize(m_held.size() + m_fresh.size());
        std::ranges::merge(m_held, m_fresh, m_merged.begin(), {}, &Held::value, &Held::value);
        m_held.swap(m_merged);

        const auto held = static_cast<std::uint32_t>(m_held.size());
        for (std::size_t q = 0; held > 0 && q < values.size(); ++q) {
            values[q] = m_held[quantiles().rank(q, held)].value;
        }
        return held;
    }

    std::vector<Held> m_held;
    std::vector<Held> m_fresh;
    std::vector<Held> m_merged;
};

} // namespace

std::unique_ptr<Method> createStdMerge(const Workload& workload, const Quantiles& quantiles)
{
    return std::make_unique<StdMerge>(workload, quantiles);
}

} // namespace tidemark
