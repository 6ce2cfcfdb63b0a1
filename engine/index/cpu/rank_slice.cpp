#include "engine/index/cpu/rank_slice.h"

#include <cmath>
#include <limits>
#include <utility>

namespace tidemark {
namespace {

/// A slice starts with twice its reach in readings, and may grow to this many times its reach.
constexpr std::size_t roomPerReach = 4;
/// The cost of adding or removing a value, and of searching for its place, as a number of values moved.
constexpr std::size_t movesPerEdit = 96;
constexpr std::size_t movesPerSearch = 384;
/// This many values are scanned one by one before a search starts, since an update's readings often lie close.
constexpr int nearby = 8;
/// A search first advances in strides of this length, so that it touches only values that have to move anyway.
constexpr std::ptrdiff_t stride = 256;
/// In a run of some hundred readings, a bound is seldom further than this from where the fleet has it.
constexpr std::size_t likelyDistance = 32;

/// Several times the distance that a rank wanders when all stations draw from one distribution.
std::size_t leastReach(std::size_t held)
{
    return std::clamp<std::size_t>(2 * static_cast<std::size_t>(std::sqrt(held)), 32, 4096);
}

std::size_t greatestReach(std::size_t held)
{
    return std::clamp<std::size_t>(held / 16, leastReach(held), 1U << 19);
}

/// Skips the elements equal to `value` that start at `first`, if there are any.
template <class ValueKey>
const ValueKey* pastTies(const ValueKey* first, const ValueKey* last, ValueKey value)
{
    return first != last && *first == value ? firstNotBelow(first, last, value + 1) : first;
}

} // namespace

template <class Key>
void RankSlice<Key>::reserve(std::size_t held, Footprint& footprint)
{
    m_inside.prepare(roomPerReach * greatestReach(held), footprint, m_size);
}

template <class Key>
void RankSlice<Key>::centre(std::span<const Key> keys, std::uint32_t rank, std::size_t moveBudget)
{
    adaptReach(keys.size(), moveBudget);
    m_low = rank >= m_reach ? valueKeyOf(keys[rank - m_reach]) : 0;
    m_high = valueKeyOf(rank + m_reach < keys.size() ? keys[rank + m_reach] : endKeyOf<Key>);

    const auto before = [&](ValueKey value) { return std::ranges::lower_bound(keys, value, {}, valueKeyOf<Key>); };
    const auto after = [&](ValueKey value) { return std::ranges::upper_bound(keys, value, {}, valueKeyOf<Key>); };
    const auto first = after(m_low);
    const auto last = std::max(first, before(m_high));
    m_below = static_cast<std::uint32_t>(before(m_low) - keys.begin());
    m_shareBelow = (std::uint64_t{m_below} << 32) / (keys.size() + 1);
    m_atLow = static_cast<std::uint32_t>(first - keys.begin()) - m_below;
    m_atHigh = static_cast<std::uint32_t>(after(m_high) - last);
    m_size = static_cast<std::size_t>(last - first);
    std::transform(first, last, m_inside.data(), [](Key key) { return valueKeyOf(key); });
}

/// A wider slice costs more in moves, and a narrower one more in folds. The sum is least where the two are about equal.
template <class Key>
void RankSlice<Key>::adaptReach(std::size_t held, std::size_t moveBudget)
{
    if (m_tooNarrow && m_moved < moveBudget) {
        m_reach *= 2;
    } else if (m_moved > 4 * moveBudget) {
        m_reach /= 2;
    }
    m_greatestReach = greatestReach(held);
    m_reach = std::clamp(m_reach, leastReach(held), m_greatestReach);
    m_tooNarrow = false;
    m_moved = 0;
    m_mostMoved = m_reach > 2 * leastReach(held) ? 32 * moveBudget : std::numeric_limits<std::size_t>::max();
}

template <class Key>
std::optional<ValueKeyOf<Key>> RankSlice<Key>::follow(const Change<Key>& change, std::uint32_t rank)
{
    const Cut removed = cut(change.old);
    const Cut added = cut(change.fresh);
    m_below += added.below - removed.below;
    m_atLow += added.atLow - removed.atLow;
    m_atHigh += added.atHigh - removed.atHigh;
    if (!covers(rank, m_size - removed.inside.size() + added.inside.size()) || m_moved > m_mostMoved) {
        return std::nullopt;
    }
    if (!removed.inside.empty()) {
        remove(removed.inside);
    }
    if (!added.inside.empty()) {
        insert(added.inside);
    }
    return at(rank);
}

template <class Key>
ValueKeyOf<Key> RankSlice<Key>::at(std::uint32_t rank) const
{
    const std::size_t first = m_below + m_atLow;
    if (rank < first) {
        return m_low;
    }
    return rank - first < m_size ? m_inside.data()[rank - first] : m_high;
}

template <class Key>
auto RankSlice<Key>::between(std::uint32_t first, std::uint32_t end) const -> Cut
{
    const std::uint32_t start = m_below + m_atLow;
    const auto stop = static_cast<std::uint32_t>(start + m_size);
    const auto place = [&](std::uint32_t rank) { return m_inside.data() + (std::clamp(rank, start, stop) - start); };
    return {0, std::min(end, start) - std::min(first, start), Run<Key>(place(first), place(end)),
            std::max(end, stop) - std::max(first, stop)};
}

template <class Key>
std::uint32_t RankSlice<Key>::countBelow(ValueKey value) const
{
    const ValueKey* const inside = m_inside.data();
    const auto less = static_cast<std::uint32_t>(firstNotBelow(inside, inside + m_size, value) - inside);
    return m_below + (value > m_low ? m_atLow : 0) + less;
}

/// Whether the slice, with `size` readings inside, contains the rank and fits its array. Marks the slice as too narrow
/// if it fails or comes close to failing.
template <class Key>
bool RankSlice<Key>::covers(std::uint32_t rank, std::size_t size)
{
    const std::size_t end = m_below + m_atLow + size + m_atHigh;
    if (rank >= m_below && rank < end && size <= roomPerReach * m_reach) {
        const std::size_t margin = m_reach / 4;
        m_tooNarrow = m_tooNarrow || (m_low != 0 && rank < m_below + margin) ||
                      (m_high != valueKeyOf(endKeyOf<Key>) && rank + margin >= end);
        return true;
    }
    m_tooNarrow = true;
    if (rank + m_greatestReach < m_below || rank > end + m_greatestReach || size > roomPerReach * m_greatestReach) {
        m_reach = 0; // Not even the widest slice would have lasted, so use the narrowest next.
    }
    return false;
}

/// The part of the run where the low bound falls, if the station's readings are spread like the fleet's.
template <class Key>
Run<Key> RankSlice<Key>::likelyPlaceOfLow(Run<Key> run) const
{
    const std::size_t middle = run.size() * m_shareBelow >> 32;
    const std::size_t first = middle - std::min(middle, likelyDistance);
    return run.subspan(first, std::min(run.size() - first, 2 * likelyDistance));
}

template <class Key>
const ValueKeyOf<Key>* RankSlice<Key>::findLow(Run<Key> run) const
{
    const Run<Key> likely = likelyPlaceOfLow(run);
    const ValueKey* from = likely.data();
    const ValueKey* to = from + likely.size();
    if (likely.front() >= m_low) {
        to = std::exchange(from, run.data());
    } else if (likely.back() < m_low) {
        from = std::exchange(to, run.data() + run.size());
    }
    return firstNotBelow(from, to, m_low);
}

template <class Key>
void RankSlice<Key>::prefetch(const Change<Key>& change) const
{
    constexpr std::size_t perCacheLine = 64 / sizeof(ValueKey);
    for (const Run<Key> run : {change.old, Run<Key>(change.fresh)}) {
        if (run.size() <= 2 * likelyDistance) {
            continue;
        }
        const Run<Key> likely = likelyPlaceOfLow(run);
        for (std::size_t i = 0; i < likely.size(); i += perCacheLine) {
            __builtin_prefetch(&likely[i]);
        }
    }
}

template <class Key>
auto RankSlice<Key>::cut(Run<Key> run) const -> Cut
{
    const ValueKey* const end = run.data() + run.size();
    const ValueKey* const low = run.size() > 2 * likelyDistance ? findLow(run) : firstNotBelow(run.data(), end, m_low);
    const ValueKey* const first = pastTies(low, end, m_low);
    const ValueKey* const last = std::find_if(first, end, [this](ValueKey value) { return value >= m_high; });
    return {static_cast<std::uint32_t>(low - run.data()), static_cast<std::uint32_t>(first - low),
            Run<Key>(first, last), static_cast<std::uint32_t>(pastTies(last, end, m_high) - last)};
}

/// All of the values must be in the slice.
template <class Key>
void RankSlice<Key>::remove(Run<Key> values)
{
    ValueKey* const end = m_inside.data() + m_size;
    ValueKey* out = firstNotBelow(m_inside.data(), end, values.front());
    ValueKey* in = out + 1;
    m_moved += static_cast<std::size_t>(end - in) + values.size() * movesPerEdit;
    for (const ValueKey value : values.subspan(1)) {
        for (int scanned = 0; scanned < nearby && *in < value; ++scanned) {
            *out++ = *in++;
        }
        if (*in < value) {
            ValueKey* from = in;
            while (end - from > stride && from[stride] < value) {
                from += stride;
            }
            ValueKey* const found = firstNotBelow(from, from + std::min(stride, end - from), value);
            out = std::copy(in, found, out);
            in = found;
            m_moved += movesPerSearch;
        }
        ++in;
    }
    std::copy(in, end, out);
    m_size -= values.size();
}

template <class Key>
void RankSlice<Key>::insert(Run<Key> values)
{
    ValueKey* const begin = m_inside.data();
    ValueKey* in = begin + m_size;
    ValueKey* out = in + values.size();
    for (std::size_t i = values.size(); i-- > 0;) {
        const ValueKey value = values[i];
        const auto mustMove = [&] { return in != begin && in[-1] > value; };
        for (int scanned = 0; scanned < nearby && mustMove(); ++scanned) {
            *--out = *--in;
        }
        if (mustMove()) {
            ValueKey* to = in;
            while (to - begin > stride && to[-stride] > value) {
                to -= stride;
            }
            ValueKey* const place = firstNotBelow(to - std::min(stride, to - begin), to, value + 1);
            out = std::copy_backward(place, in, out);
            in = place;
            m_moved += movesPerSearch;
        }
        *--out = value;
    }
    m_moved += static_cast<std::size_t>(begin + m_size - in) + values.size() * movesPerEdit;
    m_size += values.size();
}

template class RankSlice<EntryKey>;
template class RankSlice<WideKey>;

} // namespace tidemark
