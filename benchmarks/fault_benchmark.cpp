// fault_benchmark [readiness|launches]: what being ready for a GPU fault costs the pipeline, and how
// long the longest step on the GPU is with 105 million readings held.

#include "counting_oracle.h"
#include "engine.h"
#include "measure.h"
#include "median_time.h"
#include "named_workloads.h"

#include <QCoreApplication>

#include <fmt/format.h>

#include <iostream>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Plays a workload's cycle over and over, as fast as one thread can copy it.
class CycleSource final : public Source {
public:
    CycleSource(const Workload& workload, Duration length) : m_workload(workload), m_length(length) {}

    bool isLive() const override { return false; }

    void run(SourceOutput& output) override
    {
        output.opened({});
        std::vector<StationId> ids(m_workload.stations);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            ids[i] = output.station(std::to_string(i));
        }
        std::int64_t sent = 0;
        const auto send = [&](const UpdateHeader& update) {
            output.send({Time(++sent * 1us), ids[update.station], update.count}, [&](std::span<float> room) {
                std::ranges::copy(m_workload.batch({}).readingsOf(update), room.begin());
            });
        };
        std::ranges::for_each(m_workload.start, send);
        const Instant end = WallClock::now() + m_length;
        for (std::size_t i = 0; i % 256 != 0 || WallClock::now() < end; ++i) {
            send(m_workload.cycle[i % m_workload.cycle.size()]);
        }
    }

private:
    const Workload& m_workload;
    Duration m_length;
};

/// Checks every result. If asked, it also does again what the engine does to be ready: it keeps a copy of the readings.
class Witness final : public BatchObserver {
public:
    Witness(const Workload& workload, const Results& expected, bool keeps)
        : m_skipped(workload.start.size()), m_expected(expected), m_keeps(keeps)
    {
        for (StationId id = 0; id < workload.stations; ++id) {
            m_copy.idOf(std::to_string(id), Time());
        }
    }

    void applied(const AppliedBatch& applied) override
    {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (m_seen++ >= m_skipped) {
                const std::size_t at = (m_seen - 1 - m_skipped) % m_expected.counts.size();
                wrong += std::ranges::equal(applied.results.quantiles(i), m_expected.quantiles(at)) ? 0 : 1;
            }
        }
        if (m_keeps) {
            const Instant start = WallClock::now();
            m_copy.keep(applied.batch);
            keeping += WallClock::now() - start;
        }
    }

    void restored(const Fleet& /*fleet*/) override {}

    std::uint64_t wrong = 0;
    Duration keeping{};

private:
    std::size_t m_skipped;
    const Results& m_expected;
    bool m_keeps;
    std::size_t m_seen = 0;
    Fleet m_copy;
};

/// An engine cannot be unready, so the cost of its copy is taken to be that of a second one. The other part of being
/// ready, that waits poll, is measured on the index alone.
void measureReadiness(const Backend& backend)
{
    const Workload workload = makeWorkload(*openBackend(BackendChoice::Cpu), namedWorkloads().front());
    const Results expected = expectedResults(workload, Quantiles::standard());
    std::vector<double> rates;
    std::vector<double> losses;
    std::vector<double> shares;
    const auto rate = [&](bool keeps) {
        Witness witness(workload, expected, keeps);
        Engine engine({}, {&witness});
        const Instant start = WallClock::now();
        engine.addSource({{"cycle"}, {}, maxSpeed, false}, std::make_unique<CycleSource>(workload, 700ms));
        engine.waitUntilDone(1min);
        const double seconds = toSeconds(WallClock::now() - start);
        const Totals totals = engine.totals();
        if (witness.wrong > 0 || !engine.error().empty() || !engine.backendStatus().faults.empty()) {
            throw std::runtime_error("the engine failed, or some answers were wrong");
        }
        if (keeps) {
            shares.push_back(toSeconds(witness.keeping) / seconds);
        }
        return static_cast<double>(totals.updates) / seconds;
    };
    for (int turn = 0; turn < 9; ++turn) {
        rates.push_back(rate(false));
        losses.push_back(1 - rate(true) / rates.back());
    }
    fmt::print("pipeline: {:.0f} updates a second; a second copy of the readings costs {:.1f}% of that, and takes "
               "{:.1f}% of the engine's time\n",
               medianOf(rates), 100 * medianOf(losses), 100 * medianOf(shares));

    if (backend.info().onGpu) {
        const Workload pinned = makeWorkload(backend, namedWorkloads().front());
        for (const std::size_t size : {std::size_t{1}, std::size_t{256}, backend.fullBatch()}) {
            std::vector<double> ratios(5);
            const auto rateWith = [&](GpuTimeout timeout) {
                const auto method = createIndexMethod(*openBackend(BackendChoice::Cuda, {.gpuTimeout = timeout}),
                                                      pinned, Quantiles::standard());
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
}

/// Each step is timed on the host until the GPU is idle again, so none of its launches can have taken longer.
void measureLaunches(const Backend& backend)
{
    if (!backend.info().onGpu) {
        fmt::print("launches: skipped, since there is no GPU\n");
        return;
    }
    const WorkloadShape& shape = *std::ranges::max_element(namedWorkloads(), {}, &WorkloadShape::stations);
    const Workload workload = makeWorkload(backend, shape);
    const std::unique_ptr<Method> method = createIndexMethod(backend, workload, Quantiles::standard());
    SortedIndex& index = *method->index();
    Results results;
    const auto longest = [&](const char* name, const auto& step) {
        Duration most{};
        for (std::size_t time = 0; time < 10; ++time) {
            const Instant start = WallClock::now();
            step(time);
            index.finish();
            most = std::max(most, WallClock::now() - start);
        }
        fmt::print("{} readings held, {}: at most {:.1f} ms\n", index.size(), name, 1e3 * toSeconds(most));
    };
    for (const auto& [name, size] :
         {std::pair("a lone update and its fold", 1), std::pair("a short pass", 96), std::pair("a full pass", 2048)}) {
        longest(name, [&](std::size_t time) {
            index.apply(workload.batch(std::span(workload.cycle).subspan(time * size, size)), results);
        });
    }
    longest("the longest update", [&](std::size_t time) {
        const UpdateHeader update{0, static_cast<std::uint32_t>(time), maxUpdateReadings};
        index.apply(workload.batch({&update, 1}), results);
    });
    longest("splitting the keys for the library", [&](std::size_t) { index.deviceColumns(); });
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
            measureLaunches(*backend);
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
