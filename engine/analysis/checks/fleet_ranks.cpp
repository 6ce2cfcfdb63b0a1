#include "engine/analysis/checks/fleet_ranks.h"

#include <algorithm>
#include <cmath>
#include <utility>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/analysis/checks/fleet_ranks.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tidemark::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

using Node = RankTree::Node;
using KeyTag = simd::CappedTag<double, RankTree::margin>;
using CountTag = simd::CappedTag<std::uint32_t, std::size_t{2} * RankTree::margin>;

enum class Ties { LeftOut, Counted };

template <Ties ties>
HWY_INLINE std::uint32_t countKeysBelow(const Node& node, double median)
{
    const KeyTag tag;
    const auto limit = simd::Set(tag, median);
    std::size_t count = 0;
    for (std::size_t slot = 0; slot < RankTree::slotCount; slot += simd::Lanes(tag)) {
        const auto keys = simd::Load(tag, node.keys() + slot);
        count += simd::CountTrue(tag, ties == Ties::Counted ? simd::Le(keys, limit) : simd::Lt(keys, limit));
    }
    return static_cast<std::uint32_t>(count);
}

template <Ties ties = Ties::LeftOut>
HWY_INLINE std::uint32_t childFor(const Node& node, double median)
{
    return std::min(countKeysBelow<ties>(node, median), node.size - 1);
}

HWY_INLINE void countUnder(Node& node, std::uint32_t child, int change)
{
    const CountTag tag;
    const auto step = simd::Set(tag, static_cast<std::uint32_t>(change));
    for (std::size_t slot = 0; slot < RankTree::slotCount; slot += simd::Lanes(tag)) {
        const auto isLater = simd::Gt(simd::Iota(tag, static_cast<std::uint32_t>(slot)), simd::Set(tag, child));
        const auto counts = simd::Load(tag, &node.before[slot]);
        simd::Store(simd::IfThenElse(isLater, simd::Add(counts, step), counts), tag, &node.before[slot]);
    }
}

/// Replaces each key that is not below the median with its neighbour: the next (1) or the one before (-1). Returns
/// the number of keys that stay.
template <int neighbour>
HWY_INLINE std::uint32_t shiftFrom(Node& leaf, double median)
{
    const KeyTag tag;
    const auto limit = simd::Set(tag, median);
    std::size_t staying = 0;
    for (std::size_t done = 0; done < RankTree::slotCount; done += simd::Lanes(tag)) {
        double* const first = leaf.keys() + (neighbour > 0 ? done : RankTree::slotCount - simd::Lanes(tag) - done);
        const auto keys = simd::Load(tag, first);
        const auto stays = simd::Lt(keys, limit);
        simd::Store(simd::IfThenElse(stays, keys, simd::LoadU(tag, first + neighbour)), tag, first);
        staying += simd::CountTrue(tag, stays);
    }
    return static_cast<std::uint32_t>(staying);
}

template <Ties ties>
HWY_NOINLINE std::uint32_t countMediansBelow(const RankTree& tree, double median)
{
    std::uint32_t count = 0;
    const Node* node = &tree.root();
    for (std::uint32_t level = tree.height(); level > 0; --level) {
        const std::uint32_t child = childFor<ties>(*node, median);
        count += node->before[child];
        node = &tree.child(*node, child);
    }
    return count + std::min(countKeysBelow<ties>(*node, median), node->size);
}

/// How many of the other stations have a lower median, how many the same, and how many there are.
struct Place {
    std::uint32_t below = 0;
    std::uint32_t tied = 0;
    std::uint32_t others = 0;

    float percentile() const { return static_cast<float>(50.0 * (2 * below + tied + 1) / (others + 1)); }
};

HWY_INLINE Place placeOf(const RankTree& tree, double median)
{
    const std::uint32_t below = countMediansBelow<Ties::LeftOut>(tree, median);
    return {below, countMediansBelow<Ties::Counted>(tree, median) - below - 1, tree.size() - 1};
}

