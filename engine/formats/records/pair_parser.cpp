#include "engine/formats/records/pair_parser.h"

#include "engine/core/text.h"
#include "engine/formats/records/pair_evidence.h"
#include "engine/formats/records/record_rows.h"
#include "engine/formats/records/string_joiner.h"
#include "engine/formats/stray_rows.h"

#include <fmt/format.h>

#include <fnmatch.h>

#include <algorithm>
#include <utility>

namespace tidemark {
namespace {

/// These repeat what the line has under another name.
bool isAlias(std::string_view name)
{
    return name == "_series" || name == "_measurement" || name == "_time";
}

/// A time that has lost digits would be read in a coarser unit. It starts as the last one does, but lies years off.
bool isCutTime(std::string_view count, Time time, std::string_view lastCount, Time lastTime)
{
    constexpr std::size_t sameDigits = 5;
    return count.size() < lastCount.size() && lastCount.starts_with(count.substr(0, sameDigits)) &&
           areYearsApart(time, lastTime);
}

class PairPicker {
public:
    explicit PairPicker(const ColumnNames& paths) : m_paths(paths), m_picked(paths.size())
    {
        for (std::size_t path = 0; path < paths.size(); ++path) {
            m_picked[path].many = isPattern(paths[path]);
        }
    }

    std::size_t size() const { return m_paths.size(); }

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
        : m_format(format), m_sink(setup.sink), m_wide(setup.choice.wide),
          m_joinsStrings(&format == &lineProtocol && setup.medium != Medium::Messages),
          m_rows(createRecordReader(setup, sample)), m_picker(m_rows->paths()),
          m_valueIsTheOnlyOne(setup.choice.values.empty() && setup.choice.variables.empty() && !m_wide &&
                              !hasExpectedName(m_rows->roles().values, {}))
    {
        if (!setup.choice.times.unit.empty()) {
            m_timesInGivenUnit.emplace(setup.choice.times);
        }
    }

    const Layout& layout() const override { return m_rows->layout(); }
    std::size_t heldBytes() const override { return m_joiner.heldBytes(); }

    void finish() override
    {
        m_joiner.flush(reader());
        m_rows->finish();
    }

    std::string_view openEndOf(std::string_view text) const override
    {
        const std::string_view end = trimmed(text.substr(text.find_last_of(":= \t") + 1));
        PairLine line;
        // A line that cannot be split may lack its start, and then its last name is not known.
        const bool unread = m_format.splitLine(trimmed(text), line) && !line.stamp && !m_wide &&
                            !hasField(m_rows->paths(), line.pairs.back().name);
        return unread ? std::string_view() : end;
    }

    void parse(std::string_view text, std::size_t number) override
    {
        if (m_joinsStrings && (m_joiner.holdsLines() || StringJoiner::opensString(text))) {
            m_joiner.add(text, number, reader());
        } else {
            read(text, number);
        }
    }

private:
    StringJoiner::Take reader()
    {
        return [this](std::string_view text, std::size_t number) {
            try {
                read(text, number);
            } catch (const BadRow& bad) {
                m_sink.badRow(number, bad.what());
            }
        };
    }

    void read(std::string_view text, std::size_t number)
    {
        text = trimmed(text);
        if (isRemarkLine(text)) {
            return;
        }
        if (!m_format.splitLine(text, m_line)) {
            throw BadRow(fmt::format("{} is not a line like {}", inQuotes(text), m_format.example));
        }
        if (m_line.note != nullptr && !std::exchange(m_noted, true)) {
            m_sink.note(m_line.note);
        }
        checkStamp();
        if (m_wide) {
            onlyVariable().readWide(pick(text, number), stationCells());
            return;
        }
        checkNewFields();
        while (!m_rows->read(pick(text, number))) {
        }
    }

    RecordReader::Record pick(std::string_view text, std::size_t number)
    {
        const ColumnNames& paths = m_rows->paths();
        if (m_picker.size() < paths.size()) {
            m_picker = PairPicker(paths);
        }
        m_newNumbers.clear();
        if (m_rows->seeksFields()) {
            for (const PairLine::Pair& pair : m_line.pairs) {
                if (pair.isNumber && !hasField(paths, pair.name)) {
                    m_newNumbers.emplace_back(pair.name);
                }
            }
        }
        return {m_picker.read(m_line), text, number, m_line.stamp, m_newNumbers};
    }

