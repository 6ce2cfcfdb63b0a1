#include "engine/formats/records/json/json_cutter.h"

#include "engine/core/text.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {

void JsonCutter::feed(std::string_view text, std::size_t line, bool endsLine, const Take& take)
{
    if (!std::exchange(m_midLine, !endsLine)) { // Indentation can be most of a document.
        text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    }
    std::size_t kept = 0;
    for (std::size_t at = skipString(text, 0); at < text.size(); at = skipString(text, at + 1)) {
        const char c = text[at];
        if (c == ' ' || c == '\t') {
            continue;
        }
        if (m_brackets == "[" && m_last == '[' && c == '{' && !m_inList) {
            reset();
            m_inList = true;
        }
        if (m_brackets.empty()) {
            kept = at;
            beginOrSkip(text.substr(at), line);
        } else if (c == '"') {
            m_inString = true;
        } else if (c == '{' || c == '[') {
            openBracket(text.substr(at));
        } else if (c == '}' || c == ']') {
            keep(text.substr(kept, at - kept));
            kept = at + 1;
            closeBracket(text.substr(at));
            if (m_brackets.empty()) {
                JsonDocument document(std::exchange(m_text, {}), m_firstLine);
                document.inList = m_inList;
                document.followsInList = std::exchange(m_anyInList, m_inList);
                take(std::move(document));
            }
        }
        m_last = c;
    }
    if (endsLine && m_inString) {
        fail("not valid JSON: the line ends inside a string");
    }
    if (!m_brackets.empty()) {
        keep(text.substr(kept));
        keep(endsLine ? "\n" : "");
    }
}

/// The position of the first character from `at` on that is not part of a string.
std::size_t JsonCutter::skipString(std::string_view text, std::size_t at)
{
    for (; m_inString && at < text.size(); ++at) {
        m_inString = m_escaped || text[at] != '"';
        m_escaped = !m_escaped && text[at] == '\\';
    }
    return at;
}

void JsonCutter::beginOrSkip(std::string_view rest, std::size_t line)
{
    const char c = rest.front();
    if (c == '{' || c == '[') {
        m_brackets = c;
        m_firstLine = line;
    } else if (c == ']' && m_inList) {
        reset();
    } else if (c != ',' && m_inList) {
        fail(fmt::format("not valid JSON for a list of records: {} stands where an object belongs", inQuotes(rest)));
    } else if (c != ',') {
        throw BadRow(inQuotes(rest) + " is not a JSON object");
    }
}

void JsonCutter::openBracket(std::string_view rest)
{
    if (!acceptsObject()) {
        fail(fmt::format("not valid JSON: {} stands where a field's name belongs", inQuotes(rest)));
    }
    if (m_brackets.size() == maxJsonDepth) {
        fail(fmt::format("the JSON is nested deeper than the limit of {} levels", maxJsonDepth));
    }
    m_brackets += rest.front();
}

void JsonCutter::closeBracket(std::string_view rest)
{
    if (rest.front() != (m_brackets.back() == '{' ? '}' : ']')) {
        fail(fmt::format("not valid JSON: {} does not close the last {}", inQuotes(rest), m_brackets.back()));
    }
    if (m_last == ',') {
        m_text[m_text.rfind(',')] = ' ';
    }
    m_text += rest.front();
    m_brackets.pop_back();
}

void JsonCutter::keep(std::string_view text)
{
    if (m_text.size() + text.size() > m_mostBytes) {
        fail(fmt::format("the JSON document is longer than the limit of {} MiB; an outermost array of records, or JSON "
                         "lines, may be of any length",
                         m_mostBytes >> 20));
    }
    m_text += text;
}

void JsonCutter::reset()
{
    m_text.clear();
    m_text.shrink_to_fit();
    m_brackets.clear();
    m_inString = m_escaped = m_inList = m_anyInList = false;
}

void JsonCutter::fail(const std::string& cause)
{
    reset();
    throw InvalidJson(cause);
}

JsonExtent extentOfJson(std::string_view line)
{
    JsonCutter cutter(SIZE_MAX);
    std::size_t documents = 0;
    try {
        cutter.feed(line, 1, true, [&](const JsonDocument& document) { documents += document.followsInList ? 0 : 1; });
    } catch (const BadRow&) {
        return JsonExtent::Broken;
    }
    if (cutter.isOpen()) {
        return JsonExtent::Unfinished;
    }
    return documents == 1 && !trimmed(line).ends_with(',') ? JsonExtent::OneDocument : JsonExtent::More;
}

bool startsLikeJsonList(std::string_view line)
{
    line = trimmed(line);
    if (!line.starts_with('[')) {
        return false;
    }
    line = trimmed(line.substr(1));
    if (line.empty() || line == "]") {
        return true;
    }
    const std::string_view inner = trimmed(line.substr(1));
    const std::string_view starts = line.front() == '{' ? "\"}" : "\"-0123456789[]{";
    return (line.front() == '{' || line.front() == '[') && (inner.empty() || inner.find_first_of(starts) == 0);
}

} // namespace tidemark
