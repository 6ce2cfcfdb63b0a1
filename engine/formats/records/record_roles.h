#pragma once

#include "engine/formats/records/mix_watch.h"
#include "engine/formats/text/line_parser.h"
#include "engine/formats/units/value_units.h"

namespace tidemark {

/// The paths to read, found from the user's choice and the first records.
struct RecordRoles {
    /// With --variables and no value, it finds only what the variables share. Throws ColumnError.
    RecordRoles(const ParserSetup& setup, const RecordSample& sample);

    /// Whether the field is neither the value, the station, the time nor a filter.
    bool isFree(const std::string& field) const;
    bool isFiltered(const std::string& field) const;
    /// A forecast for a place has no other name.
    bool isNamedByPlace(const RecordSample& sample) const;

    ColumnNames values;
    ColumnNames station;
    ColumnNames time;
    std::vector<Condition> where;
    /// The field that names the group, or nothing.
    ColumnNames group;
    /// The latitude and the longitude, or nothing.
    ColumnNames location;
    /// The field that gives the offset of local times in seconds, if there is one.
    ColumnNames utcOffset;
    std::vector<WatchedField> watched;
    ValueUnits units;
    /// For each value, the field that has its unit. Empty where there is none.
    ColumnNames unitFields;
    std::string unit;
    std::vector<std::string> notes;
    /// Whether the user has said that all records are of one station.
    bool oneStation = false;
};

} // namespace tidemark
