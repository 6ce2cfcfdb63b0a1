#pragma once

#include "engine/index/backend.h"

#include <tuple>
#include <vector>

namespace tidemark {

/// Puts the library's batches through an index, and keeps the results that callers hold spans of.
class Batches {
public:
    struct Update {
        StationId station = 0;
        /// They may include NaN and infinities, and may point into the results of an earlier batch.
        Readings readings;
    };

    Batches(const Backend& backend, SortedIndex& index);

    /// The updates must be within the limits. Their readings are brought to the index's width.
    void apply(std::span<const Update> updates);

    /// The results of the last batch, and the last row of any batch. Floats only while the index is narrow.
    std::span<const std::uint32_t> counts() const { return m_counts; }
    template <class Number>
    std::span<const Number> values()
    {
        if (widthOf<Number> != m_index.width()) {
            rows<double>().values.resize(rows<float>().values.size());
            tidemark::widen(rows<float>().values, rows<double>().values);
        }
        return rows<Number>().values;
    }
    template <class Number>
    std::span<const Number> latest()
    {
        return rows<Number>().latest;
    }

private:
    template <class Number>
    struct Rows {
        std::vector<Number> latest;
        std::vector<Number> values;
        /// The same two for the batch being applied.
        std::vector<Number> nextLatest;
        std::vector<Number> nextValues;
    };

    template <class Number>
    Rows<Number>& rows()
    {
        return std::get<Rows<Number>>(m_rows);
    }
    template <class Number>
    std::span<Number> stagingFor(std::span<const Update> updates);
    template <class Number>
    void applyAs(std::span<const Update> updates);
    template <class Number>
    std::size_t applyPart(std::span<const Update> updates, std::span<Number> staging);

    const Backend& m_backend;
    SortedIndex& m_index;
    BatchMemory m_staging;
    std::size_t m_stagingBytes = 0;
    std::vector<UpdateHeader> m_headers;
    std::vector<bool> m_isUpdate;
    Results m_results;
    std::vector<std::uint32_t> m_counts;
    std::vector<std::uint32_t> m_nextCounts;
    std::tuple<Rows<float>, Rows<double>> m_rows;
};

} // namespace tidemark
