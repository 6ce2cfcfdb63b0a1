#include "commands.h"

#include "benchmark.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

namespace tidemark {
namespace {

/// The first row is the baseline that the others are compared with.
void printRow(const BenchRow& row, const BenchRow& baseline)
{
    if (&row == &baseline) {
        std::cout << fmt::format("{:<12}{:>7}{:>13}{:>11}{:>11}{:>11}{:>22}{:>20}\n", "method", "batch", "updates/s",
                                 "p50 us", "p99 us", "max us", "rate vs " + baseline.method, "wrong / checked");
    }
    const Measurement& m = row.measured;
    std::cout << fmt::format("{:<12}{:>7}{:>13.0f}{:>11.1f}{:>11.1f}{:>11.1f}{:>21.2f}x{:>20}\n", row.method,
                             row.batchSize, m.updatesPerSecond, m.p50Us, m.p99Us, m.maxUs,
                             m.updatesPerSecond / baseline.measured.updatesPerSecond,
                             fmt::format("{} / {}", m.wrong, m.checked))
              << std::flush;
}

QJsonObject toJson(const BenchRow& row)
{
    const Measurement& m = row.measured;
    return {{"workload", row.workload.c_str()},
            {"stations", qint64{row.stations}},
            {"method", row.method.c_str()},
            {"batch", static_cast<qint64>(row.batchSize)},
            {"updates_per_s", m.updatesPerSecond},
            {"p50_us", m.p50Us},
            {"p99_us", m.p99Us},
            {"max_us", m.maxUs},
            {"checked", static_cast<qint64>(m.checked)},
            {"wrong", static_cast<qint64>(m.wrong)}};
}

} // namespace

ExitStatus execute(const BenchOptions& options)
{
    const std::unique_ptr<Backend> backend = openBackend(options.backend);
    const std::string processor = openBackend(BackendChoice::Cpu)->info().device;
    std::cerr << "backend: " << backend->info().description() << "\nprocessor: " << processor
              << "\nworkload: 1024 stations, each update 0 to 1023 readings, 7 quantiles\n";

    const Workload workload = makeUniformWorkload(*backend, 1024, 1024, options.quick ? 16'384 : 65'536);
    std::vector<BenchRow> rows;
    runBenchmark(*backend, workload, std::chrono::duration<double>(options.quick ? 0.4 : 2), [&](const BenchRow& row) {
        rows.push_back(row);
        if (!options.json) {
            printRow(rows.back(), rows.front());
        }
    });

    if (options.json) {
        QJsonArray array;
        for (const BenchRow& row : rows) {
            array.append(toJson(row));
        }
        const QJsonObject all{
            {"device", backend->info().device.c_str()}, {"processor", processor.c_str()}, {"rows", array}};
        std::cout << QJsonDocument(all).toJson().constData();
    }
    if (std::ranges::any_of(rows, [](const BenchRow& row) { return row.measured.wrong > 0; })) {
        throw std::runtime_error("some answers were wrong");
    }
    return ExitStatus::Done;
}

} // namespace tidemark
