#include "engine/sources/merged_variables.h"

#include "engine/core/text.h"
#include "engine/formats/units/unit_text.h"

#include <algorithm>

namespace tidemark {

std::vector<std::string> mergeVariables(Layout& all, const Layout& more, const ColumnNames& named)
{
    std::vector<std::string> notes;
    for (const Variable& variable : more.variables) {
        const auto known = std::ranges::find(all.variables, variable.name, &Variable::name);
        if (known == all.variables.end()) {
            all.variables.push_back(variable);
        } else if (const std::optional<std::string> note = noteOfUnknownUnit(known->unit, variable.unit)) {
            notes.push_back("for " + inQuotes(variable.name) + ", " + *note);
            known->unit.clear();
        }
    }
    const auto placeOf = [&](const Variable& variable) { return std::ranges::find(named, variable.name); };
    if (std::ranges::count(all.variables, named.end(), placeOf) == 0) {
        std::ranges::sort(all.variables, {}, placeOf);
    }
    if (!more.variables.empty()) {
        all.values.resize(all.variables.size());
        std::ranges::transform(all.variables, all.values.begin(), &Variable::name);
        std::erase_if(all.lacking,
                      [&](const std::string& name) { return std::ranges::count(more.lacking, name) == 0; });
    }
    return notes;
}

} // namespace tidemark
