#pragma once

#include <string>
#include <string_view>

namespace tidemark {

// A terminal acts on control characters (C0, DEL and C1), and may take bytes that are not UTF-8 for such characters.

/// Writes each of those as text, such as \x1b or \u009b, unless it is in `kept`.
std::string escapeControls(std::string_view text, std::string_view kept = {});

/// Escapes DEL and C1, which JSON allows within strings. The JSON's value stays the same.
std::string escapeControlsInJson(std::string_view json);

} // namespace tidemark
