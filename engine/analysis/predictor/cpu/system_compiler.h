#pragma once

#include <stop_token>
#include <string>

namespace tidemark {

/// The path of the system's C++ compiler. Empty if there is none.
std::string findSystemCompiler();

struct SharedLibrary {
    std::string bytes;
    std::string warnings;
};

/// Compiles a predictor against the prelude. It throws as compileForCpu() does.
SharedLibrary compileToLibrary(const std::string& path, const std::string& source, const std::stop_token& stop);

} // namespace tidemark
