#include "engine/index/cuda/cuda_waits.h"

#include "engine/index/backend.h"

#include <fmt/format.h>

#include <thread>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

void poll(auto work, GpuTimeout timeout, std::source_location where)
{
    for (Deadline deadline(timeout); !deadline.isDone(work, where);) {
        deadline.backOff();
    }
}

} // namespace

bool Deadline::isDone(cudaStream_t stream, std::source_location where)
{
    updateElapsed();
    return interpret(cudaStreamQuery(stream), where);
}

bool Deadline::isDone(cudaEvent_t event, std::source_location where)
{
    updateElapsed();
    return interpret(cudaEventQuery(event), where);
}

void Deadline::backOff() const
{
    if (m_elapsed > 20ms) {
        std::this_thread::sleep_for(200us);
    }
}

/// Called before each query, so that a host thread that was suspended after a query does not blame the GPU.
void Deadline::updateElapsed()
{
    const WallClock::time_point now = WallClock::now();
    m_start = m_start.value_or(now);
    m_elapsed = now - *m_start;
}

bool Deadline::interpret(cudaError_t status, std::source_location where) const
{
    if (status != cudaErrorNotReady) {
        check(status, where);
        return true;
    }
    cudaGetLastError(); // Clears "not ready", which the check after the next launch would report.
    if (m_timeout && m_elapsed > *m_timeout) {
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
