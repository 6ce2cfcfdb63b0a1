// One JSON object a line: {"station":"b2","time":"2026-01-01T00:00:00Z","values":[2.5,2.7]}

#include "engine/formats/records/json_lines_parser.h"

#include "engine/core/input_error.h"
#include "engine/formats/records/json_picker.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/text/cell_reader.h"
#include "engine/formats/time/time_columns.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace tidemark {
namespace {

using Picked = JsonPicker::Picked;

/// Recorders of market feeds write "1618677817.06: {...}".
struct StampedLine {
    explicit StampedLine(std::string_view line) : object(trimmed(line))
    {
        const std::size_t colon = object.starts_with('{') ? 0 : object.find_first_not_of("0123456789.");
        if (colon > 0 && colon != std::string_view::npos && object[colon] == ':' &&
            trimmed(object.substr(colon + 1)).starts_with('{')) {
            stamp = object.substr(0, colon);
            object = trimmed(object.substr(colon + 1));
        }
    }

    std::string_view object;
    std::string_view stamp;
};

/// The paths to read, found from the user's choice and the first lines.
struct Paths {
    Paths(const ParserSetup& setup, std::span<const std::string_view> objects, const ColumnNames& fields)
    {
        const ColumnChoice& choice = setup.choice;
        // A field that the first lines lack may come later: in a file, or if a filter or stamps suggest that the input
        // mixes several kinds of message.
        const bool mayComeLater =
            setup.medium == Medium::File || !choice.where.empty() ||
            std::ranges::any_of(setup.head, [](auto line) { return !StampedLine(line).stamp.empty(); });
        ColumnNames known = fields;
        const auto resolve = [&](const std::string& wanted) {
            if (std::ranges::count(known, wanted) > 0) {
                return wanted;
            }
            if (!isIn(objects, wanted)) {
                // A plain word matches in any case. For single letters case matters, as in Binance's "e" and "E".
                const bool word = wanted.size() > 1 && wanted.find('.') == std::string::npos;
                const auto same = [&](const std::string& field) { return sameName(field, wanted); };
                if ((word && std::ranges::any_of(fields, same)) || parseNumber(wanted)) {
                    return fields[findColumn(fields, wanted)];
                }
                if (!mayComeLater) {
                    throw ColumnError(fmt::format("no column {}; {}", inQuotes(wanted), listColumns(fields)), fields);
                }
            }
            return known.emplace_back(wanted);
        };
        ColumnChoice exact;
        std::ranges::transform(choice.values, std::back_inserter(exact.values), resolve);
        std::ranges::transform(choice.time, std::back_inserter(exact.time), resolve);
        // The option's parser has split a name that has commas.
        const std::string whole = fmt::format("{}", fmt::join(choice.station, ","));
        const bool split = choice.station.size() > 1 && std::ranges::count(fields, whole) > 0;
        std::ranges::transform(split ? ColumnNames{whole} : choice.station, std::back_inserter(exact.station), resolve);
        for (const Condition& condition : choice.where) {
            exact.where.push_back({resolve(condition.field), condition.value});
        }
        // These names mean a time only in JSON: in a table, "ts" is as likely a temperature.
        for (const char* const name : {"ts", "@timestamp"}) {
            if (exact.time.empty() && std::ranges::count(fields, name) > 0 &&
                std::ranges::count(exact.values, name) == 0 && setup.medium == Medium::File &&
                findTimeColumns(known).empty()) {
                exact.time = {name};
            }
        }
        const ColumnRoles roles = assignRoles(known, exact);
        const auto nameOf = [&](std::size_t field) { return known[field]; };
        std::ranges::transform(roles.values, std::back_inserter(values), nameOf);
        std::ranges::transform(roles.time, std::back_inserter(time), nameOf);
        station = namesOf(roles.station, known);
        where = exact.where;
    }

    static bool isIn(std::span<const std::string_view> objects, const std::string& path)
    {
        JsonPicker picker({path});
        return std::ranges::any_of(objects, [&](std::string_view object) {
            try {
                return picker.read(object).front().hits > 0;
            } catch (const BadRow&) {
                return false;
            }
        });
    }

