#pragma once

#include "engine/formats/columns.h"

#include <unordered_set>

namespace tidemark {

/// Recognises a header among a table's rows, as where files are joined end to end.
class SecondHeaders {
public:
    /// The names in the cells, if they are a header. `columns` must be the names that it returned last, if any.
    std::optional<ColumnNames> read(std::span<const std::string_view> cells, const ColumnNames& columns);

private:
    /// The stems of the column names in lower case.
    std::unordered_set<std::string> m_keys;
};

} // namespace tidemark
