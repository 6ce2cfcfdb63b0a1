#include "app/commands.h"

#include "app/output_file.h"
#include "app/qt_application.h"
#include "app/standard_error.h"
#include "engine/outputs/files/output_guard.h"
#include "engine/recording/recording_reader.h"
#include "ui/models/display_text.h"
#include "ui/reports/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tidemark {
namespace {

std::vector<TimingRun> readRuns(const std::vector<std::string>& recordings)
{
    std::vector<TimingRun> runs;
    for (const std::string& path : recordings) {
        RecordingReader reader(path);
        TimingRun run = reader.timings();
        if (merged(run.samples).latency.count == 0) {
            throw std::runtime_error(path + ": nothing usable: it has no timing of any update");
        }
        if (run.rowsLost > 0) {
            printMessage(fmt::format("{}: it is damaged; rows of timings left out: {}", path, run.rowsLost));
        }
        if (!reader.progress().closed) {
            printMessage(path + ": it was not closed, so its last moments may be missing");
        }
        const auto namedAlike = [&](const std::string& other) {
            return std::filesystem::path(other).stem() == run.name;
        };
        if (std::ranges::count_if(recordings, namedAlike) > 1) {
            run.name = std::filesystem::path(path).replace_extension().string();
        }
        runs.push_back(std::move(run));
    }
    return runs;
}

} // namespace

ExitStatus execute(const ReportOptions& options)
{
    const QString out = QString::fromStdString(options.out);
    const std::vector<std::string> paths = fromQt(reportPaths(out, options.recordings.size()));
    std::vector<OutputPath> outputs;
    std::ranges::transform(paths, std::back_inserter(outputs),
                           [](const std::string& path) { return OutputPath{path}; });
    checkOutputFiles(outputs, options.recordings);
    const std::vector<TimingRun> runs = readRuns(options.recordings);

    const QtApplication application(QtApplication::Display::None);
    const QByteArrayList files = renderReport(out, runs, options.chart);
    for (std::size_t i = 0; i < paths.size(); ++i) {
        writeFile(paths[i], files.at(static_cast<qsizetype>(i)).toStdString());
        if (paths[i] != options.out) {
            printMessage(paths[i] + " has " + options.recordings[i]);
        }
    }
    return ExitStatus::Done;
}

} // namespace tidemark
