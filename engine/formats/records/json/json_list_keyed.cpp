// The lists whose records lie under keys: {"2026-01-01":{"rain":2.5},...}, or by column {"rain":{"2026-01-01":2.5,...}}

#include "engine/formats/records/json/json_list.h"

#include <algorithm>
#include <unordered_map>

namespace tidemark {
namespace {

std::string recordWithKey(const JsonParts::Member& member)
{
    return std::string("{\"key\":").append(member.quotedName());
}

} // namespace

bool JsonListWalker::readKeyed(std::string_view object)
{
    m_keyField = "key";
    if (!m_visitor->list(m_surroundings)) {
        return false;
    }
    const Members members = m_parts.membersOf(object);
    for (const JsonParts::Member& member : std::span(members).first(std::min(members.size(), m_most))) {
        m_record = recordWithKey(member);
        if (!member.value.starts_with('{')) {
            addMember(m_record, "\"value\":", member.value);
        } else if (member.value.find('"') != std::string_view::npos) {
            addMember(m_record, {}, member.value.substr(1, member.value.size() - 2));
        }
        m_visitor->record(m_record += '}', member.value.data(), {});
    }
    return true;
}

/// The columns need not have the same keys. Where some are keyed by times or numbers, other objects only describe them.
bool JsonListWalker::readKeyedColumns(std::string_view object)
{
    m_keyField = "key";
    const Members members = m_parts.membersOf(object);
    const bool keyedByNames = std::ranges::none_of(members, isKeyedColumn);
    const auto isColumn = [&](const JsonParts::Member& member) {
        return keyedByNames ? member.value.starts_with('{') : isKeyedColumn(member);
    };
    if (!startList(members, [&](std::size_t i) { return !isColumn(members[i]); })) {
        return false;
    }
    std::unordered_map<std::string, std::size_t> rowOfKey;
    std::vector<std::pair<std::string, const char*>> rows;
    for (const JsonParts::Member& column : members) {
        if (!isColumn(column) || !isWanted(column.name)) {
            continue;
        }
        const Members cells = m_parts.membersOf(column.value);
        for (const JsonParts::Member& cell : std::span(cells).first(std::min(cells.size(), m_most))) {
            const auto [row, isNew] = rowOfKey.try_emplace(cell.name, rows.size());
            if (isNew) {
                rows.emplace_back(recordWithKey(cell), cell.value.data());
            }
            addMember(rows[row->second].first, column.key, cell.value);
        }
    }
    for (auto& [record, place] : rows) {
        m_visitor->record(record += '}', place, {});
    }
    return true;
}

} // namespace tidemark
