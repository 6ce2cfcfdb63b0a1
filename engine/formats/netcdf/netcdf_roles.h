#pragma once

#include "engine/formats/netcdf/netcdf_column.h"
#include "engine/formats/row.h"

namespace tidemark {

/// The variables of a netCDF file that have each role. The first value variable is the grid of them all.
struct NetcdfRoles {
    struct Value {
        NetcdfColumn readings;
        /// Quality flags in Argo's scheme.
        std::optional<NetcdfColumn> flags;
    };

    /// Throws ColumnError.
    NetcdfRoles(const NetcdfFile& file, const ColumnChoice& choice, const ColumnNames& filterFields,
                const std::string& inputName);

    const NetcdfFile::Variable& grid() const { return values.front().readings.variable(); }

    std::vector<Value> values;
    /// One for each value.
    std::vector<Unit> units;
    std::optional<NetcdfColumn> time;
    std::vector<NetcdfColumn> station;
    std::optional<NetcdfColumn> latitude;
    std::optional<NetcdfColumn> longitude;
    /// The station's name if no variable holds it.
    std::string soleStation;
    /// False if that is only the input's name.
    bool namesStations = false;
    std::vector<NetcdfColumn> filtered;
    Layout layout;
};

} // namespace tidemark
