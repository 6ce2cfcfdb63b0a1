#include "engine/settings/value_text.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/time/time_reader.h"

#include <algorithm>
#include <charconv>
#include <climits>

namespace tidemark {
namespace {

constexpr std::string_view sizeLetters = "BKMGT";

} // namespace

BackendChoice parseBackend(std::string_view text)
{
    for (const BackendChoice choice : {BackendChoice::Auto, BackendChoice::Cuda, BackendChoice::Cpu}) {
        if (sameName(text, formatBackend(choice))) {
            return choice;
        }
    }
    throw std::invalid_argument(inQuotes(text) + " is not auto, cuda or cpu");
}

std::string formatBackend(BackendChoice choice)
{
    return choice == BackendChoice::Auto ? "auto" : (choice == BackendChoice::Cuda ? "cuda" : "cpu");
}

Precision parsePrecision(std::string_view text)
{
    for (const Precision precision : {Precision::Auto, Precision::Single, Precision::Double}) {
        if (sameName(text, formatPrecision(precision))) {
            return precision;
        }
    }
    throw std::invalid_argument(inQuotes(text) + " is not auto, single or double");
}

std::string formatPrecision(Precision precision)
{
    return precision == Precision::Auto ? "auto" : (precision == Precision::Single ? "single" : "double");
}

std::size_t parseCount(std::string_view text)
{
    std::size_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc() || end != text.end() || count == 0) {
        throw std::invalid_argument(inQuotes(text) + " is not a whole number above 0");
    }
    return count;
}

unsigned parseThreads(std::string_view text)
{
    return static_cast<unsigned>(std::min<std::size_t>(parseCount(text), UINT_MAX));
}

int parseDevice(std::string_view text)
{
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number < 0) {
        throw std::invalid_argument(inQuotes(text) + " is not a card's number, from 0; `tidemark doctor` lists them");
    }
    return number;
}

std::size_t parseBytes(std::string_view text)
{
    text = trimmed(text);
    const std::size_t split = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string_view unit = trimmed(text.substr(split));
    double bytes = parseNumber(text.substr(0, split)).value_or(0);
    for (const char letter : sizeLetters) {
        const std::string name(1, letter);
        if ((sameName(unit, name) || sameName(unit, name + "B") || sameName(unit, name + "iB")) && bytes >= 1 &&
            bytes < 1e18) {
            return static_cast<std::size_t>(bytes);
        }
        bytes *= 1024;
    }
    throw std::invalid_argument(inQuotes(text) + " is not a size above 0 with its unit, such as 512M or 2G");
}

std::string formatBytes(std::size_t bytes)
{
    std::size_t unit = 0;
    for (; unit + 1 < sizeLetters.size() && bytes % 1024 == 0; ++unit) {
        bytes /= 1024;
    }
    return std::to_string(bytes) + sizeLetters[unit];
}

Time parseTime(std::string_view text)
{
    try {
        return TimeReader().read(text);
    } catch (const BadRow& bad) {
        throw std::invalid_argument(bad.what());
    }
}

std::string formatQuantiles(const Quantiles& quantiles)
{
    std::string text;
    for (std::size_t i = 0; i < quantiles.size(); ++i) {
        text += (i > 0 ? "," : "") + quantiles.percentage(i);
    }
    return text;
}

} // namespace tidemark
