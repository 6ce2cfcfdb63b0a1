// JSON as web APIs give it: {"data":[{"t":"2026-01-01T00:00Z","v":2.5},...]}

#include "engine/formats/records/json/json_document_parser.h"

#include "engine/core/text.h"
#include "engine/formats/records/json/json_cutter.h"
#include "engine/formats/records/json/json_list_choice.h"
#include "engine/formats/records/json/json_list_sample.h"
#include "engine/formats/records/record_reader.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/formats/whole_input.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {
namespace {

/// Reads the records of one document after another.
class JsonListReader {
public:
    using Skip = std::function<void(std::size_t line, const std::string& cause)>;

    JsonListReader(const ParserSetup& setup, const std::shared_ptr<const JsonListSample>& sample)
        : m_list(sample->list()), m_walker(m_list), m_rows(openRows(setup, sample)), m_picker(bindPaths(*sample)),
          m_sample(setup.choice.variables.empty() ? nullptr : sample)
    {
        const RecordRoles& roles = m_rows->roles();
        const bool namesItsStation = !roles.station.empty() && !sample->bind(roles.station).front().level;
        m_checksSeries =
            m_list.kind != JsonList::Kind::Whole && !roles.oneStation && !(namesItsStation && roles.time.empty());
        if (!m_sample) {
            m_walker.keepOnly(m_rows->paths(), m_picker.outerLevels());
        }
    }

    const Layout& layout() const { return m_rows->layout(); }
    void finish() { m_rows->finish(); }

    /// Keeps `line` at the record that is being read, and counts the `good` ones. Throws InvalidJson, and BadRow if the
    /// document lacks the list.
    void read(const JsonDocument& document, std::size_t& line, std::size_t& good, const Skip& skip)
    {
        const auto repeats = [](const std::optional<std::string>& step) {
            return !step || *step == JsonList::eachMember;
        };
        const bool inSeries = m_checksSeries && (document.inList || std::ranges::any_of(m_list.steps, repeats));
        std::size_t lists = 0;
        m_number = document.followsInList ? m_number : 0;
        const auto startList = [&](const JsonListWalker::Surroundings& surroundings) {
            if (inSeries) {
                m_rows->startSeries(lists == 0 && !document.followsInList);
            } else {
                m_rows->endSeries();
            }
            ++lists;
            m_picker.enter(surroundings);
            if (m_sample) {
                m_surroundings = surroundings;
            }
            return true;
        };
        const auto readRecord = [&](std::string_view record, const char* place, std::string_view fault) {
            line = document.lineOf(place);
            ++m_number;
            try {
                readOne(record, line, fault);
                ++good;
            } catch (const InvalidJson& invalid) {
                throw InvalidJson(fmt::format("record {}, {}, is {}", m_number, inQuotes(record), invalid.what()));
            } catch (const BadRow& bad) {
                const bool alone = m_list.kind == JsonList::Kind::Whole && !document.inList;
                skip(line, alone ? bad.what() : fmt::format("record {}: {}", m_number, bad.what()));
            }
        };
        m_walker.walk(document, {startList, readRecord});
        if (lists == 0) {
            throw BadRow(fmt::format("{} has no records under {}", inQuotes(document.text()),
                                     inQuotes(nameOfSteps(m_list.steps))));
        }
    }

private:
    static std::unique_ptr<RecordReader> openRows(const ParserSetup& setup,
                                                  const std::shared_ptr<const JsonListSample>& sample)
    {
        RecordSample records = sample->withSurroundings();
        records.owner = sample;
        return createRecordReader(
            {{}, setup.inputName, sample->fromRecord(setup.choice), setup.sink, setup.medium, setup.watch}, records);
    }

    /// Readings are looked up in the record, whatever the surroundings have.
    std::vector<JsonListSample::Binding> bindPaths(const JsonListSample& sample) const
    {
        std::vector<JsonListSample::Binding> bindings = sample.bind(m_rows->paths());
        for (std::size_t path = 0; path < bindings.size(); ++path) {
            if (m_rows->holdsReadings(path)) {
                bindings[path] = {std::nullopt, m_rows->paths()[path]};
            }
        }
        return bindings;
    }

    void readOne(std::string_view record, std::size_t line, std::string_view fault)
    {
        if (!fault.empty()) {
            throw BadRow(std::string(fault));
        }
        while (!pickAndRead(record, line)) {
        }
    }

