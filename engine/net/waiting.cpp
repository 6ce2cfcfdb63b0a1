#include "engine/net/waiting.h"

#include "engine/net/link_error.h"

#include <algorithm>
#include <thread>

namespace tidemark {

void throwIfStopped(const StopCheck& stop)
{
    if (stop()) {
        throw Stopped();
    }
}

void sleepFor(Duration length, const StopCheck& stop)
{
    const auto start = std::chrono::steady_clock::now();
    throwIfStopped(stop);
    for (Duration left = length; left > Duration(); left = length - (std::chrono::steady_clock::now() - start)) {
        std::this_thread::sleep_for(std::min<Duration>(left, pollInterval));
        throwIfStopped(stop);
    }
}

Duration Backoff::next()
{
    m_last = std::min(std::max<Duration>(2 * m_last, std::chrono::milliseconds(100)), m_longest);
    return m_last;
}

} // namespace tidemark
