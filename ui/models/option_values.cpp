#include "option_values.h"

#include "cell_text.h"
#include "input_error.h"

#include <algorithm>
#include <charconv>
#include <climits>

namespace tidemark {

BackendChoice parseBackend(std::string_view text)
{
    for (const BackendChoice choice : {BackendChoice::Auto, BackendChoice::Cuda, BackendChoice::Cpu}) {
        if (sameName(text, nameOf(choice))) {
            return choice;
        }
    }
    throw std::invalid_argument(inQuotes(text) + " is not auto, cuda or cpu");
}

std::string_view nameOf(BackendChoice choice)
{
    return choice == BackendChoice::Auto ? "auto" : (choice == BackendChoice::Cuda ? "cuda" : "cpu");
}

std::size_t parseCount(std::string_view text)
{
    std::size_t limit = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), limit);
    if (error != std::errc() || end != text.end() || limit == 0) {
        throw std::invalid_argument(inQuotes(text) + " is not a whole number above 0");
    }
    return limit;
}

unsigned parseThreads(std::string_view text)
{
    return static_cast<unsigned>(std::min<std::size_t>(parseCount(text), UINT_MAX));
}

Time parseTime(std::string_view text)
{
    try {
        return TimeReader().read(text);
    } catch (const BadRow& bad) {
        throw std::invalid_argument(bad.what());
    }
}

bool parseForecast(std::string_view text, std::optional<Duration>& horizon)
{
    const bool on = !sameName(text, "off");
    horizon = on && !sameName(text, "auto") ? std::optional(parseDuration(text)) : std::nullopt;
    return on;
}

} // namespace tidemark
