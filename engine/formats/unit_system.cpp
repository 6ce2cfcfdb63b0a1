// The units that Tidemark knows, as a system of UDUNITS-2. No other file calls that library.

#include "engine/formats/unit_system.h"

#include "engine/core/text.h"

#include <udunits2.h>

#include <memory>
#include <mutex>

namespace tidemark {
namespace {

using UnitHandle = std::unique_ptr<ut_unit, decltype(&ut_free)>;

UnitHandle ownUnit(ut_unit* unit)
{
    return {unit, ut_free};
}

UnitHandle defineUnit(ut_unit* unit, const char* symbol, std::string_view spellings)
{
    ut_map_unit_to_symbol(unit, symbol, UT_UTF8);
    for (const std::string& spelling : splitList(spellings)) {
        ut_map_name_to_unit(spelling.c_str(), UT_UTF8, unit); // The library compares names without their case.
    }
    return ownUnit(unit);
}

/// The library's XML database is not loaded: a host may lack it, and it reads "C" as coulombs.
ut_system* createUnitSystem()
{
    ut_set_error_message_handler(ut_ignore);
    ut_system* const system = ut_new_system();

    const UnitHandle kelvin = defineUnit(ut_new_base_unit(system), "K", "K,Kelvin,degK,degreeK,degreesK");
    const UnitHandle rankine = ownUnit(ut_scale(5.0 / 9, kelvin.get()));
    defineUnit(ut_offset(kelvin.get(), 273.15), "°C",
               "°C,C,℃,ºC,degC,degreeC,degreesC,Celsius,degreeCelsius,degreesCelsius");
    defineUnit(ut_offset(rankine.get(), 459.67), "°F",
               "°F,ºF,degF,degreeF,degreesF,Fahrenheit,degreeFahrenheit,degreesFahrenheit");

    const UnitHandle metre = defineUnit(ut_new_base_unit(system), "m", "m,meter,meters,metre,metres");
    const UnitHandle second = defineUnit(ut_new_base_unit(system), "s", "sec,second,seconds");
    defineUnit(ut_divide(metre.get(), second.get()), "m/s",
               "m/s,ms-1,ms^-1,meter/second,meters/second,meterspersecond");

    // No known unit has a mass, so pressure is a base quantity here.
    const UnitHandle pascal = ownUnit(ut_new_base_unit(system));
    defineUnit(ut_scale(100, pascal.get()), "hPa", "hPa,mbar,millibar,millibars");
    defineUnit(ut_scale(10'000, pascal.get()), "dbar", "dbar,decibar,decibars");

    defineUnit(ut_scale(0.01, ut_get_dimensionless_unit_one(system)), "%", "%,percent");
    // Practical salinity has a scale of its own, which does not convert to a percentage.
    defineUnit(ut_new_base_unit(system), "psu", "psu");
    return system;
}

} // namespace

std::string symbolOfUnit(std::string_view spelling)
{
    std::string name(spelling);
    std::erase_if(name, [](char c) { return c == ' ' || c == '_'; });
    if (name.find('\0') != std::string::npos) {
        return {};
    }
    static std::mutex mutex; // UDUNITS keeps global state and is not thread-safe.
    const std::scoped_lock lock(mutex);
    // The system is never freed, since another thread may still need it while the program exits.
    static const ut_system* const system = createUnitSystem();
    const UnitHandle unit = ownUnit(ut_get_unit_by_name(system, name.c_str()));
    return unit ? ut_get_symbol(unit.get(), UT_UTF8) : "";
}

} // namespace tidemark
