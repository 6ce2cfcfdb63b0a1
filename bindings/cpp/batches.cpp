#include "bindings/cpp/batches.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tidemark {
namespace {

/// The most readings staged at once. A larger batch is applied in parts.
constexpr std::size_t mostStaged = std::size_t{8} * maxUpdateReadings;

/// Returns the number of readings kept. Nearly always all are finite, and then both loops are vectorised.
template <class Number>
std::size_t copyFinite(Readings readings, std::span<Number> room)
{
    readings.copyTo(room);
    const auto missing = [](Number reading) { return !std::isfinite(reading); };
    if (std::ranges::count_if(room, missing) == 0) {
        return room.size();
    }
    return std::remove_if(room.begin(), room.end(), missing) - room.begin();
}

} // namespace

Batches::Batches(const Backend& backend, SortedIndex& index) : m_backend(backend), m_index(index)
{
    rows<float>().latest.assign(index.quantiles().size(), NAN);
    rows<double>().latest.assign(index.quantiles().size(), NAN);
}

void Batches::apply(std::span<const Update> updates)
{
    if (m_index.width() == Width::Wide) {
        applyAs<double>(updates);
    } else {
        applyAs<float>(updates);
        widen(rows<float>().latest, rows<double>().latest);
    }
}

template <class Number>
std::span<Number> Batches::stagingFor(std::span<const Update> updates)
{
    std::size_t readings = 1;
    for (const Update& update : updates) {
        readings += update.readings.size();
    }
    if (const std::size_t bytes = std::min(readings, mostStaged) * sizeof(Number); bytes > m_stagingBytes) {
        m_stagingBytes = std::bit_ceil(bytes);
        m_staging = m_backend.allocateReadings(m_stagingBytes / sizeof(float));
    }
    return {reinterpret_cast<Number*>(m_staging.get()), m_stagingBytes / sizeof(Number)};
}

template <class Number>
void Batches::applyAs(std::span<const Update> updates)
{
    // No result may change before all readings are staged.
    Rows<Number>& own = rows<Number>();
    m_nextCounts.clear();
    own.nextValues.clear();
    own.nextLatest = own.latest;
    const std::span<Number> staging = stagingFor<Number>(updates);
    while (!updates.empty()) {
        updates = updates.subspan(applyPart(updates, staging));
    }
    m_counts.swap(m_nextCounts);
    own.values.swap(own.nextValues);
    std::ranges::copy(own.nextLatest, own.latest.begin());
}

/// Applies as many updates as fit in the staging buffer, and returns their number.
template <class Number>
std::size_t Batches::applyPart(std::span<const Update> updates, std::span<Number> staging)
{
    m_headers.clear();
    m_isUpdate.clear();
    std::uint32_t staged = 0;
    for (const Update& update : updates) {
        if (staged + update.readings.size() > staging.size()) {
            break;
        }
        const auto count =
            static_cast<std::uint32_t>(copyFinite(update.readings, staging.subspan(staged, update.readings.size())));
        m_isUpdate.push_back(count > 0 || update.readings.empty());
        if (m_isUpdate.back()) {
            m_headers.push_back({update.station, staged, count});
        }
        staged += count;
    }
    std::uint32_t held = m_index.size();
    m_index.apply({m_headers, staging.first(staged)}, m_results);
    Rows<Number>& own = rows<Number>();
    for (std::size_t row = 0; const bool isUpdate : m_isUpdate) {
        if (isUpdate) {
            held = m_results.counts[row];
            m_results.quantiles(row++).copyTo(std::span(own.nextLatest));
        }
        m_nextCounts.push_back(held);
        own.nextValues.insert(own.nextValues.end(), own.nextLatest.begin(), own.nextLatest.end());
    }
    return m_isUpdate.size();
}

} // namespace tidemark
