#pragma once

#include "engine/formats/row.h"

namespace tidemark {

/// Applies --where: a row must have, in each field that is named, one of the values given for that field.
class RowFilter {
public:
    explicit RowFilter(const std::vector<Condition>& conditions);

    /// The fields that the conditions name, each listed once.
    const ColumnNames& fields() const { return m_fields; }

    /// `textOf` gives the row's text in the field of that position, or nothing if it has no such field.
    template <class TextOf>
    bool keeps(TextOf textOf)
    {
        for (std::size_t field = 0; field < m_fields.size(); ++field) {
            const std::optional<std::string_view> text = textOf(field);
            if (!text || !allows(field, *text)) {
                return false;
            }
        }
        m_keptAny = true;
        return true;
    }

    /// Tells the sink why no row matched, unless a row has been kept or there is no condition.
    void noteIfNoRows(RowSink& sink) const;

private:
    bool allows(std::size_t field, std::string_view text);

    ColumnNames m_fields;
    std::vector<std::vector<std::string>> m_allowed;
    /// The first few values of each field that did not match, for noteIfNoRows().
    std::vector<std::vector<std::string>> m_others;
    bool m_keptAny = false;
};

} // namespace tidemark
