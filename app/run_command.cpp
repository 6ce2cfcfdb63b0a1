#include "commands.h"

#include "csv_cells.h"
#include "csv_output.h"
#include "engine.h"
#include "inputs.h"
#include "monitor_setup.h"
#include "output_file.h"
#include "signals.h"
#include "summary.h"

#include <fmt/format.h>

#include <unistd.h>

#include <iostream>
#include <map>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Prints each message of the sources and the recording once.
class MessagePrinter {
public:
    void printNew(Engine& engine)
    {
        if (const std::optional<RecordingStatus> recording = engine.recording();
            recording && !recording->error.empty() && !std::exchange(m_recordingFailed, true)) {
            std::cerr << recording->error << '\n';
        }
        for (const SourceStatus& source : engine.sources()) {
            for (std::size_t& printed = m_printed[source.id]; printed < source.messages.size(); ++printed) {
                std::cerr << source.messages[printed] << '\n';
            }
        }
    }

private:
    std::map<SourceId, std::size_t> m_printed;
    bool m_recordingFailed = false;
};

void writeSorted(const std::string& path, Engine& engine)
{
    std::vector<std::string> cells;
    for (const std::string& name : engine.stationNames()) {
        appendCsvText(cells.emplace_back(), name);
    }
    writeFile(path, [&](std::ostream& out) {
        out << "value,station\n";
        for (const Entry& entry : engine.entries()) {
            out << fmt::format("{},{}\n", entry.value, cells[entry.station]);
        }
    });
}

} // namespace

ExitStatus execute(const RunOptions& options)
{
    const std::vector<SourceSpec> specs = splitByKind(options.source);
    std::ranges::for_each(specs, inspect);
    const EngineSettings settings = prepareMonitoring(options, options.sortedFile);
    catchSignals();

    CsvOutput rows(STDOUT_FILENO, settings.quantiles, interrupted);
    Engine engine(settings, std::vector<BatchObserver*>(options.quiet ? 0 : 1, &rows));
    beginMonitoring(engine, options);
    for (const SourceSpec& spec : specs) {
        engine.addSource(spec);
    }

    MessagePrinter messages;
    const Instant deadline = deadlineAfter(options.stopAfter);
    while (!engine.waitUntilDone(std::min<Duration>(20ms, deadline - WallClock::now())) &&
           WallClock::now() < deadline && !interrupted() && !rows.error()) {
        messages.printNew(engine);
    }
    const Totals totals = endMonitoring(engine);
    rows.finish();
    messages.printNew(engine);

    const bool failed = reportFailures(engine);
    if (!failed || totals.updates > 0 || totals.losses.skipped > 1) {
        std::cerr << summaryText(totals, options.engine.expiry.has_value());
    }
    writeSummaryFile(options.summaryFile, totals, engine);
    if (rows.error() == std::errc::timed_out) {
        throw std::runtime_error("the last results were not written, because their reader had stalled");
    }
    // A reader that has seen enough, such as head, is no failure.
    if (rows.error() && rows.error() != std::errc::broken_pipe) {
        throw std::system_error(rows.error(), "cannot write the results");
    }
    if (!failed && totals.updates == 0 && totals.losses.dropped > 0) {
        throw std::runtime_error("nothing usable: every update was dropped");
    }
    if (totals.updates > 0 && engine.error().empty() && !options.sortedFile.empty()) {
        writeSorted(options.sortedFile, engine);
    }
    return failed ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace tidemark
