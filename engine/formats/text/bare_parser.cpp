// Lines with no header: "b2,2.5,2.7", a number alone, or "b2,[]" to withdraw.

#include "engine/formats/text/bare_parser.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/numbers/number_reader.h"
#include "engine/formats/row_filter.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/text/reading_text.h"
#include "engine/formats/units/cell_units.h"
#include "engine/formats/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tidemark {
namespace {

/// Whether the cell is a date, a time or a reading. Taken as a name, it would make a new station of every line.
bool looksLikeData(std::string_view cell)
{
    const bool date = cell.size() >= 10 && (cell[4] == '-' || cell[4] == '/') && cell[7] == cell[4];
    const bool timeOfDay = cell.size() >= 8 && cell[2] == ':' && cell[5] == ':' && cell.size() < 17;
    if (cell.find_first_not_of("0123456789+-.:/ TZe") != std::string_view::npos) {
        return false;
    }
    constexpr double firstUnixTime = 1e9;
    const std::optional<double> number = parseNumber(cell);
    return date || timeOfDay || (number && (cell.find('.') != std::string_view::npos || *number >= firstUnixTime));
}

/// The length of the line's first cell if that is a whole number without quotes, and otherwise 0.
std::size_t lengthOfFirstNumber(std::string_view line)
{
    const std::size_t sign = line.starts_with('-') || line.starts_with('+') ? 1 : (line.starts_with("\u2212") ? 3 : 0);
    const auto* const end = std::find_if(line.begin() + sign, line.end(), [](char c) { return c < '0' || c > '9'; });
    if (end == line.begin() + sign || end == line.end()) {
        return 0;
    }
    const auto length = static_cast<std::size_t>(end - line.begin());
    const std::string_view rest = trimmed(line.substr(length));
    return *end == '\t' || rest.starts_with(',') || rest.starts_with(';') ? length : 0;
}

constexpr std::size_t shortestId = 4;

/// In a line with no other separator, plain spaces part columns: "512 498 730" is three readings.
bool isLoneNumber(std::string_view line)
{
    return parseNumber(line) || (line.find(' ') == std::string_view::npos && WrittenNumber(line).isNumber());
}

/// The position of the separator after the station's cell; npos if the line has one cell.
std::size_t firstSeparator(std::string_view line)
{
    std::size_t from = 0;
    while (line.substr(from).starts_with('"') && line.find('"', from + 1) != std::string_view::npos) {
        from = line.find('"', from + 1) + 1;
    }
    const std::size_t found = line.find_first_of(",;\t", from);
    const std::size_t afterPadding = line.find_first_not_of(" \t", found);
    return afterPadding != std::string_view::npos && (line[afterPadding] == ',' || line[afterPadding] == ';')
               ? afterPadding
               : found;
}

class BareLine {
public:
    explicit BareLine(const ColumnChoice& choice = {}, Medium medium = Medium::Link, bool withUnits = false)
        : m_missing(choice.missing), m_anyMissing(!choice.missing.empty()),
          m_decimalComma(choice.decimalComma && choice.station != ColumnNames{"1"}), m_withUnits(withUnits),
          m_numbers(choice, medium)
    {
    }

    /// Throws BadRow. `line` is trimmed and not empty.
    void read(std::string_view line)
    {
        readings.clear();
        units.clear();
        station.reset();
        const std::size_t end = firstSeparator(line);
        if (end == std::string_view::npos || (m_decimalComma && isLoneReading(line))) {
            if (!isLoneReading(line) && !sameName(line, "nan") && !m_missing.has(line)) {
                throw BadRow(whyNotData(line));
            }
            addCell(line);
            return;
        }
        const std::string_view first = trimmed(line.substr(0, end));
        readStation(first.ends_with('\0') ? first.substr(0, first.find_last_not_of('\0') + 1) : first, line);
        const std::string_view list = line.substr(end + 1);
        if (line[end] != ',' || m_anyMissing || list.find('"') != std::string_view::npos) {
            readCells(list, line[end]);
        } else if (trimmed(list) != "[]") {
            readList(list);
        }
    }

    std::optional<std::string_view> station;
    ReadingBuffer readings;
    /// As Row::units.
    std::vector<Unit> units;

private:
    std::string_view withoutUnit(std::string_view cell, Unit& unit)
    {
        return m_withUnits ? m_units.numberIn(cell, unit) : cell;
    }

    bool isLoneReading(std::string_view line)
    {
        Unit unit;
        return isLoneNumber(withoutUnit(line, unit));
    }

    void addCell(std::string_view cell)
    {
        Unit unit;
        const std::optional<double> reading = m_numbers.read(withoutUnit(cell, unit));
        if (!reading) {
            throw BadRow(inQuotes(cell) + " is not a number");
        }
        if (unit || !units.empty()) {
            units.resize(readings.size());
            units.push_back(unit);
        }
        readings.add(*reading);
    }

