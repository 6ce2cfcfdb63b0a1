#include "engine/formats/table/table_variables.h"

#include "engine/core/input_error.h"
#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/variables.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

TableVariables::TableVariables(const TableShape& shape, const TableRoles& roles, const ColumnChoice& choice,
                               Medium medium)
    : m_columns(shape.columns), m_name(roles.variable ? choice.values.front() : ""),
      m_chosen(roles.variable.has_value()), m_isOneOfSeveral(!choice.variables.empty()),
      m_mayHaveOtherSenders(!isWholeInput(medium))
{
    constexpr std::size_t mostWatched = 8;
    for (std::size_t column = 0; column < m_columns.size() && m_watched.size() < mostWatched; ++column) {
        if (holdsVariables(shape, column) && column != roles.variable && column != roles.group && !roles.uses(column)) {
            m_watched.push_back({column, shape.labelsOf(column)});
        }
    }
    // A measurement is a group of fields, so it comes last.
    std::ranges::stable_partition(
        m_watched, [this](const Watched& watched) { return !hasWord(m_columns[watched.column], {"measurement"}); });
    if (choice.values.empty() && choice.where.empty() && !m_watched.empty() && m_watched.front().seen.size() == 1) {
        m_name = m_watched.front().seen.front();
    }
    if (m_mayHaveOtherSenders && m_watched.empty() && choice.values.empty() && !choice.wide && !shape.isNumbered &&
        roles.values.size() == 1 && !sameQuantity(m_columns[roles.values.front()], "value")) {
        m_statement.add(VariableStatement::name, m_columns[roles.values.front()]);
    }
}

bool TableVariables::selects(std::string_view label)
{
    if (label == m_match || std::ranges::count(m_others, label) > 0) {
        return label == m_match && !label.empty();
    }
    // "PM2.5" and "PM25" may be two things, and so may "Temp (air)" and "Temp (water)".
    if (sameName(plainName(label), plainName(m_name)) || (m_match.empty() && sameWords(label, m_name))) {
        m_match = label;
        return true;
    }
    if (sameWords(label, m_name) && !sameName(m_match, m_name)) {
        throw ColumnError(fmt::format("{} fits both {} and {}; give one in full with {}", inQuotes(m_name),
                                      inQuotes(m_match), inQuotes(label), m_isOneOfSeveral ? "--variables" : "--value"),
                          m_columns);
    }
    constexpr std::size_t mostKept = 20;
    if (m_others.size() < mostKept) {
        m_others.emplace_back(label);
    }
    return false;
}

void TableVariables::meet(Watched& watched, std::string_view label)
{
    if (watched.label.empty()) {
        watched.label = label;
        if (m_mayHaveOtherSenders) {
            const bool namesIt = m_watched.size() == 1 && !m_chosen && !m_isOneOfSeveral;
            m_statement.add(namesIt ? VariableStatement::name : std::string_view(m_columns[watched.column]), label);
        }
    }
    if (label.empty() || sameName(plainName(label), plainName(watched.label))) {
        return;
    }
    ColumnNames labels = watched.seen;
    for (const std::string_view each : {std::string_view(watched.label), label}) {
        if (std::ranges::count(labels, each) == 0) {
            labels.emplace_back(each);
        }
    }
    const std::string name = inQuotes(m_columns[watched.column]);
    const std::string cause = fmt::format(
        "its rows hold several variables, which {} names: {}; choose one with {}--where {}=NAME", name,
        listInQuotes(labels), m_chosen || m_isOneOfSeveral ? "" : "--value NAME or ", name.substr(1, name.size() - 2));
    if (m_chosen || m_isOneOfSeveral) {
        throw ColumnError(cause, m_columns);
    }
    throw SeveralVariables(cause + ", or read them all with --variables all", m_columns);
}

void TableVariables::follow(const ColumnNames& columns)
{
    for (Watched& watched : m_watched) {
        watched.column = std::ranges::find(columns, m_columns[watched.column]) - columns.begin();
    }
    std::erase_if(m_watched, [&](const Watched& watched) { return watched.column == columns.size(); });
    m_columns = columns;
}

void TableVariables::requireChosen() const
{
    if (m_chosen && m_match.empty() && !m_others.empty()) {
        throw ColumnError(fmt::format("no column or variable {}; its rows hold {}, and {}", inQuotes(m_name),
                                      listInQuotes(m_others), listColumns(m_columns)),
                          m_columns);
    }
}

} // namespace tidemark
