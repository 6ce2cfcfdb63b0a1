#pragma once

#include "engine/analysis/alerts/alarm.h"

#include <QAbstractTableModel>

#include <memory>

namespace tidemark {

/// The engine's alarms, one row for each, the most urgent first.
class AlarmsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { State, Subject, Cause, Since, Details, ColumnCount };

    /// A selected alarm stays selected when it moves.
    void update(const std::shared_ptr<const AlarmList>& list);
    const Alarm& at(int row) const { return m_list->alarms.at(row); }
    const AlarmCounts& counts() const { return m_list->counts; }
    void setLocalTime(bool local);

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : ColumnCount; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString textOf(const Alarm& alarm, int column) const;
    QString detailsOf(const Alarm& alarm) const;

    std::shared_ptr<const AlarmList> m_list = std::make_shared<AlarmList>();
    /// It differs from the list's length only during update().
    int m_rows = 0;
    bool m_localTime = false;
};

/// The name under which this user's changes are recorded.
std::string operatorName();

} // namespace tidemark
