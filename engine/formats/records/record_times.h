#pragma once

#include "engine/formats/records/record.h"

namespace tidemark {

/// The fields whose values in the sample are all dates, or Unix times under a name that suggests a time.
struct TimeCandidates {
    /// Looks among `fields`, which must be some of the sample's.
    TimeCandidates(const RecordSample& sample, const ColumnNames& fields);

    /// Named as a record's own time often is, such as "t" or "dt".
    ColumnNames likely;
    /// These may be any time, such as that of a sunrise.
    ColumnNames others;
};

/// Whether the records have a time, under whatever name.
bool hasTimeField(const RecordSample& sample);
/// Where the time is, 0 or 1, if each record has a pair of a Unix time and a reading at this path.
std::optional<int> placeOfTimeInPairs(const RecordSample& sample, const std::string& path);
/// Whether the field could date these records. One that never changes for a station cannot.
bool datesTheRecords(const RecordSample& sample, const std::string& field, const ColumnNames& station);

} // namespace tidemark
