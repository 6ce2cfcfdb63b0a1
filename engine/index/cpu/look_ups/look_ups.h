#pragma once

#include "engine/index/cpu/look_ups/asked_slices.h"
#include "engine/index/cpu/look_ups/change_log.h"
#include "engine/index/cpu/look_ups/host_reader.h"
#include "engine/index/cpu/sorted_keys.h"

namespace tidemark {

/// Answers a reader's questions after each update, while the sorted array lags. It tries, in order: the update's
/// quantiles; slices around what was asked before; and the sorted array, corrected by the changes since. Once those
/// corrections have cost as much as a fold, it folds, and starts a slice where the question fell.
template <class Key>
class LookUps final : public HostView {
public:
    using ValueKey = ValueKeyOf<Key>;
    using Number = NumberOf<Key>;

    /// The parts of the index, which must all be as of the same update whenever this is asked something.
    struct Parts {
        SortedKeys<Key>& sorted;
        PendingStations& pending;
        const StationRuns<Key>& runs;
        Footprint& footprint;
    };

    LookUps(const Quantiles& users, const Parts& parts) : m_index(parts), m_learnt(users) {}

    /// Those that the index is to find: the user's come first.
    const Quantiles& quantiles() const { return m_learnt.all(); }
    /// Call it before this many updates. Returns whether quantiles() has changed.
    bool reviseQuantiles(std::size_t updates);

    /// Whether follow() can be left out, because no reader has needed more than the quantiles lately.
    bool isIdle() const { return m_slices.empty() && m_sums.empty() && !m_log.isKept(); }
    /// Call it for each update, before its station becomes pending.
    void follow(const Change<Key>& change, std::uint32_t held);
    void prefetch(const Change<Key>& change) const { m_slices.prefetch(change); }
    /// `quantiles` are the results of the last update.
    void show(HostReader& reader, std::uint32_t held, std::span<const Number> quantiles);

    std::uint32_t count() const override { return m_held; }
    Width width() const override { return widthOf<Number>; }
    std::uint64_t valueKeyAt(std::uint32_t rank) override;
    RankedKey likelyValueKey() const override;
    StationId stationAt(std::uint32_t rank) override;
    std::uint32_t countBelow(double limit) override;
    FixedPointSum sumOfLeast(std::uint32_t count) override;
    const void* keys() override { return folded().data(); }

private:
    /// The readings below a bound, counted and added up. It follows the updates.
    struct SumBelow {
        ValueKey bound = 0;
        std::uint32_t count = 0;
        FixedPointSum sum;
        std::size_t idle = 0;
    };

    std::size_t foldCost() const;
    bool spend(std::size_t cost);
    bool spendOnLog(std::size_t searches);
    std::span<const Key> folded();
    std::span<const Key> foldedFor(std::uint32_t rank);

    std::uint32_t countBelowKey(ValueKey value);
    std::uint32_t countInArray(ValueKey value) const;
    ValueKey selectWithLog(std::uint32_t rank) const;

    void followSums(const Change<Key>& change, std::size_t mostIdle);
    SumBelow& sumNear(std::uint32_t count);
    void move(SumBelow& below, std::uint32_t count, const RankSlice<Key>* slice);

    Parts m_index;
    LearntQuantiles m_learnt;
    std::uint32_t m_held = 0;
    std::span<const Number> m_quantiles;
    /// The place in m_quantiles of the last answer from there.
    std::optional<std::size_t> m_lastQuantile;
    AskedSlices<Key> m_slices;
    ChangeLog<Key> m_log;
    std::vector<SumBelow> m_sums;
    /// What has been spent on doing without a fold since the last one, in the unit that Workers defines.
    std::size_t m_spent = 0;
    std::vector<StationId> m_tied;
};

} // namespace tidemark
