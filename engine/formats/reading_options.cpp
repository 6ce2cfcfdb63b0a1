#include "engine/formats/reading_options.h"

#include "engine/core/batch.h"
#include "engine/core/series/series_name.h"
#include "engine/core/text.h"
#include "engine/core/usage_error.h"
#include "engine/formats/binary/sample_type.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/formats/time/counted_time.h"
#include "engine/formats/time/time_zone.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

namespace tidemark {
namespace {

using Texts = std::vector<std::string>;
using Text = std::string_view;
using Choice = ColumnChoice;

Texts shown(const std::string& text)
{
    return text.empty() ? Texts() : Texts{text};
}

Texts shown(const Texts& list)
{
    return shown(fmt::format("{}", fmt::join(list, ",")));
}

Texts shown(bool on)
{
    return on ? Texts{""} : Texts();
}

template <class Number>
Texts shown(const std::optional<Number>& number)
{
    return number ? Texts{fmt::format("{}", *number)} : Texts();
}

Texts parseList(Text text)
{
    Texts list = splitList(text);
    if (list.empty()) {
        throw std::invalid_argument("it names nothing");
    }
    return list;
}

std::uint64_t parseWhole(Text text, std::uint64_t least, std::uint64_t most = INT64_MAX)
{
    text = trimmed(text);
    const bool hex = text.starts_with("0x");
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), number, hex ? 16 : 10);
    if (error != std::errc() || end != text.end() || number < least || number > most) {
        throw std::invalid_argument(fmt::format("{} is not a whole number from {}{}", inQuotes(text), least,
                                                most == INT64_MAX ? "" : fmt::format(" to {}", most)));
    }
    return number;
}

double parseRate(Text text)
{
    Text digits = trimmed(text);
    digits.remove_suffix(digits.ends_with("Hz") ? 2 : 0);
    const double factor =
        digits.ends_with('k') ? 1e3 : (digits.ends_with('M') ? 1e6 : (digits.ends_with('G') ? 1e9 : 1));
    const double rate = parseNumber(digits.substr(0, digits.size() - (factor > 1 ? 1 : 0))).value_or(0) * factor;
    if (rate < 1e-6 || rate > 1e12) {
        throw std::invalid_argument(inQuotes(text) + " is not a rate above 0, such as 250, 44.1k or 20e6");
    }
    return rate;
}

constexpr std::array<Text, 4> orderNames = {"", "dmy", "mdy", "ymd"};

void setOrder(Choice& choice, Text text)
{
    const auto* const found =
        std::ranges::find_if(orderNames, [&](Text name) { return sameName(name, trimmed(text)); });
    if (found == orderNames.end()) {
        throw std::invalid_argument(inQuotes(text) + " is not dmy (day first), mdy (month first) or ymd");
    }
    choice.times.order = static_cast<DateOrder>(found - orderNames.begin());
}

void addCondition(Choice& choice, Text text)
{
    const std::size_t equals = text.find('=');
    const Text field = trimmed(text.substr(0, equals));
    if (equals == Text::npos || field.empty() || Text("!<>").find(field.back()) != Text::npos) {
        throw std::invalid_argument(inQuotes(text) + " is not of the form FIELD=VALUE");
    }
    choice.where.push_back({std::string(field), std::string(trimmed(text.substr(equals + 1)))});
}

Texts conditions(const Choice& choice)
{
    Texts texts;
    for (const Condition& condition : choice.where) {
        texts.push_back(condition.field + '=' + condition.value);
    }
    return texts;
}

void setVariables(Choice& choice, Text text)
{
    choice.variables = parseList(text);
    if (choice.variables.size() > maxVariables) {
        throw std::invalid_argument(
            fmt::format("it names {} variables; the limit is {}", choice.variables.size(), maxVariables));
    }
    for (const std::string& name : choice.variables) {
        if (std::ranges::count(choice.variables, name) > 1) {
            throw std::invalid_argument(fmt::format("it names {} twice", inQuotes(name)));
        }
    }
}

