#include "engine/net/background_call.h"

#include <atomic>
#include <thread>

namespace tidemark {
namespace {

std::atomic<int> running = 0;

} // namespace

void startDetached(std::function<void()> work)
{
    ++running;
    std::thread([work = std::move(work)]() mutable {
        work();
        work = nullptr;
        --running;
    }).detach();
}

bool backgroundCallsAreRunning()
{
    return running > 0;
}

} // namespace tidemark
