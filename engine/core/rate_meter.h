#pragma once

#include "engine/core/clock.h"
#include "engine/core/time.h"

#include <algorithm>
#include <array>

namespace tidemark {

/// Measures a rate over the last two seconds.
class RateMeter {
public:
    explicit RateMeter(Instant start) : m_start(start) {}

    void add(std::uint64_t count, Instant now)
    {
        const std::int64_t number = (now - m_start) / slotLength;
        Slot& slot = m_slots.at(number % slotCount);
        slot = {number, (slot.number == number ? slot.count : 0) + count};
    }

    /// Counts only complete slots, so that a steady stream shows a steady rate.
    double perSecond(Instant now) const
    {
        const std::int64_t current = (now - m_start) / slotLength;
        std::uint64_t count = 0;
        for (const Slot& slot : m_slots) {
            count += slot.number < current && slot.number > current - slotCount ? slot.count : 0;
        }
        return static_cast<double>(count) / toSeconds(std::clamp<std::int64_t>(current, 1, slotCount - 1) * slotLength);
    }

private:
    struct Slot {
        std::int64_t number = 0;
        std::uint64_t count = 0;
    };

    static constexpr std::chrono::milliseconds slotLength{250};
    static constexpr std::int64_t slotCount = 9;

    Instant m_start;
    std::array<Slot, slotCount> m_slots{};
};

} // namespace tidemark
