#pragma once

#include "engine/formats/records/json/json_parts.h"

namespace tidemark {

inline constexpr std::size_t maxJsonDepth = 128;

/// Cuts a text into JSON documents as its lines arrive, which simdjson cannot do. Each element of an outermost array of
/// objects is a document too, so such an array may be of any length. A comma before a closing bracket is dropped.
class JsonCutter {
public:
    using Take = std::function<void(JsonDocument)>;

    explicit JsonCutter(std::size_t mostBytes) : m_mostBytes(mostBytes) {}

    /// Receives a line, or a part of one. Throws InvalidJson, or BadRow for text between documents, and starts afresh.
    void feed(std::string_view text, std::size_t line, bool endsLine, const Take& take);
    void reset();

    /// Whether a document or an outermost array has begun and not ended.
    bool isOpen() const { return !m_brackets.empty() || m_inList; }
    bool isInList() const { return m_inList; }
    /// Whether an object could come next.
    bool acceptsObject() const { return !m_brackets.ends_with('{') || m_last == ':'; }
    std::size_t heldBytes() const { return m_text.size(); }

private:
    std::size_t skipString(std::string_view text, std::size_t at);
    void beginOrSkip(std::string_view rest, std::size_t line);
    void openBracket(std::string_view rest);
    void closeBracket(std::string_view rest);
    void keep(std::string_view text);
    [[noreturn]] void fail(const std::string& cause);

    std::size_t m_mostBytes;
    std::string m_text;
    std::size_t m_firstLine = 0;
    /// Those of the document that are open.
    std::string m_brackets;
    /// The last character outside strings that is no space.
    char m_last = '\0';
    bool m_inString = false;
    bool m_escaped = false;
    bool m_inList = false;
    bool m_anyInList = false;
    bool m_midLine = false;
};

enum class JsonExtent { OneDocument, More, Unfinished, Broken };

/// What a line amounts to by itself.
JsonExtent extentOfJson(std::string_view line);
/// Whether the line starts as a JSON array of objects or of arrays does.
bool startsLikeJsonList(std::string_view line);

} // namespace tidemark
