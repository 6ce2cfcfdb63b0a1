#include "engine/formats/netcdf/netcdf_roles.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/units.h"
#include "engine/formats/units/named_unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

namespace tidemark {
namespace {

using Variable = NetcdfFile::Variable;
using Test = std::function<bool(const Variable&)>;

bool isNamed(const Variable& variable, std::initializer_list<std::string_view> names)
{
    return std::ranges::any_of(names, [&](std::string_view name) { return sameName(variable.name, name); });
}

Test hasAttribute(const char* name, const char* text)
{
    return [=](const Variable& variable) { return variable.attributes.text(name) == text; };
}

bool countsTime(const Variable& variable)
{
    return variable.attributes.text("units").find(" since ") != std::string::npos;
}

/// Tests for the time's variable, in order of preference.
std::vector<Test> signsOfTime()
{
    return {[](const Variable& variable) { return variable.id >= 0 && isNamed(variable, {"time", "JULD"}); },
            hasAttribute("axis", "T"), hasAttribute("standard_name", "time"), countsTime};
}

std::vector<Test> signsOfStation()
{
    return {hasAttribute("cf_role", "timeseries_id"), hasAttribute("cf_role", "trajectory_id"),
            [](const Variable& variable) {
                return isNamed(variable, {"platform_number", "platform_code", "station", "station_id", "station_name",
                                          "site", "sensor"});
            }};
}

/// Whether the variable could hold readings, as opposed to their place or time.
bool isMeasurement(const NetcdfFile& file, const Variable& variable)
{
    const auto isIt = [&](const Test& test) { return test(variable); };
    return variable.kind == Variable::Kind::Numbers && !variable.dimensions.empty() &&
           file.dimension(variable.dimensions.front()).name != variable.name &&
           std::ranges::none_of(signsOfTime(), isIt) && std::ranges::none_of(signsOfStation(), isIt) &&
           !isNamed(variable, {"lat", "lon", "latitude", "longitude"}) &&
           !variable.attributes.contains("sample_dimension") && !variable.attributes.contains("instance_dimension");
}

class Finder {
public:
    explicit Finder(const NetcdfFile& file) : m_file(file)
    {
        std::set<std::string> bounds;
        for (const Variable& variable : file.variables()) {
            bounds.insert(variable.attributes.text("bounds"));
        }
        for (const Variable& variable : file.variables()) {
            m_all.push_back(variable.name);
            if (isMeasurement(file, variable) && !bounds.contains(variable.name)) {
                measurements.push_back(variable.name);
            }
        }
    }

    std::vector<const Variable*> values(const ColumnNames& wanted) const
    {
        if (wanted.empty() && measurements.size() != 1) {
            refuse(measurements.empty() ? "it has no variable of readings outside groups"
                                        : "choose the variable to read with --value; " + listColumns(measurements));
        }
        std::vector<const Variable*> found;
        for (const std::string& name : wanted.empty() ? measurements : wanted) {
            const bool any = std::ranges::any_of(m_all, [&](const std::string& each) { return sameName(each, name); });
            const ColumnNames& searched = any ? m_all : measurements;
            for (const std::size_t column : findColumns(searched, {name})) {
                const Variable& variable = named(searched[column]);
                if (variable.kind != Variable::Kind::Numbers || variable.dimensions.empty()) {
                    refuse(variable.name + " is not an array of numbers; " + listColumns(measurements));
                }
                if (!found.empty() && variable.dimensions != found.front()->dimensions) {
                    refuse(fmt::format("{} and {} have different dimensions", found.front()->name, variable.name));
                }
                found.push_back(&variable);
            }
        }
        return found;
    }

    NetcdfColumn asked(const std::string& name, const Variable& grid) const
    {
        std::optional<NetcdfColumn> column = NetcdfColumn::over(m_file, named(name), grid);
        if (!column) {
            refuse(fmt::format("{} does not go with the dimensions of {}", name, grid.name));
        }
        return *std::move(column);
    }

    /// The first variable that shows one of the signs. A variable that changes along the grid is preferred to a
    /// constant.
    std::optional<NetcdfColumn> first(const std::vector<Test>& signs, const Variable& grid) const
    {
        std::optional<NetcdfColumn> constant;
        for (const Test& sign : signs) {
            for (const Variable& variable : m_file.variables()) {
                auto column =
                    &variable != &grid && sign(variable) ? NetcdfColumn::over(m_file, variable, grid) : std::nullopt;
                if (column && (!variable.dimensions.empty() || variable.kind == Variable::Kind::Strings)) {
                    return column;
                }
                if (!constant) {
                    constant = std::move(column);
                }
            }
        }
        return constant;
    }

    [[noreturn]] void refuse(const std::string& cause) const { throw ColumnError(cause, measurements); }

