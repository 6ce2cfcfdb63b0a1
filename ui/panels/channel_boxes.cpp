#include "ui/panels/channel_boxes.h"

#include "ui/models/display_text.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>

namespace tidemark {

ChannelBoxes::ChannelBoxes(const QString& variableLabel, const QString& groupLabel)
    : m_variableLabel(new QLabel(variableLabel)), m_groupLabel(new QLabel(groupLabel))
{
    (new QHBoxLayout(this))->setContentsMargins(4, 0, 4, 0);
    m_variable = addBox("shownVariable", tr("Variable"), m_variableLabel);
    m_group = addBox("shownGroup", tr("Group"), m_groupLabel);
}

QComboBox* ChannelBoxes::addBox(const QString& name, const QString& title, QLabel* label)
{
    auto* const box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setMaxVisibleItems(24);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(12);
    label->setBuddy(box);
    for (QWidget* const widget : std::array<QWidget*, 2>{label, box}) {
        layout()->addWidget(widget);
        widget->hide();
    }
    connect(box, &QComboBox::activated, this, [this] { emit picked(channel()); });
    return box;
}

void ChannelBoxes::offer(const Snapshot& snapshot)
{
    // An open list must not change under the mouse.
    if (m_offered == snapshot.channels || m_variable->view()->isVisible() || m_group->view()->isVisible()) {
        return;
    }
    const ChannelName before = channel();
    m_offered = snapshot.channels;
    m_variable->clear();
    for (const std::string& variable : m_offered->variables) {
        m_variable->addItem(channelText(snapshot.sources, {variable}), QString::fromStdString(variable));
    }
    m_group->clear();
    m_group->addItem(tr("Whole fleet"), "");
    for (const std::string& group : m_offered->groups) {
        m_group->addItem(printable(group), QString::fromStdString(group));
    }
    setChannel(before);
    m_variable->setVisible(m_variable->count() > 1);
    m_variableLabel->setVisible(m_variable->count() > 1 && !m_variableLabel->text().isEmpty());
    m_group->setVisible(m_group->count() > 1);
    m_groupLabel->setVisible(m_group->count() > 1 && !m_groupLabel->text().isEmpty());
}

bool ChannelBoxes::hasChoice() const
{
    return m_variable->count() > 1 || m_group->count() > 1;
}

ChannelName ChannelBoxes::channel() const
{
    return {m_variable->currentData().toString().toStdString(), m_group->currentData().toString().toStdString()};
}

void ChannelBoxes::setChannel(const ChannelName& channel)
{
    for (const auto& [box, name] : {std::pair(m_variable, channel.variable), std::pair(m_group, channel.group)}) {
        if (const QString text = QString::fromStdString(name);
            box->currentData().toString() != text && !box->view()->isVisible()) {
            box->setCurrentIndex(std::max(box->findData(text), 0));
        }
    }
}

void ChannelBoxes::step(QComboBox& box, int steps)
{
    if (box.count() > 1) {
        box.setCurrentIndex((box.currentIndex() + box.count() + steps) % box.count());
        emit picked(channel());
    }
}

} // namespace tidemark
