#include "engine/sources/sim/sim_series.h"
#include "engine/sources/sim/simulator.h"
#include "engine/sources/sim/uniform_readings.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

SimSeries::Offer uniformOffer(const SimParameters& parameters)
{
    SimSeries::Offer offer{"sim:uniform", {}, parameters.groups > 0 ? "group" : ""};
    for (std::uint32_t variable = 0; variable < parameters.variables; ++variable) {
        offer.variables.push_back({fmt::format("v{}", variable)});
    }
    return offer;
}

class UniformSim final : public UpdateStream {
public:
    UniformSim(const SimParameters& parameters, const ColumnChoice& choice)
        : m_parameters(parameters), m_series(uniformOffer(parameters), choice), m_random(parameters.seed)
    {
    }

    SourceInfo open(SourceLog& /*log*/) override
    {
        return {m_series.describe({"Simulator", {}, {}, {}, {}}),
                1,
                Duration::max(),
                m_series.updatesIn(m_parameters.updates),
                {}};
    }

    std::optional<SourceStep> next() override
    {
        if (m_seriesLeft == 0 && !startReport()) {
            return std::nullopt;
        }
        const StationId series = m_seriesEnd - m_seriesLeft--;
        const std::uint64_t variable = m_series.variableOf(series);
        if (variable == 0) {
            m_readingsSeed = m_reportSeed;
            return SourceStep{m_time, series, m_firstCount};
        }
        SimRandom random(m_reportSeed ^ variable << 56);
        m_readingsSeed = random.bits();
        return SourceStep{m_time, series, random.below(m_parameters.readings)};
    }

    void read(ReadingRoom room) override { fillUniformly(room.as<float>(), m_readingsSeed); }

    std::string stationName(StationId series) const override
    {
        const StationId station = m_series.stationOf(series);
        return m_series.packedName(series, fmt::format("s{}", station),
                                   fmt::format("g{}", station % std::max(m_parameters.groups, 1U)));
    }

private:
    /// False at the end. Nothing else takes from m_random, so no variable depends on which others are read.
    bool startReport()
    {
        const std::int64_t stations = m_parameters.stations;
        const std::int64_t round = m_reports / stations;
        const std::int64_t station = m_reports % stations;
        const Duration period = m_parameters.period;
        // period * station / stations, without overflow.
        const Duration since = period * round + period / stations * station + period % stations * station / stations;
        if (m_parameters.updates == static_cast<std::uint64_t>(m_reports) || since > longestSim) {
            return false;
        }
        ++m_reports;
        m_time = simStart + since;
        m_reportSeed = m_random.bits();
        m_firstCount = m_random.below(m_parameters.readings);
        m_seriesLeft = m_series.perStation();
        m_seriesEnd = static_cast<StationId>(station + 1) * m_seriesLeft;
        return true;
    }

    SimParameters m_parameters;
    SimSeries m_series;
    SimRandom m_random;
    std::int64_t m_reports = 0;
    /// The last report, which gives a step for each of its series.
    Time m_time;
    std::uint64_t m_reportSeed = 0;
    std::uint32_t m_firstCount = 0;
    StationId m_seriesEnd = 0;
    std::uint32_t m_seriesLeft = 0;
    std::uint64_t m_readingsSeed = 0;
};

} // namespace

std::unique_ptr<UpdateStream> createUniformSim(const SimParameters& parameters, const ColumnChoice& choice)
{
    return std::make_unique<UniformSim>(parameters, choice);
}

} // namespace tidemark
