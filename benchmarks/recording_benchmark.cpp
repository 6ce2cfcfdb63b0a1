// recording_benchmark FOLDER: times writing a recording, opening it and seeking in it, and measures the memory of a
// replay. It needs 5 GB in the folder, and checks every replayed result that it times.

#include "benchmarks/process_memory.h"
#include "engine/bench/counting_oracle.h"
#include "engine/pipeline/engine.h"
#include "engine/recording/recorder.h"

#include <QFile>
#include <QTemporaryDir>

#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <random>
#include <semaphore>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longUpdates = 1'000'000;
constexpr std::size_t batchSize = 2048;
/// What an update counts for beside its readings: two times, a station and a count.
constexpr std::size_t headerBytes = 24;

double secondsSince(Instant start)
{
    return toSeconds(WallClock::now() - start);
}

/// Update n of a recording is at n + 1 microseconds, and is update n of the workload's endless cycle.
Time timeOf(std::size_t update)
{
    return Time(std::chrono::microseconds(update + 1));
}

struct Written {
    double seconds = 0;
    std::size_t payloadBytes = 0;
    RecordingStatus status;
};

/// Drives the recorder as the engine does, but without an index to wait for. The time includes closing the file.
Written record(const std::string& path, const Workload& workload, const Results& expected, std::size_t updates)
{
    Fleet fleet;
    for (const UpdateHeader& update : workload.start) {
        fleet.idOf(fmt::format("s{}", update.station), Time());
        fleet.admit({.header = update}, 1);
    }
    fleet.keep(workload.batch(workload.start));

    Written written;
    const Instant start = WallClock::now();
    Recorder recorder(path, true, {}, fleet, 0);
    std::vector<Step> steps;
    Results results{{}, {}, expected.width};
    for (std::size_t done = 0; done < updates; done += steps.size()) {
        const std::size_t first = done % workload.cycle.size();
        const Batch batch =
            workload.batch(std::span(workload.cycle).subspan(first, std::min(batchSize, updates - done)));
        steps.clear();
        for (const UpdateHeader& update : batch.updates) {
            const Time time = timeOf(done + steps.size());
            steps.push_back({.header = update, .time = time, .clock = time, .since = start});
            fleet.admit(steps.back(), 1);
            written.payloadBytes += headerBytes + update.count * sizeof(float);
        }
        fleet.keep(batch);
        results.counts.assign(&expected.counts[first], &expected.counts[first] + steps.size());
        results.values.assign(expected.values.view().subspan(first * expected.width, steps.size() * expected.width));
        recorder.applied({steps, batch, results, start, start, fleet});
        if (recorder.keyframeIsDue()) {
            recorder.addKeyframe(fleet);
        }
    }
    recorder.close();
    written.seconds = secondsSince(start);
    written.status = recorder.status();
    if (written.status.updates != updates) {
        throw std::runtime_error("updates are missing from the recording; " + written.status.error);
    }
    return written;
}

/// Writes as many bytes as the recorder did to a plain file, with one sync for each commit. Returns the seconds.
double writePlainly(const std::string& path, const Workload& workload, const Written& recorded)
{
    const auto source = std::as_bytes(workload.batch({}).readings.bytes());
    constexpr std::size_t blockBytes = std::size_t{1} << 20;
    const std::size_t blocks = recorded.payloadBytes / blockBytes;
    const Instant start = WallClock::now();
    QFile file(QString::fromStdString(path));
    bool good = file.open(QIODevice::WriteOnly | QIODevice::Unbuffered);
    for (std::size_t block = 0; good && block < blocks; ++block) {
        good = std::cmp_equal(
            write(file.handle(), &source[block % (source.size() / blockBytes) * blockBytes], blockBytes), blockBytes);
        if ((block + 1) * recorded.status.commits / blocks > block * recorded.status.commits / blocks) {
            good = good && fdatasync(file.handle()) == 0;
        }
    }
    const double seconds = secondsSince(start);
    if (!good || !file.remove()) {
        throw std::runtime_error("cannot write " + path);
    }
    return seconds;
}

void dropFromCache(const std::string& path)
{
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly) || posix_fadvise(file.handle(), 0, 0, POSIX_FADV_DONTNEED) != 0) {
        throw std::runtime_error("cannot drop " + path + " from the cache");
    }
}

/// Checks every result, and signals the one that is awaited.
class Checker final : public BatchObserver {
public:
    explicit Checker(const Results& expected) : m_expected(expected) {}

