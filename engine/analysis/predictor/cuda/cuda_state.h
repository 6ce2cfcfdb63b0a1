#pragma once

#include "engine/analysis/predictor/cuda/cuda_program.h"

namespace tidemark {

/// A predictor's members on the GPU. The host keeps a copy as of the last whole batch, which outlasts a GPU fault.
class CudaState {
public:
    /// Throws PredictorError if it does not fit.
    explicit CudaState(std::size_t bytes);

    void* onDevice() const { return m_device.get(); }

    /// These two are PredictorKernel::state() and setState().
    std::string_view kept() const { return {m_kept.get(), m_hasKept ? m_bytes : 0}; }
    void set(std::string_view state);

    /// Call it before a batch's first run. `program` has the kernel that gives the members their first values.
    void begin(CudaProgram& program, const KernelQueue& queue);
    /// For kernels that report the state themselves: the room for it.
    std::span<char> reported();
    /// Undoes the run since the last report, or since begin() if there has been none.
    void goBackToReported(const KernelQueue& queue);
    /// Fetches the state, once the queue's work is done. The next report would have done the same.
    void fetch(const KernelQueue& queue);
    /// Call it after the batch's last report or fetch. Without it, the next batch begins where this one did.
    void end();

private:
    void copy(void* to, const void* from, const KernelQueue& queue) const;

    std::size_t m_bytes;
    std::unique_ptr<void, DeviceRelease> m_device;
    Pinned<char> m_kept;
    Pinned<char> m_latest;
    bool m_hasKept = false;
    bool m_hasLatest = false;
    bool m_deviceHasKept = false;
};

} // namespace tidemark
