#include "engine/formats/records/json/json_picker.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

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
        if (line.find('\n') != std::string_view::npos) { // A number's token includes the space after it.
            std::ranges::replace(m_padded, '\n', ' ');
        }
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
            throw InvalidJson(fmt::format("not valid JSON: {}", error.what()));
        }
    }

private:
    json::parser m_parser;
    std::string m_padded;
};

/// The text of a value that is neither an array nor an object.
std::string_view textOf(json::value& value, std::string_view token)
{
    if (token.starts_with('"')) {
        return trimmed(value.get_string().value());
    }
    token = trimmed(token);
    return token == "null" ? std::string_view() : token;
}

class FieldFinder {
public:
    void addObject(std::string_view object)
    {
        m_reader.read(object, [this](std::string_view name, json::value& value) {
            add(m_top, name);
            descend(std::string(name), value, 1);
        });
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
    static constexpr std::size_t mostPositions = 8;
    static constexpr int deepest = 16;

    static void add(ColumnNames& names, std::string_view name)
    {
        if (names.size() < most && std::ranges::find(names, name) == names.end()) {
            names.emplace_back(name);
        }
    }

    void descend(const std::string& path, json::value& value, int depth)
    {
        if (depth == deepest || m_nested.size() == most || path.size() > most) {
            return;
        }
        const std::string_view token = value.raw_json_token();
        if (token.starts_with('{')) {
            for (json::field field : value.get_object()) {
                const std::string inner = fmt::format("{}.{}", path, field.unescaped_key().value());
                if (!field.value().raw_json_token().starts_with('{')) {
                    add(m_nested, inner);
                }
                descend(inner, field.value(), depth + 1);
            }
        } else if (token.starts_with('[')) {
            std::size_t position = 0;
            for (json::value element : value.get_array()) {
                if (element.raw_json_token().find_first_of("[{") == 0) {
                    descend(path + ".*", element, depth + 1);
                } else if (path.ends_with(".*")) {
                    add(m_nested, fmt::format("{}.{}", path, position));
                }
                if (++position == mostPositions) {
                    break;
                }
            }
        }
    }

    ObjectReader m_reader;
    ColumnNames m_top;
    ColumnNames m_nested;
};

} // namespace

/// Follows all paths through an object at once, since simdjson can read the object only once.
class JsonPicker::Walk {
public:
    explicit Walk(ColumnNames paths)
        : picked(paths.size()), m_paths(std::move(paths)), m_anyPattern(std::ranges::any_of(m_paths, isPattern))
    {
        for (std::size_t path = 0; path < m_paths.size(); ++path) {
            m_cursors.push_back({path, m_paths[path], isPattern(m_paths[path])});
        }
    }

    void read(std::string_view object)
    {
        for (std::size_t path = 0; path < m_paths.size(); ++path) {
            picked[path].hits = 0;
            picked[path].many = m_cursors[path].patterned;
            picked[path].obstacle = {};
            picked[path].texts.clear();
            picked[path].literal = true;
        }
        others.clear();
        skipsNested = false;
        m_arraysEntered = 0;
        m_cursors.resize(m_paths.size());
        m_reader.read(object, [this](std::string_view name, json::value& value) {
            if (!takePlain(name, value) && !enter(0, name, value, false)) {
                others.push_back(name);
            }
        });
    }

    std::vector<Picked> picked;
    std::vector<std::string_view> others;
    bool skipsNested = false;

private:
    struct Cursor {
        std::size_t path = 0;
        /// The part of the path that is still to be followed.
        std::string_view rest;
        bool patterned = false;
        /// Whether the path has ended at an array's element, which must then be a single value.
        bool inElement = false;
    };

    /// The rest of the path after this field's name, which may itself have dots.
    static std::optional<std::string_view> after(const Cursor& cursor, std::string_view name)
    {
        std::size_t end = name.size();
        if (!cursor.rest.starts_with(name) || (end < cursor.rest.size() && cursor.rest[end] != '.')) {
            if (!cursor.patterned) {
                return std::nullopt;
            }
            end = std::min(cursor.rest.find('.'), cursor.rest.size());
            const std::string_view segment = cursor.rest.substr(0, end);
            if (segment != "*" &&
                (!isPattern(segment) || fnmatch(std::string(segment).c_str(), std::string(name).c_str(), 0) != 0)) {
                return std::nullopt;
            }
        }
        return cursor.rest.substr(std::min(end + 1, cursor.rest.size()));
    }

    /// A fast path for the usual case: a single value in an outermost field.
    bool takePlain(std::string_view name, json::value& value)
    {
        const std::string_view token = value.raw_json_token();
        if (m_anyPattern || token.starts_with('[') || token.starts_with('{')) {
            return false;
        }
        const std::string_view* text = nullptr;
        for (std::size_t path = 0; path < m_paths.size(); ++path) {
            const std::string& wanted = m_paths[path];
            if (wanted == name) {
                ++picked[path].hits;
                picked[path].literal = picked[path].literal && !token.starts_with('"');
                text =
                    &picked[path].texts.emplace_back(text != nullptr ? std::string_view(*text) : textOf(value, token));
            }
        }
        if (text == nullptr) {
            others.push_back(name);
        }
        return true;
    }

