#include "engine/formats/records/variables/variable_choice.h"

#include "engine/core/input_error.h"
#include "engine/core/series/series_name.h"
#include "engine/core/text.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>

#include <fnmatch.h>

#include <algorithm>

namespace tidemark {

std::optional<std::string_view> VariableChoice::nameOf(std::string_view found) const
{
    if (m_all || std::ranges::find(m_wanted, found) != m_wanted.end()) {
        return found;
    }
    for (const std::string& wanted : m_wanted) {
        if (isPattern(wanted) ? fitsPattern(wanted, found) : meansVariable(wanted, found)) {
            return isPattern(wanted) ? found : std::string_view(wanted);
        }
    }
    return std::nullopt;
}

std::string_view VariableChoice::nameOfUnnamed() const
{
    if (const std::optional<std::string_view> name = nameOf(unnamedVariable)) {
        return *name;
    }
    throw BadRow(fmt::format("the readings name no variable; to read them, add {} to --variables", unnamedVariable));
}

ColumnNames VariableChoice::named() const
{
    ColumnNames names = m_all ? ColumnNames() : m_wanted;
    std::erase_if(names, isPattern);
    return names;
}

std::size_t VariableChoice::rankOf(std::string_view name) const
{
    const auto chooser = std::ranges::find_if(m_wanted, [name](const std::string& wanted) {
        return wanted == name || (isPattern(wanted) && fitsPattern(wanted, name));
    });
    return m_all ? 0 : chooser - m_wanted.begin();
}

ColumnNames VariableChoice::lacking(const ColumnNames& met) const
{
    ColumnNames items = m_all ? ColumnNames() : m_wanted;
    std::erase_if(items, [&](const std::string& item) {
        return std::ranges::any_of(met,
                                   [&](const std::string& name) { return name == item || fitsPattern(item, name); });
    });
    return items;
}

bool meansVariable(std::string_view wanted, std::string_view found)
{
    if (wanted.size() < 2 || found.size() <= wanted.size()) {
        return wanted.size() < 2 ? wanted == found : sameName(wanted, found);
    }
    return sameName(wanted, found.substr(0, wanted.size())) && nameWithoutUnit(found).size() == wanted.size();
}

bool fitsPattern(const std::string& pattern, std::string_view name)
{
    return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

std::string whyTooManyVariables(std::string_view name)
{
    return fmt::format("{} is one variable more than the limit of {}; name those to read with --variables",
                       inQuotes(name), maxVariables);
}

void refuseLackingVariables(const Layout& layout, Medium medium)
{
    if (layout.lacking.empty() || (medium == Medium::File && !layout.variables.empty())) {
        return;
    }
    ColumnNames present = layout.otherVariables.empty() && !layout.columns.empty() ? layout.columns : layout.values;
    present.insert(present.end(), layout.otherVariables.begin(), layout.otherVariables.end());
    throw ColumnError(whyNoVariable(layout.lacking, present), layout.columns);
}

} // namespace tidemark
