#include "engine/sources/window_figures.h"

#include "engine/index/cpu/sort_readings.h"

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

constexpr std::size_t readingsPerTotal = 16;
constexpr double sumScale = 2.0 * maxUpdateReadings;

/// A wider band costs more in moves, and a narrower one more in sorts when the readings have a trend.
std::size_t bandReachFor(std::size_t readings)
{
    return std::min(8 * static_cast<std::size_t>(std::sqrt(readings)), readings / 16 + 1);
}

void forEachValueKey(Readings readings, const auto& use)
{
    readings.visit([&](auto all) {
        for (const auto reading : all) {
            use(valueKeyOfReading(reading));
        }
    });
}

} // namespace

void WindowFigures::Totals::add(const Totals& other)
{
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    sum += other.sum;
}

/// A cast keeps the order, and describe() undoes it.
void WindowFigures::Totals::add(Readings readings)
{
    readings.visit([this](auto all) {
        for (const double reading : all) {
            add({reading, reading, reading / sumScale});
        }
    });
}

void WindowFigures::describe(WindowView& view)
{
    const bool isWide = view.readings.isWide();
    const auto asReading = [isWide](double cast) { return isWide ? cast : widened(static_cast<float>(cast)); };
    const auto [low, high, sum] = totalsOf(view);
    view.low = asReading(low);
    view.high = asReading(high);
    view.mean = asReading(std::clamp(sum / static_cast<double>(view.readings.size()) * sumScale, low, high));
    const std::uint64_t median = medianKeyOf(view);
    view.median = isWide ? valueOf(keyOf<WideKey>(median, 0))
                         : widened(valueOf(keyOf<EntryKey>(static_cast<std::uint32_t>(median), 0)));
}

WindowFigures::Totals WindowFigures::totalsOf(const WindowView& view)
{
    const Readings readings = view.readings;
    m_dropped += view.droppedCount;
    m_added.add(view.added());
    std::size_t block = (m_dropped + readingsPerTotal - 1) / readingsPerTotal;
    if (block >= m_fromBlock.size()) {
        m_fromBlock.resize((readings.size() + readingsPerTotal - 1) / readingsPerTotal);
        Totals toEnd;
        for (std::size_t i = m_fromBlock.size(); i-- > 0;) {
            const std::size_t first = i * readingsPerTotal;
            toEnd.add(readings.subspan(first, std::min(readingsPerTotal, readings.size() - first)));
            m_fromBlock[i] = toEnd;
        }
        block = m_dropped = 0;
        m_added = {};
    }
    Totals all = m_fromBlock[block];
    all.add(m_added);
    all.add(readings.subspan(0, block * readingsPerTotal - m_dropped));
    return all;
}

std::uint64_t WindowFigures::medianKeyOf(const WindowView& view)
{
    forEachValueKey(view.dropped(), [this](std::uint64_t key) { dropFromBand(key); });
    forEachValueKey(view.added(), [this](std::uint64_t key) { addToBand(key); });
    const std::size_t rank = view.readings.size() / 2;
    const std::size_t reach = bandReachFor(view.readings.size());
    if (rank < m_firstRank || rank >= m_firstRank + m_band.size() || m_band.size() > 4 * reach) {
        m_firstRank = rank - std::min(rank, reach);
        view.readings.visit([&]<class Number>(std::span<const Number> all) {
            std::vector<ValueKeyOf<KeyOf<Number>>> sorted(all.size());
            sortReadings(all, std::span(sorted));
            m_band.assign(sorted.data() + m_firstRank, sorted.data() + std::min(rank + reach, all.size()));
        });
    }
    return m_band[rank - m_firstRank];
}

/// A key that equals an end of the band goes outside it, so ties never make it long.
void WindowFigures::addToBand(std::uint64_t key)
{
    if (m_band.empty() || key <= m_band.front()) {
        ++m_firstRank;
    } else if (key < m_band.back()) {
        m_band.insert(std::ranges::upper_bound(m_band, key), key);
    }
}

void WindowFigures::dropFromBand(std::uint64_t key)
{
    if (m_band.empty() || key < m_band.front()) {
        --m_firstRank;
    } else if (key <= m_band.back()) {
        m_band.erase(std::ranges::upper_bound(m_band, key) - 1);
    }
}

} // namespace tidemark
