// fault_benchmark [readiness|launches]: measures what being ready for a GPU fault costs the pipeline, and how long the
// longest operation on the GPU takes with 105 million readings held.

#include "benchmarks/launch_times.h"
#include "engine/bench/counting_oracle.h"
#include "engine/bench/measure.h"
#include "engine/bench/median_time.h"
#include "engine/bench/named_workloads.h"
#include "engine/pipeline/engine.h"

#include <QCoreApplication>

#include <fmt/format.h>

#include <iostream>

namespace tidemark {

namespace {

using namespace std::chrono_literals;

/// Plays its share of a workload's stations, in whole cycles, as fast as one thread can copy them.
class CycleSource final : public Source {
public:
    CycleSource(const Workload& workload, std::uint32_t share, std::uint32_t shares)
        : m_workload(workload), m_share(share), m_shares(shares)
    {
    }

    bool isLive() const override { return false; }

    void run(SourceOutput& output) override
    {
        output.report(SourceInfo());
        std::vector<StationId> ids(m_workload.stations);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            ids[i] = output.station(std::to_string(i));
        }
        std::int64_t sent = 0;
        const auto send = [&](const UpdateHeader& update) {
            if (update.station % m_shares == m_share) {
                output.send({Time(++sent * 1us), ids[update.station], update.count},
                            [&](ReadingRoom room) { room.fill(m_workload.batch({}).readingsOf(update)); });
            }
        };
        std::ranges::for_each(m_workload.start, send);
        for (const Instant end = WallClock::now() + 400ms; WallClock::now() < end;) {
            std::ranges::for_each(m_workload.cycle, send);
        }
    }

private:
    const Workload& m_workload;
    std::uint32_t m_share;
    std::uint32_t m_shares;
};

/// Checks every result if there is one source. Several sources interleave in no fixed order, so then only the last
/// result can be checked.
class ResultChecker final : public BatchObserver {
public:
    ResultChecker(const Workload& workload, const Results& expected, bool inOrder)
        : m_skipped(workload.start.size()), m_expected(expected), m_inOrder(inOrder)
    {
    }

    void applied(const AppliedBatch& applied) override
    {
        m_first = m_first.value_or(applied.started);
        m_last = applied.answered;
        m_afterIndex += WallClock::now() - applied.answered;
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (m_seen++ >= m_skipped && m_inOrder) {
                const std::size_t at = (m_seen - 1 - m_skipped) % m_expected.counts.size();
                m_wrong += applied.results.quantiles(i) == m_expected.quantiles(at) ? 0 : 1;
            }
        }
        m_endsRight =
            applied.results.quantiles(applied.steps.size() - 1) == m_expected.quantiles(m_expected.counts.size() - 1);
    }

    bool allRight() const { return m_wrong == 0 && m_endsRight; }
    /// The share of the run spent between the index's answer and this observer. In that time the engine copies the
    /// readings and does other work too, so the share is an upper bound on the cost of the copy.
    double shareAfterIndex() const { return toSeconds(m_afterIndex) / toSeconds(m_last - m_first.value_or(m_last)); }
    double updatesPerSecond() const
    {
        return static_cast<double>(m_seen) / toSeconds(m_last - m_first.value_or(m_last));
    }

private:
    std::size_t m_skipped;
    const Results& m_expected;
    bool m_inOrder;
    std::size_t m_seen = 0;
    std::uint64_t m_wrong = 0;
    bool m_endsRight = false;
    Duration m_afterIndex{};
    std::optional<Instant> m_first;
    Instant m_last;
};

ResultChecker runPipeline(const Workload& workload, const Results& expected, std::uint32_t sources)
{
    ResultChecker checker(workload, expected, sources == 1);
    Engine engine({}, {&checker});
    for (std::uint32_t share = 0; share < sources; ++share) {
        engine.addSource({{"cycle"}, {}, maxSpeed, false}, std::make_unique<CycleSource>(workload, share, sources));
    }
    if (!engine.waitUntilDone(1min) || !engine.error().empty() || !engine.backendStatus().faults.empty() ||
        !checker.allRight()) {
        throw std::runtime_error("the engine failed, or some answers were wrong");
    }
    return checker;
}

/// The first precaution is the host's copy of the readings. One source cannot saturate the engine on a GPU, but four
/// can.
void measureCopy(const Workload& workload, const Results& expected)
{
    for (const std::uint32_t sources : {1U, 4U}) {
        std::vector<double> rates;
        std::vector<double> percentages;
        for (int turn = 0; turn < 9; ++turn) {
            const ResultChecker run = runPipeline(workload, expected, sources);
            rates.push_back(run.updatesPerSecond());
            percentages.push_back(100 * run.shareAfterIndex());
        }
        const auto [least, most] = std::ranges::minmax(percentages);
        fmt::print("pipeline, {} source(s): {:.0f} updates a second; keeping the readings takes at most {:.1f}% of the "
                   "time ({:.1f} to {:.1f})\n",
                   sources, medianOf(rates), medianOf(percentages), least, most);
        std::fflush(stdout);
    }
}

/// The second precaution is that waits poll, so that they can time out. The engine always sets a timeout, so this is
/// measured on the index alone.
void measureTimeout(const Backend& backend, const Results& expected)
{
    const Workload pinned = makeWorkload(backend, namedWorkloads().front());
    for (const std::size_t size : {std::size_t{1}, std::size_t{256}, backend.fullBatch()}) {
        std::vector<double> ratios(5);
        const auto rateWith = [&](GpuTimeout timeout) {
            const auto method = createIndexMethod(*openBackend(BackendChoice::Cuda, {.gpuTimeout = timeout}), pinned,
                                                  Quantiles::standard());
            const Measurement measured = measure(*method, pinned, expected, size, 100ms);
            if (measured.wrong > 0) {
                throw std::runtime_error("some answers were wrong");
            }
            return measured.updatesPerSecond;
        };
        for (double& ratio : ratios) {
            ratio = 1 - rateWith(2s) / rateWith(std::nullopt);
        }
        fmt::print("index, batches of {}: a timeout on every wait costs {:.1f}%\n", size, 100 * medianOf(ratios));
    }
}

void measureReadiness(const Backend& backend)
{
    const Workload workload = makeWorkload(*openBackend(BackendChoice::Cpu), namedWorkloads().front());
    const Results expected = expectedResults(workload, Quantiles::standard());
    measureCopy(workload, expected);
    if (backend.info().onGpu) {
        measureTimeout(backend, expected);
    }
}

void measureLaunchesIfOnGpu([[maybe_unused]] const Backend& backend)
{
#ifdef TIDEMARK_HAS_CUDA
    if (backend.info().onGpu) {
        measureLaunches(backend);
        return;
    }
#endif
    fmt::print("launches: skipped, since there is no GPU\n");
}

} // namespace

} // namespace tidemark

int main(int argc, char** argv)
{
    using namespace tidemark;
    const QCoreApplication application(argc, argv);
    const std::string part = argc > 1 ? argv[1] : "";
    try {
        if (!part.empty() && part != "readiness" && part != "launches") {
            throw std::invalid_argument("usage: fault_benchmark [readiness|launches]");
        }
        const std::unique_ptr<Backend> backend = openBackend(BackendChoice::Auto);
        fmt::print("backend: {}\n", backend->info().description());
        if (part != "launches") {
            measureReadiness(*backend);
        }
        if (part != "readiness") {
            measureLaunchesIfOnGpu(*backend);
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
