#include "app/commands.h"

#include "app/output_file.h"
#include "app/qt_application.h"
#include "engine/bench/bench_suite.h"
#include "engine/bench/input_workload.h"
#include "ui/reports/bench_files.h"
#include "ui/reports/bench_json.h"
#include "ui/reports/bench_text.h"

#include <fmt/format.h>

#include <unistd.h>

#include <iostream>

namespace tidemark {
namespace {

BenchPlan planFor(const BenchOptions& options, const Backend& backend)
{
    BenchPlan plan = BenchPlan::standard(backend, options.quick);
    plan.quantiles = options.quantiles.value_or(plan.quantiles);
    plan.predictor = options.engine.prediction.predictor;
    if (!options.source.inputs.empty() || !options.workloads.empty()) {
        plan.workloads = options.workloads;
        plan.sweptStations = plan.sweptReadings = plan.sweptBatch = 0;
    } else if (!plan.predictor.empty()) {
        plan.workloads = {namedWorkloads().front()};
        plan.sweptStations = plan.sweptReadings = plan.sweptBatch = 0;
    }
    if (!options.source.inputs.empty()) {
        const QtApplication application(QtApplication::Display::NoWidgets);
        const Instant deadline = deadlineAfter(options.stopAfter);
        plan.input = makeInputWorkload(
            backend, options.source, [deadline] { return WallClock::now() >= deadline; },
            [](const std::string& message) { std::cerr << message << '\n'; });
    }
    return plan;
}

/// On a terminal each progress message overwrites the last. Elsewhere each gets a line, which the window parses.
BenchReport runWithProgress(const Backend& backend, const BenchPlan& plan)
{
    const bool onTerminal = isatty(STDERR_FILENO) != 0;
    const char* const erase = onTerminal ? "\r\x1b[K" : "";
    BenchReport report = runSuite(backend, plan, [&](std::size_t done, std::size_t total, const std::string& task) {
        std::cerr << fmt::format("{}[{}/{}] {}{}", erase, done + 1, total, task, onTerminal ? "" : "\n");
    });
    std::cerr << erase;
    return report;
}

} // namespace

ExitStatus execute(const BenchOptions& options)
{
    for (const std::string& path : options.outFiles) {
        checkBenchFormat(QString::fromStdString(path));
    }
    checkOutputFiles(options.outFiles, options.source.inputs);
    const std::unique_ptr<Backend> backend = openBackend(options.engine.backend, options.engine.tuning);
    std::cerr << "backend: " << backend->info().description() << '\n';

    const BenchReport report = runWithProgress(*backend, planFor(options, *backend));
    std::cout << (options.json ? benchJson(report) : benchText(report)).constData() << std::flush;
    if (!options.outFiles.empty()) {
        const QtApplication application(QtApplication::Display::None);
        for (const std::string& path : options.outFiles) {
            const QByteArray contents = renderBench(QString::fromStdString(path), report);
            writeFile(path, [&](std::ostream& file) { file.write(contents.data(), contents.size()); });
        }
    }
    if (report.wrong() > 0) {
        throw std::runtime_error("some answers were wrong");
    }
    return ExitStatus::Done;
}

} // namespace tidemark
