#pragma once

#include "engine/core/backend_info.h"
#include "engine/core/batch.h"
#include "engine/core/quantiles.h"
#include "engine/core/results.h"
#include "engine/index/device_readers.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace tidemark {

class SortedArray;
class WindowPacker;
struct IndexWork;

struct Entry {
    /// The same number, whatever the index's width.
    double value = 0;
    StationId station = 0;

    bool operator==(const Entry&) const = default;
};

/// The readings of an index in order, at its width, and their stations.
struct SortedColumns {
    ReadingBuffer values;
    std::vector<StationId> stations;

    std::vector<Entry> entries() const;
};

/// The sorted readings in device memory. They are valid for work that is queued on `stream`, a cudaStream_t, before the
/// next update.
struct DeviceColumns {
    /// Floats or doubles, as the index is narrow or wide.
    const void* values = nullptr;
    const StationId* stations = nullptr;
    void* stream = nullptr;
};

/// All stations' current readings, ordered by value and then station. Results are the same numbers on every backend, at
/// either width, and however the updates are cut into batches. For one thread at a time.
class SortedIndex {
public:
    using ArrayFactory = std::function<std::unique_ptr<SortedArray>(const Quantiles&, Width)>;

    /// It starts narrow.
    SortedIndex(const Quantiles& quantiles, ArrayFactory createArray);
    SortedIndex(const SortedIndex&) = delete;
    SortedIndex& operator=(const SortedIndex&) = delete;
    ~SortedIndex();

    /// Applies any number of updates. On return the batch's memory may be reused. A wide batch that has any readings
    /// widens the index first, and the results have the index's width.
    /// A malformed batch throws std::invalid_argument and changes nothing. After any other exception the index can
    /// only be destroyed.
    void apply(const Batch& batch, Results& results, DeviceReaders readers = {});

    /// Holds float64 from now on, which changes no reading. After an exception the index can only be destroyed.
    void widen();
    Width width() const { return m_width; }

    /// Both are a copy of the whole index, in order.
    void copyTo(SortedColumns& columns);
    std::vector<Entry> entries();
    /// The reading at each rank, which must be below size().
    std::vector<double> valuesAt(std::span<const std::uint32_t> ranks);
    /// For each limit, the number of readings that are less.
    std::vector<std::uint32_t> countBelow(std::span<const double> limits);
    /// These two throw std::logic_error unless the index is on the GPU.
    DeviceView deviceView();
    DeviceColumns deviceColumns();
    GpuTimeout gpuTimeout() const;
    /// Completes the work that apply() deferred in order to return its results sooner.
    void finish();
    /// Call it shortly before an update is expected after a sleep. A launch takes several times as long while the
    /// driver's code is not in the caches, and this fetches it. It changes nothing.
    void primeCaches();
    Footprint footprint() const;
    /// Whether Results::transfers is measured for batches. The benchmark turns it off to find what that costs.
    void setStageTiming(bool on);
    /// Whether apply() fills Results::stationMedians, with the reading of rank count / 2 in each update. It is NaN for
    /// an empty update, and for one that the GPU applies by itself and not in a pass.
    void findStationMedians(bool on) { m_findsMedians = on; }
    /// Whether the GPU must get the whole of each sliding window, because a reader looks at the update's own readings.
    void needWholeWindows(bool on) { m_needsWholeWindows = on; }
    /// How many updates a resident kernel has applied. Batches and long updates never go to it.
    std::uint64_t residentUpdates() const;

    /// Makes apply() work on at most this many readings at a time, but at least one update. That saves memory and costs
    /// time.
    void limitReadingsAtOnce(std::size_t readings) { m_readingsAtOnce = readings; }

    std::uint32_t size() const { return m_held; }
    const Quantiles& quantiles() const { return m_quantiles; }

private:
    Batch atOwnWidth(const Batch& batch);
    template <class Number>
    void applyAs(const Batch& batch, Results& results, DeviceReaders readers);
    template <class Number>
    TransferShares applyWithWindows(IndexWork work);

    Quantiles m_quantiles;
    ArrayFactory m_createArray;
    std::unique_ptr<SortedArray> m_array;
    Width m_width = Width::Narrow;
    std::optional<std::size_t> m_readingsAtOnce;
    std::optional<bool> m_stageTiming;
    bool m_findsMedians = false;
    bool m_needsWholeWindows = false;
    /// Null until a batch has had windows.
    std::unique_ptr<WindowPacker> m_windows;
    std::uint64_t m_residentUpdatesWhileNarrow = 0;
    std::uint32_t m_held = 0;
    std::vector<std::uint32_t> m_stationCounts;
    std::vector<std::uint32_t> m_replaced;
    /// A narrow batch on its way into a wide index.
    std::vector<UpdateHeader> m_widenedUpdates;
    std::vector<double> m_widenedReadings;
};

} // namespace tidemark
