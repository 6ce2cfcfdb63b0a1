#include "engine/formats/records/json/json_list_choice.h"

#include "engine/core/text.h"
#include "engine/formats/prefer.h"
#include "engine/formats/records/field_names.h"
#include "engine/formats/records/json/json_error.h"
#include "engine/formats/records/json/json_list_finder.h"
#include "engine/formats/records/json/json_list_sample.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/text/line_splitter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

using ListKind = JsonList::Kind;

bool hasValuesAt(const RecordSample& sample, const std::string& wanted)
{
    const ColumnNames alike =
        sample.columnAt(wanted).found ? ColumnNames{wanted} : fieldsLike(sample, sample.fields, wanted);
    return !alike.empty() && !sample.columnAt(alike.front()).obstructed;
}

bool hasReadings(const RecordSample& sample, const ColumnChoice& choice)
{
    const ColumnNames values =
        choice.values.empty() ? ColumnNames{"values", "value", "readings", "reading"} : choice.values;
    return std::ranges::any_of(values, [&](const std::string& wanted) {
        return hasValuesAt(sample, wanted) || (sample.numbered && choosesByNumber({ColumnNames{wanted}, {}, {}}));
    });
}

/// How well some records fit the user's choice.
struct Fit {
    Fit(const RecordSample& sample, const ColumnChoice& choice)
        : hasValue(hasReadings(sample, choice)),
          timed(choice.time.empty() ? hasTimeField(sample) : hasValuesAt(sample, choice.time.front()))
    {
        named = choice.station.empty()
                    ? std::ranges::any_of(sample.fields,
                                          [](const std::string& field) { return !findStationColumns({field}).empty(); })
                    : hasValuesAt(sample, choice.station.front());
        const std::vector<RecordSample::Column> columns = sample.columnsAt(sample.fields);
        hasNumbers = std::ranges::any_of(columns, [](const RecordSample::Column& column) {
            return !column.texts.empty() && parseNumber(column.texts.front());
        });
    }

    bool hasValue;
    bool timed;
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
    bool isKeyed() const { return list.kind == ListKind::Keyed || list.kind == ListKind::KeyedColumns; }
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
    prefer(candidates, [](const Candidate& each) { return !each.isKeyed(); });
}

/// The list that stands for all of these, if they differ only in the name of one member on the way.
std::optional<JsonList> listInEachMember(const std::vector<Candidate>& candidates)
{
    const JsonList::Steps& steps = candidates.front().list.steps;
    const auto place =
        static_cast<std::size_t>(std::ranges::mismatch(steps, candidates.back().list.steps).in1 - steps.begin());
    std::optional<JsonList> merged;
    for (const Candidate& candidate : candidates) {
        JsonList list = candidate.list;
        if (place >= list.steps.size() || !list.steps[place]) {
            return std::nullopt;
        }
        list.steps[place] = JsonList::eachMember;
        if (merged && merged != list) {
            return std::nullopt;
        }
        merged = std::move(list);
    }
    return merged;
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
    throw ColumnError(
        fmt::format("several lists could be the records; give --value with the list's name before the field's{}; {}",
                    listInEachMember(candidates) ? ", or --station list if each is a station's" : "",
                    listColumns(paths)),
        paths);
}

/// Throws ColumnError unless the user has said that each is a station's.
JsonList joinLists(const std::vector<Candidate>& candidates, const ColumnChoice& choice)
{
    const std::optional<JsonList> all =
        hasField(choice.station, JsonList::nameField) ? listInEachMember(candidates) : std::nullopt;
    if (!all) {
        askForList(candidates, choice);
    }
    return *all;
}

/// Where the document is a record with the value, only parallel arrays can be meant instead.
std::vector<Candidate> findCandidates(std::span<const JsonDocument> documents, const ColumnChoice& choice,
                                      bool wholeHasValue)
{
    std::vector<JsonList> lists;
    for (const JsonDocument& document : documents) {
        try {
            if (!wholeHasValue || document.text().find('[') != std::string_view::npos) {
                findJsonLists(document.text(), lists);
            }
        } catch (const JsonFault&) {
            if (documents.size() == 1 && !wholeHasValue && document.text().find('[') != std::string_view::npos) {
                throw;
            }
        }
    }
    std::vector<Candidate> candidates;
    for (const JsonList& list : lists) {
        if (!wholeHasValue || list.kind == ListKind::Columns) {
            const JsonListSample sample(documents, list);
            candidates.push_back(
                {list, Fit(sample.own(), sample.fromRecord(choice)), sample.own().fields, sample.own().numbered});
        }
    }
    return candidates;
}

bool reachesIntoList(const ColumnNames& paths)
{
    return std::ranges::any_of(paths, [](const std::string& path) { return path.find(".*") != std::string::npos; });
}

/// The choice with its variables as the values, if they are fields. In long form they are not.
ColumnChoice withVariablesAsValues(std::span<const JsonDocument> documents, const RecordSample& top,
                                   ColumnChoice choice)
{
    const bool all = choice.takesAllVariables();
    choice.values = std::exchange(choice.variables, {});
    const auto hasValue = [](const Candidate& each) { return each.fit.hasValue; };
    if (all || !(hasReadings(top, choice) || std::ranges::any_of(findCandidates(documents, choice, false), hasValue))) {
        choice.values.clear();
    }
    return choice;
}

} // namespace

JsonList chooseJsonList(std::span<const JsonDocument> documents, const ColumnChoice& asked)
{
    std::vector<std::string_view> objects;
    for (const JsonDocument& document : documents) {
        if (document.text().starts_with('{') && document.text().size() <= maxLineBytes) {
            objects.push_back(document.text());
        }
    }
    const RecordSample top = sampleJsonObjects(objects);
    const ColumnChoice choice = asked.variables.empty() ? asked : withVariablesAsValues(documents, top, asked);
    // With a * in the values alone, a list is the readings of one update.
    const bool wholeHasValue = (hasReadings(top, choice) || reachesIntoList(choice.values)) && !objects.empty() &&
                               !reachesIntoList(choice.time) && !reachesIntoList(choice.station);

    std::vector<Candidate> candidates = findCandidates(documents, choice, wholeHasValue);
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
        return joinLists(candidates, choice);
    }
    if (!candidates.empty()) {
        return candidates.front().list;
    }
    if (documents.size() == 1 && !wholeHasValue && !objects.empty()) {
        if (const std::string message = quoteErrorMessage(objects.front()); !message.empty()) {
            throw NotData("it holds a message in place of data: " + message);
        }
    }
    // Nothing has the value, so the list is chosen whose fields the message about that should name.
    const auto likely = std::ranges::find_if(all, [&](const Candidate& each) {
        return objects.empty() || (each.fit.timed && documents.size() == 1 && !Fit(top, choice).timed);
    });
    return likely == all.end() ? JsonList() : likely->list;
}

} // namespace tidemark
