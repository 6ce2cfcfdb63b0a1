#pragma once

#include "arguments.h"

#include <span>

namespace tidemark::mex {

/// Singles are used in place. Other numbers are converted into `room`. Throws std::invalid_argument.
std::span<const float> readingsOf(const mxArray* argument, std::vector<float>& room);

/// Reads `count` numbers of a class such as "single" or "int16", in this machine's byte order, from byte `offset` on.
/// Throws Error if the file does not have them, and std::invalid_argument for an unknown class.
std::vector<float> readFromFile(const std::string& path, std::uint64_t offset, std::size_t count,
                                const std::string& className);

} // namespace tidemark::mex
