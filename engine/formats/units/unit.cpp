#include "engine/formats/units/unit.h"

#include "engine/core/text.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>

namespace tidemark {
namespace {

struct ListedUnit {
    Quantity quantity;
    std::string_view symbol;
    std::string_view definition;
    /// Other ways to write it, in the form that spellingKey() gives. A word may also have an "s" at its end.
    std::string_view spellings;
};

/// The definitions start from m, kg, s, K, A and bit. The library's own database is not used: a host may lack it, and
/// it reads "C" as coulombs, "F" as farads and "mb" as millibarns.
constexpr auto listedUnits = [] {
    using enum Quantity;
    return std::to_array<ListedUnit>({
        {None, "", "", ""},
        {Temperature, "K", "K", "°K,kelvin,degK,degreeK,degreesK,degreeKelvin,degreesKelvin"},
        {Temperature, "°C", "K @ 273.15",
         "C,c,'C,°c,℃,oC,Cel,degC,degreeC,degreesC,celsius,degCelsius,degreeCelsius,degreesCelsius,centigrade"},
        {Temperature, "°F", "(K/1.8) @ 459.67",
         "F,f,'F,°f,℉,oF,degF,degreeF,degreesF,fahrenheit,degFahrenheit,degreeFahrenheit,degreesFahrenheit"},
        {Length, "m", "m", "meter,metre"},
        {Length, "µm", "1e-6 m", "um,micron,micrometer,micrometre"},
        {Length, "mm", "0.001 m", "millimeter,millimetre"},
        {Length, "cm", "0.01 m", "centimeter,centimetre"},
        {Length, "km", "1000 m", "Km,KM,kilometer,kilometre"},
        {Length, "in", "0.0254 m", "inch,inches"},
        {Length, "ft", "0.3048 m", "foot,feet"},
        {Length, "yd", "3 ft", "yard"},
        {Length, "mi", "5280 ft", "mile"},
        {Length, "nmi", "1852 m", "nauticalmile"},
        {Interval, "s", "s", "sec,second"},
        {Interval, "ns", "1e-9 s", "nsec,nanosecond"},
        {Interval, "µs", "1e-6 s", "us,usec,microsecond"},
        {Interval, "ms", "0.001 s", "msec,millisecond"},
        {Interval, "min", "60 s", "mins,minute"},
        {Interval, "h", "3600 s", "hr,hrs,hour"},
        {Interval, "d", "24 h", "day"},
        {Frequency, "Hz", "1/s", "hz,hertz"},
        {Frequency, "kHz", "1000 Hz", ""},
        {Frequency, "MHz", "1e6 Hz", ""},
        {Frequency, "GHz", "1e9 Hz", ""},
        {Frequency, "rpm", "1/min", ""},
        {Speed, "m/s", "m/s",
         "ms-1,mps,m/sec,meter/second,meters/second,metre/second,metres/second,meterspersecond,metrespersecond"},
        {Speed, "cm/s", "cm/s", "cms-1,cm/sec"},
        {Speed, "mm/s", "mm/s", "mms-1"},
        {Speed, "km/h", "km/h",
         "kmh-1,kmh,kph,kmph,km/hr,km/hour,kilometers/hour,kilometres/hour,kilometersperhour,kilometresperhour"},
        {Speed, "mph", "mi/h", "mi/h,mp/h,mile/h,miles/h,miles/hour,milesperhour"},
        {Speed, "kn", "nmi/h", "kt,KT,kts,knot"},
        {Speed, "ft/s", "ft/s", "fts-1,ft/sec"},
        {Acceleration, "m/s²", "m/s2", "ms-2"},
        {Acceleration, "g₀", "9.80665 m/s2", ""},
        {Acceleration, "mg₀", "0.00980665 m/s2", ""},
        {RainRate, "mm/h", "mm/h", "mmh-1,mm/hr"},
        {RainRate, "in/h", "in/h", "in/hr,inch/h"},
        {RainRate, "mm/d", "mm/d", "mmd-1,mm/day,mmday-1"},
        {RainRate, "in/d", "in/d", "in/day"},
        {Mass, "kg", "kg", "Kg,KG,kilogram"},
        {Mass, "mg", "1e-6 kg", "milligram"},
        {Mass, "g", "0.001 kg", "gram"},
        {Mass, "t", "1000 kg", "tonne"},
        {Mass, "lb", "0.45359237 kg", "lbs"},
        {Mass, "oz", "0.028349523125 kg", "ounce"},
        {Volume, "m³", "m3", "cubicmeter,cubicmetre"},
        {Volume, "L", "0.001 m3", "l,liter,litre"},
        {Volume, "mL", "0.001 L", "ml,milliliter,millilitre"},
        {Volume, "ft³", "ft3", "cubicfeet"},
        {Volume, "gal", "231 in3", "gallon"},
        {Flow, "m³/s", "m3/s", "m3s-1,m3/sec,cumec,cubicmeterspersecond,cubicmetrespersecond"},
        {Flow, "m³/h", "m3/h", "m3h-1,m3/hr"},
        {Flow, "m³/d", "m3/d", "m3d-1,m3/day"},
        {Flow, "mL/min", "mL/min", ""},
        {Flow, "L/s", "L/s", "Ls-1"},
        {Flow, "L/min", "L/min", "lpm"},
        {Flow, "L/h", "L/h", "L/hr"},
        {Flow, "ft³/s", "ft3/s", "ft3s-1,ft3/sec,cfs,cubicfeetpersecond"},
        {Flow, "ft³/min", "ft3/min", "cfm"},
        {Flow, "gal/min", "gal/min", "gpm"},
        {Flow, "Mgal/d", "1e6 gal/d", "MGD"},
        {Density, "kg/m³", "kg/m3", "kgm-3,g/L"},
        {Density, "g/m³", "g/m3", "gm-3"},
        {Density, "mg/m³", "mg/m3", "mgm-3,mgm3"},
        {Density, "µg/m³", "0.001 mg/m3", "µgm-3,ug/m3,ugm-3,ugm3"},
        {Density, "ng/m³", "1e-6 mg/m3", "ngm-3"},
        {Density, "g/cm³", "g/cm3", "gcm-3,g/mL"},
        {Density, "mg/L", "mg/L", "mgL-1"},
        {Density, "µg/L", "0.001 mg/L", "µgL-1,ug/L,ugL-1"},
        {Density, "ng/L", "1e-6 mg/L", "ngL-1"},
        {Pressure, "Pa", "kg/m/s2", "pa,pascal"},
        {Pressure, "hPa", "100 Pa", "mb,mbar,millibar,hectopascal"},
        {Pressure, "kPa", "1000 Pa", "kilopascal"},
        {Pressure, "MPa", "1e6 Pa", ""},
        {Pressure, "dbar", "1e4 Pa", "decibar"},
        {Pressure, "bar", "1e5 Pa", "barg"},
        {Pressure, "atm", "101325 Pa", ""},
        {Pressure, "psi", "9.80665 lb m/s2/in2", "psia,psig"},
        {Pressure, "mmHg", "133.322387415 Pa", "torr"},
        {Pressure, "mmH₂O", "9.80665 Pa", "mmH2O"},
        {Pressure, "cmH₂O", "98.0665 Pa", "cmH2O"},
        {Pressure, "inH₂O", "249.08891 Pa", "inH2O,inWC"},
        {Pressure, "inHg", "25.4 mmHg", "inchesHg,inchesofmercury"},
        {Power, "W", "kg m2/s3", "w,watt"},
        {Power, "mW", "0.001 W", "milliwatt"},
        {Power, "kW", "1000 W", "KW,kw,Kw,kilowatt"},
        {Power, "MW", "1e6 W", "megawatt"},
        {Power, "GW", "1e9 W", "gigawatt"},
        {Power, "µW", "1e-6 W", "uW,microwatt"},
        {ApparentPower, "VA", "W", ""},
        {ApparentPower, "kVA", "kW", ""},
        {ApparentPower, "MVA", "MW", ""},
        {ReactivePower, "var", "W", "VAr,VAR"},
        {ReactivePower, "kvar", "kW", ""},
        {ReactivePower, "Mvar", "MW", ""},
        {Energy, "J", "W s", "joule"},
        {Energy, "kJ", "1000 J", ""},
        {Energy, "MJ", "1e6 J", ""},
        {Energy, "GJ", "1e9 J", ""},
        {Energy, "Wh", "W h", "wh,W-h,watthour"},
        {Energy, "mWh", "mW h", ""},
        {Energy, "kWh", "kW h", "kW-h,kilowatthour"},
        {Energy, "MWh", "MW h", ""},
        {Energy, "GWh", "GW h", ""},
        {Energy, "TWh", "1000 GWh", ""},
        {Energy, "kcal", "4184 J", ""},
        {Energy, "Btu", "1055.05585262 J", ""},
        {Energy, "kBtu", "1000 Btu", ""},
        {Energy, "MMBtu", "1e6 Btu", ""},
        {ApparentEnergy, "VAh", "Wh", ""},
        {ApparentEnergy, "kVAh", "kWh", ""},
        {ApparentEnergy, "MVAh", "MWh", ""},
        {ReactiveEnergy, "varh", "Wh", ""},
        {ReactiveEnergy, "kvarh", "kWh", ""},
        {ReactiveEnergy, "Mvarh", "MWh", ""},
        {Irradiance, "W/m²", "W/m2", "Wm-2"},
        {Irradiance, "kW/m²", "kW/m2", "kWm-2"},
        {Irradiance, "mW/cm²", "mW/cm2", "mWcm-2"},
        {Irradiance, "µW/cm²", "0.001 mW/cm2", "µWcm-2,uW/cm2"},
        {Current, "A", "A", "a,amp,ampere"},
        {Current, "µA", "1e-6 A", "uA"},
        {Current, "mA", "0.001 A", "ma,milliamp"},
        {Current, "kA", "1000 A", ""},
        {Current, "nA", "1e-9 A", ""},
        {Charge, "Ah", "A h", "AH,amphour,amperehour"},
        {Charge, "mAh", "mA h", ""},
        {Charge, "µAh", "0.001 mAh", "uAh"},
        {Voltage, "V", "W/A", "v,volt,VDC,VAC"},
        {Voltage, "µV", "1e-6 V", "uV"},
        {Voltage, "mV", "0.001 V", "mv,millivolt"},
        {Voltage, "kV", "1000 V", "KV,kv"},
        {Resistance, "Ω", "V/A", "\u2126,ohm"},
        {Resistance, "kΩ", "1000 V/A", "k\u2126,kohm"},
        {Resistance, "mΩ", "0.001 V/A", "m\u2126,mOhm,mohm,milliohm"},
        {Resistance, "MΩ", "1e6 V/A", "M\u2126,MOhm,Mohm,megohm"},
        {Capacitance, "pF", "1e-12 A s/V", ""},
        {Capacitance, "nF", "1e-9 A s/V", ""},
        {Capacitance, "µF", "1e-6 A s/V", "uF"},
        {MagneticField, "nT", "1e-9 V s/m2", "nanotesla"},
        {MagneticField, "µT", "1000 nT", "uT,microtesla"},
        {MagneticField, "mT", "1e6 nT", "millitesla"},
        {Force, "newton", "kg m/s2", ""},
        {Force, "kN", "1000 newton", ""},
        {Force, "lbf", "9.80665 lb m/s2", ""},
        {Torque, "N·m", "newton m", "N-m"},
        {Torque, "kN·m", "kN m", "kN-m"},
        {DoseRate, "nSv/h", "1e-9 J/kg/h", ""},
        {DoseRate, "µSv/h", "1e-6 J/kg/h", "uSv/h"},
        {DoseRate, "mSv/h", "0.001 J/kg/h", ""},
        {Conductivity, "S/m", "A/V/m", "Sm-1"},
        {Conductivity, "mS/cm", "0.001 A/V/cm", "mScm-1"},
        {Conductivity, "µS/cm", "1e-6 A/V/cm", "µScm-1,uS/cm,uScm-1"},
        {Conductivity, "mS/m", "0.001 A/V/m", "mSm-1"},
        {Conductivity, "dS/m", "0.1 A/V/m", "dSm-1"},
        {DataSize, "B", "8 bit", "byte"},
        {DataSize, "kB", "1000 B", "KB,kilobyte"},
        {DataSize, "MB", "1e6 B", "megabyte"},
        {DataSize, "GB", "1e9 B", "gigabyte"},
        {DataSize, "TB", "1e12 B", "terabyte"},
        {DataSize, "KiB", "1024 B", ""},
        {DataSize, "MiB", "1024 KiB", ""},
        {DataSize, "GiB", "1024 MiB", ""},
        {DataSize, "TiB", "1024 GiB", ""},
        {DataRate, "bit/s", "bit/s", "bits/s,bps"},
        {DataRate, "kbit/s", "1e3 bit/s", "kb/s,Kb/s,kbps,Kbps"},
        {DataRate, "Mbit/s", "1e6 bit/s", "Mb/s,Mbps,mbps"},
        {DataRate, "Gbit/s", "1e9 bit/s", "Gb/s,Gbps,gbps"},
        {DataRate, "B/s", "B/s", "Bps,bytes/s"},
        {DataRate, "kB/s", "kB/s", "KB/s,kBps,KBps"},
        {DataRate, "MB/s", "MB/s", "MBps"},
        {DataRate, "GB/s", "GB/s", "GBps"},
        {DataRate, "KiB/s", "KiB/s", ""},
        {DataRate, "MiB/s", "MiB/s", ""},
        {DataRate, "GiB/s", "GiB/s", ""},
        {MixingRatio, "ppm", "1e-6", "ppmv,partspermillion"},
        {MixingRatio, "ppb", "1e-9", "ppbv,partsperbillion"},
        {Percentage, "%", "0.01", "percent,pct,%RH,RH%"},
        {Percentage, "fraction", "1", ""},
        {Salinity, "psu", "", ""},
        {Illuminance, "lx", "1/m2", "lux"},
        {Illuminance, "klx", "1000 lx", "klux"},
        {SignalLevel, "dBm", "", ""},
        {Dollars, "$", "", "USD,US$"},
        {Euros, "€", "", "EUR"},
        {Pounds, "£", "", "GBP"},
        {Yen, "¥", "", ""},
        {Rupees, "₹", "", "INR"},
    });
}();
static_assert(listedUnits.size() <= UINT8_MAX);

std::string spellingKey(std::string_view text)
{
    constexpr auto alike = std::to_array<std::pair<std::string_view, std::string_view>>({{"º", "°"},
                                                                                         {"Â°", "°"},
                                                                                         {"˚", "°"},
                                                                                         {"\u03bc", "µ"},
                                                                                         {"⁻", "-"},
                                                                                         {"¹", "1"},
                                                                                         {"²", "2"},
                                                                                         {"³", "3"},
                                                                                         {"·", ""},
                                                                                         {"\u00a0", ""},
                                                                                         {"\u202f", ""}});
    std::string key;
    while (!text.empty()) {
        const auto* const found =
            std::ranges::find_if(alike, [&](const auto& pair) { return text.starts_with(pair.first); });
        if (found != alike.end()) {
            key += found->second;
        } else if (std::string_view(" _^*.").find(text.front()) == std::string_view::npos) {
            key += text.front();
        }
        text.remove_prefix(found != alike.end() ? found->first.size() : 1);
    }
    return key;
}

class Spellings {
public:
    Spellings()
    {
        for (std::uint8_t number = 1; number <= lastUnit(); ++number) {
            add(spellingKey(listedUnits[number].symbol), number);
            for (const std::string& spelling : splitList(listedUnits[number].spellings)) {
                add(spelling, number);
            }
        }
    }

