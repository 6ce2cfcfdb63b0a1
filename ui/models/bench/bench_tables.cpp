#include "ui/models/bench/bench_tables.h"

#include "ui/models/display_text.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

/// Keeps about three significant digits, and every digit before the point.
QString figure(double value)
{
    if (!std::isfinite(value)) {
        return "-";
    }
    return value >= 1000 ? countText(std::llround(value)) : QString::number(value, 'g', value >= 999.5 ? 4 : 3);
}

QString percent(double share)
{
    return QString::number(share * 100, 'f', std::abs(share) < 0.1 ? 1 : 0) + '%';
}

QString checkedText(const Measurement& measured)
{
    return countText(measured.wrong) + " / " + countText(measured.checked);
}

BenchTable floorsTable(const Floors& floors)
{
    BenchTable table{
        "Floors: what this machine does with no work to do",
        {{"floor", "measured"}},
        {"Below, the baselines are given each update already sorted; Tidemark (cuda-, cpu-) sorts on the clock."}};
    const auto rate = [](double bytesPerSecond) { return figure(bytesPerSecond / 1e9) + " GB/s"; };
    if (floors.gpu) {
        table.rows << QStringList{"launch: an empty kernel, answer polled", figure(floors.gpu->launchUs) + " us"}
                   << QStringList{"ping: a resident kernel, there and back", figure(floors.gpu->pingUs) + " us"}
                   << QStringList{"link: pinned memory to the device", rate(floors.gpu->linkBytesPerSecond)}
                   << QStringList{"copy within the device", rate(floors.gpu->deviceCopyBytesPerSecond)};
    }
    table.rows << QStringList{"copy by one core", rate(floors.hostCopyBytesPerSecond)};
    return table;
}

QString againstFloor(const BenchRow& row, const Floors& floors)
{
    const double bytesPerSecond =
        row.measured.updatesPerSecond * row.readingsPerUpdate * static_cast<double>(bytesPerReading(row.width));
    if (!row.onGpu || !floors.gpu) {
        return figure(100 * bytesPerSecond / floors.hostCopyBytesPerSecond) + "% copy";
    }
    if (row.batchSize > 1 || row.wholeJob) {
        return figure(100 * bytesPerSecond / floors.gpu->linkBytesPerSecond) + "% link";
    }
    return row.residentShare ? figure(row.measured.p50Us / floors.gpu->pingUs) + "x ping"
                             : figure(row.measured.p50Us / floors.gpu->launchUs) + "x launch";
}

QString winnerText(double gpuAdvantage)
{
    return gpuAdvantage > 1 ? "GPU " + figure(gpuAdvantage) + "x" : "CPU " + figure(1 / gpuAdvantage) + "x";
}

QStringList verdicts(std::span<const BenchRow> rows)
{
    const auto winner = [](double gpuAdvantage) {
        const double times = std::max(gpuAdvantage, 1 / gpuAdvantage);
        return times < 1.05 ? QString("they are level")
                            : QString("the %1 wins by %2 times").arg(gpuAdvantage > 1 ? "GPU" : "CPU", figure(times));
    };
    QStringList notes;
    if (const std::optional<double> advantage = gpuAdvantage(rows, false)) {
        const Measurement& gpu = bestOf(rows, true, false)->measured;
        const Measurement& cpu = bestOf(rows, false, false)->measured;
        notes << QString("Lone updates: at p50 %1; in the mean %2; at worst %3.")
                     .arg(winner(*advantage), winner(gpu.updatesPerSecond / cpu.updatesPerSecond),
                          winner(cpu.maxUs / gpu.maxUs));
    }
    if (const std::optional<double> advantage = gpuAdvantage(rows, true)) {
        notes << QString("Batches: %1.").arg(winner(*advantage));
    }
    const auto noteShares = [&](const QString& heading, std::optional<double> BenchRow::* share) {
        QStringList shares;
        for (const BenchRow& row : rows) {
            if (const std::optional<double> ofRow = row.*share) {
                shares << row.method.c_str() + (' ' + percent(*ofRow));
            }
        }
        if (!shares.isEmpty()) {
            notes << heading + ": " + shares.join(", ") + '.';
        }
    };
    noteShares("On float64, as a share of the rate on float32", &BenchRow::shareOfNarrow);
    noteShares(QString("With %1 variables in %2 groups, as a share of the rate of one channel")
                   .arg(WorkloadSeries::variables)
                   .arg(WorkloadSeries::groups),
               &BenchRow::shareOfOneChannel);
    return notes;
}

