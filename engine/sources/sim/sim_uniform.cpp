#include "engine/sources/sim/simulator.h"
#include "engine/sources/sim/uniform_readings.h"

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

    void read(ReadingRoom room) override { fillUniformly(room.as<float>(), m_readingsSeed); }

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
