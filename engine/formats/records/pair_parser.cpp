#include "engine/formats/records/pair_parser.h"

#include "engine/core/text.h"
#include "engine/formats/records/record_rows.h"
#include "engine/formats/text/bare_parser.h"

#include <fmt/format.h>

#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <utility>

namespace tidemark {
namespace {

bool isRemark(std::string_view line)
{
    return line.empty() || line.starts_with('#');
}

/// These repeat what the line has under another name.
bool isAlias(std::string_view name)
{
    return name == "_series" || name == "_measurement" || name == "_time";
}

bool splitLine(const PairFormat& format, std::string_view line, PairLine& into)
{
    into.clear();
    return !isRemark(line) && format.split(line, into);
}

class PairPicker {
public:
    explicit PairPicker(const ColumnNames& paths) : m_paths(paths), m_picked(paths.size())
    {
        for (std::size_t path = 0; path < paths.size(); ++path) {
            m_picked[path].many = isPattern(paths[path]);
        }
    }

    bool matches(std::size_t path, const PairLine::Pair& pair) const
    {
        return m_paths[path] == pair.name || (m_picked[path].many && pair.isNumber &&
                                              fnmatch(m_paths[path].c_str(), std::string(pair.name).c_str(), 0) == 0);
    }

    std::span<const Picked> read(const PairLine& line)
    {
        for (std::size_t path = 0; path < m_paths.size(); ++path) {
            Picked& picked = m_picked[path];
            picked.texts.clear();
            for (const PairLine::Pair& pair : line.pairs) {
                if (matches(path, pair)) {
                    picked.texts.push_back(pair.text);
                }
            }
            picked.hits = picked.texts.size();
        }
        return m_picked;
    }

private:
    ColumnNames m_paths;
    std::vector<Picked> m_picked;
};

class PairParser final : public LineParser {
public:
    PairParser(const ParserSetup& setup, const PairFormat& format, const RecordSample& sample)
        : m_format(format), m_sink(setup.sink), m_wide(setup.choice.wide), m_rows(setup, sample),
          m_picker(m_rows.paths()),
          m_valueIsTheOnlyOne(setup.choice.values.empty() && !m_wide && !hasExpectedName(m_rows.roles().values, {}))
    {
        if (!setup.choice.times.unit.empty()) {
            m_timesInGivenUnit.emplace(setup.choice.times);
        }
    }

    const Layout& layout() const override { return m_rows.layout(); }
    void finish() override { m_rows.finish(); }

    std::string_view openEndOf(std::string_view text) const override
    {
        const std::string_view end = trimmed(text.substr(text.find_last_of(":= \t") + 1));
        PairLine line;
        // A line that cannot be split may lack its start, and then its last name is not known.
        const bool unread = splitLine(m_format, trimmed(text), line) && !line.stamp && !m_wide &&
                            !hasField(m_rows.paths(), line.pairs.back().name);
        return unread ? std::string_view() : end;
    }

    void parse(std::string_view text, std::size_t number) override
    {
        text = trimmed(text);
        if (isRemark(text)) {
            return;
        }
        if (!splitLine(m_format, text, m_line)) {
            throw BadRow(fmt::format("{} is not a line like {}", inQuotes(text), m_format.example));
        }
        if (m_line.note != nullptr && !std::exchange(m_noted, true)) {
            m_sink.note(m_line.note);
        }
        if (m_timesInGivenUnit && m_line.stamp) {
            const auto count = std::ranges::find(m_line.pairs, "_time", &PairLine::Pair::name);
            m_line.stamp = count == m_line.pairs.end() ? m_line.stamp : m_timesInGivenUnit->read(count->text);
        }
        const RecordRows::Record record{m_picker.read(m_line), text, number, m_line.stamp};
        if (m_wide) {
            m_rows.readWide(record, stationCells());
            return;
        }
        checkNewFields();
        m_rows.read(record);
    }

private:
    std::span<const RecordRows::NamedCell> stationCells()
    {
        m_cells.clear();
        for (const PairLine::Pair& pair : m_line.pairs) {
            std::size_t path = 0;
            while (path < m_rows.paths().size() && !m_picker.matches(path, pair)) {
                ++path;
            }
            if (m_rows.valueCount() > 0 ? path < m_rows.valueCount() : path == m_rows.paths().size()) {
                m_cells.emplace_back(pair.name, pair.text);
            }
        }
        return m_cells;
    }

    /// If the value was chosen because the first lines had only one label, a new label makes that choice unclear.
    void checkNewFields()
    {
        m_names.clear();
        for (const PairLine::Pair& pair : m_line.pairs) {
            if (!isAlias(pair.name)) {
                m_names.push_back(pair.name);
            }
            if (m_valueIsTheOnlyOne && pair.isNumber && !hasField(layout().columns, pair.name)) {
                m_rows.guard().refuse(fmt::format("it has {} as well as {}; choose one with --value",
                                                  inQuotes(pair.name), inQuotes(layout().values.front())));
            }
        }
        m_rows.refuseNewFields(m_names);
    }

