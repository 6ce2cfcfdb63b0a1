#pragma once

#include <string>

namespace tidemark {

/// A hash of a predictor's source and of the files that it includes by name. It is the same in any folder and on any
/// machine. The path is where those files are looked for.
std::string fingerprintOf(const std::string& path, const std::string& source);

} // namespace tidemark
