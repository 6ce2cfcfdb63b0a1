#include "app/stall_limits.h"

#include "app/signals.h"

#include <atomic>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr Duration longestStall = 5s;
constexpr Duration longestStallAfterSignal = 1s;
constexpr Duration backlogTimeAfterSignal = 3s;

std::atomic<Instant> timeLimit = Instant::max();

} // namespace

Instant startTimeLimit(std::optional<Duration> stopAfter)
{
    return timeLimit = deadlineAfter(stopAfter);
}

bool givesUpOnStandardOutput(Duration stalled)
{
    return (interrupted() || WallClock::now() >= timeLimit.load()) && givesUpOnFile(stalled);
}

bool givesUpOnFile(Duration stalled)
{
    return stalled >= (interrupted() ? longestStallAfterSignal : longestStall);
}

bool givesUpOnBacklog()
{
    return timeSinceSignal() >= backlogTimeAfterSignal;
}

} // namespace tidemark
