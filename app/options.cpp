#include "app/options.h"

#include "app/service/service_values.h"
#include "app/workspace_options.h"
#include "engine/bench/benchmark.h"
#include "engine/core/text.h"
#include "engine/settings/settings_table.h"
#include "engine/settings/value_text.h"
#include "ui/models/workspace/workspace_file.h"

// CLI11 is slow to compile, so only this file includes it.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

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

std::string optionFor(std::string_view name)
{
    return "--" + std::string(name);
}

std::string helpFor(const Setting& setting, std::string_view byDefault)
{
    return std::string(setting.help) + (setting.needs.empty() ? "" : "; needs " + optionFor(setting.needs)) +
           (byDefault.empty() ? "" : " (" + std::string(byDefault) + ')');
}

CLI::Option* addSwitch(CLI::App& app, const Setting& setting, SettingValues& values)
{
    // "--flags=false" undoes a workspace's switch. An optional switch has an option of its own for that: --no-checks.
    const auto set = [&setting, &values](bool on) {
        if (on || setting.type == SettingType::Switch) {
            setting.access.parse(values, on ? "true" : "false");
        }
    };
    // This is what add_flag does, which cannot pass the value to a function.
    return app.add_option_function<bool>(optionFor(setting.name), set)
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->expected(0);
}

/// Adds the option for an entry of the settings table. `byDefault` describes a default that only this command has.
CLI::Option* addSetting(CLI::App& app, const Setting& setting, SettingValues& values, std::string_view byDefault = {})
{
    const auto read = [&setting, &values](const std::string& text) { setting.access.parse(values, text); };
    CLI::Option* const option = setting.isSwitch()
                                    ? addSwitch(app, setting, values)
                                    : addOption(app, optionFor(setting.name), std::string(setting.valueName), {}, read);
    option->description(helpFor(setting, byDefault.empty() ? setting.byDefault : byDefault));
    option->trigger_on_parse(setting.type == SettingType::Repeated);
    return option;
}

void addSection(CLI::App& app, SettingSection section, SettingValues& values, const std::string& heading = "Options")
{
    for (const Setting& setting : settingsIn(section)) {
        addSetting(app, setting, values)->group(heading);
    }
}

