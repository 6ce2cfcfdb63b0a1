#include "engine/formats/table/second_headers.h"

#include "engine/core/text.h"
#include "engine/formats/name_check.h"
#include "engine/formats/table/table_shape.h"
#include "engine/formats/units/named_unit.h"

#include <algorithm>

namespace tidemark {
namespace {

std::string keyOf(std::string_view name)
{
    std::string key(stemOf(nameWithoutUnit(name)));
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::tolower(c); });
    return key;
}

} // namespace

std::optional<ColumnNames> SecondHeaders::read(std::span<const std::string_view> cells, const ColumnNames& columns)
{
    cells = withoutEmptyEnd(cells);
    if (m_keys.empty()) {
        std::ranges::transform(columns, std::inserter(m_keys, m_keys.end()), keyOf);
    }
    const auto known = [&](std::string_view cell) {
        return !stemOf(cell).empty() && !parseNumber(cell) && m_keys.contains(keyOf(cell));
    };
    if (std::ranges::count_if(cells, known) < (columns.size() == 1 ? 1 : 2) || cells.front().starts_with('#')) {
        return std::nullopt;
    }
    m_keys.clear();
    ColumnNames names(cells.size());
    std::ranges::transform(cells, names.begin(), plainName);
    return names;
}

} // namespace tidemark