    bool pickAndRead(std::string_view record, std::size_t line)
    {
        if (m_picker.pathCount() < m_rows->paths().size()) {
            m_picker = JsonListPicker(bindPaths(*m_sample));
            m_picker.enter(m_surroundings);
        }
        const std::span<const Picked> picked = m_picker.read(record);
        if (m_number == 1) {
            m_rows->refuseNewFields(m_picker.otherFields());
        }
        const bool mayHaveNew = m_rows->seeksFields() && m_picker.hasSkippedFields();
        const ColumnNames fields = mayHaveNew ? findJsonFields({&record, 1}) : ColumnNames();
        return m_rows->read({picked, record, line, std::nullopt, fields});
    }

    JsonList m_list;
    JsonListWalker m_walker;
    std::unique_ptr<RecordReader> m_rows;
    JsonListPicker m_picker;
    /// These two are kept only with --variables, for the paths that new variables add.
    std::shared_ptr<const JsonListSample> m_sample;
    JsonListWalker::Surroundings m_surroundings;
    bool m_checksSeries = false;
    std::size_t m_number = 0;
};

class JsonDocumentParser final : public LineParser {
public:
    explicit JsonDocumentParser(const ParserSetup& setup)
        : m_setup{{}, setup.inputName, setup.choice, setup.sink, setup.medium, setup.watch},
          m_cutter(isFatal() ? maxJsonDocumentBytes : maxLineBytes)
    {
        m_unsettled.format = "JSON";
    }

    void settleOn(std::span<const JsonDocument> documents, const JsonList& list)
    {
        const auto sample = std::make_shared<const JsonListSample>(documents, list);
        const bool isPack = list.kind == JsonList::Kind::Objects ||
                            (list.kind == JsonList::Kind::Whole && !documents.empty() && documents.front().inList);
        if (isPack && !sample->own().senml && looksLikeSenml(sample->withSurroundings())) {
            const auto senml = m_setup.medium == Medium::File ? JsonList::Senml::Stored : JsonList::Senml::Live;
            settleOn(documents, {list.kind, list.steps, senml});
            return;
        }
        if (sample->own().fields.empty()) {
            throw NotData(
                "its JSON has no records; a list of bare values needs a name (jq -c '{values: .}' gives it one)");
        }
        if (m_setup.choice.wide) {
            throw ColumnError("--wide is for tables, and this is JSON", sample->own().fields);
        }
        m_reader.emplace(m_setup, sample);
    }

    const Layout& layout() const override { return m_reader ? m_reader->layout() : m_unsettled; }
    bool spansLines() const override { return true; }
    std::size_t heldBytes() const override { return m_cutter.heldBytes() + m_heldBytes; }
    void parsePart(std::string_view part, std::size_t number) override { feed(part, number, false); }

    void parse(std::string_view line, std::size_t number) override
    {
        if (m_setup.medium == Medium::Messages) {
            readMessage(line, number);
            return;
        }
        if (m_setup.medium == Medium::Link) {
            regainStep(line, number);
        }
        feed(line, number, true);
        if (m_setup.medium == Medium::Link || (m_setup.medium == Medium::Pipe && !m_cutter.isInList())) {
            settle(m_setup.medium == Medium::Link);
        }
    }

    void finish() override
    {
        const bool cut = m_cutter.isOpen();
        m_cutter.reset();
        if (cut && (m_setup.medium == Medium::File || (isFatal() && m_held.empty() && !m_reader))) {
            refuse(m_line, cutShort);
        }
        settle(true);
        if (cut) {
            m_setup.sink.badRow(m_line, cutShort);
        }
        if (m_reader) {
            m_reader->finish();
        } else if (isFatal()) {
            throw NotData("its JSON has no records");
        }
    }

private:
    static constexpr const char* cutShort = "the JSON is cut short here";

    bool isFatal() const { return isWholeInput(m_setup.medium); }

    /// The rest of an invalid document cannot be trusted, so a file or a pipe ends there.
    void refuse(std::size_t line, const std::string& cause)
    {
        if (!isFatal()) {
            skip(line, cause);
        } else if (m_goodRecords == 0) {
            throw NotData(fmt::format("line {}: {}", line, cause));
        } else {
            throw InputError(fmt::format("line {}: {}", line, cause));
        }
    }

