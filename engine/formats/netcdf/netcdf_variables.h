#pragma once

#include "engine/formats/netcdf/netcdf_values.h"

namespace tidemark {

/// The variables of a netCDF file that --variables asks for.
struct NetcdfVariables {
    struct Chosen {
        std::string name;
        NetcdfValues values;
    };

    /// Throws ColumnError if the file has none of them, and InputError if it has too many.
    NetcdfVariables(const NetcdfFile& file, const ColumnChoice& choice);

    std::vector<Chosen> chosen;
    /// See Layout::lacking.
    ColumnNames lacking;

private:
    void addAll(const NetcdfFile& file, const ColumnNames& measurements, const ColumnChoice& choice);
    void add(const NetcdfFile& file, const std::string& name, const std::string& value);
};

} // namespace tidemark
