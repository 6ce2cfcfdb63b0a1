#include "engine/formats/reading_options.h"

#include "engine/core/batch.h"
#include "engine/core/text.h"
#include "engine/core/usage_error.h"
#include "engine/formats/binary/sample_type.h"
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

constexpr auto options = std::to_array<ReadingOption>({
    {"value", "COL[,COL...]", "The readings' columns, by name, number, range (3-9) or pattern ('SPD*')",
     [](Choice& c, Text t) { c.values = parseList(t); }, [](const Choice& c) { return shown(c.values); }},
    {"station", "COL", "The station's column", [](Choice& c, Text t) { c.station = trimmed(t); },
     [](const Choice& c) { return shown(c.station); }},
    {"time", "COL[,COL...]", "The time's column, or those of its parts, such as Date,Hour",
     [](Choice& c, Text t) { c.time = parseList(t); }, [](const Choice& c) { return shown(c.time); }},
    {"wide", "", "Each column but the time's is a station", [](Choice& c, Text) { c.wide = true; },
     [](const Choice& c) { return shown(c.wide); }},
    {"no-header", "", "No line is a header: columns go by number, or lines are station,v1,v2,...",
     [](Choice& c, Text) { c.noHeader = true; }, [](const Choice& c) { return shown(c.noHeader); }},
    {"decimal-comma", "", "A comma in a number is its decimal mark, even in 1,024",
     [](Choice& c, Text) { c.decimalComma = true; }, [](const Choice& c) { return shown(c.decimalComma); }},
    {"where", "FIELD=VALUE", "Keep only the rows that match; it may be given again", addCondition, conditions, true},
    {"missing", "CODE[,CODE...]", "Numbers and words that stand for a missing reading, such as -99.9,mq",
     [](Choice& c, Text t) { std::ranges::copy(parseList(t), std::back_inserter(c.missing)); },
     [](const Choice& c) { return shown(c.missing); }, true},
    {"date-order", "dmy|mdy|ymd", "How to read 01/02/2026, if no date in the input settles it", setOrder,
     [](const Choice& c) { return shown(std::string(orderNames.at(static_cast<std::size_t>(c.times.order)))); }},
    {"timezone", "ZONE", "Of times that name none, such as Europe/Berlin or +10:00 (UTC)",
     [](Choice& c, Text t) {
         [[maybe_unused]] const TimeZone checked(t);
         c.times.zone = trimmed(t);
     },
     [](const Choice& c) { return shown(c.times.zone); }},
    {"window", "N", "A station's readings are its last N values",
     [](Choice& c, Text t) { c.window = parseWhole(t, 1, maxUpdateReadings); },
     [](const Choice& c) { return shown(c.window); }},
    {"raw", "TYPE", "Read bare binary numbers: f32, f64, i16, i32, u8, ci16, cf32 and others",
     [](Choice& c, Text t) { c.raw.type = sampleTypeNamed(t).name; }, [](const Choice& c) { return shown(c.raw.type); },
     false, true},
    {"big-endian", "", "Raw numbers have their highest byte first", [](Choice& c, Text) { c.raw.bigEndian = true; },
     [](const Choice& c) { return shown(c.raw.bigEndian); }, false, true},
    {"offset", "BYTES", "Where the raw numbers start (0)",
     [](Choice& c, Text t) { c.raw.offsetBytes = parseWhole(t, 0); },
     [](const Choice& c) { return shown(c.raw.offsetBytes); }, false, true},
    {"count", "VALUES", "How many raw numbers to read (all)", [](Choice& c, Text t) { c.raw.count = parseWhole(t, 1); },
     [](const Choice& c) { return shown(c.raw.count); }, false, true},
    {"length", "VALUES", "Raw numbers in an update (1024)",
     [](Choice& c, Text t) { c.raw.length = parseWhole(t, 1, maxUpdateReadings); },
     [](const Choice& c) { return shown(c.raw.length); }, false, true},
    {"channels", "N", "Raw numbers take turns among so many stations (1)",
     [](Choice& c, Text t) { c.raw.channels = parseWhole(t, 1, maxStations); },
     [](const Choice& c) { return shown(c.raw.channels); }, false, true},
    {"rate", "HZ", "Raw numbers a second in each channel, such as 20e6 or 48k",
     [](Choice& c, Text t) { c.raw.rate = parseRate(t); }, [](const Choice& c) { return shown(c.raw.rate); }, false,
     true},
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
