#include "ui/panels/replay_bar.h"

#include "ui/dialogs/speed_box.h"
#include "ui/models/display_text.h"
#include "ui/plots/parts/theme.h"
#include "ui/plots/replay_timeline.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QStyle>
#include <QToolButton>
#include <QToolTip>

namespace tidemark {

ReplayBar::ReplayBar(Monitor& monitor, QMenu& menu)
    : m_monitor(monitor), m_control(monitor), m_timeline(new ReplayTimeline), m_position(new QLabel),
      m_speed(new SpeedBox)
{
    setObjectName("replayBar");
    createActions(menu);
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(4, 0, 8, 2);
    const auto addButton = [row](QAction* action) {
        auto* const button = new QToolButton;
        button->setObjectName(action->objectName());
        button->setDefaultAction(action);
        button->setAccessibleName(action->toolTip());
        button->setFocusPolicy(Qt::NoFocus);
        row->addWidget(button);
    };
    addButton(m_start);
    addButton(m_play);
    addButton(m_playOne);
    row->addWidget(m_timeline, 1);
    m_position->setObjectName("position");
    m_position->setMinimumWidth(fontMetrics().horizontalAdvance("2026-00-00T00:00:00.000Z"));
    row->addWidget(m_position);
    row->addWidget(m_speed);
    addButton(m_loop);

    connect(m_timeline, &ReplayTimeline::scrubbed, this, [this](double fraction) { m_control.seek(fraction); });
    connect(m_timeline, &ReplayTimeline::selected, this, [this](double from, double to) { m_control.loop(from, to); });
    m_speed->setInsertPolicy(QComboBox::NoInsert);
    m_speed->setAccessibleName(tr("Speed"));
    connect(m_speed, &QComboBox::activated, this, &ReplayBar::applyTypedSpeed);
    connect(m_speed->lineEdit(), &QLineEdit::returnPressed, this, &ReplayBar::applyTypedSpeed);
    connect(&monitor, &Monitor::frame, this, &ReplayBar::refresh);
    refresh();
}

void ReplayBar::createActions(QMenu& menu)
{
    const auto add = [&](const char* name, const QString& text, const QKeySequence& key,
                         const std::function<void()>& act) {
        QAction* const action = menu.addAction(text, key, this, act);
        action->setObjectName(name);
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), key.toString(QKeySequence::NativeText)));
        m_actions << action;
        return action;
    };
    constexpr double hop = 0.02;
    m_play = add("play", tr("&Play or pause"), Qt::Key_Space, [this] { m_control.togglePlaying(); });
    m_playOne = add("step", tr("&Step one update"), Qt::Key_Period, [this] { m_control.playOne(); });
    m_start = add("toStart", tr("To the s&tart"), Qt::Key_Home, [this] { m_control.seek(0); });
    add("back", tr("&Back"), Qt::Key_Left, [this] { m_control.seek(m_control.fraction() - hop); });
    add("forward", tr("&Forward"), Qt::Key_Right, [this] { m_control.seek(m_control.fraction() + hop); });
    menu.addSeparator();
    add("slower", tr("Slo&wer"), Qt::Key_BracketLeft, [this] { m_control.changeSpeed(false); });
    add("faster", tr("F&aster"), Qt::Key_BracketRight, [this] { m_control.changeSpeed(true); });
    menu.addSeparator();
    m_loop = add("loop", tr("&Loop"), Qt::Key_L, [this] { m_control.toggleLoop(); });
    add("loopFrom", tr("Loop fr&om here"), Qt::Key_I, [this] { m_control.markLoop(true); });
    add("loopTo", tr("Loop to &here"), Qt::Key_O, [this] { m_control.markLoop(false); });
    m_loop->setCheckable(true);
    m_start->setIcon(inTextColour(style()->standardIcon(QStyle::SP_MediaSkipBackward)));
    m_playOne->setIconText("+1");
}

void ReplayBar::applyTypedSpeed()
{
    try {
        m_control.setSpeed(m_speed->speed());
        m_timeline->setFocus(); // Otherwise the replay's keys would be typed into the box.
    } catch (const UsageError& error) {
        QToolTip::showText(m_speed->mapToGlobal(QPoint()), plainToolTip(error.what()), m_speed);
    }
}

void ReplayBar::refresh()
{
    const SourceStatus* const source = m_control.source();
    setVisible(source != nullptr);
    for (QAction* const action : m_actions) {
        action->setEnabled(source != nullptr);
    }
    if (source == nullptr) {
        return;
    }
    m_timeline->display(*source, m_control.fraction(), m_monitor.snapshot().channel.variable);
    const Time position =
        std::chrono::floor<std::chrono::milliseconds>(source->position.value_or(source->info.span->first));
    m_position->setText(m_monitor.view().localTime() ? timeText(position, true)
                                                     : QString::fromStdString(formatTime(position)));
    if (const bool playing = m_control.playing(); m_play->data() != QVariant(playing)) {
        m_play->setData(playing);
        m_play->setIcon(inTextColour(style()->standardIcon(playing ? QStyle::SP_MediaPause : QStyle::SP_MediaPlay)));
    }
    m_loop->setChecked(source->loop.has_value());
    if (std::exchange(m_speedShown, source->spec.speed) != source->spec.speed) {
        m_speed->setSpeed(source->spec.speed);
    }
}

} // namespace tidemark
