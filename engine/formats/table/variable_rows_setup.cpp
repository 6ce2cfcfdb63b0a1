// The functions of VariableRows that give each variable its reader. variable_rows.cpp reads the rows.

#include "engine/formats/table/variable_rows.h"

#include "engine/formats/name_check.h"
#include "engine/formats/variables.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

VariableRows::VariableRows(const ParserSetup& setup, const TableShape& shape)
    : m_sink(setup.sink), m_troubles(setup.sink), m_inputName(setup.inputName), m_choice(setup.choice),
      m_medium(setup.medium), m_shape(shape), m_plan(shape, setup.choice), m_filter(setup.choice.where),
      m_layout{"CSV", shape.columns, {}, {}, {}}
{
    const auto titles = setup.head.first(std::min(shape.linesBefore + 1, setup.head.size()));
    m_titles.assign(titles.begin(), titles.end());
    if (const auto count = std::ranges::count(m_plan.columns, false, &VariablePlan::Column::waits);
        std::cmp_greater(count, maxVariables)) {
        const std::string cause = fmt::format("it has {} variables, and the limit is {}; name the wanted ones with "
                                              "--variables, or give --wide if each column is a station",
                                              count, maxVariables);
        if (m_medium == Medium::File) {
            throw InputError(cause);
        }
        throw ColumnError(cause, shape.columns);
    }
    if (shape.isNumbered && m_choice.takesAllVariables() && m_choice.station.empty()) {
        m_choice.station = namesOf(m_plan.roles.station, shape.columns);
    }
    m_filtered = findColumns(shape.columns, m_filter.fields());
    m_layout.station = namesOf(m_plan.roles.station, shape.columns);
    m_layout.time = namesOf(m_plan.roles.time, shape.columns);
    m_layout.details = shape.description();
    m_layout.numbered = shape.isNumbered;
    try {
        followPlan();
    } catch (const BadRow& bad) {
        throw InputError(bad.what());
    }
    requireVariables();
    for (const std::unique_ptr<Reader>& reader : m_readers) {
        m_linesOfUnits = std::max(m_linesOfUnits, reader->rows->linesOfUnits());
    }
    if (!isWholeInput(m_medium) && !m_plan.labels && !m_layout.lacking.empty()) {
        m_layout.notes.push_back(whyNoVariable(m_layout.lacking, shape.columns));
    }
}

/// Adds a reader for each variable of the plan that has none.
void VariableRows::followPlan()
{
    m_waiting.clear();
    m_ofLabels.clear();
    const auto hasReader = [this](const std::string& name) {
        return std::ranges::any_of(m_readers, [&](const auto& reader) { return reader->name == name; });
    };
    const auto isRead = [this](std::size_t column) {
        return std::ranges::any_of(m_readers, [&](const auto& reader) {
            return reader->isActive && std::ranges::count(reader->rows->roles().values, column) > 0;
        });
    };
    const bool isFirstHeader = m_readers.empty();
    for (const VariablePlan::Column& each : m_plan.columns) {
        // A reader cannot follow its column to a header that has the name twice, so it is made anew.
        const bool isRenewed = std::erase_if(m_readers, [&](const auto& reader) {
                                   return reader->name == each.name && !reader->isActive;
                               }) > 0;
        if (hasReader(each.name) || (!isFirstHeader && m_choice.takesAllVariables() && isRead(each.column))) {
            continue;
        }
        if (each.waits && !isRenewed) {
            m_waiting.push_back(each);
        } else {
            addReader(each.name, each.value, each.item, false);
        }
    }
    for (const std::size_t item : m_plan.otherItems) {
        if (const std::string& name = m_choice.variables[item]; m_plan.labels && !isPattern(name) && !hasReader(name)) {
            try {
                addReader(name, name, item, true).isMet = false;
            } catch (const ColumnError&) { // No column is clearly the value, so the table is not long after all.
                m_plan.labels.reset();
            }
        }
    }
    arrange();
}

