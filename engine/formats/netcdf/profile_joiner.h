#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// An Argo float's cycle has a primary profile, and may have further ones after it, such as one near the surface. Those
/// are more readings of the same report, so they join the primary one's row.
class ProfileJoiner {
public:
    explicit ProfileJoiner(RowSink& sink) : m_sink(sink) {}

    /// Holds the row back until the next one shows that it is complete. `scheme` is its VERTICAL_SAMPLING_SCHEME, and
    /// `cycle` is empty if that is unknown.
    void add(const Row& row, std::size_t number, std::string_view scheme, const std::string& cycle);
    void finish();
    /// The number that the held row was added with.
    std::size_t number() const { return m_number; }

private:
    RowSink& m_sink;
    std::optional<Row> m_held;
    std::size_t m_number = 0;
    std::string m_station;
    std::string m_cycle;
    ReadingBuffer m_readings;
    std::vector<Unit> m_units;
};

} // namespace tidemark
