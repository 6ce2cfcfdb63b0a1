#include "engine/index/cpu/key_ranges.h"

#include "engine/index/cpu/sorting.h"

#include <utility>

namespace tidemark {
namespace {

constexpr std::size_t samplesPerRange = 8;
constexpr std::size_t leastRangeCost = 4096;
/// The fresh keys of a range that costs this much, and the room to sort them, fit in a second-level cache.
constexpr std::size_t cachedRangeCost = 24'576;

} // namespace

template <class Key>
KeyRanges<Key>::KeyRanges(Workers workers) : m_workers(std::move(workers))
{
}

/// Calls visit(place, label, stretch) for each stretch of a run that lies within one range. `place` is the entry of
/// m_places for that range and the calling task.
template <class Key>
template <class Visit>
void KeyRanges<Key>::forEachStretch(const FreshRuns<Key>& runs, const Visit& visit)
{
    const std::size_t shares = m_places.size();
    const std::size_t readings = runs.readings();
    const Key* const bounds = m_bounds.data();
    m_workers.forEach(shares, readings, [&](std::size_t share) {
        runs.forEachPiece(readings * share / shares, readings * (share + 1) / shares, [&](Run<Key> run, Label label) {
            for (const Key* bound = bounds; !run.empty(); ++bound) {
                if (const Key key = keyOf<Key>(run.front(), label); key >= *bound) {
                    bound = firstNotBelow(bound, bounds + m_size, key + 1);
                }
                const auto end = std::find_if(run.begin(), run.end(), [label, limit = *bound](ValueKey value) {
                    return keyOf<Key>(value, label) >= limit;
                });
                visit(m_places[share][bound - bounds], label, Run<Key>(run.begin(), end));
                run = Run<Key>(end, run.end());
            }
        });
    });
}

template <class Key>
void KeyRanges<Key>::divide(std::span<const Key> held, const FreshRuns<Key>& runs, Key* fresh)
{
    chooseBounds(held, runs);
    const std::size_t readings = runs.readings();
    m_places.assign(m_workers.tasks(readings, leastRangeCost), {});
    forEachStretch(runs, [](std::uint32_t& count, Label /*label*/, Run<Key> stretch) {
        count += static_cast<std::uint32_t>(stretch.size());
    });

    std::uint32_t next = 0;
    for (std::size_t range = 0; range < m_size; ++range) {
        for (auto& places : m_places) {
            next += std::exchange(places[range], next);
        }
        m_freshStarts[range + 1] = next;
    }

    forEachStretch(runs, [fresh](std::uint32_t& place, Label label, Run<Key> stretch) {
        std::ranges::transform(stretch, fresh + place, [label](ValueKey value) { return keyOf<Key>(value, label); });
        place += static_cast<std::uint32_t>(stretch.size());
    });
}

template <class Key>
void KeyRanges<Key>::chooseBounds(std::span<const Key> held, const FreshRuns<Key>& runs)
{
    const std::size_t cost = foldCost(held.size(), runs.readings());
    m_size = std::min(std::max(m_workers.tasks(cost, leastRangeCost), cost / cachedRangeCost), most);
    m_bounds[m_size - 1] = endKeyOf<Key>;
    if (m_size == 1) {
        return;
    }

    // Each sample stands for the same cost. The offset varies, so that runs of equal length are not all sampled at the
    // same position.
    const std::size_t stride = std::max<std::size_t>(cost / (m_size * samplesPerRange), 1);
    m_samples.clear();
    for (std::size_t at = 0; at < held.size(); at += stride * heldPerFresh) {
        m_samples.push_back(held[at]);
    }
    for (std::size_t at = 0; at + stride <= runs.readings(); at += stride) {
        m_samples.push_back(runs.key(at + m_samples.size() * 2'654'435'761U % stride));
    }
    sortAscending(m_samples);
    for (std::size_t range = 1; range < m_size; ++range) {
        m_bounds[range - 1] = m_samples[m_samples.size() * range / m_size];
    }
}

template class KeyRanges<EntryKey>;
template class KeyRanges<WideKey>;

} // namespace tidemark
