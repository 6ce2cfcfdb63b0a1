#include "engine/index/cuda/stage_timer.h"

#include <algorithm>
#include <bit>

namespace tidemark {

void StageTimer::started(std::size_t updates, cudaStream_t idleStream, cudaStream_t uploadStream)
{
    m_size = std::min<std::size_t>(std::bit_width(updates) / 2, m_samples.size() - 1);
    m_start = WallClock::now();
    m_timing = m_enabled && m_samples[m_size].workBeforeNext <= WallClock::duration::zero();
    if (m_timing) {
        check(cudaEventRecord(m_started.get(), idleStream));
        check(cudaEventRecord(m_uploading.get(), uploadStream));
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

/// The time that the host measured beyond the device's own time counts as the download.
TransferShares StageTimer::collected(GpuTimeout timeout)
{
    const WallClock::duration onHost = WallClock::now() - m_start;
    Sample& sample = m_samples[m_size];
    sample.workBeforeNext -= m_enabled ? onHost : WallClock::duration::zero();
    if (m_timing) {
        sample.workBeforeNext = std::chrono::milliseconds(8);
        float uploadMs = 0;
        float onDeviceMs = 0;
        awaitWork(m_started.get(), timeout);
        check(cudaEventElapsedTime(&uploadMs, m_uploading.get(), m_uploaded.get()));
        check(cudaEventElapsedTime(&onDeviceMs, m_started.get(), m_answered.get()));
        const double onHostMs = std::chrono::duration<double, std::milli>(onHost).count();
        const double onDevice = std::clamp(onDeviceMs / onHostMs, 0.0, 1.0);
        sample.shares = {std::clamp(uploadMs / onHostMs, 0.0, onDevice), 1 - onDevice};
    }
    return sample.shares;
}

} // namespace tidemark