    std::uint8_t find(std::string key) const
    {
        if (const auto exact = m_exact.find(key); exact != m_exact.end()) {
            return exact->second;
        }
        key = folded(key);
        auto found = m_anyCase.find(key);
        if (found == m_anyCase.end() && key.size() > 3 && key.ends_with('s')) {
            key.pop_back();
            found = m_anyCase.find(key);
        }
        return found != m_anyCase.end() ? found->second : 0;
    }

private:
    static std::string folded(std::string text)
    {
        std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
        return text;
    }

    void add(const std::string& key, std::uint8_t number)
    {
        m_exact.emplace(key, number);
        if (key.size() > 2) {
            std::uint8_t& known = m_anyCase.emplace(folded(key), number).first->second;
            known = known == number ? number : 0;
        }
    }

    std::unordered_map<std::string, std::uint8_t> m_exact;
    /// 0 where only case tells two units apart, as in "mwh".
    std::unordered_map<std::string, std::uint8_t> m_anyCase;
};

} // namespace

Unit Unit::spelled(std::string_view text)
{
    constexpr std::size_t longestSpelling = 40;
    if (text.empty() || text.size() > longestSpelling) {
        return {};
    }
    // It is never freed, since another thread may still need it while the program exits.
    static const Spellings* const spellings = new Spellings();
    // The WMO's codes have a prefix, as in "wmoUnit:degC".
    constexpr std::string_view prefix = "wmoUnit:";
    return {spellings->find(spellingKey(text.substr(text.starts_with(prefix) ? prefix.size() : 0)))};
}

std::string_view Unit::symbol() const
{
    return listedUnits[number].symbol;
}

Quantity Unit::quantity() const
{
    return listedUnits[number].quantity;
}

std::string_view Unit::definition() const
{
    return listedUnits[number].definition;
}

std::uint8_t lastUnit()
{
    return static_cast<std::uint8_t>(listedUnits.size() - 1);
}

} // namespace tidemark
