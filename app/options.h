#pragma once

#include "engine/bench/named_workloads.h"
#include "engine/doctor/doctor.h"
#include "engine/outputs/publisher.h"
#include "engine/settings/engine_settings.h"
#include "engine/sources/source_spec.h"
#include "ui/models/workspace/workspace.h"
#include "ui/reports/timing_charts.h"

#include <variant>

namespace tidemark {

/// What every command that reads inputs takes.
struct InputOptions {
    SourceSpec source;
    std::optional<Duration> stopAfter;
    /// Whether a file of data that is there already may be replaced.
    bool force = false;
};

/// What the window and `run` both take.
struct MonitorOptions : InputOptions {
    EngineSettings engine;
    /// If they were given.
    std::optional<Quantiles> quantiles;
    std::string summaryFile;
    std::string recordFile;
    std::string alertsFile;
    /// If they were given; the window and `run` differ in what they do otherwise.
    std::optional<bool> forecast;
    std::optional<bool> checks;
    std::string publishUrl;
    PublishEvery publishEvery = std::uint64_t{1};
    /// One that is among the inputs. Its settings are those above, unless the command line has changed them.
    std::optional<Workspace> workspace;
    std::string workspaceFile;
    bool trust = false;
};

struct WindowOptions : MonitorOptions {
    std::string screenshotFile;
};

struct RunOptions : MonitorOptions {
    bool quiet = false;
    std::string sortedFile;
};

struct SendOptions : InputOptions {
    std::string destination;
    /// If it was given.
    std::optional<WireFormat> format;
    bool noTimes = false;
};

struct ReportOptions {
    std::vector<std::string> recordings;
    std::string out;
    /// Nothing for all.
    std::optional<ChartKind> chart;
};

struct BenchOptions : InputOptions {
    BackendChoice backend = BackendChoice::Auto;
    bool quick = false;
    bool json = false;
    /// If they were given.
    std::vector<WorkloadShape> workloads;
    std::optional<Quantiles> quantiles;
    std::vector<std::string> outFiles;
    std::string predictor;
    int device = 0;
};

/// The answer to --help or --version.
struct TextToShow {
    std::string text;
};

using Command =
    std::variant<WindowOptions, RunOptions, SendOptions, ReportOptions, BenchOptions, DoctorPlan, TextToShow>;

/// `arguments` are without the program's name. Throws UsageError.
Command parseCommandLine(std::vector<std::string> arguments);

} // namespace tidemark
