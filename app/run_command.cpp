#include "app/commands.h"

#include "app/channel_report.h"
#include "app/monitor_setup.h"
#include "app/plain_run.h"
#include "app/progress_line.h"
#include "app/signals.h"
#include "app/stall_limits.h"
#include "app/standard_error.h"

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

/// Prints messages and progress until the sources end, the run is told to stop, or the rows cannot be written.
void watchUntilDone(PlainRun& run, const RunOptions& options)
{
    Engine& engine = run.engine();
    ProgressLine progress(!options.quiet);
    const Instant deadline = startTimeLimit(options.stopAfter);
    while (!engine.waitUntilDone(std::min<Duration>(20ms, deadline - WallClock::now())) &&
           WallClock::now() < deadline && !interrupted() && !run.rows().error()) {
        run.printNewMessages();
        if (progress.isDue()) {
            progress.show(engine.sources());
        }
    }
}

} // namespace

ExitStatus execute(const RunOptions& options)
{
    const RunPlan plan(options);
    PlainRun run(options, plan, catchSignals);
    Engine& engine = run.engine();
    beginMonitoring(engine, options);
    for (const SourceSpec& spec : plan.specs) {
        engine.addSource(spec);
    }
    watchUntilDone(run, options);
    const Totals totals = run.stop();
    const auto [failed, rowsWritten, delivered] = run.finish(totals);

    if (!failed && rowsWritten) {
        explainSilence(engine.sources(), totals);
    }
    if (totals.updates > 0 && engine.error().empty() && !options.sortedFile.empty()) {
        writeSorted(options.sortedFile, engine, plan.channelColumns.variable);
    }
    const std::vector<std::string> unmet = failed ? std::vector<std::string>() : unmetNamings(engine);
    for (const std::string& message : unmet) {
        printMessage("tidemark: " + message);
    }
    return failed || !unmet.empty() || !delivered || !rowsWritten ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace tidemark
