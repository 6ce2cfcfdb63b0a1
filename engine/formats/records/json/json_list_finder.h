#pragma once

#include "engine/formats/records/json/json_list.h"

namespace tidemark {

/// Adds the places in a document that may hold records, as far as a bounded effort finds them. Throws JsonFault.
void findJsonLists(std::string_view document, std::vector<JsonList>& lists);

} // namespace tidemark