    void readList(std::string_view list)
    {
        try {
            parseReadings(list, readings);
        } catch (const BadRow&) { // It takes neither units nor brackets.
            readings.clear();
            readCells(list, ',');
        }
    }

    void readCells(std::string_view list, char separator)
    {
        CsvCells splitter(separator);
        if (splitter.addLine(list) != CsvCells::Outcome::Complete) {
            throw BadRow("a quote is opened and not closed");
        }
        if (splitter.cells().size() != 1 || splitter.cells().front() != "[]") {
            for (const std::string_view cell : splitter.cells()) {
                addCell(cell);
            }
        }
    }

    void readStation(std::string_view cell, std::string_view line)
    {
        if (cell.starts_with('"')) {
            if (m_cells.addLine(cell) != CsvCells::Outcome::Complete || m_cells.cells().size() != 1) {
                m_cells.reset();
                throw BadRow(whyNotData(line));
            }
            station = m_cells.cells().front();
        } else if (looksLikeData(cell)) {
            throw BadRow("with no header the first cell is the station, and " + inQuotes(cell) +
                         " looks like a reading or a time; send a header first, or put the name in quotes");
        } else if (std::ranges::any_of(
                       cell, [](unsigned char c) { return c < ' ' || c == '|' || c == '{' || c == '[' || c == '"'; })) {
            throw BadRow(whyNotData(line));
        } else {
            station = cell;
        }
    }

    CsvCells m_cells{','};
    MissingCodes m_missing;
    bool m_anyMissing;
    bool m_decimalComma;
    bool m_withUnits;
    NumberReader m_numbers;
    CellUnits m_units{UnitHints(), {}, Unit()};
};

bool readsWell(BareLine& bare, std::string_view line)
{
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) {
        return false;
    }
    try {
        bare.read(line);
        return bare.readings.empty() || bare.readings.view().anyFinite();
    } catch (const BadRow&) {
        return false;
    }
}

/// The first line that is bare if its readings may have units, and a decimal comma if the user says so. One line like
/// "Zeit,10 m" may be a header, so it takes two that name a station.
const std::string_view* findBareWithUnits(const ParserSetup& setup)
{
    const std::string_view* first = nullptr;
    for (const std::string_view& line : setup.head) {
        BareLine bare({.values = {}, .station = {}, .time = {}, .decimalComma = setup.choice.decimalComma},
                      Medium::Link, true);
        if (readsWell(bare, line)) {
            if (first != nullptr || !bare.station) {
                return first != nullptr ? first : &line;
            }
            first = &line;
        }
    }
    return nullptr;
}

class BareParser final : public LineParser {
public:
    explicit BareParser(const ParserSetup& setup)
        : m_sink(setup.sink), m_inputName(setup.inputName), m_inMessages(setup.medium == Medium::Messages),
          m_numbersAreNames(setup.choice.noHeader || setup.choice.station == ColumnNames{"1"}),
          m_stopsInDoubt(setup.medium == Medium::Pipe),
          // Among plain lines, "Delay, 5 s" is a banner.
          m_line(setup.choice, setup.medium, std::ranges::none_of(setup.head, isBareLine)), m_filter(setup.choice.where)
    {
        m_layout.format = "Bare CSV lines";
        if (setup.medium == Medium::File) { // A live source names the variable itself, perhaps after a topic.
            m_variable = nameOnlyVariable(setup.choice, "lines like b2,2.5,2.7", m_layout);
        }
    }

    const Layout& layout() const override { return m_layout; }

    std::string_view openEndOf(std::string_view line) const override
    {
        return trimmed(line.substr(line.find_last_of(",;\t") + 1));
    }

    void parse(std::string_view line, std::size_t /*number*/) override
    {
        line = trimmed(line);
        if (line.empty() || line.starts_with('#')) {
            return;
        }
        m_line.read(line);
        if (!m_numbersAreNames && m_line.station) {
            refuseReadingAsName(line);
        }
        if (!m_line.station && m_sawStation && !m_inMessages) {
            throw BadRow(inQuotes(line) + " has no station, and earlier lines do");
        }
        m_sawStation = m_sawStation || m_line.station;
        const auto textOf = [this](std::size_t field) {
            if (const std::string& name = m_filter.fields()[field]; !sameName(name, "station") && name != "1") {
                throw BadRow("a line like b2,2.5,2.7 has no field " + inQuotes(name) + " for --where, only station");
            }
            return m_line.station;
        };
        if (!m_filter.keeps(textOf)) {
            return;
        }
        m_sink.row({.station = m_line.station.value_or(m_inputName),
                    .time = std::nullopt,
                    .readings = m_line.readings,
                    .named = m_line.station.has_value(),
                    .units = m_line.units,
                    .variable = m_variable});
    }

private:
    /// Once first cells have been short numbers, "1023" in a line like theirs is no id either.
    void refuseReadingAsName(std::string_view line)
    {
        constexpr std::size_t linesRemembered = 10'000;
        const std::size_t length = lengthOfFirstNumber(line);
        m_linesInDoubt -= m_linesInDoubt > 0 ? 1 : 0;
        if (startsWithShortNumber(line)) {
            m_linesInDoubt = linesRemembered;
            m_readingsInDoubt = m_line.readings.size();
        } else if (length != shortestId || m_linesInDoubt == 0 || m_line.readings.size() != m_readingsInDoubt) {
            return;
        }
        const std::string cause = fmt::format(
            "{} in {} may be a station or a reading; give --value 1-{} if all are one station's readings, --no-header "
            "--wide if each column is a station, or --station 1 if the first cell names the station",
            inQuotes(line.substr(0, length)), inQuotes(line), m_line.readings.size() + 1);
        if (m_stopsInDoubt) {
            throw InputError(cause);
        }
        throw BadRow(cause);
    }