    void applied(const AppliedBatch& applied) override
    {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (applied.steps[i].isUpdate()) {
                const std::size_t update = (applied.steps[i].time - timeOf(0)) / 1us;
                wrong +=
                    applied.results.quantiles(i) == m_expected.quantiles(update % m_expected.counts.size()) ? 0 : 1;
                ++checked;
                if (update == awaited) {
                    m_seen.release();
                }
            }
        }
    }

    void wait()
    {
        if (!m_seen.try_acquire_for(60s)) {
            throw std::runtime_error("the replay did not reach the update that was sought");
        }
    }

    std::atomic<std::size_t> awaited = 0;
    std::atomic<std::size_t> checked = 0;
    std::atomic<std::size_t> wrong = 0;

private:
    const Results& m_expected;
    std::counting_semaphore<> m_seen{0};
};

/// Measures from each request to its first result. The file is dropped from the page cache before each request.
bool timeOpeningAndSeeking(const std::string& path, const Results& expected)
{
    Checker checker(expected);
    EngineSettings settings;
    settings.snapshots = true;
    Engine engine(settings, {&checker});
    dropFromCache(path);
    Instant start = WallClock::now();
    const SourceId source = engine.addSource({{path}, {}, 1e-9, false});
    checker.wait();
    fmt::print("open, on {}: {:.3f} s\n", engine.backend().name(), secondsSince(start));

    std::mt19937 random(1);
    std::vector<double> seconds;
    for (int round = 0; round < 40; ++round) {
        checker.awaited = random() % longUpdates;
        dropFromCache(path);
        start = WallClock::now();
        engine.seek(source, timeOf(checker.awaited));
        checker.wait();
        seconds.push_back(secondsSince(start));
    }
    std::ranges::sort(seconds);
    fmt::print("seek, {} times: median {:.3f} s, longest {:.3f} s\n", seconds.size(), seconds[seconds.size() / 2],
               seconds.back());

    checker.awaited = longUpdates - 1;
    engine.seek(source, timeOf(0));
    engine.setSpeed(source, maxSpeed);
    engine.waitUntilDone(10min);
    fmt::print("results of those and of one whole replay: {} wrong of {}\n", checker.wrong.load(),
               checker.checked.load());
    return checker.wrong == 0 && checker.checked > longUpdates;
}

/// The peak resident size of `tidemark run`, which the kernel keeps for as long as the process lives.
double peakMebibytesOfReplay(const std::string& path)
{
    QProcess replay;
    replay.start(programBeside("tidemark"), {"run", "--quiet", QString::fromStdString(path)});
    double peak = 0;
    while (replay.state() != QProcess::NotRunning && !replay.waitForFinished(5)) {
        peak = std::max(peak, mebibytesOf(replay, "VmHWM"));
    }
    if (replay.exitCode() != 0 || peak == 0) {
        throw std::runtime_error("the replay failed: " + replay.readAllStandardError().toStdString());
    }
    return peak;
}

bool run(const QString& parent)
{
    const QTemporaryDir folder(parent + "/tidemark-XXXXXX");
    if (!folder.isValid()) {
        throw std::runtime_error("cannot make a folder in " + parent.toStdString());
    }
    const auto path = [&](const char* name) { return folder.filePath(name).toStdString(); };
    const std::unique_ptr<Backend> host = openBackend(BackendChoice::Cpu);
    const Workload workload = makeUniformWorkload(*host, 1024, 1024, 16 * batchSize);
    const Results expected = expectedResults(workload, Quantiles::standard());
    fmt::print("processor: {}\n", host->info().device);

    for (int round = 0; round < 3; ++round) {
        std::filesystem::remove(path("long.tidemark"));
        const Written written = record(path("long.tidemark"), workload, expected, longUpdates);
        const double plainSeconds = writePlainly(path("plain"), workload, written);
        const double megabytes = static_cast<double>(written.payloadBytes) / 1e6;
        fmt::print("{:.0f} MB of updates, {:.0f} MB file, {} commits: recording {:.0f} MB/s, plain write {:.0f} MB/s, "
                   "ratio {:.2f}\n",
                   megabytes, static_cast<double>(written.status.bytes) / 1e6, written.status.commits,
                   megabytes / written.seconds, megabytes / plainSeconds, plainSeconds / written.seconds);
    }
    const bool right = timeOpeningAndSeeking(path("long.tidemark"), expected);

    record(path("short.tidemark"), workload, expected, longUpdates / 10);
    const double shortPeak = peakMebibytesOfReplay(path("short.tidemark"));
    const double longPeak = peakMebibytesOfReplay(path("long.tidemark"));
    fmt::print("peak memory of a replay: {:.1f} MiB; of one ten times longer: {:.1f} MiB ({:+.1f}%)\n", shortPeak,
               longPeak, 100 * (longPeak / shortPeak - 1));
    return right;
}

} // namespace
} // namespace tidemark

int main(int argc, char** argv)
{
    if (argc != 2) {
        std::cerr << "usage: recording_benchmark FOLDER\n";
        return 2;
    }
    try {
        return tidemark::run(argv[1]) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "recording_benchmark: " << error.what() << '\n';
        return 1;
    }
}
