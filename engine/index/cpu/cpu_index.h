#pragma once

#include "engine/index/cpu/path_choice.h"
#include "engine/index/cpu/pending_stations.h"
#include "engine/index/cpu/rank_windows.h"
#include "engine/index/cpu/sorted_keys.h"
#include "engine/index/cpu/station_runs.h"
#include "engine/index/cpu/workers.h"
#include "engine/index/sorted_index.h"

#include <vector>

namespace tidemark {

/// Answers updates from rank windows, or by a batch pass when ranks move too fast for those. Under the windows, the
/// sorted array is brought up to date, by a fold, only when one fails, when much is pending, or when it is asked for.
class CpuIndex final : public SortedIndex {
public:
    /// `threads` is as BackendTuning::cpuThreads.
    explicit CpuIndex(const Quantiles& quantiles, unsigned threads = 0);

    std::vector<Entry> entries() override;
    void finish() override;
    void keysAt(std::span<std::uint64_t> probes) override;
    void ranksOf(std::span<std::uint64_t> probes) override;
    Footprint footprint() const override;

private:
    /// The most that room has been made for.
    struct Reserved {
        std::size_t held = 0;
        /// In one step.
        std::size_t readings = 0;
        std::size_t stations = 0;
    };

    TransferShares run(const IndexWork& work) override;
    void applyStep(const IndexWork& work);
    void reserve(std::size_t held, std::size_t readings);
    void sortUpdates(const IndexWork& work, std::size_t readings);
    RankWindows::Followed applyByWindows(const IndexWork& work, std::span<Change> changes);
    void applyByPass(const IndexWork& work, std::span<const Change> changes);
    void fold();
    std::size_t avoidableFoldCost() const;

    Footprint m_footprint;
    Reserved m_reserved;
    Workers m_workers;
    StationRuns m_runs;
    PendingStations m_pending;
    SortedKeys m_sorted;
    RankWindows m_windows;
    PathChoice m_choice;
    /// For each update of the running step.
    std::vector<Change> m_changes;
    /// How many updates the windows are given at once. What they do past the first failure among them is wasted.
    std::size_t m_lookahead = 1;
};

} // namespace tidemark
