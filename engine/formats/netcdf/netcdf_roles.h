#pragma once

#include "engine/formats/netcdf/netcdf_values.h"
#include "engine/formats/netcdf/quality_flags.h"
#include "engine/formats/row.h"

namespace tidemark {

/// The variables of a netCDF file that have each role. The first value variable is the grid of them all.
struct NetcdfRoles {
    struct Value {
        NetcdfColumn readings;
        std::vector<QualityFlags> flags;
    };

    /// Throws ColumnError.
    NetcdfRoles(const NetcdfFile& file, const NetcdfValues& chosen, const NetcdfValues::Set& set,
                const ColumnChoice& choice, const ColumnNames& filterFields, const std::string& inputName);

    const NetcdfFile::Variable& grid() const { return values.front().readings.variable(); }

    std::vector<Value> values;
    /// One for each value.
    std::vector<Unit> units;
    std::optional<NetcdfColumn> time;
    std::vector<NetcdfColumn> station;
    std::optional<NetcdfColumn> latitude;
    std::optional<NetcdfColumn> longitude;
    /// The variable that --group names.
    std::optional<NetcdfColumn> stationGroup;
    /// An Argo file has these for each profile.
    std::optional<NetcdfColumn> samplingScheme;
    std::optional<NetcdfColumn> cycle;
    /// The station's name if no variable holds it.
    std::string soleStation;
    /// False if that is only the input's name.
    bool namesStations = false;
    /// The station's variables are the same for all groups, so each name starts with `soleStation`.
    bool groupIsPartOfName = false;
    std::vector<NetcdfColumn> filtered;
    /// Without its columns.
    Layout layout;

private:
    void nameStation(const NetcdfFile& file, bool groupsAreStations, const std::string& inputName);
};

} // namespace tidemark
