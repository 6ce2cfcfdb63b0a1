#pragma once

#include "arguments.h"

#include <tidemark/index.h>

namespace tidemark::mex {

/// Owns readings as singles if their class has no other numbers, and otherwise as doubles.
struct Converted {
    std::vector<float> floats;
    std::vector<double> doubles;

    Index::Numbers view() const { return doubles.empty() ? Index::Numbers(floats) : Index::Numbers(doubles); }
};

/// Singles and doubles are used in place. Other numbers are converted into `room`. Throws std::invalid_argument.
Index::Numbers readingsOf(const mxArray* argument, Converted& room);

/// Reads `count` numbers of a class such as "single" or "int16", in this machine's byte order, from byte `offset` on.
/// Throws Error if the file does not have them, and std::invalid_argument for an unknown class.
Converted readFromFile(const std::string& path, std::uint64_t offset, std::size_t count, const std::string& className);

/// The index would hold 123456790 as the single that has this shortest text, but to the interpreter that single is
/// 123456792.
bool changesAsSingle(double reading);

} // namespace tidemark::mex
