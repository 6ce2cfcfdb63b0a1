#include "engine/sources/sim/simulator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <queue>
#include <utility>

namespace tidemark {
namespace {

struct Region {
    std::string_view name;
    /// Degrees Celsius, at the surface.
    double temperature;
    double spread;
    double longitude;
    /// How strongly fronts cool it.
    double storminess;
    double latitude;
};

constexpr std::array<Region, 8> regions = {{{"carolina", 19, 2.2, -76, 1.0, 32},
                                            {"gulf", 24, 1.6, -90, 0.7, 26},
                                            {"maine", 8, 1.5, -68, 1.0, 42},
                                            {"california", 14.5, 1.8, -122, 0.6, 34},
                                            {"caribbean", 27.5, 0.7, -72, 0.2, 15},
                                            {"oregon", 11, 1.2, -126, 0.9, 45},
                                            {"bermuda", 21, 1.5, -65, 0.8, 31},
                                            {"alaska", 5, 1.3, -150, 0.7, 56}}};

enum class Fault { None, Stuck, Drifting, Spiking, Offset, Silent };
/// One buoy in this many fails, some time between 6 and 48 hours in.
constexpr std::uint32_t buoysPerFault = 50;

struct Buoy {
    const Region* region = nullptr;
    double temperature = 0;
    double longitude = 0;
    float latitude = 0;
    /// It reports its location with its first update, so that a large fleet starts without a wait.
    bool located = false;
    double dailySwing = 0;
    /// How much colder its deepest thermometer is.
    double stratification = 0;
    std::uint32_t thermometers = 0;
    Fault fault = Fault::None;
    double faultHour = 0;
    /// Its own slowly changing departure from the region.
    double eddy = 0;
    double lastHour = 0;
    double lastSurface = 0;
};

class OceanSim final : public UpdateStream {
public:
    explicit OceanSim(const SimParameters& parameters) : m_parameters(parameters), m_random(parameters.seed) {}

    SourceInfo open(SourceLog& log) override
    {
        m_log = &log;
        SimRandom latitudes(m_parameters.seed + 1); // Latitudes do not affect the readings.
        const std::uint32_t firstFaulty = m_random.below(buoysPerFault);
        for (StationId id = 0; id < m_parameters.stations; ++id) {
            Buoy buoy;
            buoy.region = &regions[id % regions.size()];
            buoy.temperature = buoy.region->temperature + buoy.region->spread * m_random.noise();
            buoy.longitude = buoy.region->longitude + m_random.between(-6, 6);
            buoy.dailySwing = m_random.between(0.4, 1.3);
            buoy.stratification = buoy.temperature * m_random.between(0.03, 0.12);
            buoy.thermometers = 1 + m_random.below(m_parameters.readings);
            if (id % buoysPerFault == firstFaulty) {
                buoy.fault = static_cast<Fault>(1 + id / buoysPerFault % 5);
                buoy.faultHour = m_random.between(6, 48);
            }
            buoy.lastSurface = buoy.temperature;
            buoy.latitude = static_cast<float>(buoy.region->latitude + latitudes.between(-3, 3));
            m_buoys.push_back(buoy);
            m_schedule.emplace(periods(m_random.between(0, 1)), id);
        }
        // Each buoy reports 24 times a second, so by default a day takes 6 seconds.
        const double speed = 24 * toSeconds(m_parameters.period);
        return {{"Simulator", {}, {"water temperature"}, "degC", {}},
                std::max(speed, 1.0),
                Duration::max(),
                m_parameters.updates,
                {}};
    }

    std::optional<SourceStep> next() override
    {
        if (m_parameters.updates == m_sent || m_schedule.top().first > longestSim) {
            return std::nullopt;
        }
        const auto [since, id] = m_schedule.top();
        m_schedule.pop();
        ++m_sent;
        m_current = &m_buoys[id];
        if (!std::exchange(m_current->located, true)) {
            m_log->report(StationLocated{
                stationName(id), std::nullopt, {m_current->latitude, static_cast<float>(m_current->longitude)}});
        }
        advance(*m_current, toSeconds(since) / 3600);

        // Now and then a few reports in a row are lost.
        const double wait = m_random.between(0.7, 1.3) * (m_random.below(200) == 0 ? m_random.between(2, 6) : 1);
        const bool silent = faultOf(*m_current) == Fault::Silent;
        m_schedule.emplace(since + periods(silent ? 30 * m_random.between(1, 4) : wait), id);
        return SourceStep{simStart + since, id, m_current->thermometers};
    }

