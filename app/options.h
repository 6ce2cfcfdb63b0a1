#pragma once

#include "engine_settings.h"
#include "source_spec.h"

#include <variant>

namespace tidemark {

/// What the window and `run` both take.
struct MonitorOptions {
    SourceSpec source;
    EngineSettings engine;
    std::optional<Duration> stopAfter;
    std::string summaryFile;
};

struct WindowOptions : MonitorOptions {
    std::string screenshotFile;
};

struct RunOptions : MonitorOptions {
    bool quiet = false;
    std::string sortedFile;
};

struct BenchOptions {
    BackendChoice backend = BackendChoice::Auto;
    bool quick = false;
    bool json = false;
};

/// The answer to --help or --version.
struct TextToShow {
    std::string text;
};

using Command = std::variant<WindowOptions, RunOptions, BenchOptions, TextToShow>;

/// `arguments` are without the program's name. Throws UsageError.
Command parseCommandLine(std::vector<std::string> arguments);

} // namespace tidemark
