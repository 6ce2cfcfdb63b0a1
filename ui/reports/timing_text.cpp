#include "ui/reports/timing_text.h"

#include "engine/formats/text/csv_cells.h"
#include "ui/models/display_text.h"

#include <QStringList>

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace tidemark {
namespace {

/// The cells are plain text. Those from `firstNumber` on are aligned as numbers.
QString htmlRow(const QStringList& cells, qsizetype firstNumber, const QString& tag = "td")
{
    QString row = "<tr>";
    for (qsizetype i = 0; i < cells.size(); ++i) {
        row += '<' + tag + (i >= firstNumber ? " class=\"n\">" : ">") + cells[i].toHtmlEscaped() + "</" + tag + '>';
    }
    return row + "</tr>\n";
}

double meanUs(const TimingSample& all)
{
    return std::accumulate(all.stageUs.begin(), all.stageUs.end(), 0.0) /
           static_cast<double>(std::max<std::uint64_t>(all.latency.count, 1));
}

/// The percentile after this one in HdrHistogram's files: five steps for each halving of the distance to 100%.
double nextHgrmPercent(double percent)
{
    constexpr int stepsPerHalving = 5;
    const double halvings = std::floor(std::log2(100 / (100 - percent))) + 1;
    return percent + 100 / (stepsPerHalving * std::exp2(halvings));
}

QString summaryTable(Runs runs)
{
    QString table = htmlRow({"Run", "Backend", "Device", "Workload", "Updates", "Seconds", "Updates/s", "p50", "p99",
                             "p99.9", "Max", "Peak memory"},
                            4, "th");
    for (const TimingRun& run : runs) {
        const TimingSample all = merged(run.samples);
        const double seconds = all.endSeconds - all.startSeconds;
        const double rate = seconds > 0 ? static_cast<double>(all.latency.count) / seconds : 0;
        table += htmlRow({printable(run.name), printable(run.backendName()), printable(run.backend.device),
                          printable(run.workload), countText(all.latency.count), QString::number(seconds, 'f', 2),
                          countText(std::llround(rate)), latencyText(all.latency.p50Us), latencyText(all.latency.p99Us),
                          latencyText(percentileUs(all.bins, all.latency, 0.999)), latencyText(all.latency.maxUs),
                          bytesText(all.memory.ownBytes)},
                         4);
    }
    return "<table>\n" + table + "</table>\n";
}

QString slowestTable(const TimingRun& run)
{
    QString table = htmlRow({"Station", "Data time", "Readings", "Running time (s)", "Latency"}, 2, "th");
    for (const SlowUpdate& update : run.slowest) {
        table += htmlRow({printable(update.station), printable(formatTime(update.time)), countText(update.readings),
                          QString::number(update.seconds, 'f', 3), latencyText(update.latencyUs)},
                         2);
    }
    return "<h2>The ten slowest updates of " + printable(run.name).toHtmlEscaped() + "</h2>\n<table>\n" + table +
           "</table>\n";
}

} // namespace

QByteArray timingCsv(std::span<const Chart> charts, Runs runs)
{
    std::string text = "run,backend,device,workload,chart,series,x,x_unit,y,y_unit\n";
    const auto unit = [](QString name) { return name.replace("µ", "u").toStdString(); };
    for (const Chart& chart : charts) {
        for (const ChartSeries& series : chart.series) {
            const TimingRun& run = runs[series.run];
            std::string start;
            for (const std::string& cell : {run.name, run.backendName(), run.backend.device, run.workload,
                                            chart.id.toStdString(), series.name.toStdString()}) {
                appendCsvText(start, cell);
                start += ',';
            }
            for (qsizetype i = 0; i < series.curve.keys.size(); ++i) {
                if (!std::isnan(series.curve.values[i])) {
                    text += fmt::format("{}{:.6f},{},{:.3f},{}\n", start, series.curve.keys[i], unit(chart.keyUnit),
                                        series.curve.values[i], unit(chart.valueUnit));
                }
            }
        }
    }
    return QByteArray::fromStdString(text);
}

QByteArray timingHgrm(const TimingRun& run)
{
    const TimingSample all = merged(run.samples);
    const auto total = static_cast<double>(all.latency.count);
    std::string text =
        fmt::format("{:>12} {:>14} {:>10} {:>14}\n\n", "Value", "Percentile", "TotalCount", "1/(1-Percentile)");
    std::uint64_t seen = 0;
    double squares = 0;
    // HdrHistogram's plotter joins files by row number, so every file must have its rows at the same percentiles.
    double percent = 0;
    for (const LatencyBin& bin : all.bins) {
        seen += bin.count;
        const double us = std::min(bin.upToUs, all.latency.maxUs);
        squares += static_cast<double>(bin.count) * std::pow(us - meanUs(all), 2);
        // The steps never reach 100%, so they end halfway through the last update.
        const double reached = 100 * std::min(static_cast<double>(seen), total - 0.5) / total;
        while (percent <= reached) {
            text += fmt::format("{:12.6f} {:2.12f} {:10} {:14.2f}\n", us / 1000, percent / 100, seen,
                                100 / (100 - percent));
            percent = nextHgrmPercent(percent);
        }
    }
    if (seen > 0) {
        text += fmt::format("{:12.6f} {:2.12f} {:10}\n", all.latency.maxUs / 1000, 1.0, seen);
    }
    text += fmt::format("#[Mean    = {:12.6f}, StdDeviation   = {:12.6f}]\n", meanUs(all) / 1000,
                        std::sqrt(squares / std::max(total, 1.0)) / 1000);
    text += fmt::format("#[Max     = {:12.6f}, Total count    = {:12}]\n", all.latency.maxUs / 1000, all.latency.count);
    text += fmt::format("#[Buckets = {:12}, SubBuckets     = {:12}]\n", all.bins.size(), 1);
    return QByteArray::fromStdString(text);
}

QByteArray timingHtml(const QByteArrayList& pictures, Runs runs)
{
    QString page =
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n<title>Tidemark "
        "timings</title>\n<style>\n"
        "body { font-family: sans-serif; color: #222830; max-width: 1100px; margin: 2em auto; padding: 0 1em; }\n"
        "table { border-collapse: collapse; font-size: 14px; }\n"
        "th, td { padding: 4px 8px; border-bottom: 1px solid #dde1e6; text-align: left; overflow-wrap: break-word; }\n"
        ".n { text-align: right; white-space: nowrap; }\n"
        "svg { display: block; width: 100%; height: auto; margin: 2em 0; }\n"
        "</style>\n</head>\n<body>\n<h1>Tidemark timings</h1>\n"
        "<p>Latency runs from an update's arrival, or the time it was due, to its result being on the host. "
        "Percentiles are up to 1% high.</p>\n" +
        summaryTable(runs);
    for (const QByteArray& picture : pictures) {
        page += QString::fromUtf8(picture.mid(picture.indexOf("<svg")));
    }
    for (const TimingRun& run : runs) {
        page += slowestTable(run);
    }
    return (page + "</body>\n</html>\n").toUtf8();
}

} // namespace tidemark
