#pragma once

#include <functional>
#include <iosfwd>
#include <string>

namespace tidemark {

/// Refuses a file that exists, unless --force was given. This protects data that could not be made again.
void checkNotReplaced(const std::string& path, bool force);

/// Replaces the file whole, or throws and leaves it as it was.
void writeFile(const std::string& path, const std::function<void(std::ostream&)>& write);
void writeFile(const std::string& path, std::string_view contents);

/// Writes to standard output. A reader that has seen enough, such as head, is no failure.
void printOutput(std::string_view text);

/// Runs `write`, and prints what it throws, so that one failed output does not cost the others. Returns whether it
/// succeeded.
bool tryWriting(const std::function<void()>& write);

} // namespace tidemark
