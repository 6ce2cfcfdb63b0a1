#include "app/monitor_setup.h"

#include "app/output_file.h"
#include "app/workspace_options.h"
#include "engine/recording/recording_reader.h"

#include <iostream>

namespace tidemark {

EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile, bool forWindow)
{
    const Workspace wanted{options, allSources(options), {}};
    EngineSettings settings = settingsOf(wanted, forWindow, !options.alertsFile.empty());

    std::vector<std::string> inputs = options.source.inputs;
    for (const SourceSpec& source : workspaceSources(options)) {
        inputs.insert(inputs.end(), source.inputs.begin(), source.inputs.end());
    }
    if (!settings.prediction.predictor.empty()) {
        inputs.push_back(settings.prediction.predictor);
    }
    const std::string alertsFile = options.alertsFile == "-" ? "" : options.alertsFile;
    checkOutputFiles({ownFile, options.summaryFile, alertsFile, options.recordFile}, inputs);
    for (const std::string& path : {ownFile, options.summaryFile, alertsFile}) {
        if (isRecording(path)) {
            throw UsageError(path + " is a recording, and would be overwritten");
        }
    }
    checkNotReplaced(options.recordFile, options.force);
    return settings;
}

void beginMonitoring(Engine& engine, const MonitorOptions& options)
{
    std::cerr << "backend: " << engine.backend().description() << '\n';
    if (options.engine.tuning.resident && !engine.backend().onGpu) {
        std::cerr << "--resident has no effect on the CPU backend\n";
    }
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
