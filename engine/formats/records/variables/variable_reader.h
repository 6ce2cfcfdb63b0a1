#pragma once

#include "engine/formats/records/record_rows.h"

#include <map>

namespace tidemark {

/// The paths of several readers, each listed once, so that one pass over a record serves them all.
class SharedPaths {
public:
    /// Adds the path if it is new.
    std::size_t placeOf(const std::string& path, bool holdsReadings = false);
    std::vector<std::size_t> placesOf(const ColumnNames& paths);

    const ColumnNames& all() const { return m_paths; }
    bool holdsReadings(std::size_t place) const { return m_holdsReadings[place]; }

private:
    ColumnNames m_paths;
    std::vector<bool> m_holdsReadings;
    std::map<std::string, std::size_t, std::less<>> m_places;
};

/// Reads one variable of several, just as a run with --value on it alone does.
class VariableReader {
public:
    /// The choice has the variable's name, and its field as the value. Throws InputError.
    VariableReader(const ParserSetup& setup, const RecordSample& sample, SharedPaths& paths);

    const std::string& name() const { return m_name; }
    RecordRows& rows() { return m_rows; }
    /// `picked` has the shared paths.
    bool isIn(std::span<const Picked> picked) const;
    /// Throws as RecordReader::read() does.
    void read(RecordReader::Record record);
    /// The unit of the last row, or else of the field's name.
    std::string_view unit() const;

private:
    std::string m_name;
    RecordRows m_rows;
    /// Where its paths are among the shared ones.
    std::vector<std::size_t> m_places;
    std::vector<Picked> m_picked;
};

} // namespace tidemark
