#pragma once

#include "engine/formats/columns.h"
#include "engine/formats/netcdf/netcdf_file.h"

namespace tidemark {

/// The variables of a netCDF file that are read as values.
struct NetcdfValues {
    /// Variables with the same dimensions, which together make the readings.
    using Set = std::vector<const NetcdfFile::Variable*>;

    /// Throws ColumnError.
    NetcdfValues(const NetcdfFile& file, const ColumnNames& wanted);

    /// The paths of all variables that could be chosen.
    ColumnNames measurements;
    /// One, or one for each group if groups are stations.
    std::vector<Set> sets;
};

/// See NetcdfValues::measurements.
ColumnNames measurementsOf(const NetcdfFile& file);

} // namespace tidemark
