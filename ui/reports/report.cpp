#include "ui/reports/report.h"

#include "ui/plots/parts/file_formats.h"
#include "ui/reports/chart_picture.h"
#include "ui/reports/timing_text.h"

namespace tidemark {
namespace {

QByteArray chartsAsHtml(std::span<const Chart> charts, Runs runs)
{
    QByteArrayList pictures;
    for (const Chart& chart : charts) {
        pictures << asSvg(timingPictures({&chart, 1}, runs));
    }
    return timingHtml(pictures, runs);
}

struct Format {
    const char* extension;
    QByteArray (*render)(std::span<const Chart>, Runs);
    bool oneRunEach = false;
};

constexpr std::array<Format, 6> formats = {
    {{"html", chartsAsHtml},
     {"png", [](std::span<const Chart> charts, Runs runs) { return asPng(timingPictures(charts, runs)); }},
     {"svg", [](std::span<const Chart> charts, Runs runs) { return asSvg(timingPictures(charts, runs)); }},
     {"pdf", [](std::span<const Chart> charts, Runs runs) { return asPdf(timingPictures(charts, runs)); }},
     {"csv", timingCsv},
     {"hgrm", [](std::span<const Chart>, Runs runs) { return timingHgrm(runs.front()); }, true}}};

} // namespace

QStringList reportFormats()
{
    return extensionsOf(formats);
}

QStringList reportPaths(const QString& path, std::size_t runs)
{
    if (!formatForPath(path, formats).oneRunEach || runs == 1) {
        return {path};
    }
    QStringList paths;
    for (std::size_t run = 1; run <= runs; ++run) {
        paths << QString(path).insert(path.lastIndexOf('.'), '-' + QString::number(run));
    }
    return paths;
}

QByteArrayList renderReport(const QString& path, Runs runs, std::optional<ChartKind> only)
{
    std::vector<Chart> charts;
    for (const ChartName& name : chartNames) {
        if (only.value_or(name.kind) == name.kind) {
            charts.push_back(chartOf(name.kind, runs));
        }
    }
    const Format format = formatForPath(path, formats);
    const std::size_t runsInFile = format.oneRunEach ? 1 : runs.size();
    QByteArrayList files;
    for (std::size_t first = 0; first < runs.size(); first += runsInFile) {
        files << format.render(charts, runs.subspan(first, runsInFile));
    }
    return files;
}

} // namespace tidemark
