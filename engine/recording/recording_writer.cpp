#include "engine/recording/recording_writer.h"
#include "engine/formats/wire/alert_json.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr Duration commitInterval = 250ms;
/// The engine waits while any job has been uncommitted for this long. A crash then loses less than a second, even
/// though a chunk can be 200 ms old when it is queued, and the engine can run 200 ms more before it queues the next.
constexpr Duration longestUncommitted = 550ms;
constexpr std::size_t mostUnwrittenBytes = std::size_t{128} << 20;

std::int64_t asInteger(std::uint64_t count)
{
    return static_cast<std::int64_t>(count);
}

std::int64_t asInteger(Time time)
{
    return time.time_since_epoch().count();
}

template <class Element>
Database::Bytes asBlob(const std::vector<Element>& elements)
{
    return std::as_bytes(std::span(elements));
}

std::FILE* createEmptyFile(const std::string& path, bool replace)
{
    // The old file is unlinked rather than truncated, so that a program that is reading it can go on.
    if (replace && unlink(path.c_str()) != 0 && errno != ENOENT) {
        throw std::system_error(errno, std::generic_category());
    }
    std::FILE* const file = std::fopen(path.c_str(), "wxe");
    if (file == nullptr) {
        throw std::system_error(errno, std::generic_category());
    }
    return file;
}

} // namespace

