#pragma once

#include "engine/index/channel_index.h"

namespace tidemark {

/// A valid part with at least one update, whose results have their counts and their shape.
struct CountedPart : ChannelWork {
    std::uint32_t heldBefore = 0;
    /// One more than the channel's greatest station id.
    std::size_t stations = 0;
};

/// The updates of a part that go into one pass.
struct Cut {
    const CountedPart* part = nullptr;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    /// The readings that they bring.
    std::uint32_t freshCount = 0;

    std::span<const UpdateHeader> updates() const { return part->batch.updates.subspan(first, count); }
    std::uint32_t heldBefore() const { return first == 0 ? part->heldBefore : part->results->counts[first - 1]; }
    std::uint32_t heldAfter(std::uint32_t update) const { return part->results->counts[first + update]; }
    std::uint32_t mergedCount() const { return heldBefore() + freshCount; }
};

/// Cuts the parts of a batch into passes. A pass has at least one update, whatever the limits.
class PassCutter {
public:
    struct Limits {
        /// The readings that a pass uploads.
        std::size_t readings = 0;
        /// The merged keys of all its parts.
        std::size_t keys = 0;
    };

    struct Pass {
        std::vector<Cut> cuts;
        /// If the readings are uploaded in place, these are the offsets between which all of the pass's lie.
        std::uint32_t start = 0;
        std::uint32_t end = 0;
    };

    /// `inPlace` says that a pass uploads one stretch of the batch's readings, which its parts share. Otherwise it
    /// packs a copy of each update's. The parts must outlive the passes.
    void start(std::span<const CountedPart> parts, Limits limits, bool inPlace);
    bool isDone() const { return m_rests.empty(); }
    void cutNext(Pass& pass);

private:
    struct Stretch {
        std::size_t start = 0;
        /// No update of the pass starts here or later.
        std::size_t end = 0;
    };

    Stretch nextStretch() const;

    Limits m_limits;
    bool m_inPlace = false;
    /// Where the batch's last readings end.
    std::size_t m_end = 0;
    /// What is left of each part that has anything left.
    std::vector<Cut> m_rests;
};

} // namespace tidemark
