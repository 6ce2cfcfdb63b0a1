#include "engine/recording/recording_writer.h"

#include "engine/core/begin_thread.h"
#include "engine/formats/wire/alert_json.h"
#include "engine/recording/chunk_cells.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr Duration commitInterval = 250ms;
/// The engine waits while any job has been uncommitted for this long. A crash then loses less than a second, even
/// though a chunk can be 200 ms old when it is queued, and the engine can run 200 ms more before it queues the next.
constexpr Duration longestUncommitted = 550ms;
constexpr std::size_t mostUnwrittenBytes = std::size_t{128} << 20;

class LostFile : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A recorder holds a write lock from start to end.
bool isBeingRecorded(const std::string& path)
{
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    struct flock lock = {};
    lock.l_type = F_RDLCK;
    const bool locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(descriptor);
    return locked;
}

bool hasName(std::FILE* file)
{
    struct stat status = {};
    return fstat(fileno(file), &status) != 0 || status.st_nlink > 0;
}

std::FILE* createEmptyFile(const std::string& path, bool replace)
{
    if (replace && isBeingRecorded(path)) {
        throw std::runtime_error("another run is still recording to it");
    }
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
        m_countsNames = hasName(m_file.get());
        m_log.emplace(path);
        writeSettings(0, settings);
        commit();
    } catch (const std::runtime_error& error) {
        m_log.reset();
        if (m_file) {
            unlink(path.c_str());
        }
        throw std::runtime_error(fmt::format("cannot record to {}: {}", path, error.what()));
    }
    m_thread = std::thread(&RecordingWriter::run, this);
}

void RecordingWriter::writeSettings(std::uint64_t number, const RecordingSettings& settings)
{
    std::string quantiles;
    for (std::size_t q = 0; q < settings.quantiles.size(); ++q) {
        quantiles += (q > 0 ? "," : "") + settings.quantiles.percentage(q);
    }
    m_cells.clear().text(quantiles).integer(settings.expiry.value_or(0ns).count());
    m_cells.text(settings.valueName).text(settings.unit).text(settings.workload);
    m_cells.text(settings.backend).text(settings.device).integer(toStored(settings.started));
    if (settings.hasGroups || !settings.variables.empty()) {
        m_cells.count(settings.hasGroups ? 1 : 0).count(settings.variables.size());
        for (const Variable& variable : settings.variables) {
            m_cells.text(variable.name).text(variable.unit);
        }
    }
    m_log->put(RecordedTable::Settings, number, m_cells.bytes());
    m_progress.settings = number + 1;
}

void RecordingWriter::putSettings(std::uint64_t number, const RecordingSettings& settings)
{
    enqueue(0, [this, number, settings] { writeSettings(number, settings); });
}

void RecordingWriter::writeSteps(RecordedTable table, std::uint64_t key, const Chunk& chunk)
{
    // Compression gives way before it would hold up the engine, except for sliding windows, which would fill the disk.
    const bool hurried = !chunk.hasWindows && [this] {
        const std::scoped_lock lock(m_mutex);
        return m_unwrittenBytes > mostUnwrittenBytes / 2;
    }();
    encodeChunk(chunk, hurried ? Packing::Plain : Packing::Compressed, m_cells.clear());
    m_log->put(table, key, m_cells.bytes());
}

void RecordingWriter::addChunk(Chunk chunk, std::vector<OverviewPoint> overview, const ClockLeap& leap)
{
    const std::size_t bytes = chunk.bytes();
    enqueue(bytes, [this, chunk = std::move(chunk), overview = std::move(overview), leap] {
        m_cells.clear().count(m_progress.updates);
        m_cells.integer(toStored(chunk.steps.front().position)).integer(toStored(chunk.steps.back().position));
        m_cells.count(m_keyframe.chunk).count(m_keyframe.firstPart).count(m_keyframe.parts);
        m_cells.array(overview, Packing::CompressedByPlanes).count(m_alertsInChunks);
        m_outputs.add(chunk.outputNames);
        if (leap.to > leap.from || !m_outputs.names.empty()) {
            m_cells.integer(toStored(leap.from)).integer(toStored(leap.to));
        }
        if (!m_outputs.names.empty()) {
            addOutputNames(m_outputs.names, m_cells.count(m_outputs.ofFirst));
        }
        m_log->put(RecordedTable::ChunkIndex, m_progress.chunks, m_cells.bytes());
        writeSteps(RecordedTable::Chunks, m_progress.chunks++, chunk);
        m_progress.updates += chunk.updates();
        m_alertsInChunks += chunk.count(StepKind::Alert);
    });
}

