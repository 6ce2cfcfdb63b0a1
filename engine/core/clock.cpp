#include "engine/core/clock.h"

#include "engine/core/wake_signal.h"

#include <sys/prctl.h>

namespace tidemark {
namespace {

class SystemClock final : public Clock {
public:
    Instant now() const override { return WallClock::now(); }
    Time utcNow() const override { return std::chrono::system_clock::now(); }
    void waitUntil(WakeSignal& signal, Instant deadline) const override { signal.waitUntil(deadline); }
};

} // namespace

const Clock& systemClock()
{
    static const SystemClock clock;
    return clock;
}

void wakeThisThreadOnTime()
{
    prctl(PR_SET_TIMERSLACK, 1UL);
}

} // namespace tidemark
