#include "app/commands.h"

#include "app/channel_report.h"
#include "app/monitor_setup.h"
#include "app/service/gpu_watch.h"
#include "app/service/metrics_server.h"
#include "app/service/reload.h"
#include "app/service/service_manager.h"
#include "app/signals.h"
#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "engine/net/handover.h"
#include "engine/outputs/files/file_identity.h"
#include "engine/outputs/files/output_guard.h"
#include "engine/recording/store/store_folder.h"

#include <fmt/format.h>

#include <thread>

namespace tidemark {
namespace {

/// What the service takes with it when it restarts itself to get the GPU back.
struct Carried {
    bool isRestart = false;
    unsigned returns = 0;
    std::optional<Instant> deadline = std::nullopt;
    bool hasWrittenHeader = false;
    bool hasLostSomething = false;

    static Carried take()
    {
        const std::vector<handover::Item> items = handover::take("serve");
        if (items.empty()) {
            return {};
        }
        const std::vector<std::string>& texts = items.front().texts;
        return {true, static_cast<unsigned>(std::stoul(texts.at(0))), Instant(Duration(std::stoll(texts.at(1)))),
                texts.at(2) == "true", texts.at(3) == "true"};
    }

    void leave() const
    {
        handover::leave("serve", -1,
                        {fmt::to_string(returns), fmt::to_string(deadline->time_since_epoch().count()),
                         fmt::to_string(hasWrittenHeader), fmt::to_string(hasLostSomething)});
    }
};

class Service {
public:
    Service(const ServeOptions& options, RunPlan plan, const Carried& carried);

    void start(StoreLock lock);
    /// Returns true if the GPU works again, and false if the service is to end.
    bool watch();
    /// Returns what a restart needs.
    Carried finish(bool restarts);

private:
    std::string status();
    void reloadWorkspace();
    bool canRestart();
    void updateMetrics();

