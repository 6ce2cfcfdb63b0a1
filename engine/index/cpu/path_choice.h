#pragma once

#include <algorithm>
#include <cstddef>

namespace tidemark {

/// Chooses between rank slices, whose cost depends on how fast the ranks move, and the batch pass, whose cost is known
/// in advance. It adds up how much longer the slices took than passes would have. That sum is reset every few passes,
/// so the slices get another try at a small share of the total cost. All durations are estimates from
/// Workers::duration, never measurements.
class PathChoice {
public:
    /// Whether to use a pass that would take this long.
    bool prefersPass(std::size_t passDuration) const { return m_excess > passDuration / 2; }

    void notePass(std::size_t passDuration)
    {
        m_excess = ++m_passes % passesPerTrial == 0 ? 0 : std::min(m_excess, passDuration);
    }

    /// The slices took `duration` for some updates, which would have taken `passShare` as part of a pass.
    void noteSlices(std::size_t duration, std::size_t passShare)
    {
        m_excess = std::max(m_excess + duration, passShare) - passShare;
    }

private:
    static constexpr std::size_t passesPerTrial = 16;

    std::size_t m_excess = 0;
    std::size_t m_passes = 0;
};

} // namespace tidemark
