#include "engine/formats/netcdf/netcdf_roles.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/netcdf/netcdf_signs.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tidemark {
namespace {

/// Finds the variables that go with a grid. As the CF conventions say, it looks in the grid's group, then in those
/// around it, and then in the others.
class Finder {
public:
    using Variable = NetcdfFile::Variable;

    Finder(const NetcdfFile& file, const NetcdfValues& values, const Variable& grid)
        : m_file(file), m_values(values), m_grid(grid)
    {
        const std::vector<const NetcdfFile::Group*> around = file.groupsAround(grid.group);
        for (const NetcdfFile::Group* const group : around) {
            m_near.insert(m_near.end(), group->variables.begin(), group->variables.end());
        }
        if (values.sets.size() > 1 || grid.group == 0) {
            return;
        }
        for (const NetcdfFile::Group& group : file.groups()) {
            // A group with a variable like the grid describes its own readings.
            if (std::ranges::count(around, &group) == 0 &&
                std::ranges::count(group.variables, grid.name, &Variable::name) == 0) {
                m_near.insert(m_near.end(), group.variables.begin(), group.variables.end());
            }
        }
    }

    /// Takes a name or a path.
    NetcdfColumn asked(const std::string& name) const
    {
        const Variable* variable = referredTo(name);
        if (variable == nullptr) {
            ColumnNames names(m_near.size());
            std::ranges::transform(m_near, names.begin(), [this](const Variable& each) { return m_file.pathOf(each); });
            variable = &m_near[findColumn(names, name)].get();
        }
        std::optional<NetcdfColumn> column = NetcdfColumn::over(m_file, *variable, m_grid);
        if (!column) {
            refuse(fmt::format("{} does not go with the dimensions of {}", name, m_grid.name));
        }
        return *std::move(column);
    }

    /// The nearest variable with exactly this name, or the one at this path. Null if there is none.
    const Variable* referredTo(const std::string& reference) const
    {
        if (reference.find('/') == std::string::npos) {
            const auto found = std::ranges::find(m_near, reference, &Variable::name);
            return found == m_near.end() ? nullptr : &found->get();
        }
        const std::filesystem::path root = "/";
        for (const std::filesystem::path& base : {root / m_file.groups()[m_grid.group].path, root}) {
            const std::filesystem::path path = (base / reference).lexically_normal();
            const auto group =
                std::ranges::find(m_file.groups(), path.parent_path().string().substr(1), &NetcdfFile::Group::path);
            if (group != m_file.groups().end()) {
                const auto found = std::ranges::find(group->variables, path.filename().string(), &Variable::name);
                return found == group->variables.end() ? nullptr : &*found;
            }
        }
        return nullptr;
    }

