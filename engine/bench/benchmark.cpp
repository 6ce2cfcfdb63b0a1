#include "benchmark.h"

#include "counting_oracle.h"

#include <algorithm>

namespace tidemark {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Plays a workload in rounds. A round's time includes all work that its batches defer, and none of the checking.
class Rounds {
public:
    Rounds(Method& method, const Workload& workload, const Results& expected, std::size_t batchSize)
        : m_method(method), m_workload(workload), m_expected(expected), m_batchSize(batchSize),
          m_results(std::clamp<std::size_t>(workload.cycle.size() / batchSize, 1, mostBatches))
    {
    }

    Measurement playFor(Seconds duration)
    {
        m_latenciesUs.clear();
        m_updates = 0;
        Seconds timed{};
        do {
            timed += playRound(duration - timed);
        } while (timed < duration);

        std::ranges::sort(m_latenciesUs);
        const std::size_t count = m_latenciesUs.size();
        return {static_cast<double>(m_updates) / timed.count(),
                m_latenciesUs[count / 2],
                m_latenciesUs[count * 99 / 100],
                m_latenciesUs.back(),
                m_checked,
                m_wrong};
    }

private:
    static constexpr std::size_t mostBatches = 1000;

    Seconds playRound(Seconds limit)
    {
        const std::span<const UpdateHeader> cycle = m_workload.cycle;
        const std::size_t first = m_next;
        const Clock::time_point start = Clock::now();
        std::size_t batches = 0;
        for (Clock::time_point before = start;
             batches < m_results.size() && (batches == 0 || before - start < limit);) {
            const auto updates = cycle.subspan(m_next, std::min(m_batchSize, cycle.size() - m_next));
            m_method.apply(m_workload.batch(updates), m_results[batches++]);
            const Clock::time_point after = Clock::now();
            m_latenciesUs.push_back(std::chrono::duration<double, std::micro>(after - before).count());
            before = after;
            m_next = (m_next + updates.size()) % cycle.size();
            m_updates += updates.size();
        }
        m_method.finish();
        const Seconds taken = Clock::now() - start;
        verify(first, batches);
        return taken;
    }

    void verify(std::size_t update, std::size_t batches)
    {
        for (Results& results : std::span(m_results).first(batches)) {
            for (std::size_t i = 0; i < results.counts.size(); ++i, update = (update + 1) % m_workload.cycle.size()) {
                const bool right = results.counts[i] == m_expected.counts[update] &&
                                   std::ranges::equal(std::as_bytes(results.quantiles(i)),
                                                      std::as_bytes(m_expected.quantiles(update)));
                m_wrong += right ? 0 : 1;
                ++m_checked;
            }
            std::ranges::fill(results.values, -1.0F); // So that an answer left unwritten cannot pass next time round.
        }
    }

    Method& m_method;
    const Workload& m_workload;
    const Results& m_expected;
    std::size_t m_batchSize;
    std::vector<Results> m_results;
    std::vector<double> m_latenciesUs;
    std::size_t m_next = 0;
    std::uint64_t m_updates = 0;
    std::uint64_t m_checked = 0;
    std::uint64_t m_wrong = 0;
};

} // namespace

Measurement measure(Method& method, const Workload& workload, const Results& expected, std::size_t batchSize,
                    Seconds duration)
{
    Rounds rounds(method, workload, expected, batchSize);
    rounds.playFor(duration / 4);
    return rounds.playFor(duration);
}

void runBenchmark(const Backend& backend, const Workload& workload, Seconds durationEach,
                  const std::function<void(const BenchRow&)>& onRow)
{
    const Quantiles quantiles = Quantiles::standard();
    const Results expected = expectedResults(workload, quantiles);
    // The baselines get their updates sorted for free; Tidemark sorts them on the clock.
    const Workload presorted = withSortedUpdates(workload);

    const auto run = [&](const std::string& name, Method& method, const Workload& input, std::size_t batchSize) {
        onRow({workload.name, workload.stations, name, batchSize,
               measure(method, input, expected, batchSize, durationEach)});
    };
    const auto runBaseline = [&](const std::string& name, CreateBaseline create) {
        run(name, *create(presorted, quantiles), presorted, 1);
    };
    const auto runIndex = [&](const Backend& on) {
        run(on.info().name() + "-single", *createIndexMethod(on, workload, quantiles), workload, 1);
        run(on.info().name() + "-batch", *createIndexMethod(on, workload, quantiles), workload, on.fullBatch());
    };

#ifdef TIDEMARK_HAS_CUDA
    if (backend.info().onGpu) {
        runBaseline("recipe", createRecipe);
        runBaseline("thrust", createTunedThrust);
        runBaseline("resort", createResort);
        runIndex(backend);
    }
#else
    static_cast<void>(backend);
#endif
    runBaseline("std-merge", createStdMerge);
    runIndex(*openBackend(BackendChoice::Cpu));
}

} // namespace tidemark
