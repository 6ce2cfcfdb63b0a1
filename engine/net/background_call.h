#pragma once

#include "engine/net/waiting.h"

#include <future>
#include <optional>
#include <utility>

namespace tidemark {

void startDetached(std::function<void()> work);

/// If so, the process must end without running the exit handlers of the libraries that they are in.
bool backgroundCallsAreRunning();

/// Makes a call that cannot be interrupted, such as a name lookup, on a thread that nobody has to wait for.
/// So `call` must own all that it uses.
template <class Call>
std::future<std::invoke_result_t<Call>> startBackgroundCall(Call call)
{
    auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Call>()>>(
        [kept = std::optional(std::move(call))]() mutable {
            // The future keeps the task alive, and should not keep what the call owns.
            return (*std::exchange(kept, std::nullopt))();
        });
    auto answer = task->get_future();
    startDetached([task = std::move(task)] { (*task)(); });
    return answer;
}

template <class Call>
std::invoke_result_t<Call> runBackgroundCall(Call call, const Stop& stop)
{
    auto answer = startBackgroundCall(std::move(call));
    while (answer.wait_for(pollInterval) != std::future_status::ready) {
        throwIfStopped(stop);
    }
    return answer.get();
}

} // namespace tidemark
