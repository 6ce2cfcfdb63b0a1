#pragma once

#include "engine/formats/netcdf/netcdf_file.h"

#include <cmath>

namespace tidemark {

/// A variable as seen from the elements of another, the grid, by the CF conventions: unpacked, with its fill values
/// missing, and repeated along the dimensions that it lacks.
class NetcdfColumn {
public:
    using Variable = NetcdfFile::Variable;
    /// One index for each of the grid's dimensions.
    using Place = std::span<const std::size_t>;

    /// Nothing if the variable runs along a dimension that the grid's elements have no place in.
    static std::optional<NetcdfColumn> over(const NetcdfFile& file, const Variable& variable, const Variable& grid);

    const Variable& variable() const { return *m_variable; }
    /// Whether it changes along the grid's dimension at that position.
    bool runsAlong(std::size_t axis) const;

    /// Makes the places in this slab of the grid readable.
    void load(const NetcdfFile::Slab& slab);

    /// NaN if it is missing.
    long double number(Place place) const;
    /// Whether it is missing only for lying outside the valid range.
    bool isOutOfRange(Place place) const;
    /// Of any kind of variable, without padding.
    std::string text(Place place) const;

private:
    /// One of the variable's dimensions.
    struct DimensionLink {
        int dimension = 0;
        /// The grid's that it goes by.
        std::size_t axis = 0;
        /// In a ragged array: its index for each of that one's. Otherwise they are the same.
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
    /// The characters in one text.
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
