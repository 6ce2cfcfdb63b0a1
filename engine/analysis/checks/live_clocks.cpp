#include "engine/analysis/checks/live_clocks.h"

#include <algorithm>

namespace tidemark {

void LiveClocks::advance(Instant now, bool paused, std::span<const SourceWait> waits)
{
    std::erase_if(m_own, [waits](const OwnClock& own) {
        return std::ranges::find(waits, own.source, &SourceWait::source) == waits.end();
    });
    const Duration deaf = paused ? Duration::max() : Duration();
    for (const auto& [source, length] : waits) {
        auto own = std::ranges::find(m_own, source, &OwnClock::source);
        if (own == m_own.end() && length > Duration::zero()) {
            own = m_own.insert(own, {source, m_common});
        }
        if (own != m_own.end()) {
            own->clock.advance(now, std::max(deaf, length));
        }
    }
    m_common.advance(now, deaf);
}

Duration LiveClocks::waitedBy(SourceId source, Instant then) const
{
    const auto own = std::ranges::find(m_own, source, &OwnClock::source);
    return own == m_own.end() ? Duration() : m_common.heardAt(then) - own->clock.heardAt(then);
}

} // namespace tidemark
