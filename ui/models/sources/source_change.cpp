#include "ui/models/sources/source_change.h"

#include "engine/formats/units/unit.h"
#include "engine/formats/units/unit_text.h"
#include "engine/sources/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tidemark {
namespace {

SourceVariable expectedVariable(const SourceSpec& spec)
{
    const SourceSpec first = splitByKind(spec).at(0);
    if (isLive(first)) {
        return {first.columns.values, {}};
    }
    try {
        const Layout layout = inspect(first);
        return {layout.values, layout.unit};
    } catch (const std::runtime_error&) { // The source will fail, and say why.
        return {first.columns.values, {}};
    }
}

VariableMatch matchOf(const SourceVariable& a, const SourceVariable& b)
{
    if (a.names.empty() || b.names.empty()) {
        return VariableMatch::Unknown;
    }
    const auto sameColumn = [](const std::string& x, const std::string& y) {
        return sameQuantity(x, y) || sameWords(x, y) || sameWords(y, x);
    };
    return std::ranges::equal(a.names, b.names, sameColumn) && !unitsDiffer(a.unit, b.unit) ? VariableMatch::Same
                                                                                            : VariableMatch::Different;
}

/// A source that is added takes the unit of the others, if it converts.
SourceVariable convertedFor(SourceVariable added, const SourceVariable& other)
{
    const Unit unit = Unit::spelled(added.unit);
    added.unit = unit && unit.quantity() == Unit::spelled(other.unit).quantity() ? other.unit : added.unit;
    return added;
}

VariableMatch matchAfterEdit(const SourceStatus& old, const SourceSpec& spec, const SourceVariable& variable)
{
    const ColumnChoice& before = old.spec.columns;
    const bool sameRows = spec.inputs == old.spec.inputs && spec.columns.where == before.where;
    if (sameRows && spec.columns.values == before.values && spec.columns.wide == before.wide &&
        spec.columns.variables.empty() == before.variables.empty()) {
        return VariableMatch::Same;
    }
    // Under one column's name, another topic or another --where can hold another variable.
    const VariableMatch byName = matchOf(variableOf(old), variable);
    return byName == VariableMatch::Same && !sameRows ? VariableMatch::Unknown : byName;
}

bool hasColumns(const SourceStatus& source, const ColumnNames& names)
{
    return std::ranges::all_of(
        names, [&](const std::string& name) { return std::ranges::count(source.info.layout.columns, name) > 0; });
}

} // namespace

std::string SourceVariable::label() const
{
    const std::string joined = fmt::format("{}", fmt::join(names, ", "));
    const std::string symbol = plainUnit(unit);
    return symbol.empty() || !unitInName(joined).empty() ? joined : joined + " (" + symbol + ")";
}

SourceVariable variableOf(const SourceStatus& source)
{
    const Layout& layout = source.info.layout;
    return {layout.values.empty() ? source.spec.columns.values : layout.values, layout.unit};
}

bool isWatched(const SourceStatus& source)
{
    const bool simulated = !source.info.seekable && std::ranges::any_of(source.spec.inputs, isSimulator);
    return hasLiveData(source) || ((source.live || simulated) && !source.ended());
}

SourceChange::SourceChange(const SourceSpec& spec, const SourceStatus* old, const std::vector<SourceStatus>& others,
                           const std::optional<SourceVariable>& recorded)
    : variable(expectedVariable(spec))
{
    const VariableMatch edited = old != nullptr ? matchAfterEdit(*old, spec, variable) : VariableMatch::Unknown;
    if (old != nullptr && old->applied > 0) {
        withOld = edited;
        withRecording = recorded ? edited : VariableMatch::Same;
    } else if (recorded && others.empty()) {
        withRecording = matchOf(variable, *recorded);
    }

    const std::vector<SourceSpec> parts = splitByKind(spec);
    othersCanFollow = !others.empty() && !variable.names.empty();
    for (const SourceStatus& other : others) {
        othersCanFollow = othersCanFollow && hasColumns(other, variable.names);
        if (other.ended() && other.applied == 0) {
            continue;
        }
        const bool wasMixed = old != nullptr && old->live != other.live;
        const auto differsInKind = [&](const SourceSpec& part) { return isLive(part) != other.live; };
        mixesLiveAndPlayed = mixesLiveAndPlayed || (!wasMixed && std::ranges::any_of(parts, differsInKind));
        // Variables that have names get channels of their own.
        if (edited != VariableMatch::Same && spec.columns.variables.empty() && other.spec.columns.variables.empty() &&
            other.info.layout.variables.empty() &&
            matchOf(convertedFor(variable, variableOf(other)), variableOf(other)) == VariableMatch::Different) {
            pooledWith = variableOf(other);
        }
    }
}

} // namespace tidemark
