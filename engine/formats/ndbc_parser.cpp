// The text files of NOAA's National Data Buoy Center: latest_obs.txt, realtime and historical.

#include "cell_text.h"
#include "input_error.h"
#include "line_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <regex>

namespace tidemark {
namespace {

using Words = std::vector<std::string_view>;

struct Measurement {
    std::string_view name;
    /// Its name before 2007.
    std::string_view oldName;
    /// What historical files hold where it is missing. In another column the same number can be real.
    float missingCode;
    std::string_view unit;
};

constexpr float noCode = std::numeric_limits<float>::quiet_NaN();

constexpr std::array<Measurement, 16> measurements = {{{"WDIR", "WD", 999, "degT"},
                                                       {"WSPD", "", 99, "m/s"},
                                                       {"GST", "", 99, "m/s"},
                                                       {"WVHT", "", 99, "m"},
                                                       {"DPD", "", 99, "sec"},
                                                       {"APD", "", 99, "sec"},
                                                       {"MWD", "", 999, "degT"},
                                                       {"PRES", "BAR", 9999, "hPa"},
                                                       {"ATMP", "", 999, "degC"},
                                                       {"WTMP", "", 999, "degC"},
                                                       {"DEWP", "", 999, "degC"},
                                                       {"VIS", "", 99, "nmi"},
                                                       {"PTDY", "", 99, "hPa"},
                                                       {"TIDE", "", 99, "ft"},
                                                       {"LAT", "", noCode, "deg"},
                                                       {"LON", "", noCode, "deg"}}};

const Measurement* findMeasurement(std::string_view name)
{
    const auto* const found = std::ranges::find_if(
        measurements, [&](const Measurement& m) { return sameName(m.name, name) || sameName(m.oldName, name); });
    return found == measurements.end() ? nullptr : found;
}

std::string currentName(std::string_view name)
{
    const Measurement* const measurement = findMeasurement(name);
    return std::string(measurement != nullptr ? measurement->name : name);
}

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
            sameName(words[i + 2], "DD") && sameName(words[i + 3], "hh")) {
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

/// NDBC names its archives after the station in lower case, a letter or digit, and the year: tplm2h2005.
std::string stationOfFile(const std::string& name)
{
    static const std::regex archive("[A-Za-z0-9]{5}([a-z0-9][12][0-9]{3}|_5day)");
    std::string station = name;
    if (std::regex_match(name, archive)) {
        station.resize(5);
        std::ranges::transform(station, station.begin(), [](unsigned char c) { return std::toupper(c); });
    }
    return station;
}

class NdbcParser final : public LineParser {
public:
    NdbcParser(const ParserSetup& setup, std::size_t linesBeforeHeader)
        : m_sink(setup.sink), m_choice(setup.choice), m_fileStation(stationOfFile(setup.inputName)),
          m_linesToPass(linesBeforeHeader)
    {
        splitWords(withoutHash(setup.head[linesBeforeHeader]), m_words);
        readHeader();
    }

    const Layout& layout() const override { return m_layout; }

    void parse(std::string_view line, std::size_t /*number*/) override
    {
        if (m_linesToPass > 0) {
            --m_linesToPass;
            return;
        }
        splitWords(withoutHash(line), m_words);
        if (findYear(m_words)) {
            readHeader(); // Files joined end to end change their layout from year to year.
        } else if (!m_words.empty() && !trimmed(line).starts_with('#')) {
            readRow();
        }
    }

private:
    void readHeader()
    {
        m_year = *findYear(m_words);
        m_hasMinute = m_year + 4 < m_words.size() && sameName(m_words[m_year + 4], "mm");
        ColumnNames columns(m_words.size());
        std::ranges::transform(m_words, columns.begin(), currentName);
        m_width = columns.size();
        // TIDE was added in the course of 2000, and that year's earlier rows end before it.
        m_lastIsOptional = columns.back() == "TIDE";

        m_station = std::nullopt;
        if (!m_choice.station.empty() || sameName(columns.front(), "STN")) {
            m_station = m_choice.station.empty() ? 0 : findColumn(columns, m_choice.station);
        }
        m_layout = {"NDBC", columns, {}, {}, {}};
        const auto year = m_layout.columns.begin() + static_cast<std::ptrdiff_t>(m_year);
        m_layout.columns.erase(year, year + (m_hasMinute ? 5 : 4));
        std::erase(m_layout.columns, "STN");
        if (!m_choice.time.empty()) {
            m_layout.notes.emplace_back("--time is ignored: an NDBC file's time is in its own columns");
        }

        m_values.clear();
        for (const std::string& wanted : m_choice.values.empty() ? ColumnNames{"WTMP"} : m_choice.values) {
            chooseValue(columns, wanted);
        }
    }

    void chooseValue(const ColumnNames& columns, const std::string& wanted)
    {
        const bool byNumber = parseNumber(wanted).has_value();
        const ColumnNames& searched = byNumber ? columns : m_layout.columns;
        const std::string& name = searched[findColumn(searched, currentName(wanted))];
        const Measurement* const measurement = findMeasurement(name);
        m_values.push_back({findColumn(columns, name), measurement != nullptr ? measurement->missingCode : noCode});
        const std::string_view unit = measurement != nullptr ? measurement->unit : "";
        m_layout.unit = m_layout.values.empty() || m_layout.unit == unit ? unit : "";
        m_layout.values.push_back(name);
        if (measurement == nullptr) {
            m_layout.notes.push_back(
                fmt::format("{} is not a standard meteorological column: only MM counts as missing in it", name));
        }
    }

    void readRow()
    {
        if (m_lastIsOptional && m_words.size() + 1 == m_width) {
            m_words.emplace_back("MM");
        }
        if (m_words.size() != m_width) {
            throw BadRow(fmt::format("the row has {} columns and the header {}", m_words.size(), m_width));
        }
        m_readings.clear();
        for (const Value& value : m_values) {
            const float reading = parseReading(m_words[value.column]);
            m_readings.push_back(reading == value.missingCode ? noCode : reading);
        }
        m_sink.row({m_station ? m_words[*m_station] : m_fileStation, readTime(), m_readings, m_values.size() == 1});
    }

    Time readTime() const
    {
        std::array<int, 5> parts = {};
        const auto words = std::span(m_words).subspan(m_year, m_hasMinute ? 5 : 4);
        bool valid = true;
        for (std::size_t i = 0; i < words.size(); ++i) {
            const auto [end, error] = std::from_chars(words[i].begin(), words[i].end(), parts[i]);
            valid = valid && error == std::errc() && end == words[i].end();
        }
        // Years had two digits until 1998.
        const int year = words[0].size() == 2 ? parts[0] + (parts[0] < 70 ? 2000 : 1900) : parts[0];
        const std::optional<Time> time = toTime({year, parts[1], parts[2], parts[3], parts[4]});
        if (!valid || !time) {
            throw BadRow(inQuotes({words.front().begin(), words.back().end()}) + " is not a date and time");
        }
        return *time;
    }

    struct Value {
        std::size_t column;
        float missingCode;
    };

    RowSink& m_sink;
    ColumnChoice m_choice;
    std::string m_fileStation;
    std::size_t m_linesToPass;
    Layout m_layout;
    std::size_t m_width = 0;
    std::size_t m_year = 0;
    bool m_hasMinute = false;
    bool m_lastIsOptional = false;
    std::optional<std::size_t> m_station;
    std::vector<Value> m_values;
    Words m_words;
    std::vector<float> m_readings;
};

} // namespace

std::unique_ptr<LineParser> openNdbcParser(const ParserSetup& setup)
{
    Words words;
    for (std::size_t i = 0; i < setup.head.size(); ++i) {
        splitWords(withoutHash(setup.head[i]), words);
        if (findYear(words)) {
            return std::make_unique<NdbcParser>(setup, i);
        }
    }
    return nullptr;
}

} // namespace tidemark