    /// Not with --variables.
    RecordRows& onlyVariable() { return dynamic_cast<RecordRows&>(*m_rows); }

    void checkStamp()
    {
        const auto count = std::ranges::find(m_line.pairs, "_time", &PairLine::Pair::name);
        if (!m_line.stamp || count == m_line.pairs.end()) {
            return;
        }
        const Time stamp = m_timesInGivenUnit ? m_timesInGivenUnit->read(count->text) : *m_line.stamp;
        if (isCutTime(count->text, stamp, m_lastCount, m_lastStamp)) {
            throw BadRow(fmt::format("the time {} is cut short; the one before is {}", inQuotes(count->text),
                                     inQuotes(m_lastCount)));
        }
        m_line.stamp = m_lastStamp = stamp;
        m_lastCount = count->text;
    }

    std::span<const RecordRows::NamedCell> stationCells()
    {
        m_cells.clear();
        const std::size_t values = onlyVariable().valueCount();
        for (const PairLine::Pair& pair : m_line.pairs) {
            std::size_t path = 0;
            while (path < m_rows->paths().size() && !m_picker.matches(path, pair)) {
                ++path;
            }
            if (values > 0 ? path < values : path == m_rows->paths().size()) {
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
                onlyVariable().guard().refuseSeveralVariables(
                    fmt::format("it has {} as well as {}; choose one with --value", inQuotes(pair.name),
                                inQuotes(layout().values.front())));
            }
        }
        m_rows->refuseNewFields(m_names);
    }

    const PairFormat& m_format;
    RowSink& m_sink;
    bool m_wide;
    /// A message's lines come joined.
    bool m_joinsStrings;
    std::unique_ptr<RecordReader> m_rows;
    PairPicker m_picker;
    bool m_valueIsTheOnlyOne;
    std::optional<TimeReader> m_timesInGivenUnit;
    bool m_noted = false;
    PairLine m_line;
    StringJoiner m_joiner;
    std::string m_lastCount;
    Time m_lastStamp;
    std::vector<RecordRows::NamedCell> m_cells;
    std::vector<std::string_view> m_names;
    ColumnNames m_newNumbers;
};

} // namespace

void PairLine::clear()
{
    pairs.clear();
    stamp.reset();
    isDistinct = mayNameStation = endsInString = false;
    note = nullptr;
    m_kept.clear();
}

bool isRemarkLine(std::string_view line)
{
    return line.empty() || line.starts_with('#');
}

bool PairFormat::splitLine(std::string_view line, PairLine& into) const
{
    into.clear();
    return !isRemarkLine(line) && split(line, into);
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
    evidence.refuseIfUnclear();
    if (setup.choice.wide && format.seriesKey != nullptr) {
        throw ColumnError(fmt::format("--wide is for tables, and this is {}", format.name), evidence.fields);
    }
    const auto kept = setup.choice.variables.empty() ? nullptr : std::make_shared<const KeptLines>(evidence.head());
    const std::span<const std::string_view> head = kept ? kept->views : evidence.head();
    const auto pick = [&format, head](const ColumnNames& paths, const RecordSample::Visit& visit) {
        PairPicker picker(paths);
        PairLine line;
        for (const std::string_view text : head) {
            if (format.splitLine(trimmed(text), line)) {
                visit(picker.read(line));
            }
        }
    };
    RecordSample sample{format.name, evidence.fields, pick};
    std::ranges::copy_if(evidence.fields, std::back_inserter(sample.labels),
                         [&](const std::string& field) { return !hasField(evidence.numbers, field); });
    sample.owner = kept;
    sample.sparse = sample.looseNames = true;
    if (format.seriesKey != nullptr) {
        sample.station = {format.seriesKey};
        sample.stamped = true;
        std::erase_if(sample.fields, isAlias);
    }
    return std::make_unique<PairParser>(setup, format, sample);
}

const PairFormat* pairFormatOf(std::string_view line, const ColumnChoice& choice)
{
    if (line.find(':') == std::string_view::npos && line.find('=') == std::string_view::npos) {
        return nullptr;
    }
    PairLine pairs;
    for (const PairFormat* const format : {&lineProtocol, &labelledLines}) {
        if (format->splitLine(trimmed(line), pairs) || pairs.endsInString) {
            return mayBePairs(line, pairs, choice) ? format : nullptr;
        }
    }
    return nullptr;
}

} // namespace tidemark