    ColumnNames values;
    ColumnNames station;
    ColumnNames time;
    std::vector<Condition> where;
};

/// What these lines have at a path. Bad lines are passed over.
std::vector<std::string> textsAt(const std::string& path, std::span<const std::string_view> lines)
{
    JsonPicker picker({path});
    std::vector<std::string> texts;
    for (const std::string_view line : lines) {
        try {
            if (const std::string_view object = StampedLine(line).object; object.starts_with('{')) {
                const Picked& found = picker.read(object).front();
                texts.insert(texts.end(), found.texts.begin(), found.texts.end());
            }
        } catch (const BadRow&) {
            continue;
        }
    }
    return texts;
}

class JsonLinesParser final : public LineParser {
public:
    JsonLinesParser(const ParserSetup& setup, const ColumnNames& fields, const Paths& paths)
        : m_sink(setup.sink), m_inputName(setup.inputName), m_medium(setup.medium),
          m_timeNamed(!setup.choice.time.empty()),
          m_eitherValueName(setup.choice.values.empty() && (paths.values[0] == "values" || paths.values[0] == "value")),
          m_layout{"JSON lines", fields, paths.values, {}, {}, paths.station, paths.time}, m_cells(setup),
          m_filter(paths.where), m_paths(m_eitherValueName ? ColumnNames{"values", "value"} : paths.values),
          m_stationAt(m_paths.size()), m_timeAt(m_stationAt + std::max<std::size_t>(paths.station.size(), 1)),
          m_filterAt(m_timeAt + std::max<std::size_t>(paths.time.size(), 1)), m_picker(addOtherPaths(paths)),
          m_emptyListIsNoUpdate(setup.choice.window && std::ranges::all_of(paths.values, isPattern)),
          m_seen(m_paths.size())
    {
        m_cells.describeTimes(styleByNames(setup.choice.times, paths.time, ColumnNames(paths.time.size())));
        if (m_medium == Medium::File && paths.time.size() == 1) {
            m_cells.previewWholeTimes(textsAt(paths.time.front(), setup.head));
        }
    }

    const Layout& layout() const override { return m_layout; }

    void parse(std::string_view text, std::size_t number) override
    {
        const StampedLine line(text);
        if (line.object.empty()) {
            return;
        }
        const std::span<const Picked> picked = m_picker.read(line.object);
        for (std::size_t path = 0; path < (m_anyRow ? m_stationAt : picked.size()); ++path) {
            m_seen[path] = m_seen[path] || picked[path].hits > 0;
        }
        if (m_medium == Medium::Messages) {
            refuseNewFields();
        }
        const auto textOf = [&](std::size_t field) {
            const Picked& one = picked[m_filterAt + field];
            return one.texts.size() == 1 ? std::optional(one.texts.front()) : std::nullopt;
        };
        if (!m_filter.keeps(textOf)) {
            return;
        }
        const std::span<const Picked> values = picked.first(m_stationAt);
        if (std::ranges::all_of(values, [](const Picked& each) { return each.hits == 0; })) {
            skipOtherKind(number);
            return;
        }
        reportOtherKinds();
        readValues(values);
        if (m_readings.empty() && m_emptyListIsNoUpdate) {
            return;
        }
        const std::optional<std::string_view> named = readStation(picked);
        const std::string_view station = named.value_or(m_inputName);
        const bool one = m_layout.values.size() == 1 && std::ranges::none_of(values, &Picked::many);
        const std::optional<Time> time = readTime(picked, line.stamp, station);
        m_sink.row({station, time, m_readings, one, named.has_value(), false, line.object, readLocation(picked)});
        m_anyRow = true;
        m_anyNamed = m_anyNamed || named;
        m_anyTimed = m_anyTimed || time;
    }

