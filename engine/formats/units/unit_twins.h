#pragma once

// In wide tables, "Oslo (°C)" and "Oslo (°F)" are one station. It keeps the first of those names.

#include "engine/formats/columns.h"
#include "engine/formats/units/unit_conversion.h"

#include <unordered_map>
#include <unordered_set>

namespace tidemark {

/// Follows stations from one table to the next.
class TwinNames {
public:
    void startTable();
    /// The result is valid until the next table. Different names within one table stay different stations. A name
    /// that changes adds to `notes`.
    const std::string& stationOf(std::string_view name, std::vector<std::string>& notes);

private:
    /// By the name without its unit.
    std::unordered_map<std::string, std::string> m_firstNames;
    std::unordered_map<std::string, std::string> m_ofTable;
    std::unordered_set<std::string> m_taken;
    std::unordered_set<std::string> m_told;
    std::string m_name;
};

/// Finds the columns of one table that give the same readings in different units. If the first rows show that they
/// differ, they are different stations.
class TwinColumns {
public:
    /// `stations` has a name for each of the `values`, and twins get the same one. There are no `firstRows` under a
    /// second header.
    void join(ColumnNames& stations, std::span<const std::size_t> values, std::span<const ColumnNames> firstRows,
              std::vector<std::string>& notes);

    /// Whether this value's cell adds nothing to its twin's. Throws BadRow if they disagree.
    bool isRepeat(std::size_t value, std::span<const std::string_view> cells) const
    {
        return !m_twins.empty() && repeatsTwin(value, cells);
    }

private:
    struct Twin {
        enum class Match { OneIsMissing, Same, Different };

        Match compare(std::string_view firstCell, std::string_view ownCell) const;
        bool isBorneOut(std::span<const ColumnNames> rows, bool byName) const;

        std::size_t firstColumn;
        std::size_t ownColumn;
        UnitConversion toFirst;
    };

    bool repeatsTwin(std::size_t value, std::span<const std::string_view> cells) const;

    /// By the place of the later column among the values.
    std::unordered_map<std::size_t, Twin> m_twins;
    /// The names that the first rows have shown to be stations of their own.
    std::unordered_set<std::string> m_apart;
    TwinNames m_names;
};

} // namespace tidemark
