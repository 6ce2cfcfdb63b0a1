#pragma once

#include "engine/pipeline/comeback_schedule.h"
#include "ui/models/child_process.h"

namespace tidemark {

/// Finds out when a GPU that has failed works again. Most of CUDA's errors last as long as the process, so it runs
/// `tidemark doctor` in another. It needs a QCoreApplication.
class GpuWatch {
public:
    GpuWatch(int device, unsigned returns) : m_device(device), m_schedule(returns, WallClock::now()) {}

    /// Call it often. It never waits. Returns true when the index is on the CPU and the GPU has just passed the test.
    bool worksAgain(bool onGpu);
    unsigned returns() const { return m_schedule.returns(); }

private:
    int m_device;
    ComebackSchedule m_schedule;
    std::optional<ChildProcess> m_test;
    Instant m_testEnds;
};

} // namespace tidemark