    void finish() override
    {
        if (m_medium != Medium::File) {
            return;
        }
        if (m_anyRow) {
            noteWhatIsLacking();
            return;
        }
        for (std::size_t path = 0; path < m_paths.size(); ++path) {
            const bool asked =
                path >= m_filterAt ||
                (path >= m_timeAt ? m_timeNamed
                                  : (path < m_stationAt ? !m_eitherValueName : !m_layout.station.empty()));
            if (asked && !m_seen[path]) {
                throw ColumnError(
                    fmt::format("no column {}; {}", inQuotes(m_paths[path]), listColumns(m_layout.columns)),
                    m_layout.columns);
            }
        }
        reportOtherKinds();
        m_filter.noteIfNoRows(m_sink);
    }

private:
    /// A station or a time that the first lines lack may still come under its usual name.
    const ColumnNames& addOtherPaths(const Paths& paths)
    {
        for (const ColumnNames& more : {paths.station.empty() ? ColumnNames{"station"} : paths.station,
                                        paths.time.empty() ? ColumnNames{"time"} : paths.time, m_filter.fields()}) {
            m_paths.insert(m_paths.end(), more.begin(), more.end());
        }
        if (m_location) {
            m_paths.insert(m_paths.end(),
                           {m_layout.columns[m_location->latitude], m_layout.columns[m_location->longitude]});
        }
        return m_paths;
    }

    std::optional<Location> readLocation(std::span<const Picked> picked) const
    {
        if (!m_location) {
            return std::nullopt;
        }
        const std::span<const Picked> both = picked.last(2);
        const bool single = both[0].texts.size() == 1 && both[1].texts.size() == 1;
        return single ? Location::read(both[0].texts.front(), both[1].texts.front()) : std::nullopt;
    }

    void noteWhatIsLacking()
    {
        for (std::size_t path = 0; path < m_stationAt && !m_eitherValueName; ++path) {
            if (!m_seen[path]) {
                m_sink.note(
                    fmt::format("warning: no line has {}; {}", inQuotes(m_paths[path]), listColumns(m_layout.columns)));
            }
        }
        if (!m_anyNamed) {
            m_sink.note(
                fmt::format("no station field (see --station), so every line is from {}", inQuotes(m_inputName)));
        }
        if (!m_anyTimed) {
            m_sink.note("no time field (see --time)");
        }
    }

    /// Throws BadRow for a field with a usual name that this parser does not know, so that the message gets a new
    /// parser.
    void refuseNewFields() const
    {
        for (const std::string_view name : m_picker.otherFields()) {
            if (std::ranges::count(m_layout.columns, name) == 0 && isExpectedName(name, {})) {
                throw BadRow(inQuotes(name) + " is a new field");
            }
        }
    }

    /// Skips a line that lacks the readings' field. In a file, such lines are reported only once some line has had the
    /// field. If none has, the field's name is probably mistyped, and one error says so instead.
    void skipOtherKind(std::size_t number)
    {
        constexpr std::size_t mostKept = 100;
        if (m_medium != Medium::File) {
            throw BadRow("no field " + inQuotes(m_layout.values.front()));
        }
        if (++m_otherKinds <= mostKept) {
            m_otherLines.push_back(number);
        }
        if (m_anyRow) {
            reportOtherKinds();
        }
    }

    void reportOtherKinds()
    {
        for (std::size_t i = 0; i < m_otherKinds; ++i) {
            m_sink.badRow(m_otherLines[std::min(i, m_otherLines.size() - 1)],
                          "no field " + inQuotes(m_layout.values.front()));
        }
        m_otherKinds = 0;
        m_otherLines.clear();
    }

    void readValues(std::span<const Picked> values)
    {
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
            for (const std::string_view text : value.texts) {
                m_readings.add(m_cells.reading(text));
            }
        }
        for (std::size_t path = 0; path < values.size() && !m_eitherValueName && !m_readings.empty(); ++path) {
            if (values[path].hits == 0 && !isPattern(m_paths[path])) {
                m_readings.add(NAN);
            }
        }
        m_anyReading = m_anyReading || !m_readings.empty();
    }

    [[noreturn]] void refuseObstacle(std::size_t path, std::string_view obstacle) const
    {
        const std::string& name = m_paths[path];
        const auto inner = std::ranges::find_if(
            m_layout.columns, [&](const std::string& field) { return field.starts_with(name + '.'); });
        const std::string cause =
            fmt::format("{} holds {} where a single value belongs; reach into it with a path such as {}",
                        inQuotes(name), obstacle, inner != m_layout.columns.end() ? *inner : name + ".*.0");
        if (m_medium == Medium::File && !m_anyReading && !m_eitherValueName) {
            throw ColumnError(cause, m_layout.columns);
        }
        throw BadRow(cause);
    }

