#include "engine/formats/records/json/json_list.h"

#include "engine/core/text.h"
#include "engine/formats/records/record_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tidemark {
namespace {

/// An object of the members that are kept. Large ones are lists of their own, and say nothing about these records.
std::string objectOf(const std::vector<JsonParts::Member>& members, const std::function<bool(std::size_t)>& keeps)
{
    constexpr std::size_t mostBytes = 16 << 10;
    std::string object = "{";
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (keeps(i) && members[i].value.size() <= mostBytes) {
            addMember(object, members[i].key, members[i].value);
        }
    }
    return object + '}';
}

std::string keyFor(std::string_view token)
{
    return token.starts_with('"') ? fmt::format("{}:", token) : fmt::format("\"{}\":", token);
}

bool isNameToken(std::string_view token)
{
    double number = 0;
    return token.size() > 2 && token.starts_with('"') && !readNumber(token.substr(1, token.size() - 2), number);
}

} // namespace

bool holdsTimes(const JsonParts::Member& member)
{
    return member.value.starts_with('[') && firstInArray(member.value) != '{' &&
           (namesArrayOfTimes(member.name) || (namesChartLabels(member.name) && isTimeKey(firstTextIn(member.value))));
}

bool isKeyedColumn(const JsonParts::Member& member)
{
    const std::string_view key = member.value.starts_with('{') ? firstTextIn(member.value) : std::string_view();
    return !key.empty() && (key.find_first_not_of("0123456789") == std::string_view::npos || isTimeKey(key)) &&
           holdsSingleValues(member.value);
}

std::string nameOfSteps(std::span<const std::optional<std::string>> steps)
{
    std::string name;
    for (const std::optional<std::string>& step : steps) {
        name += step ? (name.empty() ? "" : ".") + *step : "";
    }
    return name.empty() ? "$" : name;
}

std::optional<std::string> pathAfter(std::span<const std::optional<std::string>> steps, std::string_view path)
{
    const auto take = [&path](std::string_view part) {
        const bool found = path.size() > part.size() && path.starts_with(part) && path[part.size()] == '.';
        path.remove_prefix(found ? part.size() + 1 : 0);
        return found;
    };
    bool any = take("$");
    for (const std::optional<std::string>& step : steps) {
        const bool found = take(step.value_or("*"));
        if (step && !found) {
            return std::nullopt;
        }
        any = any || found;
    }
    return any ? std::optional<std::string>(path) : std::nullopt;
}

void JsonListWalker::keepOnly(ColumnNames paths, std::vector<std::size_t> levels)
{
    m_wanted = std::move(paths);
    m_wantedLevels = std::move(levels);
}

void JsonListWalker::walk(const JsonDocument& document, const Visitor& visitor)
{
    m_visitor = &visitor;
    m_continuesPack = document.followsInList && m_list.kind == JsonList::Kind::Whole;
    m_surroundings.clear();
    m_outerTimes.reset();
    descend(document.text(), 0, {});
}

void JsonListWalker::surroundWith(const Members& members, const std::function<bool(std::size_t)>& keeps)
{
    const bool wanted = !m_wantedLevels || std::ranges::count(*m_wantedLevels, m_surroundings.size()) > 0;
    m_surroundings.push_back(wanted ? objectOf(members, keeps) : std::string());
}

bool JsonListWalker::startList(const Members& members, const std::function<bool(std::size_t)>& keeps)
{
    surroundWith(members, keeps);
    const bool goOn = m_visitor->list(m_surroundings);
    m_surroundings.pop_back();
    return goOn;
}

