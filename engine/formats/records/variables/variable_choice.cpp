#include "engine/formats/records/variables/variable_choice.h"

#include "engine/core/input_error.h"
#include "engine/core/series/series_name.h"
#include "engine/core/text.h"
#include "engine/formats/units/named_unit.h"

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

void VariableChoice::refuseLacking(const ColumnNames& met, const ColumnNames& others) const
{
    for (const std::string& name : met.empty() && !m_all ? m_wanted : named()) {
        if (std::ranges::count(met, name) == 0) {
            throw ColumnError(fmt::format("no variable {}; {}", inQuotes(name), listColumns(others)), others);
        }
    }
    if (met.empty()) {
        throw ColumnError("no field holds readings; " + listColumns(others), others);
    }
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

} // namespace tidemark
