#pragma once

#include "engine/core/clock.h"

namespace tidemark {

/// Says when an engine that is on the CPU should see whether the GPU works again. A GPU that passes the test and then
/// fails in use is left alone for longer each time, so that the engine does not go back and forth.
class ComebackSchedule {
public:
    /// `returns` is what returns() gave before the engine last went back to the GPU, or 0.
    ComebackSchedule(unsigned returns, Instant now) : m_returns(returns), m_started(now) {}

    /// Call it often, with where the index is.
    bool testIsDue(bool onGpu, Instant now);
    /// Call it after a test, unless the engine goes back.
    void postpone(Instant now);
    /// How often in a row the engine will have gone back, if it does now.
    unsigned returns() const { return m_returns + 1; }

private:
    unsigned m_returns;
    Instant m_started;
    /// Empty while the index is on the GPU.
    std::optional<Instant> m_nextTest;
    Duration m_pause{};
};

} // namespace tidemark