    const PairFormat& m_format;
    RowSink& m_sink;
    bool m_wide;
    RecordRows m_rows;
    PairPicker m_picker;
    bool m_valueIsTheOnlyOne;
    std::optional<TimeReader> m_timesInGivenUnit;
    bool m_noted = false;
    PairLine m_line;
    std::vector<RecordRows::NamedCell> m_cells;
    std::vector<std::string_view> m_names;
};

bool looksLikeHeader(std::string_view line, const ColumnChoice& choice)
{
    return std::ranges::any_of(std::string_view(",;\t|"), [&](char separator) {
        const ColumnNames names = splitList(line, separator);
        return names.size() > 1 && hasExpectedName(names, choice);
    });
}

/// Weighs whether the first lines of an input are of a format.
class PairEvidence {
public:
    PairEvidence(const ParserSetup& setup, const PairFormat& format) : m_setup(setup)
    {
        PairLine line;
        for (const std::string_view text : setup.head) {
            if (splitLine(format, trimmed(text), line)) {
                add(line);
            } else if (!isRemark(trimmed(text))) {
                m_othersAfter += m_lines > 0 ? 1 : 0;
                m_otherTexts.push_back(text);
            }
        }
    }

    bool convinces() const
    {
        if (m_lines == 0 || (m_setup.medium == Medium::File && m_otherTexts.empty())) {
            return m_lines > 0;
        }
        // A link's first line may be the end of one, such as a number alone.
        const auto others = std::span(m_otherTexts)
                                .subspan(m_setup.medium == Medium::Link && m_otherTexts.size() > m_othersAfter &&
                                                 parseNumber(m_otherTexts.front())
                                             ? 1
                                             : 0);
        const bool headed = std::ranges::any_of(
            others, [&](std::string_view text) { return !isBareLine(text) && looksLikeHeader(text, m_setup.choice); });
        const auto bareLines = static_cast<std::size_t>(std::ranges::count_if(others, isBareLine));
        if (headed || bareLines >= m_lines) {
            return false;
        }
        constexpr std::size_t mostOthersForEach = 4;
        return m_recurs ? m_othersAfter <= mostOthersForEach * m_lines
                        : m_distinct && m_othersAfter == 0 && bareLines == 0;
    }

    ColumnNames fields;
    ColumnNames numbers;

private:
    void add(const PairLine& line)
    {
        constexpr std::size_t mostFields = 1000;
        ++m_lines;
        m_distinct = m_distinct || line.isDistinct || m_setup.choice.wide;
        std::string names;
        for (const PairLine::Pair& pair : line.pairs) {
            names.append(pair.name) += '\n';
            const auto isNamed = [&](const std::string& value) { return sameWords(pair.name, value); };
            m_distinct =
                m_distinct || sameQuantity(pair.name, "value") || std::ranges::any_of(m_setup.choice.values, isNamed);
            for (ColumnNames* const list : {&fields, pair.isNumber ? &numbers : &fields}) {
                if (list->size() < mostFields && !hasField(*list, pair.name)) {
                    list->emplace_back(pair.name);
                }
            }
        }
        m_recurs = !m_shapes.insert(names).second || m_recurs;
    }

    const ParserSetup& m_setup;
    std::size_t m_lines = 0;
    std::size_t m_othersAfter = 0;
    std::vector<std::string_view> m_otherTexts;
    std::set<std::string> m_shapes;
    /// Whether two lines have the same names, as those of a banner do not.
    bool m_recurs = false;
    bool m_distinct = false;
};

} // namespace

void PairLine::clear()
{
    pairs.clear();
    stamp.reset();
    isDistinct = false;
    note = nullptr;
    m_kept.clear();
}

std::unique_ptr<LineParser> openPairParser(const ParserSetup& setup, const PairFormat& format)
{
    if (choosesByNumber(setup.choice)) {
        return nullptr;
    }
    const PairEvidence evidence(setup, format);
    if (!evidence.convinces()) {
        return nullptr;
    }
    if (setup.choice.wide && format.seriesKey != nullptr) {
        throw ColumnError(fmt::format("--wide is for tables, and this is {}", format.name), evidence.fields);
    }
    const auto pick = [&](const ColumnNames& paths, const RecordSample::Visit& visit) {
        PairPicker picker(paths);
        PairLine line;
        for (const std::string_view text : setup.head) {
            if (splitLine(format, trimmed(text), line)) {
                visit(picker.read(line));
            }
        }
    };
    RecordSample sample{format.name, evidence.fields, pick};
    std::ranges::copy_if(evidence.fields, std::back_inserter(sample.labels),
                         [&](const std::string& field) { return !hasField(evidence.numbers, field); });
    sample.sparse = sample.looseNames = true;
    if (format.seriesKey != nullptr) {
        sample.station = {format.seriesKey};
        sample.stamped = true;
        std::erase_if(sample.fields, isAlias);
    }
    return std::make_unique<PairParser>(setup, format, sample);
}

const PairFormat* pairFormatOf(std::string_view line)
{
    if (line.find(':') == std::string_view::npos && line.find('=') == std::string_view::npos) {
        return nullptr;
    }
    PairLine pairs;
    for (const PairFormat* const format : {&lineProtocol, &labelledLines}) {
        if (splitLine(*format, trimmed(line), pairs)) {
            return format;
        }
    }
    return nullptr;
}

} // namespace tidemark
