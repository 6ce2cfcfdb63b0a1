#include "engine/formats/records/record_roles.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/location.h"
#include "engine/formats/name_check.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/row_zones.h"
#include "engine/formats/time/time_columns.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

template <class Test>
ColumnNames fieldsThat(ColumnNames fields, Test test)
{
    std::erase_if(fields, std::not_fn(test));
    return fields;
}

class RoleFinder {
public:
    RoleFinder(const ParserSetup& setup, const RecordSample& sample, RecordRoles& roles)
        : m_choice(setup.choice), m_inFile(setup.medium == Medium::File), m_sample(sample), m_roles(roles),
          m_fields(sample.allFields()), m_known(m_fields),
          m_unitColumns(m_fields, [this](std::size_t field) { return m_sample.columnAt(m_fields[field]).texts; })
    {
    }

    void findAll()
    {
        m_roles.oneStation = m_choice.station == ColumnNames{"none"} && !hasField(m_fields, "none");
        m_roles.values = resolveAll(inEachUnit(m_choice.values));
        m_roles.time = resolveAll(m_choice.time);
        m_roles.station = m_roles.oneStation ? ColumnNames() : resolveAll(m_choice.station);
        for (const Condition& condition : m_choice.where) {
            m_roles.where.push_back({resolveAll({condition.field}).front(), condition.value});
        }
        findLocation();
        if (m_choice.station.empty() && !m_choice.wide) {
            guessStation();
        }
        if (m_roles.time.empty()) {
            guessTime();
        }
        findZone();
        if (m_roles.values.empty() && !m_choice.wide) {
            guessValue();
        }
        if (m_roles.values.size() == 1 && !isPattern(m_roles.values.front())) {
            refuseMisplacedTimes(m_sample, m_roles.values.front(), m_roles.time);
        }
        if (m_choice.times.zone.empty() && hasField(m_fields, "utc_offset_seconds")) {
            m_roles.utcOffset = {"utc_offset_seconds"};
        }
        if (!m_choice.wide) {
            findWatched();
            findUnits();
        }
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const { throw ColumnError(cause, m_fields); }

    /// "temp" and "temp_*" stand for "temp_C" and "temp_F". Each needs a path of its own, to keep its unit.
    ColumnNames inEachUnit(const ColumnNames& wanted) const
    {
        const auto hasUnit = [](const std::string& field) { return nameWithoutUnit(field) != field; };
        ColumnNames names;
        for (const std::string& name : wanted) {
            const std::string_view start = std::string_view(name).substr(0, name.size() - 1);
            const bool open = name.ends_with('*') && !start.empty() && !start.ends_with('.');
            ColumnNames fields = fieldsThat(m_sample.fields, [&](const std::string& field) {
                return open ? field.starts_with(start) && field.find('.', start.size()) == std::string::npos
                            : field.starts_with(name) && nameWithoutUnit(field) == name;
            });
            if (hasField(m_fields, name) || std::ranges::none_of(fields, hasUnit)) {
                fields = {name};
            }
            names.insert(names.end(), fields.begin(), fields.end());
        }
        return names;
    }

    ColumnNames resolveAll(const ColumnNames& wanted)
    {
        // The option's parser has split a name that has commas.
        if (std::string whole = fmt::format("{}", fmt::join(wanted, ","));
            wanted.size() > 1 && hasField(m_fields, whole)) {
            return {std::move(whole)};
        }
        if (m_sample.numbered && !wanted.empty() && std::ranges::all_of(wanted, [](const std::string& name) {
                return name.find_first_not_of("0123456789-") == std::string::npos;
            })) {
            return namesOf(findColumns(m_sample.fields, wanted), m_sample.fields);
        }
        ColumnNames paths;
        std::ranges::transform(wanted, std::back_inserter(paths),
                               [this](const std::string& name) { return resolve(name); });
        return paths;
    }

    std::string resolve(const std::string& wanted)
    {
        if (hasField(m_known, wanted) || m_sample.columnAt(wanted).found) {
            return wanted;
        }
        if (parseNumber(wanted)) {
            return m_fields[findColumn(m_fields, wanted)];
        }
        ColumnNames alike = fieldsLike(m_sample, m_sample.fields, wanted);
        alike = alike.empty() ? fieldsLike(m_sample, m_sample.outerFields, wanted) : alike;
        if (alike.size() > 1) {
            refuse(fmt::format("{} fits both {} and {}; name one in full", inQuotes(wanted), inQuotes(alike[0]),
                               inQuotes(alike[1])));
        }
        // A field that the first records lack may come later: in a file, or if a filter or stamps suggest that the
        // input mixes several kinds of message.
        if (alike.empty() && !m_inFile && m_choice.where.empty() && !m_sample.stamped && !m_sample.sparse) {
            refuse(fmt::format("no column {}; {}", inQuotes(wanted), listColumns(m_fields)));
        }
        return alike.empty() ? m_known.emplace_back(wanted) : alike.front();
    }

    bool isFree(const std::string& field) const
    {
        return !hasField(m_roles.values, field) && !hasField(m_roles.station, field) &&
               !hasField(m_roles.time, field) && !isFiltered(field);
    }

    bool isFiltered(const std::string& field) const
    {
        return std::ranges::count(m_roles.where, field, &Condition::field) > 0;
    }

    bool varies(const std::string& field) const
    {
        const std::vector<std::string> texts = m_sample.columnAt(field).texts;
        return std::ranges::adjacent_find(texts, std::not_equal_to()) != texts.end();
    }

    /// Where the times are local and each record has its zone, that becomes the time's last part.
    void findZone()
    {
        const auto isLocal = [](const std::string& text) {
            const std::optional<WrittenTime> time = readCalendar(text);
            return time && !time->hasZone && text.find(':') != std::string::npos;
        };
        if (m_roles.time.size() != 1 || saysUtc(m_roles.time.front()) || hasField(m_fields, "utc_offset_seconds")) {
            return;
        }
        const std::vector<std::string> times = m_sample.columnAt(m_roles.time.front()).texts;
        const auto zone = std::ranges::find_if(m_sample.fields, [&](const std::string& field) {
            const auto zones = namesZone(field) ? m_sample.columnAt(field).texts : std::vector<std::string>();
            return zones.size() == times.size() && std::ranges::all_of(zones, looksLikeZone);
        });
        if (!times.empty() && std::ranges::all_of(times, isLocal)) {
            const ColumnNames zones = zone != m_sample.fields.end() ? ColumnNames{*zone} : zonesAround();
            m_roles.time.insert(m_roles.time.end(), zones.begin(), zones.begin() + (zones.size() == 1 ? 1 : 0));
        }
    }

    /// Around the records only a name such as Europe/Berlin counts: an offset there often goes with times in UTC.
    ColumnNames zonesAround() const
    {
        return fieldsThat(m_sample.outerFields, [this](const std::string& field) {
            const bool open = m_choice.times.zone.empty() && namesZone(field);
            const auto zones = open ? m_sample.columnAt(field).texts : std::vector<std::string>();
            return !zones.empty() && zones.front().find('/') != std::string::npos && looksLikeZone(zones.front());
        });
    }

    void findLocation()
    {
        if (const std::optional<LocationColumns> columns = LocationColumns::find(m_fields)) {
            m_roles.location = {m_fields[columns->latitude], m_fields[columns->longitude]};
        } else if (hasField(m_fields, "geometry.coordinates")) { // GeoJSON has the longitude first.
            m_roles.location = {"geometry.coordinates.1", "geometry.coordinates.0"};
        }
    }

    /// A forecast for a place has no other name.
    bool isNamedByPlace() const
    {
        return m_sample.parallel && !m_roles.location.empty() &&
               hasField(m_sample.outerFields, m_roles.location.front());
    }

    void guessStation()
    {
        ColumnNames& station = m_roles.station;
        station = m_sample.station.empty() ? usualStationAmong(m_sample.fields) : m_sample.station;
        if (station.empty() && m_sample.looseNames) {
            station = usualStationAmong(m_sample.outerFields);
        }
        if (station.empty() && m_sample.looseNames) {
            station = fieldsThat(m_fields, [](const std::string& field) {
                return !isPattern(field) && !findStationColumns({std::string(lastPartOf(field))}).empty();
            });
            station.resize(station.size() == 1 ? 1 : 0);
        }
        if (station.empty() && isNamedByPlace() && (varies(m_roles.location[0]) || varies(m_roles.location[1]))) {
            station = m_roles.location;
        }
    }

    ColumnNames usualStationAmong(const ColumnNames& fields) const
    {
        ColumnNames usual = namesOf(findStationColumns(fields), fields);
        if (usual.empty() || !m_sample.columnAt(usual.front()).obstructed) {
            return usual;
        }
        for (const char* const part : {".id", ".name"}) {
            if (hasField(fields, usual.front() + part)) {
                return {usual.front() + part};
            }
        }
        return hasField(m_sample.fields, usual.front()) ? usual : ColumnNames();
    }

    void guessTime()
    {
        ColumnNames& time = m_roles.time;
        if (m_sample.stamped && m_sample.sparse) {
            return;
        }
        time = namesOf(findTimeColumns(m_sample.fields), m_sample.fields);
        if (!time.empty() && m_sample.columnAt(time.front()).obstructed) {
            time.clear();
        }
        // These names mean a time only in JSON: in a table, "ts" is as likely a temperature.
        for (const char* const name : {"ts", "@timestamp"}) {
            if (time.empty() && m_inFile && !m_sample.sparse && hasField(m_sample.fields, name) && isFree(name)) {
                time = {name};
            }
        }
        if (time.empty() && !m_sample.stamped) {
            guessUnusualTime();
        }
    }

    void guessUnusualTime()
    {
        const auto isOpen = [this](const std::string& field) { return !isPattern(field) && isFree(field); };
        TimeCandidates found(m_sample, fieldsThat(m_sample.fields, isOpen));
        if (found.likely.empty() && found.others.empty()) {
            found.likely = TimeCandidates(m_sample, fieldsThat(m_sample.outerFields, isOpen)).likely;
        }
        ColumnNames candidates = found.likely.empty() ? found.others : found.likely;
        const ColumnNames besideValue = fieldsThat(candidates, [this](const std::string& field) {
            return !m_roles.values.empty() && parentOf(field) == parentOf(m_roles.values.front());
        });
        candidates = besideValue.empty() ? candidates : besideValue;
        if (candidates.empty()) {
            return;
        }
        // A live record can go by its arrival, and the first ones do not show whether a date ever changes.
        const bool needsTime = m_inFile || !m_sample.listName.empty() || m_sample.numbered || m_sample.parallel;
        if (candidates.size() > 1 && needsTime) {
            refuse("choose the field of the time with --time; of times, " + listColumns(candidates));
        }
        if (candidates.size() == 1 &&
            (!found.likely.empty() || (needsTime && datesTheRecords(m_sample, candidates.front(), m_roles.station)))) {
            m_roles.time = candidates;
            m_roles.notes.push_back(
                fmt::format("the time is taken from {} (see --time)", inQuotes(candidates.front())));
        } else {
            m_roles.notes.push_back(
                fmt::format("{} is not taken for the time unless --time names it", inQuotes(candidates.front())));
        }
    }

    void guessValue()
    {
        const ColumnNames ofUnits = namesOf(m_unitColumns.all(), m_fields);
        const ColumnNames open = fieldsThat(m_sample.fields, [&](const std::string& field) {
            return isFree(field) && !hasField(m_sample.labels, field) && !hasField(ofUnits, field);
        });
        try {
            m_roles.values = namesOf(assignRoles(open, {}, {}).values, open);
        } catch (const ColumnError&) {
            const bool mayBeWide = m_sample.sparse && !m_sample.stamped && m_roles.station.empty();
            refuse(fmt::format("choose the {} to read with --value{}; {}", m_sample.numbered ? "position" : "column",
                               mayBeWide ? ", or give --wide if each is a station" : "", listColumns(m_fields)));
        }
    }

    /// The fields of text that may tell apart records of one station and time.
    ColumnNames possibleLabels() const
    {
        const bool severalAtOnce = m_choice.window || std::ranges::any_of(m_fields, [](const std::string& field) {
                                       return hasWord(lastPartOf(field), {"price", "side", "depth"});
                                   });
        if (severalAtOnce || !m_choice.station.empty() || m_roles.time.empty() || !m_roles.where.empty()) {
            return {};
        }
        return fieldsThat(m_sample.fields, [this](const std::string& field) {
            return isFree(field) && !isPattern(field) && !hasField(m_roles.location, field) &&
                   std::ranges::count(m_roles.watched, field, &WatchedField::name) == 0 &&
                   !hasWord(lastPartOf(field), {"flag", "qc", "quality", "status", "unit", "units", "level", "layer"});
        });
    }

    void findWatched()
    {
        std::vector<WatchedField>& watched = m_roles.watched;
        if (m_roles.station.empty() && !m_roles.oneStation) {
            watched = findStationMarks(m_sample);
            for (const std::string& field : isNamedByPlace() ? m_roles.location : ColumnNames()) {
                watched.push_back({field});
            }
        }
        const bool general = m_sample.numbered || isOneOfNames(lastPartOf(m_roles.values.front()),
                                                               {"value", "values", "reading", "readings", "v", "val"});
        for (const WatchedField& field : findVariableMarks(m_sample)) {
            const bool isMeasurement = m_sample.sparse && m_sample.stamped && field.name == "measurement";
            const bool asked =
                hasField(m_roles.station, field.name) || isFiltered(field.name) ||
                (isMeasurement && (hasField(m_roles.station, "_measurement") || isFiltered("_measurement")));
            if ((general || isMeasurement || field.name == "name") && !asked) {
                watched.push_back(field);
            }
        }
        ColumnNames key = m_roles.station;
        key.insert(key.end(), m_roles.time.begin(), m_roles.time.end());
        for (const std::string& field : findLabelsSideBySide(m_sample, possibleLabels(), key)) {
            watched.push_back({field, WatchedField::Kind::Variable});
        }
        std::erase_if(watched, [this](const WatchedField& field) { return hasField(m_roles.values, field.name); });
    }

    std::vector<std::size_t> placesOf(const ColumnNames& paths)
    {
        std::vector<std::size_t> places;
        for (const std::string& path : paths) {
            places.push_back(static_cast<std::size_t>(std::ranges::find(m_known, path) - m_known.begin()));
            if (places.back() == m_known.size()) {
                m_known.push_back(path);
            }
        }
        return places;
    }

    /// Finds "hourly_units.rain" for the "rain" of "hourly", or "units.rain".
    std::optional<UnitColumns::Source> findInListOfUnits(const std::string& value)
    {
        const std::string_view list = parentOf(value).empty() ? std::string_view(m_sample.listName) : parentOf(value);
        for (const std::string& path : {fmt::format("{}_units.{}", list, lastPartOf(value)), "units." + value}) {
            if (hasField(m_fields, path)) {
                return UnitColumns::Source{placesOf({path}).front()};
            }
        }
        return std::nullopt;
    }

    void findUnits()
    {
        ColumnRoles places;
        places.values = placesOf(m_roles.values);
        places.station = placesOf(m_roles.station);
        places.time = placesOf(m_roles.time);
        std::vector<std::optional<UnitColumns::Source>> sources = m_unitColumns.sourcesOf(m_known, places, false);
        m_roles.units = ValueUnits(m_known, places.values);
        m_roles.unit = m_roles.units.label();
        const std::vector<RecordSample::Column> columns = m_sample.columnsAt(m_roles.values);
        for (std::size_t value = 0; value < sources.size(); ++value) {
            if (const std::optional<UnitColumns::Source> listed = findInListOfUnits(m_roles.values[value])) {
                sources[value] = listed;
                const std::vector<std::string> texts = m_sample.columnAt(m_known[listed->column]).texts;
                m_roles.unit = value == 0 && !texts.empty() ? plainUnit(texts.front()) : m_roles.unit;
            }
            m_roles.unitFields.push_back(sources[value] ? m_known[sources[value]->column] : "");
            for (const std::string& text : columns[value].texts) {
                m_roles.units.preview(value, text);
            }
        }
        m_roles.units.setSources(sources);
    }

    const ColumnChoice& m_choice;
    bool m_inFile;
    const RecordSample& m_sample;
    RecordRoles& m_roles;
    ColumnNames m_fields;
    /// The fields, and the paths that are expected to come later.
    ColumnNames m_known;
    UnitColumns m_unitColumns;
};

} // namespace

RecordRoles::RecordRoles(const ParserSetup& setup, const RecordSample& sample)
{
    RoleFinder(setup, sample, *this).findAll();
}

ColumnNames fieldsLike(const RecordSample& sample, const ColumnNames& fields, const std::string& wanted)
{
    // A plain word matches in any case. For single letters case matters, as in Binance's "e" and "E".
    const bool word = wanted.size() > 1 && wanted.find('.') == std::string::npos;
    ColumnNames alike = fieldsThat(
        fields, [&](const std::string& field) { return word && sameName(plainName(field), plainName(wanted)); });
    if (alike.empty() && sample.looseNames) {
        alike = fieldsThat(fields, [&](const std::string& field) {
            return !isPattern(field) && (field.ends_with('.' + wanted) || (word && sameWords(field, wanted)));
        });
    }
    return alike;
}

} // namespace tidemark
