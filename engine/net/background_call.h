#pragma once

#include "engine/net/waiting.h"

#include <future>
#include <optional>
#include <utility>

namespace tidemark {

void startDetached(std::function<void()> work);

/// While a call is running, the process must end without running exit handlers, which would destroy what it uses.
bool backgroundCallsAreRunning();

/// Makes a call that cannot be interrupted, such as a name lookup, on a detached thread. The call may outlive its
/// caller, so it must own all that it uses.
template <class Call>
std::future<std::invoke_result_t<Call>> startBackgroundCall(Call call)
{
    auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Call>()>>(
        [kept = std::optional(std::move(call))]() mutable {
            // The future keeps the task alive, so what the call owns is released here, as soon as it returns.
            return (*std::exchange(kept, std::nullopt))();
        });
    auto answer = task->get_future();
    startDetached([task = std::move(task)] { (*task)(); });
    return answer;
}

/// Waits for the call's result. If a stop is requested first, it throws Stopped and leaves the call running.
template <class Call>
std::invoke_result_t<Call> runBackgroundCall(Call call, const StopCheck& stop)
{
    auto answer = startBackgroundCall(std::move(call));
    while (answer.wait_for(pollInterval) != std::future_status::ready) {
        throwIfStopped(stop);
    }
    return answer.get();
}

} // namespace tidemark
