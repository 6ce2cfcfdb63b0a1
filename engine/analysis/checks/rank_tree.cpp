#include "engine/analysis/checks/rank_tree.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace tidemark {
namespace {

template <typename T>
void insertSlot(T* slots, std::uint32_t slot, T value)
{
    std::copy_backward(slots + slot, slots + RankTree::slotCount - 1, slots + RankTree::slotCount);
    slots[slot] = value;
}

/// The last slot keeps its value, which is that of a free one.
template <typename T>
void removeSlot(T* slots, std::uint32_t slot)
{
    std::copy(slots + slot + 1, slots + RankTree::slotCount, slots + slot);
}

} // namespace

void RankTree::mend(double median)
{
    const std::uint32_t all = size();
    mendUnder(m_root, m_height, median);
    if (root().size == slotCount) {
        const std::uint32_t full = std::exchange(m_root, newNode());
        root().size = 1;
        root().keys()[0] = m_nodes[full].highest();
        root().children[0] = full;
        std::fill(root().before.begin() + 1, root().before.end(), all);
        splitChild(m_root, 0, m_height++ == 0);
    }
    for (; m_height > 0 && root().size == 1; --m_height) {
        m_freeNodes.push_back(std::exchange(m_root, root().children[0]));
    }
}

void RankTree::mendUnder(std::uint32_t parent, std::uint32_t level, double median)
{
    if (level == 0) {
        return;
    }
    const std::span keys(m_nodes[parent].keys(), m_nodes[parent].size - 1);
    const auto slot = static_cast<std::uint32_t>(std::ranges::lower_bound(keys, median) - keys.begin());
    const std::uint32_t child = m_nodes[parent].children[slot];
    mendUnder(child, level - 1, median);
    if (m_nodes[child].size == 0) {
        removeChild(m_nodes[parent], slot);
        return;
    }
    // A bound moves as little as it can, so that it is seldom a median and the leaves keep their sizes.
    double& bound = m_nodes[parent].keys()[slot];
    bound = std::max(m_nodes[child].highest(), bound == median ? std::nextafter(bound, -HUGE_VAL) : bound);
    if (m_nodes[child].size == slotCount) {
        splitChild(parent, slot, level == 1);
    }
}

void RankTree::splitChild(std::uint32_t parent, std::uint32_t slot, bool isLeaf)
{
    constexpr std::uint32_t half = slotCount / 2;
    const std::uint32_t added = newNode();
    Node& above = m_nodes[parent];
    Node& lower = m_nodes[above.children[slot]];
    Node& upper = m_nodes[added];
    lower.size = upper.size = half;
    std::swap_ranges(upper.keys(), upper.keys() + half, lower.keys() + half);
    const std::uint32_t inLower = isLeaf ? half : lower.before[half];
    if (!isLeaf) {
        const std::uint32_t inUpper = above.before[slot + 1] - above.before[slot] - inLower;
        for (std::uint32_t i = 0; i < half; ++i) {
            upper.children[i] = lower.children[half + i];
            upper.before[i] = std::exchange(lower.before[half + i], inLower) - inLower;
            upper.before[half + i] = inUpper;
        }
    }
    insertSlot(above.keys(), slot, lower.highest());
    insertSlot(above.children.data(), slot + 1, added);
    insertSlot(above.before.data(), slot + 1, above.before[slot] + inLower);
    ++above.size;
}

void RankTree::removeChild(Node& parent, std::uint32_t slot)
{
    m_freeNodes.push_back(parent.children[slot]);
    removeSlot(parent.keys(), slot);
    removeSlot(parent.children.data(), slot);
    removeSlot(parent.before.data(), slot);
    --parent.size;
}

/// It may move the other nodes.
std::uint32_t RankTree::newNode()
{
    if (m_freeNodes.empty()) {
        m_nodes.emplace_back();
        return static_cast<std::uint32_t>(m_nodes.size() - 1);
    }
    const std::uint32_t node = m_freeNodes.back();
    m_freeNodes.pop_back();
    m_nodes[node] = {};
    return node;
}

} // namespace tidemark
