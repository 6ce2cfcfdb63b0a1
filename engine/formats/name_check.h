#pragma once

#include "engine/core/series/name_words.h"
#include "engine/core/series/series_name.h"

#include <cstddef>
#include <string>
#include <string_view>

namespace tidemark {

/// Throws BadRow for a name that is empty, too long or not UTF-8.
void checkStationName(std::string_view name);
/// The same, but the name may be empty.
void checkVariableName(std::string_view name);
/// The same for the three names of a series, of which the variable's and the group's may be empty.
void checkSeriesName(const SeriesName& name);

/// False if plainName() would change nothing but padding. It is quick, and false for ASCII and most other scripts.
bool mayHaveOddCharacters(std::string_view name);

/// One spelling for names that look alike: composed accents, plain spaces, no invisible marks and no padding. Text that
/// is not UTF-8 stays as it is.
std::string plainName(std::string_view name);

} // namespace tidemark
