#include "engine/formats/netcdf/netcdf_values.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/netcdf/netcdf_signs.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace tidemark {
namespace {

using Group = NetcdfFile::Group;

/// Leaves out the variables that only describe others.
ColumnNames measurementsIn(const NetcdfFile& file, const Group& group)
{
    std::set<std::string> describing;
    for (const NetcdfFile::Variable& variable : group.variables) {
        describing.insert(variable.attributes.text("bounds"));
        for (std::string& name : variable.attributes.words("ancillary_variables")) {
            describing.insert(std::move(name));
        }
    }
    ColumnNames names;
    for (const NetcdfFile::Variable& variable : group.variables) {
        if (isMeasurement(file, variable) && !describing.contains(variable.name)) {
            names.push_back(variable.name);
        }
    }
    return names;
}

/// Patterns match measurements only. Throws ColumnError if the group has no such variable.
NetcdfValues::Set variablesNamed(const NetcdfFile& file, const Group& group, const std::string& name)
{
    ColumnNames all(group.variables.size());
    std::ranges::transform(group.variables, all.begin(), &NetcdfFile::Variable::name);
    const bool any = std::ranges::any_of(all, [&](const std::string& each) { return sameName(each, name); });
    const ColumnNames searched = any ? all : measurementsIn(file, group);
    NetcdfValues::Set found;
    for (const std::size_t column : findColumns(searched, {name})) {
        found.push_back(&group.variables[findColumn(all, searched[column])]);
    }
    return found;
}

bool namesItsStation(const Group& group)
{
    return !stationAttributeOf(group).empty() || std::ranges::any_of(signsOfStation(), [&](const VariableTest& sign) {
        return std::ranges::any_of(group.variables, sign);
    });
}

class ValueFinder {
public:
    ValueFinder(const NetcdfFile& file, const ColumnNames& measurements) : m_file(file), m_measurements(measurements) {}

    /// The root's only measurement, or else the only name that the groups' measurements have.
    std::string onlyName() const
    {
        ColumnNames names = measurementsIn(m_file, m_file.groups().front());
        if (names.empty()) {
            for (const std::string& path : m_measurements) {
                names.push_back(path.substr(path.rfind('/') + 1));
            }
        }
        if (names.empty()) {
            refuse("it has no variable of readings");
        }
        if (std::set(names.begin(), names.end()).size() > 1) {
            throw SeveralVariables("choose the variable to read with --value, or several with --variables; " +
                                       listColumns(m_measurements),
                                   m_measurements);
        }
        return names.front();
    }

    /// A name without a path is the root's variable if there is one.
    void add(const std::string& wanted)
    {
        const std::size_t slash = wanted.rfind('/');
        const bool hasPath = slash != std::string::npos;
        const std::string name = wanted.substr(slash + 1);
        const std::string path = hasPath ? wanted.substr(0, slash).erase(0, wanted.starts_with('/') ? 1 : 0) : "*";
        std::vector<const Group*> holding;
        for (const Group& group : m_file.groups()) {
            if ((group.path == path || fnmatch(path.c_str(), group.path.c_str(), FNM_CASEFOLD) == 0) &&
                addFrom(group, name)) {
                holding.push_back(&group);
                if (!hasPath && group.path.empty()) {
                    return;
                }
            }
        }
        if (holding.empty()) {
            refuse(fmt::format("no variable {}; {}", inQuotes(wanted), listColumns(m_measurements)));
        }
        if (!hasPath && holding.size() > 1 &&
            !std::ranges::all_of(holding, [](const Group* group) { return namesItsStation(*group); })) {
            refuse(fmt::format("{} groups have {}; choose one, as with --value {}, or read each as a station with "
                               "--value {}",
                               holding.size(), inQuotes(name), inQuotes(holding.front()->path + '/' + name),
                               inQuotes("*/" + name)));
        }
    }

    /// Groups that give variables of the same names are stations. Otherwise all make one vector.
    std::vector<NetcdfValues::Set> sets() const
    {
        std::map<std::size_t, NetcdfValues::Set> byGroup;
        for (const NetcdfFile::Variable* const variable : m_found) {
            byGroup[variable->group].push_back(variable);
        }
        std::vector<NetcdfValues::Set> sets;
        for (const auto& [group, set] : byGroup) {
            if (!std::ranges::equal(set, byGroup.begin()->second, sameName, &NetcdfFile::Variable::name,
                                    &NetcdfFile::Variable::name)) {
                sets = {m_found};
                break;
            }
            sets.push_back(set);
        }
        std::ranges::for_each(sets, [this](const NetcdfValues::Set& set) { check(set); });
        return sets;
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const { throw ColumnError(cause, m_measurements); }

    bool addFrom(const Group& group, const std::string& name)
    {
        try {
            std::ranges::copy(variablesNamed(m_file, group, name), std::back_inserter(m_found));
            return true;
        } catch (const ColumnError&) {
            if (m_file.groups().size() == 1) {
                throw;
            }
            return false;
        }
    }

    void check(const NetcdfValues::Set& set) const
    {
        for (const NetcdfFile::Variable* const variable : set) {
            if (variable->kind != NetcdfFile::Variable::Kind::Numbers || variable->dimensions.empty()) {
                refuse(m_file.pathOf(*variable) + " is not an array of numbers; " + listColumns(m_measurements));
            }
            if (variable->dimensions != set.front()->dimensions) {
                refuse(fmt::format("{} and {} have different dimensions", m_file.pathOf(*set.front()),
                                   m_file.pathOf(*variable)));
            }
        }
    }

    const NetcdfFile& m_file;
    const ColumnNames& m_measurements;
    NetcdfValues::Set m_found;
};

} // namespace

ColumnNames measurementsOf(const NetcdfFile& file)
{
    ColumnNames measurements;
    for (const Group& group : file.groups()) {
        for (const std::string& name : measurementsIn(file, group)) {
            measurements.push_back(group.path.empty() ? name : group.path + '/' + name);
        }
    }
    return measurements;
}

NetcdfValues::NetcdfValues(const NetcdfFile& file, const ColumnNames& wanted) : measurements(measurementsOf(file))
{
    ValueFinder finder(file, measurements);
    for (const std::string& name : wanted.empty() ? ColumnNames{finder.onlyName()} : wanted) {
        finder.add(name);
    }
    sets = finder.sets();
}

} // namespace tidemark