void RecordingWriter::addKeyframePart(Chunk part)
{
    const std::size_t bytes = part.bytes();
    enqueue(bytes, [this, part = std::move(part)] {
        if (m_keyframe.chunk != m_progress.chunks) {
            m_keyframe = {m_progress.chunks, m_keyframeParts, 0};
        }
        writeSteps(RecordedTable::Keyframes, m_keyframeParts++, part);
        ++m_keyframe.parts;
    });
}

std::uint32_t RecordingWriter::addAlert(const Alert& alert)
{
    const std::string line = toJson(alert);
    enqueue(line.size(),
            [this, id = m_alerts, line] { m_log->put(RecordedTable::Alerts, id, m_cells.clear().text(line).bytes()); });
    return m_alerts++;
}

std::uint32_t RecordingWriter::addAnalysisState(AnalysisState analysis)
{
    const std::size_t bytes = analysis.state.size();
    enqueue(bytes, [this, id = m_analysisStates, analysis = std::move(analysis)] {
        m_cells.clear().text(fmt::format("{}", fmt::join(analysis.keys, "\n")));
        m_log->put(RecordedTable::AnalysisStates, id, m_cells.array(analysis.state, Packing::Compressed).bytes());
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
        m_cells.clear().real(s.startSeconds).real(s.endSeconds).count(s.latency.count);
        m_cells.real(s.latency.p50Us).real(s.latency.p99Us).real(s.latency.maxUs);
        m_cells.array(bins, Packing::CompressedByPlanes);
        for (const double stageUs : s.stageUs) {
            m_cells.real(stageUs);
        }
        m_cells.count(s.memory.ownBytes).count(s.memory.usedBytes).count(s.memory.totalBytes);
        m_log->put(RecordedTable::Timings, m_progress.timings++, m_cells.bytes());
        if (std::ranges::count_if(s.slowest, [this](const SlowUpdate& slow) { return addIfSlow(m_slowest, slow); }) >
            0) {
            writeSlowest();
        }
    });
}

void RecordingWriter::writeSlowest()
{
    m_progress.slowest = 0;
    for (const SlowUpdate& slow : m_slowest) {
        m_cells.clear().real(slow.latencyUs).real(slow.seconds).integer(toStored(slow.time));
        m_log->put(RecordedTable::Slowest, m_progress.slowest++,
                   m_cells.text(slow.station).count(slow.readings).bytes());
    }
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

std::string RecordingWriter::whyLost()
{
    if (m_countsNames && !hasName(m_file.get())) {
        return "the file was deleted";
    }
    struct stat file = {};
    const bool shrunk = fstat(fileno(m_file.get()), &file) == 0 && std::cmp_less(file.st_size, m_committedBytes);
    return shrunk || !m_log->stillHasFirstBlock() ? "the file was emptied or overwritten" : "";
}

void RecordingWriter::checkNotLost()
{
    if (const std::string cause = whyLost(); !cause.empty()) {
        throw LostFile(cause);
    }
}

void RecordingWriter::commit()
{
    checkNotLost(); // A commit would write into whatever has taken the recording's place.
    const RecordingProgress& p = m_progress;
    m_cells.clear().count(p.updates).count(p.settings).count(p.chunks).count(p.timings).count(p.slowest);
    m_log->commit(m_cells.integer(p.closed ? 1 : 0).bytes(), p.closed);
    m_committedBytes = m_log->fileBytes();
    checkNotLost();

    const std::scoped_lock lock(m_mutex);
    m_status = {p.updates, m_committedBytes, m_status.commits + 1, {}};
    m_uncommitted.erase(m_uncommitted.begin(), m_uncommitted.begin() + static_cast<std::ptrdiff_t>(m_transactionJobs));
    m_transactionJobs = 0;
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
    // A small file also commits by size, so that a full disk costs at most a third of what would have fitted.
    if (m_log->hasGrownByHalf()) {
        m_commitDue = Instant::min();
    }

    const std::scoped_lock lock(m_mutex);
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
    beginThread("recorder");
    std::string error;
    std::string loss;
    try {
        writeUntilClosed();
        m_progress.closed = true;
        commit();
    } catch (const LostFile& failure) {
        loss = failure.what();
    } catch (const std::exception& failure) {
        error = failure.what();
        loss = whyLost(); // SQLite may have been the first to meet it.
    }
    m_log.reset(); // This rolls back what was not committed.
    {
        const std::scoped_lock lock(m_mutex);
        m_status.error = error;
        if (!loss.empty()) {
            m_status = {.error = loss};
        }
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