bool JsonListWalker::descend(std::string_view value, std::size_t step, const Members& siblings)
{
    if (step == m_list.steps.size()) {
        return readList(value, siblings);
    }
    const std::optional<std::string>& name = m_list.steps[step];
    if (!value.starts_with(name ? '{' : '[')) {
        return true;
    }
    if (!name) {
        return std::ranges::all_of(m_parts.elementsOf(value, m_most),
                                   [&](std::string_view element) { return descend(element, step + 1, {}); });
    }
    const Members members = m_parts.membersOf(value);
    if (*name == JsonList::eachMember) {
        return std::ranges::all_of(members, [&](const JsonParts::Member& member) {
            m_surroundings.push_back(fmt::format("{{\"{}\":{}}}", JsonList::nameField, member.quotedName()));
            const bool goOn = descend(member.value, step + 1, {});
            m_surroundings.pop_back();
            return goOn;
        });
    }
    const auto inner = std::ranges::find(members, *name, &JsonParts::Member::name);
    if (inner == members.end()) {
        return true;
    }
    surroundWith(members, [&](std::size_t i) { return &members[i] != &*inner; });
    const std::optional<JsonParts::Member> furtherOut = m_outerTimes;
    if (const auto times = std::ranges::find_if(members, holdsTimes); times != members.end()) {
        m_outerTimes = *times;
    }
    const bool goOn = descend(inner->value, step + 1, members);
    m_outerTimes = furtherOut;
    m_surroundings.pop_back();
    return goOn;
}

bool JsonListWalker::readList(std::string_view value, const Members& siblings)
{
    switch (m_list.kind) {
    case JsonList::Kind::Columns:
        return !value.starts_with('{') || readColumns(value);
    case JsonList::Kind::Rows:
        return !value.starts_with('[') || readRows(value, siblings);
    case JsonList::Kind::Keyed:
        return !value.starts_with('{') || readKeyed(value);
    case JsonList::Kind::KeyedColumns:
        return !value.starts_with('{') || readKeyedColumns(value);
    default:
        return readObjects(value, siblings);
    }
}

bool JsonListWalker::readObjects(std::string_view value, const Members& siblings)
{
    if (!m_visitor->list(m_surroundings)) {
        return false;
    }
    const bool isSenml = m_list.senml != JsonList::Senml::No;
    if (isSenml && !m_continuesPack) {
        m_pack = SenmlPack(m_list.senml == JsonList::Senml::Live);
        // The drafts of SenML, which some devices follow, have the base fields beside the list.
        std::ranges::for_each(siblings, [this](const JsonParts::Member& member) { m_pack.takeBase(member); });
    }
    // Some APIs give a list of one record as that record.
    for (const std::string_view record :
         value.starts_with('[') ? m_parts.elementsOf(value, m_most) : std::vector{value}) {
        const std::optional<std::string_view> resolved =
            isSenml && record.starts_with('{') ? m_pack.resolve(record, m_parts) : std::optional(record);
        if (resolved) {
            m_visitor->record(*resolved, record.data(), {});
        }
    }
    return true;
}

bool JsonListWalker::isWanted(const std::string& column) const
{
    return m_wanted.empty() || std::ranges::any_of(m_wanted, [&](const std::string& path) {
               return path.starts_with(column) || isPattern(path);
           });
}

/// The columns are the arrays of the most common length. Their times may lie in an object around them.
bool JsonListWalker::readColumns(std::string_view object)
{
    Members members = m_parts.membersOf(object);
    if (m_outerTimes && std::ranges::none_of(members, holdsTimes)) {
        members.push_back(*m_outerTimes);
    }
    std::vector<std::vector<std::string_view>> cells(members.size());
    std::vector<std::size_t> lengths(members.size(), SIZE_MAX);
    std::map<std::size_t, std::size_t, std::greater<>> counts;
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (const char first = firstInArray(members[i].value); first != '\0' && first != '{') {
            std::vector<std::string_view> elements = m_parts.elementsOf(members[i].value);
            ++counts[lengths[i] = elements.size()];
            if (isWanted(members[i].name)) {
                cells[i].assign(elements.begin(),
                                elements.begin() + static_cast<std::ptrdiff_t>(std::min(m_most, lengths[i])));
            }
        }
    }
    if (counts.empty()) {
        return true;
    }
    const std::size_t length =
        std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
    const bool goOn = startList(members, [&](std::size_t i) { return lengths[i] != length; });
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (lengths[i] == length && !cells[i].empty()) {
            columns.push_back(i);
        }
    }
    for (std::size_t row = 0; goOn && row < std::min(length, m_most); ++row) {
        m_record = "{";
        for (const std::size_t column : columns) {
            addMember(m_record, members[column].key, cells[column][row]);
        }
        m_visitor->record(m_record += '}', columns.empty() ? object.data() : cells[columns.front()][row].data(), {});
    }
    return goOn;
}

