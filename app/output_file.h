#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace tidemark {

/// Refuses, before any work is done, a file that could not be written, is named twice, or is among the inputs.
/// Empty paths, for options that were not given, pass.
void checkOutputFiles(std::vector<std::string> paths, const std::vector<std::string>& inputs);

/// Refuses a file that exists, unless --force was given. This protects data that could not be made again.
void checkNotReplaced(const std::string& path, bool force);

/// Throws if the file could not be written whole.
void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Whether the path names the file that the descriptor has open.
bool isOpenAs(const std::string& path, int descriptor);

} // namespace tidemark
