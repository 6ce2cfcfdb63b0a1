#include "monitor_setup.h"

#include "inputs.h"
#include "output_file.h"
#include "recording_reader.h"

#include <iostream>

namespace tidemark {

EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile)
{
    checkOutputFiles({ownFile, options.summaryFile, options.recordFile}, options.source.inputs);
    for (const std::string& path : {ownFile, options.summaryFile}) {
        if (isRecording(path)) {
            throw UsageError(path + " is a recording, and would be overwritten");
        }
    }
    checkNotReplaced(options.recordFile, options.force);
    EngineSettings settings = options.engine;
    settings.quantiles =
        options.quantiles ? *options.quantiles : recordedQuantiles(options.source).value_or(settings.quantiles);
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