    RowSink& m_sink;
    std::string m_inputName;
    std::string m_variable;
    bool m_inMessages;
    bool m_numbersAreNames;
    bool m_stopsInDoubt;
    std::size_t m_linesInDoubt = 0;
    std::size_t m_readingsInDoubt = 0;
    bool m_sawStation = false;
    Layout m_layout;
    BareLine m_line;
    RowFilter m_filter;
};

/// Whether the text above the first bare line could name its columns. If so, taking all columns as one station's
/// readings could mix temperatures with pressures. Two columns can only be a station and a value.
bool headsTheLine(std::span<const std::string_view> above, std::string_view line)
{
    const std::size_t end = firstSeparator(trimmed(line));
    const char separator = end == std::string_view::npos ? ',' : trimmed(line)[end];
    const auto gaps = std::ranges::count(line, separator);
    const auto isEmpty = [&](std::string_view text) { return splitList(text, separator).empty(); };
    while (gaps > 0 && !above.empty() && isEmpty(above.back())) {
        above = above.first(above.size() - 1);
        if (!above.empty() && above.back().find(", ") != std::string_view::npos) {
            return false; // It is prose with a blank line below it, not a header.
        }
    }
    if (gaps == 1 || above.empty() || isEmpty(above.back())) {
        return false;
    }
    const std::vector<std::string> names = splitList(above.back(), separator);
    return std::ranges::count(above.back(), separator) == gaps && (gaps == 0 || names.size() > 1) &&
           std::ranges::none_of(names, [](const std::string& cell) { return parseNumber(cell).has_value(); });
}

} // namespace

bool isBareLine(std::string_view line)
{
    BareLine bare;
    return readsWell(bare, line);
}

bool isBareLineWithUnits(std::string_view line)
{
    BareLine bare({}, Medium::Link, true);
    return readsWell(bare, line);
}

bool startsWithShortNumber(std::string_view line)
{
    line = trimmed(line);
    const std::size_t length = lengthOfFirstNumber(line);
    return length > 0 && (length < shortestId || line.front() < '0' || line.front() > '9');
}

std::string whyNotData(std::string_view line)
{
    return inQuotes(line) + " is not a JSON object, a header, or a line like b2,2.5,2.7";
}

std::unique_ptr<LineParser> createBareParser(const ParserSetup& setup)
{
    return std::make_unique<BareParser>(setup);
}

std::unique_ptr<LineParser> openBareParser(const ParserSetup& setup)
{
    const ColumnChoice& choice = setup.choice;
    const bool table = choosesByNumber(choice) || choice.wide;
    if (choice.noHeader && !table) {
        return createBareParser(setup);
    }
    if (setup.medium == Medium::File || table) {
        return nullptr;
    }
    const auto plain = std::ranges::find_if(setup.head, isBareLine);
    const std::string_view* const first = plain != setup.head.end() ? &*plain : findBareWithUnits(setup);
    const auto isHeader = [&](std::string_view line) {
        return !isBareLine(line) && std::ranges::any_of(std::string_view(",;\t|"), [&](char separator) {
            std::string names(line.substr(line.starts_with('#') ? 1 : 0));
            std::erase(names, '"');
            return hasExpectedName(splitList(names, separator), setup.choice);
        });
    };
    if (first == nullptr || std::ranges::any_of(setup.head, isHeader) ||
        headsTheLine({setup.head.data(), first}, choice.decimalComma && isLoneNumber(trimmed(*first)) ? "0" : *first)) {
        return nullptr;
    }
    // If the user named columns, the text above the first bare line may be a header that lacks them.
    const bool asked =
        !choice.values.empty() || !choice.variables.empty() || !choice.station.empty() || !choice.time.empty();
    return !asked || first == setup.head.data() ? createBareParser(setup) : nullptr;
}

} // namespace tidemark
