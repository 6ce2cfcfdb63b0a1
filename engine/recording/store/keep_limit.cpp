#include "engine/recording/store/keep_limit.h"

#include <algorithm>

namespace tidemark {

std::uint64_t KeepLimit::segmentBytes() const
{
    // A restart after a crash reads all of the last segment.
    constexpr std::uint64_t largest = std::uint64_t{64} << 20;
    constexpr std::uint64_t smallest = std::uint64_t{16} << 10;
    return std::clamp(bytes.value_or(UINT64_MAX) / 16, smallest, largest);
}

std::size_t KeepLimit::segmentsToDrop(const std::deque<SegmentInfo>& segments, Duration storesAge) const
{
    std::uint64_t total = 0;
    for (const SegmentInfo& segment : segments) {
        total += segment.bytes;
    }
    std::size_t dropped = 0;
    for (; dropped + 1 < segments.size(); total -= segments[dropped++].bytes) {
        const std::optional<Duration>& end = segments[dropped + 1].age;
        const bool isOld = age && end && storesAge - *end > *age;
        // Room is left for what comes before the next commit.
        if (!isOld && (!bytes || total + segmentBytes() <= *bytes)) {
            break;
        }
    }
    return dropped;
}

} // namespace tidemark
