// One JSON object a line: {"station":"b2","time":"2026-01-01T00:00:00Z","values":[2.5,2.7]}

#include "engine/formats/records/json/json_lines_parser.h"

#include "engine/core/text.h"
#include "engine/formats/records/json/json_cutter.h"
#include "engine/formats/records/json/json_document_parser.h"
#include "engine/formats/records/json/json_list_choice.h"
#include "engine/formats/records/record_reader.h"
#include "engine/formats/whole_input.h"

#include <algorithm>

namespace tidemark {
namespace {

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

class JsonLinesParser final : public LineParser {
public:
    JsonLinesParser(const ParserSetup& setup, const RecordSample& sample)
        : m_rows(createRecordReader(setup, sample)), m_picker(m_rows->paths())
    {
    }

    const Layout& layout() const override { return m_rows->layout(); }
    void finish() override { m_rows->finish(); }

    void parse(std::string_view text, std::size_t number) override
    {
        const StampedLine line(text);
        if (line.object.empty()) {
            return;
        }
        while (!read(line, number)) {
        }
    }

private:
    bool read(const StampedLine& line, std::size_t number)
    {
        if (m_picker.pathCount() < m_rows->paths().size()) {
            m_picker.setPaths(m_rows->paths());
        }
        const std::span<const Picked> picked = m_picker.read(line.object);
        m_rows->refuseNewFields(m_picker.otherFields());
        const bool mayHaveNew = m_rows->seeksFields() && m_picker.hasSkippedFields();
        const ColumnNames fields = mayHaveNew ? findJsonFields({&line.object, 1}) : ColumnNames();
        return m_rows->read({picked, line.object, number,
                             line.stamp.empty() ? std::nullopt : std::optional(m_stamps.read(line.stamp)), fields});
    }

