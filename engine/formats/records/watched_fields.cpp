#include "engine/formats/records/watched_fields.h"

#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/label_names.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/table/label_turns.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/units/unit.h"

#include <algorithm>
#include <set>

namespace tidemark {
namespace {

using Kind = WatchedField::Kind;

/// "id" and "name" say who sent a record only at its top, or in a part that describes the sender.
bool mayDescribeSender(std::string_view parent)
{
    const std::string_view name = lastPartOf(parent);
    return name.empty() || namesStations(name) ||
           isOneOfNames(name, {"metadata", "meta", "properties", "tags", "labels", "info", "source", "payload"});
}

std::vector<WatchedField> findStationMarks(const RecordSample& sample)
{
    std::vector<WatchedField> marks;
    for (const std::string& field : fieldsThat(sample.allFields(), std::not_fn(isPattern))) {
        const std::string_view name = lastPartOf(field);
        const bool mayCount = isOneOfNames(name, {"id", "uuid", "uid", "serial"});
        const bool general = mayCount || isOneOfNames(name, {"name", "model", "channel", "address"});
        if (general ? mayDescribeSender(parentOf(field))
                    : namesStations(name) && !holdsReadingsOfThing(sample, field)) {
            marks.push_back({field, mayCount ? Kind::StationOrSerial : Kind::Station});
        }
    }
    return marks;
}

/// Words as keys may name stations or variables. Numbers and long keys may only count the records.
std::optional<Kind> kindOfKey(const RecordSample& sample, const RecordRoles& roles)
{
    if (sample.key.empty() || roles.oneStation || !roles.isFree(sample.key)) {
        return std::nullopt;
    }
    const std::vector<std::string> keys = sample.columnAt(sample.key).texts;
    if (keys.empty() || isTimeKey(keys.front())) {
        return std::nullopt;
    }
    const bool shareTheirTime = !roles.time.empty() && hasField(sample.outerFields, roles.time.front());
    if (!shareTheirTime && (parseNumber(keys.front()) || keys.front().size() >= shortestLongKey)) {
        return roles.station.empty() && keys.front() != "0" ? std::optional(Kind::StationOrSerial) : std::nullopt;
    }
    const bool toldApart = std::ranges::any_of(roles.station, [&](const std::string& field) {
        return hasField(sample.fields, field) && sample.varies(field);
    });
    return toldApart ? std::nullopt : std::optional(Kind::Variable);
}

/// The labels that one field has at each key.
class LabelsByKey {
public:
    explicit LabelsByKey(bool mayBeNumbers) : m_mayBeNumbers(mayBeNumbers) {}

    void add(const std::string& key, const Picked& label)
    {
        if (label.texts.size() != 1 || (!m_mayBeNumbers && parseNumber(label.texts.front()))) {
            return;
        }
        m_repeats = !m_atKey[key].emplace(label.texts.front()).second || m_repeats;
        m_all.emplace(label.texts.front());
        ++m_records;
    }

    bool runSideBySide() const
    {
        const auto shared = std::ranges::count_if(m_atKey, [](const auto& each) { return each.second.size() > 1; });
        return !m_repeats && shared > 1 && 2 * shared > std::ssize(m_atKey) && 2 * m_all.size() <= m_records;
    }

private:
    bool m_mayBeNumbers;
    std::map<std::string, std::set<std::string>> m_atKey;
    std::set<std::string> m_all;
    std::size_t m_records = 0;
    bool m_repeats = false;
};

/// Those of `fields` that hold labels which tell apart the records of one `key`, at most keys and at two or more.
ColumnNames findLabelsSideBySide(const RecordSample& sample, const ColumnNames& fields, const ColumnNames& key)
{
    if (fields.empty()) {
        return {};
    }
    ColumnNames paths = fields;
    paths.insert(paths.end(), key.begin(), key.end());
    std::vector<LabelsByKey> labels;
    for (const std::string& field : fields) {
        labels.emplace_back(namesStations(lastPartOf(field)));
    }
    sample.pick(paths, [&](std::span<const Picked> record) {
        std::string name;
        for (const Picked& part : record.subspan(fields.size())) {
            addNamePart(name, part.texts.empty() ? "" : part.texts.front());
        }
        for (std::size_t i = 0; i < fields.size(); ++i) {
            labels[i].add(name, record[i]);
        }
    });
    ColumnNames found;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (labels[i].runSideBySide()) {
            found.push_back(fields[i]);
        }
    }
    return found;
}

/// The fields that may tell apart records of one station and time.
ColumnNames possibleLabels(const ColumnChoice& choice, const RecordSample& sample, const RecordRoles& roles)
{
    const ColumnNames fields = sample.allFields();
    const auto anyOtherNamed = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(fields, [&](const std::string& field) {
            return hasWord(lastPartOf(field), words) && !hasField(roles.values, field);
        });
    };
    const bool priced =
        std::ranges::any_of(fields, [](const std::string& field) { return hasWord(lastPartOf(field), {"price"}); });
    const bool trades = priced && anyOtherNamed({"size", "qty", "quantity", "amount"});
    const bool severalAtOnce = choice.window || trades || anyOtherNamed({"side", "depth"});
    if (severalAtOnce || !choice.station.empty() || roles.time.empty() || !roles.where.empty()) {
        return {};
    }
    return fieldsThat(sample.fields, [&](const std::string& field) {
        return roles.isFree(field) && !isPattern(field) && !hasField(roles.location, field) &&
               !hasWord(lastPartOf(field), {"flag", "qc", "quality", "status", "unit", "units", "level", "layer"});
    });
}

