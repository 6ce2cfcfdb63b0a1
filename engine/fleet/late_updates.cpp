#include "engine/fleet/late_updates.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tidemark {
namespace {

constexpr int updatesToFollow = 3;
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

} // namespace

LateUpdates::Sender::Sender(std::string_view name) : m_nameHash(std::hash<std::string_view>()(name) | 1U) {}

Order LateUpdates::judge(Sender& sender, Time time, std::uint64_t content, Time arrival)
{
    const std::uint64_t fingerprint =
        mixed(sender.m_nameHash ^ static_cast<std::uint64_t>(time.time_since_epoch().count()), content);
    const Duration gap = elapsed(sender.m_last, time);
    const bool older = time < sender.m_last;
    if (older && !hasSteppedBack(sender, time, fingerprint, arrival)) {
        return Order::Late;
    }
    // After a step back, a repeat from before the step is not older. It leaps ahead, or follows other repeats.
    if (!older && sender.m_last < sender.m_latest && time <= sender.m_latest &&
        (gap / 10 > sender.m_lastGap || (sender.m_older && sender.m_older->repeats > 0)) &&
        wasApplied(sender, fingerprint)) {
        return Order::Late;
    }
    if (sender.m_firstFingerprint == 0) {
        sender.m_firstFingerprint = fingerprint;
    } else {
        m_applied.add(fingerprint);
    }
    if (gap / 3 > sender.m_lastGap && time >= arrival - clockTolerance && time <= arrival + clockTolerance) {
        sender.m_outage = {sender.m_last, time};
    }
    sender.m_lastGap = older ? elapsed(sender.m_older->times.first, time) : gap;
    sender.m_last = time;
    sender.m_earliest = std::min(sender.m_earliest, time);
    sender.m_latest = std::max(sender.m_latest, time);
    sender.m_older.reset();
    return older ? Order::SteppedBack : Order::Undecided;
}

bool LateUpdates::wasApplied(const Sender& sender, std::uint64_t fingerprint)
{
    return fingerprint == sender.m_firstFingerprint || m_applied.contains(fingerprint);
}

bool LateUpdates::hasSteppedBack(Sender& sender, Time time, std::uint64_t fingerprint, Time arrival)
{
    if (!sender.m_older) {
        sender.m_older = std::make_unique<OlderUpdates>();
    }
    OlderUpdates& older = *sender.m_older;
    if (wasApplied(sender, fingerprint)) {
        older.repeats = std::min(older.repeats + 1, repeatsOfABacklog);
        return false;
    }
    if (std::exchange(older.lastFingerprint, fingerprint) == fingerprint && older.newInARow > 0) {
        return false;
    }
    if (older.newInARow == 0 || time < older.times.last) {
        older.newInARow = 0;
        older.times.first = time;
        older.firstArrival = arrival;
    }
    older.times.last = time;
    older.newInARow = std::min(older.newInARow + 1, updatesToFollow);

    // A backlog can hold reports that never came before, or whose fingerprints are gone. It gives itself away by coming
    // much faster than it was made.
    const bool wasMissed = time > sender.m_outage.first && time < sender.m_outage.last;
    const bool mayBeBacklog =
        time >= sender.m_earliest && (older.repeats == repeatsOfABacklog || wasMissed || !m_applied.isComplete());
    const bool inABurst = elapsed(older.times.first, time) / 2 > elapsed(older.firstArrival, arrival);
    return older.newInARow == updatesToFollow && !(mayBeBacklog && inABurst);
}

} // namespace tidemark
