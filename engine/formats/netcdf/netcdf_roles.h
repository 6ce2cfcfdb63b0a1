#pragma once

#include "engine/formats/netcdf/netcdf_column.h"
#include "engine/formats/row.h"

namespace tidemark {

/// Which variables of a netCDF file hold what. Each is seen from the elements of the first value variable.
struct NetcdfRoles {
    struct Value {
        NetcdfColumn readings;
        /// Argo's.
        std::optional<NetcdfColumn> flags;
    };

    /// Throws ColumnError.
    NetcdfRoles(const NetcdfFile& file, const ColumnChoice& choice, const ColumnNames& filterFields,
                const std::string& inputName);

    const NetcdfFile::Variable& grid() const { return values.front().readings.variable(); }

    std::vector<Value> values;
    std::optional<NetcdfColumn> time;
    std::optional<NetcdfColumn> station;
    std::optional<NetcdfColumn> latitude;
    std::optional<NetcdfColumn> longitude;
    /// For when no variable has it.
    std::string soleStation;
    std::vector<NetcdfColumn> filtered;
    Layout layout;
};

} // namespace tidemark
