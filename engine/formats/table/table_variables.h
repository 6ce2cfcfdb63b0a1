#pragma once

#include "engine/formats/row.h"
#include "engine/formats/table/table_roles.h"
#include "engine/formats/wire/variable_statement.h"

namespace tidemark {

/// Keeps the variables of a long table apart, where a column such as "_field" says what each row's value is.
class TableVariables {
public:
    using Cells = std::span<const std::string_view>;

    TableVariables(const TableShape& shape, const TableRoles& roles, const ColumnChoice& choice, Medium medium);

    /// The variable that --value has chosen or, without that option, the only one in the first rows. It may be empty.
    const std::string& name() const { return m_name; }
    /// Whether a row with this name in TableRoles::variable is to be read.
    bool selects(std::string_view label);
    /// Takes each good row. Throws ColumnError once a second variable is met.
    void check(Cells cells)
    {
        for (Watched& watched : m_watched) {
            if (cells[watched.column] != watched.label) {
                meet(watched, cells[watched.column]);
            }
        }
    }
    /// That of the rows that have passed check(). It is empty for a file or a pipe.
    std::string_view statedVariable() const { return m_statement.text(); }
    void follow(const ColumnNames& columns);
    /// Throws ColumnError if --value has chosen a variable that no row had.
    void requireChosen() const;

private:
    struct Watched {
        std::size_t column = 0;
        /// The names in the first rows, for a message.
        ColumnNames seen;
        /// That of the rows read so far.
        std::string label = {};
    };

    void meet(Watched& watched, std::string_view label);

    ColumnNames m_columns;
    std::vector<Watched> m_watched;
    std::string m_name;
    bool m_chosen;
    /// Whether its rows are those of one item of --variables.
    bool m_isOneOfSeveral;
    /// The spelling that the chosen variable last had, and some names that it is not.
    std::string m_match;
    ColumnNames m_others;
    bool m_mayHaveOtherSenders;
    VariableStatement m_statement;
};

} // namespace tidemark