QStringList predictionNotes(std::span<const BenchRow> rows)
{
    QStringList outputs;
    QStringList notes;
    for (const BenchRow& row : rows) {
        if (row.measured.outputsChecked > 0) {
            outputs << row.method.c_str() + (' ' + countText(row.measured.outputsChecked));
        }
        if (const std::optional<WholeJob>& job = row.wholeJob) {
            notes << QString("%1: %2 in shared memory, %3, the forecast and the checks. Of %4 sent, %5 were lost; %6.")
                         .arg(row.method.c_str(), countText(job->producers, "producer"),
                              job->predicted ? "median.cu" : "no predictor", countText(job->sent, "update"),
                              countText(job->lost), countText(job->alerts, "alert"))
                  << QString("Its latencies are from an update's arrival, at %1 updates a second.")
                         .arg(figure(job->pacedRate));
        }
    }
    if (!outputs.isEmpty()) {
        notes << "Rows of the predictor's outputs that were checked too: " + outputs.join(", ") + '.';
    }
    return notes;
}

BenchTable workloadTable(const WorkloadRows& workload, const Floors& floors)
{
    const BenchRow& baseline = workload.rows.front();
    BenchTable table{printable(workload.name + ": " + workload.description) + "; " +
                         countText(baseline.stations, "station") + ", up to " + countText(baseline.held, "reading") +
                         " held",
                     {{"method", "batch", "updates/s", "spread", "p50 us", "p99 us", "max us",
                       ("vs " + baseline.method).c_str(), "vs floor", "B/reading", "wrong / checked"}},
                     verdicts(workload.rows) + predictionNotes(workload.rows) + toQt(workload.caveats)};
    QStringList catchUps;
    for (const BenchRow& row : workload.rows) {
        const Measurement& m = row.measured;
        table.rows << QStringList{
            row.method.c_str(),
            countText(row.batchSize),
            figure(m.updatesPerSecond),
            m.fastestRepeat > m.slowestRepeat ? percent((m.fastestRepeat - m.slowestRepeat) / m.updatesPerSecond) : "-",
            figure(m.p50Us),
            figure(m.p99Us),
            figure(m.maxUs),
            figure(m.updatesPerSecond / baseline.measured.updatesPerSecond) + 'x',
            againstFloor(row, floors),
            row.memoryBytes > 0 ? figure(static_cast<double>(row.memoryBytes) / row.held) : "-",
            checkedText(m)};
        if (m.catchUpUs > m.maxUs) {
            catchUps << row.method.c_str() + (' ' + figure(m.catchUpUs)) + " us";
        }
        if (row.residentShare.value_or(1) < 0.99) {
            table.notes << QString("The resident kernel took %1 of the updates; the others were too long or "
                                   "did not fit on this card, and were launched.")
                               .arg(percent(*row.residentShare));
        }
    }
    if (!catchUps.isEmpty()) {
        table.notes << "Catching up on deferred work took longer than any update: " + catchUps.join(", ") + '.';
    }
    return table;
}

BenchTable worstCaseTable(const BenchReport& report)
{
    BenchTable table{"Worst case: each of Tidemark's methods on the workload that suits it least",
                     {{"method", "lowest updates/s", "highest p99 us", "longest wait us", "longest catch-up us"}},
                     {}};
    for (const BenchRow& first : report.workloads.front().rows) {
        std::vector<BenchRow> rows;
        for (const WorkloadRows& workload : report.workloads) {
            std::ranges::copy_if(workload.rows, std::back_inserter(rows),
                                 [&](const BenchRow& row) { return row.method == first.method; });
        }
        const auto worst = [&](double Measurement::* field, double sign) {
            const BenchRow row =
                std::ranges::max(rows, {}, [&](const BenchRow& r) { return sign * (r.measured.*field); });
            return figure(row.measured.*field) + " (" + row.workload.c_str() + ')';
        };
        if (first.ours && rows.size() > 1) {
            table.rows << QStringList{first.method.c_str(), worst(&Measurement::updatesPerSecond, -1),
                                      worst(&Measurement::p99Us, 1), worst(&Measurement::maxUs, 1),
                                      worst(&Measurement::catchUpUs, 1)};
        }
    }
    return table;
}

