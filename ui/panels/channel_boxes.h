#pragma once

#include "engine/history/snapshot.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace tidemark {

/// A list of the variables and one of the groups. A list is hidden while it has nothing to choose from.
class ChannelBoxes : public QWidget {
    Q_OBJECT

public:
    /// The labels may be empty, and may mark a key with &.
    ChannelBoxes(const QString& variableLabel, const QString& groupLabel);

    /// Offers the snapshot's channels. The one in the boxes stays, if it can.
    void offer(const Snapshot& snapshot);
    bool hasChoice() const;
    ChannelName channel() const;
    void setChannel(const ChannelName& channel);
    /// These pick the item that is so many further down, and go on from the top after the last.
    void stepVariable(int steps) { step(*m_variable, steps); }
    void stepGroup(int steps) { step(*m_group, steps); }

signals:
    /// Only for the user's choices.
    void picked(const tidemark::ChannelName& channel);

private:
    QComboBox* addBox(const QString& name, const QString& title, QLabel* label);
    void step(QComboBox& box, int steps);

    QLabel* m_variableLabel;
    QLabel* m_groupLabel;
    QComboBox* m_variable = nullptr;
    QComboBox* m_group = nullptr;
    std::shared_ptr<const ChannelList> m_offered;
};

} // namespace tidemark
