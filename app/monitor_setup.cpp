#include "monitor_setup.h"

#include "inputs.h"
#include "message_printer.h"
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

std::unique_ptr<Publisher> createPublisher(const MonitorOptions& options, const EngineSettings& settings)
{
    if (options.publishUrl.empty()) {
        return nullptr;
    }
    if (Url::schemeOf(options.publishUrl).empty()) {
        throw UsageError("--publish takes a URL, such as mqtt://127.0.0.1/results or kafka://127.0.0.1:9092/results");
    }
    return std::make_unique<Publisher>(Url::parse(options.publishUrl), options.publishEvery, settings.quantiles,
                                       printMessage);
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

bool endPublishing(Publisher* publisher)
{
    if (publisher == nullptr) {
        return true;
    }
    publisher->finish();
    const Outlet& outlet = publisher->outlet();
    std::cerr << "published: " << outlet.sent() << ", unpublished: " << outlet.unsent() << '\n';
    if (!outlet.problem().empty()) {
        std::cerr << "tidemark: not all results were published: " << outlet.problem() << '\n';
    }
    return outlet.problem().empty();
}

} // namespace tidemark