void setZone(Choice& choice, Text text)
{
    [[maybe_unused]] const TimeZone checked(text);
    choice.times.zone = trimmed(text);
}

void setDecimalMark(Choice& choice, char mark)
{
    choice.decimalComma = mark == ',';
    choice.decimalPoint = mark == '.';
}

void setTimeUnit(Choice& choice, Text text)
{
    if (trimmed(text) != spreadsheetDays && !CountedTime::parse(text)) {
        throw std::invalid_argument(inQuotes(text) + " is not s, ms, us, ns, excel or such as 'days since 1950-01-01'");
    }
    choice.times.unit = trimmed(text);
}

Texts dateOrders()
{
    return {orderNames.begin() + 1, orderNames.end()};
}

Texts sampleTypeNames()
{
    Texts names;
    for (const SampleType& type : sampleTypes()) {
        names.emplace_back(type.name);
    }
    return names;
}

constexpr auto options = std::to_array<ReadingOption>({
    {.name = "value",
     .valueName = "COL[,COL...]",
     .help = "The readings' columns, by name, number, range (3-9) or pattern ('SPD*')",
     .columns = &Choice::values,
     .field = {.label = "&Value",
               .toolTip = "The readings' column or JSON path; several with commas between, a range such as 3-9, or a "
                          "pattern such as SPD*."},
     .set = [](Choice& c, Text t) { c.values = parseList(t); },
     .get = [](const Choice& c) { return shown(c.values); }},
    {.name = "variables",
     .valueName = "NAME[,NAME...]|all",
     .help = "Several variables at once, each with an index of its own",
     .columns = &Choice::variables,
     .field = {.label = "Variables", .hint = "all, or such as A,B", .line = 1},
     .set = setVariables,
     .get = [](const Choice& c) { return shown(c.variables); }},
    {.name = "group",
     .valueName = "COL",
     .help = "The column that names a station's group, which gets quantiles of its own",
     .field = {.label = "Group", .hint = "none, or its column", .line = 1},
     .set = [](Choice& c, Text t) { c.group = trimmed(t); },
     .get = [](const Choice& c) { return shown(c.group); }},
    {.name = "station",
     .valueName = "COL[,COL...]",
     .help = "The station's column, several whose cells are joined with /, or none",
     .columns = &Choice::station,
     .field = {.label = "S&tation"},
     .set = [](Choice& c, Text t) { c.station = parseList(t); },
     .get = [](const Choice& c) { return shown(c.station); }},
    {.name = "time",
     .valueName = "COL[,COL...]",
     .help = "The time's column, or those of its parts, such as Date,Hour",
     .columns = &Choice::time,
     .field = {.label = "Ti&me"},
     .set = [](Choice& c, Text t) { c.time = parseList(t); },
     .get = [](const Choice& c) { return shown(c.time); }},
    {.name = "wide",
     .help = "Each column but the time's is a station",
     .field = {.label = "A station a col&umn", .line = 2},
     .set = [](Choice& c, Text) { c.wide = true; },
     .get = [](const Choice& c) { return shown(c.wide); }},
    {.name = "no-header",
     .help = "No line is a header: columns go by number, or lines are station,v1,v2,...",
     .field = {.label = "No &header", .line = 2},
     .set = [](Choice& c, Text) { c.noHeader = true; },
     .get = [](const Choice& c) { return shown(c.noHeader); }},
    {.name = "decimal-comma",
     .help = "A comma in a number is its decimal mark, even in 1,024",
     .field = {.label = "Decimal commas", .line = 3},
     .set = [](Choice& c, Text) { setDecimalMark(c, ','); },
     .get = [](const Choice& c) { return shown(c.decimalComma); }},
    {.name = "decimal-point",
     .help = "A point in a number is its decimal mark, and a comma groups thousands",
     .field = {.label = "Decimal points", .line = 3},
     .set = [](Choice& c, Text) { setDecimalMark(c, '.'); },
     .get = [](const Choice& c) { return shown(c.decimalPoint); }},
    {.name = "where",
     .valueName = "FIELD=VALUE",
     .help = "Keep only the rows that match; it may be given again",
     .repeats = true,
     .field = {.label = "Only where", .hint = "all rows, or such as type=match & side=buy", .line = 6},
     .set = addCondition,
     .get = conditions},
    {.name = "missing",
     .valueName = "CODE[,CODE...]",
     .help = "Numbers and words that stand for a missing reading, such as 9999,mq; with none, no code is guessed",
     .repeats = true,
     .field = {.label = "Missing", .hint = "such as -99.9,mq", .line = 5},
     .set = [](Choice& c, Text t) { std::ranges::copy(parseList(t), std::back_inserter(c.missing)); },
     .get = [](const Choice& c) { return shown(c.missing); }},
    {.name = "date-order",
     .valueName = "dmy|mdy|ymd",
     .help = "How to read 01/02/2026, if no date in the input settles it",
     .field = {.label = "Date order", .hint = "as dates show", .offers = dateOrders, .line = 4},
     .set = setOrder,
     .get = [](const Choice& c) { return shown(std::string(orderNames.at(static_cast<std::size_t>(c.times.order)))); }},
    {.name = "timezone",
     .valueName = "ZONE",
     .help = "Of times that name none, such as Europe/Berlin or +10:00 (UTC)",
     .field = {.label = "Time zone", .hint = "UTC", .line = 4},
     .set = setZone,
     .get = [](const Choice& c) { return shown(c.times.zone); }},
    {.name = "time-unit",
     .valueName = "UNIT",
     .help = "Of times that are numbers: s, ms, us, ns, 'days since DATE', or excel for its days",
     .field = {.label = "Time unit", .hint = "as times show", .line = 6},
     .set = setTimeUnit,
     .get = [](const Choice& c) { return shown(c.times.unit); }},
    {.name = "window",
     .valueName = "N",
     .help = "A station's readings are its last N values",
     .field = {.label = "Window", .hint = "last N values", .line = 5},
     .set = [](Choice& c, Text t) { c.window = parseWhole(t, 1, maxUpdateReadings); },
     .get = [](const Choice& c) { return shown(c.window); }},
    {.name = "encoding",
     .valueName = "NAME",
     .help = "Of text without a byte-order mark, such as windows-1252 (UTF-8)",
     .field = {.label = "Encoding", .hint = "UTF-8", .line = 7},
     .set = [](Choice& c, Text t) { c.encoding = checkedEncoding(t); },
     .get = [](const Choice& c) { return shown(c.encoding); }},
    {.name = "sheet",
     .valueName = "NAME",
     .help = "The sheet of a workbook, by name or number, if several have data",
     .field = {.label = "Sheet", .hint = "the one with data", .line = 7},
     .set = [](Choice& c, Text t) { c.sheet = trimmed(t); },
     .get = [](const Choice& c) { return shown(c.sheet); }},
    {.name = "raw",
     .valueName = "TYPE",
     .help = "Read bare binary numbers: f32, f64, i16, i32, u8, cu8, ci16, cf32 and others",
     .binary = true,
     .field = {.label = "Raw binary", .hint = "no", .offers = sampleTypeNames, .line = 8},
     .set = [](Choice& c, Text t) { c.raw.type = sampleTypeNamed(t).name; },
     .get = [](const Choice& c) { return shown(c.raw.type); }},
    {.name = "big-endian",
     .help = "Raw numbers have their highest byte first",
     .binary = true,
     .field = {.label = "Big-endian", .line = 8},
     .set = [](Choice& c, Text) { c.raw.bigEndian = true; },
     .get = [](const Choice& c) { return shown(c.raw.bigEndian); }},
    {.name = "offset",
     .valueName = "BYTES",
     .help = "Where the raw numbers start (0)",
     .binary = true,
     .field = {.label = "Offset", .hint = "0 bytes", .line = 9},
     .set = [](Choice& c, Text t) { c.raw.offsetBytes = parseWhole(t, 0); },
     .get = [](const Choice& c) { return shown(c.raw.offsetBytes); }},
    {.name = "count",
     .valueName = "VALUES",
     .help = "How many raw numbers to read (all)",
     .binary = true,
     .field = {.label = "Count", .hint = "all values", .line = 9},
     .set = [](Choice& c, Text t) { c.raw.count = parseWhole(t, 1); },
     .get = [](const Choice& c) { return shown(c.raw.count); }},
    {.name = "length",
     .valueName = "VALUES",
     .help = "Raw numbers in an update (1024)",
     .binary = true,
     .field = {.label = "Length", .hint = "1024 values", .line = 10},
     .set = [](Choice& c, Text t) { c.raw.length = parseWhole(t, 1, maxUpdateReadings); },
     .get = [](const Choice& c) { return shown(c.raw.length); }},
    {.name = "channels",
     .valueName = "N",
     .help = "Raw numbers take turns among so many stations (1)",
     .binary = true,
     .field = {.label = "Channels", .hint = "1", .line = 10},
     .set = [](Choice& c, Text t) { c.raw.channels = parseWhole(t, 1, maxStations); },
     .get = [](const Choice& c) { return shown(c.raw.channels); }},
    {.name = "rate",
     .valueName = "HZ",
     .help = "Raw numbers a second in each channel, such as 20e6 or 48k",
     .binary = true,
     .field = {.label = "Rate", .hint = "values a second, such as 48k", .line = 11},
     .set = [](Choice& c, Text t) { c.raw.rate = parseRate(t); },
     .get = [](const Choice& c) { return shown(c.raw.rate); }},
});

} // namespace

