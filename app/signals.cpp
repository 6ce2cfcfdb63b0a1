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

/// A signal handler may call this. It is never 0.
std::int64_t monotonicMs()
{
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
}

extern "C" void onSignal(int number)
{
    const std::int64_t nowMs = monotonicMs();
    // timeout(1) signals its child and then its whole group: two signals so close together are one request.
    constexpr std::int64_t sameRequestMs = 200;
    if (std::int64_t first = 0;
        !firstSignalMs.compare_exchange_strong(first, nowMs) && nowMs - first > sameRequestMs && number != SIGHUP) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
}

std::atomic<bool> reloadIsRequested = false;

extern "C" void onReloadSignal(int /*number*/)
{
    reloadIsRequested = true;
}

void maskSignals(int how)
{
    sigset_t caught;
    sigemptyset(&caught);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        sigaddset(&caught, number);
    }
    pthread_sigmask(how, &caught, nullptr);
}

} // namespace

void catchSignals()
{
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, onSignal);
    }
    // A terminal that is closed must not cost the end of the recording, unless nohup(1) has said to go on.
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        std::signal(SIGHUP, onSignal);
    }
}

void catchSignalsOfAService()
{
    catchSignals();
    std::signal(SIGHUP, onReloadSignal);
    maskSignals(SIG_UNBLOCK);
}

bool takeReloadRequest()
{
    return reloadIsRequested.exchange(false);
}

void holdSignals()
{
    maskSignals(SIG_BLOCK);
}

bool interrupted()
{
    return firstSignalMs != 0;
}

std::chrono::milliseconds timeSinceSignal()
{
    return std::chrono::milliseconds(interrupted() ? monotonicMs() - firstSignalMs : 0);
}

} // namespace tidemark
