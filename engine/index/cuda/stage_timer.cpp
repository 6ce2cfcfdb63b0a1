#include "stage_timer.h"

#include <algorithm>

namespace tidemark {

void StageTimer::started(cudaStream_t stream)
{
    m_start = Clock::now();
    m_timing = m_enabled && m_workBeforeNext <= Clock::duration::zero();
    if (m_timing) {
        check(cudaEventRecord(m_started.get(), stream));
    }
}

void StageTimer::uploaded(cudaStream_t stream) const
{
    if (m_timing) {
        check(cudaEventRecord(m_uploaded.get(), stream));
    }
}

void StageTimer::answered(cudaStream_t stream) const
{
    if (m_timing) {
        check(cudaEventRecord(m_answered.get(), stream));
    }
}

/// What the device's clock does not account for went on getting the answers to the host.
TransferShares StageTimer::collected()
{
    const Clock::duration onHost = Clock::now() - m_start;
    m_workBeforeNext -= m_enabled ? onHost : Clock::duration::zero();
    if (m_timing) {
        m_workBeforeNext = std::chrono::milliseconds(8);
        float uploadMs = 0;
        float onDeviceMs = 0;
        check(cudaEventElapsedTime(&uploadMs, m_started.get(), m_uploaded.get()));
        check(cudaEventElapsedTime(&onDeviceMs, m_started.get(), m_answered.get()));
        const double onHostMs = std::chrono::duration<double, std::milli>(onHost).count();
        const double onDevice = std::clamp(onDeviceMs / onHostMs, 0.0, 1.0);
        m_shares = {std::clamp(uploadMs / onHostMs, 0.0, onDevice), 1 - onDevice};
    }
    return m_shares;
}

} // namespace tidemark
