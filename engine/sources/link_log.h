#pragma once

#include "engine/sources/source.h"

namespace tidemark {

/// Picks the news of a link that is worth a message: no cause twice in a row, and no flood.
class LinkLog {
public:
    std::optional<std::string> messageFor(LinkEventKind kind, const std::string& text);

private:
    std::string m_lastState;
    std::string m_lastTrouble;
    /// When the other messages so far would have been over, at one a second.
    Instant m_paidUntil;
};

} // namespace tidemark
