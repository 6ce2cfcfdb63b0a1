#include "engine/index/cpu/sort_readings.h"

#include "engine/index/cpu/sorting.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t mostParts = 32;
constexpr std::size_t shortestPart = 16'384;
constexpr std::size_t samplesPerPart = 32;

/// Ranges of values that each hold about the same number of the given readings. `count` must be a power of two.
template <class Number>
class ValueRanges {
public:
    using ValueKey = ValueKeyOf<KeyOf<Number>>;

    ValueRanges(std::span<const Number> readings, std::size_t count) : m_count(count)
    {
        std::array<ValueKey, mostParts * samplesPerPart> room{};
        const auto samples = std::span(room).first(count * samplesPerPart);
        for (std::size_t i = 0; i < samples.size(); ++i) {
            samples[i] = valueKeyOfReading(readings[i * (readings.size() - 1) / samples.size()]);
        }
        sortAscending(samples);
        for (std::size_t range = 1; range < count; ++range) {
            m_starts[range] = samples[range * samplesPerPart];
        }
    }

    std::size_t rangeOf(ValueKey value) const
    {
        std::size_t range = 0;
        for (std::size_t half = m_count / 2; half > 0; half /= 2) {
            range += half * static_cast<std::size_t>(m_starts[range + half] <= value);
        }
        return range;
    }

private:
    std::size_t m_count;
    std::array<ValueKey, mostParts> m_starts{};
};

} // namespace

template <class Number>
void sortReadings(std::span<const Number> readings, std::span<ValueKeyOf<KeyOf<Number>>> run)
{
    std::ranges::transform(readings, run.begin(), valueKeyOfReading<Number>);
    sortAscending(run);
}

/// A sample sort: each task distributes its share of the readings into ranges of values, and then each range is sorted.
template <class Number>
void sortReadings(std::span<const Number> readings, std::span<ValueKeyOf<KeyOf<Number>>> run, Workers& workers)
{
    const std::size_t count = readings.size();
    const std::size_t parts = std::bit_floor(std::min(workers.tasks(count, shortestPart), mostParts));
    // Distributing costs about as much as the sort itself, so two threads gain nothing.
    if (parts < 4 || workers.threads() < 3) {
        sortReadings(readings, run);
        return;
    }

    using ValueKey = ValueKeyOf<KeyOf<Number>>;
    const ValueRanges<Number> ranges(readings, parts);
    using ByRange = std::array<std::uint32_t, mostParts>;
    alignas(64) std::array<ByRange, mostParts> places{};
    const auto forEachReading = [&](const auto& visit) {
        workers.forEach(parts, count, [&](std::size_t share) {
            for (std::size_t i = count * share / parts, end = count * (share + 1) / parts; i < end; ++i) {
                const ValueKey value = valueKeyOfReading(readings[i]);
                visit(places[share][ranges.rangeOf(value)], value);
            }
        });
    };

    forEachReading([](std::uint32_t& seen, ValueKey /*value*/) { ++seen; });
    std::array<std::uint32_t, mostParts + 1> starts{};
    for (std::size_t range = 0; range < parts; ++range) {
        std::uint32_t next = starts[range];
        for (ByRange& share : std::span(places).first(parts)) {
            next += std::exchange(share[range], next);
        }
        starts[range + 1] = next;
    }
    forEachReading([run](std::uint32_t& place, ValueKey value) { run[place++] = value; });
    workers.forEach(parts, count, [&](std::size_t range) {
        sortAscending(run.subspan(starts[range], starts[range + 1] - starts[range]));
    });
}

template void sortReadings(std::span<const float>, std::span<std::uint32_t>);
template void sortReadings(std::span<const double>, std::span<std::uint64_t>);
template void sortReadings(std::span<const float>, std::span<std::uint32_t>, Workers&);
template void sortReadings(std::span<const double>, std::span<std::uint64_t>, Workers&);

} // namespace tidemark
