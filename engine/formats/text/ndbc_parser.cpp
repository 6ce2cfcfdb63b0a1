// The text files of NOAA's National Data Buoy Center: latest_obs.txt, realtime and historical.

#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/row_troubles.h"
#include "engine/formats/text/cell_reader.h"
#include "engine/formats/text/ndbc_columns.h"
#include "engine/formats/text/ndbc_variables.h"
#include "engine/formats/variables.h"
#include "engine/formats/whole_input.h"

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
        : m_sink(setup.sink), m_troubles(setup.sink), m_medium(setup.medium), m_choice(setup.choice),
          m_fileStation(ndbcStationOf(setup.inputName)),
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

    void parse(std::string_view line, std::size_t number) override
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
            readRow(number);
        }
    }

    std::string_view openEndOf(std::string_view line) const override
    {
        const auto readsLast = [this](const NdbcVariable& variable) {
            return std::ranges::count(variable.values, m_width - 1, &NdbcVariable::Value::column) > 0;
        };
        const bool read = m_header.kind == Kind::Currents || std::ranges::any_of(m_variables, readsLast);
        return read ? line.substr(line.find_last_of(" \t") + 1) : std::string_view();
    }

    void finish() override { m_filter.noteIfNoRows(m_sink); }

private:
    using Kind = NdbcHeader::Kind;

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
        m_group = m_choice.group.empty() ? std::nullopt : std::optional(findColumn(columns, m_choice.group));
        m_header.columns = columns;
        m_header.measurements = m_layout.columns;
        m_header.units = units.size() == columns.size() ? ColumnNames(units.begin(), units.end()) : ColumnNames();
        chooseVariables();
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
        m_header.firstBand = columns.size();
        m_header.bandName = paired ? frequency[-1].substr(0, frequency[-1].size() - 2) : "";
        for (std::size_t band = 1; paired && band <= m_bands; ++band) {
            columns.push_back(fmt::format("{}_{}", m_header.bandName, band));
        }
        m_header.kind =
            paired ? Kind::Pairs : (std::ranges::count(columns, "DEP01") > 0 ? Kind::Currents : Kind::Plain);
        return columns;
    }

    void chooseVariables()
    {
        if (m_choice.variables.empty()) {
            m_variables = {NdbcVariable(m_header, m_choice.values)};
            m_layout.values = m_variables.front().valueNames;
            m_layout.unit = m_variables.front().unit;
            return;
        }
        std::vector<std::size_t> taken = m_station;
        taken.insert(taken.end(), m_filtered.begin(), m_filtered.end());
        if (m_group) {
            taken.push_back(*m_group);
        }
        m_variables = chooseNdbcVariables(m_header, m_choice, taken, m_layout.lacking);
        if (m_variables.empty() || (m_medium == Medium::Pipe && m_met.empty() && !m_layout.lacking.empty())) {
            throw ColumnError(
                whyNoVariable(m_layout.lacking.empty() ? m_choice.variables : m_layout.lacking, m_layout.columns),
                m_layout.columns);
        }
        for (const NdbcVariable& variable : m_variables) {
            if (std::ranges::count(m_met, variable.name, &Variable::name) == 0) {
                if (m_met.size() == maxVariables) {
                    refuseExtraVariable(variable.name, Medium::File);
                }
                m_met.push_back({variable.name, variable.unit});
            }
        }
        m_layout.variables = m_met;
        std::ranges::transform(m_met, std::back_inserter(m_layout.values), &Variable::name);
        if (!isWholeInput(m_medium) && !m_layout.lacking.empty()) {
            m_layout.notes.push_back(whyNoVariable(m_layout.lacking, m_layout.columns));
        }
    }

    /// Removes the frequencies from the row, which leaves the bands' values.
    void dropFrequencies()
    {
        const std::size_t bands = m_words.size() > m_header.firstBand ? (m_words.size() - m_header.firstBand) / 2 : 0;
        bool whole = bands > 0 && m_words.size() == m_header.firstBand + 2 * bands;
        m_frequencies.clear();
        for (std::size_t band = 0; whole && band < bands; ++band) {
            whole = isFrequency(m_words[m_header.firstBand + 2 * band + 1]);
            m_frequencies += m_words[m_header.firstBand + 2 * band + 1];
            m_words[m_header.firstBand + band] = m_words[m_header.firstBand + 2 * band];
        }
        // A row with only the first of the previous row's bands is cut short. Another instrument would have different
        // bands.
        if (!whole ||
            (m_frequencies.size() < m_lastFrequencies.size() && m_lastFrequencies.starts_with(m_frequencies))) {
            throw BadRow("the row is cut short, or is not pairs of a value and a (frequency)");
        }
        m_lastFrequencies = m_frequencies;
        m_words.resize(m_header.firstBand + bands);
    }

    void readRow(std::size_t number)
    {
        if (m_lastIsOptional && m_words.size() + 1 == m_width) {
            m_words.emplace_back("MM");
        }
        const bool fewerBins = m_header.kind == Kind::Currents && m_words.size() > m_year + m_timeWidth &&
                               m_words.size() < m_width && (m_width - m_words.size()) % 3 == 0;
        if (m_header.kind == Kind::Pairs) {
            dropFrequencies();
        } else if (m_words.size() != m_width && !fewerBins) {
            throw BadRow(fmt::format("the row has {} columns and the header {}", m_words.size(), m_width));
        }
        if (!m_filter.keeps([&](std::size_t field) { return cell(m_filtered[field]); })) {
            return;
        }
        if (m_choice.variables.empty()) {
            readValues(m_variables.front());
            Row row = startRow();
            pass(row, m_variables.front());
            return;
        }
        Row row = startRow();
        for (const NdbcVariable& variable : m_variables) {
            try {
                readValues(variable);
                pass(row, variable);
            } catch (const BadRow& bad) {
                m_troubles.add(variable.name, number, bad.what());
            }
        }
        if (!m_troubles.empty()) {
            m_troubles.report();
        }
    }

    std::string_view cell(std::size_t column) const
    {
        return column < m_words.size() ? m_words[column] : std::string_view();
    }

    void readValues(const NdbcVariable& variable)
    {
        m_readings.clear();
        for (std::size_t column = m_header.firstBand; variable.allPairs && column < m_words.size(); ++column) {
            m_readings.add(m_cells.literal(m_words[column], NdbcHeader::bandCode));
        }
        for (const NdbcVariable::Value& value : variable.values) {
            // A bin that the row lacks is not a missing reading. But a row with no bins gets one missing reading, since
            // an empty update would withdraw the station's readings.
            if (const std::string_view text = cell(value.column); text == "MM") {
                m_readings.add(std::numeric_limits<float>::quiet_NaN());
            } else if (!text.empty() || m_readings.empty()) {
                m_readings.add(m_cells.literal(text, value.missingCode));
            }
        }
    }

    /// What the variables of a line share. The row has no text, so that a report that comes again with more columns
    /// filled in is recognised as a repeat.
    Row startRow()
    {
        m_stationName.clear();
        for (const std::size_t column : m_station) {
            addNamePart(m_stationName, cell(column));
        }
        Row row{m_station.empty() ? m_fileStation : m_stationName, readTime(), {}};
        row.named = !m_station.empty() || m_fileNamesStation;
        if (m_location) {
            row.location = readLocation(cell(m_location->latitude), cell(m_location->longitude));
        }
        if (m_group) {
            row.group = cell(*m_group) == "MM" ? "" : cell(*m_group);
        }
        return row;
    }

    void pass(Row& row, const NdbcVariable& variable)
    {
        row.readings = m_readings;
        row.oneReading = variable.values.size() == 1;
        row.units = variable.units;
        row.variable = variable.name;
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

    RowSink& m_sink;
    RowTroubles m_troubles;
    Medium m_medium;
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
    NdbcHeader m_header;
    std::size_t m_width = 0;
    std::size_t m_year = 0;
    std::size_t m_timeWidth = 0;
    bool m_clockInOne = false;
    bool m_lastIsOptional = false;
    std::vector<std::size_t> m_station;
    std::optional<LocationColumns> m_location;
    std::vector<std::size_t> m_filtered;
    std::optional<std::size_t> m_group;
    /// Without --variables there is one.
    std::vector<NdbcVariable> m_variables;
    /// Those of all headers so far.
    std::vector<Variable> m_met;

    std::string m_plainLine;
    Words m_words;
    std::string m_stationName;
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