    /// Moves the cursors from index `first` on into a field or an element. Returns false if none of them leads there.
    bool enter(std::size_t first, std::string_view name, json::value& value, bool isElement)
    {
        const std::size_t end = m_cursors.size();
        for (std::size_t i = first; i < end; ++i) {
            const Cursor cursor = m_cursors[i];
            if (cursor.rest.empty() && isElement && !cursor.inElement) {
                m_cursors.push_back({cursor.path, {}, false, true});
            } else if (const auto rest = cursor.rest.empty() ? std::nullopt : after(cursor, name)) {
                picked[cursor.path].hits += rest->empty() ? 1 : 0;
                m_cursors.push_back({cursor.path, *rest, cursor.patterned, isElement && cursor.rest == "*"});
            }
        }
        const bool any = m_cursors.size() > end;
        if (any) {
            visit(end, value);
            m_cursors.resize(end);
        }
        return any;
    }

    void visit(std::size_t first, json::value& value)
    {
        const std::string_view token = value.raw_json_token();
        const bool isArray = token.starts_with('[');
        const bool isObject = token.starts_with('{');
        const std::string_view text = isArray || isObject ? std::string_view() : textOf(value, token);
        for (const Cursor& cursor : std::span(m_cursors).subspan(first)) {
            Picked& into = picked[cursor.path];
            if (!cursor.rest.empty()) {
                continue;
            }
            if (isObject || (isArray && cursor.inElement)) {
                into.obstacle = isObject ? "an object" : "an array";
            } else if (isArray) {
                into.many = true;
            } else {
                into.texts.push_back(text);
                into.literal = into.literal && !token.starts_with('"');
            }
        }
        if (isObject) {
            for (json::field field : value.get_object()) {
                const std::string_view name = field.unescaped_key();
                if (!enter(first, name, field.value(), false) && m_arraysEntered == 0) {
                    skipsNested = true;
                }
            }
        } else if (isArray) {
            ++m_arraysEntered;
            visitArray(first, value);
            --m_arraysEntered;
        }
    }

    void visitArray(std::size_t first, json::value& value)
    {
        if (const Cursor only = m_cursors.back(); m_cursors.size() == first + 1 && only.rest.empty()) {
            takeElements(value, picked[only.path]);
            return;
        }
        std::size_t position = 0;
        for (json::value element : value.get_array()) {
            std::array<char, 20> digits{};
            enter(first, {digits.data(), std::to_chars(digits.begin(), digits.end(), position++).ptr}, element, true);
        }
        for (const Cursor& cursor : std::span(m_cursors).subspan(first)) {
            picked[cursor.path].hits += position == 0 && cursor.rest.starts_with('*') ? 1 : 0;
        }
    }

    /// A fast path for an array of single values at the end of one path.
    static void takeElements(json::value& array, Picked& into)
    {
        for (json::value element : array.get_array()) {
            const std::string_view token = element.raw_json_token();
            if (!token.empty() && token.front() >= '-' && token.front() <= '9') {
                into.texts.push_back(token);
            } else if (token.starts_with('[') || token.starts_with('{')) {
                into.obstacle = token.starts_with('{') ? "an object" : "an array";
            } else {
                into.texts.push_back(textOf(element, token));
                into.literal = into.literal && !token.starts_with('"');
            }
        }
    }

    ColumnNames m_paths;
    bool m_anyPattern;
    ObjectReader m_reader;
    /// A stack: one cursor for each path, followed by the cursors of each level that has been entered.
    std::vector<Cursor> m_cursors;
    int m_arraysEntered = 0;
};

JsonPicker::JsonPicker(ColumnNames paths) : m_walk(std::make_unique<Walk>(std::move(paths))) {}
JsonPicker::~JsonPicker() = default;

std::size_t JsonPicker::pathCount() const
{
    return m_walk->picked.size();
}

void JsonPicker::setPaths(ColumnNames paths)
{
    m_walk = std::make_unique<Walk>(std::move(paths));
}

std::span<const Picked> JsonPicker::read(std::string_view object)
{
    m_walk->read(object);
    return m_walk->picked;
}

std::span<const std::string_view> JsonPicker::otherFields() const
{
    return m_walk->others;
}

bool JsonPicker::hasSkippedFields() const
{
    return !m_walk->others.empty() || m_walk->skipsNested;
}

ColumnNames findJsonFields(std::span<const std::string_view> objects)
{
    FieldFinder finder;
    for (const std::string_view object : objects) {
        try {
            finder.addObject(object);
        } catch (const BadRow&) {
            continue; // It is reported when the line is parsed.
        }
    }
    return finder.names();
}

RecordSample sampleJsonObjects(std::span<const std::string_view> objects)
{
    const auto pick = [objects](const ColumnNames& paths, const RecordSample::Visit& visit) {
        JsonPicker picker(paths);
        for (const std::string_view object : objects) {
            try {
                visit(picker.read(object));
            } catch (const BadRow&) {
                continue;
            }
        }
    };
    return {"JSON lines", findJsonFields(objects), pick};
}

} // namespace tidemark