void addBackend(CLI::App& app, SettingValues& values)
{
    addSetting(app, settingNamed("backend"), values);
    addSetting(app, settingNamed("device"), values);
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

void addInputOptions(CLI::App& app, InputOptions& options)
{
    app.add_option(
           "INPUT", options.source.inputs,
           "Recordings, stores, files or folders, - for standard input, sim:ocean, sim:uniform, noaa:latest, or a URL: "
           "udp, tcp, tcp-listen, shm, serial, http(s), mqtt(s), kafka")
        ->type_name("");
    addSection(app, SettingSection::Reading, options, "Reading (for one input alone: 'FILE?value=temp&wide')");
    addSection(app, SettingSection::RawBinary, options, "Raw binary");
    addSection(app, SettingSection::Input, options);
    addOption(app, "--for", "TIME", "Stop after this long, such as 10s",
              [&](const std::string& text) { options.stopAfter = parseDuration(text); });
}

void addForce(CLI::App& app, InputOptions& options)
{
    app.add_flag("--force", options.force, "Replace the recording or data file if it exists");
}

void addPredictionOptions(CLI::App& app, MonitorOptions& options)
{
    const std::string heading = "Prediction";
    addSection(app, SettingSection::Forecast, options, heading);
    addSection(app, SettingSection::StationForecast, options, heading);
    addSection(app, SettingSection::Predictor, options, heading);
    addSection(app, SettingSection::Checks, options, heading);
    CLI::Option* const noChecks =
        app.add_flag_callback("--no-checks", [&] { options.checks = false; }, "Leave the checks off")->group(heading);
    for (const Setting& setting : settingsIn(SettingSection::Checks)) {
        noChecks->excludes(optionFor(setting.name));
    }
    addSection(app, SettingSection::Rules, options, heading);
    addOption(app, "--alerts", "FILE|URL", "Append the alerts as JSON lines, or send each to a URL as for --publish",
              [&options](const std::string& text) {
                  if (!Url::schemeOf(text).empty()) {
                      options.alertsUrls.push_back(text);
                  } else if (!std::exchange(options.alertsFile, text).empty()) {
                      throw std::invalid_argument("give one file, and any number of URLs");
                  }
              })
        ->trigger_on_parse()
        ->group(heading);
}

/// A workspace may give what an option needs, so this waits until its settings have been merged in.
void checkOptionsGoTogether(const CLI::App& app, const MonitorOptions& options)
{
    if (!options.workspace && std::ranges::any_of(options.source.inputs, isWorkspace)) {
        return;
    }
    for (const Setting& setting : settingsTable()) {
        if (!setting.needs.empty() && app.count(optionFor(setting.name)) > 0 &&
            settingNamed(setting.needs).hasDefault(options)) {
            throw CLI::RequiresError(optionFor(setting.name), optionFor(setting.needs));
        }
    }
    const auto isBackwards = [](const SourceSpec& source) {
        return source.from && source.to && *source.from > *source.to;
    };
    if (isBackwards(options.source) || std::ranges::any_of(workspaceSources(options), isBackwards)) {
        throw UsageError("--from is after --to");
    }
}

void addMonitorOptions(CLI::App& app, MonitorOptions& options)
{
    addInputOptions(app, options);
    addForce(app, options);
    addSection(app, SettingSection::Playback, options);
    app.final_callback([&app, &options] { checkOptionsGoTogether(app, options); });
    addText(app, "--record", "FILE.tidemark", "Record the updates and their timings", options.recordFile);
    CLI::Option* const publish = addText(
        app, "--publish", "URL", "Send results as JSON, to mqtt://, kafka:// or another URL", options.publishUrl);
    addOption(app, "--publish-every", "N|TIME", "Only every Nth result, or the latest once in this time (1)",
              [&](const std::string& text) {
                  const bool isCount = text.find_first_not_of("0123456789") == std::string::npos;
                  options.publishEvery = isCount ? PublishEvery(parseCount(text)) : PublishEvery(parseDuration(text));
              })
        ->needs(publish);
    addSection(app, SettingSection::Engine, options);
    addText(app, "--summary", "FILE", "Write a summary as JSON at the end", options.summaryFile);
    app.add_flag("--trust", options.trust, "Let a workspace from elsewhere run its predictor and use your passwords");
    app.get_option("INPUT")->description(app.get_option("INPUT")->get_description() + "; or a FILE.tidemark-workspace");
    addPredictionOptions(app, options);
}

/// Returns `options`, which `app` fills in, or the text that --help or --version asks for.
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

/// If a workspace is among the inputs, the arguments are parsed a second time, on top of its settings.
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
               "  tidemark serve INPUT...     The same as a service, which goes on from its --store after a restart\n"
               "  tidemark send INPUT...      Play the updates to a socket, a broker or a file\n"
               "  tidemark report REC...      Timing charts of recordings\n"
               "  tidemark bench              Measure this machine\n"
               "  tidemark doctor             Check the driver, the GPU and both backends");
    addMonitorOptions(app, options);
    CLI::Option* const screenshot =
        addText(app, "--screenshot", "FILE", "Save a picture of the window and exit", options.screenshotFile);
    addOption(app, "--after", "TIME", "When to take the picture (5s)",
              [&](const std::string& text) { options.stopAfter = parseDuration(text); })
        ->needs(screenshot)
        ->excludes("--for");
    return parse(app, arguments, options);
}

void addRunOptions(CLI::App& app, RunOptions& options)
{
    options.source.speed = maxSpeed;
    addMonitorOptions(app, options);
    app.get_option("--speed")->description(helpFor(settingNamed("speed"), "max"));
    app.get_option("INPUT")->required();
    app.add_flag("--quiet", options.quiet, "Print no rows");
    addText(app, "--sorted", "FILE", "Write the final index as value,station", options.sortedFile);
}

Command parseRunOnto(const Arguments& arguments, RunOptions options)
{
    CLI::App app("Prints one CSV row for each update, and a summary on standard error.", "tidemark run");
    addRunOptions(app, options);
    return parse(app, arguments, options);
}

