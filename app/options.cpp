#include "app/options.h"

#include "app/workspace_options.h"
#include "engine/core/text.h"
#include "engine/formats/reading_options.h"
#include "ui/models/option_values.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>

namespace tidemark {
namespace {

using Arguments = std::vector<std::string>;

/// Adds an option with a value. What `read` throws is reported under the option's name.
CLI::Option* addOption(CLI::App& app, const std::string& name, const std::string& valueName, const std::string& help,
                       const std::function<void(const std::string&)>& read)
{
    const auto checked = [name, read](const std::string& text) {
        try {
            if (trimmed(text).empty()) {
                throw std::invalid_argument("it is empty");
            }
            read(text);
        } catch (const std::invalid_argument& error) {
            throw UsageError(name + ": " + error.what());
        }
    };
    return app.add_option_function<std::string>(name, checked, help)->type_name(valueName);
}

CLI::Option* addText(CLI::App& app, const std::string& name, const std::string& valueName, const std::string& help,
                     std::string& into)
{
    return addOption(app, name, valueName, help, [&into](const std::string& text) { into = text; });
}

void addBackend(CLI::App& app, BackendChoice& choice, int& device)
{
    addOption(app, "--backend", "auto|cuda|cpu", "Where the index lives (auto: the GPU if there is one)",
              [&](const std::string& text) { choice = parseBackend(text); });
    addOption(app, "--device", "N", "Which GPU, as tidemark doctor numbers them (0)",
              [&](const std::string& text) { device = parseDevice(text); });
}

WireFormat parseFormat(const std::string& text)
{
    using enum WireFormat;
    for (const auto& [name, format] : {std::pair("json", Json), std::pair("csv", Csv), std::pair("binary", Binary)}) {
        if (sameName(text, name)) {
            return format;
        }
    }
    throw std::invalid_argument(inQuotes(text) + " is not json, csv or binary");
}

void addReadingOptions(CLI::App& app, ColumnChoice& choice)
{
    for (const ReadingOption& option : readingOptions()) {
        const std::string name = "--" + std::string(option.name);
        const std::string help(option.help);
        const auto set = [&option, &choice](const std::string& text) { option.set(choice, text); };
        CLI::Option* const added = option.valueName.empty()
                                       ? app.add_flag_callback(
                                             name, [set] { set({}); }, help)
                                       : addOption(app, name, std::string(option.valueName), help, set);
        added->trigger_on_parse(option.repeats);
        added->group(option.binary ? "Raw binary" : "Reading (for one input alone: 'FILE?value=temp&wide')");
    }
}

void addInputOptions(CLI::App& app, InputOptions& options)
{
    SourceSpec& source = options.source;
    app.add_option("INPUT", source.inputs,
                   "Recordings, files or folders, - for standard input, sim:ocean, sim:uniform, noaa:latest, or a URL: "
                   "udp, tcp, tcp-listen, shm, serial, http(s), mqtt(s), kafka")
        ->type_name("");
    addReadingOptions(app, source.columns);
    app.add_flag("--follow", source.follow, "Keep reading files and named pipes as they grow");
    addOption(app, "--every", "TIME", "Poll HTTP inputs this often, such as 10m (they are fetched once)",
              [&](const std::string& text) { source.every = parseDuration(text); });
    app.add_flag("--strict", source.strict, "Stop at the first bad row");
    addOption(app, "--for", "TIME", "Stop after this long, such as 10s",
              [&](const std::string& text) { options.stopAfter = parseDuration(text); });
}

void addForce(CLI::App& app, InputOptions& options)
{
    app.add_flag("--force", options.force, "Replace the recording or data file if it exists");
}

void addPredictionOptions(CLI::App& app, MonitorOptions& options)
{
    PredictionSettings& prediction = options.engine.prediction;
    app.option_defaults()->group("Prediction");
    addOption(app, "--forecast", "TIME|auto|off", "Forecast the median this far ahead, such as 6h (window: auto)",
              [&](const std::string& text) { options.forecast = parseForecast(text, prediction.horizon); });
    CLI::Option* const predictor = addText(app, "--predictor", "FILE.cu",
                                           "Run your own kernel on the GPU after every update", prediction.predictor);
    addOption(app, "--predict-every", "N|TIME", "Only after every Nth update, or once in this much data time",
              [&](const std::string& text) { prediction.every = PredictEvery::parse(text); })
        ->needs(predictor);
    CLI::Option* const checks = app.add_flag_callback(
        "--checks", [&] { options.checks = true; }, "Check every station (window, --alerts, --check, --flags: on)");
    CLI::Option* const limit =
        addOption(app, "--check", "NAME=LIMITS", "Set range, spike, rate, flat, moved, outside or silent, or NAME=off",
                  [&](const std::string& text) { prediction.limits.push_back(text); })
            ->trigger_on_parse();
    CLI::Option* const flags =
        app.add_flag("--flags", prediction.flags, "Add each station's median, percentile and flags to the results");
    app.add_flag_callback(
           "--no-checks", [&] { options.checks = false; }, "Leave the checks off")
        ->excludes(checks, limit, flags);
    addOption(app, "--alert", "RULE", "Alert by a rule, such as 'p99 > 30 for 10s' or 'latency > 5ms'",
              [&](const std::string& text) { prediction.rules.push_back(text); })
        ->trigger_on_parse();
    addText(app, "--alerts", "FILE", "Write the alerts as JSON lines", options.alertsFile);
    app.option_defaults()->group("Options");
}

void addMonitorOptions(CLI::App& app, MonitorOptions& options, const std::string& defaultSpeed)
{
    SourceSpec& source = options.source;
    EngineSettings& engine = options.engine;
    addInputOptions(app, options);
    addForce(app, options);
    addOption(app, "--speed", "N|max", "Data time for each unit of real time (" + defaultSpeed + ")",
              [&](const std::string& text) { source.speed = parseSpeed(text); });
    addOption(app, "--from", "WHEN", "Start at this data time, with the state that playing up to it gives",
              [&](const std::string& text) { source.from = parseTime(text); });
    addOption(app, "--to", "WHEN", "End after this data time",
              [&](const std::string& text) { source.to = parseTime(text); });
    app.final_callback([&source] {
        if (source.from && source.to && *source.from > *source.to) {
            throw UsageError("--from is after --to");
        }
    });
    addText(app, "--record", "FILE.tidemark", "Record the updates and their timings", options.recordFile);
    CLI::Option* const publish = addText(
        app, "--publish", "URL", "Send results as JSON, to mqtt://, kafka:// or another URL", options.publishUrl);
    addOption(app, "--publish-every", "N|TIME", "Only every Nth result, or the latest once in this time (1)",
              [&](const std::string& text) {
                  const bool isCount = text.find_first_not_of("0123456789") == std::string::npos;
                  options.publishEvery = isCount ? PublishEvery(parseCount(text)) : PublishEvery(parseDuration(text));
              })
        ->needs(publish);
    addBackend(app, engine.backend, engine.tuning.device);
    addOption(app, "--gpu-memory", "SIZE", "Cap the index's GPU memory, such as 512M: smaller batches, then the CPU",
              [&](const std::string& text) { engine.tuning.gpuBytes = parseBytes(text); });
    addOption(app, "--gpu-timeout", "TIME", "Go on with the CPU if a kernel takes longer (2s)",
              [&](const std::string& text) { engine.tuning.gpuTimeout = parseDuration(text); });
    addOption(app, "--memory", "SIZE", "Cap host memory, such as 2G: new stations are refused and counted",
              [&](const std::string& text) { engine.memoryBytes = parseBytes(text); });
    addOption(app, "--quantiles", "P[,P...]", "Up to 16 percentages (1,5,25,50,75,95,99, or a recording's)",
              [&](const std::string& text) { options.quantiles = Quantiles::parse(text); });
    addOption(app, "--expire", "TIME", "Withdraw stations that are silent for longer, such as 6h",
              [&](const std::string& text) { engine.expiry = parseDuration(text); });
    addOption(app, "--deadline", "TIME", "Count the updates whose latency is longer, such as 5ms",
              [&](const std::string& text) { engine.deadline = parseDuration(text); });
    addOption(app, "--batch", "N", "Apply at most N updates a step; results stay the same",
              [&](const std::string& text) { engine.batchLimit = parseCount(text); });
    addOption(app, "--threads", "N", "Use at most N cores for a batch on the CPU (all)",
              [&](const std::string& text) { engine.tuning.cpuThreads = parseThreads(text); });
    app.add_flag("--resident", engine.tuning.resident,
                 "Keep a kernel waiting on the GPU: quicker lone updates, for more power");
    addText(app, "--summary", "FILE", "Write a summary as JSON at the end", options.summaryFile);
    app.add_flag("--trust", options.trust, "Let a workspace from elsewhere run its predictor and use your passwords");
    app.get_option("INPUT")->description(app.get_option("INPUT")->get_description() + "; or a FILE.tidemark-workspace");
    addPredictionOptions(app, options);
}

/// Returns `options` as parsing has filled them in, or the text that was asked for instead.
template <class Options>
Command parse(CLI::App& app, Arguments arguments, const Options& options)
{
    app.set_version_flag("--version", "tidemark " TIDEMARK_VERSION "\n");
    std::ranges::reverse(arguments);
    try {
        app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
        return TextToShow{app.help()};
    } catch (const CLI::CallForVersion& version) {
        return TextToShow{version.what()};
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what() + ("\nSee " + app.get_name() + " --help."));
    }
    return options;
}

/// With a workspace among the inputs they are read again, on top of its settings.
template <class Options>
Command parseWithWorkspace(const Arguments& arguments, Command (*parseOnto)(const Arguments&, Options))
{
    Command command = parseOnto(arguments, {});
    Options base;
    if (const Options* const given = std::get_if<Options>(&command); given != nullptr && takeWorkspace(*given, base)) {
        command = parseOnto(arguments, base);
    }
    return command;
}

Command parseWindowOnto(const Arguments& arguments, WindowOptions options)
{
    CLI::App app("Keeps all stations' current readings sorted, and shows their exact quantiles after every update.\n"
                 "With no INPUT the window shows a simulated ocean.",
                 "tidemark");
    app.footer("Other commands, each with its own --help:\n"
               "  tidemark run INPUT...       No window: one CSV row for each update\n"
               "  tidemark send INPUT...      Play the updates to a socket, a broker or a file\n"
               "  tidemark report REC...      Timing charts of recordings\n"
               "  tidemark bench              Measure this machine\n"
               "  tidemark doctor             Check the driver, the GPU and both backends");
    addMonitorOptions(app, options, "a file takes a minute");
    CLI::Option* const screenshot =
        addText(app, "--screenshot", "FILE", "Save a picture of the window and exit", options.screenshotFile);
    addOption(app, "--after", "TIME", "When to take the picture (5s)",
              [&](const std::string& text) { options.stopAfter = parseDuration(text); })
        ->needs(screenshot)
        ->excludes("--for");
    return parse(app, arguments, options);
}

Command parseRunOnto(const Arguments& arguments, RunOptions options)
{
    CLI::App app("Prints one CSV row for each update, and a summary on standard error.", "tidemark run");
    options.source.speed = maxSpeed;
    addMonitorOptions(app, options, "max");
    app.get_option("INPUT")->required();
    app.add_flag("--quiet", options.quiet, "Print no rows");
    addText(app, "--sorted", "FILE", "Write the final index as value,station", options.sortedFile);
    return parse(app, arguments, options);
}

Command parseRun(const Arguments& arguments)
{
    return parseWithWorkspace(arguments, parseRunOnto);
}

Command parseSend(const Arguments& arguments)
{
    CLI::App app("Sends the inputs' updates on, in the order they would be applied.", "tidemark send");
    SendOptions options;
    addInputOptions(app, options);
    addForce(app, options);
    app.get_option("INPUT")->required();
    addText(app, "--to", "URL|FILE|-", "A URL as for an INPUT, a named pipe, FILE.jsonl, FILE.frames, or -",
            options.destination)
        ->required();
    addOption(app, "--format", "json|csv|binary", "JSON lines, station,v1,v2,... or frames (json; shm: binary)",
              [&](const std::string& text) { options.format = parseFormat(text); });
    addOption(app, "--speed", "N|max", "Data time for each unit of real time (max)",
              [&](const std::string& text) { options.source.speed = parseSpeed(text); });
    app.add_flag("--no-times", options.noTimes, "Leave the times out, so that the receiver stamps the updates");
    return parse(app, arguments, options);
}

Command parseReport(const Arguments& arguments)
{
    CLI::App app("Draws the timing charts of recordings, overlaid.", "tidemark report");
    ReportOptions options;
    constexpr int mostOverlaid = 8;
    app.add_option("RECORDING", options.recordings, "Up to 8")->type_name("")->required()->expected(1, mostOverlaid);
    addText(app, "--out", "FILE", "Its extension picks the format: .html, .png, .svg, .pdf, .csv or .hgrm", options.out)
        ->required();
    const std::string charts = "latency, percentiles, stages, rate or memory";
    addOption(app, "--chart", "NAME", "Only this one: " + charts, [&](const std::string& text) {
        const auto* const chart =
            std::ranges::find_if(chartNames, [&](const ChartName& name) { return sameName(name.id, text); });
        if (chart == chartNames.end()) {
            throw std::invalid_argument(inQuotes(text) + " is not " + charts);
        }
        options.chart = chart->kind;
    });
    return parse(app, arguments, options);
}

std::string workloadNames()
{
    std::string names;
    for (const WorkloadShape& shape : namedWorkloads()) {
        names += (names.empty() ? "" : ", ") + std::string(shape.name);
    }
    return names;
}

WorkloadShape parseWorkload(const std::string& text)
{
    const auto shape =
        std::ranges::find_if(namedWorkloads(), [&](const WorkloadShape& s) { return sameName(s.name, text); });
    if (shape == namedWorkloads().end()) {
        throw std::invalid_argument(inQuotes(text) + " is not one of " + workloadNames());
    }
    return *shape;
}

Command parseBench(const Arguments& arguments)
{
    CLI::App app("Measures Tidemark beside the usual recipes and the machine's floors, and checks every answer.\n"
                 "With an INPUT it measures that data instead of its own workloads.",
                 "tidemark bench");
    BenchOptions options;
    addInputOptions(app, options);
    app.get_option("--for")->description("Stop reading INPUT after this long, such as 10s");
    app.add_flag("--quick", options.quick, "Under 30 s: the workloads uniform and small, and short sweeps");
    addOption(app, "--workload", "NAME[,NAME...]", "Only these, and no sweeps: " + workloadNames(),
              [&](const std::string& text) {
                  std::ranges::transform(splitList(text), std::back_inserter(options.workloads), parseWorkload);
                  if (options.workloads.empty()) {
                      throw std::invalid_argument("it names no workload");
                  }
              });
    addOption(app, "--quantiles", "P[,P...]", "Up to 16 percentages (1,5,25,50,75,95,99)",
              [&](const std::string& text) { options.quantiles = Quantiles::parse(text); });
    addText(app, "--predictor", "FILE.cu", "Measure the rate that this kernel allows, beside the recipe",
            options.predictor);
    app.add_flag("--json", options.json, "Print JSON instead of tables");
    app.add_option("--out", options.outFiles, "Also write a file, or several: .html, .png, .svg, .pdf, .json or .txt")
        ->type_name("FILE")
        ->allow_extra_args(false);
    addBackend(app, options.backend, options.device);
    return parse(app, arguments, options);
}

Command parseDoctor(const Arguments& arguments)
{
    CLI::App app("Checks the driver, the GPU and both backends, and exits with 1 if something fails.\n"
                 "Having no GPU is a failure only with --backend cuda.",
                 "tidemark doctor");
    DoctorPlan plan;
    app.add_option("FILE", plan.file, "Send this file to the GPU and back, instead of a pattern")->type_name("");
    addBackend(app, plan.backend, plan.device);
    return parse(app, arguments, plan);
}

} // namespace

Command parseCommandLine(Arguments arguments)
{
    const std::map<std::string, Command (*)(const Arguments&)> commands = {{"run", parseRun},
                                                                           {"send", parseSend},
                                                                           {"report", parseReport},
                                                                           {"bench", parseBench},
                                                                           {"doctor", parseDoctor}};
    const auto command = arguments.empty() ? commands.end() : commands.find(arguments.front());
    if (command == commands.end()) {
        return parseWithWorkspace(arguments, parseWindowOnto);
    }
    arguments.erase(arguments.begin());
    return command->second(arguments);
}

} // namespace tidemark
