#include "commands.h"

#include "csv_cells.h"
#include "csv_output.h"
#include "engine.h"
#include "inputs.h"
#include "output_file.h"
#include "signals.h"
#include "summary.h"

#include <fmt/format.h>

#include <unistd.h>

#include <iostream>
#include <map>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Prints each of the sources' messages once.
class MessagePrinter {
public:
    void printNew(const std::vector<SourceStatus>& sources)
    {
        for (const SourceStatus& source : sources) {
            for (std::size_t& printed = m_printed[source.id]; printed < source.messages.size(); ++printed) {
                std::cerr << source.messages[printed] << '\n';
            }
        }
    }

private:
    std::map<SourceId, std::size_t> m_printed;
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
    checkOutputFiles({options.sortedFile, options.summaryFile}, options.source.inputs);
    catchSignals();

    CsvOutput rows(STDOUT_FILENO, options.engine.quantiles, interrupted);
    Engine engine(options.engine, std::vector<BatchObserver*>(options.quiet ? 0 : 1, &rows));
    std::cerr << "backend: " << engine.backend().description() << '\n';
    for (const SourceSpec& spec : specs) {
        engine.addSource(spec);
    }

    MessagePrinter messages;
    const Instant deadline = options.stopAfter ? WallClock::now() + *options.stopAfter : Instant::max();
    while (!engine.waitUntilDone(std::min<Duration>(20ms, deadline - WallClock::now())) &&
           WallClock::now() < deadline && !interrupted() && !rows.error()) {
        messages.printNew(engine.sources());
    }
    engine.stopSources();
    const Totals totals = engine.totals();
    rows.finish();
    messages.printNew(engine.sources());

    const bool failed = reportFailures(engine);
    if (!failed || totals.updates > 0 || totals.losses.skipped > 1) {
        std::cerr << summaryText(totals, options.engine.expiry.has_value());
    }
    writeSummaryFile(options.summaryFile, totals, engine.backend());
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
    if (!failed && !options.sortedFile.empty()) {
        writeSorted(options.sortedFile, engine);
    }
    return failed ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace tidemark