struct Descent {
    Node* leaf = nullptr;
    double bound = HUGE_VAL;
    /// The number of medians in earlier leaves.
    std::uint32_t before = 0;
};

/// Counts a median that comes (1) or goes (-1) on the way to its leaf.
HWY_INLINE Descent descend(RankTree& tree, double median, int change)
{
    Descent descent{&tree.root()};
    for (std::uint32_t level = tree.height(); level > 0; --level) {
        Node& node = *descent.leaf;
        const std::uint32_t child = childFor(node, median);
        descent = {&tree.child(node, child), node.keys()[child], descent.before + node.before[child]};
        countUnder(node, child, change);
    }
    return descent;
}

HWY_INLINE void erase(RankTree& tree, double median)
{
    const auto [leaf, bound, before] = descend(tree, median, -1);
    shiftFrom<1>(*leaf, median);
    if (--leaf->size == 0 || (median == bound && leaf->highest() < bound)) {
        tree.mend(median);
    }
}

HWY_INLINE Place insert(RankTree& tree, double median)
{
    const std::uint32_t others = tree.size();
    const auto [leaf, bound, before] = descend(tree, median, 1);
    const std::uint32_t slot = shiftFrom<-1>(*leaf, median);
    leaf->keys()[slot] = median;
    const bool isTied = leaf->keys()[slot + 1] == median;
    if (++leaf->size == RankTree::slotCount || median > bound) {
        tree.mend(median);
    }
    const std::uint32_t below = before + slot;
    return {below, isTied ? countMediansBelow<Ties::Counted>(tree, median) - below - 1 : 0, others};
}

HWY_INLINE Standing standingAt(RankTree& tree, Place place, double median)
{
    using enum RankTree::Landmark;
    const auto amongOthers = [&](std::uint32_t rank, RankTree::Landmark landmark) {
        return tree.at(rank + (rank >= place.below ? 1 : 0), landmark);
    };
    Standing standing{place.percentile(), place.others >= 4};
    if (!standing.hasEnoughOthers) {
        return standing;
    }
    const std::uint32_t last = place.others - 1;
    standing.lowerQuartile = amongOthers(last / 4, LowerQuartile);
    standing.middle = amongOthers(place.others / 2, Middle);
    standing.upperQuartile = amongOthers(last - last / 4, UpperQuartile);
    if (standing.isFarOut(median, standing.spread())) {
        // In a large fleet, several faulty stations may lie near each other.
        const std::uint32_t few = (place.others >= 50 ? 1 : 0) + place.others / 500;
        standing.isolation = std::max(amongOthers(few, LowEnd) - median, median - amongOthers(last - few, HighEnd));
    }
    return standing;
}

} // namespace

Standing replaceInTree(RankTree& tree, double old, double median)
{
    if (old != median && !std::isnan(old)) {
        erase(tree, old);
    }
    if (std::isnan(median)) {
        return {};
    }
    return standingAt(tree, old == median ? placeOf(tree, median) : insert(tree, median), median);
}

float percentileInTree(const RankTree& tree, double median)
{
    return placeOf(tree, median).percentile();
}

} // namespace tidemark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tidemark {

HWY_EXPORT(replaceInTree);
HWY_EXPORT(percentileInTree);

Standing FleetRanks::set(StationId id, double median)
{
    if (id >= m_medians.size()) {
        m_medians.resize(id + 1, NAN);
    }
    return HWY_DYNAMIC_DISPATCH(replaceInTree)(m_tree, std::exchange(m_medians[id], median), median);
}

float FleetRanks::percentileOf(StationId id) const
{
    const bool isRanked = id < m_medians.size() && !std::isnan(m_medians[id]);
    return isRanked ? HWY_DYNAMIC_DISPATCH(percentileInTree)(m_tree, m_medians[id]) : NAN;
}

} // namespace tidemark
#endif
