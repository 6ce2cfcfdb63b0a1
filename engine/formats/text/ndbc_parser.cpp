// The text files of NOAA's National Data Buoy Center: latest_obs.txt, realtime and historical.

#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/text/cell_reader.h"
#include "engine/formats/text/ndbc_columns.h"
#include "engine/formats/units/unit_hints.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

namespace tidemark {
namespace {

using Words = std::vector<std::string_view>;

void splitWords(std::string_view line, Words& words)
{
    words.clear();
    const auto isSpace = [](char c) { return c == ' ' || c == '\t'; };
    for (const char* at = line.begin(); (at = std::find_if_not(at, line.end(), isSpace)) != line.end();) {
        const char* const end = std::find_if(at, line.end(), isSpace);
        words.emplace_back(at, end);
        at = end;
    }
}

/// The position of the year, if these words are a header.
std::optional<std::size_t> findYear(const Words& words)
{
    for (std::size_t i = 0; i + 3 < words.size(); ++i) {
        if ((sameName(words[i], "YY") || sameName(words[i], "YYYY")) && sameName(words[i + 1], "MM") &&
            sameName(words[i + 2], "DD") && (sameName(words[i + 3], "hh") || sameName(words[i + 3], "hhmm"))) {
            return i;
        }
    }
    return std::nullopt;
}

std::string_view withoutHash(std::string_view line)
{
    line = trimmed(line);
    return line.substr(line.starts_with('#') ? 1 : 0);
}

/// A band's frequency is like "(0.033)" in a row, or "(freq_1)" in the header.
bool isFrequency(std::string_view word)
{
    return word.starts_with('(') && word.ends_with(')');
}

class NdbcParser final : public LineParser {
public:
    NdbcParser(const ParserSetup& setup, std::size_t linesBeforeHeader)
        : m_sink(setup.sink), m_choice(setup.choice), m_fileStation(ndbcStationOf(setup.inputName)),
          m_fileNamesStation(setup.medium != Medium::File || isNdbcStation(m_fileStation)), m_cells(setup),
          m_filter(setup.choice.where), m_linesToSkip(linesBeforeHeader + 1)
    {
        Words units;
        for (const std::string_view line : setup.head.subspan(m_linesToSkip)) {
            splitWords(withoutHash(line), m_words);
            if (units.empty() && trimmed(line).starts_with('#')) {
                units = m_words;
            }
            m_bands = std::max<std::size_t>(m_bands, std::ranges::count_if(m_words, isFrequency));
        }
        splitWords(withoutHash(setup.head[linesBeforeHeader]), m_words);
        readHeader(units);
    }

    const Layout& layout() const override { return m_layout; }

    void parse(std::string_view line, std::size_t /*number*/) override
    {
        if (m_linesToSkip > 0) {
            --m_linesToSkip;
            return;
        }
        if (mayHaveOddCharacters(line)) {
            line = m_plainLine = plainName(line);
        }
        splitWords(withoutHash(line), m_words);
        if (findYear(m_words)) {
            readHeader({}); // Files joined end to end change their layout from year to year.
        } else if (!m_words.empty() && !trimmed(line).starts_with('#')) {
            readRow();
        }
    }

    std::string_view openEndOf(std::string_view line) const override
    {
        const bool read = m_kind == Kind::Currents || std::ranges::count(m_values, m_width - 1, &Value::column) > 0;
        return read ? line.substr(line.find_last_of(" \t") + 1) : std::string_view();
    }

    void finish() override { m_filter.noteIfNoRows(m_sink); }

private:
    enum class Kind {
        Plain,
        /// Each row has as many triples of depth, direction and speed as there were bins.
        Currents,
        /// Each band is a value and its frequency in brackets. The header names only the first few.
        Pairs,
    };

    struct Value {
        std::size_t column;
        double missingCode;
    };

    void readHeader(const Words& units)
    {
        m_year = findYear(m_words).value();
        m_clockInOne = sameName(m_words[m_year + 3], "hhmm");
        m_timeWidth = 4;
        for (const std::string_view part : {"mm", "ss"}) {
            m_timeWidth +=
                m_year + m_timeWidth < m_words.size() && sameName(m_words[m_year + m_timeWidth], part) ? 1 : 0;
        }
        const ColumnNames columns = nameColumns();
        m_width = columns.size();
        // TIDE was added in the course of 2000, and that year's earlier rows end before it.
        m_lastIsOptional = columns.back() == "TIDE";

        m_station =
            m_choice.station.empty() ? findStationColumns(columns) : findColumnsOrNone(columns, m_choice.station);
        const auto year = columns.begin() + static_cast<std::ptrdiff_t>(m_year);
        const auto afterTime = year + static_cast<std::ptrdiff_t>(m_timeWidth);
        m_layout = {"NDBC", {columns.begin(), year}, {}, {}, {}, namesOf(m_station, columns), {year, afterTime}};
        m_layout.columns.insert(m_layout.columns.end(), afterTime, columns.end());
        std::erase(m_layout.columns, "STN");
        if (!m_choice.time.empty() || !m_choice.times.zone.empty()) {
            m_layout.notes.emplace_back("--time and --timezone are ignored: an NDBC file has UTC in its own columns");
        }
        if (m_choice.wide) {
            throw ColumnError("--wide is for other tables than NDBC's", m_layout.columns);
        }
        m_filtered = findColumns(columns, m_filter.fields());
        m_location = LocationColumns::find(columns);
        chooseValues(columns, units.size() == columns.size() ? units : Words());
    }

