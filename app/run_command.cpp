#include "app/commands.h"

#include "app/channel_report.h"
#include "app/message_printer.h"
#include "app/monitor_outputs.h"
#include "app/monitor_setup.h"
#include "app/output_file.h"
#include "app/progress_line.h"
#include "app/qt_application.h"
#include "app/signals.h"
#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "app/summary.h"
#include "app/workspace_options.h"
#include "engine/core/terminal_text.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/outputs/csv_output.h"
#include "engine/pipeline/engine.h"
#include "engine/sources/inputs.h"
#include "engine/sources/presets.h"

#include <fmt/format.h>

#include <unistd.h>

#include <filesystem>
#include <ostream>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Prints why each live source without updates had none. Throws if there was no update at all and the cause is an
/// error or a loss, rather than silence.
void explainSilence(const std::vector<SourceStatus>& sources, const Totals& totals)
{
    for (const SourceStatus& source : sources) {
        if (source.live && source.applied == 0 && source.received == 0) {
            printLines(whyNothing(source));
        }
    }
    if (totals.updates > 0) {
        return;
    }
    if (totals.losses.dropped > 0) {
        throw std::runtime_error("nothing usable: every update was dropped");
    }
    if (std::ranges::any_of(sources, [](const SourceStatus& each) { return each.live && !each.lastError.empty(); })) {
        throw std::runtime_error(totals.losses.skipped > 0 ? "nothing usable: every row was skipped"
                                                           : "no update was received");
    }
}

void printAlert(const Alert& alert)
{
    printMessage(fmt::format("alert: {} {}", formatTime(alert.time()), alert.message));
}

/// Prints messages and progress until the sources end, the run is told to stop, or the rows cannot be written.
void watchUntilDone(Engine& engine, const RunOptions& options, MessagePrinter& messages, const CsvOutput& rows)
{
    ProgressLine progress(!options.quiet);
    const Instant deadline = startTimeLimit(options.stopAfter);
    while (!engine.waitUntilDone(std::min<Duration>(20ms, deadline - WallClock::now())) &&
           WallClock::now() < deadline && !interrupted() && !rows.error()) {
        messages.printNew(engine);
        if (progress.isDue()) {
            progress.show(engine.sources());
        }
    }
}

bool hasOtherResults(const RunOptions& options)
{
    return !options.recordFile.empty() || !options.alertsFile.empty() || !options.publishUrl.empty() ||
           !options.sortedFile.empty();
}

void checkRowsWritten(const CsvOutput& rows, const RunOptions& options)
{
    if (!rows.error()) {
        return;
    }
    // A reader that has seen enough, such as head, is no failure.
    if (rows.error() == std::errc::broken_pipe) {
        if (hasOtherResults(options)) {
            printMessage("the reader of the rows has left, which ends the run and its other outputs too");
        }
        return;
    }
    if (rows.error() != readerStalled && hasOtherResults(options)) {
        printMessage("the rows cannot be written, which ends the run and its other outputs too");
    }
    const std::string cause = rows.error() == readerStalled
                                  ? "the last results were not written, because their reader had stalled"
                                  : "cannot write the results: " + rows.error().message();
    throw std::runtime_error(fmt::format("{}; unwritten rows: {}", cause, rows.unwritten()));
}

} // namespace

ExitStatus execute(const RunOptions& options)
{
    const std::vector<SourceSpec> specs = inTimeOrder(allSources(options));
    if (specs.empty()) {
        throw std::runtime_error(options.workspaceFile + " has no sources; name an INPUT beside it");
    }
    std::ranges::for_each(specs, inspect);
    if (options.alertsFile == "-" && !options.quiet) {
        throw UsageError("--alerts - needs --quiet, or the alerts would be mixed with the rows");
    }
    EngineSettings settings = prepareMonitoring(options, options.sortedFile, false);
    settings.expectsSeveralSources = specs.size() > 1;
    checkNamings(specs, settings);
    const ChannelColumns channelColumns = channelColumnsOf(specs, settings);
    const QtApplication application(QtApplication::Display::NoWidgets);
    MonitorOutputs outputs(options, settings);
    catchSignals();

    CsvOutput rows(STDOUT_FILENO, settings.quantiles, givesUpOnStandardOutput, channelColumns);
    MessagePrinter messages;
    AlertListener alerts(printAlert);
    std::vector<BatchObserver*> observers = outputs.observers();
    observers.push_back(options.quiet ? nullptr : &rows);
    observers.push_back(options.alertsFile.empty() ? &alerts : nullptr);
    std::erase(observers, nullptr);
    Engine engine(settings, observers);
    beginMonitoring(engine, options);
    for (const SourceSpec& spec : specs) {
        engine.addSource(spec);
    }

    watchUntilDone(engine, options, messages, rows);
    if (outputs.publisher() != nullptr && interrupted()) {
        printMessage("publishing the last results; Ctrl-C again gives them up");
    }
    const Totals totals = endMonitoring(engine);
    rows.finish();
    messages.printLast(engine);

    bool delivered = outputs.finish();
    const bool failed = reportFailures(engine);
    if (!failed || totals.updates > 0 || totals.losses.skipped > 1) {
        const bool expires = options.engine.expiry || std::ranges::any_of(specs, [](const SourceSpec& spec) {
                                 return expiryOf(spec).has_value();
                             });
        printLines(summaryText(totals, expires) + rosterText(missingStations(engine)) + noteOfUnusedGroups(engine) +
                   predictionText(engine.prediction(), totals));
    }
    delivered = tryWriting([&] { writeSummaryFile(options.summaryFile, totals, engine, outputs); }) && delivered;
    const bool rowsWritten = tryWriting([&] { checkRowsWritten(rows, options); });
    if (!failed && rowsWritten) {
        explainSilence(engine.sources(), totals);
    }
    if (totals.updates > 0 && engine.error().empty() && !options.sortedFile.empty()) {
        writeSorted(options.sortedFile, engine, channelColumns.variable);
    }
    const std::vector<std::string> unmet = failed ? std::vector<std::string>() : unmetNamings(engine);
    for (const std::string& message : unmet) {
        printMessage("tidemark: " + message);
    }
    return failed || !unmet.empty() || !delivered || !rowsWritten ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace tidemark
