#pragma once

#include "engine/formats/netcdf/ragged_tie.h"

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

    /// Lets the library keep the chunks that a block of the grid of this shape touches, so that none is unpacked twice
    /// while the block is loaded in parts. Returns the memory that takes, which is over `mostBytes` only if it must be.
    double prepare(const Shape& block, double mostBytes) const;
    /// Makes the places in this box of the grid readable.
    void load(const Box& ofGrid);

    /// NaN if the value is missing.
    long double number(Place place) const;
    /// The same as a reading. An unpacked value is rounded to float32 if that still tells its neighbours from it.
    double reading(Place place) const;
    /// Whether the value is missing only because it is outside the valid range.
    bool isOutOfRange(Place place) const;
    /// The value of any kind of variable as text, without padding.
    std::string text(Place place) const;

private:
    /// Links one of the variable's dimensions to a dimension of the grid.
    struct DimensionLink {
        /// The position of the linked dimension among the grid's.
        std::size_t axis = 0;
        /// For a ragged array. Otherwise the variable's index and the grid's are equal.
        std::optional<RaggedTie> tie = std::nullopt;
        /// By that tie, the variable's index for each loaded index of the grid, from `firstSample` on.
        std::vector<std::size_t> instances = {};
        std::size_t firstSample = 0;
        /// The position of the dimension among the variable's own.
        std::size_t position = 0;
    };

    NetcdfColumn(const NetcdfFile& file, const Variable& variable);

    Box partFor(const Box& ofGrid) const;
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

    std::optional<Box> m_loaded;
    std::vector<long double> m_numbers;
    std::vector<char> m_characters;
    std::vector<std::string> m_strings;
};

} // namespace tidemark
