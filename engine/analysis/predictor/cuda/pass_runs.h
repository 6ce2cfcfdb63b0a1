#pragma once

#include "engine/analysis/predictor/cuda/cuda_code.h"
#include "engine/analysis/predictor/cuda/cuda_program.h"
#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/index/cuda/device_array.h"
#include "engine/index/cuda/pinned_array.h"

namespace tidemark {

/// Runs a predictor within the batch passes, for all updates of a pass at once.
class PassRuns final : private PassReader {
public:
    /// What goes through the updates in order is queued on `inOrder`, and overlaps the later passes.
    PassRuns(const CudaCode& code, void* state, cudaStream_t inOrder);

    /// Writes a row for each call to `rows`, which is pinned. Returns false if the predictor gave up; the rows and the
    /// state on the device are then worthless.
    bool apply(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls, Results& results,
               std::byte* rows);

private:
    std::size_t longestPass() const override;
    std::size_t scratchBytes(std::size_t tiles, std::size_t updates) const override;
    void read(const DevicePass& pass) override;

    /// A predict() that has members and takes the fleet cannot run for two updates at once.
    bool usesOneBlock() const { return m_traits.measuredBytes == 0 && m_traits.stateBytes > 0; }

    PredictorTraits m_traits;
    CudaProgram m_program;
    void* m_state;
    cudaStream_t m_inOrder;
    CudaEvent m_measuredEvent = createEvent();
    Pinned<unsigned> m_gaveUp = allocatePinned<unsigned>(1);
    PinnedArray<PredictorCall> m_calls;
    DeviceResources m_resources;
    DeviceArray<std::byte> m_measured;

    // The progress through the present batch.
    std::span<const PredictorCall> m_callsLeft;
    std::size_t m_updatesDone = 0;
    std::byte* m_rows = nullptr;
};

} // namespace tidemark
