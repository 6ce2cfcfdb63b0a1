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
/// Wide keys are distributed by this many bits at most, after which few of them are left tied.
constexpr int mostWideBits = 2 * mostDigitBits;

const hwy::Sorter& sorter()
{
    thread_local const hwy::Sorter instance;
    return instance;
}

/// A value's place is the number of smaller values, plus the number of equal values that are already placed.
template <class Value>
void sortByCounting(std::span<Value> values)
{
    constexpr std::size_t lanes = 4;
    std::array<Value, longestSortByCounting> unsorted{};
    unsorted.fill(~Value{0});
    std::ranges::copy(values, unsorted.begin());
    const auto padded = std::span(unsorted).first((values.size() + lanes - 1) / lanes * lanes);
    std::array<std::uint8_t, longestSortByCounting> equals{};
    for (const Value value : padded.first(values.size())) {
        std::uint32_t less = 0;
        for (const Value other : padded) {
            less += other < value ? 1 : 0;
        }
        values[less + equals[less]++] = value;
    }
}

/// One stable pass of a radix sort.
template <class Key, class Digit>
void distribute(std::span<const Key> keys, Key* out, Digit digitOf)
{
    std::array<std::uint32_t, 1U << mostDigitBits> places{};
    for (const Key key : keys) {
        ++places[digitOf(key)];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Key key : keys) {
        out[places[digitOf(key)]++] = key;
    }
}

/// Finishes the sort of keys that are in order of `groupOf`.
template <class Key, class Group>
void sortWithinGroups(std::span<Key> keys, Group groupOf)
{
    for (auto at = keys.begin(); (at = std::is_sorted_until(at, keys.end())) != keys.end();) {
        const auto outside = [&, group = groupOf(*at)](Key key) { return groupOf(key) != group; };
        const auto first = std::find_if(std::reverse_iterator(at), keys.rend(), outside).base();
        at = std::find_if(at, keys.end(), outside);
        sortAscending(std::span(first, at));
    }
}

/// Sorts only on the bits in which the values differ, so a narrow range takes one or two passes. Returns the array that
/// holds the result: `keys` or `scratch`.
template <class Key>
Key* radixSort(std::span<Key> keys, Key* scratch)
{
    ValueKeyOf<Key> least = valueKeyOf(endKeyOf<Key>);
    ValueKeyOf<Key> greatest = 0;
    for (const Key key : keys) {
        least = std::min(least, valueKeyOf(key));
        greatest = std::max(greatest, valueKeyOf(key));
    }
    const auto bits = static_cast<int>(std::bit_width(greatest - least));
    const int skipped = std::is_same_v<Key, WideKey> ? std::max(bits - mostWideBits, 0) : 0;
    const int passes = std::max((bits - skipped + mostDigitBits - 1) / mostDigitBits, 1);
    const int digitBits = (bits - skipped + passes - 1) / passes;
    Key* from = keys.data();
    for (int shift = skipped; shift < bits; shift += digitBits) {
        distribute<Key>({from, keys.size()}, scratch,
                        [=](Key key) { return (valueKeyOf(key) - least) >> shift & ((1U << digitBits) - 1); });
        std::swap(from, scratch);
    }
    if (skipped > 0) {
        sortWithinGroups(std::span(from, keys.size()), [=](Key key) { return (valueKeyOf(key) - least) >> skipped; });
    }
    return from;
}

/// A division of keys into a few stretches that are each sorted already.
struct Stretches {
    static constexpr std::size_t most = 8;

    /// Returns false if the keys have more than `most` stretches.
    template <class Key>
    bool find(std::span<const Key> keys)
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
template <class Key>
Key* mergeStretches(const Stretches& stretches, Key* from, Key* scratch)
{
    const auto start = [&](std::size_t i) { return stretches.starts[std::min(i, stretches.count)]; };
    for (std::size_t width = 1; width < stretches.count; width *= 2) {
        for (std::size_t i = 0; i < stretches.count; i += 2 * width) {
            Key* const middle = from + start(i + width);
            mergeKeys<Key>({from + start(i), middle}, {middle, from + start(i + 2 * width)}, scratch + start(i));
        }
        std::swap(from, scratch);
    }
    return from;
}

template <class Value>
void sortValues(std::span<Value> values)
{
    if (values.size() > longestSortByCounting) {
        sorter()(values.data(), values.size(), hwy::SortAscending());
    } else if (values.size() > 1) {
        sortByCounting(values);
    }
}

} // namespace

void sortAscending(std::span<std::uint32_t> values)
{
    sortValues(values);
}

void sortAscending(std::span<std::uint64_t> values)
{
    sortValues(values);
}

void sortAscending(std::span<WideKey> keys)
{
    static_assert(std::endian::native == std::endian::little && sizeof(hwy::uint128_t) == sizeof(WideKey));
    if (keys.size() > longestSortByCounting) {
        sorter()(reinterpret_cast<hwy::uint128_t*>(keys.data()), keys.size(), hwy::SortAscending());
    } else {
        std::ranges::sort(keys);
    }
}

template <class Key>
void sortByValue(std::span<Key> keys, Key* scratch)
{
    Stretches stretches;
    const Key* sorted = keys.data();
    if (stretches.find<Key>(keys)) {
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

template <class Key>
void mergeKeys(std::span<const Key> a, std::span<const Key> b, Key* out)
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
            const Key firstA = a[frontOfA];
            const Key firstB = b[i - frontOfA];
            out[i] = lesserKey(firstA, firstB);
            frontOfA += static_cast<std::size_t>(firstA < firstB);

            const Key lastA = a[a.size() - 1 - backOfA];
            const Key lastB = b[b.size() - 1 - (i - backOfA)];
            out[last - i] = greaterKey(lastA, lastB);
            backOfA += static_cast<std::size_t>(lastA >= lastB);
        }
        a = a.subspan(frontOfA, a.size() - frontOfA - backOfA);
        b = b.subspan(count - frontOfA, b.size() - (2 * count - frontOfA - backOfA));
        out += count;
    }
    std::ranges::merge(a, b, out);
}

template void sortByValue(std::span<EntryKey>, EntryKey*);
template void sortByValue(std::span<WideKey>, WideKey*);
template void mergeKeys(std::span<const EntryKey>, std::span<const EntryKey>, EntryKey*);
template void mergeKeys(std::span<const WideKey>, std::span<const WideKey>, WideKey*);

} // namespace tidemark