    ColumnNames measurements;

private:
    const Variable& named(const std::string& name) const { return m_file.variables()[findColumn(m_all, name)]; }

    const NetcdfFile& m_file;
    ColumnNames m_all;
};

/// Numeric flags may follow a scheme in which 3 and 4 are good, so they count only if the file names Argo's scheme or a
/// similar one.
bool hasArgoScheme(const NetcdfFile& file, const Variable& flag)
{
    const std::string said = flag.attributes.text("conventions") + flag.attributes.text("convention") +
                             flag.attributes.text("flag_meanings") + file.attributes().text("Conventions");
    const auto isSaid = [&](const char* word) { return said.find(word) != std::string::npos; };
    return flag.kind != Variable::Kind::Numbers ||
           std::ranges::any_of(std::array{"Argo", "ARGO", "OceanSITES", "Copernicus", "probably_good_data"}, isSaid);
}

/// Tests for a text variable that names each index of its dimension, as xarray writes.
Test labelsADimension(const NetcdfFile& file)
{
    return [&file](const Variable& variable) {
        return variable.kind != Variable::Kind::Numbers && !variable.dimensions.empty() &&
               file.dimension(variable.dimensions.front()).name == variable.name &&
               !isNamed(variable, {"time", "date"});
    };
}

} // namespace

NetcdfRoles::NetcdfRoles(const NetcdfFile& file, const ColumnChoice& choice, const ColumnNames& filterFields,
                         const std::string& inputName)
{
    const Finder finder(file);
    if (choice.wide || choice.time.size() > 1) {
        finder.refuse(choice.wide ? "--wide is for tables, and this is netCDF"
                                  : "a netCDF file's time is one variable");
    }
    layout = {"netCDF", finder.measurements, {}, {}, {}};
    for (const Variable* const variable : finder.values(choice.values)) {
        const auto isItsFlag = [&](const Variable& flag) { return sameName(flag.name, variable->name + "_QC"); };
        std::optional<NetcdfColumn> flags = finder.first({isItsFlag}, *variable);
        if (flags && !hasArgoScheme(file, flags->variable())) {
            layout.notes.push_back(
                fmt::format("warning: the flags in {0} are of an unknown scheme and are not applied; "
                            "keep the good readings with such as --where {0}=1",
                            flags->variable().name));
            flags.reset();
        }
        values.push_back({*NetcdfColumn::over(file, *variable, *variable), std::move(flags)});
        const std::string unit = variable->attributes.text("units");
        units.push_back(statedUnit(variable->name, unit));
        if (layout.values.empty()) {
            layout.unit = plainUnit(unit);
        } else if (const std::optional<std::string> note = noteOfUnknownUnit(layout.unit, unit)) {
            layout.notes.push_back(*note);
            layout.unit.clear();
        }
        layout.values.push_back(variable->name);
    }
    time = choice.time.empty() ? finder.first(signsOfTime(), grid()) : finder.asked(choice.time.front(), grid());
    std::vector<Test> signs = signsOfStation();
    signs.push_back(labelsADimension(file));
    for (const std::string& name : choice.station) {
        station.push_back(finder.asked(name, grid()));
    }
    if (auto found = station.empty() ? finder.first(signs, grid()) : std::nullopt) {
        station.push_back(*std::move(found));
    }
    const auto angleNamed = [&](bool (*fits)(std::string_view)) {
        const auto isIt = [fits](const Variable& each) {
            return each.kind == Variable::Kind::Numbers && fits(each.name);
        };
        return finder.first({isIt}, grid());
    };
    latitude = angleNamed(namesLatitude);
    longitude = angleNamed(namesLongitude);
    for (const std::string& field : filterFields) {
        filtered.push_back(finder.asked(field, grid()));
    }
    soleStation = inputName;
    namesStations = !station.empty();
    for (const char* const attribute : {"station", "platform_code", "station_id"}) {
        if (const std::string name(trimmed(file.attributes().text(attribute))); !name.empty()) {
            soleStation = name;
            namesStations = true;
            break;
        }
    }
    for (const NetcdfColumn& part : station) {
        layout.station.push_back(part.variable().name);
    }
    if (!namesStations) {
        layout.notes.push_back(
            fmt::format("no station variable (see --station), so all readings are from {}", inQuotes(inputName)));
    }
    if (time) {
        layout.time = {time->variable().name};
        if (!choice.times.zone.empty() && time->variable().kind == Variable::Kind::Numbers) {
            layout.notes.push_back("--timezone is ignored: the units of " + time->variable().name + " have the zone");
        }
    } else {
        layout.notes.emplace_back("no time variable (see --time)");
    }
    if (values.front().flags) {
        layout.details = "flags in " + values.front().flags->variable().name;
    }
}

} // namespace tidemark
