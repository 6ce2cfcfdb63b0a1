#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// The header of an NDBC file, as far as the choice of readings needs it.
struct NdbcHeader {
    enum class Kind {
        Plain,
        /// Each row has as many triples of depth, direction and speed as there were bins.
        Currents,
        /// Each band is a value and its frequency in brackets. The header names only the first few.
        Pairs,
    };

    /// The code for a band without a reading.
    static constexpr double bandCode = 999;

    Kind kind = Kind::Plain;
    ColumnNames columns;
    /// Those that are neither the time's nor "STN".
    ColumnNames measurements;
    /// One for each column, or none.
    ColumnNames units;
    std::size_t firstBand = 0;
    std::string bandName;
};

/// The columns that make one variable's readings.
struct NdbcVariable {
    struct Value {
        std::size_t column;
        double missingCode;
    };

    /// `wanted` is as for --value. Throws ColumnError.
    NdbcVariable(const NdbcHeader& header, const ColumnNames& wanted, std::string variable = {});

    /// Empty without --variables.
    std::string name;
    /// Whether it is all bands of a row of pairs, however many. It then has no `values`.
    bool allPairs = false;
    std::vector<Value> values;
    std::vector<Unit> units;
    /// For the Layout.
    ColumnNames valueNames;
    std::string unit;

private:
    void addValue(const NdbcHeader& header, std::size_t column);
};

/// The variables that --variables asks for. Its items that fit nothing are added to `lacking`. With "all", the columns
/// that are `taken` for another role are left out.
std::vector<NdbcVariable> chooseNdbcVariables(const NdbcHeader& header, const ColumnChoice& choice,
                                              const std::vector<std::size_t>& taken, ColumnNames& lacking);

} // namespace tidemark
