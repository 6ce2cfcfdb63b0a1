#pragma once

#include <array>
#include <cstdint>

namespace tidemark {

/// How much two stations usually differ at each distance, learnt from all pairs of neighbours.
class DistanceCurve {
public:
    /// A distance on a scale with four steps for each doubling.
    using Step = std::uint8_t;
    static Step stepOf(float kilometres);

    /// A few faulty stations barely move the curve.
    void learn(Step distance, double difference);
    /// It is 0 until enough has been learnt.
    double at(Step distance) const { return m_smoothed[distance % steps]; }
    /// Whether it has learnt nothing because all stations read exactly alike.
    bool isFlat() const { return m_smoothed[0] == 0 && m_zeros >= 200 && m_zeros > 20 * m_samples; }
    /// A slightly flatter curve. That favours finding the faults of remote stations over those of crowded ones.
    double flattenedAt(Step distance) const { return m_flattened[distance % steps]; }

    template <typename Archive>
    void serialize(Archive& archive)
    {
        archive(m_means, m_counts, m_tinyRuns, m_smoothed, m_flattened, m_samples, m_zeros);
    }

private:
    static constexpr std::size_t stepsInABand = 4;
    static constexpr std::size_t bands = 16;
    static constexpr std::size_t steps = bands * stepsInABand;

    static double growthAt(std::size_t step);
    void smooth();

    /// The mean size of the differences in each band of distances, divided by growthAt().
    std::array<double, bands> m_means = {};
    std::array<std::uint64_t, bands> m_counts = {};
    /// How many differences in a row have been far below the mean.
    std::array<std::uint8_t, bands> m_tinyRuns = {};
    std::array<double, steps> m_smoothed = {};
    std::array<double, steps> m_flattened = {};
    std::uint64_t m_samples = 0;
    std::uint64_t m_zeros = 0;
};

} // namespace tidemark