/// A file may lack what another file has. A pipe is like one file by itself.
void VariableRows::requireVariables() const
{
    if (m_plan.labels) {
        return;
    }
    const ColumnNames& columns = m_shape.columns;
    if (m_choice.takesAllVariables() && m_plan.columns.empty()) {
        throw ColumnError("it has no column of readings; " + listColumns(columns), columns);
    }
    if (!m_layout.lacking.empty() && (m_readers.empty() || m_medium == Medium::Pipe)) {
        throw ColumnError(whyNoVariable(m_layout.lacking, columns), columns);
    }
}

/// A source of messages reads on after an error, so the readers must then still fit the header.
void VariableRows::followHeader(const ColumnNames& columns)
{
    const auto refuse = [this](const std::exception& error) {
        arrange();
        throw InputError(std::string("under a second header: ") + error.what());
    };
    try {
        // The station and the time are needed as they were, or rows would change their meaning.
        findColumns(columns, m_layout.time);
        if (!m_plan.roles.tagged && !m_choice.wide) {
            findColumns(columns, m_layout.station);
        }
        TableShape shape = m_shape.under(columns);
        VariablePlan plan(shape, m_choice);
        m_filtered = findColumns(columns, m_filter.fields());
        m_plan = std::move(plan);
        m_shape = std::move(shape);
        m_layout.columns = columns;
        for (const std::unique_ptr<Reader>& reader : m_readers) {
            try {
                reader->rows->followHeader(columns);
                reader->isActive = true;
            } catch (const ColumnError&) {
                reader->isActive = false;
            }
        }
        followPlan();
    } catch (const ColumnError& error) {
        refuse(error);
    } catch (const BadRow& bad) {
        refuse(bad);
    }
}

/// Throws BadRow for a name that cannot be a variable's, and what refuseExtraVariable() does.
VariableRows::Reader& VariableRows::addReader(const std::string& name, const std::string& value, std::size_t item,
                                              bool isLabelled)
{
    checkVariableName(name);
    if (m_readers.size() == maxVariables) {
        refuseExtraVariable(name, m_medium);
    }
    const std::vector<std::string_view> titles = viewsOf(m_titles);
    ParserSetup setup{titles, m_inputName, m_choice, m_troubles, m_medium};
    setup.choice.variables = {name};
    setup.choice.values = {value};
    auto rows = std::make_unique<TableRows>(setup, m_shape, isLabelled ? m_plan.labels : std::nullopt);
    const Layout& own = rows->layout();
    if (m_readers.empty()) {
        m_layout.station = own.station;
        m_layout.time = own.time;
        m_layout.details = own.details;
        m_layout.notes = own.notes;
    }
    if (!isLabelled && !m_stamp) {
        m_stamp.emplace(rows->newStamp());
        m_stampColumns = own.time;
    }
    if (!isLabelled && own.time == m_stampColumns) {
        rows->shareStamp(&*m_stamp);
    }
    return *m_readers.emplace_back(std::make_unique<Reader>(Reader{name, std::move(rows), item, isLabelled}));
}

void VariableRows::arrange()
{
    m_ofColumns.clear();
    for (const std::unique_ptr<Reader>& reader : m_readers) {
        if (reader->isActive && !reader->isLabelled) {
            m_ofColumns.push_back(reader.get());
        }
    }
    std::ranges::stable_sort(m_ofColumns, {}, [](const Reader* reader) {
        return std::pair(reader->item, reader->rows->roles().values.front());
    });
    describe();
}

void VariableRows::describe()
{
    m_layout.values.clear();
    m_layout.variables.clear();
    m_layout.lacking.clear();
    for (std::size_t item = 0; item < m_choice.variables.size(); ++item) {
        const std::size_t before = m_layout.values.size();
        for (const std::unique_ptr<Reader>& reader : m_readers) {
            if (reader->item == item && reader->isMet) {
                m_layout.values.push_back(reader->name);
                m_layout.variables.push_back({reader->name, reader->rows->layout().unit});
            }
        }
        const bool isRepeat = std::ranges::count(m_plan.otherItems, item) == 0;
        if (m_layout.values.size() == before && !isRepeat) {
            m_layout.lacking.push_back(m_choice.variables[item]);
        }
    }
}

} // namespace tidemark
