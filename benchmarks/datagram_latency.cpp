#include "benchmarks/live_benchmark.h"
#include "engine/bench/counting_oracle.h"
#include "engine/bench/measure.h"
#include "engine/bench/whole_job/ready_frames.h"
#include "engine/bench/whole_job/result_log.h"
#include "engine/outputs/destinations/destination.h"
#include "engine/pipeline/engine.h"
#include "engine/sources/sim/simulator.h"

#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <thread>

namespace tidemark {
namespace {

using Seconds = Player::Seconds;

/// Keeps the instants on each update's way. It must come before the ResultLog that is waited for.
class InstantLog final : public BatchObserver {
public:
    struct Instants {
        Instant arrived;
        Instant started;
        Instant answered;
    };

    void applied(const AppliedBatch& applied) override
    {
        const std::scoped_lock lock(m_mutex);
        for (const Step& step : applied.steps) {
            m_kept.push_back({step.since, applied.started, applied.answered});
        }
    }

    std::vector<Instants> take()
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_kept, {});
    }

private:
    std::mutex m_mutex;
    std::vector<Instants> m_kept;
};

/// This thread is the sender, and all others are the engine's.
double cpuSecondsOfOtherThreads()
{
    const auto secondsOf = [](clockid_t clock) {
        timespec used{};
        clock_gettime(clock, &used);
        return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
    };
    return secondsOf(CLOCK_PROCESS_CPUTIME_ID) - secondsOf(CLOCK_THREAD_CPUTIME_ID);
}

class DatagramRun {
public:
    enum class Pace { Even, Random };

    explicit DatagramRun(const Workload& workload)
        : m_frames(workload, 0, 1, std::nullopt), m_results(workload, Quantiles::standard()),
          m_engine({}, {&m_instants, &m_results})
    {
        const std::string port = openLink(m_engine, "udp://127.0.0.1:0");
        m_destination = createDestination(Url::parse("udp://127.0.0.1:" + port), {WireFormat::Binary});
        m_destination->open(m_never);
        send(2 * m_frames.inStart(), 2000, Pace::Even);
        m_instants.take();
    }

    void measure(double rate, Pace pace, Seconds length)
    {
        const double cpuBefore = cpuSecondsOfOtherThreads();
        const Instant start = WallClock::now();
        const std::vector<Instant> sent = send(static_cast<std::size_t>(rate * length.count()), rate, pace);
        std::this_thread::sleep_until(start + length);
        fmt::print("{:.0f} datagrams a second{}: {:.1f}% of a core", rate, pace == Pace::Random ? ", at random" : "",
                   100 * (cpuSecondsOfOtherThreads() - cpuBefore) / toSeconds(WallClock::now() - start));
        LatencyHistogram whole;
        LatencyHistogram inIndex;
        LatencyHistogram fromSending;
        for (std::size_t i = 0; const auto& [arrived, started, answered] : m_instants.take()) {
            whole.add(answered - arrived);
            inIndex.add(answered - started);
            fromSending.add(answered - sent.at(i++));
        }
        if (!sent.empty()) {
            fmt::print(
                "; arrival to result p50 {:.1f} us, p99 {:.1f}; in the index p50 {:.1f}; from sending p50 {:.1f}",
                whole.summary().p50Us, whole.summary().p99Us, inIndex.summary().p50Us, fromSending.summary().p50Us);
        }
        fmt::print("\n");
    }

    bool verify()
    {
        m_engine.stopSources();
        const ResultLog::Verdict verdict = m_results.check(m_engine.stationNames());
        fmt::print("{} datagrams, {} results checked, {} wrong\n", m_frames.taken(), verdict.checked, verdict.wrong);
        return verdict.wrong == 0;
    }

private:
    /// Returns when each was sent, once all have their results.
    std::vector<Instant> send(std::size_t count, double rate, Pace pace)
    {
        std::vector<Instant> sent;
        for (Instant due = WallClock::now(); sent.size() < count;) {
            Messages one;
            one.add({}, m_frames.take(1, 0), false);
            const double gaps = pace == Pace::Even ? 1 : -std::log(1 - m_random.between(0, 1));
            due += std::chrono::duration_cast<Duration>(Seconds(gaps / rate));
            std::this_thread::sleep_until(due);
            sent.push_back(WallClock::now());
            Destination::Progress done = 0;
            m_destination->send(one, done, m_never);
        }
        if (!m_results.waitFor(m_frames.taken())) {
            throw std::runtime_error("not all datagrams have arrived");
        }
        return sent;
    }

    const StopCheck m_never = [] { return false; };
    SimRandom m_random{1};
    ReadyFrames m_frames;
    InstantLog m_instants;
    ResultLog m_results;
    Engine m_engine;
    std::unique_ptr<Destination> m_destination;
};

bool timeLoneUpdates()
{
    const std::unique_ptr<Backend> backend = openBackend(BackendChoice::Auto);
    const Workload workload = makeUniformWorkload(*backend, 1024, 1024, 4096);
    const Results expected = expectedResults(workload, Quantiles::standard());
    const std::unique_ptr<Method> index = createIndexMethod(*backend, workload, Quantiles::standard());
    Player player(*index, workload, expected);
    const Measurement flatOut = player.playFlatOut(1, Seconds(0.3));
    const Measurement paced = player.playAtRate(1000, 1, Seconds(0.5));
    fmt::print(
        "backend: {}\nthe index alone: a lone update p50 {:.1f} us, and {:.1f} at 1000 a second without sleeping\n",
        backend->info().description(), flatOut.p50Us, paced.p50Us);
    return flatOut.wrong == 0 && paced.wrong == 0;
}

} // namespace

bool timeDatagrams(const Workload& workload)
{
    const bool indexIsRight = timeLoneUpdates();
    DatagramRun run(workload);
    run.measure(1000, DatagramRun::Pace::Even, Seconds(2));
    run.measure(1000, DatagramRun::Pace::Random, Seconds(1));
    run.measure(10, DatagramRun::Pace::Even, Seconds(4));
    run.measure(0, DatagramRun::Pace::Even, Seconds(1));
    return run.verify() && indexIsRight;
}

} // namespace tidemark
