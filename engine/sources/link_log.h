#pragma once

#include "engine/sources/source.h"

namespace tidemark {

/// Decides which link events become messages. It drops repeats, and limits the rate.
class LinkLog {
public:
    std::optional<std::string> messageFor(LinkEventKind kind, const std::string& text);

private:
    std::string m_lastState;
    std::string m_lastTrouble;
    /// Each message moves this on by a second. Messages are dropped while it is too far ahead of the present.
    Instant m_rateLimitUntil;
};

} // namespace tidemark
