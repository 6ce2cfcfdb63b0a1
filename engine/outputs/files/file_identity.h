#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace tidemark {

/// The path under which the writers of this folder know standard output.
inline constexpr const char* standardOutput = "/dev/stdout";

/// The absolute path with all links followed, even one to a file that does not exist yet.
std::filesystem::path finalPath(const std::filesystem::path& path);

/// Whether both name one file, now or once it has been made.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

/// Whether the path names the file that the descriptor has open.
bool isOpenAs(const std::string& path, int descriptor);

/// The descriptor of standard output or error, if the path names its file. Such a file is written through that
/// descriptor, since opening it again would overwrite what has been printed.
std::optional<int> standardStreamAt(const std::string& path);

enum class FileUse {
    /// A LogFile appends to it.
    Log,
    /// A FileWriter lets it grow.
    Stream,
};

/// Marks the file for as long as the descriptor is open. Returns false if it has that mark already.
bool markInUse(int descriptor, FileUse use);
/// Whether any process has the file open with this mark.
bool isInUse(const std::string& path, FileUse use);

} // namespace tidemark
