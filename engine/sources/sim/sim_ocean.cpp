#include "engine/sources/sim/simulator.h"

#include "engine/sources/sim/ocean_weather.h"
#include "engine/sources/sim/sim_series.h"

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

/// In the order of oceanOffer().
enum class Sensor { Water, Air, Pressure, Wind, Waves };

SimSeries::Offer oceanOffer()
{
    return {
        "sim:ocean", {{"WTMP", "degC"}, {"ATMP", "degC"}, {"PRES", "hPa"}, {"WSPD", "m/s"}, {"WVHT", "m"}}, "region"};
}

/// Only thermometers in the water fail, but a silent buoy sends nothing at all.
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

Location locationOf(const Buoy& buoy)
{
    return {buoy.latitude, static_cast<float>(buoy.longitude)};
}

/// From -1 at night to 1 in the afternoon.
double dailyCycle(const Buoy& buoy, double hour)
{
    constexpr double warmestLocalHour = 15;
    return std::cos((hour + buoy.longitude / 15 - warmestLocalHour) * std::numbers::pi / 12);
}

float rounded(double value, double stepsPerUnit)
{
    return static_cast<float>(std::round(value * stepsPerUnit) / stepsPerUnit);
}

class OceanSim final : public UpdateStream {
public:
    OceanSim(const SimParameters& parameters, const ColumnChoice& choice)
        : m_parameters(parameters), m_series(oceanOffer(), choice), m_weather(parameters.seed),
          m_random(parameters.seed)
    {
    }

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
        return {m_series.describe({"Simulator", {}, {"water temperature"}, "degC", {}}),
                std::max(speed, 1.0),
                Duration::max(),
                m_series.updatesIn(m_parameters.updates),
                {}};
    }

    std::optional<SourceStep> next() override
    {
        if (m_seriesLeft > 0) {
            ++m_currentSeries;
        } else if (m_parameters.updates == m_reports || m_schedule.top().first > longestSim) {
            return std::nullopt;
        } else {
            const auto [since, id] = m_schedule.top();
            m_schedule.pop();
            ++m_reports;
            report(id, since);
            m_seriesLeft = m_series.perStation();
        }
        --m_seriesLeft;
        return SourceStep{.time = m_time,
                          .station = m_currentSeries,
                          .count = sensor() == Sensor::Water ? m_current->thermometers : 1,
                          .location = locationOf(*m_current)};
    }

    void read(ReadingRoom room) override
    {
        if (sensor() == Sensor::Water) {
            readThermometers(room.as<float>());
        } else {
            room.as<float>().front() = readInstrument(sensor());
        }
    }

    std::string stationName(StationId series) const override
    {
        const StationId buoy = m_series.stationOf(series);
        return m_series.packedName(series, buoyName(buoy), m_buoys[buoy].region->name);
    }