Command parseServeOnto(const Arguments& arguments, ServeOptions options)
{
    CLI::App app("Does what tidemark run does, records it in a store, and goes on from there after a restart.\n"
                 "SIGHUP reads the workspace and the roster again.",
                 "tidemark serve");
    const std::string heading = "Service";
    addText(app, "--store", "DIR", "The folder to record to and go on from", options.store)->required()->group(heading);
    addOption(app, "--keep", "TIME|SIZE", "Drop the oldest data beyond this: 30d, 100G or 30d,100G (keep all)",
              [&](const std::string& text) { options.keep = parseKeepLimit(text); })
        ->group(heading);
    addOption(app, "--metrics", "[HOST:]PORT", "Serve /metrics for Prometheus, and /health (host: 127.0.0.1)",
              [&](const std::string& text) { options.metrics = parseListeningAddress(text); })
        ->group(heading);
    addRunOptions(app, options);
    options.arguments = arguments;
    return parse(app, arguments, options);
}

Command parseServe(const Arguments& arguments)
{
    return parseWithWorkspace(arguments, parseServeOnto);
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
    addSetting(app, settingNamed("speed"), options, "max");
    addSetting(app, settingNamed("precision"), options)
        ->description("Round readings to float32, or send all frames as float64 (auto: whichever keeps the digits)");
    app.add_flag("--no-times", options.noTimes, "Leave the times out, so that the receiver stamps the updates");
    return parse(app, arguments, options);
}

Command parseReport(const Arguments& arguments)
{
    CLI::App app("Draws the timing charts of recordings, overlaid.", "tidemark report");
    ReportOptions options;
    constexpr int mostOverlaid = 8;
    app.add_option("RECORDING", options.recordings, "Up to 8 recordings or stores")
        ->type_name("")
        ->required()
        ->expected(1, mostOverlaid);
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
    if (sameName(text, "standard")) {
        return namedWorkloads().front();
    }
    const auto shape =
        std::ranges::find_if(namedWorkloads(), [&](const WorkloadShape& s) { return sameName(s.name, text); });
    if (shape == namedWorkloads().end()) {
        throw std::invalid_argument(inQuotes(text) + " is not one of " + workloadNames());
    }
    return *shape;
}

std::string parseMethod(const std::string& text)
{
    const std::vector<std::string> names = methodNames();
    const auto name = std::ranges::find_if(names, [&](const std::string& known) { return sameName(known, text); });
    if (name == names.end()) {
        throw std::invalid_argument(fmt::format("{} is not one of {}", inQuotes(text), fmt::join(names, ", ")));
    }
    return *name;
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
    addOption(app, "--method", "NAME[,NAME...]", "Only these methods, such as pipeline,cuda-batch,recipe",
              [&](const std::string& text) {
                  std::ranges::transform(splitList(text), std::back_inserter(options.methods), parseMethod);
                  if (options.methods.empty()) {
                      throw std::invalid_argument("it names no method");
                  }
              });
    addSetting(app, settingNamed("quantiles"), options, formatQuantiles(Quantiles::standard()));
    addSetting(app, settingNamed("predictor"), options)
        ->description("Measure the rate that this kernel allows, beside the recipe");
    app.add_flag("--json", options.json, "Print JSON instead of tables");
    app.add_option("--out", options.outFiles, "Also write a file, or several: .html, .png, .svg, .pdf, .json or .txt")
        ->type_name("FILE")
        ->allow_extra_args(false);
    addBackend(app, options);
    return parse(app, arguments, options);
}

Command parseDoctor(const Arguments& arguments)
{
    CLI::App app("Checks the driver, the GPU and both backends, and exits with 1 if something fails.\n"
                 "Having no GPU is a failure only with --backend cuda.",
                 "tidemark doctor");
    DoctorOptions options;
    app.add_option("FILE", options.file, "Send this file to the GPU and back, instead of a pattern")->type_name("");
    addBackend(app, options);
    return parse(app, arguments, options);
}

} // namespace

Command parseCommandLine(Arguments arguments)
{
    const std::map<std::string, Command (*)(const Arguments&)> commands = {
        {"run", parseRun},       {"serve", parseServe}, {"send", parseSend},
        {"report", parseReport}, {"bench", parseBench}, {"doctor", parseDoctor}};
    const auto command = arguments.empty() ? commands.end() : commands.find(arguments.front());
    if (command == commands.end()) {
        return parseWithWorkspace(arguments, parseWindowOnto);
    }
    arguments.erase(arguments.begin());
    return command->second(arguments);
}

} // namespace tidemark
