#include "engine/index/cpu/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace tidemark {
namespace {

/// vqsort makes a system call for its seed on every call, which takes longer than a counting sort of this many.
constexpr std::size_t longestSortByCounting = 48;
constexpr std::size_t shortestRadixSort = 1024;
constexpr int mostDigitBits = 11;

const hwy::Sorter& sorter()
{
    thread_local const hwy::Sorter instance;
    return instance;
}

/// A value's place is the number of smaller values, plus the number of equal values that are already placed.
void sortByCounting(std::span<std::uint32_t> values)
{
    constexpr std::size_t lanes = 4;
    std::array<std::uint32_t, longestSortByCounting> unsorted{};
    unsorted.fill(~0U);
    std::ranges::copy(values, unsorted.begin());
    const auto padded = std::span(unsorted).first((values.size() + lanes - 1) / lanes * lanes);
    std::array<std::uint8_t, longestSortByCounting> equals{};
    for (const std::uint32_t value : padded.first(values.size())) {
        std::uint32_t less = 0;
        for (const std::uint32_t other : padded) {
            less += other < value ? 1 : 0;
        }
        values[less + equals[less]++] = value;
    }
}

/// One stable pass of a radix sort.
template <class Digit>
void distribute(std::span<const EntryKey> keys, EntryKey* out, Digit digitOf)
{
    std::array<std::uint32_t, 1U << mostDigitBits> places{};
    for (const EntryKey key : keys) {
        ++places[digitOf(key)];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const EntryKey key : keys) {
        out[places[digitOf(key)]++] = key;
    }
}

/// Sorts only on the bits in which the values differ, so a narrow range takes one or two passes. Returns the array that
/// holds the result: `keys` or `scratch`.
EntryKey* radixSort(std::span<EntryKey> keys, EntryKey* scratch)
{
    ValueKey least = valueKeyOf(endKey);
    ValueKey greatest = 0;
    for (const EntryKey key : keys) {
        least = std::min(least, valueKeyOf(key));
        greatest = std::max(greatest, valueKeyOf(key));
    }
    const auto bits = static_cast<int>(std::bit_width(greatest - least));
    const int passes = std::max((bits + mostDigitBits - 1) / mostDigitBits, 1);
    const int digitBits = (bits + passes - 1) / passes;
    EntryKey* from = keys.data();
    for (int shift = 0; shift < bits; shift += digitBits) {
        distribute({from, keys.size()}, scratch,
                   [=](EntryKey key) { return (valueKeyOf(key) - least) >> shift & ((1U << digitBits) - 1); });
        std::swap(from, scratch);
    }
    return from;
}

/// A division of keys into a few stretches that are each sorted already.
struct Stretches {
    static constexpr std::size_t most = 8;

    /// Returns false if the keys have more than `most` stretches.
    bool find(std::span<const EntryKey> keys)
    {
        for (; starts[count] < keys.size() && count < most; ++count) {
            starts[count + 1] = std::ranges::is_sorted_until(keys.subspan(starts[count])) - keys.begin();
        }
        return starts[count] == keys.size();
    }

    std::size_t count = 0;
    std::array<std::size_t, most + 1> starts{};
};

/// Returns the array that holds the result: `from` or `scratch`.
EntryKey* mergeStretches(const Stretches& stretches, EntryKey* from, EntryKey* scratch)
{
    const auto start = [&](std::size_t i) { return stretches.starts[std::min(i, stretches.count)]; };
    for (std::size_t width = 1; width < stretches.count; width *= 2) {
        for (std::size_t i = 0; i < stretches.count; i += 2 * width) {
            EntryKey* const middle = from + start(i + width);
            mergeKeys({from + start(i), middle}, {middle, from + start(i + 2 * width)}, scratch + start(i));
        }
        std::swap(from, scratch);
    }
    return from;
}

} // namespace

void sortAscending(std::span<std::uint32_t> values)
{
    if (values.size() > longestSortByCounting) {
        sorter()(values.data(), values.size(), hwy::SortAscending());
    } else if (values.size() > 1) {
        sortByCounting(values);
    }
}

void sortAscending(std::span<EntryKey> keys)
{
    sorter()(keys.data(), keys.size(), hwy::SortAscending());
}

void sortByValue(std::span<EntryKey> keys, EntryKey* scratch)
{
    Stretches stretches;
    const EntryKey* sorted = keys.data();
    if (stretches.find(keys)) {
        sorted = mergeStretches(stretches, keys.data(), scratch);
    } else if (keys.size() >= shortestRadixSort) {
        sorted = radixSort(keys, scratch);
    } else {
        sortAscending(keys);
    }
    if (sorted != keys.data()) {
        std::copy_n(sorted, keys.size(), keys.data());
    }
}

void mergeKeys(std::span<const EntryKey> a, std::span<const EntryKey> b, EntryKey* out)
{
    // Where the two inputs alternate often, a branch would be mispredicted. Arithmetic avoids that, but makes each
    // iteration wait for the one before, so this merges from both ends at once. Within as many iterations as the
    // shorter input has keys, neither end can run off an input.
    constexpr std::size_t predictableRatio = 12;
    for (std::size_t count = 0; (count = std::min(a.size(), b.size())) * predictableRatio > a.size() + b.size();) {
        const std::size_t last = a.size() + b.size() - 1;
        std::size_t frontOfA = 0;
        std::size_t backOfA = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const EntryKey firstA = a[frontOfA];
            const EntryKey firstB = b[i - frontOfA];
            out[i] = std::min(firstA, firstB);
            frontOfA += static_cast<std::size_t>(firstA < firstB);

            const EntryKey lastA = a[a.size() - 1 - backOfA];
            const EntryKey lastB = b[b.size() - 1 - (i - backOfA)];
            out[last - i] = std::max(lastA, lastB);
            backOfA += static_cast<std::size_t>(lastA >= lastB);
        }
        a = a.subspan(frontOfA, a.size() - frontOfA - backOfA);
        b = b.subspan(count - frontOfA, b.size() - (2 * count - frontOfA - backOfA));
        out += count;
    }
    std::ranges::merge(a, b, out);
}

} // namespace tidemark