    std::unique_ptr<RecordReader> m_rows;
    JsonPicker m_picker;
    TimeReader m_stamps;
};

/// Whether the JSON that starts with these lines is laid out otherwise than one object a line. A first line that is
/// only broken does not show that.
bool isLaidOutFreely(std::span<const std::string_view> lines)
{
    const std::string_view first = trimmed(lines.front());
    const auto next =
        std::ranges::find_if(lines.subspan(1), [](std::string_view line) { return !trimmed(line).empty(); });
    if (first == "{" || first == "[") {
        return next == lines.end() || trimmed(*next).find_first_of(first == "{" ? "\"}" : "\"{[]-0123456789") == 0;
    }
    if (startsLikeJsonList(first)) {
        return true;
    }
    if (!startsLikeJson(first)) {
        return false;
    }
    if (const JsonExtent extent = extentOfJson(first); extent != JsonExtent::Unfinished) {
        return extent == JsonExtent::More;
    }
    return first.ends_with('[') || first.ends_with('{') ||
           (next != lines.end() && extentOfJson(*next) != JsonExtent::OneDocument);
}

/// Comments may come before the JSON. A link may have been joined anywhere, so its JSON starts at the first line that
/// starts with a bracket.
bool holdsDocuments(const ParserSetup& setup)
{
    const auto start = std::ranges::find_if(setup.head, [&](std::string_view line) {
        if (setup.medium == Medium::Link) {
            return line.starts_with('{') || (line.starts_with('[') && startsLikeJsonList(line));
        }
        return !trimmed(line).empty() && !line.starts_with('#') && !line.starts_with("//");
    });
    return start != setup.head.end() && isLaidOutFreely({start, setup.head.end()});
}

/// Lines that are not valid or not whole give no document, unless there is only one line. Then that is refused.
std::vector<JsonDocument> documentsIn(const ParserSetup& setup, std::span<const std::string_view> lines)
{
    std::vector<JsonDocument> documents;
    for (const std::string_view line : lines) {
        if (!startsLikeJson(line) && !startsLikeJsonList(line)) {
            continue;
        }
        std::string cause;
        try {
            JsonCutter cutter(SIZE_MAX);
            cutter.feed(line, 1, true, [&](JsonDocument document) { documents.push_back(std::move(document)); });
            constexpr std::size_t shown = 40;
            cause = cutter.isOpen() ? "the JSON is cut short after " +
                                          inQuotes(line.substr(line.size() - std::min(line.size(), shown)))
                                    : "";
        } catch (const BadRow& bad) {
            cause = bad.what();
        }
        if (!cause.empty() && setup.head.size() == 1) {
            throw NotData("line 1: " + cause);
        }
    }
    return documents;
}

JsonList listIn(std::span<const JsonDocument> documents, const ColumnChoice& choice)
{
    try {
        return chooseJsonList(documents, choice);
    } catch (const JsonFault& fault) {
        throw NotData(std::string("line 1: ") + fault.what());
    }
}

/// As mosquitto_sub -v and devices' consoles write it: words and a space, then an object.
bool hasTextBeforeJson(std::string_view line)
{
    const std::size_t space = line.find(" {\"");
    return space != std::string_view::npos && space < line.find_first_of(",;|\t\"{") && trimmed(line).ends_with('}');
}

/// A message is whole, so its records can be found at once.
std::unique_ptr<LineParser> openForMessage(const ParserSetup& setup)
{
    constexpr std::size_t mostSampled = 50;
    const std::vector<JsonDocument> all = documentsIn(setup, setup.head);
    const auto documents = std::span(all).first(std::min(all.size(), mostSampled));
    return all.empty() ? nullptr : createJsonDocumentParser(setup, documents, listIn(documents, setup.choice));
}

/// Null if each object is a record. Otherwise each line is a document that holds its records in a list.
std::unique_ptr<LineParser> openForLists(const ParserSetup& setup, std::span<const std::string_view> objects)
{
    const std::vector<JsonDocument> documents = documentsIn(setup, objects);
    const JsonList list = listIn(documents, setup.choice);
    return list.kind == JsonList::Kind::Whole ? nullptr : createJsonDocumentParser(setup, documents, list);
}

} // namespace

bool startsLikeJson(std::string_view line)
{
    line = trimmed(line);
    return line.starts_with('{') && trimmed(line.substr(1)).starts_with('"') && !line.starts_with("{\"\"");
}

std::unique_ptr<LineParser> openJsonParser(const ParserSetup& setup)
{
    if (holdsDocuments(setup)) {
        return setup.medium == Medium::Messages ? openForMessage(setup) : createJsonDocumentParser(setup);
    }
    const auto isArray = [](std::string_view line) {
        return trimmed(line).empty() || (line.starts_with('[') && trimmed(line).ends_with(']'));
    };
    if (setup.medium == Medium::File && std::ranges::all_of(setup.head, isArray)) {
        throw NotData("its lines are JSON arrays; make each an object (jq -c '{values: .}' does that)");
    }
    std::vector<std::string_view> objects;
    bool stamped = false;
    for (const std::string_view text : setup.head) {
        const StampedLine line(text);
        stamped = stamped || !line.stamp.empty();
        if (line.object.starts_with('{')) {
            objects.push_back(line.object);
        }
    }
    if (setup.medium == Medium::File && objects.empty() && !choosesByNumber(setup.choice) &&
        2 * std::ranges::count_if(setup.head, hasTextBeforeJson) > std::ssize(setup.head)) {
        throw NotData(R"(its lines have text before their JSON; if that names the station, as a topic does, pipe them )"
                      R"(through sed -E 's/^([^{]*) [{]/{"station":"\1",/', and otherwise through sed 's/^[^{]*//')");
    }
    if (std::unique_ptr<LineParser> parser = stamped || objects.empty() ? nullptr : openForLists(setup, objects)) {
        return parser;
    }
    const auto kept = setup.choice.variables.empty() ? nullptr : std::make_shared<const KeptLines>(objects);
    RecordSample sample = sampleJsonObjects(kept ? kept->views : objects);
    sample.owner = kept;
    sample.stamped = stamped;
    const std::string_view first = trimmed(setup.head.front());
    const bool fromItsStart = isWholeInput(setup.medium);
    if (fromItsStart && sample.fields.empty() && first.starts_with('{')) {
        throw NotData("line 1: it starts like JSON, but " + inQuotes(first) + " is no valid object with a field");
    }
    if (sample.fields.empty()) {
        return nullptr;
    }
    if (setup.choice.wide) {
        throw ColumnError("--wide is for tables, and this is JSON lines", sample.fields);
    }
    return std::make_unique<JsonLinesParser>(setup, sample);
}

} // namespace tidemark
