#pragma once

#include <span>

namespace tidemark {

/// A file of the prelude folder. Predictors are compiled against those, so the program carries their text.
struct PreludeFile {
    /// As an #include names it.
    const char* path;
    const char* text;
};

std::span<const PreludeFile> preludeFiles();

} // namespace tidemark
