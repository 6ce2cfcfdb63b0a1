#include "engine/recording/store/store_recorder.h"

#include "engine/core/precision.h"
#include "engine/core/timing/rough_duration.h"

#include <fmt/format.h>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Each commit writes a page, so a quiet stream gets as few as keep the loss in a crash under a second. The engine asks
/// every 200 ms, so they are 800 ms apart.
constexpr Duration quietCommitGap = 750ms;
/// So much is worth a commit at once, which leaves a busy disk more time for it.
constexpr std::uint64_t bytesWorthACommit = std::uint64_t{256} << 10;
/// An idle store still says now and then that the engine was running.
constexpr Duration idleCommitGap = 1min;

} // namespace

StoreRecorder::StoreRecorder(StoreLock lock, KeepLimit limit, Contents contents, const Fleets& fleets, double seconds,
                             std::function<AnalysisState()> saveAnalysis, const Clock& clock)
    : m_lock(std::move(lock)), m_limit(limit), m_outputs(std::move(contents.outputs)),
      m_saveAnalysis(std::move(saveAnalysis)), m_clock(clock)
{
    const StoreCommit& last = contents.onDisk.last;
    const Duration down = last.written == Time() ? 0s : std::max<Duration>(elapsed(last.written, clock.utcNow()), 0s);
    m_seconds = last.seconds + toSeconds(down);
    m_secondsBefore = m_seconds - seconds;
    if (!contents.onDisk.segments.empty()) { // After a kill, what this run builds on may not be on the disk yet.
        syncToDisk(segmentPath(m_lock.folder(), contents.onDisk.segments.back().number));
    }
    m_written->onDisk = std::move(contents.onDisk);
    startRecorder(fleets, contents.settings, contents.hasTheFleets);
}

void StoreRecorder::startRecorder(const Fleets& fleets, const RecordingSettings& settings, bool hasTheFleets)
{
    m_recorder.reset();
    const StoreOnDisk& onDisk = m_written->onDisk;
    const StoreCommit last = onDisk.last;
    auto series = std::make_unique<SegmentSeries>(m_lock.folder(), m_limit, onDisk,
                                                  [written = m_written](const StoreOnDisk& now) {
                                                      const std::scoped_lock lock(written->mutex);
                                                      written->onDisk = now;
                                                  });
    m_series = series.get();
    m_notes.reset();
    m_updatesBeforeRecorder = last.counts.progress.updates;
    m_bytesAtCommit = m_updatesAtCommit = m_bytesBeforeSegment = 0;
    m_commitsBeforeSegment = m_commits;
    m_ageBeforeSegment = last.timeline.age;
    m_recorder = std::make_unique<Recorder>(
        std::make_unique<RecordingWriter>(std::move(series), last.counts, m_outputs, m_clock),
        Recorder::Continuation{last.timeline, last.counts.progress, settings, hasTheFleets, m_limit.segmentBytes(),
                               m_limit.longestJump()},
        fleets, m_saveAnalysis, m_clock);
}

// Timings.

void StoreRecorder::sampled(TimingSample sample)
{
    sample.startSeconds += m_secondsBefore;
    sample.endSeconds += m_secondsBefore;
    for (SlowUpdate& slow : sample.slowest) {
        slow.seconds += m_secondsBefore;
    }
    m_seconds = sample.endSeconds;
    m_timings.push_back(std::move(sample));

    // Five a second would take more room than a quiet stream's updates. So they grow longer, up to ten seconds.
    const double wanted = std::min(toSeconds(m_clock.now() - m_started) / 20, 10.0);
    const bool hasUpdates =
        std::ranges::any_of(m_timings, [](const TimingSample& one) { return one.latency.count > 0; });
    if (m_seconds - m_timings.front().startSeconds >= (hasUpdates ? wanted : 6 * wanted)) {
        addTimings();
    }
}

void StoreRecorder::addTimings()
{
    if (!m_timings.empty()) {
        m_recorder->writer().addTiming(merged(m_timings));
        m_timings.clear();
    }
}

// Commits.

