#pragma once

#include <limits>
#include <string>
#include <string_view>

namespace tidemark {

/// The facts about an NDBC column that the files do not state.
struct NdbcColumn {
    /// Takes the column's old or present name. An unknown column has no code and no unit.
    explicit NdbcColumn(std::string_view written);

    /// The column's present name.
    std::string name;
    /// The number that historical files hold for a missing reading, or NaN. In another column it can be a real reading.
    double missingCode = std::numeric_limits<double>::quiet_NaN();
    std::string_view unit;
};

/// The station of a file. An archive is named by the station in lower case, a letter or digit, and the year:
/// tplm2h2005.
std::string ndbcStationOf(const std::string& fileName);
/// Whether a name is like those that NDBC gives its stations, such as 44013 or TPLM2.
bool isNdbcStation(const std::string& name);

} // namespace tidemark