RecordingWriter::RecordingWriter(const std::string& path, bool replace, const RecordingSettings& settings,
                                 const Clock& clock)
    : m_clock(clock), m_queue([this](const std::vector<Job>& /*pending*/) { return diskIsBehind(); }, clock)
{
    try {
        m_file.reset(createEmptyFile(path, replace));
        m_database.emplace(path, Database::Access::Write);
        // A rollback journal, not a write-ahead log: appended pages are then written once instead of twice, and a
        // closed recording is one file that opens anywhere.
        m_database->execute(fmt::format("PRAGMA page_size = 16384; PRAGMA locking_mode = EXCLUSIVE;"
                                        "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; BEGIN;"
                                        "PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                        recordingApplicationId, recordingVersion, recordingSchema));
        writeSettings(settings);
        commit();
    } catch (const std::runtime_error& error) {
        m_database.reset();
        if (m_file) {
            unlink(path.c_str());
        }
        throw std::runtime_error(fmt::format("cannot record to {}: {}", path, error.what()));
    }
    m_thread = std::thread(&RecordingWriter::run, this);
}

void RecordingWriter::writeSettings(const RecordingSettings& settings)
{
    std::string quantiles;
    for (std::size_t q = 0; q < settings.quantiles.size(); ++q) {
        quantiles += (q > 0 ? "," : "") + settings.quantiles.percentage(q);
    }
    m_database->put("settings", 0,
                    {quantiles, settings.expiry.value_or(0ns).count(), settings.valueName, settings.unit,
                     settings.workload, settings.backend, settings.device, asInteger(settings.started)});
}

void RecordingWriter::setSettings(const RecordingSettings& settings)
{
    enqueue(0, [this, settings] { writeSettings(settings); });
}

void RecordingWriter::addChunk(std::vector<std::string> newStations, Chunk chunk, std::vector<OverviewPoint> overview)
{
    const std::size_t bytes = chunk.bytes();
    enqueue(bytes, [this, names = std::move(newStations), chunk = std::move(chunk), overview = std::move(overview)] {
        for (const std::string& name : names) {
            m_database->put("stations", asInteger(m_progress.stations++), {name});
        }
        const std::int64_t number = asInteger(m_progress.chunks++);
        m_database->put("chunk_index", number,
                        {asInteger(m_progress.updates), asInteger(chunk.steps.front().position),
                         asInteger(chunk.steps.back().position), asInteger(m_keyframe.chunk),
                         asInteger(m_keyframe.firstPart), asInteger(m_keyframe.parts), asBlob(overview)});
        m_database->put("chunks", number, {asBlob(chunk.steps), asBlob(chunk.readings)});
        m_progress.updates +=
            std::ranges::count_if(chunk.steps, [](const RecordedStep& s) { return s.kind == StepKind::Update; });
    });
}

void RecordingWriter::addKeyframePart(Chunk part)
{
    const std::size_t bytes = part.bytes();
    enqueue(bytes, [this, part = std::move(part)] {
        if (m_keyframe.chunk != m_progress.chunks) {
            m_keyframe = {m_progress.chunks, m_keyframeParts, 0};
        }
        m_database->put("keyframes", asInteger(m_keyframeParts++), {asBlob(part.steps), asBlob(part.readings)});
        ++m_keyframe.parts;
    });
}

std::uint32_t RecordingWriter::addAlert(const Alert& alert)
{
    const std::string line = toJson(alert);
    enqueue(line.size(), [this, id = std::int64_t{m_alerts}, line] { m_database->put("alerts", id, {line}); });
    return m_alerts++;
}

std::uint32_t RecordingWriter::addAnalysisState(AnalysisState analysis)
{
    const std::size_t bytes = analysis.state.size();
    enqueue(bytes, [this, id = std::int64_t{m_analysisStates}, analysis = std::move(analysis)] {
        m_database->put("memories", id,
                        {fmt::format("{}", fmt::join(analysis.keys, "\n")), std::as_bytes(std::span(analysis.state))});
    });
    return m_analysisStates++;
}

void RecordingWriter::addTiming(TimingSample sample)
{
    enqueue(0, [this, s = std::move(sample)] {
        std::vector<StoredBin> bins;
        for (const LatencyBin& bin : s.bins) {
            bins.push_back({static_cast<float>(bin.upToUs), static_cast<std::uint32_t>(bin.count)});
        }
        m_database->put("timings", asInteger(m_progress.timings++),
                        {s.startSeconds, s.endSeconds, asInteger(s.latency.count), s.latency.p50Us, s.latency.p99Us,
                         s.latency.maxUs, asBlob(bins), s.stageUs[0], s.stageUs[1], s.stageUs[2], s.stageUs[3],
                         asInteger(s.memory.ownBytes), asInteger(s.memory.usedBytes), asInteger(s.memory.totalBytes)});
        if (std::ranges::count_if(s.slowest, [this](const SlowUpdate& slow) { return addIfSlow(m_slowest, slow); }) ==
            0) {
            return;
        }
        m_progress.slowest = 0;
        for (const SlowUpdate& slow : m_slowest) {
            m_database->put(
                "slowest", asInteger(m_progress.slowest++),
                {slow.latencyUs, slow.seconds, asInteger(slow.time), slow.station, std::int64_t{slow.readings}});
        }
    });
}

void RecordingWriter::enqueue(std::size_t bytes, std::function<void()> write)
{
    m_queue.push([&](std::vector<Job>& pending) {
        pending.push_back({std::move(write), bytes});
        const std::scoped_lock lock(m_mutex);
        m_unwrittenBytes += bytes;
        m_uncommitted.push_back(m_clock.now());
    });
}

bool RecordingWriter::diskIsBehind() const
{
    const std::scoped_lock lock(m_mutex);
    return m_unwrittenBytes >= mostUnwrittenBytes ||
           (!m_uncommitted.empty() && m_clock.now() - m_uncommitted.front() >= longestUncommitted);
}

void RecordingWriter::commit()
{
    const RecordingProgress& p = m_progress;
    m_database->put("progress", 0,
                    {asInteger(p.updates), asInteger(p.stations), asInteger(p.chunks), asInteger(p.timings),
                     asInteger(p.slowest), std::int64_t{p.closed ? 1 : 0}});
    m_database->execute("COMMIT; BEGIN");
    const std::int64_t bytes = m_database->pragma("page_count") * m_database->pragma("page_size");

    const std::scoped_lock lock(m_mutex);
    m_status = {p.updates, static_cast<std::uint64_t>(bytes), m_status.commits + 1, {}};
    m_uncommitted.erase(m_uncommitted.begin(), m_uncommitted.begin() + static_cast<std::ptrdiff_t>(m_transactionJobs));
    m_transactionJobs = m_transactionBytes = 0;
    m_commitDue = Instant::max();
    m_queue.notifyProducer();
}

void RecordingWriter::runJob(Job job)
{
    m_commitDue = std::min(m_commitDue, m_clock.now() + commitInterval);
    job.write();
    job.write = {}; // This frees the job's data before the engine may queue more.
    // A hint for the disk to start on the data now, while more is written, instead of at the commit.
    sync_file_range(fileno(m_file.get()), 0, 0, SYNC_FILE_RANGE_WRITE);
    ++m_transactionJobs;
    m_transactionBytes += job.bytes;

    const std::scoped_lock lock(m_mutex);
    // A small file also commits by size, so that a full disk costs at most a third of what would have fitted.
    if (m_transactionBytes > m_status.bytes / 2) {
        m_commitDue = Instant::min();
    }
    m_unwrittenBytes -= job.bytes;
    m_queue.notifyProducer();
}

/// With no job left to write, the commit is not put off past the moment at which the engine would have to wait for it.
Instant RecordingWriter::idleCommitDue() const
{
    const std::scoped_lock lock(m_mutex);
    return m_transactionJobs == 0 ? Instant::max() : std::min(m_commitDue, m_uncommitted.front() + longestUncommitted);
}

void RecordingWriter::writeUntilClosed()
{
    for (std::vector<Job> jobs; m_queue.take(jobs, idleCommitDue());) {
        if (jobs.empty()) {
            commit();
        }
        for (Job& job : jobs) {
            if (m_clock.now() >= m_commitDue) {
                commit();
            }
            runJob(std::move(job));
        }
    }
}

void RecordingWriter::run()
{
    pthread_setname_np(pthread_self(), "recorder");
    std::string error;
    try {
        writeUntilClosed();
        m_progress.closed = true;
        commit();
    } catch (const std::exception& failure) {
        error = failure.what();
    }
    m_database.reset(); // This rolls back what was not committed.
    {
        const std::scoped_lock lock(m_mutex);
        m_status.error = error;
    }
    m_queue.markConsumerDone();
}

void RecordingWriter::close()
{
    m_queue.close();
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

RecordingWriter::Status RecordingWriter::status() const
{
    const std::scoped_lock lock(m_mutex);
    return m_status;
}

} // namespace tidemark
