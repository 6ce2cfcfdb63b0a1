#include "engine/recording/recording_writer.h"

#include "engine/core/begin_thread.h"
#include "engine/formats/wire/alert_json.h"
#include "engine/recording/recording_file.h"

#include <fmt/format.h>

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

} // namespace

RecordingWriter::RecordingWriter(const std::string& path, bool replace, const RecordingSettings& settings,
                                 const Clock& clock)
    : m_clock(clock), m_queue([this](const std::vector<Job>& /*pending*/) { return diskIsBehind(); }, clock)
{
    try {
        m_target = std::make_unique<RecordingFile>(path, replace);
        m_rows.emplace(*m_target, RowCounts(), OutputsSoFar()).putSettings(0, settings);
        commit();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("cannot record to {}: {}", path, error.what()));
    }
    m_thread = std::thread(&RecordingWriter::run, this);
}

RecordingWriter::RecordingWriter(std::unique_ptr<RowTarget> target, const RowCounts& counts, OutputsSoFar outputs,
                                 const Clock& clock)
    : m_clock(clock), m_alerts(static_cast<std::uint32_t>(counts.alerts)),
      m_analysisStates(static_cast<std::uint32_t>(counts.analysisStates)), m_target(std::move(target)),
      m_rows(std::in_place, *m_target, counts, std::move(outputs)), m_commitsAnywhere(m_target->commitsAnywhere()),
      m_queue([this](const std::vector<Job>& /*pending*/) { return diskIsBehind(); }, clock),
      m_thread(&RecordingWriter::run, this)
{
}

void RecordingWriter::putSettings(std::uint64_t number, const RecordingSettings& settings)
{
    post([number, settings](RecordingRows& rows) { rows.putSettings(number, settings); });
}

/// Compression gives way before it would hold up the engine, except for sliding windows, which would fill the disk.
Packing RecordingWriter::packingOf(const Chunk& chunk) const
{
    const std::scoped_lock lock(m_mutex);
    return !chunk.hasWindows && m_unwrittenBytes > mostUnwrittenBytes / 2 ? Packing::Plain : Packing::Compressed;
}

void RecordingWriter::addChunk(Chunk chunk, std::vector<OverviewPoint> overview, const ClockLeap& leap)
{
    const std::size_t bytes = chunk.bytes();
    enqueue({[this, chunk = std::move(chunk), overview = std::move(overview), leap](RecordingRows& rows) {
                 rows.addChunk(chunk, overview, leap, packingOf(chunk));
             },
             bytes});
}

void RecordingWriter::addKeyframePart(Chunk part)
{
    const std::size_t bytes = part.bytes();
    enqueue(
        {[this, part = std::move(part)](RecordingRows& rows) { rows.addKeyframePart(part, packingOf(part)); }, bytes});
}

std::uint32_t RecordingWriter::addAlert(const Alert& alert)
{
    const std::string line = toJson(alert);
    enqueue({[line](RecordingRows& rows) { rows.addAlert(line); }, line.size()});
    return m_alerts++;
}

std::uint32_t RecordingWriter::addAnalysisState(AnalysisState analysis)
{
    const std::size_t bytes = analysis.state.size();
    enqueue({[analysis = std::move(analysis)](RecordingRows& rows) { rows.addAnalysisState(analysis); }, bytes});
    return m_analysisStates++;
}

void RecordingWriter::addTiming(TimingSample sample)
{
    post([sample = std::move(sample)](RecordingRows& rows) { rows.addTiming(sample); });
}

void RecordingWriter::enqueue(Job job)
{
    m_queue.push([&](std::vector<Job>& pending) {
        const Job& added = pending.emplace_back(std::move(job));
        const std::scoped_lock lock(m_mutex);
        m_unwrittenBytes += added.bytes;
        if (isTimed(added)) {
            m_uncommitted.push_back(m_clock.now());
        }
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
    const std::uint64_t bytes = m_target->commit(m_rows->counts());

    const std::scoped_lock lock(m_mutex);
    m_status = {m_rows->counts().progress.updates, bytes, m_status.commits + 1, {}};
    m_uncommitted.erase(m_uncommitted.begin(), m_uncommitted.begin() + static_cast<std::ptrdiff_t>(m_transactionJobs));
    m_transactionJobs = 0;
    m_commitDue = Instant::max();
    m_queue.notifyProducer();
}

void RecordingWriter::runJob(Job job)
{
    if (m_commitsAnywhere) {
        m_commitDue = std::min(m_commitDue, m_clock.now() + commitInterval);
    }
    job.write(*m_rows);
    job.write = {}; // This frees the job's data before the engine may queue more.
    m_transactionJobs += isTimed(job) ? 1 : 0;
    if (job.commits) {
        commit();
    } else {
        m_target->startWriting();
    }
    // A small file also commits by size, so that a full disk costs at most a third of what would have fitted.
    if (m_target->hasGrownByHalf()) {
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
        if (m_commitsAnywhere) {
            m_rows->markClosed();
            commit();
        }
    } catch (const LostFile& failure) {
        loss = failure.what();
    } catch (const std::exception& failure) {
        error = failure.what();
        loss = m_target->whyLost(); // SQLite may have been the first to meet it.
    }
    m_rows.reset();
    m_target.reset();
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
