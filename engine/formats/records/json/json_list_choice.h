#pragma once

#include "engine/formats/records/json/json_list.h"

namespace tidemark {

/// Finds the records in an input's first documents, by the fields that the user has named or else by usual ones.
/// Throws ColumnError if several lists fit, NotData for a server's error message, and JsonFault for a lone document
/// that is not valid.
JsonList chooseJsonList(std::span<const JsonDocument> documents, const ColumnChoice& asked);

} // namespace tidemark
