#include "engine/analysis/checks/check_settings.h"

#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace tidemark {
namespace {

constexpr std::array<std::string_view, checkCount> forms = {"LOW,HIGH[,SUSPECT_LOW,SUSPECT_HIGH]",
                                                            "SUSPECT[,FAIL]",
                                                            "AMOUNT/TIME",
                                                            "SUSPECT_TIME[,FAIL_TIME[,TOLERANCE]]",
                                                            "AMOUNT",
                                                            "AMOUNT",
                                                            "TIME",
                                                            "AMOUNT"};

void require(bool holds, const std::string& cause)
{
    if (!holds) {
        throw std::invalid_argument(cause);
    }
}

double number(std::string_view text)
{
    const std::optional<double> value = parseNumber(text);
    require(value.has_value(), inQuotes(text) + " is not a number");
    return *value;
}

double amount(std::string_view text)
{
    const double value = number(text);
    require(value >= 0, inQuotes(text) + " is below 0");
    return value;
}

CheckSettings::Range rangeOf(std::string_view lowText, std::string_view highText)
{
    const double low = number(lowText);
    const double high = number(highText);
    require(low <= high, "the low limit is above the high one");
    return {low, high};
}

void read(Check check, std::string_view value, CheckSettings& into)
{
    const std::vector<std::string> items = splitList(value, check == Check::RateOfChange ? '/' : ',');
    const auto needs = [&items](std::size_t least, std::size_t most) {
        require(items.size() >= least && items.size() <= most && (most < 4 || items.size() != 3),
                "that is the wrong number of values");
    };
    switch (check) {
    case Check::GrossRange:
        needs(2, 4);
        into.range = {rangeOf(items[items.size() - 2], items.back()), rangeOf(items[0], items[1])};
        require(into.range->suspect.low >= into.range->fail.low && into.range->suspect.high <= into.range->fail.high,
                "the suspect range must lie within the first");
        break;
    case Check::Spike:
        needs(1, 2);
        into.spike = {amount(items[0]), items.size() > 1 ? amount(items[1]) : std::numeric_limits<double>::infinity()};
        require(into.spike->suspect <= into.spike->fail, "the suspect limit is above the failing one");
        break;
    case Check::RateOfChange: {
        needs(2, 2);
        const bool bareUnit = std::isalpha(static_cast<unsigned char>(items[1].front())) != 0;
        into.rate = {amount(items[0]), parseDuration(bareUnit ? "1" + items[1] : items[1])};
        break;
    }
    case Check::FlatLine:
        needs(1, 3);
        into.flat = {parseDuration(items[0]), items.size() > 1 ? parseDuration(items[1]) : Duration::max()};
        into.flatTolerance = items.size() > 2 ? amount(items[2]) : 0;
        require(into.flat->suspect <= into.flat->fail, "the suspect time is above the failing one");
        break;
    case Check::Moved:
    case Check::Outside:
        needs(1, 1);
        (check == Check::Moved ? into.moved : into.outside) = amount(items[0]);
        break;
    case Check::Silent:
        needs(1, 1);
        into.silent = parseDuration(items[0]);
        break;
    case Check::Neighbours:
        needs(1, 1);
        into.neighbours = amount(items[0]);
        break;
    }
}

} // namespace

CheckSettings CheckSettings::parse(const std::vector<std::string>& settings)
{
    CheckSettings parsed;
    for (const std::string_view setting : settings) {
        const std::size_t equals = std::min(setting.find('='), setting.size());
        const std::string_view name = trimmed(setting.substr(0, equals));
        const std::string_view value = trimmed(setting.substr(std::min(equals + 1, setting.size())));
        const auto which = static_cast<std::size_t>(
            std::ranges::find_if(checkNames, [name](std::string_view known) { return sameName(known, name); }) -
            checkNames.begin());
        require(which < checkCount,
                fmt::format("there is no check {}; there are {}", inQuotes(name), fmt::join(checkNames, ", ")));
        parsed.off[which] = sameName(value, "off");
        std::erase(parsed.given[which] = value, ' ');
        try {
            // Naming this check is what gives it a column of flags, so it can be named without a limit.
            if (checkNames[which] == nameOf(Check::Neighbours) &&
                (equals == setting.size() || sameName(value, "on") || sameName(value, "auto"))) {
                parsed.neighbours.reset();
                parsed.given[which].clear();
            } else if (!parsed.off[which]) {
                read(static_cast<Check>(which), value, parsed);
            }
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(fmt::format("{0}: {1}; write {2}={3} or {2}=off", inQuotes(setting),
                                                    error.what(), checkNames[which], forms[which]));
        }
    }
    return parsed;
}

} // namespace tidemark