std::span<const ReadingOption> readingOptions()
{
    return options;
}

const ReadingOption* findReadingOption(std::string_view name)
{
    const auto* const found = std::ranges::find(options, name, &ReadingOption::name);
    return found == options.end() ? nullptr : found;
}

std::vector<ReadingSetting> settingsOf(const ColumnChoice& choice)
{
    std::vector<ReadingSetting> settings;
    for (const ReadingOption& option : options) {
        for (const std::string& text : option.get(choice)) {
            settings.emplace_back(option.name, text);
        }
    }
    return settings;
}

ColumnChoice withSettings(const ColumnChoice& base, const std::vector<ReadingSetting>& settings)
{
    ColumnChoice choice = base;
    const auto given = [&](Text name) { return std::ranges::count(settings, name, &ReadingSetting::first); };
    if (given("decimal-comma") > 0 && given("decimal-point") > 0) {
        throw UsageError("decimal-comma and decimal-point contradict each other; give one of them");
    }
    choice.where.resize(given("where") > 0 ? 0 : choice.where.size());
    choice.missing.resize(given("missing") > 0 ? 0 : choice.missing.size());
    for (const auto& [name, text] : settings) {
        const ReadingOption* const option = findReadingOption(name);
        if (option == nullptr) {
            throw UsageError(fmt::format("there is no setting {}; an input takes {}", inQuotes(name),
                                         fmt::join(std::views::transform(options, &ReadingOption::name), ", ")));
        }
        try {
            if (option->valueName.empty() != trimmed(text).empty()) {
                throw std::invalid_argument(option->valueName.empty() ? "it takes no value" : "it is empty");
            }
            if (!option->repeats && given(name) > 1) {
                throw std::invalid_argument("it is given twice");
            }
            option->set(choice, text);
        } catch (const std::invalid_argument& error) {
            throw UsageError(name + ": " + error.what());
        }
    }
    return choice;
}

} // namespace tidemark
