#pragma once

#include "engine/core/clock.h"
#include "engine/index/cuda/cuda_waits.h"

#include <array>
#include <chrono>

namespace tidemark {

/// Splits a batch's time into upload, computing and download, with CUDA events. Events cost microseconds, so it times
/// one batch in every few milliseconds of work, and reuses the result for other batches of similar size.
class StageTimer {
public:
    void setEnabled(bool enabled) { m_enabled = enabled; }

    /// The upload may have to wait on its stream for an earlier batch to end, which counts as computing.
    void started(std::size_t updates, cudaStream_t idleStream, cudaStream_t uploadStream);
    void uploaded(cudaStream_t stream) const;
    void answered(cudaStream_t stream) const;
    /// Call it when the answers are on the host.
    TransferShares collected(GpuTimeout timeout);

private:
    struct Sample {
        TransferShares shares;
        WallClock::duration workBeforeNext{};
    };

    bool m_enabled = true;
    bool m_timing = false;
    /// One for each class of batch size. The classes are a factor of four apart.
    std::array<Sample, 8> m_samples;
    std::size_t m_size = 0;
    WallClock::time_point m_start;
    CudaEvent m_started = createEvent(cudaEventDefault);
    CudaEvent m_uploading = createEvent(cudaEventDefault);
    CudaEvent m_uploaded = createEvent(cudaEventDefault);
    CudaEvent m_answered = createEvent(cudaEventDefault);
};

} // namespace tidemark
