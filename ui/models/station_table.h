#pragma once

#include "engine/core/time_budget.h"
#include "ui/models/station_rows.h"
#include "ui/models/station_selection.h"

#include <QAbstractTableModel>
#include <QThreadPool>
#include <QTimer>

namespace tidemark {

/// The stations that match a search, with their figures. A large fleet is ranked and sorted on a thread of its own, so
/// the rows follow a little later.
class StationTable : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The role that gives a chosen station's place (see StationSelection::places), and nothing for other stations.
    static constexpr int placeRole = Qt::UserRole;
    static constexpr int staleRole = Qt::UserRole + 1;

    explicit StationTable(StationSelection& stations, const Clock& clock = systemClock());

    /// The selection must have been given this snapshot's new names. It is told here of those that are forgotten.
    void update(const Snapshot& snapshot);
    /// See ExpectedStations.
    void setRoster(std::shared_ptr<const Roster> roster, std::shared_ptr<const Roster> inEffect);
    /// While the table is paused its figures do not change, but it can still be searched and sorted.
    void setPaused(bool paused);
    void search(const QString& text);
    /// Column -1 is the order of first appearance.
    void sort(int column, Qt::SortOrder order) override;

    const std::shared_ptr<const StationRows>& rows() const { return m_rows; }
    /// Says what keeps the table from showing the whole fleet as it is now, a line for each cause. It is empty if
    /// nothing does.
    QString restrictionText() const;
    const QString& nameAt(int row) const { return (*m_rows->names)[m_order.at(row)]; }
    /// Returns -1 if the station is not listed.
    int rowOf(const QString& name) const;
    /// The rows as they are listed.
    QByteArray csv() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    void rowsChanged();
    /// Emitted whenever restrictionText() may have changed.
    void restrictionChanged();
    /// The rows could not be brought up to date. The table needs all names again, from the first.
    void failed(const QString& cause);

private:
    void refresh();
    void show(const std::shared_ptr<const StationRows>& rows, std::vector<StationId> order);
    void emitAllChanged();

    StationSelection& m_stations;
    const Clock& m_clock;
    std::shared_ptr<const StationRows> m_rows = std::make_shared<StationRows>();
    std::vector<StationId> m_order;
    StationQuery m_query;
    StationQuery m_queryShown;
    bool m_paused = false;
    QString m_sourceFilter;
    ExpectedStations m_expected;

    /// Only the worker may touch the ledger while `m_working` is set.
    StationLedger m_ledger;
    bool m_working = false;
    std::vector<StationLedger::Changes> m_changes;
    /// Whether `m_rows` is behind the snapshots.
    bool m_outdated = false;
    std::size_t m_fleetSize = 0;
    Duration m_silence{};
    TimeBudget m_budget;
    /// Repeats a refresh that the budget has put off, in case no further snapshot comes.
    QTimer m_retry;
    /// Declared last, so that its destructor waits for the work before any other member is destroyed.
    QThreadPool m_worker;
};

} // namespace tidemark
