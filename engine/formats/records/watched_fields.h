#pragma once

#include "engine/formats/records/record_roles.h"

namespace tidemark {

/// A field that is named for a thing may hold its readings, as in "probe":21.5 and "gpu":45.
bool holdsReadingsOfThing(const RecordSample& sample, const std::string& field);
/// The fields that may say what a reading with a name as general as "value" is of.
ColumnNames findVariableMarks(const RecordSample& sample);

/// The fields whose change would show that different things are pooled, given the roles of the others.
std::vector<WatchedField> findWatchedFields(const ColumnChoice& choice, const RecordSample& sample,
                                            const RecordRoles& roles);

} // namespace tidemark
