#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace tidemark {

/// A B+ tree of medians that counts them. FleetRanks changes its leaves and counts, and it keeps itself in shape.
///
/// No median under a child is above its bound, and none under a later child is below it. One under a later child equals
/// it only if one under this child does too. So a median is always found under the first bound that is not below it.
class RankTree {
public:
    /// A node that fills up is split at once, so its last slot is always free.
    static constexpr std::uint32_t slotCount = 64;
    /// A shift reads one key beyond each end. A whole cache line of them keeps the others aligned.
    static constexpr std::uint32_t margin = 8;

    enum class Landmark { LowEnd, LowerQuartile, Middle, UpperQuartile, HighEnd };

    struct alignas(64) Node {
        Node() { paddedKeys.fill(std::numeric_limits<double>::infinity()); }

        /// In order: a leaf's medians, or a bound for each child. Free slots hold infinity.
        double* keys() { return &paddedKeys[margin]; }
        const double* keys() const { return &paddedKeys[margin]; }
        double highest() const { return keys()[size - 1]; }

        /// A leaf uses neither of these. Slot i of `before` counts the medians under the first i children.
        std::array<std::uint32_t, slotCount> before = {};
        std::array<std::uint32_t, slotCount> children = {};
        std::array<double, margin + slotCount + margin> paddedKeys;
        std::uint32_t size = 0;
        /// The child in which each Landmark was last found.
        std::array<std::uint32_t, 5> lastChild = {};
    };

    Node& root() { return m_nodes[m_root]; }
    const Node& root() const { return m_nodes[m_root]; }
    Node& child(const Node& parent, std::uint32_t slot) { return m_nodes[parent.children[slot]]; }
    const Node& child(const Node& parent, std::uint32_t slot) const { return m_nodes[parent.children[slot]]; }
    /// The number of levels above the leaves.
    std::uint32_t height() const { return m_height; }
    std::uint32_t size() const { return m_height > 0 ? root().before.back() : root().size; }
    /// Ranks count from 0. The search starts where the last one for this landmark ended, which is seldom far off.
    double at(std::uint32_t rank, Landmark landmark)
    {
        Node* node = &root();
        for (std::uint32_t level = m_height; level > 0; --level) {
            std::uint32_t& slot = node->lastChild[static_cast<std::size_t>(landmark)];
            while (rank < node->before[slot]) {
                --slot;
            }
            while (rank >= node->before[slot + 1]) {
                ++slot;
            }
            rank -= node->before[slot];
            node = &child(*node, slot);
        }
        return node->keys()[rank];
    }

    /// Call it when a median has filled its leaf or passed that leaf's bound, or when it was the last in its leaf or
    /// the last at that bound. On the path to it, this corrects the bounds, splits full nodes and drops empty ones.
    void mend(double median);

private:
    void mendUnder(std::uint32_t parent, std::uint32_t level, double median);
    void splitChild(std::uint32_t parent, std::uint32_t slot, bool isLeaf);
    void removeChild(Node& parent, std::uint32_t slot);
    std::uint32_t newNode();

    std::vector<Node> m_nodes = std::vector<Node>(1);
    std::vector<std::uint32_t> m_freeNodes;
    std::uint32_t m_root = 0;
    std::uint32_t m_height = 0;
};

} // namespace tidemark
