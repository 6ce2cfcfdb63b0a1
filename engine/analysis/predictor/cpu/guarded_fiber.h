#pragma once

#include "engine/analysis/predictor/prelude/cpu/link.h"

#include <chrono>
#include <optional>

namespace tidemark {

/// Runs a predictor's code on another stack, and abandons it if it crashes or takes too long.
class GuardedFiber {
public:
    enum class Fault { None, BadAddress, BadInstruction, Division, Overdue };

    /// Fills in the link's functions. Throws PredictorError if the time of a run cannot be watched.
    GuardedFiber(void* stackTop, void (*main)(tidemark_prelude::Transfer), tidemark_prelude::Link& link);

    /// From now on this thread may spend so much processor time, in the fiber or outside it. Time that the program
    /// spends stopped or waiting for a core does not count.
    static void limitTime(std::optional<std::chrono::nanoseconds> limit);

    /// Lets the fiber run until it switches back. After a fault it must not be resumed.
    Fault resume();
    /// The address of this thread's last Fault::BadAddress.
    static const void* badAddress();

private:
    tidemark_prelude::Link& m_link;
    void* m_context;
};

} // namespace tidemark
