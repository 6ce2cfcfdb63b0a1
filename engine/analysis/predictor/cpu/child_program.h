#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <vector>

namespace tidemark {

/// Another program, to be run without a shell.
struct ChildProgram {
    /// The first is the program's path.
    std::vector<std::string> arguments;
    std::filesystem::path workingFolder;
    /// The folder for its own temporary files.
    std::filesystem::path temporaryFolder;
    std::filesystem::path input;
    /// It gets both of the program's outputs, in English.
    std::filesystem::path log;
    std::chrono::seconds timeLimit{0};
    /// The one that it joins. With 0, it leads a new one.
    pid_t processGroup = 0;

    /// Returns false if it had to be ended, together with its process group, because of the time limit or a stop.
    /// Throws std::system_error if it cannot be started.
    bool run(const std::stop_token& stop) const;
};

} // namespace tidemark
