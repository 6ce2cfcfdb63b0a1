#include "tests/support/oracle.h"

#include <algorithm>

namespace tidemark::test {

std::vector<Entry> Oracle::entries() const
{
    std::vector<Entry> entries;
    for (const auto& [station, readings] : m_stations) {
        for (const float value : readings) {
            entries.push_back({value == 0 ? 0.0 : widened(value), station});
        }
    }
    std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
        return a.value != b.value ? a.value < b.value : a.station < b.station;
    });
    return entries;
}

std::vector<float> Oracle::quantiles(const std::vector<Entry>& entries, const Quantiles& levels)
{
    std::vector<float> values;
    const std::uint64_t n = entries.size();
    for (std::size_t q = 0; n > 0 && q < levels.size(); ++q) {
        values.push_back(narrowed(entries[std::min(n - 1, levels.level(q) * n / Quantiles::whole)].value));
    }
    return values;
}

} // namespace tidemark::test
