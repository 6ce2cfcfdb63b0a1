#include "engine/sources/sim/simulator.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

class UniformSim final : public UpdateStream {
public:
    explicit UniformSim(const SimParameters& parameters) : m_parameters(parameters), m_random(parameters.seed) {}

    SourceInfo open(SourceLog& /*log*/) override
    {
        return {{"Simulator", {}, {}, {}, {}}, 1, Duration::max(), m_parameters.updates, {}};
    }

    std::optional<SourceStep> next() override
    {
        const std::int64_t stations = m_parameters.stations;
        const std::int64_t round = m_sent / stations;
        const std::int64_t station = m_sent % stations;
        const Duration period = m_parameters.period;
        // period * station / stations, without overflow.
        const Duration since = period * round + period / stations * station + period % stations * station / stations;
        if (m_parameters.updates == static_cast<std::uint64_t>(m_sent) || since > longestSim) {
            return std::nullopt;
        }
        ++m_sent;
        m_readingsSeed = m_random.bits();
        return SourceStep{simStart + since, static_cast<StationId>(station), m_random.below(m_parameters.readings)};
    }

    /// Each reading is a hash of its position, so the loop vectorises: the standard workload needs 175 M a second.
    void read(ReadingRoom room) override
    {
        const std::span<float> readings = room.as<float>();
        const auto start = static_cast<std::uint32_t>(m_readingsSeed);
        const auto salt = static_cast<std::uint32_t>(m_readingsSeed >> 32);
        const auto count = static_cast<std::uint32_t>(readings.size());
        float* const out = readings.data();
        for (std::size_t i = 0; i < count; ++i) {
            std::uint32_t mixed = (start + static_cast<std::uint32_t>(i) * 0x9e3779b9U) ^ salt;
            mixed = (mixed ^ mixed >> 16) * 0x85ebca6bU;
            mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35U;
            out[i] = static_cast<float>(static_cast<std::int32_t>(mixed >> 8)) * (100 * 0x1p-24F);
        }
    }

    std::string stationName(StationId station) const override { return fmt::format("s{}", station); }

private:
    SimParameters m_parameters;
    SimRandom m_random;
    std::int64_t m_sent = 0;
    std::uint64_t m_readingsSeed = 0;
};

} // namespace

std::unique_ptr<UpdateStream> createUniformSim(const SimParameters& parameters)
{
    return std::make_unique<UniformSim>(parameters);
}

} // namespace tidemark
