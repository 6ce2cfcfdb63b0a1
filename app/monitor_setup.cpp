#include "monitor_setup.h"

#include "inputs.h"
#include "output_file.h"
#include "recording_reader.h"

#include <iostream>

namespace tidemark {
namespace {

PredictionSettings predictionOf(const MonitorOptions& options, const Quantiles& quantiles, bool forWindow)
{
    PredictionSettings prediction = options.engine.prediction;
    prediction.forecast = options.forecast.value_or(forWindow && medianAmong(withMedian(quantiles)));
    prediction.checks = options.checks.value_or(forWindow || !options.alertsFile.empty() || prediction.flags ||
                                                !prediction.limits.empty());
    try {
        prediction.validate(quantiles);
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
    return prediction;
}

} // namespace

EngineSettings prepareMonitoring(const MonitorOptions& options, const std::string& ownFile, bool forWindow)
{
    EngineSettings settings = options.engine;
    settings.quantiles =
        options.quantiles ? *options.quantiles : recordedQuantiles(options.source).value_or(settings.quantiles);
    settings.prediction = predictionOf(options, settings.quantiles, forWindow);

    std::vector<std::string> inputs = options.source.inputs;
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
