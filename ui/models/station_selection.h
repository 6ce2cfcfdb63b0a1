#pragma once

#include "engine/core/batch.h"

#include <QObject>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tidemark {

/// Knows the names of all stations, and which of them are chosen for plotting.
class StationSelection : public QObject {
    Q_OBJECT

public:
    using Names = std::vector<std::string>;

    static constexpr std::size_t mostChosen = 8;
    /// The number of stations, from the first, that are chosen while no station of the user's choice is present.
    static constexpr std::size_t chosenByDefault = 4;

    /// Keeps the first `kept` names and adds `added`.
    void update(std::size_t kept, const Names& added);
    /// Removes the names at these places, which are in rising order. The user's choice stays.
    void forget(std::span<const StationId> places);

    /// Oldest choice first. Choosing more than mostChosen drops the oldest.
    const Names& chosen() const { return m_chosen; }
    void chooseAlso(const std::string& name);
    void setChosen(const std::string& name, bool chosen);
    void chooseOnly(const Names& chosen);
    /// Like chooseOnly(), for stations that may not have appeared yet. Until one of them does, the first few are
    /// chosen.
    void expect(const Names& names);
    /// What the user has chosen, if anything.
    const std::optional<Names>& userChoice() const { return m_userChoice; }
    /// The place of each chosen station, which is the number of its colour. A station keeps its place while it is
    /// chosen, and a newly chosen one takes the first that is free.
    const std::vector<std::size_t>& places() const { return m_places; }
    std::optional<std::size_t> placeOf(const std::string& name) const;

signals:
    void chosenChanged();

private:
    void choose(Names chosen);
    std::vector<std::size_t> placesFor(const Names& chosen) const;

    Names m_names;
    Names m_chosen;
    std::vector<std::size_t> m_places;
    std::optional<Names> m_userChoice;
    bool m_userChoiceApplies = false;
};

} // namespace tidemark
