#pragma once

#include "engine/core/clock.h"
#include "engine/index/cuda/cuda_waits.h"

#include <array>
#include <chrono>

namespace tidemark {

/// Tells a batch's upload and download from its computing, with CUDA events. Those cost microseconds, so it times one
/// batch in each few milliseconds of work, and takes the others of about its size to be alike.
class StageTimer {
public:
    void setEnabled(bool enabled) { m_enabled = enabled; }

    /// The upload may have to wait on its stream for an earlier batch to end, which counts as computing.
    void started(std::size_t updates, cudaStream_t idleStream, cudaStream_t uploadStream);
    void uploaded(cudaStream_t stream) const;
    void answered(cudaStream_t stream) const;
    /// The answers are on the host.
    TransferShares collected(GpuTimeout timeout);

private:
    struct Sample {
        TransferShares shares;
        WallClock::duration workBeforeNext{};
    };

    bool m_enabled = true;
    bool m_timing = false;
    /// By the size of the batch, in steps of four.
    std::array<Sample, 8> m_samples;
    std::size_t m_size = 0;
    WallClock::time_point m_start;
    CudaEvent m_started = createEvent(cudaEventDefault);
    CudaEvent m_uploading = createEvent(cudaEventDefault);
    CudaEvent m_uploaded = createEvent(cudaEventDefault);
    CudaEvent m_answered = createEvent(cudaEventDefault);
};

} // namespace tidemark
