#pragma once

#include "engine/history/snapshot.h"

#include <QAbstractListModel>

#include <deque>

namespace tidemark {

/// The latest alerts, newest first. An alert that is raised again, after a seek or in a loop, is listed once.
class AlertsModel : public QAbstractListModel {
    Q_OBJECT

public:
    void update(const Snapshot& snapshot);
    void clear();

    const std::deque<Alert>& alerts() const { return m_alerts; }
    /// The time of the alert that the user has gone to.
    std::optional<Time> chosen() const { return m_chosen; }
    void choose(Time time);
    void setLocalTime(bool local);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

signals:
    /// Emitted when the alerts or the chosen time change.
    void changed();

private:
    void add(const Alert& alert);

    std::deque<Alert> m_alerts;
    std::optional<Time> m_chosen;
    bool m_localTime = false;
};

/// "spike, flat": the names of the checks whose bits are set.
QString flagsText(std::uint32_t raised);
/// "p97, spike": a station's percentile, and the checks that flag it now.
QString verdictText(const Verdict& verdict);

} // namespace tidemark
