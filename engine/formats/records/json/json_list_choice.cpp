#include "engine/formats/records/json/json_list_choice.h"

#include "engine/core/text.h"
#include "engine/formats/prefer.h"
#include "engine/formats/records/json/json_error.h"
#include "engine/formats/records/json/json_list_sample.h"
#include "engine/formats/records/record_roles.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/text/line_splitter.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

using ListKind = JsonList::Kind;

/// Finds every place in a document that may hold records, with a bounded effort.
class ListFinder {
public:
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

    std::vector<JsonList> lists;

private:
    static constexpr std::size_t deepest = 12;
    static constexpr std::size_t mostVisits = 10'000;
    static constexpr std::size_t mostLists = 32;
    static constexpr std::size_t mostElements = 8;

    void add(ListKind kind)
    {
        if (JsonList list{kind, m_steps}; lists.size() < mostLists && std::ranges::count(lists, list) == 0) {
            lists.push_back(std::move(list));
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
        if (std::ranges::count_if(members, isColumn) > 1 && std::ranges::none_of(members, namesColumns)) {
            add(ListKind::Columns);
        }
        for (const JsonParts::Member& member : members) {
            if (member.value.starts_with('{') || isContainerList(member.value)) {
                m_steps.emplace_back(member.name);
                search(member.value);
                m_steps.pop_back();
            }
        }
    }

    static bool isContainerList(std::string_view value)
    {
        return firstInArray(value) == '{' || firstInArray(value) == '[';
    }

    void searchArray(std::string_view array)
    {
        const std::vector<std::string_view> elements = m_parts.elementsOf(array, mostElements);
        if (firstInArray(array) == '{') {
            add(ListKind::Objects);
        } else if (!elements.empty() && firstInArray(elements.front()) != '{') {
            add(ListKind::Rows);
        }
        m_steps.emplace_back();
        std::ranges::for_each(elements, [this](std::string_view element) { search(element); });
        m_steps.pop_back();
    }

    JsonParts m_parts;
    JsonList::Steps m_steps;
    std::size_t m_visits = 0;
};

/// How well some records fit the user's choice.
struct Fit {
    Fit(const RecordSample& sample, const ColumnChoice& choice)
    {
        const auto fieldFor = [&](const std::string& wanted) -> std::optional<std::string> {
            const ColumnNames alike =
                sample.columnAt(wanted).found ? ColumnNames{wanted} : fieldsLike(sample, sample.fields, wanted);
            if (alike.empty() || sample.columnAt(alike.front()).obstructed) {
                return std::nullopt;
            }
            return alike.front();
        };
        const auto has = [&](const std::string& wanted) { return fieldFor(wanted).has_value(); };
        const auto isRange = [&](const std::string& wanted) {
            return sample.numbered && choosesByNumber({ColumnNames{wanted}, {}, {}});
        };
        const ColumnNames values =
            choice.values.empty() ? ColumnNames{"values", "value", "readings", "reading"} : choice.values;
        hasValue = std::ranges::any_of(values, has) || std::ranges::any_of(values, isRange);
        timed = choice.time.empty() ? hasTimeField(sample) : has(choice.time.front());
        named = choice.station.empty()
                    ? std::ranges::any_of(sample.fields,
                                          [](const std::string& field) { return !findStationColumns({field}).empty(); })
                    : has(choice.station.front());
        const std::vector<RecordSample::Column> columns = sample.columnsAt(sample.fields);
        hasNumbers = std::ranges::any_of(columns, [](const RecordSample::Column& column) {
            return !column.texts.empty() && parseNumber(column.texts.front());
        });
    }

    bool hasValue = false;
    bool timed = false;
    bool named = false;
    bool hasNumbers = false;
};

struct Candidate {
    JsonList list;
    Fit fit;
    ColumnNames fields;
    bool numbered = false;

