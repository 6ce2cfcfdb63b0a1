#include "engine/index/cpu/small_index.h"

#include "engine/index/cpu/cpu_index.h"
#include "engine/index/cpu/sort_readings.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::uint32_t mostHeldWhileSmall = 2048;

} // namespace

template <class Number>
void SmallIndex<Number>::copyTo(SortedColumns& columns)
{
    m_large ? m_large->copyTo(columns) : fillColumns<Key>(m_keys, columns);
}

template <class Number>
std::vector<double> SmallIndex<Number>::valuesAt(std::span<const std::uint32_t> ranks)
{
    return m_large ? m_large->valuesAt(ranks) : valuesAmong<Key>(m_keys, ranks);
}

template <class Number>
std::vector<std::uint32_t> SmallIndex<Number>::countBelow(Readings limits)
{
    return m_large ? m_large->countBelow(limits) : countKeysBelow<Key>(m_keys, limits);
}

template <class Number>
void SmallIndex<Number>::finish()
{
    if (m_large) {
        m_large->finish();
    }
}

template <class Number>
Footprint SmallIndex<Number>::footprint() const
{
    const std::size_t sorted = m_keys.capacity() * sizeof(Key);
    const std::size_t stations = m_medians.capacity() * sizeof(ValueKeyOf<Key>);
    return m_large ? m_large->footprint() : Footprint{sorted + stations, 0, sorted, stations};
}

template <class Number>
TransferShares SmallIndex<Number>::run(const IndexWork& work)
{
    if (!m_large && std::ranges::max(work.heldAfter) > mostHeldWhileSmall) {
        handOver(work.stations);
    }
    if (m_large) {
        return m_large->apply(work, std::nullopt);
    }

    m_medians.resize(work.stations);
    const std::span<Number> medians = work.medians<Number>();
    Number* value = work.values<Number>().data();
    for (std::size_t i = 0; i < work.size(); ++i, value += quantiles().size()) {
        const StationId station = work.batch.updates[i].station;
        const std::span<const Number> readings = work.batch.readingsOf(work.batch.updates[i]).template as<Number>();
        Key median = 0;
        if (readings.size() == 1 && work.replaced[i] == 1) {
            median = makeKey(readings.front(), station);
            replaceOne(keyOf<Key>(m_medians[station], station << tagBits), median);
        } else {
            median = replaceAll(station, work.replaced[i], readings);
        }
        m_medians[station] = valueKeyOf(median);
        if (!medians.empty() && !readings.empty()) {
            medians[i] = valueOf(median);
        }
        for (std::size_t q = 0; !m_keys.empty() && q < quantiles().size(); ++q) {
            value[q] = valueOf(m_keys[quantiles().rank(q, work.heldAfter[i])]);
        }
    }
    return {};
}

template <class Number>
void SmallIndex<Number>::copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations)
{
    m_keys = keysFrom<Key>(sorted);
    m_medians.resize(stations);
    for (const UpdateHeader& update : byStation.updates) {
        m_medians[update.station] = valueKeyOfReading(byStation.readingsOf(update).as<Number>()[update.count / 2]);
    }
}

template <class Number>
void SmallIndex<Number>::handOver(std::size_t stations)
{
    m_large = std::make_unique<CpuIndex<Number>>(quantiles(), m_workers);
    if (!m_keys.empty()) {
        SortedColumns sorted;
        fillColumns<Key>(m_keys, sorted);
        m_large->load(sorted, stations);
    }
    m_keys = std::vector<Key>();
    m_medians = std::vector<ValueKeyOf<Key>>();
}

/// Only the keys between the two move.
template <class Number>
void SmallIndex<Number>::replaceOne(Key old, Key fresh)
{
    Key* const end = m_keys.data() + m_keys.size();
    Key* const from = firstNotBelow(m_keys.data(), end, old);
    Key* const to = firstNotBelow(m_keys.data(), end, fresh);
    if (from < to) {
        *std::copy(from + 1, to, from) = fresh;
    } else {
        std::copy_backward(to, from, from + 1);
        *to = fresh;
    }
}

/// Returns the key of the readings' median, if there are any.
template <class Number>
auto SmallIndex<Number>::replaceAll(StationId station, std::uint32_t replaced, std::span<const Number> readings) -> Key
{
    if (replaced > 0) {
        std::erase_if(m_keys, [station](Key key) { return stationOf(key) == station; });
    }
    std::array<ValueKeyOf<Key>, mostHeldWhileSmall> room; // NOLINT(cppcoreguidelines-pro-type-member-init): scratch.
    const auto run = std::span(room).first(readings.size());
    sortReadings(readings, run);

    // From the greatest down, each fresh key moves the held keys above it straight to their new places.
    const std::size_t kept = m_keys.size();
    m_keys.resize(kept + run.size());
    Key* unmoved = m_keys.data() + kept;
    for (std::size_t i = run.size(); i-- > 0;) {
        const Key key = keyOf<Key>(run[i], station << tagBits);
        Key* const above = firstNotBelow(m_keys.data(), unmoved, key);
        std::copy_backward(above, unmoved, unmoved + i + 1);
        above[i] = key;
        unmoved = above;
    }
    return run.empty() ? Key{0} : keyOf<Key>(run[run.size() / 2], station << tagBits);
}

template class SmallIndex<float>;
template class SmallIndex<double>;

} // namespace tidemark
