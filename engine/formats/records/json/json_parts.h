#pragma once

#include "engine/formats/records/json/json_picker.h"

#include <cstdint>

namespace tidemark {

/// The text of one JSON object or array, with the room after it that simdjson reads into.
class JsonDocument {
public:
    explicit JsonDocument(std::string text, std::size_t firstLine = 1);

    std::string_view text() const { return std::string_view(m_padded).substr(0, m_size); }
    /// The input's line that holds this byte of the text. It is fast for places that come in order.
    std::size_t lineOf(const char* place) const;

    /// Whether it is an element of an outermost array, and whether it follows another there.
    bool inList = false;
    bool followsInList = false;

private:
    std::size_t m_size;
    std::string m_padded;
    std::size_t m_firstLine;
    mutable std::size_t m_countedBytes = 0;
    mutable std::size_t m_countedLines = 0;
};

/// Invalid JSON, found at or soon after `place`.
class JsonFault : public InvalidJson {
public:
    JsonFault(std::string_view text, const char* at);

    const char* place;
};

/// Splits objects and arrays one level deep. The texts must lie in a JsonDocument, and the results point into it.
/// Both functions throw JsonFault.
class JsonParts {
public:
    struct Member {
        std::string name;
        /// The name as it is written, with its quotes and the colon.
        std::string_view key;
        std::string_view value;

        std::string_view quotedName() const { return key.substr(0, key.rfind('"') + 1); }
    };

    JsonParts();
    ~JsonParts();

    std::vector<Member> membersOf(std::string_view object);
    std::vector<std::string_view> elementsOf(std::string_view array, std::size_t most = SIZE_MAX);

private:
    struct Parser;

    std::unique_ptr<Parser> m_parser;
};

/// Continues the text of an object, which starts as "{" and then lacks only its closing brace.
void addMember(std::string& object, std::string_view key, std::string_view value);
/// The text of an array's first element or of an object's first name, without its quotes, and with any escapes.
std::string_view firstTextIn(std::string_view value);
/// Whether an object's first member is neither an object nor an array.
bool holdsSingleValues(std::string_view object);
/// The first character of an array's first element, or ']' if it is empty. Zero if the value is no array.
char firstInArray(std::string_view value);

} // namespace tidemark
