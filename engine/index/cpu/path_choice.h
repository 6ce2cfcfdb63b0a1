#pragma once

#include <algorithm>
#include <cstddef>

namespace tidemark {

/// Chooses between rank windows, whose cost depends on how fast ranks move, and the batch pass, whose cost is known
/// beforehand. It keeps count of the time that the windows have lost against passes, and now and then forgets it, so
/// that they are tried again at a small share of the whole cost. Times are as Workers::duration, never measured.
class PathChoice {
public:
    /// Whether updates for which a pass takes this long should have one.
    bool prefersPass(std::size_t passDuration) const { return m_lost > passDuration / 2; }

    void notePass(std::size_t passDuration)
    {
        m_lost = ++m_passes % passesPerTrial == 0 ? 0 : std::min(m_lost, passDuration);
    }

    /// The windows took `duration` over some updates, whose share of a pass would have been `passShare`.
    void noteWindows(std::size_t duration, std::size_t passShare)
    {
        m_lost = std::max(m_lost + duration, passShare) - passShare;
    }

private:
    static constexpr std::size_t passesPerTrial = 16;

    std::size_t m_lost = 0;
    std::size_t m_passes = 0;
};

} // namespace tidemark