bool StoreRecorder::commitIsDue(bool hasNews) const
{
    const Duration since = m_clock.now() - m_lastCommit;
    const std::uint64_t bytes = m_recorder->bytes() - m_bytesAtCommit;
    const bool hasChanged = hasNews || bytes > 0 || m_receiptWaits || !m_error.empty() || !m_lock.isInPlace();
    // They come sooner at first, so that even a run that is soon killed gets somewhere.
    const Duration gap = std::min(quietCommitGap, (m_clock.now() - m_started) / 4);
    return bytes >= bytesWorthACommit || since >= (hasChanged ? gap : idleCommitGap) ||
           (m_error.empty() && !m_recorder->writer().status().error.empty());
}

void StoreRecorder::requestCommit(const EngineData& data, bool isLast)
{
    const std::uint64_t updates = m_recorder->updates();
    m_recorder->flush(std::exchange(m_updatesAtCommit, updates) != updates);
    m_bytesAtCommit = m_recorder->bytes();
    m_lastCommit = m_clock.now();
    m_receiptWaits = false;

    RecordingWriter& writer = m_recorder->writer();
    if (m_notes != data.notes) {
        m_notes = data.notes;
        writer.post([series = m_series, notes = data.notes](RecordingRows&) { series->setNotes(notes); });
    }
    const StoreCommit commit{.counts = {},
                             .written = m_clock.utcNow(),
                             .seconds = m_seconds,
                             .timeline = m_recorder->timeline(),
                             .bookmarks = data.bookmarks};
    writer.commitAfter([series = m_series, commit, isLast](RecordingRows& rows) {
        if (isLast) {
            rows.markClosed();
        }
        series->describeNextCommit(commit);
    });

    const std::uint64_t number = ++m_commits;
    writer.post([written = m_written, number, isFirst = number == m_commitsBeforeSegment + 1,
                 recorded = m_bytesAtCommit - m_bytesBeforeSegment](RecordingRows&) {
        const std::scoped_lock lock(written->mutex);
        const std::uint64_t bytes = written->onDisk.segments.back().bytes;
        written->commit = number;
        written->firstBytes = isFirst ? bytes : written->firstBytes;
        written->ratio = recorded >= bytesWorthACommit / 16 ? static_cast<double>(bytes) / static_cast<double>(recorded)
                                                            : written->ratio;
    });
}

std::optional<Alert> StoreRecorder::commit(const EngineData& data, const Fleets* fleets)
{
    std::optional<Alert> alert = followFailure(fleets);
    const bool hasNewSteps = m_recorder->bytes() > m_bytesAtCommit;
    const bool endsSegment = fleets != nullptr && m_recorder->timeline().position &&
                             (segmentIsFull() || segmentHasGrown() || (hasNewSteps && segmentIsOld()));
    requestCommit(data, false);
    if (endsSegment && m_error.empty()) {
        startSegment(*fleets);
    }
    return alert;
}

void StoreRecorder::close(const EngineData& data, const Fleets* fleets)
{
    m_nextTry = {};
    followFailure(fleets);
    // Keyframes are rare where the state is large, and the next start would play all that came after the last.
    if (constexpr std::uint64_t slowToPlay = std::uint64_t{16} << 20;
        fleets != nullptr && m_recorder->bytesSinceKeyframe() > slowToPlay) {
        m_recorder->addStartOfSegment(*fleets);
    }
    addTimings();
    requestCommit(data, true);
    m_recorder->writer().post([series = m_series](RecordingRows&) { series->endSegment(); });
    m_recorder->close();
    followFailure(nullptr);
}

Receipt StoreRecorder::receipt() const
{
    m_receiptWaits = true;
    return [written = m_written, wanted = m_commits + 1] {
        const std::scoped_lock lock(written->mutex);
        return written->commit >= wanted || written->isFailing ? Delivery::Arrived : Delivery::OnItsWay;
    };
}

// Segments.

/// The writer can be far behind, so this goes by what it has been given.
bool StoreRecorder::segmentIsFull() const
{
    if (!m_recorder->keyframeIsDue()) {
        return false;
    }
    const std::scoped_lock lock(m_written->mutex);
    const double bytes = static_cast<double>(m_recorder->bytes() - m_bytesBeforeSegment) * m_written->ratio;
    return bytes >= static_cast<double>(m_limit.segmentBytes()) || segmentIsOld();
}

