#include "ui/models/bench/bench_json.h"

#include "ui/models/display_text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace tidemark {
namespace {

void describe(const WholeJob& job, QJsonObject& row)
{
    row["producers"] = static_cast<qint64>(job.producers);
    row["predictor"] = job.predicted;
    row["latency_at_per_s"] = job.pacedRate;
    row["sent"] = static_cast<qint64>(job.sent);
    row["lost"] = static_cast<qint64>(job.lost);
    row["alerts"] = static_cast<qint64>(job.alerts);
}

void append(QJsonArray& array, std::span<const BenchRow> rows)
{
    for (const BenchRow& row : rows) {
        const Measurement& m = row.measured;
        QJsonObject object{{"workload", row.workload.c_str()},
                           {"stations", qint64{row.stations}},
                           {"held", qint64{row.held}},
                           {"readings_per_update", row.readingsPerUpdate},
                           {"wide", row.width == Width::Wide},
                           {"method", row.method.c_str()},
                           {"batch", static_cast<qint64>(row.batchSize)},
                           {"updates_per_s", m.updatesPerSecond},
                           {"slowest_repeat_per_s", m.slowestRepeat},
                           {"fastest_repeat_per_s", m.fastestRepeat},
                           {"p50_us", m.p50Us},
                           {"p99_us", m.p99Us},
                           {"max_us", m.maxUs},
                           {"catch_up_us", m.catchUpUs},
                           {"checked", static_cast<qint64>(m.checked)},
                           {"wrong", static_cast<qint64>(m.wrong)}};
        if (row.memoryBytes > 0) {
            object["memory_bytes"] = static_cast<qint64>(row.memoryBytes);
        }
        if (row.offered > 0) {
            object["offered_per_s"] = row.offered;
        }
        if (row.residentShare) {
            object["resident_share"] = *row.residentShare;
        }
        if (row.shareOfNarrow) {
            object["share_of_narrow"] = *row.shareOfNarrow;
        }
        if (row.channels > 1) {
            object["channels"] = qint64{row.channels};
        }
        if (row.shareOfOneChannel) {
            object["share_of_one_channel"] = *row.shareOfOneChannel;
        }
        if (row.predicts) {
            object["outputs_checked"] = static_cast<qint64>(m.outputsChecked);
        }
        if (row.wholeJob) {
            describe(*row.wholeJob, object);
        }
        array.append(object);
    }
}

QJsonObject toJson(const Floors& floors)
{
    QJsonObject object{{"host_copy_bytes_per_s", floors.hostCopyBytesPerSecond}};
    if (floors.gpu) {
        object["launch_us"] = floors.gpu->launchUs;
        object["ping_us"] = floors.gpu->pingUs;
        object["link_bytes_per_s"] = floors.gpu->linkBytesPerSecond;
        object["device_copy_bytes_per_s"] = floors.gpu->deviceCopyBytesPerSecond;
    }
    return object;
}

QJsonObject toJson(const Sweep& sweep)
{
    QJsonArray points;
    for (std::size_t i = 0; i < sweep.sizes.size(); ++i) {
        QJsonArray rows;
        append(rows, sweep.rows[i]);
        points.append(QJsonObject{{"size", qint64{sweep.sizes[i]}}, {"rows", rows}});
    }
    const auto from = [&](bool batched) {
        const std::optional<std::uint32_t> size = breakEven(sweep, batched);
        return size ? QJsonValue(qint64{*size}) : QJsonValue();
    };
    return {{"of", sweep.name.c_str()},
            {"points", points},
            {"gpu_faster_from", QJsonObject{{"lone", from(false)}, {"batches", from(true)}}}};
}

} // namespace

QByteArray benchJson(const BenchReport& report)
{
    QJsonArray rows;
    for (const WorkloadRows& workload : report.workloads) {
        append(rows, workload.rows);
    }
    QJsonArray load;
    append(load, report.load);
    QJsonArray stages;
    for (const StageTimes& times : report.stageTimes) {
        stages.append(QJsonObject{{"batch", static_cast<qint64>(times.batchSize)},
                                  {"upload_share", times.shares.upload},
                                  {"download_share", times.shares.download},
                                  {"timing_cost_share", times.cost}});
    }
    QJsonArray sweeps;
    for (const Sweep& sweep : report.sweeps) {
        sweeps.append(toJson(sweep));
    }
    return QJsonDocument(QJsonObject{{"device", report.backend.device.c_str()},
                                     {"processor", report.processor.c_str()},
                                     {"cores", qint64{report.cores}},
                                     {"floors", toJson(report.floors)},
                                     {"rows", rows},
                                     {"load", load},
                                     {"stages", stages},
                                     {"sweeps", sweeps},
                                     {"not_measured", QJsonArray::fromStringList(toQt(report.omissions))}})
        .toJson();
}

} // namespace tidemark
