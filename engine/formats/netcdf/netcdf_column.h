#pragma once

#include "engine/formats/netcdf/netcdf_file.h"

#include <cmath>

namespace tidemark {

/// Gives a variable's value at each element of another variable, the grid. By the CF conventions, values are unpacked,
/// fill values are missing, and the variable is repeated along the dimensions that it lacks.
class NetcdfColumn {
public:
    using Variable = NetcdfFile::Variable;
    /// One index for each of the grid's dimensions.
    using Place = std::span<const std::size_t>;

    /// Nothing if the variable has a dimension that cannot be related to the grid's dimensions.
    static std::optional<NetcdfColumn> over(const NetcdfFile& file, const Variable& variable, const Variable& grid);

    const Variable& variable() const { return *m_variable; }
    /// Whether the variable changes along the grid's dimension at that position.
    bool runsAlong(std::size_t axis) const;

    /// Makes the places in this slab of the grid readable.
    void load(const NetcdfFile::Slab& slab);

    /// NaN if the value is missing.
    long double number(Place place) const;
    /// Whether the value is missing only because it is outside the valid range.
    bool isOutOfRange(Place place) const;
    /// The value of any kind of variable as text, without padding.
    std::string text(Place place) const;

private:
    /// Links one of the variable's dimensions to a dimension of the grid.
    struct DimensionLink {
        int dimension = 0;
        /// The position of the linked dimension among the grid's.
        std::size_t axis = 0;
        /// For a ragged array, the variable's index for each index of the grid. Otherwise the two indexes are equal.
        std::optional<std::vector<std::size_t>> indexes;
    };

    NetcdfColumn(const NetcdfFile& file, const Variable& variable);

    std::optional<std::size_t> offsetOf(Place place) const;
    long double asUnsigned(long double stored) const;
    /// NaN for a fill value.
    long double packed(Place place) const;
    void findRange();

    const NetcdfFile* m_file;
    const Variable* m_variable;
    std::vector<DimensionLink> m_dimensions;
    /// The number of characters in one text.
    std::size_t m_width = 1;
    bool m_unsigned = false;
    std::vector<double> m_missing;
    long double m_least = -HUGE_VALL;
    long double m_most = HUGE_VALL;
    double m_scale = 1;
    double m_offset = 0;

    std::optional<NetcdfFile::Slab> m_slab;
    std::vector<long double> m_numbers;
    std::string m_characters;
    std::vector<std::string> m_strings;
};

} // namespace tidemark
