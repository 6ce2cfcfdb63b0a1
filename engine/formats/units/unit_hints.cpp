#include "engine/formats/units/unit_hints.h"

#include "engine/core/text.h"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

/// A word with spaces round it must stand alone in the name. The others may be part of a longer one.
constexpr auto wordsOfQuantities = [] {
    using enum Quantity;
    return std::to_array<std::pair<Quantity, std::string_view>>({
        {None, " gate , phase , lane , lon , lng ,longitude"},
        {Temperature, "temp,tmp,therm, dew,chill, heat ,feels, t , sst , tmax , tmin , tavg "},
        {Pressure, "press, pres ,baro,altim,vacuum, slp , mslp "},
        {Speed, "speed,wind,gust,veloc,spd"},
        {Acceleration, "accel, acc "},
        {Length, "rain,precip,prcp,snow,depth,height,level,stage,tide,dist,length,width,altitude,elev,visib,diam"},
        {RainRate, "rain,precip"},
        {Volume, "volume,water,fuel, gas "},
        {Flow, "flow,discharge"},
        {Mass, "mass,weight"},
        {Density, "densit,concentr, pm "},
        {Interval, "duration,latency,time,delay,elapsed,period,interval, rtt , ping "},
        {Frequency, "freq,clock"},
        {Power, "power,pwr,watt,load,demand"},
        {ApparentPower, "power,pwr,load,demand,apparent"},
        {ReactivePower, "power,pwr,reactive"},
        {Energy, "energy,consum,yield,usage"},
        {ApparentEnergy, "energy,apparent"},
        {ReactiveEnergy, "energy,reactive"},
        {Voltage, "volt,batt, vcc "},
        {Current, "current, amp"},
        {Charge, "batt"},
        {Force, " force ,thrust"},
        {DataSize, " mem ,memory,size,disk,storage, ram , rss "},
        {DataRate, "bandwidth,throughput,bitrate,download,upload,speed"},
        {Percentage, "humid, rh "},
    });
}();

constexpr std::string_view wordsOfDifference =
    "delta,Δ,∆, diff ,differen,anom,change, rise , dt ,spread,deviation, std,bias,offset,error,residual,depression";

/// "airTemp_2m" gives " air temp m ".
std::string spacedWords(std::string_view name)
{
    std::string words = " ";
    bool afterSmall = false;
    for (const unsigned char c : name) {
        const bool letter = std::isalpha(c) != 0 || c >= 0x80;
        if (words.back() != ' ' && (!letter || (afterSmall && std::isupper(c) != 0))) {
            words += ' ';
        }
        if (letter) {
            words += static_cast<char>(std::tolower(c));
        }
        afterSmall = std::islower(c) != 0;
    }
    return words + ' ';
}

bool hasAnyOf(std::string_view words, std::string_view list)
{
    while (!list.empty()) {
        const std::string_view word = list.substr(0, list.find(','));
        if (words.find(word) != std::string_view::npos) {
            return true;
        }
        list.remove_prefix(std::min(word.size() + 1, list.size()));
    }
    return false;
}

} // namespace

UnitHints::UnitHints(std::string_view name)
{
    const std::string words = spacedWords(name);
    for (const auto& [quantity, list] : wordsOfQuantities) {
        m_quantities[placeOf(quantity)] = hasAnyOf(words, list);
    }
    m_difference = hasAnyOf(words, wordsOfDifference);
}

Unit UnitHints::unitOf(std::string_view spelling) const
{
    struct Meaning {
        std::string_view spelling;
        Quantity under;
        std::string_view symbol;
    };
    constexpr auto meanings = std::to_array<Meaning>({{"in", Quantity::Pressure, "inHg"},
                                                      {"mb", Quantity::Pressure, "hPa"},
                                                      {"db", Quantity::Pressure, "dbar"},
                                                      {"mb", Quantity::DataSize, "MB"},
                                                      {"gb", Quantity::DataSize, "GB"},
                                                      {"ms", Quantity::Speed, "m/s"},
                                                      {"g", Quantity::Acceleration, "g₀"},
                                                      {"mg", Quantity::Acceleration, "mg₀"},
                                                      {"k", Quantity::Temperature, "K"},
                                                      {"ah", Quantity::Charge, "Ah"},
                                                      {"va", Quantity::ApparentPower, "VA"},
                                                      {"n", Quantity::Force, "newton"}});
    Unit unit = Unit::spelled(spelling);
    for (const Meaning& meaning : meanings) {
        if (suggest(meaning.under) && !(unit && suggest(unit.quantity())) && sameName(spelling, meaning.spelling) &&
            spelling != "dB") {
            unit = Unit::spelled(meaning.symbol);
        }
    }
    unit.difference = m_difference && unit.quantity() == Quantity::Temperature;
    return unit;
}

bool hasOtherMeanings(std::string_view spelling)
{
    constexpr auto words = std::to_array<std::string_view>(
        {"in",     "min",    "us",     "pa",     "ma",   "bar",  "Bar", "atm", "ATM", "day",    "Day",   "hour", "Hour",
         "minute", "Minute", "second", "Second", "yard", "Yard", "GB",  "MB",  "KW",  "VA",     "MW",    "GW",   "KM",
         "KG",     "IN",     "In",     "Min",    "MIN",  "var",  "Var", "VAR", "AH",  "newton", "Newton"});
    return (spelling.size() == 1 && std::isalpha(static_cast<unsigned char>(spelling.front())) != 0) ||
           std::ranges::count(words, spelling) > 0;
}

} // namespace tidemark
