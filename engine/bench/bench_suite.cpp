#include "engine/bench/bench_suite.h"

#include "engine/analysis/predictor/predictor.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/net/link_error.h"

#include <fmt/format.h>

#include <tbb/info.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// One point of a sweep. The defaults are the standard workload, and a sweep changes one of them.
struct SweepPoint {
    std::uint32_t stations = 1024;
    std::uint32_t readings = 1024;
    std::optional<std::size_t> batchSize = std::nullopt;
};

std::vector<MethodSpec> methodsOf(const BenchPlan& plan, const Backend& backend)
{
    std::vector<MethodSpec> methods = methodsFor(backend.info(), plan.predictor);
    std::vector<std::string> wanted = plan.methods;
    if (!plan.predictor.empty()) {
        // Compiling the predictor here makes a bad one fail before anything is measured.
        const Predictor tried(plan.predictor, decodeText, backend.info());
        if (wanted.empty()) {
            wanted = backend.info().onGpu ? std::vector<std::string>{"recipe", "cuda-single"}
                                          : std::vector<std::string>{"cpu-single", "cpu-batch"};
            wanted.insert(wanted.end(), {"predictor", "predictor-queued"});
        }
    }
    for (const MethodSpec& spec : methods) {
        if (spec.hasChannels() && std::ranges::count(wanted, spec.name) > 0) {
            wanted.push_back(spec.oneChannelTwin);
        }
    }
    if (!wanted.empty()) {
        std::erase_if(methods, [&](const MethodSpec& spec) { return std::ranges::count(wanted, spec.name) == 0; });
    }
    return methods;
}

/// Lists all tasks first, so that the progress has a total, and then runs them.
class Suite {
public:
    Suite(const Backend& backend, const BenchPlan& plan)
        : m_backend(backend), m_plan(plan), m_methods(methodsOf(plan, backend))
    {
        m_report.backend = backend.info();
        m_report.processor = openBackend(BackendChoice::Cpu)->info().device;
        m_report.cores = tbb::info::default_concurrency();
        for (const std::string& name : plan.methods) {
            if (std::ranges::count(m_methods, name, &MethodSpec::name) == 0) {
                m_report.omissions.push_back(
                    name + (name.starts_with("predictor") ? ": it needs --predictor" : ": it needs the CUDA backend"));
            }
        }
        add("floors", [this] { m_report.floors = measureFloors(m_backend); });
        if (plan.input) {
            addWorkload(plan.input->name, false, [this] { return *m_plan.input; });
            addOnTrial(plan.input->name + ": done", [this](const Trial& trial) {
                m_report.workloads.back().caveats = caveatsOf(trial.workload(), m_report.workloads.back().rows);
            });
        }
        for (const WorkloadShape& shape : plan.workloads) {
            addWorkload(shape.name, shape.forGpu && backend.info().onGpu,
                        [this, &shape] { return makeWorkload(m_backend, shape); });
        }
        addSweep("stations", "stations of 0 to 1,023 readings", 1, plan.sweptStations,
                 [](std::uint32_t size) { return SweepPoint{.stations = size}; });
        addSweep("readings", "readings an update at most, from 1,024 stations", 4, plan.sweptReadings,
                 [](std::uint32_t size) { return SweepPoint{.readings = size}; });
        addSweep("batch", "updates a batch, on the standard workload", 2, plan.sweptBatch,
                 [](std::uint32_t size) { return SweepPoint{.batchSize = size}; });
    }

    BenchReport run(const BenchProgress& progress)
    {
        for (std::size_t i = 0; i < m_tasks.size(); ++i) {
            progress(i, m_tasks.size(), m_tasks[i].title);
            try {
                m_tasks[i].work();
            } catch (const GpuOutOfMemory&) {
                m_report.omissions.push_back(m_tasks[i].title + ": the GPU has too little free memory");
            } catch (const std::bad_alloc&) {
                m_report.omissions.push_back(m_tasks[i].title + ": the host has too little free memory");
            } catch (const PredictorError& error) {
                m_report.omissions.push_back(m_tasks[i].title + ": " + error.what());
            } catch (const LinkError& error) { // The rings of the whole job may not fit in /dev/shm.
                m_report.omissions.push_back(m_tasks[i].title + ": " + error.what());
            }
        }
        std::erase_if(m_report.workloads, [](const WorkloadRows& workload) { return workload.rows.empty(); });
        std::erase_if(m_report.sweeps, [](const Sweep& sweep) { return sweep.sizes.empty(); });
        if (m_report.workloads.empty()) {
            throw std::runtime_error(fmt::format("nothing was measured; {}", fmt::join(m_report.omissions, "; ")));
        }
        return std::move(m_report);
    }

private:
    struct Task {
        std::string title;
        std::function<void()> work;
    };

    void add(std::string title, std::function<void()> work) { m_tasks.push_back({std::move(title), std::move(work)}); }

    /// The task is skipped if its workload did not fit in memory.
    void addOnTrial(std::string title, std::function<void(Trial&)> work)
    {
        add(std::move(title), [this, work = std::move(work)] {
            if (m_trial) {
                work(*m_trial);
            }
        });
    }