    /// Parallel arrays are records only if one of them says when or where. Otherwise each may be a vector.
    bool isTable() const { return list.kind == ListKind::Columns && (fit.timed || fit.named); }
};

bool leadsTo(const JsonList& outer, const JsonList& inner)
{
    return outer.steps.size() < inner.steps.size() &&
           std::equal(outer.steps.begin(), outer.steps.end(), inner.steps.begin());
}

void narrow(std::vector<Candidate>& candidates, const ColumnChoice& choice)
{
    const bool valueNamed = !choice.values.empty();
    std::erase_if(candidates, [&](const Candidate& each) {
        const bool keyed = each.fit.timed || each.fit.named;
        return valueNamed ? !each.fit.hasValue : !(each.fit.hasValue || (keyed && each.fit.hasNumbers));
    });
    // A list whose records hold the arrays of a table is the list of its series.
    const std::vector<Candidate> all = candidates;
    std::erase_if(candidates, [&](const Candidate& outer) {
        return std::ranges::any_of(all, [&](const Candidate& inner) {
            return leadsTo(outer.list, inner.list) &&
                   (inner.isTable() || (inner.fit.timed && !valueNamed && !outer.fit.hasValue));
        });
    });
    prefer(candidates, [](const Candidate& each) { return each.fit.timed; });
    prefer(candidates, [](const Candidate& each) { return each.fit.hasValue; });
    prefer(candidates, [&](const Candidate& each) { return each.fit.named && !choice.station.empty(); });
}

[[noreturn]] void askForList(const std::vector<Candidate>& candidates, const ColumnChoice& choice)
{
    ColumnNames paths;
    for (const Candidate& candidate : candidates) {
        for (const std::string& field : choice.values.empty() ? candidate.fields : ColumnNames{choice.values.front()}) {
            paths.push_back(nameOfSteps(candidate.list.steps) + '.' + field);
        }
    }
    if (std::ranges::all_of(candidates, &Candidate::numbered)) {
        paths.clear();
        std::ranges::transform(candidates, std::back_inserter(paths),
                               [](const Candidate& each) { return nameOfSteps(each.list.steps); });
        throw ColumnError(fmt::format("several lists could be the records; name one and its positions from 0, as in "
                                      "--time {} --value {}; {}",
                                      inQuotes(paths.front() + ".*.0"), inQuotes(paths.front() + ".*.1"),
                                      listColumns(paths)),
                          paths);
    }
    throw ColumnError("several lists could be the records; give --value with the list's name before the field's; " +
                          listColumns(paths),
                      paths);
}

/// By default, pandas writes each column as an object of its rows: {"temp":{"0":2.5,"1":2.7}}.
void refuseColumnsByRow(const RecordSample& sample, const ColumnChoice& choice)
{
    ColumnNames columns;
    for (const std::string& field : sample.fields) {
        const std::string column(parentOf(field));
        if (!column.empty() && (isPattern(field) || !parseNumber(lastPartOf(field)))) {
            return;
        }
        if (!column.empty() && !hasField(columns, column)) {
            columns.push_back(column);
        }
    }
    if (columns.size() > 1 && (choice.values.empty() || hasField(columns, choice.values.front()))) {
        throw NotData("each of its columns is an object of numbered rows; save it as records, as pandas does with "
                      "to_json(orient=\"records\") or orient=\"split\"");
    }
}

bool reachesIntoList(const ColumnNames& paths)
{
    return std::ranges::any_of(paths, [](const std::string& path) { return path.find(".*") != std::string::npos; });
}

} // namespace

JsonList chooseJsonList(std::span<const JsonDocument> documents, const ColumnChoice& choice)
{
    std::vector<std::string_view> objects;
    for (const JsonDocument& document : documents) {
        if (document.text().starts_with('{') && document.text().size() <= maxLineBytes) {
            objects.push_back(document.text());
        }
    }
    const RecordSample top = sampleJsonObjects(objects);
    const Fit whole(top, choice);
    // With a * in the values alone, a list is the readings of one update.
    const bool wholeHasValue = (whole.hasValue || reachesIntoList(choice.values)) && !objects.empty() &&
                               !reachesIntoList(choice.time) && !reachesIntoList(choice.station);

    std::vector<JsonList> lists;
    for (const JsonDocument& document : documents) {
        ListFinder finder;
        finder.lists = std::move(lists);
        try {
            finder.search(document.text().find('[') != std::string_view::npos ? document.text() : "");
        } catch (const JsonFault&) {
            if (documents.size() == 1 && !wholeHasValue) {
                throw;
            }
        }
        lists = std::move(finder.lists);
    }
    std::vector<Candidate> candidates;
    for (const JsonList& list : lists) {
        if (!wholeHasValue || list.kind == ListKind::Columns) {
            const JsonListSample sample(documents, list);
            candidates.push_back(
                {list, Fit(sample.own(), sample.fromRecord(choice)), sample.own().fields, sample.own().numbered});
        }
    }
    if (wholeHasValue) {
        // The arrays of a record that has a time of its own are its readings, as in a profile.
        ColumnNames times = namesOf(findTimeColumns(top.fields), top.fields);
        times.insert(times.end(), {"ts", "@timestamp"});
        const bool hasOwnTime = choice.time.empty() && std::ranges::any_of(times, [&](const std::string& field) {
                                    return !top.columnAt(field).texts.empty();
                                });
        const bool valueIsArray =
            std::ranges::all_of(top.columnsAt(choice.values.empty() ? ColumnNames{"value"} : choice.values),
                                [](const auto& column) { return column.texts.empty(); });
        std::erase_if(candidates, [&](const Candidate& each) {
            return !each.isTable() || !each.fit.hasValue || !valueIsArray ||
                   std::ranges::any_of(choice.values, isPattern) || hasOwnTime;
        });
    }
    const std::vector<Candidate> all = candidates;
    narrow(candidates, choice);
    if (candidates.size() > 1) {
        askForList(candidates, choice);
    }
    if (!candidates.empty()) {
        return candidates.front().list;
    }
    if (documents.size() == 1 && !wholeHasValue && !objects.empty()) {
        if (const std::string message = quoteErrorMessage(objects.front()); !message.empty()) {
            throw NotData("it holds a message in place of data: " + message);
        }
        refuseColumnsByRow(top, choice);
    }
    // Nothing has the value, so the list is chosen whose fields the message about that should name.
    const auto likely = std::ranges::find_if(all, [&](const Candidate& each) {
        return objects.empty() || (each.fit.timed && documents.size() == 1 && !whole.timed);
    });
    return likely == all.end() ? JsonList() : likely->list;
}

} // namespace tidemark
