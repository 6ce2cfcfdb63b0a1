#include "engine/fleet/late_updates.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tidemark {
namespace {

/// One repeat can be chance, when a counter has restarted and a reading is as it was.
constexpr int repeatsOfABacklog = 2;

/// Every bit of the result depends on every bit of both numbers.
std::uint64_t mixed(std::uint64_t a, std::uint64_t b)
{
    constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
    std::uint64_t bits = (a * odd) ^ b;
    bits = (bits ^ (bits >> 32)) * odd;
    bits = (bits ^ (bits >> 29)) * odd;
    return bits ^ (bits >> 32);
}

/// Whether updates have come at over twice the pace at which they were made.
bool isBurst(TimeSpan times, TimeSpan arrivals)
{
    return elapsed(times.first, times.last) / 2 > elapsed(arrivals.first, arrivals.last);
}

bool liesWithin(Time time, TimeSpan span)
{
    return time > span.first && time < span.last;
}

} // namespace

LateUpdates::Sender::Sender(std::string_view name) : m_nameHash(std::hash<std::string_view>()(name) | 1U) {}

void LateUpdates::Sender::setUnknownPast(Time last)
{
    m_firstFingerprint = 1;
    m_earliest = Time::min();
    m_last = m_latest = m_unknownUpTo = last;
}

void LateUpdates::Sender::followStep(Time time, Time arrival, Readings newestReadings)
{
    m_last = time;
    m_doubt.reset();
    if (time < m_earliest) {
        m_doubt = std::make_unique<DoubtfulStep>(
            DoubtfulStep{time, arrival, m_earliest, {m_beforeStep, ReadingBuffer(newestReadings)}});
    }
}

bool LateUpdates::Sender::disprovesStep(Time time, Time arrival) const
{
    if (!m_doubt || time < m_doubt->repeatsFrom || time > m_doubt->newest.time) {
        return false;
    }
    // After a true step, repeats can come too, but they do not go on from where the station's times are.
    const bool goesOn = elapsed(m_last, time) / 10 <= std::max(m_lastGap, elapsed(m_doubt->time, m_last));
    return goesOn && isBurst({m_doubt->time, time}, {m_doubt->arrival, arrival});
}

LateUpdates::Newest LateUpdates::Sender::undoStep()
{
    Newest newest = std::move(m_doubt->newest);
    m_doubt.reset();
    m_last = newest.time;
    m_hasUndoneStep = true;
    return newest;
}

void LateUpdates::Sender::noteOutage(Time time, Time arrival)
{
    m_outage = {m_last, time};
    m_allOutages = {std::min(m_allOutages.first, m_last), std::max(m_allOutages.last, time)};
    // In old data the gap may be a leap of the clock. When that is set right, the times go on where they would have
    // been without it, whereas a logger starts with the first report that it has missed.
    const bool isRecent = elapsed(time, arrival) < std::max<Duration>(clockTolerance, elapsed(m_last, time) / 10);
    m_backfillStartsBy =
        isRecent || m_lastGap == Duration() ? time : laterBy(laterBy(m_last, m_lastGap), m_lastGap / 2);
}

