#include "engine/formats/netcdf/netcdf_variables.h"

#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/variables.h"

#include <algorithm>

namespace tidemark {
namespace {

std::string nameInPath(const std::string& path)
{
    return path.substr(path.rfind('/') + 1);
}

} // namespace

NetcdfVariables::NetcdfVariables(const NetcdfFile& file, const ColumnChoice& choice)
{
    const ColumnNames measurements = measurementsOf(file);
    if (choice.takesAllVariables()) {
        addAll(file, measurements, choice);
    }
    for (const std::string& wanted : choice.takesAllVariables() ? ColumnNames() : choice.variables) {
        try {
            if (picksColumns(nameInPath(wanted))) {
                for (const std::string& path : namesOf(findColumns(measurements, {wanted}), measurements)) {
                    add(file, path, '/' + path);
                }
            } else { // In "*/temp", the pattern stands for stations.
                add(file, isPattern(wanted) ? nameInPath(wanted) : wanted, wanted);
            }
        } catch (const ColumnError&) {
            const auto isIt = [&](const std::string& path) { return sameName(nameInPath(path), wanted); };
            if (std::ranges::any_of(measurements, isIt)) {
                throw;
            }
            lacking.push_back(wanted);
        }
    }
    if (chosen.empty()) {
        throw ColumnError(lacking.empty() ? "it has no variable of readings" : whyNoVariable(lacking, measurements),
                          measurements);
    }
}

/// Groups that are stations share a variable. Those of other groups go by their paths.
void NetcdfVariables::addAll(const NetcdfFile& file, const ColumnNames& measurements, const ColumnChoice& choice)
{
    ColumnNames taken = choice.station;
    taken.insert(taken.end(), choice.time.begin(), choice.time.end());
    taken.push_back(choice.group);
    std::ranges::transform(choice.where, std::back_inserter(taken), &Condition::field);
    for (const std::string& path : measurements) {
        const std::string name = nameInPath(path);
        const auto isIt = [&](const std::string& other) { return sameName(other, name) || sameName(other, path); };
        if (namesFlags(name) || hasWord(name, {"id", "number", "history"}) || std::ranges::any_of(taken, isIt)) {
            continue;
        }
        const bool isHidden = name != path && std::ranges::count(measurements, name) > 0;
        try {
            add(file, isHidden ? path : name, isHidden ? path : name);
        } catch (const ColumnError&) {
            add(file, path, path);
        }
    }
}

void NetcdfVariables::add(const NetcdfFile& file, const std::string& name, const std::string& value)
{
    if (std::ranges::count(chosen, name, &Chosen::name) > 0) {
        return;
    }
    if (chosen.size() == maxVariables) {
        refuseExtraVariable(name, Medium::File);
    }
    chosen.push_back({name, NetcdfValues(file, {value})});
}

} // namespace tidemark
