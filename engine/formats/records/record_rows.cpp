#include "engine/formats/records/record_rows.h"

#include "engine/core/text.h"
#include "engine/formats/note_marks.h"
#include "engine/formats/time/time_columns.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

/// Services that pass on what a device sent leave its line ending in the string.
std::string_view withoutLineEnding(std::string_view text)
{
    while (text.ends_with('\n') || text.ends_with('\r')) {
        text.remove_suffix(1);
    }
    return text;
}

/// Adds the code that a document declares for missing readings, unless it may be that of another variable.
ParserSetup withDocumentsCode(ParserSetup setup, const RecordSample& sample, const ColumnNames& values)
{
    for (const std::string& field : sample.outerFields) {
        const std::string_view owner = lastPartOf(parentOf(field));
        const bool applies =
            owner.empty() || hasField(values, owner) || isOneOfNames(owner, {"header", "meta", "metadata", "variable"});
        if (!applies || !isOneOfNames(lastPartOf(field), {"missing_value", "fill_value", "no_data_value", "nodata"})) {
            continue;
        }
        const std::vector<std::string> codes = sample.columnAt(field).texts;
        if (!codes.empty() && std::ranges::count(codes, codes.front()) == std::ssize(codes)) {
            setup.choice.missing.push_back(codes.front());
        }
    }
    return setup;
}

} // namespace

RecordRows::RecordRows(const ParserSetup& setup, const RecordSample& sample)
    : RecordReader(setup.medium), m_sink(setup.sink), m_inputName(setup.inputName),
      m_variable(setup.choice.variables.empty() ? "" : setup.choice.variables.front()), m_roles(setup, sample),
      m_timeNamed(!setup.choice.time.empty()), m_sparse(sample.sparse),
      m_eitherValueName(setup.choice.values.empty() &&
                        (m_roles.values == ColumnNames{"values"} || m_roles.values == ColumnNames{"value"})),
      m_emptyListIsNoUpdate(setup.choice.window && std::ranges::all_of(m_roles.values, isPattern)),
      m_stationOptional(m_roles.station.empty() || m_roles.station == sample.station),
      m_layout{sample.format, sample.allFields(), m_roles.values, m_roles.unit,
               m_roles.notes, m_roles.station,    m_roles.time},
      m_cells(withDocumentsCode(setup, sample, m_roles.values)),
      m_timeStyle(styleByNames(setup.choice.times, m_roles.time, ColumnNames(m_roles.time.size()))),
      m_filter(m_roles.where), m_guard(setup, sample, m_roles.watched, m_roles.values)
{
    if (setup.choice.wide) {
        m_layout.values = {"value"};
        m_layout.station = {"each label"};
    }
    listPaths();
    m_cells.describeTimes(m_timeStyle);
    if (m_medium == Medium::File && m_roles.time.size() == 1) {
        m_cells.previewWholeTimes(sample.columnAt(m_roles.time.front()).texts);
    }
    if (m_medium == Medium::File && !setup.choice.wide) {
        for (const RecordSample::Column& column : sample.columnsAt(m_roles.values)) {
            std::ranges::for_each(column.texts, [this](const std::string& text) { m_cells.preview(text); });
        }
    }
}

/// A station or a time that the first records lack may still come under its usual name.
void RecordRows::listPaths()
{
    const auto add = [this](const ColumnNames& more) {
        m_paths.insert(m_paths.end(), more.begin(), more.end());
        return m_paths.size();
    };
    const auto orUsual = [this](const ColumnNames& paths, const char* usual, bool wanted) {
        return paths.empty() && wanted && !hasField(m_layout.columns, usual) ? ColumnNames{usual} : paths;
    };
    m_stationAt = add(m_eitherValueName ? ColumnNames{"values", "value"} : m_roles.values);
    m_timeAt = add(orUsual(m_roles.station, "station", !m_roles.oneStation));
    m_filterAt = add(orUsual(m_roles.time, "time", !m_sparse));
    m_locationAt = add(m_filter.fields());
    m_offsetAt = add(m_roles.location);
    add(m_roles.utcOffset);
    for (const std::string& field : m_roles.unitFields) {
        m_unitAt.push_back(field.empty() ? std::nullopt : std::optional(add({field}) - 1));
    }
    m_groupAt = m_paths.size();
    m_watchedAt = add(m_roles.group);
    std::ranges::transform(m_roles.watched, std::back_inserter(m_paths), &WatchedField::name);
    m_seen.resize(m_paths.size());
}