    void skip(std::size_t line, const std::string& cause)
    {
        if (m_setup.medium == Medium::Messages) {
            m_causes.push_back(cause);
        } else {
            m_setup.sink.badRow(line, cause);
        }
    }

    /// A link may be joined or cut inside a document. Only a bracket at the very start of a line begins the next.
    void regainStep(std::string_view line, std::size_t number)
    {
        const bool begins = line.find_first_of("{[") == 0;
        if (begins && m_cutter.isOpen() && !m_cutter.acceptsObject()) {
            m_cutter.reset();
            skip(number - 1, cutShort);
        }
        if (!begins && !m_cutter.isOpen() && !trimmed(line).empty()) {
            throw BadRow(inQuotes(line) + " is not a JSON object");
        }
    }

    /// Throws BadRow if no record is good, so that the message may get a new parser.
    void readMessage(std::string_view text, std::size_t number)
    {
        m_causes.clear();
        m_goodRecords = 0;
        feed(text, number, true);
        if (m_cutter.isOpen()) {
            m_cutter.reset();
            skip(number, cutShort);
        }
        settle(true);
        if (m_goodRecords == 0 && !m_causes.empty()) {
            throw BadRow(m_causes.front());
        }
        for (const std::string& cause : m_causes) {
            m_setup.sink.badRow(number, cause);
        }
    }

    void feed(std::string_view text, std::size_t number, bool endsLine)
    {
        m_line = number;
        try {
            m_cutter.feed(text, number, endsLine, [this](JsonDocument document) { take(std::move(document)); });
        } catch (const InvalidJson& invalid) {
            refuse(number, invalid.what());
        } catch (const BadRow& bad) {
            skip(number, bad.what());
        }
    }

    void take(JsonDocument document)
    {
        constexpr std::size_t mostHeld = 50;
        constexpr std::size_t mostHeldBytes = std::size_t{1} << 20;
        if (m_reader) {
            read(document);
            return;
        }
        m_heldBytes += document.text().size();
        m_held.push_back(std::move(document));
        if (m_held.size() >= mostHeld || m_heldBytes > mostHeldBytes) {
            settle(true);
        }
    }

    /// Finds the records in the documents that are held, and reads those. If that fails and this is not their last
    /// chance, they are held on.
    void settle(bool lastChance)
    {
        if (m_held.empty()) {
            return;
        }
        try {
            settleOn(m_held, chooseJsonList(m_held, m_setup.choice));
        } catch (const JsonFault& fault) {
            refuse(m_held.front().lineOf(fault.place), fault.what());
        } catch (const InputError& error) {
            if (!lastChance) {
                return;
            }
            if (isFatal()) {
                throw;
            }
            const auto* const columns = dynamic_cast<const ColumnError*>(&error);
            m_unsettled.columns = columns != nullptr ? columns->columns() : ColumnNames();
            skip(m_line, error.what());
        }
        m_heldBytes = 0;
        for (const JsonDocument& document : std::exchange(m_held, {})) {
            if (m_reader) {
                read(document);
            }
        }
    }

    void read(const JsonDocument& document)
    {
        std::size_t line = document.lineOf(document.text().begin());
        try {
            m_reader->read(document, line, m_goodRecords,
                           [this](std::size_t at, const std::string& cause) { skip(at, cause); });
        } catch (const JsonFault& fault) {
            refuse(document.lineOf(fault.place), fault.what());
        } catch (const InvalidJson& invalid) {
            refuse(line, invalid.what());
        } catch (const BadRow& bad) {
            skip(line, bad.what());
        }
    }

    ParserSetup m_setup;
    JsonCutter m_cutter;
    Layout m_unsettled;
    std::vector<JsonDocument> m_held;
    std::size_t m_heldBytes = 0;
    std::optional<JsonListReader> m_reader;
    std::size_t m_line = 0;
    std::size_t m_goodRecords = 0;
    /// Why records of the message that is being read were skipped.
    std::vector<std::string> m_causes;
};

} // namespace

std::unique_ptr<LineParser> createJsonDocumentParser(const ParserSetup& setup)
{
    return std::make_unique<JsonDocumentParser>(setup);
}

std::unique_ptr<LineParser> createJsonDocumentParser(const ParserSetup& setup, std::span<const JsonDocument> first,
                                                     const JsonList& list)
{
    auto parser = std::make_unique<JsonDocumentParser>(setup);
    parser->settleOn(first, list);
    return parser;
}

} // namespace tidemark
