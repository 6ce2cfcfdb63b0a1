#include "engine/analysis/predictor/cuda/cuda_state.h"

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_waits.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {

CudaState::CudaState(std::size_t bytes) : m_bytes(bytes)
{
    const std::size_t room = std::max<std::size_t>(bytes, 1);
    try {
        void* memory = nullptr;
        const cudaError_t status = cudaMalloc(&memory, room);
        m_device.reset(memory);
        check(status);
        m_kept = allocatePinned<char>(room);
        m_latest = allocatePinned<char>(room);
    } catch (const GpuOutOfMemory&) {
        throw PredictorError(fmt::format("its state of {} bytes does not fit on the GPU", bytes));
    }
}

void CudaState::set(std::string_view state)
{
    m_hasKept = m_bytes > 0 && state.size() == m_bytes;
    state.copy(m_kept.get(), m_hasKept ? m_bytes : 0);
    m_deviceHasKept = false;
}

void CudaState::begin(CudaProgram& program, const KernelQueue& queue)
{
    m_hasLatest = false;
    if (std::exchange(m_deviceHasKept, false)) {
        return;
    }
    awaitWork(queue.stream, queue.timeout); // A batch that has failed may have left work there.
    if (m_hasKept) {
        copy(onDevice(), m_kept.get(), queue);
        return;
    }
    tidemark_prelude::SortedArguments arguments{};
    arguments.state = onDevice();
    check(cudaMemsetAsync(onDevice(), 0, m_bytes, queue.stream));
    program.launch({"tidemarkStart"}, &arguments, queue);
    awaitWork(queue.stream, queue.timeout);
    copy(m_kept.get(), onDevice(), queue);
    m_hasKept = true;
}

std::span<char> CudaState::reported()
{
    m_hasLatest = true;
    return {m_latest.get(), m_bytes};
}

void CudaState::goBackToReported(const KernelQueue& queue)
{
    copy(onDevice(), m_hasLatest ? m_latest.get() : m_kept.get(), queue);
}

void CudaState::fetch(const KernelQueue& queue)
{
    copy(reported().data(), onDevice(), queue);
}

void CudaState::end()
{
    std::swap(m_kept, m_latest);
    m_deviceHasKept = true;
}

void CudaState::copy(void* to, const void* from, const KernelQueue& queue) const
{
    if (m_bytes > 0) {
        check(cudaMemcpyAsync(to, from, m_bytes, cudaMemcpyDefault, queue.stream));
        awaitWork(queue.stream, queue.timeout);
    }
}

} // namespace tidemark