bool RecordRows::isKept(const Record& record)
{
    for (std::size_t path = 0; path < (m_anyRow ? m_stationAt : record.picked.size()); ++path) {
        m_seen[path] = m_seen[path] || record.picked[path].hits > 0;
    }
    m_anyGroup = m_anyGroup || m_roles.group.empty() || record.picked[m_groupAt].hits > 0;
    return m_filter.keeps([&](std::size_t field) {
        const Picked& one = record.picked[m_filterAt + field];
        return one.texts.size() == 1 ? std::optional(one.texts.front()) : std::nullopt;
    });
}

bool RecordRows::read(const Record& record)
{
    if (isKept(record)) {
        readKept(record);
    }
    return true;
}

void RecordRows::readKept(const Record& record)
{
    const std::span<const Picked> values = record.picked.first(m_stationAt);
    if (std::ranges::all_of(values, [](const Picked& each) { return each.hits == 0; })) {
        skipOtherKind(record.line);
        return;
    }
    reportOtherKinds();
    const std::optional<std::string_view> named = readStation(record.picked);
    readValues(record.picked);
    if (m_readings.empty() && m_emptyListIsNoUpdate) {
        return;
    }
    if (!named && !m_stationOptional) {
        throw BadRow("no field " + inQuotes(m_roles.station.front()));
    }
    const std::string_view station = named.value_or(m_inputName);
    const bool one = m_layout.values.size() == 1 && std::ranges::none_of(values, &Picked::many);
    const std::optional<Time> time = readTime(record, station);
    m_guard.check(record.picked.subspan(m_watchedAt), station, time, m_readings.empty() ? NAN : m_readings.value(0));
    const StatedLocation location = readLocation(record.picked);
    if (location.place && time && !named && !m_roles.oneStation) {
        m_guard.checkPlace(*location.place, *time, m_roles.location);
    }
    m_sink.row({.station = station,
                .time = time,
                .readings = m_readings,
                .oneReading = one,
                .named = named.has_value(),
                .text = record.text,
                .location = location,
                .units = m_roles.units.ofRow(),
                .variable = m_variable,
                .group = readGroup(record.picked),
                .statedVariable = m_guard.statedVariable()});
    m_anyRow = true;
    m_anyNamed = m_anyNamed || named;
    m_anyTimed = m_anyTimed || time;
}

void RecordRows::readWide(const Record& record, std::span<const NamedCell> cells)
{
    if (!isKept(record) || cells.empty()) {
        return;
    }
    const std::optional<Time> time = readTime(record, {});
    for (const auto& [station, cell] : cells) {
        try {
            m_readings.clear();
            ValueUnits& units = unitsOfLabel(station);
            units.startRow();
            m_readings.add(m_cells.reading(units.numberIn(0, cell)));
            m_sink.row({.station = station,
                        .time = time,
                        .readings = m_readings,
                        .oneReading = true,
                        .units = units.ofRow(),
                        .group = readGroup(record.picked)});
            m_anyRow = m_anyNamed = true;
        } catch (const BadRow& bad) {
            m_sink.badRow(record.line, fmt::format("under {}, {}", inQuotes(station), bad.what()));
        }
    }
    m_anyTimed = m_anyTimed || time;
}

ValueUnits& RecordRows::unitsOfLabel(std::string_view label)
{
    if (const auto known = m_unitsOfLabels.find(label); known != m_unitsOfLabels.end()) {
        return known->second;
    }
    constexpr std::size_t mostLabels = 4096;
    if (m_unitsOfLabels.size() == mostLabels) {
        m_unitsOfLabels.clear();
    }
    constexpr std::array<std::size_t, 1> only{};
    return m_unitsOfLabels.emplace(label, ValueUnits({std::string(label)}, only)).first->second;
}

/// Skips a record that lacks the readings' field. In a file, such records are reported only once some record has had
/// the field. If none has, the field's name is probably mistyped, and one error says so instead.
void RecordRows::skipOtherKind(std::size_t line)
{
    constexpr std::size_t mostKept = 100;
    constexpr std::size_t worthANote = 20;
    if (m_sparse) {
        if (!m_anyRow && m_medium != Medium::File && ++m_otherKinds == worthANote) {
            m_sink.note(fmt::format("{}no line has had {} yet; {}", warningMark, inQuotes(m_layout.values.front()),
                                    listColumns(m_layout.columns)));
        }
        return;
    }
    if (m_medium != Medium::File) {
        throw BadRow("no field " + inQuotes(m_layout.values.front()));
    }
    if (++m_otherKinds <= mostKept) {
        m_otherLines.push_back(line);
    }
    if (m_anyRow) {
        reportOtherKinds();
    }
}