BenchTable loadTable(const BenchReport& report)
{
    BenchTable table{QString("Latency against offered load, on %1: from when an update is due to its result")
                         .arg(report.load.front().workload.c_str()),
                     {{"backend", "offered/s", "achieved/s", "p50 us", "p99 us", "max us", "wrong / checked"}},
                     {"Where less is achieved than offered, the queue and the latency grow for as long as it lasts."}};
    for (const BenchRow& row : report.load) {
        const Measurement& m = row.measured;
        table.rows << QStringList{row.method.c_str(), figure(row.offered), figure(m.updatesPerSecond),
                                  figure(m.p50Us),    figure(m.p99Us),     figure(m.maxUs),
                                  checkedText(m)};
    }
    return table;
}

BenchTable stagesTable(const BenchReport& report)
{
    BenchTable table{QString("Stages of a batch on the GPU, from sampled CUDA events"),
                     {{"batch", "upload", "compute", "download", "cost of timing"}},
                     {"Uploads that hide behind computing count as computing."}};
    for (const StageTimes& times : report.stageTimes) {
        const TransferShares& shares = times.shares;
        table.rows << QStringList{countText(times.batchSize), percent(shares.upload),
                                  percent(1 - shares.upload - shares.download), percent(shares.download),
                                  percent(times.cost)};
    }
    return table;
}

QString breakEvenText(const Sweep& sweep, bool batched)
{
    const QString kind = batched ? "Break-even for batches: " : "Break-even for lone updates: ";
    const std::optional<std::uint32_t> from = breakEven(sweep, batched);
    if (!from) {
        return kind + "none; the CPU is faster at the largest size.";
    }
    const auto at = std::ranges::find(sweep.sizes, *from);
    return at == sweep.sizes.begin() ? kind + "none; the GPU is faster at every size."
                                     : kind + QString("between %1 and %2; from there on the GPU is faster.")
                                                  .arg(countText(at[-1]), countText(*at));
}

BenchTable sweepTable(const Sweep& sweep)
{
    BenchTable table{("Sweep: " + sweep.unit).c_str(), {{sweep.name.c_str(), "held"}}, {}};
    for (const BenchRow& row : sweep.rows.front()) {
        table.rows[0] << (row.method + (row.batchSize > 1 ? " /s" : " p50 us")).c_str();
    }
    for (const bool batched : {false, true}) {
        if (gpuAdvantage(sweep.rows.front(), batched)) {
            table.rows[0] << (batched ? "batches" : "lone");
            table.notes << breakEvenText(sweep, batched);
        }
    }
    table.rows[0] << "wrong / checked";
    for (std::size_t i = 0; i < sweep.sizes.size(); ++i) {
        QStringList cells{countText(sweep.sizes[i]), countText(sweep.rows[i].front().held)};
        Measurement all;
        for (const BenchRow& row : sweep.rows[i]) {
            cells << figure(row.batchSize > 1 ? row.measured.updatesPerSecond : row.measured.p50Us);
            all.wrong += row.measured.wrong;
            all.checked += row.measured.checked;
        }
        for (const bool batched : {false, true}) {
            if (const std::optional<double> advantage = gpuAdvantage(sweep.rows[i], batched)) {
                cells << winnerText(*advantage);
            }
        }
        table.rows << (cells << checkedText(all));
    }
    return table;
}

} // namespace

QString hardwareText(const BenchReport& report)
{
    return printable((report.backend.onGpu ? report.backend.device + "; " : "") + report.processor) + ", " +
           countText(report.cores, "core");
}

std::vector<BenchTable> benchTables(const BenchReport& report)
{
    std::vector<BenchTable> tables = {floorsTable(report.floors)};
    for (const WorkloadRows& workload : report.workloads) {
        tables.push_back(workloadTable(workload, report.floors));
    }
    if (report.workloads.size() > 1) {
        tables.push_back(worstCaseTable(report));
    }
    if (!report.load.empty()) {
        tables.push_back(loadTable(report));
    }
    if (!report.stageTimes.empty()) {
        tables.push_back(stagesTable(report));
    }
    for (const Sweep& sweep : report.sweeps) {
        tables.push_back(sweepTable(sweep));
    }
    if (!report.omissions.empty()) {
        tables.push_back({"Not measured", {}, toQt(report.omissions)});
    }
    return tables;
}

} // namespace tidemark
