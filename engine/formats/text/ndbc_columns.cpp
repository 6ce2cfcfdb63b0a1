#include "engine/formats/text/ndbc_columns.h"

#include "engine/core/text.h"

#include <algorithm>
#include <array>
#include <limits>
#include <regex>

namespace tidemark {
namespace {

struct Measurement {
    std::string_view name;
    /// The column's name before 2007.
    std::string_view oldName;
    double missingCode;
    std::string_view unit;
};

constexpr double noCode = std::numeric_limits<double>::quiet_NaN();

constexpr auto measurements = std::to_array<Measurement>({
    {"WDIR", "WD", 999, "degT"},
    {"WSPD", "", 99, "m/s"},
    {"GST", "", 99, "m/s"},
    {"WVHT", "", 99, "m"},
    {"DPD", "", 99, "sec"},
    {"APD", "", 99, "sec"},
    {"MWD", "", 999, "degT"},
    {"PRES", "BAR", 9999, "hPa"},
    {"ATMP", "", 999, "degC"},
    {"WTMP", "", 999, "degC"},
    {"DEWP", "", 999, "degC"},
    {"VIS", "", 99, "nmi"},
    {"PTDY", "", 99, "hPa"},
    {"TIDE", "", 99, "ft"},
    {"LAT", "", noCode, "deg"},
    {"LON", "", noCode, "deg"},
    // Continuous winds.
    {"GDR", "", 999, "degT"},
    {"GTIME", "", 9999, "hhmm"},
    {"DIR", "", 999, "degT"},
    {"SPD", "", 99, "m/s"},
    {"GSP", "", 99, "m/s"},
    // Wave summaries and spectra.
    {"SwH", "", 99, "m"},
    {"SwP", "", 99, "sec"},
    {"WWH", "", 99, "m"},
    {"WWP", "", 99, "sec"},
    {"Sep_Freq", "", 9.999, "Hz"},
    // The ocean.
    {"OTMP", "", 99, "degC"},
    {"SAL", "", 99, "psu"},
    {"O2PPM", "", 99, "ppm"},
    {"PH", "", 99, ""},
});

} // namespace

NdbcColumn::NdbcColumn(std::string_view written) : name(written)
{
    const std::string_view usual = sameName(written, "BARO") ? "BAR" : written;
    const auto* const found = std::ranges::find_if(
        measurements, [&](const Measurement& m) { return sameName(m.name, usual) || sameName(m.oldName, usual); });
    if (found != measurements.end()) {
        name = found->name;
        missingCode = found->missingCode;
        unit = found->unit;
    } else if (written.starts_with("DIR") || (written.find('.') != std::string_view::npos && parseNumber(written))) {
        missingCode = 999; // A current's direction, or a band of a spectrum, which is named by its frequency.
    }
}

bool isNdbcStation(const std::string& name)
{
    static const std::regex id("[A-Z0-9]{5}");
    return std::regex_match(name, id);
}

std::string ndbcStationOf(const std::string& fileName)
{
    static const std::regex archive("[A-Za-z0-9]{5}([a-z0-9][12][0-9]{3}|_5day)");
    std::string station = fileName;
    if (std::regex_match(fileName, archive)) {
        station.resize(5);
        std::ranges::transform(station, station.begin(), [](unsigned char c) { return std::toupper(c); });
    }
    return station;
}

} // namespace tidemark
