// One JSON object a line: {"station":"b2","time":"2026-01-01T00:00:00Z","values":[2.5,2.7]}

#include "cell_text.h"
#include "input_error.h"
#include "line_parser.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

namespace json = simdjson::ondemand;

/// Visits the fields of one line after another.
class ObjectReader {
public:
    /// Calls visit(name, value) for each field. Throws BadRow.
    template <class Visit>
    void read(std::string_view line, Visit visit)
    {
        if (!line.starts_with('{')) {
            throw BadRow(inQuotes(line) + " is not a JSON object");
        }
        m_padded.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
        try {
            json::document document = m_parser.iterate(m_padded.data(), line.size(), m_padded.size());
            for (json::field field : document.get_object()) {
                const std::string_view name = field.unescaped_key();
                visit(name, field.value());
            }
            if (document.current_location().error() == simdjson::SUCCESS) {
                throw BadRow("more follows the JSON object; put one object on each line");
            }
        } catch (const simdjson::simdjson_error& error) {
            throw BadRow(fmt::format("not valid JSON: {}", error.what()));
        }
    }

private:
    json::parser m_parser;
    std::string m_padded;
};

/// The text of a string, or the token of any other single value. Readings are parsed from their own digits: through a
/// double they would be rounded twice, and Python's NaN and Infinity would be errors.
std::string_view textOf(json::value value, std::string_view field)
{
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('[') || token.starts_with('{')) {
        throw BadRow(fmt::format("{} holds {} where a single value belongs", inQuotes(field),
                                 token.front() == '[' ? "an array" : "an object"));
    }
    if (token.starts_with('"')) {
        return trimmed(value.get_string().value());
    }
    return trimmed(token) == "null" ? std::string_view() : trimmed(token);
}

/// Calls visit(path, value) for each field of an object, or each element of an array. `path` is that of `value`.
template <class Visit>
void visitParts(std::string_view path, json::value& value, Visit visit)
{
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
        for (json::field field : value.get_object()) {
            const std::string_view name = field.unescaped_key();
            visit(fmt::format("{}.{}", path, name), field.value());
        }
    } else if (token.starts_with('[')) {
        std::size_t position = 0;
        for (json::value element : value.get_array()) {
            visit(fmt::format("{}.{}", path, position++), element);
        }
    }
}

/// The names of all fields in the head, in order of first appearance, and after them the paths of nested ones.
class FieldFinder {
public:
    explicit FieldFinder(std::span<const std::string_view> head)
    {
        ObjectReader reader;
        for (const std::string_view line : head) {
            try {
                if (trimmed(line).starts_with('{')) {
                    reader.read(trimmed(line), [this](std::string_view name, json::value& value) {
                        add(m_top, name);
                        descend(name, value, 1);
                    });
                }
            } catch (const BadRow&) {
                continue; // It is reported when the line is parsed.
            }
        }
    }

    ColumnNames names() const
    {
        ColumnNames all = m_top;
        std::ranges::copy_if(m_nested, std::back_inserter(all),
                             [this](const std::string& path) { return std::ranges::count(m_top, path) == 0; });
        return all;
    }

private:
    static constexpr std::size_t most = 1000;
    static constexpr int deepest = 16;

    static void add(ColumnNames& names, std::string_view name)
    {
        if (names.size() < most && std::ranges::find(names, name) == names.end()) {
            names.emplace_back(name);
        }
    }

    void descend(std::string_view path, json::value& value, int depth)
    {
        if (depth == deepest || m_nested.size() == most || path.size() > most) {
            return;
        }
        const bool inArray = value.raw_json_token().starts_with('[');
        visitParts(path, value, [&](const std::string& inner, json::value& part) {
            const std::string_view token = part.raw_json_token();
            if (!token.starts_with('{') && (!inArray || token.starts_with('['))) {
                add(m_nested, inner);
            }
            descend(inner, part, depth + 1);
        });
    }

    ColumnNames m_top;
    ColumnNames m_nested;
};

class JsonLinesParser final : public LineParser {
public:
    JsonLinesParser(const ParserSetup& setup, const ColumnNames& fields)
        : m_sink(setup.sink), m_inputName(setup.inputName), m_inMessages(setup.medium == Medium::Messages),
          m_layout{std::string(jsonLinesFormat), fields, {}, {}, {}}
    {
        const ColumnRoles roles = assignRoles(fields, setup.choice);
        for (const std::size_t field : roles.values) {
            m_layout.values.push_back(fields[field]);
        }
        m_eitherValueName = setup.choice.values.empty() && isValueName(m_layout.values.front());
        m_stationRequired = roles.station.has_value();
        m_stationField = roles.station ? fields[*roles.station] : "station";
        m_timeRequired = !roles.time.empty();
        for (const std::size_t field : roles.time) {
            m_timeFields.push_back(fields[field]);
        }
        if (m_timeFields.empty()) {
            m_timeFields = {"time"};
        }
        m_timeParts.resize(m_timeFields.size());
        for (const ColumnNames& paths : {m_layout.values, m_timeFields, {m_stationField}}) {
            std::ranges::copy_if(paths, std::back_inserter(m_dottedPaths),
                                 [](const std::string& path) { return path.find('.') != std::string::npos; });
        }
    }

