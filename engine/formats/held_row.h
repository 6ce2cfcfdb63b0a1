#pragma once

#include "engine/formats/row.h"

#include <vector>

namespace tidemark {

/// A copy of a row that outlives the call that passed it, for a sink that must see later rows to judge it.
class HeldRow {
public:
    HeldRow(const Row& row, std::size_t line);

    /// It points into this object.
    Row row() const;
    std::string_view station() const { return m_station; }
    /// The start of 1970 for a row without one.
    Time time() const { return m_row.time.value_or(Time()); }
    std::size_t line() const { return m_line; }
    /// About the memory that it takes.
    std::size_t bytes() const;

    /// Adds the other row's readings after its own.
    void append(const HeldRow& other);

private:
    /// Its views are empty; the members below own what they showed.
    Row m_row;
    std::size_t m_line;
    std::string m_station;
    std::string m_variable;
    std::string m_group;
    std::string m_statedVariable;
    std::string m_text;
    ReadingBuffer m_readings;
    std::vector<Unit> m_units;
};

} // namespace tidemark
