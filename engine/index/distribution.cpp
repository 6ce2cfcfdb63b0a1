#include "engine/index/distribution.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

/// The width of a bin: 1, 2, 5 or 10 times a power of ten, so that the bins stay in place while the readings change a
/// little.
struct BinWidth {
    explicit BinWidth(long double least) : exponent(static_cast<int>(std::floor(std::log10(least))))
    {
        const long double scaled = least / std::pow(10.0L, exponent);
        factor = scaled <= 1 ? 1 : (scaled <= 2 ? 2 : (scaled <= 5 ? 5 : 10));
    }

    /// Goes through text, so that an edge equals the reading that is written the same. 3 * 0.1 is not 0.3.
    double times(std::int64_t multiple) const
    {
        std::array<char, 32> text{};
        const char* const end = fmt::format_to(text.data(), FMT_COMPILE("{}e{}"), multiple * factor, exponent);
        double edge = 0;
        fast_float::from_chars(text.data(), end, edge);
        return edge;
    }

    int exponent;
    int factor = 1;
};

/// Long doubles have the range for the distance between any two readings.
std::vector<double> edgesFor(std::span<const double> sorted, std::uint32_t held, Width width)
{
    const long double lowPart = sorted[sorted.size() / 50];
    const long double highPart = sorted[sorted.size() - 1 - sorted.size() / 50];
    const long double reach = highPart > lowPart ? highPart - lowPart : HUGE_VALL;
    const long double low = std::max<long double>(sorted.front(), lowPart - reach);
    const long double high = std::min<long double>(sorted.back(), highPart + reach);
    const double bins = std::clamp(2.5 * std::sqrt(held), 10.0, 150.0);
    const long double magnitude = std::max(std::abs(low), std::abs(high));
    const long double narrowest =
        width == Width::Wide ? std::max(magnitude * 1e-13L, 1e-300L) : std::max(magnitude * 1e-6L, 1e-37L);
    const BinWidth bin(high > low ? std::max((high - low) / bins, narrowest) : std::max(magnitude / 100, 0.01L));

    constexpr double largest = std::numeric_limits<double>::max();
    std::vector<double> edges;
    for (auto multiple = static_cast<std::int64_t>(std::floor(low / bin.times(1))) - 1;
         edges.empty() || (edges.back() <= high && edges.back() < largest); ++multiple) {
        const double edge = std::clamp(bin.times(multiple), -largest, largest);
        if (edge <= low && edge < largest) {
            edges.clear();
        }
        edges.push_back(edge);
    }
    return edges;
}

Distribution sampled(std::uint32_t held, Width width, const auto& valuesAt, const auto& countBelow)
{
    Distribution shape;
    shape.held = held;
    if (shape.held == 0) {
        return shape;
    }
    shape.sorted.resize(std::min(shape.held, Distribution::mostPoints));
    std::vector<std::uint32_t> ranks(shape.sorted.size());
    for (std::size_t point = 0; point < ranks.size(); ++point) {
        ranks[point] = shape.rankOfPoint(point);
    }
    shape.sorted = valuesAt(ranks);
    shape.edges = edgesFor(shape.sorted, shape.held, width);
    shape.below = countBelow(shape.edges);
    return shape;
}

} // namespace

std::uint32_t Distribution::rankOfPoint(std::size_t point) const
{
    return sorted.size() < 2 ? 0 : static_cast<std::uint32_t>(point * (held - 1) / (sorted.size() - 1));
}

Distribution distributionOf(SortedIndex& index)
{
    return sampled(index.size(), index.width(), std::bind_front(&SortedIndex::valuesAt, &index),
                   std::bind_front(&SortedIndex::countBelow, &index));
}

Distribution distributionOf(ChannelIndex& index, ChannelId channel, Width width)
{
    return sampled(index.size(channel), width, std::bind_front(&ChannelIndex::valuesAt, &index, channel),
                   std::bind_front(&ChannelIndex::countBelow, &index, channel));
}

} // namespace tidemark
