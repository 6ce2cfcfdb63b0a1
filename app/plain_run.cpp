#include "app/plain_run.h"

#include "app/channel_report.h"
#include "app/monitor_setup.h"
#include "app/output_file.h"
#include "app/signals.h"
#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "app/summary.h"
#include "app/workspace_options.h"
#include "engine/sources/inputs.h"
#include "engine/sources/presets.h"

#include <fmt/format.h>

#include <unistd.h>

namespace tidemark {
namespace {

bool hasOtherResults(const RunOptions& options)
{
    return !options.recordFile.empty() || options.sendsAlerts() || !options.publishUrl.empty() ||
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

bool expires(const RunOptions& options, const std::vector<SourceSpec>& specs)
{
    return options.engine.expiry ||
           std::ranges::any_of(specs, [](const SourceSpec& spec) { return expiryOf(spec).has_value(); });
}

} // namespace

RunPlan::RunPlan(const RunOptions& options) : specs(inTimeOrder(allSources(options)))
{
    if (specs.empty()) {
        throw std::runtime_error(options.workspaceFile + " has no sources; name an INPUT beside it");
    }
    std::ranges::for_each(specs, inspect);
    if (options.alertsFile == "-" && !options.quiet) {
        throw UsageError("--alerts - needs --quiet, or the alerts would be mixed with the rows");
    }
    settings = prepareMonitoring(options, options.sortedFile, false);
    settings.expectsSeveralSources = specs.size() > 1;
    checkNamings(specs, settings);
    channelColumns = channelColumnsOf(specs, settings);
}

PlainRun::PlainRun(const RunOptions& options, const RunPlan& plan, const std::function<void()>& onOutputsOpen,
                   BatchObserver* observer)
    : m_options(options), m_expires(expires(options, plan.specs)), m_outputs(options, plan.settings),
      m_rows(STDOUT_FILENO, plan.settings.quantiles, givesUpOnStandardOutput, plan.channelColumns)
{
    onOutputsOpen();
    std::vector<BatchObserver*> observers = m_outputs.observers();
    observers.insert(observers.end(), {options.quiet ? nullptr : &m_rows, &m_alerts, observer});
    std::erase(observers, nullptr);
    m_engine.emplace(plan.settings, observers);
}

/// Trouble with the store is a failure to write, so it is told even if alerts have a log of their own.
void PlainRun::printAlert(const Alert& alert) const
{
    if (m_options.alertsFile.empty() || (!alert.byRule && alert.cause == storeCause)) {
        printMessage(fmt::format("alert: {} {}", formatTime(alert.time()), alert.message));
    }
}

Totals PlainRun::stop()
{
    if (m_outputs.publisher() != nullptr && interrupted()) {
        printMessage("publishing the last results; Ctrl-C again gives them up");
    }
    return endMonitoring(*m_engine);
}

PlainRun::Outcome PlainRun::finish(const Totals& totals)
{
    Engine& engine = *m_engine;
    m_rows.finish();
    m_messages.printLast(engine);
    const bool delivered = m_outputs.finish();
    const bool failed = reportFailures(engine);
    if (!failed || totals.updates > 0 || totals.losses.skipped > 1) {
        printLines(summaryText(totals, m_expires) + rosterText(missingStations(engine)) + noteOfUnusedGroups(engine) +
                   predictionText(engine.prediction(), totals));
    }
    const bool hasSummary = tryWriting([&] { writeSummaryFile(m_options.summaryFile, totals, engine, m_outputs); });
    return {failed, tryWriting([&] { checkRowsWritten(m_rows, m_options); }), delivered && hasSummary};
}

} // namespace tidemark