    /// The first variable that shows one of the signs. A variable that changes along the grid is preferred to a
    /// constant.
    std::optional<NetcdfColumn> first(const std::vector<VariableTest>& signs) const
    {
        std::optional<NetcdfColumn> constant;
        for (const VariableTest& sign : signs) {
            for (const Variable& variable : m_near) {
                auto column = &variable != &m_grid && sign(variable) ? NetcdfColumn::over(m_file, variable, m_grid)
                                                                     : std::nullopt;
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

    [[noreturn]] void refuse(const std::string& cause) const { throw ColumnError(cause, m_values.measurements); }

private:
    const NetcdfFile& m_file;
    const NetcdfValues& m_values;
    const Variable& m_grid;
    std::vector<std::reference_wrapper<const Variable>> m_near;
};

/// The flags that a variable declares as ancillary, and those named like TEMP_QC or qc_temp. An aggregate flag speaks
/// for all. Flags that the user chooses among with --where are left to that.
std::vector<QualityFlags> flagsOf(const NetcdfFile& file, const Finder& finder, const NetcdfFile::Variable& variable,
                                  const ColumnNames& filterFields, Layout& layout)
{
    const auto isNamedAfterIt = [&](const NetcdfFile::Variable& flag) {
        return sameName(flag.name, variable.name + "_QC") || sameName(flag.name, "qc_" + variable.name);
    };
    std::vector<std::optional<NetcdfColumn>> columns = {finder.first({isNamedAfterIt})};
    for (const std::string& name : variable.attributes.words("ancillary_variables")) {
        if (const NetcdfFile::Variable* const flag = finder.referredTo(name);
            flag != nullptr && !isNamedAfterIt(*flag)) {
            columns.push_back(NetcdfColumn::over(file, *flag, variable));
        }
    }
    std::vector<QualityFlags> all;
    for (std::optional<NetcdfColumn>& column : columns) {
        if (!column) {
            continue;
        }
        const NetcdfFile::Variable& flag = column->variable();
        const bool chosenByUser =
            std::ranges::any_of(filterFields, [&](const std::string& field) { return sameName(field, flag.name); });
        std::optional<QualityFlags> flags = QualityFlags::of(file, *std::move(column), isNamedAfterIt(flag));
        if (flags && flag.attributes.text("standard_name") == "aggregate_quality_flag") {
            return chosenByUser ? std::vector<QualityFlags>() : std::vector{*std::move(flags)};
        }
        if (flags && flags->canMarkBad() && !chosenByUser) {
            all.push_back(*std::move(flags));
        } else if (!flags && isNamedAfterIt(flag) && !chosenByUser) {
            layout.notes.push_back(fmt::format("the file does not say what the flags in {0} mean, so they are not "
                                               "applied; choose among them with such as --where {0}=1",
                                               flag.name));
        }
    }
    return all;
}

} // namespace

NetcdfRoles::NetcdfRoles(const NetcdfFile& file, const NetcdfValues& chosen, const NetcdfValues::Set& set,
                         const ColumnChoice& choice, const ColumnNames& filterFields, const std::string& inputName)
{
    const Finder finder(file, chosen, *set.front());
    if (choice.wide || choice.time.size() > 1) {
        finder.refuse(choice.wide ? "--wide is for tables, and this is netCDF"
                                  : "a netCDF file's time is one variable");
    }
    layout.format = "netCDF";
    for (const NetcdfFile::Variable* const variable : set) {
        values.push_back(
            {*NetcdfColumn::over(file, *variable, *variable), flagsOf(file, finder, *variable, filterFields, layout)});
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
    time = choice.time.empty() ? finder.first(signsOfTime()) : finder.asked(choice.time.front());
    std::vector<VariableTest> signs = signsOfStation();
    signs.push_back(labelsADimension(file));
    for (const std::string& name : choice.station) {
        station.push_back(finder.asked(name));
    }
    if (auto found = station.empty() ? finder.first(signs) : std::nullopt) {
        station.push_back(*std::move(found));
    }
    const auto angleNamed = [&](bool (*fits)(std::string_view)) {
        const auto isIt = [fits](const NetcdfFile::Variable& each) {
            return each.kind == NetcdfFile::Variable::Kind::Numbers && fits(each.name);
        };
        return finder.first({isIt});
    };
    latitude = angleNamed(namesLatitude);
    longitude = angleNamed(namesLongitude);
    if (!choice.group.empty()) {
        stationGroup = finder.asked(choice.group);
    }
    for (const std::string& field : filterFields) {
        filtered.push_back(finder.asked(field));
    }
    const auto isNamed = [](const char* name) {
        return [name](const NetcdfFile::Variable& each) { return sameName(each.name, name); };
    };
    samplingScheme = finder.first({isNamed("VERTICAL_SAMPLING_SCHEME")});
    cycle = samplingScheme ? finder.first({isNamed("CYCLE_NUMBER")}) : std::nullopt;
    nameStation(file, chosen.sets.size() > 1, inputName);
    for (const NetcdfColumn& part : station) {
        layout.station.push_back(part.variable().name);
    }
    if (!namesStations) {
        layout.notes.push_back(
            fmt::format("no station variable (see --station), so all readings are from {}", inQuotes(inputName)));
    }
    if (time) {
        layout.time = {time->variable().name};
        if (!choice.times.zone.empty() && time->variable().kind == NetcdfFile::Variable::Kind::Numbers) {
            layout.notes.push_back("--timezone is ignored: the units of " + time->variable().name + " have the zone");
        }
    } else {
        layout.notes.emplace_back("no time variable (see --time)");
    }
    for (const QualityFlags& flags : values.front().flags) {
        layout.details += (layout.details.empty() ? "flags in " : ", ") + flags.column().variable().name;
    }
}

void NetcdfRoles::nameStation(const NetcdfFile& file, bool groupsAreStations, const std::string& inputName)
{
    const NetcdfFile::Group& own = file.groups()[grid().group];
    if (groupsAreStations && !own.path.empty()) {
        const auto isOwn = [this](const NetcdfColumn& part) { return part.variable().group == grid().group; };
        soleStation = stationAttributeOf(own);
        soleStation = soleStation.empty() ? own.path : soleStation;
        groupIsPartOfName = std::ranges::none_of(station, isOwn);
    } else {
        for (const NetcdfFile::Group* const group : file.groupsAround(grid().group)) {
            soleStation = soleStation.empty() ? stationAttributeOf(*group) : soleStation;
        }
    }
    namesStations = !station.empty() || !soleStation.empty();
    soleStation = soleStation.empty() ? inputName : soleStation;
}

} // namespace tidemark
