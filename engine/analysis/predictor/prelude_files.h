#pragma once

#include <span>
#include <string_view>

namespace tidemark {

inline constexpr std::string_view preludeFolder = "engine/analysis/predictor/prelude/";

/// For a file that compiles by itself, but that the prelude cannot call.
inline constexpr std::string_view whatAPredictorNeeds =
    "it needs TIDEMARK_OUTPUTS(name, ...); and a struct Predictor with void predict(const Fleet&, Outputs&), or whose "
    "predict() takes the result of measure()";

/// A file of the prelude folder, or of engine/index/prelude. Predictors are compiled against those, so the program
/// carries their text.
struct PreludeFile {
    /// As an #include names it.
    const char* path;
    const char* text;
};

std::span<const PreludeFile> preludeFiles();

} // namespace tidemark
