#include "stations_model.h"

#include <algorithm>

namespace tidemark {

void StationsModel::update(std::size_t kept, const std::vector<std::string>& added, std::size_t total)
{
    if (kept < m_names.size()) {
        beginRemoveRows({}, static_cast<int>(kept), rowCount() - 1);
        m_names.resize(kept);
        endRemoveRows();
        m_choiceInDoubt = true;
    }
    if (!added.empty()) {
        beginInsertRows({}, rowCount(), static_cast<int>(kept + added.size()) - 1);
        m_names.insert(m_names.end(), added.begin(), added.end());
        endInsertRows();
    }

    // The user's choice outlives a restart of its source, so it is given up only once other stations have come and
    // none of the chosen ones has.
    const auto known = [this](const std::string& name) { return std::ranges::find(m_names, name) != m_names.end(); };
    if (m_choiceInDoubt && !m_names.empty() && m_names.size() == total && added.empty()) {
        m_choiceInDoubt = false;
        m_chosenByUser = std::ranges::any_of(m_chosen, known) && m_chosenByUser;
    }
    if (!m_chosenByUser) {
        choose({m_names.begin(), m_names.begin() + std::min<std::ptrdiff_t>(rowCount(), chosenAtFirst)});
    }
}

void StationsModel::choose(std::vector<std::string> chosen)
{
    if (chosen == m_chosen) {
        return;
    }
    m_chosen = std::move(chosen);
    if (!m_names.empty()) {
        emit dataChanged(index(0), index(rowCount() - 1), {Qt::CheckStateRole});
    }
    emit chosenChanged();
}

void StationsModel::chooseNone()
{
    m_chosenByUser = true;
    choose({});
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
    std::vector<std::string> chosen = m_chosen;
    std::erase(chosen, m_names.at(index.row()));
    if (value.toInt() == Qt::Checked) {
        chosen.push_back(m_names.at(index.row()));
    }
    if (chosen.size() > mostChosen) {
        chosen.erase(chosen.begin());
    }
    m_chosenByUser = true;
    choose(std::move(chosen));
    return true;
}

Qt::ItemFlags StationsModel::flags(const QModelIndex& index) const
{
    return QAbstractListModel::flags(index) | (index.isValid() ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

} // namespace tidemark
