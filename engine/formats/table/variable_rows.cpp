#include "engine/formats/table/variable_rows.h"

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/variables.h"

#include <fnmatch.h>

#include <algorithm>

namespace tidemark {

void VariableRows::read(Cells cells, std::string_view line, std::size_t number)
{
    if (!m_filter.keeps([&](std::size_t field) { return cells[m_filtered[field]]; })) {
        if (mayBeHeader(cells, m_filtered.front())) {
            adoptAsHeader(cells);
        }
        return;
    }
    // Where there are readers of columns, a header shows by being a bad row to them.
    if (m_ofColumns.empty() && !m_plan.labels) {
        if (adoptAsHeader(cells)) {
            return;
        }
        if (m_waiting.empty()) {
            throw BadRow("under its header: " + whyNoVariable(m_choice.variables, m_shape.columns));
        }
    }
    if (m_plan.labels && !m_ofLabels.contains(cells[*m_plan.labels]) && mayBeHeader(cells, *m_plan.labels) &&
        adoptAsHeader(cells)) {
        return;
    }
    if (!m_waiting.empty()) {
        takeUpColumns(cells, number);
    }
    if (m_stamp) {
        m_stamp->isRead = false;
    }
    Reader* labelled = m_plan.labels ? readerOfLabel(cells) : nullptr;
    for (Reader* const reader : m_ofColumns) {
        if (labelled != nullptr && labelled->item < reader->item) {
            readOne(*std::exchange(labelled, nullptr), cells, line, number);
        }
        readOne(*reader, cells, line, number);
    }
    if (labelled != nullptr) {
        readOne(*labelled, cells, line, number);
    }
    if (!m_troubles.empty()) {
        if (adoptAsHeader(cells)) {
            m_troubles.drop(number);
        }
        m_troubles.report();
    }
}

void VariableRows::readOne(Reader& reader, Cells cells, std::string_view line, std::size_t number)
{
    try {
        reader.rows->readChosen(cells, line, number);
    } catch (const BadRow& bad) {
        m_troubles.add(reader.name, number, bad.what());
    }
}

/// A quick test for a row that no reader will see. It has that column's name, or no number.
bool VariableRows::mayBeHeader(Cells cells, std::size_t column) const
{
    return std::ranges::any_of(cells, [&](std::string_view cell) { return sameName(cell, m_shape.columns[column]); }) ||
           std::ranges::none_of(cells, [](std::string_view cell) { return parseNumber(cell).has_value(); });
}

void VariableRows::takeUpColumns(Cells cells, std::size_t number)
{
    const auto hasNumber = [&](const VariablePlan::Column& each) {
        const std::string_view cell = cells[each.column];
        return cell.find_first_of("0123456789") != std::string_view::npos && looksLikeReading(cell);
    };
    for (auto next = m_waiting.begin(); (next = std::find_if(next, m_waiting.end(), hasNumber)) != m_waiting.end();) {
        const VariablePlan::Column column = *next;
        next = m_waiting.erase(next);
        try {
            addReader(column.name, column.value, column.item, false);
            arrange();
        } catch (const BadRow& bad) {
            m_sink.badRow(number, bad.what());
        }
    }
}

/// Null if the row's variable is not read. Throws BadRow.
VariableRows::Reader* VariableRows::readerOfLabel(Cells cells)
{
    const std::string_view label = cells[*m_plan.labels];
    if (const auto known = m_ofLabels.find(label); known != m_ofLabels.end()) {
        return known->second;
    }
    Reader* const reader = readerOfNewLabel(plainName(label), cells);
    if (reader != nullptr && !std::exchange(reader->isMet, true)) {
        describe();
    }
    constexpr std::size_t mostRemembered = 4 * maxVariables;
    const bool mayGetReader = reader == nullptr && m_choice.takesAllVariables();
    if (!mayGetReader && m_ofLabels.size() < mostRemembered && label.size() <= maxNameBytes) {
        m_ofLabels.emplace(label, reader);
    }
    return reader;
}

VariableRows::Reader* VariableRows::readerOfNewLabel(const std::string& label, Cells cells)
{
    const auto hasReading = [&] {
        return std::ranges::any_of(m_plan.labelledValues,
                                   [&](std::size_t column) { return looksLikeReading(cells[column]); });
    };
    if (label.empty()) {
        if (hasReading()) {
            throw BadRow("it names no variable in " + inQuotes(m_shape.columns[*m_plan.labels]));
        }
        return nullptr;
    }
    for (const std::unique_ptr<Reader>& reader : m_readers) {
        if (reader->isLabelled && sameName(plainName(reader->name), label)) {
            return reader->isActive && reader->rows->selects(label) ? reader.get() : nullptr;
        }
    }
    // With "all", a label whose values are text is no variable.
    if (const std::optional<std::size_t> item = itemThatTakes(label);
        item && (!m_choice.takesAllVariables() || hasReading())) {
        Reader& reader = addReader(label, label, *item, true);
        arrange();
        return &reader;
    }
    for (const std::unique_ptr<Reader>& reader : m_readers) {
        const bool isNamed =
            reader->isLabelled && reader->name == m_choice.variables[reader->item] && !m_choice.takesAllVariables();
        if (isNamed && reader->isActive && reader->rows->selects(label)) {
            return reader.get();
        }
    }
    constexpr std::size_t mostListed = 40;
    if (ColumnNames& others = m_layout.otherVariables;
        !m_choice.takesAllVariables() && others.size() < mostListed && std::ranges::count(others, label) == 0) {
        others.push_back(label.substr(0, maxNameBytes));
    }
    return nullptr;
}

/// The item of --variables that is "all", or a pattern that the label fits.
std::optional<std::size_t> VariableRows::itemThatTakes(const std::string& label) const
{
    if (m_choice.takesAllVariables()) {
        return 0;
    }
    for (const std::size_t item : m_plan.otherItems) {
        const std::string& wanted = m_choice.variables[item];
        if (isPattern(wanted) && fnmatch(wanted.c_str(), label.c_str(), FNM_CASEFOLD) == 0) {
            return item;
        }
    }
    return std::nullopt;
}

bool VariableRows::readsLastColumn() const
{
    const std::size_t last = m_shape.columns.size() - 1;
    return m_plan.labels == last || std::ranges::count(m_waiting, last, &VariablePlan::Column::column) > 0 ||
           std::ranges::any_of(m_readers,
                               [](const auto& reader) { return reader->isActive && reader->rows->readsLastColumn(); });
}

bool VariableRows::adoptAsHeader(Cells cells)
{
    bool isRowOfUnits = false;
    for (const std::unique_ptr<Reader>& reader : m_readers) {
        isRowOfUnits = (reader->isActive && reader->rows->adoptAsRowOfUnits(cells)) || isRowOfUnits;
    }
    const std::optional<ColumnNames> columns = isRowOfUnits ? std::nullopt : m_headers.read(cells, m_shape.columns);
    if (columns) {
        followHeader(*columns);
    }
    return isRowOfUnits || columns;
}

void VariableRows::finish()
{
    for (const std::unique_ptr<Reader>& reader : m_readers) {
        reader->rows->finishRows();
    }
    m_troubles.report();
    const bool lacksTooMany = m_medium == Medium::Pipe || (m_medium == Medium::File && m_layout.variables.empty());
    ColumnNames present = m_layout.values;
    present.insert(present.end(), m_layout.otherVariables.begin(), m_layout.otherVariables.end());
    if (lacksTooMany && !m_layout.lacking.empty() && !present.empty()) {
        throw ColumnError(whyNoVariable(m_layout.lacking, present), m_shape.columns);
    }
    m_filter.noteIfNoRows(m_sink);
}

} // namespace tidemark
