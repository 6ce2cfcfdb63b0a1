#include "engine/index/cuda/cuda_waits.h"

#include "engine/index/backend.h"

#include <fmt/format.h>

#include <thread>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

void poll(auto work, GpuTimeout timeout, std::source_location where)
{
    for (Deadline patience(timeout); !patience.isDone(work, where);) {
        patience.rest();
    }
}

} // namespace

bool Deadline::isDone(cudaStream_t stream, std::source_location where)
{
    lookAtClock();
    return judge(cudaStreamQuery(stream), where);
}

bool Deadline::isDone(cudaEvent_t event, std::source_location where)
{
    lookAtClock();
    return judge(cudaEventQuery(event), where);
}

void Deadline::rest() const
{
    if (m_waited > 20ms) {
        std::this_thread::sleep_for(200us);
    }
}

/// This comes before the question, so that a host that was held up does not blame the GPU.
void Deadline::lookAtClock()
{
    const WallClock::time_point now = WallClock::now();
    m_start = m_start.value_or(now);
    m_waited = now - *m_start;
}

bool Deadline::judge(cudaError_t status, std::source_location where) const
{
    if (status != cudaErrorNotReady) {
        check(status, where);
        return true;
    }
    cudaGetLastError(); // The check after the next launch must not find "not ready" there.
    if (m_timeout && m_waited > *m_timeout) {
        setGpuStuck(true);
        throw GpuError(fmt::format("a kernel has not returned within {:g} s (--gpu-timeout)",
                                   std::chrono::duration<double>(*m_timeout).count()));
    }
    return false;
}

void awaitWork(cudaStream_t stream, GpuTimeout timeout, std::source_location where)
{
    timeout ? poll(stream, timeout, where) : check(cudaStreamSynchronize(stream), where);
}

void awaitWork(cudaEvent_t event, GpuTimeout timeout, std::source_location where)
{
    timeout ? poll(event, timeout, where) : check(cudaEventSynchronize(event), where);
}

void awaitQuietly(cudaStream_t stream, GpuTimeout timeout) noexcept
{
    try {
        if (!gpuIsStuck()) {
            awaitWork(stream, timeout);
        }
    } catch (const std::exception&) {
        return;
    }
}

} // namespace tidemark
