#include "engine/formats/netcdf/netcdf_signs.h"

#include "engine/core/text.h"

#include <algorithm>

namespace tidemark {
namespace {

bool isNamed(const NetcdfFile::Variable& variable, std::initializer_list<std::string_view> names)
{
    return std::ranges::any_of(names, [&](std::string_view name) { return sameName(variable.name, name); });
}

VariableTest hasAttribute(const char* name, const char* text)
{
    return [=](const NetcdfFile::Variable& variable) { return variable.attributes.text(name) == text; };
}

bool countsTime(const NetcdfFile::Variable& variable)
{
    return variable.attributes.text("units").find(" since ") != std::string::npos;
}

} // namespace

const std::vector<VariableTest>& signsOfTime()
{
    static const std::vector<VariableTest> signs = {
        [](const NetcdfFile::Variable& variable) { return variable.id >= 0 && isNamed(variable, {"time", "JULD"}); },
        hasAttribute("axis", "T"), hasAttribute("standard_name", "time"), countsTime};
    return signs;
}

const std::vector<VariableTest>& signsOfStation()
{
    static const std::vector<VariableTest> signs = {
        hasAttribute("cf_role", "timeseries_id"), hasAttribute("cf_role", "trajectory_id"),
        [](const NetcdfFile::Variable& variable) {
            return isNamed(variable, {"platform_number", "platform_code", "station", "station_id", "station_name",
                                      "site", "sensor"});
        }};
    return signs;
}

VariableTest labelsADimension(const NetcdfFile& file)
{
    return [&file](const NetcdfFile::Variable& variable) {
        return variable.kind != NetcdfFile::Variable::Kind::Numbers && !variable.dimensions.empty() &&
               file.dimension(variable.dimensions.front()).name == variable.name &&
               !isNamed(variable, {"time", "date"});
    };
}

bool isMeasurement(const NetcdfFile& file, const NetcdfFile::Variable& variable)
{
    const auto isIt = [&](const VariableTest& test) { return test(variable); };
    return variable.kind == NetcdfFile::Variable::Kind::Numbers && !variable.dimensions.empty() &&
           file.dimension(variable.dimensions.front()).name != variable.name &&
           std::ranges::none_of(signsOfTime(), isIt) && std::ranges::none_of(signsOfStation(), isIt) &&
           !isNamed(variable, {"lat", "lon", "latitude", "longitude"}) &&
           !variable.attributes.contains("sample_dimension") && !variable.attributes.contains("instance_dimension");
}

std::string stationAttributeOf(const NetcdfFile::Group& group)
{
    for (const char* const attribute : {"station", "platform_code", "station_id"}) {
        if (std::string name(trimmed(group.attributes.text(attribute))); !name.empty()) {
            return name;
        }
    }
    return {};
}

} // namespace tidemark
