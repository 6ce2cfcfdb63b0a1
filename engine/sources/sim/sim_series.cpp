#include "engine/sources/sim/sim_series.h"

#include "engine/core/text.h"
#include "engine/core/usage_error.h"
#include "engine/formats/records/variables/variable_choice.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

SimSeries::SimSeries(Offer offer, const ColumnChoice& choice)
    : m_offer(std::move(offer)), m_grouped(!choice.group.empty())
{
    if (m_grouped && !sameName(choice.group, m_offer.groupColumn)) {
        throw UsageError(fmt::format("{}: no column {}; {}", m_offer.input, inQuotes(choice.group),
                                     m_offer.groupColumn.empty() ? "it has no groups without the parameter groups="
                                                                 : "its groups are in " + m_offer.groupColumn));
    }
    for (const std::string& wanted : choice.takesAllVariables() ? ColumnNames{"*"} : choice.variables) {
        choose(wanted);
    }
    if (m_chosen.empty()) {
        // A --value that it does not know is meant for the files beside it.
        const auto named = std::ranges::find_if(m_offer.variables, [&](const Variable& variable) {
            return choice.values.size() == 1 && sameName(choice.values.front(), variable.name);
        });
        m_chosen.push_back(named == m_offer.variables.end() ? 0 : named - m_offer.variables.begin());
    }
}

void SimSeries::choose(const std::string& wanted)
{
    ColumnNames known;
    bool found = false;
    for (std::size_t place = 0; place < m_offer.variables.size(); ++place) {
        const std::string& name = known.emplace_back(m_offer.variables[place].name);
        const bool fits = isPattern(wanted) ? fitsPattern(wanted, name) : sameName(wanted, name);
        found = found || fits;
        if (fits && std::ranges::count(m_chosen, place) == 0) {
            m_chosen.push_back(place);
            m_names.push_back(isPattern(wanted) ? name : wanted);
        }
    }
    if (!found) {
        throw UsageError(fmt::format("{}: no variable {}; {}", m_offer.input, inQuotes(wanted), listColumns(known)));
    }
}

std::string SimSeries::packedName(std::uint32_t series, std::string_view station, std::string_view group) const
{
    const std::string_view variable = m_names.empty() ? std::string_view() : m_names[series % perStation()];
    return SeriesName{station, variable, m_grouped ? std::optional(group) : std::nullopt}.packed();
}

Layout SimSeries::describe(Layout layout) const
{
    if (!m_names.empty()) {
        layout.values = m_names;
        layout.unit.clear();
        for (std::size_t i = 0; i < m_names.size(); ++i) {
            layout.variables.push_back({m_names[i], m_offer.variables[m_chosen[i]].unit});
        }
    } else if (m_chosen.front() != 0) {
        layout.values = {m_offer.variables[m_chosen.front()].name};
        layout.unit = m_offer.variables[m_chosen.front()].unit;
    }
    return layout;
}

std::optional<std::uint64_t> SimSeries::updatesIn(std::optional<std::uint64_t> reports) const
{
    if (!reports) {
        return std::nullopt;
    }
    return std::min(*reports, UINT64_MAX / perStation()) * perStation();
}

} // namespace tidemark
