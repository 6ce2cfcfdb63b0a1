#pragma once

#include "engine/formats/table/table_roles.h"

namespace tidemark {

/// Keeps the variables of a long table apart, where a column such as "_field" says what each row's value is.
class TableVariables {
public:
    using Cells = std::span<const std::string_view>;

    TableVariables(const TableShape& shape, const TableRoles& roles, const ColumnChoice& choice);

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

    void meet(Watched& watched, std::string_view label) const;

    ColumnNames m_columns;
    std::vector<Watched> m_watched;
    std::string m_name;
    bool m_chosen;
    /// Whether its rows are those of one item of --variables.
    bool m_isOneOfSeveral;
    /// The spelling that the chosen variable last had, and some names that it is not.
    std::string m_match;
    ColumnNames m_others;
};

} // namespace tidemark
