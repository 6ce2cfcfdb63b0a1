#include "engine/formats/records/json/json_list_finder.h"

#include "engine/formats/records/record_times.h"

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

class ListFinder {
public:
    explicit ListFinder(std::vector<JsonList>& lists) : m_lists(lists) {}

    void search(std::string_view value)
    {
        if (m_steps.size() > deepest || m_visits++ > mostVisits) {
            return;
        }
        if (value.starts_with('{')) {
            searchObject(value);
        } else if (const char first = firstInArray(value); first == '{' || first == '[') {
            searchArray(value);
        }
    }

private:
    static constexpr std::size_t deepest = 12;
    static constexpr std::size_t mostVisits = 10'000;
    static constexpr std::size_t mostLists = 32;
    static constexpr std::size_t mostElements = 8;

    void add(JsonList::Kind kind)
    {
        if (JsonList list{kind, m_steps}; m_lists.size() < mostLists && std::ranges::count(m_lists, list) == 0) {
            m_lists.push_back(std::move(list));
        }
    }

    void searchObject(std::string_view object)
    {
        const std::vector<JsonParts::Member> members = m_parts.membersOf(object);
        const auto isColumn = [](const JsonParts::Member& member) {
            const char first = firstInArray(member.value);
            return first != '\0' && first != '{' && first != ']';
        };
        const auto namesColumns = [](const JsonParts::Member& member) {
            return isOneOfNames(member.name, {"columns", "column_names"});
        };
        // Each of a chart's series has one array, and they share the times.
        const auto fitsLoneTimes = [&](const JsonParts::Member& member) {
            return m_loneTimes > 0 && isColumn(member) && m_parts.elementsOf(member.value).size() == m_loneTimes;
        };
        const auto columns = std::ranges::count_if(members, isColumn);
        const bool isSeries = columns == 1 && m_timesAround &&
                              ((!m_steps.empty() && !m_steps.back()) || std::ranges::any_of(members, fitsLoneTimes));
        if ((columns > 1 || isSeries) && std::ranges::none_of(members, namesColumns)) {
            add(JsonList::Kind::Columns);
        }
        addKeyed(members);
        const auto times = std::ranges::find_if(members, holdsTimes);
        const bool furtherOut = std::exchange(m_timesAround, m_timesAround || times != members.end());
        const std::size_t loneFurtherOut = m_loneTimes;
        if (times != members.end()) {
            m_loneTimes = columns == 1 ? m_parts.elementsOf(times->value).size() : 0;
        }
        for (const JsonParts::Member& member : members) {
            if ((member.value.starts_with('{') && !isKeyedColumn(member)) || isContainerList(member.value)) {
                m_steps.emplace_back(member.name);
                search(member.value);
                m_steps.pop_back();
            }
        }
        m_timesAround = furtherOut;
        m_loneTimes = loneFurtherOut;
    }

    void addKeyed(std::span<const JsonParts::Member> members)
    {
        const std::span<const JsonParts::Member> first = members.first(std::min(members.size(), mostElements));
        const auto isAtATime = [](const JsonParts::Member& member) {
            return !member.value.starts_with('[') && isTimeKey(member.name);
        };
        if (!first.empty() && std::ranges::all_of(first, isAtATime)) {
            add(JsonList::Kind::Keyed);
        } else if (std::ranges::any_of(members, isKeyedColumn)) {
            add(JsonList::Kind::KeyedColumns);
        } else if (!first.empty() && areAlike(first)) { // Only the value's name tells which way round they are.
            if (first.size() > 1) {
                add(JsonList::Kind::Keyed);
            }
            if (holdsSingleValues(first.front().value)) {
                add(JsonList::Kind::KeyedColumns);
            }
        }
    }

    /// Whether all are objects, and each has most of the names that the first starts with.
    bool areAlike(std::span<const JsonParts::Member> members)
    {
        if (!std::ranges::all_of(members,
                                 [](const JsonParts::Member& member) { return member.value.starts_with('{'); })) {
            return false;
        }
        std::vector<JsonParts::Member> model = m_parts.membersOf(members.front().value);
        model.resize(std::min(model.size(), mostElements));
        return std::ranges::all_of(members.subspan(1), [&](const JsonParts::Member& member) {
            const std::vector<JsonParts::Member> own = m_parts.membersOf(member.value);
            const auto isShared = [&](const JsonParts::Member& field) {
                return std::ranges::find(own, field.name, &JsonParts::Member::name) != own.end();
            };
            return 2 * std::ranges::count_if(model, isShared) > std::ssize(model);
        });
    }

    static bool isContainerList(std::string_view value)
    {
        return firstInArray(value) == '{' || firstInArray(value) == '[';
    }

    void searchArray(std::string_view array)
    {
        const std::vector<std::string_view> elements = m_parts.elementsOf(array, mostElements);
        if (firstInArray(array) == '{') {
            add(JsonList::Kind::Objects);
        } else if (!elements.empty() && firstInArray(elements.front()) != '{') {
            add(JsonList::Kind::Rows);
        }
        m_steps.emplace_back();
        std::ranges::for_each(elements, [this](std::string_view element) { search(element); });
        m_steps.pop_back();
    }

    std::vector<JsonList>& m_lists;
    JsonParts m_parts;
    JsonList::Steps m_steps;
    bool m_timesAround = false;
    /// The length of the nearest array of times further out, if no other array lies beside it.
    std::size_t m_loneTimes = 0;
    std::size_t m_visits = 0;
};

} // namespace

void findJsonLists(std::string_view document, std::vector<JsonList>& lists)
{
    ListFinder(lists).search(document);
}

} // namespace tidemark