    std::optional<std::string_view> single(std::span<const Picked> picked, std::size_t path, bool required) const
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

    std::optional<std::string_view> readStation(std::span<const Picked> picked)
    {
        if (m_layout.station.size() < 2) {
            return single(picked, m_stationAt, !m_layout.station.empty());
        }
        m_joinedName.clear();
        for (std::size_t path = m_stationAt; path < m_timeAt; ++path) {
            addNamePart(m_joinedName, single(picked, path, false).value_or(""));
        }
        return m_joinedName;
    }

    std::optional<Time> readTime(std::span<const Picked> picked, std::string_view stamp, std::string_view station)
    {
        m_timeParts.clear();
        for (std::size_t path = m_timeAt; path < m_filterAt; ++path) {
            const auto part = single(picked, path, m_timeNamed || (stamp.empty() && !m_layout.time.empty()));
            if (!part) {
                return stamp.empty() ? std::nullopt : std::optional(m_stamps.read(stamp));
            }
            m_timeParts.push_back(*part);
        }
        return m_cells.time(m_timeParts, station);
    }

    RowSink& m_sink;
    std::string m_inputName;
    Medium m_medium;
    bool m_timeNamed;
    /// With no --value, each line may use "values" or "value".
    bool m_eitherValueName;
    Layout m_layout;
    CellReader m_cells;
    TimeReader m_stamps;
    RowFilter m_filter;
    std::optional<LocationColumns> m_location = LocationColumns::find(m_layout.columns);
    /// In order, the paths of the values, the station, the time, the filter and the location.
    ColumnNames m_paths;
    std::size_t m_stationAt;
    std::size_t m_timeAt;
    std::size_t m_filterAt;
    JsonPicker m_picker;
    /// With a sliding window, a list in which a pattern finds nothing (no trades, say) must not empty that window.
    bool m_emptyListIsNoUpdate;

    std::vector<bool> m_seen;
    bool m_anyRow = false;
    bool m_anyNamed = false;
    bool m_anyTimed = false;
    bool m_anyReading = false;
    std::size_t m_otherKinds = 0;
    std::vector<std::size_t> m_otherLines;
    std::string m_joinedName;
    ReadingBuffer m_readings;
    std::vector<std::string_view> m_timeParts;
};

} // namespace

bool startsLikeJson(std::string_view line)
{
    line = trimmed(line);
    return line.starts_with('{') && trimmed(line.substr(1)).starts_with('"') && !line.starts_with("{\"\"");
}

std::unique_ptr<LineParser> openJsonLinesParser(const ParserSetup& setup)
{
    const std::string_view first = trimmed(setup.head.front());
    const bool fromItsStart = setup.medium == Medium::File || setup.medium == Medium::Pipe;
    if (fromItsStart && (first == "[" || first.starts_with("[{"))) {
        throw NotData("it is one JSON array; put one object on each line instead (jq -c '.[]' does that)");
    }
    const auto isArray = [](std::string_view line) {
        return trimmed(line).empty() || (line.starts_with('[') && trimmed(line).ends_with(']'));
    };
    if (setup.medium == Medium::File && std::ranges::all_of(setup.head, isArray)) {
        throw NotData("its lines are JSON arrays; make each an object (jq -c '{values: .}' does that)");
    }
    std::vector<std::string_view> objects;
    for (const std::string_view line : setup.head) {
        if (const std::string_view object = StampedLine(line).object; object.starts_with('{')) {
            objects.push_back(object);
        }
    }
    const ColumnNames fields = objects.empty() ? ColumnNames() : findJsonFields(objects);
    if (fromItsStart && fields.empty() && first.starts_with('{')) {
        throw NotData("it starts like JSON but has no whole object on a line; put one object on each line");
    }
    if (fields.empty()) {
        return nullptr;
    }
    if (setup.choice.wide) {
        throw ColumnError("--wide is for tables, and this is JSON lines", fields);
    }
    return std::make_unique<JsonLinesParser>(setup, fields, Paths(setup, objects, fields));
}

} // namespace tidemark
