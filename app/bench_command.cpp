#include "app/commands.h"

#include "app/output_file.h"
#include "app/qt_application.h"
#include "app/standard_error.h"
#include "engine/bench/bench_suite.h"
#include "engine/bench/input_workload.h"
#include "engine/core/terminal_text.h"
#include "engine/outputs/files/output_guard.h"
#include "ui/models/bench/bench_json.h"
#include "ui/models/bench/bench_text.h"
#include "ui/reports/bench_files.h"

#include <fmt/format.h>

#include <unistd.h>

namespace tidemark {
namespace {

BenchPlan planFor(const BenchOptions& options, const Backend& backend)
{
    BenchPlan plan = BenchPlan::standard(backend, options.quick);
    plan.quantiles = options.quantiles.value_or(plan.quantiles);
    plan.predictor = options.engine.prediction.predictor;
    plan.methods = options.methods;
    if (!options.source.inputs.empty() || !options.workloads.empty()) {
        plan.workloads = options.workloads;
        plan.sweptStations = plan.sweptReadings = plan.sweptBatch = 0;
    } else if (!plan.predictor.empty() || !plan.methods.empty()) {
        plan.workloads = {namedWorkloads().front()};
        plan.sweptStations = plan.sweptReadings = plan.sweptBatch = 0;
    }
    if (!options.source.inputs.empty()) {
        const QtApplication application(QtApplication::Display::NoWidgets);
        const Instant deadline = deadlineAfter(options.stopAfter);
        plan.input = makeInputWorkload(
            backend, options.source, [deadline] { return WallClock::now() >= deadline; }, printMessage);
    }
    return plan;
}

/// On a terminal each progress message overwrites the last. Elsewhere each gets a line, which the window parses.
BenchReport runWithProgress(const Backend& backend, const BenchPlan& plan)
{
    const bool onTerminal = isatty(STDERR_FILENO) != 0;
    BenchReport report = runSuite(backend, plan, [&](std::size_t done, std::size_t total, const std::string& task) {
        const std::string progress = fmt::format("[{}/{}] {}", done + 1, total, task);
        flushMessages();
        onTerminal ? showProgress(progress) : printMessage(progress);
    });
    showProgress({});
    return report;
}

} // namespace

ExitStatus execute(const BenchOptions& options)
{
    std::vector<OutputPath> outputs;
    for (const std::string& path : options.outFiles) {
        checkBenchFormat(QString::fromStdString(path));
        outputs.push_back({path});
    }
    std::vector<std::string> inputs = filesReadBy(options.source);
    inputs.push_back(options.engine.prediction.predictor);
    checkOutputFiles(outputs, inputs);
    checkStandardOutput(inputs);
    const std::unique_ptr<Backend> backend = openBackend(options.engine.backend, options.engine.tuning);
    printMessage("backend: " + backend->info().description());

    const BenchReport report = runWithProgress(*backend, planFor(options, *backend));
    const std::string text =
        options.json ? escapeControlsInJson(benchJson(report).toStdString()) : benchText(report).toStdString();
    bool written = tryWriting([&] { printOutput(text); });
    if (!options.outFiles.empty()) {
        const QtApplication application(QtApplication::Display::None);
        for (const std::string& path : options.outFiles) {
            const std::string contents = renderBench(QString::fromStdString(path), report).toStdString();
            written = tryWriting([&] { writeFile(path, contents); }) && written;
        }
    }
    if (report.wrong() > 0) {
        throw std::runtime_error("some answers were wrong");
    }
    return written ? ExitStatus::Done : ExitStatus::Failed;
}

} // namespace tidemark
