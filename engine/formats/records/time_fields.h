#pragma once

#include "engine/formats/records/record_roles.h"

namespace tidemark {

/// Guesses the time's fields unless `roles` has them, and adds those that give its zone. Throws ColumnError.
void findTimeFields(const ParserSetup& setup, const RecordSample& sample, RecordRoles& roles);

} // namespace tidemark