void RecordRows::reportOtherKinds()
{
    for (std::size_t i = 0; i < m_otherKinds && !m_otherLines.empty(); ++i) {
        m_sink.badRow(m_otherLines[std::min(i, m_otherLines.size() - 1)],
                      "no field " + inQuotes(m_layout.values.front()));
    }
    m_otherKinds = 0;
    m_otherLines.clear();
}

void RecordRows::addReadings(std::span<const Picked> picked, std::size_t path)
{
    const std::size_t value = m_eitherValueName ? 0 : path;
    std::span<const std::string_view> texts = picked[path].texts;
    const std::optional<std::size_t> unitAt = m_unitAt[value];
    const std::string_view beside =
        unitAt && picked[*unitAt].texts.size() == 1 ? picked[*unitAt].texts.front() : std::string_view();
    // The last unit of a row stands for the readings after it, so a long array of plain numbers needs only one.
    const bool alike = texts.size() > 1 && m_unitAt.size() == 1 &&
                       std::ranges::all_of(texts, [](std::string_view text) { return CellUnits::isPlainNumber(text); });
    const std::size_t withUnits = alike ? 1 : texts.size();
    const auto read = [this, literal = picked[path].literal](std::string_view text) {
        return literal ? m_cells.literal(text) : m_cells.reading(text);
    };
    for (const std::string_view text : texts.first(withUnits)) {
        m_readings.add(read(m_roles.units.numberIn(value, withoutLineEnding(text), beside)));
    }
    if (alike) {
        m_readings.addEach([&](double& reading) {
            texts = texts.subspan(1);
            reading = texts.empty() ? 0 : read(texts.front());
            return !texts.empty();
        });
    }
}

void RecordRows::readValues(std::span<const Picked> picked)
{
    const std::span<const Picked> values = picked.first(m_stationAt);
    m_roles.units.startRow();
    m_readings.clear();
    std::size_t fields = 0;
    for (std::size_t path = 0; path < values.size(); ++path) {
        const Picked& value = values[path];
        if (!value.obstacle.empty()) {
            refuseObstacle(path, value.obstacle);
        }
        fields += value.hits > 1 && isPattern(m_paths[path]) ? 1 : value.hits;
        if (fields > m_layout.values.size()) {
            throw BadRow(inQuotes(m_paths[path]) + " gives the readings a second time");
        }
        addReadings(picked, path);
    }
    for (std::size_t path = 0; path < values.size() && !m_eitherValueName && !m_readings.empty(); ++path) {
        if (values[path].hits == 0 && !isPattern(m_paths[path])) {
            m_readings.add(NAN);
        }
    }
    m_anyReading = m_anyReading || !m_readings.empty();
}

void RecordRows::refuseObstacle(std::size_t path, std::string_view obstacle) const
{
    const std::string& name = m_paths[path];
    const auto inner =
        std::ranges::find_if(m_layout.columns, [&](const std::string& field) { return field.starts_with(name + '.'); });
    const std::string cause =
        fmt::format("{} holds {} where a single value belongs; reach into it with a path such as {}", inQuotes(name),
                    obstacle, inner != m_layout.columns.end() ? *inner : name + ".*.0");
    if (m_medium == Medium::File && !m_anyReading && !m_eitherValueName) {
        throw ColumnError(cause, m_layout.columns);
    }
    throw BadRow(cause);
}

std::optional<std::string_view> RecordRows::single(std::span<const Picked> picked, std::size_t path,
                                                   bool required) const
{
    const Picked& one = picked[path];
    if (!one.obstacle.empty() || (one.many && one.texts.size() != 1 && one.hits > 0)) {
        throw BadRow(fmt::format("{} holds {} where a single value belongs", inQuotes(m_paths[path]),
                                 one.obstacle.empty() ? "an array" : one.obstacle));
    }
    if (one.texts.empty() && required) {
        throw BadRow("no field " + inQuotes(m_paths[path]));
    }
    return one.texts.empty() ? std::nullopt : std::optional(one.texts.back());
}

