#pragma once

#include "engine/core/alert.h"

#include <string>
#include <string_view>

namespace tidemark {

/// The JSON members of those of the two names that are not empty, each with a comma after it.
std::string channelMembers(const std::string& variable, const std::string& group);

/// One line, without a line ending.
std::string toJson(const Alert& alert);
/// Throws std::runtime_error for text that toJson did not write.
Alert alertFromJson(std::string_view line);
/// Whether the line has the members that toJson writes. Its end may be missing.
bool looksLikeAlert(std::string_view line);

} // namespace tidemark
