#pragma once

#include <cstdint>
#include <string_view>

namespace tidemark {

/// What a unit measures. Units convert only within a quantity.
enum class Quantity : std::uint8_t {
    None,
    Temperature,
    Pressure,
    Speed,
    Acceleration,
    Length,
    RainRate,
    Volume,
    Flow,
    Mass,
    Density,
    Interval,
    Frequency,
    Power,
    ApparentPower,
    ReactivePower,
    Energy,
    ApparentEnergy,
    ReactiveEnergy,
    Irradiance,
    Voltage,
    Current,
    Charge,
    Resistance,
    Capacitance,
    MagneticField,
    Force,
    Torque,
    DoseRate,
    Conductivity,
    DataSize,
    DataRate,
    Percentage,
    MixingRatio,
    Salinity,
    Illuminance,
    SignalLevel,
    Dollars,
    Euros,
    Pounds,
    Yen,
    Rupees,
};

/// One of the units that Tidemark knows, as an input states it. It is false for an absent or unknown unit.
struct Unit {
    /// Its place in the list of units, from 1.
    std::uint8_t number = 0;
    /// The text may be no unit at all, as in "Gate (W)". Such a unit converts, but is never a cause to refuse.
    bool doubtful = false;
    /// The readings are differences, so the zeros of the scales of temperature do not count.
    bool difference = false;

    /// The unit with this symbol or name. Spaces, underscores and the way that powers are written do not matter, and
    /// case matters only in symbols of one or two letters and where it tells two units apart.
    static Unit spelled(std::string_view text);

    explicit operator bool() const { return number != 0; }
    /// Such as "°C".
    std::string_view symbol() const;
    Quantity quantity() const;
    /// Its size, in the grammar of UDUNITS-2 and in terms of earlier units. Empty if it is alone in its quantity.
    std::string_view definition() const;

    bool operator==(const Unit&) const = default;
};

/// The number of the last unit in the list.
std::uint8_t lastUnit();

} // namespace tidemark