bool mayNameStations(const RecordSample& sample, const std::string& field)
{
    const auto isNoName = [](const std::string& text) {
        return parseNumber(text.substr(0, text.find(' '))) || looksLikeDate(text) || looksLikeClock(text) ||
               isOneOfNames(text, {"true", "false", "yes", "no", "buy", "sell", "bid", "ask"});
    };
    const std::vector<std::string> texts = sample.columnAt(field).texts;
    return !texts.empty() && std::ranges::none_of(texts, isNoName) && !namesStates(field) &&
           !hasWord(field, {"comment", "note", "remark", "message", "msg", "description", "result", "qualifier",
                            "qualifiers", "flags"});
}

/// Those of the variable's marks that bear on the readings, and that the user has not dealt with.
ColumnNames openVariableMarks(const RecordSample& sample, const RecordRoles& roles)
{
    const bool general = sample.numbered || namesAnyReading(lastPartOf(roles.values.front()));
    const auto isAsked = [&](const std::string& field) {
        return hasField(roles.station, field) || roles.isFiltered(field);
    };
    return fieldsThat(findVariableMarks(sample), [&](const std::string& field) {
        const bool isMeasurement = sample.sparse && sample.stamped && field == "measurement";
        return !isAsked(field) && (isMeasurement ? !isAsked("_measurement") : general || field == "name");
    });
}

} // namespace

bool holdsReadingsOfThing(const RecordSample& sample, const std::string& field)
{
    const bool mayBeWhole = isOneOfNames(lastPartOf(field), {"gpu", "bus", "gauge", "gage", "well", "thermometer"});
    return std::ranges::any_of(sample.columnAt(field).texts, [&](const std::string& text) {
        return parseNumber(text) && (mayBeWhole || text.find('.') != std::string::npos);
    });
}

ColumnNames findVariableMarks(const RecordSample& sample)
{
    const auto has = [&](const char* name) { return hasField(sample.fields, name); };
    ColumnNames marks = fieldsThat(sample.allFields(), [](const std::string& field) {
        const std::string_view name = lastPartOf(field);
        return !isPattern(field) &&
               (namesVariables(name) || (name == "name" && namesVariables(lastPartOf(parentOf(field)))));
    });
    if (has("n") && (sample.senml || has("bn") || has("u"))) {
        marks.emplace_back("n");
    }
    // In SenML one name may have several quantities. Units that are not known would not show that.
    const auto isKnownUnit = [](const std::string& unit) { return static_cast<bool>(Unit::spelled(unit)); };
    if (sample.senml && !std::ranges::all_of(sample.columnAt("u").texts, isKnownUnit)) {
        marks.emplace_back("u");
    }
    if (has("name") && has("fields") && has("tags")) { // Telegraf's measurement
        marks.emplace_back("name");
    }
    return marks;
}

std::vector<WatchedField> findWatchedFields(const ColumnChoice& choice, const RecordSample& sample,
                                            const RecordRoles& roles)
{
    std::vector<WatchedField> watched;
    if (roles.station.empty() && !roles.oneStation) {
        watched = findStationMarks(sample);
        for (const std::string& field : roles.isNamedByPlace(sample) ? roles.location : ColumnNames()) {
            watched.push_back({field});
        }
    }
    if (const std::optional<Kind> kind = kindOfKey(sample, roles)) {
        watched.push_back({sample.key, *kind});
    }
    for (const std::string& field : openVariableMarks(sample, roles)) {
        watched.push_back(
            {field, Kind::Variable, field != "u" && namesAnyReading(lastPartOf(roles.values.front())), true});
    }
    const ColumnNames labels = fieldsThat(possibleLabels(choice, sample, roles), [&](const std::string& field) {
        return std::ranges::count(watched, field, &WatchedField::name) == 0;
    });
    ColumnNames key = roles.station;
    key.insert(key.end(), roles.time.begin(), roles.time.end());
    const ColumnNames sideBySide = findLabelsSideBySide(sample, labels, key);
    constexpr std::size_t mostWatched = 16;
    for (const std::string& field : labels) {
        if (hasField(sideBySide, field)) {
            watched.push_back({field, Kind::Variable});
        } else if (roles.station.empty() && watched.size() < mostWatched && mayNameStations(sample, field)) {
            watched.push_back({field, Kind::Label});
        }
    }
    std::erase_if(watched, [&](const WatchedField& field) { return hasField(roles.values, field.name); });
    return watched;
}

} // namespace tidemark
