#include "engine/formats/records/json/json_error.h"

#include "engine/core/text.h"
#include "engine/formats/records/json/json_picker.h"

#include <algorithm>

namespace tidemark {
namespace {

std::string longQuote(std::string_view text)
{
    constexpr std::size_t pieceBytes = 50;
    constexpr std::size_t mostBytes = 400;
    std::string shown;
    for (std::size_t at = 0; at < std::min(text.size(), mostBytes); at += pieceBytes) {
        const std::string piece = inQuotes(text.substr(at, pieceBytes));
        shown += piece.substr(1, piece.size() - 2);
    }
    return '"' + shown + (text.size() > mostBytes ? "...\"" : "\"");
}

} // namespace

/// Such a document has a text under one of the usual names, and no number but a code or a time.
std::string quoteErrorMessage(std::string_view json)
{
    const std::string_view object = json.substr(std::min(json.find_first_not_of(" \t\r\n"), json.size()));
    const RecordSample sample = sampleJsonObjects({&object, 1});
    std::string message;
    bool hasReading = false;
    sample.pick(sample.fields, [&](std::span<const Picked> record) {
        for (std::size_t i = 0; i < record.size(); ++i) {
            const std::string& field = sample.fields[i];
            const bool inMessage = std::ranges::any_of(splitList(field, '.'), [](const std::string& part) {
                return isOneOfNames(part, {"error", "errors", "error_message", "error_description", "message", "msg",
                                           "reason", "detail", "note", "information"});
            });
            const bool isCode = isOneOfNames(
                lastPartOf(field), {"code", "cod", "status", "status_code", "error_code", "errno", "timestamp"});
            for (const std::string_view text : record[i].texts) {
                if (parseNumber(text)) {
                    hasReading = hasReading || !(inMessage || isCode);
                } else if (inMessage && text != "true" && text != "false" && text.size() > message.size()) {
                    message = text;
                }
            }
        }
    });
    return message.empty() || hasReading ? "" : longQuote(message);
}

} // namespace tidemark
