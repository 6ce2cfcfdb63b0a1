#include "ui/models/stations_model.h"

#include <algorithm>

namespace tidemark {

void StationsModel::update(std::size_t kept, const Names& added)
{
    if (kept < m_names.size()) {
        beginRemoveRows({}, static_cast<int>(kept), rowCount() - 1);
        m_names.resize(kept);
        endRemoveRows();
        m_wishIsKnown = false;
    }
    if (!added.empty()) {
        beginInsertRows({}, rowCount(), static_cast<int>(kept + added.size()) - 1);
        m_names.insert(m_names.end(), added.begin(), added.end());
        endInsertRows();
    }

    // The user's choice outlives a restart of its source, and is back as soon as one of its stations is.
    m_wishIsKnown =
        m_wish && (m_wishIsKnown || m_wish->empty() || std::ranges::find_first_of(added, *m_wish) != added.end());
    choose(m_wishIsKnown
               ? *m_wish
               : Names(m_names.begin(), m_names.begin() + std::min<std::ptrdiff_t>(rowCount(), chosenAtFirst)));
}

void StationsModel::chooseOnly(const Names& chosen)
{
    m_wish = chosen;
    m_wishIsKnown = true;
    choose(chosen);
}

void StationsModel::choose(Names chosen)
{
    if (chosen == m_chosen) {
        return;
    }
    m_places = placesFor(chosen);
    m_chosen = std::move(chosen);
    if (!m_names.empty()) {
        emit dataChanged(index(0), index(rowCount() - 1), {Qt::CheckStateRole});
    }
    emit chosenChanged();
}

std::vector<std::size_t> StationsModel::placesFor(const Names& chosen) const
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

void StationsModel::chooseAlso(const std::string& name)
{
    const auto row = static_cast<int>(std::ranges::find(m_names, name) - m_names.begin());
    if (row < rowCount() && std::ranges::count(m_chosen, name) == 0) {
        setData(index(row), Qt::Checked, Qt::CheckStateRole);
    }
}

void StationsModel::setChosen(const std::string& name, bool chosen)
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

void StationsModel::expect(const Names& names)
{
    m_wish = names;
    m_wishIsKnown = std::ranges::find_first_of(m_names, names) != m_names.end();
    update(m_names.size(), {});
}

std::optional<std::size_t> StationsModel::placeOf(const std::string& name) const
{
    const std::size_t at = std::ranges::find(m_chosen, name) - m_chosen.begin();
    return at < m_chosen.size() ? std::optional(m_places[at]) : std::nullopt;
}

void StationsModel::chooseNone()
{
    chooseOnly({});
}

int StationsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_names.size());
}

QVariant StationsModel::data(const QModelIndex& index, int role) const
{
    const std::string& name = m_names.at(index.row());
    if (role == Qt::CheckStateRole) {
        return std::ranges::count(m_chosen, name) > 0 ? Qt::Checked : Qt::Unchecked;
    }
    return role == Qt::DisplayRole ? QString::fromStdString(name) : QVariant();
}

bool StationsModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole || !index.isValid()) {
        return false;
    }
    setChosen(m_names.at(index.row()), value.toInt() == Qt::Checked);
    return true;
}

Qt::ItemFlags StationsModel::flags(const QModelIndex& index) const
{
    return QAbstractListModel::flags(index) | (index.isValid() ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

} // namespace tidemark
