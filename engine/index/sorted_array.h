#pragma once

#include "engine/index/entry_key.h"
#include "engine/index/sorted_index.h"

#include <algorithm>

namespace tidemark {

/// A validated batch, with the counts that follow from its headers, and the array that receives its quantiles. The
/// readings and the quantiles have the width of the SortedArray that is given the work.
struct IndexWork {
    Batch batch;
    /// One more than the greatest station id seen, including those of this batch.
    std::size_t stations = 0;
    std::uint32_t heldBefore = 0;
    std::span<const std::uint32_t> heldAfter;
    /// How many readings each update replaces.
    std::span<const std::uint32_t> replaced;
    std::span<std::byte> valueBytes;
    std::span<std::byte> medianBytes = {};
    DeviceReaders readers = {};
    /// Empty unless the batch has had windows. An update's entry is its window, if that has slid on from the readings
    /// that the station holds, and otherwise null.
    std::span<const WindowView* const> slides = {};
    /// Whether the batch has only the added readings of those updates. Otherwise they are like any other.
    bool onlyAdded = false;

    /// Null if the update replaces all readings of its station.
    const WindowView* slideOf(std::size_t update) const { return onlyAdded ? slides[update] : nullptr; }
    /// How many readings the update's station has after it.
    std::uint32_t stationCount(std::size_t update) const
    {
        const WindowView* const slide = slideOf(update);
        return slide != nullptr ? static_cast<std::uint32_t>(slide->readings.size()) : batch.updates[update].count;
    }

    std::size_t size() const { return batch.updates.size(); }
    IndexWork subrange(std::size_t first, std::size_t count) const;

    /// A row of quantiles for each update.
    template <class Number>
    std::span<Number> values() const
    {
        return {reinterpret_cast<Number*>(valueBytes.data()), valueBytes.size() / sizeof(Number)};
    }

    /// The median of each update's own readings, NaN until it is found. It is empty if they are not wanted.
    template <class Number>
    std::span<Number> medians() const
    {
        return {reinterpret_cast<Number*>(medianBytes.data()), medianBytes.size() / sizeof(Number)};
    }
};

/// Holds the readings of a SortedIndex at one width. Each backend implements it as a template on the reading's type.
/// SortedIndex describes the functions that have the same names there.
class SortedArray {
public:
    explicit SortedArray(const Quantiles& quantiles) : m_quantiles(quantiles) {}
    SortedArray(const SortedArray&) = delete;
    SortedArray& operator=(const SortedArray&) = delete;
    virtual ~SortedArray() = default;

    /// Runs the work in parts of at most this many readings, but at least one update.
    TransferShares apply(const IndexWork& work, std::optional<std::size_t> readingsAtOnce);
    /// Fills an empty array in linear time. The columns have its width, and `stations` is as in IndexWork.
    void load(const SortedColumns& sorted, std::size_t stations);

    /// Whether it would apply this work faster with whole windows than with what they add and drop.
    virtual bool prefersWholeWindows(const IndexWork& /*work*/) const { return false; }

    virtual void copyTo(SortedColumns& columns) = 0;
    virtual std::vector<double> valuesAt(std::span<const std::uint32_t> ranks) = 0;
    /// The limits have this array's width.
    virtual std::vector<std::uint32_t> countBelow(Readings limits) = 0;
    virtual DeviceView deviceView();
    virtual DeviceColumns deviceColumns();
    virtual GpuTimeout gpuTimeout() const { return std::nullopt; }
    virtual void finish() {}
    virtual void primeCaches() {}
    virtual Footprint footprint() const = 0;
    virtual void setStageTiming(bool /*on*/) {}
    virtual std::uint64_t residentUpdates() const { return 0; }

protected:
    /// Fills in the quantiles of every update that leaves the array non-empty.
    virtual TransferShares run(const IndexWork& work) = 0;
    /// The backend's part of load(). `byStation` has the same readings as `sorted`, in one update for each station that
    /// holds any, in order of value and without gaps.
    virtual void copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations) = 0;

    std::uint32_t size() const { return m_held; }
    const Quantiles& quantiles() const { return m_quantiles; }

private:
    Quantiles m_quantiles;
    std::uint32_t m_held = 0;
};

template <class Key>
void fillColumns(std::span<const Key> keys, SortedColumns& columns)
{
    const std::span<NumberOf<Key>> values = columns.values.resize<NumberOf<Key>>(keys.size());
    columns.stations.resize(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
        values[i] = valueOf(keys[i]);
        columns.stations[i] = stationOf(keys[i]);
    }
}

template <class Key>
std::vector<double> valuesAmong(std::span<const Key> keys, std::span<const std::uint32_t> ranks)
{
    std::vector<double> values(ranks.size());
    std::ranges::transform(ranks, values.begin(), [&](std::uint32_t rank) { return widened(valueOf(keys[rank])); });
    return values;
}

/// The limits must have the keys' width.
template <class Key>
std::vector<std::uint32_t> countKeysBelow(std::span<const Key> keys, Readings limits)
{
    std::vector<std::uint32_t> counts(limits.size());
    std::ranges::transform(limits.as<NumberOf<Key>>(), counts.begin(), [&](NumberOf<Key> limit) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(keys, makeKey(limit, 0)) - keys.begin());
    });
    return counts;
}

/// The columns must have the keys' width.
template <class Key>
std::vector<Key> keysFrom(const SortedColumns& sorted)
{
    std::vector<Key> keys(sorted.stations.size());
    const std::span<const NumberOf<Key>> values = sorted.values.view().as<NumberOf<Key>>();
    for (std::size_t i = 0; i < keys.size(); ++i) {
        keys[i] = makeKey(values[i], sorted.stations[i]);
    }
    return keys;
}

} // namespace tidemark
