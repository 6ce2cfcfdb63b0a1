#include "engine/formats/undecoded.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::string_view encodingAdvice =
    " is not UTF-8, or not in the encoding given; name the text's encoding, as in --encoding windows-1252";

} // namespace

std::string whyUndecoded(std::string_view what, std::string_view text)
{
    return fmt::format("{} {}{}", what, inQuotes(text), encodingAdvice);
}

std::optional<std::string> whyUndecoded(const Layout& layout)
{
    for (const ColumnNames& names : {layout.values, layout.time, ColumnNames{layout.station}}) {
        if (const auto name = std::ranges::find_if(names, isUndecoded); name != names.end()) {
            return whyUndecoded("the column's name", *name);
        }
    }
    return isUndecoded(layout.unit) ? std::optional(whyUndecoded("the unit", layout.unit)) : std::nullopt;
}

std::optional<std::string> whyUndecoded(const ColumnError& error, const ColumnChoice& choice)
{
    const auto allAscii = [](const ColumnNames& names) { return std::ranges::all_of(names, isAscii); };
    const bool plainlyNamed = allAscii(choice.values) && allAscii(choice.variables) && isAscii(choice.group) &&
                              allAscii(choice.station) && allAscii(choice.time) &&
                              std::ranges::all_of(choice.where, isAscii, &Condition::field);
    const auto name = std::ranges::find_if(error.columns(), isUndecoded);
    return plainlyNamed || name == error.columns().end() ? std::nullopt
                                                         : std::optional(whyUndecoded("the column's name", *name));
}

std::string causeInFile(std::size_t line, std::string_view cause)
{
    if (cause.ends_with(encodingAdvice)) {
        throw InputError(fmt::format("in line {}, {}", line, cause));
    }
    return fmt::format("{}{}", cause, isUndecoded(cause) ? " (if the text is not UTF-8, give --encoding)" : "");
}

} // namespace tidemark
