#include "engine/index/cpu/rank_window.h"

#include <cmath>
#include <limits>

namespace tidemark {
namespace {

/// A window holds at most this many times its reach, which is twice what it starts with.
constexpr std::size_t roomPerReach = 4;
/// Adding or removing a value, and searching for its place, cost about as much as moving this many.
constexpr std::size_t movesPerEdit = 96;
constexpr std::size_t movesPerSearch = 384;
/// Values are stepped over one by one this far before a search takes over, since an update's readings often lie close.
constexpr int nearby = 8;
/// A search first strides over the values that are about to move anyway, so that it touches no others.
constexpr std::ptrdiff_t stride = 256;

/// Several times the distance that a rank wanders when all stations draw from one distribution.
std::size_t leastReach(std::size_t held)
{
    return std::clamp<std::size_t>(2 * static_cast<std::size_t>(std::sqrt(held)), 32, 4096);
}

std::size_t greatestReach(std::size_t held)
{
    return std::clamp<std::size_t>(held / 16, leastReach(held), 1U << 19);
}

/// The end of the stretch of `value` that starts at `first`, if any does.
const ValueKey* pastTies(const ValueKey* first, const ValueKey* last, ValueKey value)
{
    return first != last && *first == value ? firstNotBelow(first, last, value + 1) : first;
}

} // namespace

void RankWindow::reserve(std::size_t held, Footprint& footprint)
{
    m_inside.prepare(roomPerReach * greatestReach(held), footprint, m_size);
}

void RankWindow::centre(std::span<const EntryKey> keys, std::uint32_t rank, std::size_t worth)
{
    adaptReach(keys.size(), worth);
    m_low = rank >= m_reach ? valueKeyOf(keys[rank - m_reach]) : 0;
    m_high = valueKeyOf(rank + m_reach < keys.size() ? keys[rank + m_reach] : endKey);

    const auto before = [&](ValueKey value) { return std::ranges::lower_bound(keys, value, {}, valueKeyOf); };
    const auto after = [&](ValueKey value) { return std::ranges::upper_bound(keys, value, {}, valueKeyOf); };
    const auto first = after(m_low);
    const auto last = std::max(first, before(m_high));
    m_below = static_cast<std::uint32_t>(before(m_low) - keys.begin());
    m_atLow = static_cast<std::uint32_t>(first - keys.begin()) - m_below;
    m_atHigh = static_cast<std::uint32_t>(after(m_high) - last);
    m_size = static_cast<std::size_t>(last - first);
    std::transform(first, last, m_inside.data(), [](EntryKey key) { return valueKeyOf(key); });
}

/// Moves cost more the wider the window is, and folds the narrower: their sum is least where the two are alike.
void RankWindow::adaptReach(std::size_t held, std::size_t worth)
{
    if (m_strained && m_moved < worth) {
        m_reach *= 2;
    } else if (m_moved > 4 * worth) {
        m_reach /= 2;
    }
    m_greatestReach = greatestReach(held);
    m_reach = std::clamp(m_reach, leastReach(held), m_greatestReach);
    m_strained = false;
    m_moved = 0;
    m_mostMoved = m_reach > 2 * leastReach(held) ? 32 * worth : std::numeric_limits<std::size_t>::max();
}

std::optional<ValueKey> RankWindow::follow(const Change& change, std::uint32_t rank)
{
    const Cut gone = cut(change.old);
    const Cut come = cut(change.fresh);
    m_below += come.below - gone.below;
    m_atLow += come.atLow - gone.atLow;
    m_atHigh += come.atHigh - gone.atHigh;
    if (!covers(rank, m_size - gone.inside.size() + come.inside.size()) || m_moved > m_mostMoved) {
        return std::nullopt;
    }
    if (!gone.inside.empty()) {
        remove(gone.inside);
    }
    if (!come.inside.empty()) {
        insert(come.inside);
    }

    const std::size_t first = m_below + m_atLow;
    if (rank < first) {
        return m_low;
    }
    return rank - first < m_size ? m_inside.data()[rank - first] : m_high;
}

/// Whether the window, with `size` readings inside, holds the rank and fits its room. Notes how near it comes.
bool RankWindow::covers(std::uint32_t rank, std::size_t size)
{
    const std::size_t end = m_below + m_atLow + size + m_atHigh;
    if (rank >= m_below && rank < end && size <= roomPerReach * m_reach) {
        const std::size_t margin = m_reach / 4;
        m_strained = m_strained || (m_low != 0 && rank < m_below + margin) ||
                     (m_high != valueKeyOf(endKey) && rank + margin >= end);
        return true;
    }
    m_strained = true;
    if (rank + m_greatestReach < m_below || rank > end + m_greatestReach || size > roomPerReach * m_greatestReach) {
        m_reach = 0; // No window would have lasted, so the next is the cheapest.
    }
    return false;
}

RankWindow::Cut RankWindow::cut(Run run) const
{
    const ValueKey* const end = run.data() + run.size();
    const ValueKey* const low = firstNotBelow(run.data(), end, m_low);
    const ValueKey* const first = pastTies(low, end, m_low);
    const ValueKey* const last = std::find_if(first, end, [this](ValueKey value) { return value >= m_high; });
    return {static_cast<std::uint32_t>(low - run.data()), static_cast<std::uint32_t>(first - low), Run(first, last),
            static_cast<std::uint32_t>(pastTies(last, end, m_high) - last)};
}

/// Every one of the values is in the window.
void RankWindow::remove(Run values)
{
    ValueKey* const end = m_inside.data() + m_size;
    ValueKey* out = firstNotBelow(m_inside.data(), end, values.front());
    ValueKey* in = out + 1;
    m_moved += static_cast<std::size_t>(end - in) + values.size() * movesPerEdit;
    for (const ValueKey value : values.subspan(1)) {
        for (int step = 0; step < nearby && *in < value; ++step) {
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

void RankWindow::insert(Run values)
{
    ValueKey* const begin = m_inside.data();
    ValueKey* in = begin + m_size;
    ValueKey* out = in + values.size();
    for (std::size_t i = values.size(); i-- > 0;) {
        const ValueKey value = values[i];
        const auto mustMove = [&] { return in != begin && in[-1] > value; };
        for (int step = 0; step < nearby && mustMove(); ++step) {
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

} // namespace tidemark
