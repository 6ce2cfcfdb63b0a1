#include "app/monitor_setup.h"

#include "app/output_file.h"
#include "app/standard_error.h"
#include "app/workspace_options.h"
#include "engine/outputs/files/output_guard.h"

namespace tidemark {

std::vector<std::string> inputFilesOf(const MonitorOptions& options)
{
    std::vector<std::string> inputs = filesNamedByUrl(options.publishUrl);
    inputs.insert(inputs.end(),
                  {options.workspaceFile, options.engine.prediction.predictor, options.engine.rosterFile});
    for (const std::string& url : options.alertsUrls) {
        std::ranges::move(filesNamedByUrl(url), std::back_inserter(inputs));
    }
    for (const SourceSpec& source : allSources(options)) {
        std::ranges::move(filesReadBy(source), std::back_inserter(inputs));
    }
    return inputs;
}

EngineSettings engineSettingsOf(const MonitorOptions& options, bool forWindow)
{
    const Workspace wanted{
        options, allSources(options), {}, options.workspace ? options.workspace->groups : std::vector<UserGroup>()};
    return settingsOf(wanted, forWindow, options.sendsAlerts());
}

EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile, bool forWindow)
{
    EngineSettings settings = engineSettingsOf(options, forWindow);
    std::vector<std::string> inputs = inputFilesOf(options);
    inputs.push_back(settings.prediction.predictor);
    checkOutputFiles({{ownFile},
                      {options.summaryFile},
                      {options.alertsFile == "-" ? "" : options.alertsFile, OutputKind::AlertsLog},
                      {options.recordFile, OutputKind::Recording}},
                     inputs);
    checkStandardOutput(inputs);
    checkNotReplaced(options.recordFile, options.force);
    return settings;
}

void beginMonitoring(Engine& engine, const MonitorOptions& options)
{
    printMessage("backend: " + engine.backend().description());
    if (options.engine.tuning.resident && !engine.backend().onGpu) {
        printMessage("--resident has no effect on the CPU backend");
    }
    flushMessages();
    if (!options.recordFile.empty()) {
        engine.startRecording(options.recordFile, options.force);
    }
}

Totals endMonitoring(Engine& engine)
{
    engine.stopSources();
    const Totals totals = engine.totals();
    engine.stopRecording();
    return totals;
}

} // namespace tidemark
