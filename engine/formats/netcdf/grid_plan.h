#pragma once

#include "engine/formats/netcdf/netcdf_roles.h"

namespace tidemark {

/// How the value variable's grid divides into rows, and in what pieces it is loaded.
///
/// It is read in blocks of whole chunks, so that each chunk is unpacked once whichever way it lies. A large block is
/// loaded in parts.
struct GridPlan {
    /// Throws InputError if a row would have too many readings.
    GridPlan(const NetcdfFile& file, const NetcdfRoles& roles);

    Box whole;
    /// Positions among the grid's dimensions: those that tell rows apart, and those along which one row's readings lie.
    std::vector<std::size_t> rowAxes;
    std::vector<std::size_t> readingAxes;
    double placesOfRow = 1;
    /// Both are empty if the grid has no places.
    Shape block;
    Shape part;

private:
    /// The part of the grid that one row takes.
    Shape rowShape() const;
    Shape blockShape(const Shape& chunk, const std::optional<NetcdfColumn>& time) const;
    bool needsOrderOfFile(const Shape& band, const Shape& unit, const std::optional<NetcdfColumn>& time) const;
};

} // namespace tidemark