std::vector<std::string_view>
JsonListWalker::arrayBeside(const Members& siblings, std::initializer_list<std::string_view> names, std::size_t most)
{
    const auto found = std::ranges::find_if(siblings, [&](const JsonParts::Member& member) {
        return member.value.starts_with('[') && isOneOfNames(member.name, names);
    });
    return found == siblings.end() ? std::vector<std::string_view>() : m_parts.elementsOf(found->value, most);
}

/// The names of the columns, from a list of names or of objects that have one.
ColumnNames JsonListWalker::keysBeside(const Members& siblings)
{
    ColumnNames keys;
    for (std::string_view name :
         arrayBeside(siblings, {"columns", "column_names", "fields", "header", "headers"}, SIZE_MAX)) {
        if (name.starts_with('{')) {
            const Members about = m_parts.membersOf(name);
            const auto named = std::ranges::find_if(about, [](const JsonParts::Member& member) {
                return isOneOfNames(member.name, {"name", "id", "text"});
            });
            name = named == about.end() ? name : named->value;
        }
        if (name.find_first_of("[{") == 0) {
            return {};
        }
        keys.push_back(keyFor(name));
    }
    return keys;
}

bool JsonListWalker::readRows(std::string_view array, const Members& siblings)
{
    const std::vector<std::string_view> rows = m_parts.elementsOf(array, m_most);
    const std::vector<std::string_view> index = arrayBeside(siblings, {"index"}, m_most);
    ColumnNames keys = keysBeside(siblings);
    std::size_t first = 0;
    if (keys.empty() && !rows.empty() && firstInArray(rows.front()) == '"') {
        if (const auto header = m_parts.elementsOf(rows.front()); std::ranges::all_of(header, isNameToken)) {
            std::ranges::transform(header, std::back_inserter(keys), keyFor);
            first = 1;
        }
    }
    m_keyField = !index.empty() && index.size() == rows.size() ? "index" : m_keyField;
    m_numbered = m_numbered || (keys.empty() && !rows.empty());

    const std::vector<std::string_view> units = arrayBeside(siblings, {"column_units", "units"}, SIZE_MAX);
    std::string unitsByName = "{";
    for (std::size_t i = 0; i < keys.size() && units.size() == keys.size(); ++i) {
        addMember(unitsByName, keys[i], units[i]);
    }
    m_surroundings.push_back(unitsByName.size() > 1 ? "{\"units\":" + unitsByName + "}}" : "{}");
    const bool goOn = m_visitor->list(m_surroundings);
    m_surroundings.pop_back();

    for (std::size_t row = first; goOn && row < rows.size(); ++row) {
        const auto cells = rows[row].starts_with('[') ? m_parts.elementsOf(rows[row]) : std::vector{rows[row]};
        if (!keys.empty() && cells.size() != keys.size()) {
            m_visitor->record({}, rows[row].data(),
                              fmt::format("it has {} values for {} names", cells.size(), keys.size()));
            continue;
        }
        m_record = "{";
        if (index.size() == rows.size()) {
            addMember(m_record, "\"index\":", index[row]);
        }
        for (std::size_t i = 0; i < cells.size(); ++i) {
            addMember(m_record, keys.empty() ? keyFor(std::to_string(i + 1)) : keys[i], cells[i]);
        }
        m_visitor->record(m_record += '}', rows[row].data(), {});
    }
    return goOn;
}

} // namespace tidemark