private:
    Sensor sensor() const { return static_cast<Sensor>(m_series.variableOf(m_currentSeries)); }

    std::string buoyName(StationId buoy) const
    {
        return fmt::format("{}-{:02}", m_buoys[buoy].region->name, buoy / regions.size() + 1);
    }

    static Fault faultOf(const Buoy& buoy) { return buoy.lastHour >= buoy.faultHour ? buoy.fault : Fault::None; }

    Duration periods(double count) const
    {
        return std::max(std::chrono::duration_cast<Duration>(m_parameters.period * count), Duration(1));
    }

    void report(StationId id, Duration since)
    {
        m_current = &m_buoys[id];
        if (!std::exchange(m_current->located, true)) {
            m_log->report(StationLocated{buoyName(id), std::nullopt, locationOf(*m_current)});
        }
        advance(*m_current, toSeconds(since) / 3600);

        // Now and then a few reports in a row are lost.
        const double wait = m_random.between(0.7, 1.3) * (m_random.below(200) == 0 ? m_random.between(2, 6) : 1);
        const bool silent = faultOf(*m_current) == Fault::Silent;
        m_schedule.emplace(since + periods(silent ? 30 * m_random.between(1, 4) : wait), id);
        m_time = simStart + since;
        m_currentSeries = id * m_series.perStation();
    }

    void readThermometers(std::span<float> readings) const
    {
        const Buoy& buoy = *m_current;
        SimRandom random(m_readingsSeed);
        for (std::size_t i = 0; i < readings.size(); ++i) {
            const double depth = static_cast<double>(i) / static_cast<double>(readings.size());
            const double noise = faultOf(buoy) == Fault::Stuck ? 0 : 0.03 * random.noise();
            readings[i] = rounded(buoy.lastSurface - buoy.stratification * depth + noise, 100);
        }
    }

    double windAt(const Buoy& buoy, double hour) const
    {
        constexpr double breeze = 4;
        return std::hypot(breeze, buoy.region->storminess * m_weather.stormWind(hour, buoy.longitude));
    }

    /// The sea builds up and dies down over hours, towards a height that goes with the square of the wind.
    double wavesAt(const Buoy& buoy, double hour) const
    {
        double squares = 0;
        for (const double hoursAgo : {2, 4, 6, 9}) {
            squares += std::pow(windAt(buoy, hour - hoursAgo), 2) / 4;
        }
        return 0.4 + 0.022 * squares;
    }

    /// It takes nothing from m_random, so no variable depends on which others are read.
    float readInstrument(Sensor sensor) const
    {
        const Buoy& buoy = *m_current;
        const double hour = buoy.lastHour;
        const double storminess = buoy.region->storminess;
        const double noise = SimRandom(m_readingsSeed ^ static_cast<std::uint64_t>(sensor) << 56).noise();
        switch (sensor) {
        case Sensor::Air:
            return rounded(buoy.temperature - 0.8 + buoy.eddy + 1.5 * buoy.dailySwing * dailyCycle(buoy, hour) +
                               storminess * m_weather.airWarming(hour, buoy.longitude) + 0.1 * noise,
                           10);
        case Sensor::Pressure:
            return rounded(1014 + buoy.eddy + storminess * m_weather.pressureChange(hour, buoy.longitude) + 0.1 * noise,
                           10);
        case Sensor::Wind:
            return rounded(windAt(buoy, hour) * (1 + 0.06 * noise), 10);
        default:
            return rounded(wavesAt(buoy, hour) * (1 + 0.03 * noise), 100);
        }
    }

    void advance(Buoy& buoy, double hour)
    {
        constexpr double eddyHours = 18;
        const double kept = std::exp((buoy.lastHour - hour) / eddyHours);
        buoy.eddy = buoy.eddy * kept + 0.25 * std::sqrt(1 - kept * kept) * m_random.noise();
        buoy.lastHour = hour;
        m_readingsSeed = m_random.bits();

        const double daily = dailyCycle(buoy, hour);
        constexpr double freezing = -1.8;
        const double surface =
            std::max(freezing, buoy.temperature + buoy.eddy + buoy.dailySwing * daily -
                                   buoy.region->storminess * m_weather.cooling(hour, buoy.longitude));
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
    SimSeries m_series;
    OceanWeather m_weather;
    SourceLog* m_log = nullptr;
    SimRandom m_random;
    std::vector<Buoy> m_buoys;
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> m_schedule;
    std::uint64_t m_reports = 0;
    /// The last report, which gives a step for each of its series.
    Buoy* m_current = nullptr;
    Time m_time;
    StationId m_currentSeries = 0;
    std::uint32_t m_seriesLeft = 0;
    std::uint64_t m_readingsSeed = 0;
};

} // namespace

std::unique_ptr<UpdateStream> createOceanSim(const SimParameters& parameters, const ColumnChoice& choice)
{
    return std::make_unique<OceanSim>(parameters, choice);
}

} // namespace tidemark
