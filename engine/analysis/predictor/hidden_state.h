#pragma once

// A predictor's state should be the bytes of its members. These tell if it has more, or if those bytes would mean
// something else in another process. Such a state cannot be saved, so they err on that side.

#include <string_view>

namespace tidemark {

/// Whether a symbol of a compiled predictor is the prelude's, and not the user's.
bool isPreludesSymbol(std::string_view symbol);
/// Whether a shared library for the CPU, with its symbols, has a variable of the user's that can be written to.
bool libraryHasVariables(std::string_view library);
/// Whether any aligned word is an address within `distance` of this one.
bool holdsAddressNear(std::string_view members, const void* address, std::size_t distance);

} // namespace tidemark
