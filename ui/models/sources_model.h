#pragma once

#include "engine/sources/source_status.h"

#include <QAbstractTableModel>

namespace tidemark {

class SourcesModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Title, State, Updates, ColumnCount };

    /// A source that is still listed keeps its row's selection.
    void update(const std::vector<SourceStatus>& sources);
    const SourceStatus& source(int row) const { return m_sources.at(row); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<SourceStatus> m_sources;
};

} // namespace tidemark
