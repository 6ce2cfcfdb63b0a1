#pragma once

#include "engine/formats/records/record_roles.h"

namespace tidemark {

/// The fields of records such as {"variable":"temp","unit":"C","value":2.5}. Where the first records have no such
/// field, it has its usual name, since it may come later.
struct LongForm {
    LongForm(const ColumnChoice& choice, const RecordSample& sample, const RecordRoles& roles);

    std::string variable;
    std::string unit;
    /// A record has its readings in one of these.
    ColumnNames values;
    /// Whether the first records have the variable's field.
    bool isFound = false;
    /// The variable is line protocol's measurement, which every line has. So other fields are variables too.
    bool isByMeasurement = false;
};

} // namespace tidemark
