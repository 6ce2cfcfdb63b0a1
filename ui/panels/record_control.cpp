#include "ui/panels/record_control.h"

#include "engine/outputs/files/output_guard.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/question.h"
#include "ui/models/display_text.h"
#include "ui/models/workspace/recent_files.h"

#include <QAction>
#include <QDateTime>
#include <QPainter>

namespace tidemark {
namespace {

QIcon redDot()
{
    QPixmap dot(64, 64);
    dot.fill(Qt::transparent);
    QPainter painter(&dot);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(0xc6, 0x28, 0x28));
    painter.drawEllipse(10, 10, 44, 44);
    painter.end();
    return dot;
}

} // namespace

RecordControl::RecordControl(Monitor& monitor)
    : m_monitor(monitor), m_action(new QAction(redDot(), tr("&Record"), this))
{
    setObjectName("recording");
    setTextFormat(Qt::PlainText);
    setIndent(8);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    setMinimumWidth(1); // A long name must not widen the window.
    m_action->setObjectName("record");
    m_action->setCheckable(true);
    m_action->setShortcut(tr("Ctrl+R"));
    connect(m_action, &QAction::triggered, this, &RecordControl::toggle);
    connect(&monitor, &Monitor::frame, this, &RecordControl::display);
}

void RecordControl::toggle()
{
    m_action->setChecked(m_monitor.isRecording()); // Nothing changes until the user has answered.
    if (m_monitor.isRecording()) {
        askFirst(window(), tr("Stop recording"),
                 tr("Stop recording to %1? It cannot be continued.").arg(fileNameOf(*m_monitor.snapshot().recording)),
                 {{tr("Stop recording"), [this] { m_monitor.engine().stopRecording(); }}});
        return;
    }
    askWhereToSave(window(), tr("Record to"), QDateTime::currentDateTime().toString("yyyy-MM-dd-hhmmss"), "tidemark",
                   [this](const QString& path) { start(path); });
}

void RecordControl::start(const QString& path)
{
    checkReplaceable({path.toStdString(), OutputKind::Recording});
    // The file dialog has asked whether to replace the file.
    m_monitor.engine().startRecording(path.toStdString(), true);
    addRecentFiles({{path.toStdString()}, {}, {}, false});
}

void RecordControl::display(const Snapshot& snapshot)
{
    const std::optional<RecordingStatus>& recording = snapshot.recording;
    m_action->setChecked(recording && recording->running);
    m_action->setText(m_action->isChecked() ? tr("Stop &recording") : tr("&Record"));
    if (recording) {
        setText((recording->running ? tr("Recording %1: %2, %3") : tr("Recorded %1: %2, %3"))
                    .arg(fileNameOf(*recording), countText(recording->updates, "update"), bytesText(recording->bytes)));
    }
}

} // namespace tidemark
