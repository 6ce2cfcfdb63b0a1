#include "engine/formats/records/record_roles.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/location.h"
#include "engine/formats/records/field_names.h"
#include "engine/formats/records/record_times.h"
#include "engine/formats/records/time_fields.h"
#include "engine/formats/records/watched_fields.h"
#include "engine/formats/units/unit_hints.h"
#include "engine/formats/units/unit_text.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

class RoleFinder {
public:
    RoleFinder(const ParserSetup& setup, const RecordSample& sample, RecordRoles& roles)
        : m_setup(setup), m_choice(setup.choice), m_sample(sample), m_roles(roles), m_fields(sample.allFields()),
          m_unitColumns(m_fields, [this](std::size_t field) { return m_sample.columnAt(m_fields[field]).texts; })
    {
    }

    void findAll()
    {
        takeNamedFields();
        findLocation();
        if (m_choice.station.empty() && !m_choice.wide) {
            guessStation();
        }
        findTimeFields(m_setup, m_sample, m_roles);
        if (m_roles.values.empty() && !m_choice.variables.empty()) {
            return;
        }
        if (m_roles.values.empty() && !m_choice.wide) {
            guessValue();
        }
        if (m_roles.values.size() == 1 && !isPattern(m_roles.values.front())) {
            refuseMisplacedTimes(m_sample, m_roles.values.front(), m_roles.time);
        }
        if (!m_choice.wide) {
            m_roles.watched = findWatchedFields(m_choice, m_sample, m_roles);
            findUnits();
        }
    }

private:
    void takeNamedFields()
    {
        FieldNames names(m_setup, m_sample);
        m_roles.oneStation = m_choice.station == ColumnNames{"none"} && !hasField(m_fields, "none");
        m_roles.values = names.resolveValues(m_choice.values);
        m_roles.time = names.resolveAll(m_choice.time);
        m_roles.station = m_roles.oneStation ? ColumnNames() : names.resolveAll(m_choice.station);
        for (const Condition& condition : m_choice.where) {
            m_roles.where.push_back({names.resolveAll({condition.field}).front(), condition.value});
        }
        if (!m_choice.group.empty()) {
            m_roles.group = {names.resolveOptional(m_choice.group)};
        }
        m_known = names.known();
    }

    void findLocation()
    {
        if (const std::optional<LocationColumns> columns = LocationColumns::find(m_fields)) {
            m_roles.location = {m_fields[columns->latitude], m_fields[columns->longitude]};
        } else if (hasField(m_fields, "geometry.coordinates")) { // GeoJSON has the longitude first.
            m_roles.location = {"geometry.coordinates.1", "geometry.coordinates.0"};
        } else if (!m_choice.variables.empty() || !m_choice.group.empty()) { // Later stations may have a position.
            m_roles.location = {"lat", "lon"};
        }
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
        if (station.empty() && m_roles.isNamedByPlace(m_sample) &&
            (m_sample.varies(m_roles.location[0]) || m_sample.varies(m_roles.location[1]))) {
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

    void guessValue()
    {
        const ColumnNames ofUnits = namesOf(m_unitColumns.all(), m_fields);
        const ColumnNames open = fieldsThat(m_sample.fields, [&](const std::string& field) {
            return m_roles.isFree(field) && field != m_sample.key && !hasField(m_sample.labels, field) &&
                   !hasField(ofUnits, field) && !hasField(m_roles.group, field);
        });
        try {
            m_roles.values = namesOf(assignRoles(open, {}, {}).values, open);
        } catch (const ColumnError& error) {
            const bool mayBeWide = m_sample.sparse && !m_sample.stamped && m_roles.station.empty();
            const bool hasSeveral = dynamic_cast<const SeveralVariables*>(&error) != nullptr;
            const std::string cause =
                fmt::format("choose the {} to read with --value{}{}; {}", m_sample.numbered ? "position" : "column",
                            hasSeveral ? ", or several with --variables" : "",
                            mayBeWide ? ", or give --wide if each is a station" : "", listColumns(m_fields));
            if (hasSeveral) {
                throw SeveralVariables(cause, m_fields);
            }
            throw ColumnError(cause, m_fields);
        }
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

    /// Finds "hourly_units.rain" for the "rain" of "hourly", "units.rain" or "meta.units.rain".
    std::optional<UnitColumns::Source> findInListOfUnits(const std::string& value)
    {
        const std::string_view list = parentOf(value).empty() ? std::string_view(m_sample.listName) : parentOf(value);
        for (const std::string& path : {fmt::format("{}_units.{}", list, lastPartOf(value)), "units." + value}) {
            if (hasField(m_fields, path)) {
                return UnitColumns::Source{placesOf({path}).front()};
            }
        }
        const ColumnNames listed = fieldsThat(m_sample.outerFields, [&](const std::string& field) {
            return isOneOfNames(lastPartOf(parentOf(field)), {"units"}) && lastPartOf(field) == lastPartOf(value);
        });
        return listed.size() == 1 ? std::optional(UnitColumns::Source{placesOf(listed).front()}) : std::nullopt;
    }

    /// Home Assistant names the measurements of line protocol after their units.
    std::optional<UnitColumns::Source> findInMeasurement(const std::string& value)
    {
        const auto isUnit = [](const std::string& text) { return Unit::spelled(text) && !hasOtherMeanings(text); };
        if (m_sample.sparse && m_sample.stamped && value == "value" && hasField(m_fields, "measurement") &&
            std::ranges::any_of(m_sample.columnAt("measurement").texts, isUnit)) {
            return UnitColumns::Source{placesOf({"measurement"}).front()};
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
            if (!sources[value]) {
                sources[value] = findInMeasurement(m_roles.values[value]);
            }
            m_roles.unitFields.push_back(sources[value] ? m_known[sources[value]->column] : "");
            for (const std::string& text : columns[value].texts) {
                m_roles.units.preview(value, text);
            }
        }
        m_roles.units.setSources(sources);
    }

    const ParserSetup& m_setup;
    const ColumnChoice& m_choice;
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

bool RecordRoles::isFree(const std::string& field) const
{
    return !hasField(values, field) && !hasField(station, field) && !hasField(time, field) && !isFiltered(field);
}

bool RecordRoles::isFiltered(const std::string& field) const
{
    return std::ranges::count(where, field, &Condition::field) > 0;
}

bool RecordRoles::isNamedByPlace(const RecordSample& sample) const
{
    return sample.parallel && !location.empty() && hasField(sample.outerFields, location.front());
}

} // namespace tidemark
