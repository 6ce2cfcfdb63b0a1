#include "engine/sources/link_log.h"

#include <utility>

namespace tidemark {

using namespace std::chrono_literals;

std::optional<std::string> LinkLog::messageFor(LinkEventKind kind, const std::string& text)
{
    if (kind == LinkEventKind::Up || kind == LinkEventKind::Down) { // Back-off keeps these rare.
        const bool same = std::exchange(m_lastState, text) == text;
        return same ? std::nullopt : std::optional(kind == LinkEventKind::Up ? text : text + "; trying again");
    }
    constexpr Duration burst = 10s;
    const Instant now = WallClock::now();
    if (kind == LinkEventKind::Detail || m_rateLimitUntil > now + burst ||
        (kind == LinkEventKind::Trouble && std::exchange(m_lastTrouble, text) == text)) {
        return std::nullopt;
    }
    m_rateLimitUntil = std::max(m_rateLimitUntil, now) + 1s;
    return text;
}

} // namespace tidemark
