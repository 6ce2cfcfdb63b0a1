#include "engine/sources/files/file_variables.h"

#include "engine/core/text.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

void FileVariables::addInput(const std::string& path, const ColumnChoice& choice)
{
    m_inputs.push_back({path, choice.takesAllVariables() ? ColumnNames() : choice.variables});
}

void FileVariables::count(const SeriesName& series)
{
    if (!series.variable.empty() && !m_variables.contains(series.variable)) {
        if (m_variables.size() == maxVariables) {
            refuseExtraVariable(series.variable, Medium::File);
        }
        m_variables.emplace(series.variable);
    }
    if (const std::string_view group = series.group.value_or(""); !group.empty() && !m_groups.contains(group)) {
        if (m_groups.size() == maxGroups) {
            throw InputError(fmt::format("{} is over the limit of {} groups; give --group a column with fewer names",
                                         inQuotes(group), maxGroups));
        }
        m_groups.emplace(group);
    }
}

void FileVariables::finishFile(const Layout& layout, const ColumnChoice& choice)
{
    for (const std::string& wanted : choice.variables) {
        if (picksColumns(wanted) ? std::ranges::count(layout.lacking, wanted) == 0
                                 : std::ranges::count(layout.variables, wanted, &Variable::name) > 0) {
            m_found.insert(wanted);
        }
    }
    if (choice.variables.empty()) {
        return;
    }
    const bool isLong = !layout.otherVariables.empty();
    for (const ColumnNames& names : {isLong ? layout.values : layout.columns, layout.otherVariables}) {
        for (const std::string& name : names) {
            if (m_present.size() < maxVariables && std::ranges::count(m_present, name) == 0) {
                m_present.push_back(name);
            }
        }
    }
}

void FileVariables::finishInput()
{
    if (++m_finishedInputs < m_inputs.size()) {
        return;
    }
    for (auto [path, named] : m_inputs) {
        std::erase_if(named, [this](const std::string& name) { return m_found.contains(name); });
        if (!named.empty()) {
            throw ColumnError(path + ": " + whyNoVariable(named, m_present), m_present);
        }
    }
}

} // namespace tidemark
