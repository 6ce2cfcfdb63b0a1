#pragma once

#include "engine/bench/named_workloads.h"
#include "engine/net/url.h"
#include "engine/outputs/publisher.h"
#include "engine/recording/store/keep_limit.h"
#include "engine/settings/setting_values.h"
#include "ui/models/workspace/workspace.h"
#include "ui/reports/timing_charts.h"

#include <variant>

namespace tidemark {

/// The options of every command that reads inputs. A setting that the command does not take keeps its default.
struct InputOptions : SettingValues {
    std::optional<Duration> stopAfter;
    /// Whether an existing recording or data file may be replaced.
    bool force = false;
};

/// The options that the window and `run` share.
struct MonitorOptions : InputOptions {
    std::string summaryFile;
    std::string recordFile;
    std::string alertsFile;
    std::vector<std::string> alertsUrls;
    std::string publishUrl;
    PublishEvery publishEvery = std::uint64_t{1};
    /// The workspace among the inputs, if any. Its settings are already merged into these options.
    std::optional<Workspace> workspace;
    std::string workspaceFile;
    bool trust = false;

    bool sendsAlerts() const { return !alertsFile.empty() || !alertsUrls.empty(); }
};

struct WindowOptions : MonitorOptions {
    std::string screenshotFile;
};

struct RunOptions : MonitorOptions {
    bool quiet = false;
    std::string sortedFile;
};

struct ServeOptions : RunOptions {
    std::string store;
    KeepLimit keep;
    std::optional<Endpoint> metrics;
    /// Those after "serve". A reload parses them again, with the workspace as it then is.
    std::vector<std::string> arguments;
};

struct SendOptions : InputOptions {
    std::string destination;
    /// Empty to choose the format by the destination.
    std::optional<WireFormat> format;
    bool noTimes = false;
};

struct ReportOptions {
    std::vector<std::string> recordings;
    std::string out;
    /// Empty for all charts.
    std::optional<ChartKind> chart;
};

struct BenchOptions : InputOptions {
    bool quick = false;
    bool json = false;
    /// Empty for the standard workloads.
    std::vector<WorkloadShape> workloads;
    /// Empty for the usual methods.
    std::vector<std::string> methods;
    std::vector<std::string> outFiles;
};

struct DoctorOptions : SettingValues {
    std::string file;
};

/// The answer to --help or --version.
struct TextToShow {
    std::string text;
};

using Command = std::variant<WindowOptions, RunOptions, ServeOptions, SendOptions, ReportOptions, BenchOptions,
                             DoctorOptions, TextToShow>;

/// `arguments` do not include the program's name. Throws UsageError.
Command parseCommandLine(std::vector<std::string> arguments);

} // namespace tidemark
