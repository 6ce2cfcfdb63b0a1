#pragma once

#include "ui/models/sources/source_health.h"

#include <QAbstractTableModel>

#include <cmath>

namespace tidemark {

class SourcesModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Title, State, Updates, ColumnCount };

    explicit SourcesModel(const Clock& clock = systemClock()) : m_clock(clock) {}

    /// A source that is still listed keeps its row's selection. See Snapshot::usualGap.
    void update(const std::vector<SourceStatus>& sources, double usualGap = HUGE_VAL);
    const SourceStatus& source(int row) const { return m_sources.at(row); }
    const SourceHealth& health(int row) const { return m_health.at(row); }
    /// The rows of the sources that are in trouble, the latest trouble first.
    std::vector<int> troubledRows() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const Clock& m_clock;
    std::vector<SourceStatus> m_sources;
    /// One for each source.
    std::vector<SourceHealth> m_health;
};

} // namespace tidemark