std::optional<std::string_view> RecordRows::readStation(std::span<const Picked> picked)
{
    if (m_timeAt - m_stationAt < 2) {
        return m_timeAt == m_stationAt ? std::nullopt : single(picked, m_stationAt, false);
    }
    m_joinedName.clear();
    for (std::size_t path = m_stationAt; path < m_timeAt; ++path) {
        addNamePart(m_joinedName, single(picked, path, false).value_or(""));
    }
    return m_joinedName;
}

std::optional<Time> RecordRows::readTime(const Record& record, std::string_view station)
{
    m_timeParts.clear();
    for (std::size_t path = m_timeAt; path < m_filterAt; ++path) {
        const auto part = single(record.picked, path, m_timeNamed || (!record.stamp && !m_layout.time.empty()));
        if (!part) {
            return record.stamp;
        }
        m_timeParts.push_back(*part);
    }
    if (!m_roles.utcOffset.empty()) {
        followUtcOffset(record.picked[m_offsetAt]);
    }
    return m_timeParts.empty() ? record.stamp : m_cells.time(m_timeParts, station);
}

void RecordRows::followUtcOffset(const Picked& offset)
{
    if (offset.texts.size() != 1 || offset.texts.front() == m_utcOffset) {
        return;
    }
    constexpr double furthestSeconds = 14 * 3600;
    const double seconds = parseNumber(offset.texts.front()).value_or(NAN);
    if (std::isnan(seconds) || std::abs(seconds) > furthestSeconds) {
        throw BadRow(inQuotes(offset.texts.front()) + " is no offset from UTC in seconds; give --timezone");
    }
    const long minutes = std::lround(std::abs(seconds) / 60);
    m_timeStyle.zone = fmt::format("{}{:02}:{:02}", seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
    m_cells.describeTimes(m_timeStyle);
    m_utcOffset = offset.texts.front();
}

StatedLocation RecordRows::readLocation(std::span<const Picked> picked) const
{
    if (m_roles.location.empty()) {
        return {};
    }
    const std::span<const Picked> both = picked.subspan(m_locationAt, 2);
    const bool single = both[0].texts.size() == 1 && both[1].texts.size() == 1;
    return single ? tidemark::readLocation(both[0].texts.front(), both[1].texts.front()) : StatedLocation();
}

std::optional<std::string_view> RecordRows::readGroup(std::span<const Picked> picked) const
{
    return m_roles.group.empty() ? std::nullopt : std::optional(single(picked, m_groupAt, false).value_or(""));
}

void RecordRows::finish()
{
    if (!isWholeInput(m_medium)) {
        return;
    }
    m_guard.finish();
    if (!m_anyGroup && m_anyRow && m_variable.empty()) {
        refuseUnseen(m_groupAt);
    }
    if (!m_anyRow && (m_medium == Medium::File || m_sparse)) {
        refuseUnseenPaths();
        reportOtherKinds();
        m_filter.noteIfNoRows(m_sink);
    } else if (m_medium == Medium::File) {
        noteWhatIsLacking();
    }
}

void RecordRows::refuseUnseenPaths() const
{
    for (std::size_t path = 0; path < m_locationAt; ++path) {
        const bool asked =
            path >= m_filterAt ||
            (path >= m_timeAt ? m_timeNamed : (path < m_stationAt ? !m_eitherValueName : !m_stationOptional));
        if (asked && !m_seen[path]) {
            refuseUnseen(path);
        }
    }
}

void RecordRows::refuseUnseen(std::size_t path) const
{
    throw ColumnError(fmt::format("no column {}; {}", inQuotes(m_paths[path]), listColumns(m_layout.columns)),
                      m_layout.columns);
}

void RecordRows::noteWhatIsLacking()
{
    for (std::size_t path = 0; path < m_stationAt && !m_eitherValueName; ++path) {
        if (!m_seen[path]) {
            m_sink.note(fmt::format("{}no line has {}; {}", warningMark, inQuotes(m_paths[path]),
                                    listColumns(m_layout.columns)));
        }
    }
    if (!m_anyNamed && !m_roles.oneStation) {
        m_sink.note(fmt::format("no station field (see --station), so every line is from {}", inQuotes(m_inputName)));
    }
    if (!m_anyTimed) {
        m_sink.note("no time field (see --time)");
    }
}

} // namespace tidemark
