// No other file calls UDUNITS-2.

#include "engine/formats/units/unit_conversion.h"

#include "engine/core/precision.h"

#include <fmt/format.h>
#include <udunits2.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <stdexcept>

namespace tidemark {
namespace {

using UnitHandle = std::unique_ptr<ut_unit, decltype(&ut_free)>;

UnitHandle defined(const ut_system* system, Unit unit)
{
    return {ut_parse(system, std::string(unit.definition()).c_str(), UT_ASCII), ut_free};
}

ut_system* createUnitSystem()
{
    ut_set_error_message_handler(ut_ignore);
    ut_system* const system = ut_new_system();
    for (const char* const symbol : {"m", "kg", "s", "K", "A", "bit"}) {
        ut_map_symbol_to_unit(symbol, UT_ASCII, UnitHandle(ut_new_base_unit(system), ut_free).get());
    }
    for (Unit unit{1}; unit.number <= lastUnit(); ++unit.number) {
        const std::string symbol(unit.symbol());
        if (!unit.definition().empty() &&
            std::ranges::all_of(symbol, [](unsigned char c) { return std::isalpha(c); })) {
            ut_map_symbol_to_unit(symbol.c_str(), UT_ASCII, defined(system, unit).get());
        }
    }
    return system;
}

std::shared_ptr<const cv_converter> converterBetween(Unit from, Unit to)
{
    static std::mutex mutex; // UDUNITS keeps global state and is not thread-safe.
    const std::scoped_lock lock(mutex);
    // The system is never freed, since another thread may still need it while the program exits.
    static const ut_system* const system = createUnitSystem();
    cv_converter* const converter = ut_get_converter(defined(system, from).get(), defined(system, to).get());
    if (converter == nullptr) {
        throw std::logic_error(fmt::format("{} does not convert to {}", from.symbol(), to.symbol()));
    }
    return {converter, cv_free};
}

} // namespace

UnitConversion::UnitConversion(Unit from, Unit to) : m_from(from)
{
    if (from.number != to.number) {
        m_converter = converterBetween(from, to);
        const double offset = cv_convert_double(m_converter.get(), 0);
        m_hasOffset = offset != 0;
        m_ignoredOffset = from.difference || to.difference ? offset : 0;
    }
}

double UnitConversion::operator()(double reading) const
{
    if (!m_converter || !std::isfinite(reading)) {
        return reading;
    }
    double result = cv_convert_double(m_converter.get(), reading) - m_ignoredOffset;
    // Offsets of some hundreds leave errors near 1e-13, which would show where they cancel: 32 °F must be 0 °C.
    if (constexpr double scale = 1e12; m_hasOffset && std::abs(result) < 1000) {
        result = std::round(result * scale) / scale + 0.0; // Adding zero turns -0 into 0.
    }
    const float narrow = narrowed(result);
    // From 2^24 on a float32 skips whole numbers, so a meter's 16777.217 kWh would move.
    const bool staysNarrow = fitsFloat(reading) && (std::isnormal(narrow) || result == 0) && std::abs(result) < 0x1p24;
    return staysNarrow ? widened(narrow) : roundedToDouble(result);
}

void UnitConversion::apply(std::span<double> readings) const
{
    if (m_converter) {
        std::ranges::transform(readings, readings.begin(), std::cref(*this));
    }
}

} // namespace tidemark
