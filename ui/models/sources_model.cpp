#include "ui/models/sources_model.h"

#include "ui/models/display_text.h"

#include <algorithm>

namespace tidemark {

void SourcesModel::update(const std::vector<SourceStatus>& sources, double usualGap)
{
    for (int row = rowCount() - 1; row >= 0; --row) {
        if (std::ranges::count(sources, m_sources[row].id, &SourceStatus::id) == 0) {
            beginRemoveRows({}, row, row);
            m_sources.erase(m_sources.begin() + row);
            m_health.erase(m_health.begin() + row);
            endRemoveRows();
        }
    }
    // The engine keeps its sources in order and adds new ones at the end.
    const Instant now = m_clock.now();
    m_health.resize(sources.size(), SourceHealth(now));
    for (std::size_t row = 0; row < sources.size(); ++row) {
        m_health[row].update(sources[row], m_clock, usualGap);
    }
    const int kept = rowCount();
    if (sources.size() > m_sources.size()) {
        beginInsertRows({}, kept, static_cast<int>(sources.size()) - 1);
        m_sources = sources;
        endInsertRows();
    } else {
        m_sources = sources;
    }
    if (kept > 0) {
        emit dataChanged(index(0, 0), index(kept - 1, ColumnCount - 1));
    }
}

std::vector<int> SourcesModel::troubledRows() const
{
    std::vector<int> rows;
    for (int row = 0; row < rowCount(); ++row) {
        if (health(row).trouble() != SourceTrouble::None) {
            rows.push_back(row);
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [this](int row) { return health(row).troubleSince(); });
    return rows;
}

int SourcesModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_sources.size());
}

int SourcesModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant SourcesModel::data(const QModelIndex& index, int role) const
{
    const SourceStatus& status = source(index.row());
    const SourceHealth& itsHealth = health(index.row());
    if (role == Qt::ToolTipRole) {
        const bool aboutTrouble = index.column() == State && itsHealth.trouble() != SourceTrouble::None;
        return plainToolTip(aboutTrouble ? itsHealth.message(status) : QString::fromStdString(commandFor(status.spec)));
    }
    if (role == Qt::TextAlignmentRole && index.column() == Updates) {
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (index.column() == Title) {
        return QString::fromStdString(titleOf(status.spec));
    }
    if (index.column() == Updates) {
        return countText(status.applied);
    }
    return itsHealth.trouble() == SourceTrouble::Quiet ? tr("quiet %1").arg(itsHealth.silenceText())
                                                       : stateText(status);
}

QVariant SourcesModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal) {
        return {};
    }
    return QStringList{tr("Source"), tr("State"), tr("Updates")}.value(section);
}

} // namespace tidemark
