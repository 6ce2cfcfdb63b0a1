#pragma once

#include <string>
#include <string_view>

namespace tidemark::test {

inline constexpr int fuzzedReaders = 10;
inline constexpr int fuzzedOptions = 16;
inline constexpr int fuzzedPieceSizes = 8;

/// Gives the input to one reader, so that a run is quick and coverage can steer the choice.
///
/// - The last byte chooses the reader, modulo their number. A line feed chooses that of files, and so does "d"; "e" to
///   "m" choose the others.
/// - The first byte chooses the options and the size of the pieces that are fed: options * fuzzedPieceSizes + size.
///
/// Returns the format in which something was read, or an empty text. Throws std::logic_error if the reader breaks an
/// invariant, and passes on any exception that it should not throw.
std::string fuzzParsers(std::string_view input);

} // namespace tidemark::test
