#pragma once

#include <limits>
#include <string>
#include <string_view>

namespace tidemark {

/// What NDBC's files leave unsaid about one of their columns.
struct NdbcColumn {
    /// Under its old or its present name. One that is not known has no code and no unit.
    explicit NdbcColumn(std::string_view written);

    /// As it is called today.
    std::string name;
    /// What historical files hold where it is missing, or NaN. In another column the same number can be real.
    float missingCode = std::numeric_limits<float>::quiet_NaN();
    std::string_view unit;
};

/// NDBC names its archives after the station in lower case, a letter or digit, and the year: tplm2h2005.
std::string ndbcStationOf(const std::string& fileName);

} // namespace tidemark
