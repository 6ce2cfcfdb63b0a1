#pragma once

// What a netCDF variable's name and attributes say about its role.

#include "engine/formats/netcdf/netcdf_file.h"

#include <functional>

namespace tidemark {

using VariableTest = std::function<bool(const NetcdfFile::Variable&)>;

/// Each is in order of preference.
const std::vector<VariableTest>& signsOfTime();
const std::vector<VariableTest>& signsOfStation();
/// Tests for a text variable that names each index of its dimension, as xarray writes.
VariableTest labelsADimension(const NetcdfFile& file);

/// Whether the variable could hold readings, as opposed to their place or time.
bool isMeasurement(const NetcdfFile& file, const NetcdfFile::Variable& variable);
/// The station that a group's own attributes name, or an empty text.
std::string stationAttributeOf(const NetcdfFile::Group& group);

} // namespace tidemark
