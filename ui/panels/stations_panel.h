#pragma once

#include "ui/models/station_table.h"

#include <QWidget>

class QLineEdit;
class QTableView;

namespace tidemark {

/// The table of stations, in which they are found and selected.
class StationsPanel : public QWidget {
    Q_OBJECT

public:
    StationsPanel(StationSelection& stations, StationTable& table);

    void startSearch();

signals:
    void askedToMove(const QString& station);
    void askedToTakeOut(const QString& station);

private:
    void setUpList();
    QLayout* createRestrictionRow();
    void addMenu();
    void revealLastChosen();
    void makeRoomForMedians();
    void arrangeColumns();

    StationSelection& m_stations;
    StationTable& m_table;
    QLineEdit* m_search;
    QTableView* m_list;
    /// The station that the user has last pointed at. Its row may have changed since.
    QString m_pointedAt;
    /// In pixels.
    int m_widestMedian = 0;
    bool m_hasArrangedColumns = false;
};

} // namespace tidemark
