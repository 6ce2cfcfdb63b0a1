#include "engine/index/cpu/look_ups/look_ups.h"

#include "engine/index/float_limit.h"

#include <cmath>

namespace tidemark {
namespace {

// In the unit that Workers defines.
constexpr std::size_t leastFoldCost = 256;
constexpr std::size_t runSearchCost = 8;
/// What it costs to keep a slice or a sum up to date for one update.
constexpr std::size_t upkeepCost = 64;

constexpr std::size_t mostSums = 32;
/// A sum is moved by up to this many ranks. For one further away, a copy is moved.
constexpr std::uint32_t shortMove = 4096;

} // namespace

template <class Key>
bool LookUps<Key>::reviseQuantiles(std::size_t updates)
{
    m_lastQuantile.reset(); // Places may change, and only a question keeps a quantile in use.
    const bool fewer = m_learnt.age(updates);
    return m_slices.teach(m_learnt) || fewer;
}

template <class Key>
void LookUps<Key>::follow(const Change<Key>& change, std::uint32_t held)
{
    m_held = held;
    if (m_index.pending.empty()) {
        m_log.clear(m_log.isKept());
        m_spent = 0;
    }
    // A log this long would have cost more than a fold, if it had been searched at each update.
    if (m_log.changes() * m_log.changes() * runSearchCost > foldCost() ||
        m_log.readings() + change.old.size() + change.fresh.size() > held / 2 + 4096) {
        m_log.clear(false);
    }
    if (m_log.isKept()) {
        m_log.add(change);
    }
    const std::size_t mostIdle = foldCost() / upkeepCost;
    m_slices.follow(change, held, mostIdle);
    followSums(change, mostIdle);
}

template <class Key>
void LookUps<Key>::show(HostReader& reader, std::uint32_t held, std::span<const Number> quantiles)
{
    m_held = held;
    m_quantiles = quantiles;
    reader.read(*this);
}

template <class Key>
std::uint64_t LookUps<Key>::valueKeyAt(std::uint32_t rank)
{
    if (const std::optional<std::size_t> quantile = m_learnt.use(rank, m_held)) {
        m_lastQuantile = quantile;
        return valueKeyOfReading(m_quantiles[*quantile]);
    }
    if (const std::optional<ValueKey> value = m_slices.at(rank, m_held)) {
        return *value;
    }
    if (spendOnLog(valueShiftOf<Key>)) {
        return selectWithLog(rank);
    }
    const Key key = foldedFor(rank)[rank];
    return m_slices.at(rank, m_held).value_or(valueKeyOf(key)); // This way the question counts towards a quantile.
}

template <class Key>
RankedKey LookUps<Key>::likelyValueKey() const
{
    if (!m_lastQuantile || m_held == 0) {
        return {m_held, 0};
    }
    return {m_learnt.all().rank(*m_lastQuantile, m_held), valueKeyOfReading(m_quantiles[*m_lastQuantile])};
}

/// Slices hold no stations, so it gathers those of all readings with the rank's value.
template <class Key>
StationId LookUps<Key>::stationAt(std::uint32_t rank)
{
    if (m_index.pending.empty()) {
        return stationOf(folded()[rank]);
    }
    const auto value = static_cast<ValueKey>(valueKeyAt(rank));
    const std::uint32_t place = rank - countBelowKey(value);
    const auto ties = std::ranges::equal_range(m_index.sorted.keys(), value, {}, valueKeyOf<Key>);
    if (!spend(ties.size() + place + m_index.pending.stations().size() * 2 * runSearchCost)) {
        return stationOf(foldedFor(rank)[rank]);
    }
    m_tied.clear();
    for (const Key key : ties) {
        if (!m_index.pending.contains(stationOf(key))) {
            m_tied.push_back(stationOf(key));
        }
    }
    for (const StationId station : m_index.pending.stations()) {
        const Run<Key> run = m_index.runs[station];
        for (std::size_t i = countBelowIn(run, value); i < run.size() && run[i] == value; ++i) {
            m_tied.push_back(station);
        }
    }
    std::ranges::nth_element(m_tied, m_tied.begin() + place);
    return m_tied[place];
}

template <class Key>
std::uint32_t LookUps<Key>::countBelow(double limit)
{
    if (m_held == 0 || std::isnan(limit)) {
        return 0;
    }
    if constexpr (widthOf<Number> == Width::Wide) {
        return countBelowKey(valueKeyOfReading(limit));
    } else {
        return countBelowKey(valueKeyOfReading(leastFloatNotBelow(limit)));
    }
}

template <class Key>
std::uint32_t LookUps<Key>::countBelowKey(ValueKey value)
{
    if (const RankSlice<Key>* const slice = m_slices.withValue(value, m_held)) {
        return slice->countBelow(value);
    }
    if (spendOnLog(1)) {
        return countInArray(value) + m_log.gainBelow(value);
    }
    folded();
    const std::uint32_t count = countInArray(value);
    foldedFor(std::min(count, m_held - 1));
    return count;
}

template <class Key>
std::uint32_t LookUps<Key>::countInArray(ValueKey value) const
{
    return countBelowIn(m_index.sorted.keys(), keyOf<Key>(value, 0));
}

/// Finds the greatest value that has at most `rank` readings below it, bit by bit.
template <class Key>
auto LookUps<Key>::selectWithLog(std::uint32_t rank) const -> ValueKey
{
    ValueKey value = 0;
    for (ValueKey bit = signBitOf<Key>; bit != 0; bit >>= 1) {
        value |= countInArray(value | bit) + m_log.gainBelow(value | bit) <= rank ? bit : 0;
    }
    return value;
}

template <class Key>
FixedPointSum LookUps<Key>::sumOfLeast(std::uint32_t count)
{
    if (count == 0) {
        return {};
    }
    const RankSlice<Key>* const slice = m_slices.withRank(count - 1, m_held);
    const ValueKey last = slice != nullptr ? slice->at(count - 1) : valueKeyOf(foldedFor(count - 1)[count - 1]);
    const std::uint32_t less = slice != nullptr ? slice->countBelow(last) : countInArray(last);
    SumBelow& below = sumNear(less);
    move(below, less, slice);
    below.bound = last;
    below.idle = 0;
    FixedPointSum sum = below.sum;
    sum.addCopies(last, count - less, false);
    return sum;
}

template <class Key>
auto LookUps<Key>::sumNear(std::uint32_t count) -> SumBelow&
{
    const auto distance = [count](const SumBelow& below) {
        return std::max(below.count, count) - std::min(below.count, count);
    };
    const auto nearest = std::ranges::min_element(m_sums, {}, distance);
    if (nearest != m_sums.end() && (distance(*nearest) <= shortMove || m_sums.size() == mostSums)) {
        return *nearest;
    }
    return m_sums.emplace_back(nearest != m_sums.end() && distance(*nearest) < count ? *nearest : SumBelow());
}

/// Makes it the sum of the `count` least readings.
template <class Key>
void LookUps<Key>::move(SumBelow& below, std::uint32_t count, const RankSlice<Key>* slice)
{
    const bool back = count < below.count;
    const std::uint32_t first = std::min(count, below.count);
    const std::uint32_t end = std::max(count, below.count);
    below.count = count;
    if (slice != nullptr && slice->holds(first, end)) {
        const auto between = slice->between(first, end);
        below.sum.addCopies(slice->low(), between.atLow, back);
        below.sum.add(between.inside, back);
        below.sum.addCopies(slice->high(), between.atHigh, back);
        return;
    }
    std::array<ValueKey, 256> values{};
    for (std::span<const Key> keys = folded().subspan(first, end - first); !keys.empty();) {
        const std::size_t size = std::min(keys.size(), values.size());
        std::ranges::transform(keys.first(size), values.begin(), [](Key key) { return valueKeyOf(key); });
        below.sum.add(Run<Key>(values.data(), size), back);
        keys = keys.subspan(size);
    }
}

template <class Key>
void LookUps<Key>::followSums(const Change<Key>& change, std::size_t mostIdle)
{
    for (SumBelow& below : m_sums) {
        const Run<Key> fresh = change.fresh;
        const Run<Key> gone = change.old.first(countBelowIn(change.old, below.bound));
        const Run<Key> come = fresh.first(countBelowIn(fresh, below.bound));
        below.sum.add(gone, true);
        below.sum.add(come, false);
        below.count += static_cast<std::uint32_t>(come.size() - gone.size());
        ++below.idle;
    }
    std::erase_if(m_sums, [mostIdle](const SumBelow& below) { return below.idle > mostIdle; });
}

template <class Key>
std::size_t LookUps<Key>::foldCost() const
{
    return leastFoldCost + KeyRanges<Key>::foldCost(m_held, m_index.runs.windowReadings());
}

/// Returns false if a fold is the better buy, or if the array needs none.
template <class Key>
bool LookUps<Key>::spend(std::size_t cost)
{
    m_spent += cost;
    return !m_index.pending.empty() && m_spent <= foldCost();
}

template <class Key>
bool LookUps<Key>::spendOnLog(std::size_t searches)
{
    return m_log.isKept() && spend(searches * (2 * m_log.changes() + 4) * runSearchCost);
}

template <class Key>
std::span<const Key> LookUps<Key>::folded()
{
    if (!m_index.pending.empty()) {
        m_index.sorted.fold(m_index.pending, m_index.runs);
    }
    return m_index.sorted.keys();
}

/// Also prepares for the next question about this rank.
template <class Key>
std::span<const Key> LookUps<Key>::foldedFor(std::uint32_t rank)
{
    m_slices.centre(folded(), rank, foldCost(), m_index.footprint);
    m_log.clear(true);
    return m_index.sorted.keys();
}

template class LookUps<EntryKey>;
template class LookUps<WideKey>;

} // namespace tidemark