    ColumnNames nameColumns()
    {
        const auto frequency = std::ranges::find_if(m_words, isFrequency);
        const bool paired = frequency != m_words.end() && frequency > m_words.begin() + std::ssize(m_words) / 4 &&
                            frequency[-1].ends_with("_1");
        ColumnNames columns;
        for (const std::string_view word : std::span(m_words.begin(), paired ? frequency - 1 : m_words.end())) {
            if (word != "<") {
                columns.push_back(NdbcColumn(word).name);
            }
        }
        m_firstBand = columns.size();
        m_bandName = paired ? frequency[-1].substr(0, frequency[-1].size() - 2) : "";
        for (std::size_t band = 1; paired && band <= m_bands; ++band) {
            columns.push_back(fmt::format("{}_{}", m_bandName, band));
        }
        m_kind = paired ? Kind::Pairs : (std::ranges::count(columns, "DEP01") > 0 ? Kind::Currents : Kind::Plain);
        return columns;
    }

    void chooseValues(const ColumnNames& columns, const Words& units)
    {
        const bool namedBands = m_width > m_year + m_timeWidth && parseNumber(columns.back());
        const auto asked = [&](const std::string& name) {
            return std::ranges::equal(m_choice.values, std::array{name}, sameName);
        };
        const bool spectrum = (m_kind == Kind::Pairs || namedBands) &&
                              (m_choice.values.empty() || asked("spectrum") || asked(m_bandName) ||
                               asked(m_bandName + '*') || asked(m_bandName + "_*"));
        m_allPairs = spectrum && m_kind == Kind::Pairs;
        m_values.clear();
        m_units.clear();
        if (m_allPairs) {
            m_layout.values = {m_bandName};
            m_layout.unit = m_bandName == "spec" ? "m²/Hz" : "";
            return;
        }
        if (m_choice.values.empty() && !spectrum && std::ranges::count(columns, "WTMP") == 0) {
            throw ColumnError("it has no WTMP, so choose the column to read with --value; " +
                                  listColumns(m_layout.columns),
                              m_layout.columns);
        }
        for (const std::string& wanted :
             spectrum ? ColumnNames{"*"} : (m_choice.values.empty() ? ColumnNames{"WTMP"} : m_choice.values)) {
            // A number counts all columns. A name is looked up among the measurements only, because the time's columns
            // MM and mm differ only in case.
            const ColumnNames& searched = choosesByNumber({{wanted}, {}, {}}) ? columns : m_layout.columns;
            const std::vector<std::size_t> found = findColumns(searched, {NdbcColumn(wanted).name});
            m_layout.values.push_back(spectrum ? "spectrum" : (found.size() == 1 ? searched[found.front()] : wanted));
            for (const std::size_t column : found) {
                addValue(findColumn(columns, searched[column]), columns, units);
            }
        }
    }

    void addValue(std::size_t column, const ColumnNames& columns, const Words& units)
    {
        const NdbcColumn known(columns[column]);
        const std::string_view unit =
            !known.unit.empty() || units.empty() || units[column] == "-" ? known.unit : units[column];
        m_units.push_back(UnitHints(known.name).unitOf(unit));
        if (m_values.empty()) {
            m_layout.unit = unit;
        } else if (m_layout.unit != unit && !m_units.front()) {
            m_layout.unit.clear();
        }
        m_values.push_back({column, m_kind == Kind::Pairs && column >= m_firstBand ? bandCode : known.missingCode});
    }

    /// Removes the frequencies from the row, which leaves the bands' values.
    void dropFrequencies()
    {
        const std::size_t bands = m_words.size() > m_firstBand ? (m_words.size() - m_firstBand) / 2 : 0;
        bool whole = bands > 0 && m_words.size() == m_firstBand + 2 * bands;
        m_frequencies.clear();
        for (std::size_t band = 0; whole && band < bands; ++band) {
            whole = isFrequency(m_words[m_firstBand + 2 * band + 1]);
            m_frequencies += m_words[m_firstBand + 2 * band + 1];
            m_words[m_firstBand + band] = m_words[m_firstBand + 2 * band];
        }
        // A row with only the first of the previous row's bands is cut short. Another instrument would have different
        // bands.
        if (!whole ||
            (m_frequencies.size() < m_lastFrequencies.size() && m_lastFrequencies.starts_with(m_frequencies))) {
            throw BadRow("the row is cut short, or is not pairs of a value and a (frequency)");
        }
        m_lastFrequencies = m_frequencies;
        m_words.resize(m_firstBand + bands);
    }