    void read(ReadingRoom room) override
    {
        const std::span<float> readings = room.as<float>();
        const Buoy& buoy = *m_current;
        SimRandom random(m_readingsSeed);
        for (std::size_t i = 0; i < readings.size(); ++i) {
            const double depth = static_cast<double>(i) / static_cast<double>(readings.size());
            const double noise = faultOf(buoy) == Fault::Stuck ? 0 : 0.03 * random.noise();
            readings[i] =
                static_cast<float>(std::round((buoy.lastSurface - buoy.stratification * depth + noise) * 100) / 100);
        }
    }

    std::string stationName(StationId station) const override
    {
        return fmt::format("{}-{:02}", m_buoys[station].region->name, station / regions.size() + 1);
    }

private:
    static Fault faultOf(const Buoy& buoy) { return buoy.lastHour >= buoy.faultHour ? buoy.fault : Fault::None; }

    Duration periods(double count) const
    {
        return std::max(std::chrono::duration_cast<Duration>(m_parameters.period * count), Duration(1));
    }

    /// A cold front sets out from the west every two to four days. The water cools within hours and recovers in days.
    double cooling(double hour, double longitude) const
    {
        constexpr double hoursBetween = 72;
        constexpr double degreesEastPerHour = 1.2;
        const double localHour = hour - (longitude + 90) / degreesEastPerHour;
        const auto latest = static_cast<std::int64_t>(std::floor(localHour / hoursBetween));
        double total = 0;
        for (std::int64_t front = latest - 4; front <= latest; ++front) {
            SimRandom random(m_parameters.seed * 1'000'003 + front);
            const double age = localHour - (static_cast<double>(front) + random.between(0.1, 0.5)) * hoursBetween;
            total += age > 0 ? random.between(1.5, 5) * (1 - std::exp(-age / 4)) * std::exp(-age / 30) : 0;
        }
        return total;
    }

    void advance(Buoy& buoy, double hour)
    {
        constexpr double eddyHours = 18;
        const double kept = std::exp((buoy.lastHour - hour) / eddyHours);
        buoy.eddy = buoy.eddy * kept + 0.25 * std::sqrt(1 - kept * kept) * m_random.noise();
        buoy.lastHour = hour;
        m_readingsSeed = m_random.bits();

        constexpr double warmestLocalHour = 15;
        const double daily = std::cos((hour + buoy.longitude / 15 - warmestLocalHour) * std::numbers::pi / 12);
        constexpr double freezing = -1.8;
        const double surface = std::max(freezing, buoy.temperature + buoy.eddy + buoy.dailySwing * daily -
                                                      buoy.region->storminess * cooling(hour, buoy.longitude));
        switch (faultOf(buoy)) {
        case Fault::Stuck:
            break;
        case Fault::Drifting:
            buoy.lastSurface = surface + std::min(0.15 * (hour - buoy.faultHour), 15.0);
            break;
        case Fault::Spiking:
            buoy.lastSurface = surface + (m_random.below(25) == 0 ? m_random.between(8, 20) : 0);
            break;
        case Fault::Offset:
            buoy.lastSurface = surface - 8;
            break;
        case Fault::None:
        case Fault::Silent:
            buoy.lastSurface = surface;
            break;
        }
    }

    using Appointment = std::pair<Duration, StationId>;

    SimParameters m_parameters;
    SourceLog* m_log = nullptr;
    SimRandom m_random;
    std::vector<Buoy> m_buoys;
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> m_schedule;
    std::uint64_t m_sent = 0;
    Buoy* m_current = nullptr;
    std::uint64_t m_readingsSeed = 0;
};

} // namespace

std::unique_ptr<UpdateStream> createOceanSim(const SimParameters& parameters)
{
    return std::make_unique<OceanSim>(parameters);
}

} // namespace tidemark
