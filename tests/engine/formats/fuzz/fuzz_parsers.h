#pragma once

#include <string_view>

namespace tidemark::test {

/// Gives the bytes to every reader, cut in pieces whose size the first byte chooses. Throws std::logic_error if a
/// reader breaks an invariant, and passes on any exception that a reader should not throw.
void fuzzParsers(std::string_view bytes);

} // namespace tidemark::test
