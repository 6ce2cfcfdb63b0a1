#include "ui/models/station_selection.h"

#include "engine/history/renumbering.h"

#include <algorithm>

namespace tidemark {

void StationSelection::update(std::size_t kept, const Names& added)
{
    if (kept < m_names.size()) {
        m_names.resize(kept);
        m_userChoiceApplies = false;
    }
    m_names.insert(m_names.end(), added.begin(), added.end());

    // The user's choice survives a restart of the source, and applies again as soon as one of its stations reappears.
    m_userChoiceApplies = m_userChoice && (m_userChoiceApplies || m_userChoice->empty() ||
                                           std::ranges::find_first_of(added, *m_userChoice) != added.end());
    const auto first = std::span(m_names).first(std::min(m_names.size(), chosenByDefault));
    choose(m_userChoiceApplies ? *m_userChoice : Names(first.begin(), first.end()));
}

void StationSelection::forget(std::span<const StationId> places)
{
    erasePlaces(m_names, places);
    update(m_names.size(), {});
}

void StationSelection::chooseOnly(const Names& chosen)
{
    m_userChoice = chosen;
    m_userChoiceApplies = true;
    choose(chosen);
}

void StationSelection::choose(Names chosen)
{
    if (chosen == m_chosen) {
        return;
    }
    m_places = placesFor(chosen);
    m_chosen = std::move(chosen);
    emit chosenChanged();
}

std::vector<std::size_t> StationSelection::placesFor(const Names& chosen) const
{
    constexpr std::size_t none = SIZE_MAX;
    std::vector<std::size_t> places(chosen.size());
    std::ranges::transform(chosen, places.begin(),
                           [&](const std::string& name) { return placeOf(name).value_or(none); });
    std::size_t firstFree = 0;
    for (std::size_t& place : places) {
        while (std::ranges::count(places, firstFree) > 0) {
            ++firstFree;
        }
        place = place == none ? firstFree : place;
    }
    return places;
}

void StationSelection::chooseAlso(const std::string& name)
{
    if (std::ranges::count(m_names, name) > 0 && !placeOf(name)) {
        setChosen(name, true);
    }
}

void StationSelection::setChosen(const std::string& name, bool chosen)
{
    Names names = m_chosen;
    std::erase(names, name);
    if (chosen) {
        names.push_back(name);
    }
    if (names.size() > mostChosen) {
        names.erase(names.begin());
    }
    chooseOnly(names);
}

void StationSelection::expect(const Names& names)
{
    m_userChoice = names;
    m_userChoiceApplies = std::ranges::find_first_of(m_names, names) != m_names.end();
    update(m_names.size(), {});
}

std::optional<std::size_t> StationSelection::placeOf(const std::string& name) const
{
    const std::size_t at = std::ranges::find(m_chosen, name) - m_chosen.begin();
    return at < m_chosen.size() ? std::optional(m_places[at]) : std::nullopt;
}

} // namespace tidemark
