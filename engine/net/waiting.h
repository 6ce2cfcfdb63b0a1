#pragma once

#include "engine/core/time.h"

#include <functional>

namespace tidemark {

/// Returns whether a stop has been requested. Every wait calls it at least once a pollInterval, and then throws
/// Stopped.
using StopCheck = std::function<bool()>;

inline constexpr std::chrono::milliseconds pollInterval{50};
inline constexpr int pollIntervalMs = pollInterval.count();
/// How long a peer may take to accept a connection or to answer a first request.
inline constexpr std::chrono::seconds answerTimeout{10};

void throwIfStopped(const StopCheck& stop);
void sleepFor(Duration length, const StopCheck& stop);

/// The pauses between attempts: 0.1 s, then twice as long each time.
class Backoff {
public:
    explicit Backoff(Duration longest = std::chrono::seconds(5)) : m_longest(longest) {}

    Duration next();
    void reset() { m_last = {}; }

private:
    Duration m_longest;
    Duration m_last{};
};

} // namespace tidemark