Order LateUpdates::judge(Sender& sender, Time time, std::uint64_t content, Time arrival, bool catchingUp)
{
    const std::uint64_t fingerprint =
        mixed(sender.m_nameHash ^ static_cast<std::uint64_t>(time.time_since_epoch().count()), content);
    const bool isFirst = sender.m_firstFingerprint == 0;
    if (!isFirst) {
        sender.m_earliest = std::min(sender.m_earliest, sender.m_last);
    }
    const Duration gap = isFirst ? Duration() : elapsed(sender.m_last, time);
    const bool older = time < sender.m_last;
    if (older) {
        sender.m_beforeStep = sender.m_last;
    }
    if (older && !hasSteppedBack(sender, time, fingerprint, arrival, catchingUp)) {
        return Order::Late;
    }
    // After a step back, a repeat from before the step is not older. It leaps ahead, follows other repeats, or
    // comes in a burst that began with the step. Any other is a restarted counter's reading that is as it was.
    if (!older && sender.m_last < sender.m_latest && time <= sender.m_latest &&
        (gap / 10 > sender.m_lastGap || (sender.m_older && sender.m_older->repeats > 0) ||
         sender.disprovesStep(time, arrival)) &&
        wasApplied(sender, fingerprint)) {
        return Order::Late;
    }
    if (sender.m_hasUndoneStep && time == sender.m_last && wasApplied(sender, fingerprint)) {
        return Order::Late;
    }
    sender.m_hasUndoneStep = false;
    if (isFirst) {
        sender.m_firstFingerprint = fingerprint;
    } else {
        m_applied.add(fingerprint);
    }
    if (gap / 3 > sender.m_lastGap && time <= arrival + clockTolerance) {
        sender.noteOutage(time, arrival);
    }
    if (sender.m_doubt && time >= sender.m_doubt->repeatsFrom) {
        sender.m_doubt.reset();
    }
    sender.m_lastGap = older ? elapsed(sender.m_older->times.first, time) : gap;
    sender.m_last = time;
    sender.m_latest = std::max(sender.m_latest, time);
    sender.m_older.reset();
    return older ? Order::SteppedBack : Order::Undecided;
}

bool LateUpdates::wasApplied(const Sender& sender, std::uint64_t fingerprint)
{
    return fingerprint == sender.m_firstFingerprint || m_applied.contains(fingerprint);
}

bool LateUpdates::hasSteppedBack(Sender& sender, Time time, std::uint64_t fingerprint, Time arrival, bool catchingUp)
{
    if (!sender.m_older) {
        sender.m_older = std::make_unique<OlderUpdates>();
    }
    OlderUpdates& older = *sender.m_older;
    if (wasApplied(sender, fingerprint)) {
        older.repeats = std::min(older.repeats + 1, repeatsOfABacklog);
        older.newSinceARepeat = 0;
        return false;
    }
    if (std::exchange(older.lastFingerprint, fingerprint) == fingerprint && older.newInARow > 0) {
        return false;
    }
    const bool inOrder = older.newInARow > 0 && time >= older.times.last;
    if (!inOrder) {
        older.startsInOutage = time > sender.m_outage.first && time <= sender.m_backfillStartsBy;
    }
    // The pace is measured afresh after a pause, or a burst would hide the ordinary updates that follow it.
    const bool endsBurst = older.newInARow == updatesToFollow &&
                           isBurst({older.times.first, time}, {older.arrivals.first, arrival}) &&
                           !isBurst({older.times.last, time}, {older.arrivals.last, arrival});
    if (!inOrder || endsBurst) {
        older.newInARow = 0;
        older.times.first = time;
        older.arrivals.first = arrival;
    }
    older.times.last = time;
    older.arrivals.last = arrival;
    older.newInARow = std::min(older.newInARow + 1, updatesToFollow);
    older.newSinceARepeat = std::min(older.newSinceARepeat + 1, updatesToFollow);
    return older.newInARow == updatesToFollow &&
           !(isBurst(older.times, older.arrivals) && mayBeBacklog(sender, time, catchingUp));
}

/// A backlog can hold reports that never came before, or whose fingerprints are gone.
bool LateUpdates::mayBeBacklog(const Sender& sender, Time time, bool catchingUp) const
{
    const OlderUpdates& older = *sender.m_older;
    const bool fillsOutage = older.startsInOutage && liesWithin(time, sender.m_outage);
    // Among repeats, three reports in a row can have been missed only where the station had a long gap.
    const bool wasLost = older.repeats == repeatsOfABacklog &&
                         (older.newSinceARepeat < updatesToFollow || liesWithin(time, sender.m_allOutages));
    // All that a broker has kept comes in a burst, so there the pace alone says nothing.
    const bool mayBeForgotten = (!m_applied.isComplete() && !catchingUp) || time <= sender.m_unknownUpTo;
    return time >= sender.m_earliest && (fillsOutage || wasLost || mayBeForgotten);
}

} // namespace tidemark