    void readRow()
    {
        if (m_lastIsOptional && m_words.size() + 1 == m_width) {
            m_words.emplace_back("MM");
        }
        const bool fewerBins = m_kind == Kind::Currents && m_words.size() > m_year + m_timeWidth &&
                               m_words.size() < m_width && (m_width - m_words.size()) % 3 == 0;
        if (m_kind == Kind::Pairs) {
            dropFrequencies();
        } else if (m_words.size() != m_width && !fewerBins) {
            throw BadRow(fmt::format("the row has {} columns and the header {}", m_words.size(), m_width));
        }
        const auto cell = [&](std::size_t column) {
            return column < m_words.size() ? m_words[column] : std::string_view();
        };
        if (!m_filter.keeps([&](std::size_t field) { return cell(m_filtered[field]); })) {
            return;
        }
        m_readings.clear();
        for (std::size_t column = m_firstBand; m_allPairs && column < m_words.size(); ++column) {
            m_readings.add(m_cells.literal(m_words[column], bandCode));
        }
        for (const Value& value : m_values) {
            // A bin that the row lacks is not a missing reading. But a row with no bins gets one missing reading, since
            // an empty update would withdraw the station's readings.
            if (value.column < m_words.size() || m_readings.empty()) {
                m_readings.add(m_cells.literal(cell(value.column), value.missingCode));
            }
        }
        std::string station;
        for (const std::size_t column : m_station) {
            addNamePart(station, cell(column));
        }
        // The row has no text, so that a report that comes again with more columns filled in is recognised as a repeat.
        Row row{m_station.empty() ? m_fileStation : station, readTime(), m_readings, m_values.size() == 1};
        row.named = !m_station.empty() || m_fileNamesStation;
        if (m_location) {
            row.location = readLocation(cell(m_location->latitude), cell(m_location->longitude));
        }
        row.units = m_units;
        m_sink.row(row);
    }

    Time readTime() const
    {
        std::array<int, 6> parts = {};
        const auto words = std::span(m_words).subspan(m_year, m_timeWidth);
        bool valid = true;
        for (std::size_t i = 0; i < words.size(); ++i) {
            const auto [end, error] = std::from_chars(words[i].begin(), words[i].end(), parts[i]);
            valid = valid && error == std::errc() && end == words[i].end();
        }
        if (m_clockInOne) {
            parts[4] = parts[3] % 100;
            parts[3] /= 100;
        }
        // Years had two digits until 1998.
        const int year = words[0].size() == 2 ? parts[0] + (parts[0] < 70 ? 2000 : 1900) : parts[0];
        const std::optional<Time> time = toTime({year, parts[1], parts[2], parts[3], parts[4], parts[5]});
        if (!valid || !time) {
            throw BadRow(inQuotes({words.front().begin(), words.back().end()}) + " is not a date and time");
        }
        return *time;
    }

    static constexpr double bandCode = 999;

    RowSink& m_sink;
    ColumnChoice m_choice;
    std::string m_fileStation;
    /// False for a file whose name is no station's id, so that another buoy's file may have it too.
    bool m_fileNamesStation;
    CellReader m_cells;
    RowFilter m_filter;
    std::size_t m_linesToSkip;
    /// The largest number of bands among the first rows.
    std::size_t m_bands = 0;

    // Found from the header.
    Layout m_layout;
    Kind m_kind = Kind::Plain;
    std::size_t m_width = 0;
    std::size_t m_year = 0;
    std::size_t m_timeWidth = 0;
    bool m_clockInOne = false;
    bool m_lastIsOptional = false;
    std::size_t m_firstBand = 0;
    std::string m_bandName;
    std::vector<std::size_t> m_station;
    std::optional<LocationColumns> m_location;
    std::vector<std::size_t> m_filtered;
    bool m_allPairs = false;
    std::vector<Value> m_values;
    std::vector<Unit> m_units;

    std::string m_plainLine;
    Words m_words;
    std::string m_frequencies;
    std::string m_lastFrequencies;
    ReadingBuffer m_readings;
};

} // namespace

std::unique_ptr<LineParser> openNdbcParser(const ParserSetup& setup)
{
    std::vector<std::string> lines(setup.head.size());
    std::ranges::transform(setup.head, lines.begin(), plainName);
    const Words head(lines.begin(), lines.end());
    ParserSetup plain = setup;
    plain.head = head;
    Words words;
    for (std::size_t i = 0; i < head.size(); ++i) {
        splitWords(withoutHash(head[i]), words);
        if (findYear(words)) {
            return std::make_unique<NdbcParser>(plain, i);
        }
    }
    return nullptr;
}

} // namespace tidemark
