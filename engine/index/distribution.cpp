#include "engine/index/distribution.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tidemark {
namespace {

/// Rounds up to 1, 2 or 5 times a power of ten, so that the bins stay in place while the readings change a little.
double roundWidth(double least)
{
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double factor = least / power;
    return power * (factor <= 1 ? 1 : (factor <= 2 ? 2 : (factor <= 5 ? 5 : 10)));
}

std::vector<float> edgesFor(std::span<const float> sorted, std::uint32_t held)
{
    const double lowPart = sorted[sorted.size() / 50];
    const double highPart = sorted[sorted.size() - 1 - sorted.size() / 50];
    const double reach = highPart > lowPart ? highPart - lowPart : HUGE_VAL;
    const double low = std::max<double>(sorted.front(), lowPart - reach);
    const double high = std::min<double>(sorted.back(), highPart + reach);
    const double bins = std::clamp(2.5 * std::sqrt(held), 10.0, 150.0);
    const double magnitude = std::max(std::abs(low), std::abs(high));
    const double narrowest = std::max(magnitude * 1e-6, 1e-37);
    const double width =
        roundWidth(high > low ? std::max((high - low) / bins, narrowest) : std::max(magnitude / 100, 0.01));

    constexpr double largest = std::numeric_limits<float>::max();
    std::vector<float> edges;
    for (auto multiple = static_cast<std::int64_t>(std::floor(low / width)) - 1;
         edges.empty() || (edges.back() <= high && edges.back() < largest); ++multiple) {
        const auto edge = static_cast<float>(std::clamp(static_cast<double>(multiple) * width, -largest, largest));
        if (edge <= low && edge < largest) {
            edges.clear();
        }
        edges.push_back(edge);
    }
    return edges;
}

} // namespace

std::uint32_t Distribution::rankOfPoint(std::size_t point) const
{
    return sorted.size() < 2 ? 0 : static_cast<std::uint32_t>(point * (held - 1) / (sorted.size() - 1));
}

Distribution distributionOf(SortedIndex& index)
{
    Distribution shape;
    shape.held = index.size();
    if (shape.held == 0) {
        return shape;
    }
    shape.sorted.resize(std::min(shape.held, Distribution::mostPoints));
    std::vector<std::uint64_t> probes(shape.sorted.size());
    for (std::size_t point = 0; point < probes.size(); ++point) {
        probes[point] = shape.rankOfPoint(point);
    }
    index.keysAt(probes);
    std::ranges::transform(probes, shape.sorted.begin(), valueOf);

    shape.edges = edgesFor(shape.sorted, shape.held);
    probes.resize(shape.edges.size());
    std::ranges::transform(shape.edges, probes.begin(), [](float edge) { return makeKey(edge, 0); });
    index.ranksOf(probes);
    shape.below.assign(probes.begin(), probes.end());
    return shape;
}

} // namespace tidemark
