#pragma once

#include "engine/formats/records/record_roles.h"

namespace tidemark {

/// The fields whose change would show that different things are pooled, given the roles of the others.
std::vector<WatchedField> findWatchedFields(const ColumnChoice& choice, const RecordSample& sample,
                                            const RecordRoles& roles);

} // namespace tidemark
