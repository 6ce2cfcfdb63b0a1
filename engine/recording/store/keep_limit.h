#pragma once

#include "engine/recording/store/store_format.h"

#include <deque>

namespace tidemark {

/// How much of its past a store keeps. Without either limit it keeps all.
struct KeepLimit {
    /// See TimelineEnd::age.
    std::optional<Duration> age;
    std::optional<std::uint64_t> bytes;

    /// Whole segments are dropped, so each is a small share of what is kept.
    std::uint64_t segmentBytes() const;
    Duration longestJump() const { return age ? *age / 16 : std::chrono::days(1); }
    /// How many of the oldest segments should go. The newest never does.
    std::size_t segmentsToDrop(const std::deque<SegmentInfo>& segments, Duration storesAge) const;

    bool operator==(const KeepLimit&) const = default;
};

} // namespace tidemark
