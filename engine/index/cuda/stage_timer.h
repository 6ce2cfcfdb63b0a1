#pragma once

#include "cuda_handles.h"

#include <chrono>

namespace tidemark {

/// Tells a batch's upload and download from its computing, with CUDA events. Those cost microseconds, so it times one
/// batch in each few milliseconds of work, and takes the others to be alike.
class StageTimer {
public:
    void setEnabled(bool enabled) { m_enabled = enabled; }

    void started(cudaStream_t stream);
    void uploaded(cudaStream_t stream) const;
    void answered(cudaStream_t stream) const;
    /// The answers are on the host.
    TransferShares collected();

private:
    using Clock = std::chrono::steady_clock;

    bool m_enabled = true;
    bool m_timing = false;
    Clock::time_point m_start;
    Clock::duration m_workBeforeNext{};
    Event m_started = createEvent(cudaEventDefault);
    Event m_uploaded = createEvent(cudaEventDefault);
    Event m_answered = createEvent(cudaEventDefault);
    TransferShares m_shares;
};

} // namespace tidemark
