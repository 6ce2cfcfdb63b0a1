#pragma once

#include <string_view>

namespace tidemark::test {

/// Gives the bytes to every reader, cut in pieces that the first byte chooses. Throws std::logic_error if a reader
/// breaks a promise, and whatever a reader throws that it should not.
void fuzzParsers(std::string_view bytes);

} // namespace tidemark::test
