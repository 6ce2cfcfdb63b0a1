#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace tidemark {

/// Refuses, before any work is done, a file that could not be written or that is one of the inputs.
/// An empty path, for an option that was not given, passes.
void checkOutputFile(const std::string& path, const std::vector<std::string>& inputs);

/// Throws if any of it could not be written.
void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write);

} // namespace tidemark
