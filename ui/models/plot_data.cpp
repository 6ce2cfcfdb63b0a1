#include "plot_data.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace tidemark {
namespace {

double medianStep(const std::vector<Timeline::Bucket>& buckets)
{
    std::vector<double> steps;
    for (std::size_t i = 1; i < buckets.size(); ++i) {
        steps.push_back(toSeconds(elapsed(buckets[i - 1].last, buckets[i].last)));
    }
    if (steps.empty()) {
        return 0;
    }
    const auto median = steps.begin() + (std::ssize(steps) - 1) / 2;
    std::ranges::nth_element(steps, median);
    return *median;
}

} // namespace

Curve curveOf(const Timeline& timeline, std::size_t channel, Follow follow, bool breakAtSilence)
{
    const std::vector<Timeline::Bucket>& buckets = timeline.buckets();
    const double longestStep = breakAtSilence ? 10 * medianStep(buckets) : HUGE_VAL;
    Curve curve;
    for (std::size_t i = 0; i < buckets.size(); ++i) {
        const double first = keyOf(buckets[i].first);
        const double last = keyOf(buckets[i].last);
        if (i > 0 && toSeconds(elapsed(buckets[i - 1].last, buckets[i].first)) > longestStep) {
            curve.add(curve.keys.back(), std::nan(""));
        }
        const Timeline::Sample& sample = timeline.sample(i, channel);
        if (follow == Follow::Envelope && sample.low < sample.high) {
            curve.add(first, sample.low);
            curve.add(first, sample.high);
        }
        if (follow == Follow::Last || follow == Follow::Envelope) {
            curve.add(last, sample.last);
            continue;
        }
        curve.add(first, follow == Follow::Low ? sample.low : sample.high);
        if (std::isnan(sample.last)) {
            curve.add(last, sample.last);
        } else if (i + 1 == buckets.size() && last > first) {
            curve.add(last, curve.values.back());
        }
    }
    return curve;
}

QuantileShapes shapesOf(const Quantiles& quantiles)
{
    std::deque<std::size_t> left(quantiles.size());
    std::iota(left.begin(), left.end(), 0);
    std::ranges::sort(left, {}, [&](std::size_t which) { return quantiles.level(which); });

    QuantileShapes shapes;
    constexpr std::uint32_t median = Quantiles::whole / 2;
    while (!left.empty() && quantiles.level(left.front()) < median && quantiles.level(left.back()) > median) {
        shapes.bands.push_back({left.front(), left.back()});
        left.pop_front();
        left.pop_back();
    }
    shapes.lines.assign(left.begin(), left.end());
    return shapes;
}

} // namespace tidemark
