#include "engine/formats/records/json/json_parts.h"

#include "engine/core/text.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

constexpr std::string_view jsonSpace = " \t\r\n";

/// The value that starts at `first`, given where the next value or the closing bracket is.
std::string_view valueBetween(const char* first, const char* next)
{
    const std::string_view text(first, next);
    return text.substr(0, text.find_last_not_of(" \t\r\n,") + 1);
}

const char* startOf(simdjson::ondemand::value& value, std::string_view within)
{
    const char* const start = value.raw_json_token().data();
    if (std::string_view(",:]}").find(*start) != std::string_view::npos) {
        throw JsonFault(within, start);
    }
    return start;
}

} // namespace

JsonDocument::JsonDocument(std::string text, std::size_t firstLine)
    : m_size(text.size()), m_padded(std::move(text)), m_firstLine(firstLine)
{
    m_padded.append(simdjson::SIMDJSON_PADDING, ' ');
}

std::size_t JsonDocument::lineOf(const char* place) const
{
    const auto bytes = static_cast<std::size_t>(place - m_padded.data());
    if (bytes < m_countedBytes) {
        m_countedBytes = m_countedLines = 0;
    }
    m_countedLines += std::count(m_padded.data() + std::exchange(m_countedBytes, bytes), place, '\n');
    return m_firstLine + m_countedLines;
}

JsonFault::JsonFault(std::string_view text, const char* at)
    : InvalidJson("not valid JSON, in or after " + inQuotes({at, text.data() + text.size()})), place(at)
{
}

struct JsonParts::Parser : simdjson::ondemand::parser {
    simdjson::ondemand::document open(std::string_view text)
    {
        // NOLINTNEXTLINE(modernize-return-braced-init-list): the conversion is what throws for an error.
        return iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
    }
};

JsonParts::JsonParts() : m_parser(std::make_unique<Parser>()) {}
JsonParts::~JsonParts() = default;

std::vector<JsonParts::Member> JsonParts::membersOf(std::string_view object)
{
    std::vector<Member> members;
    const char* last = object.data();
    const auto endLast = [&](const char* next) {
        if (!members.empty()) {
            members.back().value = valueBetween(last, next);
        }
    };
    try {
        simdjson::ondemand::document document = m_parser->open(object);
        for (simdjson::ondemand::field field : document.get_object()) {
            const char* const key = field.key().raw() - 1;
            endLast(key);
            const std::string_view name = field.unescaped_key();
            last = startOf(field.value(), object);
            members.push_back({std::string(name), {key, last}, {}});
        }
    } catch (const simdjson::simdjson_error&) {
        throw JsonFault(object, last);
    }
    endLast(std::max(last, &object.back()));
    return members;
}

std::vector<std::string_view> JsonParts::elementsOf(std::string_view array, std::size_t most)
{
    std::vector<std::string_view> elements;
    const char* last = nullptr;
    try {
        simdjson::ondemand::document document = m_parser->open(array);
        for (simdjson::ondemand::value element : document.get_array()) {
            const char* const start = startOf(element, array);
            if (last != nullptr) {
                elements.push_back(valueBetween(last, start));
            }
            if (elements.size() == most) {
                return elements;
            }
            last = start;
        }
    } catch (const simdjson::simdjson_error&) {
        throw JsonFault(array, last != nullptr ? last : array.data());
    }
    if (last != nullptr) {
        elements.push_back(valueBetween(last, std::max(last, &array.back())));
    }
    return elements;
}

void addMember(std::string& object, std::string_view key, std::string_view value)
{
    object.append(object.size() > 1 ? "," : "").append(key).append(value);
}

std::string_view firstTextIn(std::string_view value)
{
    value.remove_prefix(std::min(value.find_first_not_of(jsonSpace, 1), value.size()));
    return value.starts_with('"') ? value.substr(1, value.find('"', 1) - 1)
                                  : value.substr(0, value.find_first_of(",]} \t\r\n"));
}

bool holdsSingleValues(std::string_view object)
{
    const std::string_view rest(firstTextIn(object).end(), object.end());
    const std::size_t first = rest.find_first_not_of(": \t\r\n", 1);
    return first != std::string_view::npos && rest[first] != '{' && rest[first] != '[';
}

char firstInArray(std::string_view value)
{
    const std::size_t first = value.starts_with('[') ? value.find_first_not_of(jsonSpace, 1) : std::string_view::npos;
    return first == std::string_view::npos ? '\0' : value[first];
}

} // namespace tidemark
