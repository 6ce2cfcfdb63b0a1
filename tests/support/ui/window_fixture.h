#pragma once

#include "tests/support/manual_clock.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"
#include "tests/support/waiting.h"
#include "ui/dialogs/source_dialog.h"
#include "ui/main_window.h"

#include <qcustomplot.h>

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QTableView>
#include <QTreeView>

namespace tidemark::test {

/// The visible widget of this type and name.
template <class Widget>
Widget* shown(const QWidget* parent, const QString& name = {})
{
    for (Widget* const widget : parent->findChildren<Widget*>(name)) {
        if (widget->isVisible()) {
            return widget;
        }
    }
    return nullptr;
}

void click(const QWidget* parent, const QString& button);
void clickOk(const QWidget* dialog);
void type(QWidget* field, const QString& text);
void pick(QComboBox* box, const QString& item);

/// Gives each test the real window, on each backend, with the demonstration running.
class WindowFixture : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        m_folder = {}; // A file left by the test on the other backend would bring up a question about replacing it.
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder.file("settings"));
        QSettings("Tidemark", "Tidemark").remove("choices");
        openWindow(systemClock());
        m_monitor->startDemo();
        QTRY_COMPARE(label("stationCount"), "300 stations");
        // The demonstration's first frames can show fewer streams, which a test could mistake for the streams of its
        // own input.
        QTRY_COMPARE(m_monitor->snapshot().traces.size(), StationSelection::chosenByDefault);
    }

    void cleanup()
    {
        m_window.reset();
        m_monitor.reset();
        m_newWindows.clear();
    }

protected:
    /// Replaces the window with a new one that has no source. The clock must outlive the window's engine.
    void openWindow(const Clock& clock)
    {
        QFETCH_GLOBAL(const bool, onGpu);
        cleanup();
        EngineSettings settings;
        settings.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
        m_monitor = std::make_unique<Monitor>(settings, std::vector<BatchObserver*>(), Engine::Start::AtOnce, clock);
        m_window = std::make_unique<MainWindow>(*m_monitor,
                                                [this](const NewWindow& window) { m_newWindows.push_back(window); });
        m_window->show();
        QVERIFY(QTest::qWaitForWindowActive(m_window.get(), waitLimitMs));
    }

    /// Moves the manual clock on, a timing sample at a time, and waits until the window shows each sample.
    void advanceClock(std::chrono::milliseconds length)
    {
        constexpr std::chrono::milliseconds samplePeriod(200);
        for (auto left = length; left.count() > 0; left -= samplePeriod) {
            const std::size_t samples = m_monitor->snapshot().performance.size();
            m_clock.advance(samplePeriod);
            QTRY_VERIFY(m_monitor->snapshot().performance.size() > samples);
        }
    }

    /// Starts the recording live.tidemark in the folder.
    void startRecording()
    {
        m_monitor->engine().startRecording(m_folder.path("live.tidemark"), true);
        QTRY_VERIFY(m_monitor->recordedVariable().has_value());
    }

    QString inTable(const QString& station, StationColumn column) const
    {
        const StationTable& table = m_monitor->table();
        return table.index(table.rowOf(station), static_cast<int>(column)).data().toString();
    }

    QString label(const QString& name) const { return shown<QLabel>(m_window.get(), name)->text(); }
    QWidget* dialog() const { return shown<SourceDialog>(m_window.get()); }
    QMessageBox* question() const { return shown<QMessageBox>(m_window.get(), "question"); }
    /// Clicks this button of the open question.
    void answer(const QString& text) const;
    QCustomPlot* plot(const QString& name) const { return shown<QCustomPlot>(shown<QWidget>(m_window.get(), name)); }

    QString cell(int row, int column) const
    {
        return shown<QTreeView>(m_window.get(), "sources")->model()->index(row, column).data().toString();
    }

    /// The last value of the plot's topmost graph, or NaN if that graph is empty.
    double lastValue(const QString& name) const
    {
        const QCPGraph* const graph = plot(name)->graph();
        return graph->dataCount() == 0 ? NAN : graph->dataMainValue(graph->dataCount() - 1);
    }

    void drop(const std::string& file)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
        const QPoint onPlot = m_window->rect().center();
        QDragEnterEvent enter(onPlot, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
        QDropEvent release(onPlot, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(m_window->windowHandle(), &enter);
        QApplication::sendEvent(m_window->windowHandle(), &release);
    }

    void answerFileDialog(const QString& file)
    {
        auto* const name = shown<QLineEdit>(shown<QFileDialog>(m_window.get()), "fileNameEdit");
        name->setText(file); // Typing it would open the completer, which takes the first Return for itself.
        QTest::keyClick(name, Qt::Key_Return);
    }

    ScratchFolder m_folder;
    ManualClock m_clock;
    std::unique_ptr<Monitor> m_monitor;
    std::unique_ptr<MainWindow> m_window;
    /// The windows that would have been started.
    std::vector<NewWindow> m_newWindows;
};

} // namespace tidemark::test