    const ServeOptions& m_options;
    RunPlan m_plan;
    Carried m_carried;
    ServiceManager m_manager;
    std::unique_ptr<MetricsServer> m_metrics;
    Instant m_nextMetrics;
    LatestResults m_results;
    PlainRun m_run;
    GpuWatch m_gpu;
    bool m_hasToldOfObstacle = false;
};

Service::Service(const ServeOptions& options, RunPlan plan, const Carried& carried)
    : m_options(options), m_plan(std::move(plan)), m_carried(carried),
      m_metrics(options.metrics ? std::make_unique<MetricsServer>(*options.metrics) : nullptr),
      m_run(
          options, m_plan, [] {}, m_metrics ? &m_results : nullptr),
      m_gpu(options.engine.tuning.device, carried.returns)
{
    if (carried.hasWrittenHeader) {
        m_run.rows().leaveOutHeader();
    }
}

std::string Service::status()
{
    return fmt::format("serving on the {}, with the store {}",
                       m_run.engine().backendStatus().info.onGpu ? "GPU" : "CPU", m_options.store);
}

void Service::start(StoreLock lock)
{
    beginMonitoring(m_run.engine(), m_options);
    std::ranges::for_each(m_run.engine().openStore(std::move(lock), m_options.keep, m_plan.specs), printMessage);
    updateMetrics();
    if (m_metrics) {
        printMessage(fmt::format("metrics: http://{}/metrics", m_metrics->address().text()));
    }
    printMessage(status());
    m_manager.ready(status());
    const Instant deadline = m_carried.deadline.value_or(deadlineAfter(m_options.stopAfter));
    m_carried.deadline =
        startTimeLimit(deadline == Instant::max() ? std::nullopt : std::optional(deadline - WallClock::now()));
}

void Service::updateMetrics()
{
    if (const Instant now = WallClock::now(); m_metrics && now >= m_nextMetrics) {
        m_nextMetrics = now + std::chrono::milliseconds(250);
        m_metrics->update({m_run.engine().figures(), m_plan.settings.quantiles, m_results.quantiles()});
    }
}

void Service::reloadWorkspace()
{
    const std::string what = m_options.workspaceFile.empty() ? "the settings" : m_options.workspaceFile;
    m_manager.reloading();
    try {
        m_run.printNewMessages();
        std::ranges::for_each(reload(m_options, m_plan, m_run.engine()), printMessage);
        printMessage("reloaded " + what);
        m_manager.ready(status());
    } catch (const std::exception& error) {
        printLines(fmt::format("cannot reload {}, so all goes on as before: {}", what, error.what()));
        m_manager.ready(status() + "; the last reload failed");
    }
}

/// The new program reads the workspace again, and knows nothing of the alerts that this one has yet to send.
bool Service::canRestart()
{
    try {
        checkSameAfterRestart(m_options, m_plan);
        return !m_run.outputs().hasAlertsWaiting();
    } catch (const std::exception& error) {
        if (!std::exchange(m_hasToldOfObstacle, true)) {
            printLines(fmt::format("the GPU works again, but going back to it takes a restart, and {}", error.what()));
        }
        return false;
    }
}

bool Service::watch()
{
    Engine& engine = m_run.engine();
    const Instant started = WallClock::now();
    for (Instant now = started; now < *m_carried.deadline && !interrupted() && !m_run.rows().error();
         now = WallClock::now()) {
        // One source's failure does not end the others.
        if (std::ranges::all_of(engine.sources(), &SourceStatus::ended)) {
            break;
        }
        m_manager.stillAlive();
        m_run.printNewMessages();
        updateMetrics();
        if (takeReloadRequest()) {
            reloadWorkspace();
        }
        if (now - started > answerTimeout) { // A workspace may no longer have the source that a link was left for.
            handover::dropRest();
        }
        if (m_options.engine.backend != BackendChoice::Cpu && m_gpu.worksAgain(engine.backendStatus().info.onGpu) &&
            canRestart()) {
            return true;
        }
        std::this_thread::sleep_for(std::min<Duration>(pollInterval, (now - started) / 10));
    }
    return false;
}

Carried Service::finish(bool restarts)
{
    Engine& engine = m_run.engine();
    if (restarts) {
        printMessage("the GPU works again; going back to it");
        m_manager.restarting();
        handover::begin();
    } else {
        m_manager.stopping();
    }
    const Totals totals = m_run.stop();
    const StoreStatus store = engine.closeStore().value();
    const auto [failed, rowsWritten, delivered] = m_run.finish(totals);
    if (!store.error.empty()) {
        printMessage(fmt::format("tidemark: cannot write the store {}: {}", store.path, store.error));
    }
    if (store.lost > 0) {
        printMessage(fmt::format("tidemark: updates that could not be stored: {}", store.lost));
    }
    if (!restarts && engine.error().empty() && !m_options.sortedFile.empty()) {
        writeSorted(m_options.sortedFile, engine, m_plan.channelColumns.variable);
    }
    const bool hasLost = failed || !rowsWritten || !delivered || store.lost > 0 || !store.error.empty();
    return {true, m_gpu.returns(), m_carried.deadline, m_run.rows().isPastHeader(),
            m_carried.hasLostSomething || hasLost};
}

} // namespace

ExitStatus execute(const ServeOptions& options)
{
    catchSignalsOfAService();
    if (options.engine.backend != BackendChoice::Cpu) {
        handover::prepare();
    }
    Carried carried = Carried::take();
    RunPlan plan(options);
    if (carried.isRestart) { // If the GPU has failed again, the CPU is better than no service.
        plan.settings.backend = BackendChoice::Auto;
    }
    const std::vector<std::string> inputs = inputFilesOf(options);
    const auto isOfStore = [&options](const std::filesystem::path& input) {
        return !input.empty() && isSameFile(isSegment(input) ? finalPath(input).parent_path() : input, options.store);
    };
    if (isAmongInputs(options.store, inputs) || std::ranges::any_of(inputs, isOfStore)) {
        throw UsageError("the store " + options.store + " is among the inputs, so it would be read as data");
    }

    bool restarts = false;
    {
        StoreLock lock(options.store);
        Service service(options, std::move(plan), carried);
        service.start(std::move(lock));
        restarts = service.watch();
        carried = service.finish(restarts);
    }
    if (restarts) {
        carried.leave();
        flushMessages();
        holdSignals();
        if (!interrupted()) {
            handover::restartProgram();
        }
    }
    return carried.hasLostSomething ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace tidemark
