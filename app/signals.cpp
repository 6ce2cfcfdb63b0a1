#include "app/signals.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

namespace tidemark {
namespace {

/// When the first signal came, on the monotonic clock, or 0 if none has.
std::atomic<std::int64_t> firstSignalMs = 0;

extern "C" void onSignal(int number)
{
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const std::int64_t nowMs = now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
    // timeout(1) signals its child and then its whole group: two signals so close together are one request.
    constexpr std::int64_t sameRequestMs = 200;
    if (std::int64_t first = 0; !firstSignalMs.compare_exchange_strong(first, nowMs) && nowMs - first > sameRequestMs) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
}

} // namespace

void catchSignals()
{
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, onSignal);
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted()
{
    return firstSignalMs != 0;
}

} // namespace tidemark