    void addWorkload(const std::string& name, bool gpuOnly, std::function<Workload()> make)
    {
        add(name + ": working out the right answers", [this, name, make = std::move(make)] {
            m_trial.reset();
            m_trial.emplace(make(), m_plan.quantiles);
            m_report.workloads.push_back({name, m_trial->workload().description, {}});
        });
        for (const MethodSpec& method : m_methods) {
            if (!m_plan.methods.empty() || ((method.onGpu || !gpuOnly) && method.usuallyRunsOn(name))) {
                addOnTrial(name + ": " + method.name, [this, &method](Trial& trial) { addRow(trial, method); });
            }
        }
        if (m_plan.predictor.empty() && m_plan.methods.empty() && !std::exchange(m_loadAdded, true)) {
            addLoad(name, gpuOnly);
        }
    }

    void addRow(Trial& trial, const MethodSpec& method)
    {
        if (method.isWide() && trial.workload().readings.isWide()) {
            return; // Its twin has run on float64 already.
        }
        std::vector<BenchRow>& rows = m_report.workloads.back().rows;
        BenchRow row = trial.flatOut(method, m_plan.duration);
        const auto shareOf = [&](const std::string& name) {
            const auto twin = std::ranges::find(rows, name, &BenchRow::method);
            return twin != rows.end() ? std::optional(row.measured.updatesPerSecond / twin->measured.updatesPerSecond)
                                      : std::nullopt;
        };
        row.shareOfNarrow = shareOf(method.narrowTwin);
        row.shareOfOneChannel = shareOf(method.oneChannelTwin);
        if (row.wholeJob && !row.wholeJob->whyNoPredictor.empty()) {
            m_report.omissions.push_back(
                fmt::format("{}: the predictor in {}: {}", row.workload, row.method, row.wholeJob->whyNoPredictor));
        }
        rows.push_back(std::move(row));
    }

    /// Measures each backend with the threads and the batch size that the engine would use.
    void addLoad(const std::string& name, bool gpuOnly)
    {
        for (const bool onGpu : {true, false}) {
            if (onGpu ? !m_backend.info().onGpu : gpuOnly) {
                continue;
            }
            const MethodSpec engine{onGpu ? "cuda" : "cpu", onGpu, nullptr, true, {.device = m_backend.info().card}};
            addOnTrial(name + ": " + engine.name + " under load", [this, engine](Trial& trial) {
                std::ranges::copy(trial.underLoad(engine, m_plan.duration / 2), std::back_inserter(m_report.load));
            });
            if (onGpu) {
                addOnTrial(name + ": stages", [this, engine](Trial& trial) {
                    for (const std::size_t batch : {std::size_t{32}, m_backend.fullBatch()}) {
                        m_report.stageTimes.push_back(trial.stageTimes(engine, batch, m_plan.duration));
                    }
                });
            }
        }
    }

    void addSweep(const std::string& name, const std::string& unit, std::uint32_t smallest, std::uint32_t largest,
                  SweepPoint (*pointOf)(std::uint32_t size))
    {
        const std::size_t which = m_report.sweeps.size();
        m_report.sweeps.push_back({name, unit, {}, {}});
        for (std::uint32_t size = smallest; size <= largest; size *= 4) {
            add(fmt::format("sweep of {}: {}", name, size), [this, which, size, pointOf] {
                m_report.sweeps[which].rows.push_back(measureAt(pointOf(size)));
                m_report.sweeps[which].sizes.push_back(size);
            });
        }
    }

    std::vector<BenchRow> measureAt(const SweepPoint& point)
    {
        m_trial.reset();
        const std::size_t updates = std::max<std::size_t>(std::size_t{2} * point.stations, 16'384);
        Trial trial(makeUniformWorkload(m_backend, point.stations, point.readings, updates), m_plan.quantiles);
        std::vector<BenchRow> rows;
        for (const MethodSpec& method : m_methods) {
            if (method.baseline == nullptr && method.job == Job::Index && !method.tuning.resident && !method.isWide() &&
                !method.hasChannels() && (method.batched || !point.batchSize)) {
                // Only one repeat, because each ends in a fold, which would outweigh the updates of a very short
                // repeat.
                rows.push_back(trial.flatOut(method, m_plan.duration / 4, 1, point.batchSize));
            }
        }
        return rows;
    }

    const Backend& m_backend;
    const BenchPlan& m_plan;
    std::vector<MethodSpec> m_methods;
    std::vector<Task> m_tasks;
    bool m_loadAdded = false;
    std::optional<Trial> m_trial;
    BenchReport m_report;
};

} // namespace

BenchPlan BenchPlan::standard(const Backend& backend, bool quick)
{
    BenchPlan plan;
    for (WorkloadShape shape : namedWorkloads()) {
        if ((shape.quick || !quick) && (backend.info().onGpu || !shape.forGpu)) {
            shape.rounds /= quick ? 2 : 1;
            plan.workloads.push_back(shape);
        }
    }
    plan.sweptStations = quick ? 1024 : 16'384;
    plan.sweptReadings = quick ? 256 : 4096;
    plan.sweptBatch = quick ? 128 : 2048;
    plan.duration = Player::Seconds(quick ? 0.2 : 1);
    return plan;
}

BenchReport runSuite(const Backend& backend, const BenchPlan& plan, const BenchProgress& progress)
{
    return Suite(backend, plan).run(progress);
}

} // namespace tidemark
