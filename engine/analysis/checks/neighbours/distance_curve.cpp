#include "engine/analysis/checks/neighbours/distance_curve.h"

#include "engine/analysis/running_mean.h"

#include <cmath>

namespace tidemark {

DistanceCurve::Step DistanceCurve::stepOf(float kilometres)
{
    constexpr double asGoodAsTogether = 6;
    const double step = stepsInABand * std::log2(1 + static_cast<double>(kilometres) / asGoodAsTogether);
    return static_cast<Step>(std::min<double>(steps - 1, step));
}

/// Differences are expected to grow with this power of the distance, until the fleet has shown otherwise.
double DistanceCurve::growthAt(std::size_t step)
{
    static const std::array<double, steps> table = [] {
        constexpr double power = 0.3;
        std::array<double, steps> all = {};
        for (std::size_t each = 0; each < steps; ++each) {
            all[each] = std::exp2(power * static_cast<double>(each) / stepsInABand);
        }
        return all;
    }();
    return table[step];
}

void DistanceCurve::learn(Step distance, double difference)
{
    constexpr std::uint64_t samplesTakenWhole = 10;
    constexpr double meansAllowed = 2.5;
    constexpr double lookback = 2000;
    constexpr std::uint64_t firstSmoothed = 40;
    if (difference == 0) { // Dry rain gauges all agree, which says nothing of how much wet ones differ.
        ++m_zeros;
        return;
    }
    const std::size_t step = distance % steps;
    double& mean = m_means[step / stepsInABand];
    std::uint64_t& count = m_counts[step / stepsInABand];
    std::uint8_t& tinyRun = m_tinyRuns[step / stepsInABand];
    const double size = std::abs(difference) / growthAt(step);
    tinyRun = 30 * size < mean ? static_cast<std::uint8_t>(tinyRun + 1) : 0;
    if (tinyRun == 2 * samplesTakenWhole) { // One of the first samples was absurd.
        mean = 0;
        count = tinyRun = 0;
    }
    ++count;
    updateMean(mean, count <= samplesTakenWhole ? size : std::min(size, meansAllowed * mean),
               weightOf(count, lookback));
    ++m_samples;
    if (m_samples % (m_samples < 100 * firstSmoothed ? firstSmoothed : 25 * firstSmoothed) == 0) {
        smooth();
    }
}

/// A small fleet has only a pair or two in some bands, so each band also takes from those around it.
void DistanceCurve::smooth()
{
    constexpr double shareOfNextBand = 0.3;
    constexpr std::uint64_t fullCount = 1000;
    std::array<double, bands> blended = {};
    for (std::size_t band = 0; band < bands; ++band) {
        double total = 0;
        double share = 1;
        for (std::size_t apart = 0; apart < bands; ++apart, share *= shareOfNextBand) {
            for (const std::size_t other : {band - apart, apart > 0 ? band + apart : bands}) {
                if (other < bands) {
                    const double weight = share * static_cast<double>(std::min(m_counts[other], fullCount));
                    blended[band] += weight * m_means[other];
                    total += weight;
                }
            }
        }
        blended[band] /= total;
    }
    for (std::size_t step = 0; step < steps; ++step) {
        const double place = std::max(0.0, (static_cast<double>(step) + 0.5) / stepsInABand - 0.5);
        const auto below = static_cast<std::size_t>(place);
        m_smoothed[step] = growthAt(step) * std::lerp(blended[below], blended[std::min(below + 1, bands - 1)],
                                                      place - static_cast<double>(below));
    }
    const double pivot = at(stepOf(30));
    std::ranges::transform(m_smoothed, m_flattened.begin(),
                           [pivot](double size) { return pivot > 0 ? pivot * std::pow(size / pivot, 0.85) : 0; });
}

} // namespace tidemark
