#pragma once

// A note is only text. These parts show its kind to a live source, which reads each answer of a server as a file and
// must not repeat every note each time.

#include <string_view>

namespace tidemark {

/// It comes before the text of a warning.
inline constexpr std::string_view warningMark = "warning: ";
/// It stands between the two units of a conversion.
inline constexpr std::string_view conversionMark = " are converted to ";
/// It follows a missing-value code, and ends the note.
inline constexpr std::string_view missingCodeMark =
    " counts as missing, since no other reading is near it; if it is a reading, give --missing none";

} // namespace tidemark
