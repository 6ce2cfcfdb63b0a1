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

bool namesArrayOfTimes(std::string_view name);
/// An array of this name is a chart's axis, which has times or words.
bool namesChartLabels(std::string_view name);
/// Whether a record's key or a chart's label is a date or a Unix time.
bool isTimeKey(std::string_view text);

/// Whether the records have a time, under whatever name.
bool hasTimeField(const RecordSample& sample);
/// Throws ColumnError if times would be lost: because `value` is a pair of a time and a reading, or an array of times
/// beside it has another length.
void refuseMisplacedTimes(const RecordSample& sample, const std::string& value, const ColumnNames& time);
/// Whether the field could date these records. One that never changes for a station cannot.
bool datesTheRecords(const RecordSample& sample, const std::string& field, const ColumnNames& station);

} // namespace tidemark
