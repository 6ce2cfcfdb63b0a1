#pragma once

#include <QObject>

#include <optional>
#include <string>
#include <vector>

namespace tidemark {

/// All stations in order of first appearance, with a tick on those whose streams are plotted.
class StationsModel : public QObject {
    Q_OBJECT

public:
    using Names = std::vector<std::string>;

    static constexpr std::size_t mostChosen = 8;
    /// So many of the first stations are ticked while none that the user chose is there.
    static constexpr std::size_t chosenByDefault = 4;

    /// Keeps the first `kept` names and adds `added`.
    void update(std::size_t kept, const Names& added);

    /// Oldest choice first. One more than mostChosen unticks the oldest.
    const Names& chosen() const { return m_chosen; }
    void chooseNone();
    void chooseAlso(const std::string& name);
    void setChosen(const std::string& name, bool chosen);
    void chooseOnly(const Names& chosen);
    /// The same for stations that may not be there yet. Until one of them is, the first few are ticked.
    void expect(const Names& names);
    /// What the user has chosen, if anything.
    const std::optional<Names>& wished() const { return m_userChoice; }
    /// A place decides a colour. A station keeps its own for as long as it is chosen, and a new one takes the first
    /// free.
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
    /// What the user chose last.
    std::optional<Names> m_userChoice;
    bool m_userChoiceApplies = false;
};

} // namespace tidemark