    const Layout& layout() const override { return m_layout; }

    void parse(std::string_view line, std::size_t /*number*/) override
    {
        line = trimmed(line);
        if (line.empty()) {
            return;
        }
        m_readings.clear();
        m_valueFields = 0;
        m_sawArray = false;
        m_station = std::nullopt;
        std::ranges::fill(m_timeParts, std::nullopt);
        m_reader.read(line, [this](std::string_view name, json::value& value) { readField(name, value); });

        if (m_valueFields == 0) {
            throw BadRow("no field " + inQuotes(m_layout.values.front()));
        }
        if (!m_station && m_stationRequired) {
            throw BadRow("no field " + inQuotes(m_stationField));
        }
        m_sink.row({m_station.value_or(m_inputName), readTime(), m_readings, !m_sawArray && m_layout.values.size() == 1,
                    m_station.has_value()});
    }

private:
    static bool isValueName(std::string_view name) { return name == "values" || name == "value"; }

    void readField(std::string_view name, json::value& value)
    {
        if (m_eitherValueName ? isValueName(name) : std::ranges::count(m_layout.values, name) > 0) {
            if (++m_valueFields > m_layout.values.size()) {
                throw BadRow(inQuotes(name) + " gives the readings a second time");
            }
            readValues(name, value);
        } else if (name == m_stationField) {
            m_station = textOf(value, name);
        } else if (const auto part = std::ranges::find(m_timeFields, name); part != m_timeFields.end()) {
            m_timeParts[part - m_timeFields.begin()] = textOf(value, name);
        } else if (leadsToAField(name)) {
            visitParts(name, value, [this](const std::string& path, json::value& inner) { readField(path, inner); });
        } else if (m_inMessages && isExpectedName(name, {}) && std::ranges::count(m_layout.columns, name) == 0) {
            throw BadRow(inQuotes(name) + " is a new field"); // The message is then read with a parser of its own.
        }
    }

    bool leadsToAField(std::string_view path) const
    {
        return std::ranges::any_of(m_dottedPaths, [path](std::string_view wanted) {
            return wanted.starts_with(path) && wanted.substr(path.size()).starts_with('.');
        });
    }

    void readValues(std::string_view name, json::value& value)
    {
        if (!value.raw_json_token().starts_with('[')) {
            m_readings.push_back(parseReading(textOf(value, name)));
            return;
        }
        m_sawArray = true;
        for (json::value element : value.get_array()) {
            const std::string_view token = element.raw_json_token();
            const bool number = !token.empty() && token.front() >= '-' && token.front() <= '9';
            m_readings.push_back(parseReading(number ? token : textOf(element, name)));
        }
    }

    std::optional<Time> readTime()
    {
        m_timeTexts.clear();
        for (std::size_t i = 0; i < m_timeParts.size(); ++i) {
            if (!m_timeParts[i] && m_timeRequired) {
                throw BadRow("no field " + inQuotes(m_timeFields[i]));
            }
            if (!m_timeParts[i]) {
                return std::nullopt;
            }
            m_timeTexts.push_back(*m_timeParts[i]);
        }
        return m_times.readParts(m_timeTexts);
    }

    RowSink& m_sink;
    std::string m_inputName;
    bool m_inMessages;
    Layout m_layout;
    /// With no --value, each line may use "values" or "value".
    bool m_eitherValueName = false;
    std::string m_stationField;
    bool m_stationRequired = false;
    ColumnNames m_timeFields;
    bool m_timeRequired = false;
    ColumnNames m_dottedPaths;
    ObjectReader m_reader;
    TimeReader m_times;

    // Of the line being parsed.
    std::vector<float> m_readings;
    std::size_t m_valueFields = 0;
    bool m_sawArray = false;
    std::optional<std::string_view> m_station;
    std::vector<std::optional<std::string_view>> m_timeParts;
    std::vector<std::string_view> m_timeTexts;
};

} // namespace

std::unique_ptr<LineParser> openJsonLinesParser(const ParserSetup& setup)
{
    const std::string_view first = trimmed(setup.head.front());
    const bool fromItsStart = setup.medium == Medium::File || setup.medium == Medium::Pipe;
    if (fromItsStart && (first == "[" || first.starts_with("[{"))) {
        throw NotData("it is one JSON array; put one object on each line instead (jq -c '.[]' does that)");
    }
    const ColumnNames fields = FieldFinder(setup.head).names();
    if (fromItsStart && fields.empty() && first.starts_with('{')) {
        throw NotData("it starts like JSON but has no whole object on a line; put one object on each line");
    }
    return fields.empty() ? nullptr : std::make_unique<JsonLinesParser>(setup, fields);
}

} // namespace tidemark
