#include "engine/core/timing/idle_wait.h"

#include "engine/core/wake_signal.h"

#include <sched.h>

#include <algorithm>

namespace tidemark {
namespace {

/// Added to each end of the window, since a few pauses do not show all of their spread.
constexpr std::chrono::microseconds pollMargin{30};
constexpr std::chrono::microseconds longestOversleep{200};

bool hasSeveralCores()
{
    cpu_set_t cores{};
    return sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) > 1;
}

class AwaitedSignal final : public Awaited {
public:
    AwaitedSignal(WakeSignal& signal, const Clock& clock) : m_signal(signal), m_clock(clock) {}

    void sleepUntil(Instant deadline) override { m_clock.waitUntil(m_signal, deadline); }
    bool pollFor(Duration length) override { return m_signal.pollFor(length); }

private:
    WakeSignal& m_signal;
    const Clock& m_clock;
};

} // namespace

std::optional<IdleWait::Window> IdleWait::likelyEnd(std::array<Duration, pausesKept> pauses)
{
    std::ranges::sort(pauses);
    std::optional<Window> best;
    std::size_t mostWithin = pausesKept / 2 - 1;
    for (std::size_t first = 0, last = 0; last < pausesKept; ++last) {
        while (pauses[last] - pauses[first] > widestSpread) {
            ++first;
        }
        if (last - first + 1 > mostWithin) {
            mostWithin = last - first + 1;
            best = Window{pauses[first], pauses[last]};
        }
    }
    return best;
}

IdleWait::IdleWait(const Clock& clock, std::function<void()> primeCaches)
    : m_clock(clock), m_primeCaches(std::move(primeCaches)), m_mayPoll(hasSeveralCores())
{
    wakeThisThreadOnTime();
}

void IdleWait::waitUntil(WakeSignal& signal, Instant deadline)
{
    AwaitedSignal awaited(signal, m_clock);
    waitUntil(awaited, deadline);
}

void IdleWait::waitUntil(Awaited& awaited, Instant deadline)
{
    const Instant now = m_clock.now();
    if (!m_pausedAt) {
        startPause(now);
    }
    if (now < m_pollFrom && m_pollFrom < deadline) {
        awaited.sleepUntil(m_pollFrom);
        if (m_clock.now() >= m_pollFrom) {
            if (m_primeCaches) {
                m_primeCaches();
            }
            m_oversleep += (std::min<Duration>(m_clock.now() - m_pollFrom, longestOversleep) - m_oversleep) / 8;
        }
    } else if (now < m_pollFrom || now >= m_pollTo) {
        awaited.sleepUntil(deadline);
    } else if (!awaited.pollFor(m_pollTo - now)) {
        m_pollTo = {};
    }
    m_wokeAt = m_clock.now();
}

void IdleWait::startPause(Instant now)
{
    m_pausedAt = now;
    const std::optional<Window> end = m_mayPoll && m_pauseCount >= pausesKept ? likelyEnd(m_pauses) : std::nullopt;
    m_pollFrom = end ? now + end->from - pollMargin - m_oversleep : Instant();
    m_pollTo = end ? now + end->to + pollMargin : Instant();
}

void IdleWait::noteBatch()
{
    if (m_pausedAt) {
        m_pauses[m_pauseCount++ % pausesKept] = m_wokeAt - *m_pausedAt;
        m_pausedAt.reset();
    }
}

} // namespace tidemark
