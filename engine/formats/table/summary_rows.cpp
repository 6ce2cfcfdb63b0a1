#include "engine/formats/table/summary_rows.h"

#include "engine/core/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tidemark {
namespace {

constexpr auto totalNames = std::to_array<std::string_view>(
    {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "average", "mean"});
/// These are also the names of people, places and shares, so they count only after one of the others.
constexpr auto furtherNames =
    std::to_array<std::string_view>({"avg", "min", "max", "minimum", "maximum", "median", "count"});

} // namespace

bool SummaryRows::isNewSummary(std::string_view label)
{
    label.remove_suffix(label.ends_with(':') ? 1 : 0);
    const auto isIt = [label](std::string_view name) {
        return name.size() == label.size() && name.front() == (label.front() | ' ') && sameName(name, label);
    };
    auto index = static_cast<std::size_t>(std::ranges::find_if(totalNames, isIt) - totalNames.begin());
    if (index == totalNames.size()) {
        const auto* const further = m_held.empty() ? furtherNames.end() : std::ranges::find_if(furtherNames, isIt);
        if (further == furtherNames.end()) {
            return false;
        }
        index += static_cast<std::size_t>(further - furtherNames.begin());
    }
    const bool met = m_metNames[index];
    m_metNames[index] = true;
    return !met;
}

std::vector<SummaryRows::Held> SummaryRows::take()
{
    return std::exchange(m_held, {});
}

} // namespace tidemark