/// Each segment begins with the whole state. Where that is larger than what follows it, they are fewer.
bool StoreRecorder::segmentIsOld() const
{
    const bool outweighsState = m_recorder->bytes() - m_bytesBeforeSegment >= m_recorder->stateBytes();
    return m_limit.age && m_recorder->timeline().age - m_ageBeforeSegment > *m_limit.age / (outweighsState ? 16 : 2);
}

/// On a quiet stream the commits and the timings take more room than the steps, which alone make keyframes due.
bool StoreRecorder::segmentHasGrown() const
{
    const std::scoped_lock lock(m_written->mutex);
    return m_written->commit > m_commitsBeforeSegment &&
           m_written->onDisk.segments.back().bytes >= std::max(m_limit.segmentBytes(), 4 * m_written->firstBytes);
}

void StoreRecorder::startSegment(const Fleets& fleets)
{
    m_recorder->writer().post([series = m_series](RecordingRows& rows) {
        series->endSegment();
        rows.startSegment();
    });
    m_commitsBeforeSegment = m_commits;
    m_bytesBeforeSegment = m_recorder->bytes();
    m_ageBeforeSegment = m_recorder->timeline().age;
    m_recorder->addStartOfSegment(fleets);
}

// Failure.

std::uint64_t StoreRecorder::unstoredUpdates() const
{
    const std::scoped_lock lock(m_written->mutex);
    return m_updatesBeforeRecorder + m_recorder->updates() - m_written->onDisk.last.counts.progress.updates;
}

Alert StoreRecorder::alertOf(const std::string& message) const
{
    const TimelineEnd timeline = m_recorder->timeline();
    const Alert::Case found{timeline.dataClock.value_or(m_clock.utcNow()),
                            {},
                            roundedToFloat(toSeconds(m_clock.now() - m_failingSince)),
                            9};
    return {std::string(storeCause), false, message, {found}, {}, true};
}

/// The recording goes on in a new segment, from the last commit that is on the disk.
std::optional<Alert> StoreRecorder::followFailure(const Fleets* fleets)
{
    const std::string error = m_recorder->writer().status().error;
    const Instant now = m_clock.now();
    std::unique_lock lock(m_written->mutex);
    if (error.empty()) {
        if (m_error.empty() || m_written->commit <= m_commitsBeforeSegment) {
            return std::nullopt;
        }
        m_error.clear();
        m_written->isFailing = false;
        const std::uint64_t lost = m_lost - std::exchange(m_lostBeforeFailure, m_lost);
        return alertOf(fmt::format("the store {} is written again after {}; updates not stored meanwhile: {}",
                                   m_lock.folder(), roughly(now - m_failingSince), lost));
    }
    m_written->isFailing = true;
    lock.unlock();

    if (std::exchange(m_error, error).empty()) {
        m_failingSince = now;
        m_nextTry = now + 1s;
        return alertOf(fmt::format("cannot write the store {}: {}; monitoring goes on, and it is tried again",
                                   m_lock.folder(), error));
    }
    if (fleets == nullptr || now < m_nextTry) {
        return std::nullopt;
    }
    m_nextTry = now + std::clamp<Duration>((now - m_failingSince) / 4, 1s, 1min); // Each try saves the whole state.
    try {
        m_lock.renew();
    } catch (const std::runtime_error& refusal) {
        m_error = refusal.what();
        return std::nullopt;
    }
    m_lost += unstoredUpdates();
    lock.lock();
    std::erase_if(m_written->onDisk.segments, [this](const SegmentInfo& segment) {
        std::error_code unknown;
        return !exists(segmentPath(m_lock.folder(), segment.number), unknown) && !unknown;
    });
    lock.unlock();
    startRecorder(*fleets, RecordingSettings(m_recorder->settings()), false);
    return std::nullopt;
}

StoreStatus StoreRecorder::status() const
{
    const std::uint64_t lost = m_lost + (m_recorder->writer().status().error.empty() ? 0 : unstoredUpdates());
    const std::scoped_lock lock(m_written->mutex);
    const StoreOnDisk& onDisk = m_written->onDisk;
    return {m_lock.folder(), onDisk.last.counts.progress.updates, onDisk.bytes(), onDisk.segments.size(), lost,
            m_error};
}

} // namespace tidemark
