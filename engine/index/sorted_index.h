#pragma once

#include "engine/core/backend_info.h"
#include "engine/core/batch.h"
#include "engine/core/quantiles.h"
#include "engine/core/results.h"
#include "engine/index/entry_key.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tidemark {

struct Entry {
    float value = 0;
    StationId station = 0;

    bool operator==(const Entry&) const = default;
};

/// The longest wait for the GPU. Empty means no limit.
using GpuTimeout = std::optional<std::chrono::nanoseconds>;

/// The sorted keys in device memory. They are valid for work that is queued on `stream`, a cudaStream_t, before the
/// next update.
struct DeviceView {
    const EntryKey* keys = nullptr;
    std::uint32_t count = 0;
    void* stream = nullptr;
    GpuTimeout timeout = std::nullopt;
};

/// Like DeviceView, but with values and stations in separate arrays.
struct DeviceColumns {
    const float* values = nullptr;
    const StationId* stations = nullptr;
    void* stream = nullptr;
};

/// A validated batch, with the counts that follow from its headers, and the array that receives its quantiles.
struct IndexWork {
    Batch batch;
    std::uint32_t heldBefore = 0;
    std::span<const std::uint32_t> heldAfter;
    /// How many readings each update replaces.
    std::span<const std::uint32_t> replaced;
    std::span<float> values;

    std::size_t size() const { return batch.updates.size(); }
    IndexWork subrange(std::size_t first, std::size_t count) const;
};

/// All stations' current readings, ordered by value and then station. Results are the same, bit for bit, on every
/// backend and however the updates are cut into batches. For one thread at a time.
class SortedIndex {
public:
    explicit SortedIndex(const Quantiles& quantiles) : m_quantiles(quantiles) {}
    SortedIndex(const SortedIndex&) = delete;
    SortedIndex& operator=(const SortedIndex&) = delete;
    virtual ~SortedIndex() = default;

    /// Applies any number of updates. On return the batch's memory may be reused.
    /// A malformed batch throws std::invalid_argument and changes nothing. After any other exception the index can
    /// only be destroyed.
    void apply(const Batch& batch, Results& results);

    /// A copy of the whole index, in order.
    virtual std::vector<Entry> entries() = 0;
    /// Replaces each probe, a rank below size(), with the key at that rank.
    virtual void keysAt(std::span<std::uint64_t> probes) = 0;
    /// Replaces each probe, a key, with the number of keys that are less.
    virtual void ranksOf(std::span<std::uint64_t> probes) = 0;
    /// These two throw std::logic_error unless the index is on the GPU.
    virtual DeviceView deviceView();
    virtual DeviceColumns deviceColumns();
    /// Completes the work that apply() deferred in order to return its results sooner.
    virtual void finish() {}
    virtual Footprint footprint() const = 0;
    /// Whether Results::transfers is measured for batches. The benchmark turns it off to find what that costs.
    virtual void setStageTiming(bool /*on*/) {}
    /// How many updates a resident kernel has applied. Batches and long updates never go to it.
    virtual std::uint64_t residentUpdates() const { return 0; }

    /// Makes apply() work on at most this many readings at a time, but at least one update. That saves memory and costs
    /// time.
    void limitReadingsAtOnce(std::size_t readings) { m_readingsAtOnce = readings; }

    std::uint32_t size() const { return m_held; }
    const Quantiles& quantiles() const { return m_quantiles; }

    static std::vector<Entry> entriesOf(std::span<const EntryKey> keys);

protected:
    /// Fills in the quantiles of every update that leaves the index non-empty.
    virtual TransferShares run(const IndexWork& work) = 0;

    /// One more than the greatest station id seen, including those of the current batch.
    std::size_t stationCount() const { return m_stationCounts.size(); }

private:
    std::size_t updatesAtOnce(std::span<const UpdateHeader> updates) const;

    Quantiles m_quantiles;
    std::optional<std::size_t> m_readingsAtOnce;
    std::uint32_t m_held = 0;
    std::vector<std::uint32_t> m_stationCounts;
    std::vector<std::uint32_t> m_replaced;
};

} // namespace tidemark
