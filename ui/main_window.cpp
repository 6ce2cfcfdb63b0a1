#include "ui/main_window.h"

#include "ui/channel_controls.h"
#include "ui/dashboard.h"
#include "ui/dialogs/bench_dialog.h"
#include "ui/dialogs/doctor_dialog.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/file_dialogs.h"
#include "ui/dialogs/help_dialog.h"
#include "ui/dialogs/prediction_dialog.h"
#include "ui/dialogs/setting_dialog.h"
#include "ui/dialogs/source_commands.h"
#include "ui/editor/predictor_editor.h"
#include "ui/models/display_text.h"
#include "ui/models/sources/all_variables.h"
#include "ui/models/workspace/recent_files.h"
#include "ui/models/workspace/stored_choices.h"
#include "ui/models/workspace/workspace_file.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/record_control.h"
#include "ui/panels/replay_bar.h"
#include "ui/panels/source_notice.h"
#include "ui/panels/status_bar.h"
#include "ui/panels/tool_bar.h"
#include "ui/plots/parts/plot_header.h"
#include "ui/plots/parts/theme.h"
#include "ui/view_menu.h"
#include "ui/workspace_control.h"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QStyle>
#include <QToolBar>
#include <QToolButton>
#include <QVBoxLayout>

namespace tidemark {
namespace {

QStringList localPaths(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            paths << url.toLocalFile();
        }
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(Monitor& monitor, StartWindow startWindow) : m_monitor(monitor)
{
    restoreViewPreferences(monitor.view());
    setWindowTitle(windowTitleFor());
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    resizeWithinScreen(*this, {1340, 700});
    protectFiles(*this, [&monitor](const QString& path) { return monitor.isUsing(path.toStdString()); });
    qApp->installEventFilter(this);

    m_notice = new NoticeBar;
    m_commands = new SourceCommands(monitor, *this, std::move(startWindow));
    connect(m_commands, &SourceCommands::openedInNewWindow, m_notice, [this](const QString& title) {
        m_notice->tell(tr("%1 opens in a new window. This one goes on as it was.").arg(title));
    });
    m_dashboard = new Dashboard(monitor, *m_commands);
    m_workspace = new WorkspaceControl(monitor, *m_commands, *m_dashboard, *m_notice, *this);
    QVBoxLayout* const layout = createCentre();

    ChannelBoxes& channelBoxes = addChannelBar(*this, monitor);
    QToolBar* const tools = addFixedToolBar(*this, tr("Tools"));
    createFileMenu(*tools);
    createViewMenu(*this, *tools, *m_dashboard, monitor.view(), *m_notice);
    createChannelsMenu(*this, monitor, channelBoxes, *m_dashboard);
    createEngineMenu();
    layout->addWidget(new ReplayBar(monitor, *menuBar()->addMenu(tr("Repla&y"))));
    QMenu* const help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Mouse and keys"), Qt::Key_F1, this, [this] { showGestures(this); });
    help->addAction(tr("&Doctor…"), this, &MainWindow::showDoctor);
    help->addAction(tr("&About Tidemark"), this, [this] { showAbout(this); });

    if (monitor.snapshot().starting) {
        disableUntilFirstFrame({menuBar(), tools, centralWidget()});
    }

    auto* const status = new StatusBar(monitor.snapshot().backend.info);
    status->addFilterButton(monitor, *m_commands);
    setStatusBar(status);
    connect(&monitor, &Monitor::frame, status, &StatusBar::display);
}

/// Each kind of notice has a bar of its own, so that none hides another.
QVBoxLayout* MainWindow::createCentre()
{
    auto* const failure = new QLabel;
    failure->setObjectName("failure");
    failure->setTextFormat(Qt::PlainText);
    failure->setWordWrap(true);
    failure->setStyleSheet("background: #c62828; color: white; padding: 8px");
    failure->hide();
    connect(&m_monitor, &Monitor::frame, failure, [failure](const Snapshot& snapshot) {
        failure->setText(failureText(snapshot));
        failure->setVisible(!failure->text().isEmpty());
    });
    m_displayFault = new NoticeBar(NoticeBar::Tone::Warning);
    m_displayFault->setObjectName("displayFault");
    connect(&m_monitor, &Monitor::displayFailed, this, &MainWindow::showDisplayFault);

    setCentralWidget(new QWidget);
    auto* const layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    layout->addWidget(failure);
    layout->addWidget(m_displayFault);
    layout->addWidget(createFaultNotice());
    layout->addWidget(createSourceNotice(m_monitor));
    layout->addWidget(m_notice);
    layout->addWidget(m_dashboard, 1);
    return layout;
}

void MainWindow::showDisplayFault(const QString& cause)
{
    m_displayFault->tell(tr("The window could not be brought up to date: %1. Plots, figures and the list of alerts may "
                            "lack something. Monitoring and recording are not affected.")
                             .arg(cause));
}

/// Until the first frame the window knows of no sources, so a command could overwrite an input, or save a workspace
/// without any. Other commands would block until the engine has started.
void MainWindow::disableUntilFirstFrame(const QWidgetList& controls)
{
    const auto allow = [this, controls](bool allowed) {
        setAcceptDrops(allowed);
        for (QWidget* const control : controls) {
            control->setEnabled(allowed);
        }
    };
    allow(false);
    const auto release = [this, allow] {
        allow(true);
        if (focusWidget() == nullptr || focusWidget() == this) {
            focusNextChild();
        }
    };
    connect(&m_monitor, &Monitor::frame, this, release, Qt::SingleShotConnection);
}

void MainWindow::createFileMenu(QToolBar& tools)
{
    QMenu* const file = menuBar()->addMenu(tr("&File"));
    QAction* const openFiles = file->addAction(style()->standardIcon(QStyle::SP_DialogOpenButton), tr("&Open files…"),
                                               QKeySequence::Open, this, [this] { browse(false); });
    file->addAction(tr("Open &folder…"), tr("Ctrl+Shift+O"), this, [this] { browse(true); });
    QMenu* const recent = file->addMenu(tr("Open re&cent"));
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
    file->addAction(tr("&Add source…"), QKeySequence::New, m_commands, &SourceCommands::askToAdd);
    file->addSeparator();
    file->addAction(tr("Open &workspace…"), tr("Ctrl+K"), m_workspace, &WorkspaceControl::askToOpen);
    file->addAction(tr("&Save workspace"), QKeySequence::Save, m_workspace, &WorkspaceControl::save);
    file->addAction(tr("Sa&ve workspace as…"), tr("Ctrl+Shift+S"), m_workspace, &WorkspaceControl::askToSave);
    file->addSeparator();
    auto* const record = new RecordControl(m_monitor);
    file->addAction(record->action());
    QAction* const exportCharts = file->addAction(
        style()->standardIcon(QStyle::SP_DialogSaveButton), tr("&Export timing charts…"), tr("Ctrl+Shift+E"), this,
        [this] { askToExportCharts(m_monitor, m_dashboard->latency(), this); });
    file->addSeparator();
    file->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);
    tools.addActions({openFiles, exportCharts, record->action()});
    tools.addWidget(record);
}

void MainWindow::createEngineMenu()
{
    QMenu* const menu = menuBar()->addMenu(tr("&Engine"));
    Engine& engine = m_monitor.engine();
    menu->addAction(tr("E&xpiry…"), tr("Ctrl+E"), this, [this, &engine] {
        SettingValues shown{m_workspace->engineChoices(), {}};
        shown.engine.expiry = m_monitor.snapshot().expiry;
        askForSetting(
            this, settingNamed("expire"), shown, [&engine, old = shown.engine.expiry](const SettingValues& answer) {
                if (answer.engine.expiry != old) { // A preset's expiry that is left as it is stays the preset's.
                    engine.setExpiry(answer.engine.expiry);
                }
            });
    });
    QAction* const deadline = menu->addAction(tr("&Deadline…"), tr("Ctrl+D"), this, [this, &engine] {
        askForSetting(this, settingNamed("deadline"), {m_workspace->engineChoices(), {}},
                      [&engine](const SettingValues& answer) { engine.setDeadline(answer.engine.deadline); });
    });
    connect(m_dashboard->latency().header().addButton("deadline", tr("Deadline…"),
                                                      tr("Draw a deadline, and count its misses")),
            &QToolButton::clicked, deadline, &QAction::trigger);
    menu->addAction(tr("&Prediction…"), tr("Ctrl+P"), this,
                    [this] { askForPrediction(m_monitor, this, [this](const QString& path) { showEditor(path); }); });
    menu->addAction(tr("Predictor &editor…"), tr("Ctrl+Shift+P"), this, [this] { showEditor({}); });
    menu->addAction(tr("&Benchmark…"), tr("Ctrl+B"), this, &MainWindow::showBenchmark);
}

/// Without a path, the editor keeps what it has.
void MainWindow::showEditor(const QString& path)
{
    auto* editor = findChild<PredictorEditor*>();
    if (editor == nullptr) {
        editor = new PredictorEditor(m_monitor, this);
        resizeWithinScreen(*editor, QSize(920, 660).boundedTo(size() * 0.8));
    }
    editor->setWindowState(editor->windowState() & ~Qt::WindowMinimized);
    editor->show();
    editor->raise();
    editor->activateWindow();
    if (!path.isEmpty()) {
        editor->open(path);
    }
}

void MainWindow::showBenchmark()
{
    auto* dialog = findChild<QDialog*>("benchmark");
    if (dialog == nullptr) {
        dialog = createBenchDialog(m_monitor, QCoreApplication::applicationFilePath(), this);
    }
    dialog->show();
    dialog->raise();
}

void MainWindow::showDoctor()
{
    auto* dialog = findChild<QDialog*>("doctor");
    if (dialog == nullptr) {
        dialog = createDoctorDialog(m_monitor.engine().settings().tuning.device,
                                    QCoreApplication::applicationFilePath(), this);
    }
    dialog->show();
    dialog->raise();
}

/// The notice stays until it is dismissed, and comes back with the next fault.
QWidget* MainWindow::createFaultNotice()
{
    auto* const notice = new NoticeBar(NoticeBar::Tone::Warning);
    notice->setObjectName("gpuFault");
    connect(
        &m_monitor, &Monitor::frame, notice, [this, notice, shown = std::size_t{0}](const Snapshot& snapshot) mutable {
            const std::vector<std::string>& faults = snapshot.backend.faults;
            if (std::exchange(shown, faults.size()) < faults.size()) {
                const QString predictor = snapshot.prediction.predictorStopped ? tr(" The predictor has stopped.") : "";
                notice->offer(QString::fromStdString(faults.back()) + '.' + predictor, tr("Run the doctor"),
                              [this] { showDoctor(); });
            }
        });
    return notice;
}

void MainWindow::listRecentFiles(QMenu& menu)
{
    menu.clear();
    for (const SourceSpec& spec : recentFiles()) {
        // In a menu, & would mark a key and a tab would start a shortcut.
        const QString title = QString::fromStdString(titleOf(spec)).simplified().replace('&', "&&");
        menu.addAction(title, this, [this, spec] { open(spec); })
            ->setToolTip(plainToolTip(toQt(spec.inputs).join('\n')));
    }
    menu.setToolTipsVisible(true);
    if (menu.isEmpty()) {
        menu.addAction(tr("Nothing yet"))->setEnabled(false);
    }
}

void MainWindow::browse(bool forFolder)
{
    auto* const dialog = new QFileDialog(this, forFolder ? tr("Open folder") : tr("Open files"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(forFolder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &MainWindow::openPaths);
    dialog->open();
}

void MainWindow::openPaths(const QStringList& paths)
{
    if (paths.size() == 1 && isWorkspace(paths.front().toStdString())) {
        m_workspace->open(paths.front());
        return;
    }
    openAlone({fromQt(paths), rememberedChoice(fromQt(paths)).value_or(ColumnChoice()), {}, false});
}

void MainWindow::open(const SourceSpec& spec)
{
    m_commands->open(spec);
}

void MainWindow::openAlone(SourceSpec spec)
{
    if (const std::string usual = spec.strict || m_monitor.expectsOneVariable() ? "" : defaultVariableOf(spec);
        !usual.empty()) {
        spec.columns.variables = {"all"};
        m_monitor.channels().want({usual});
    }
    open(spec);
}

bool MainWindow::eventFilter(QObject* receiver, QEvent* event)
{
    if (event->type() == QEvent::Quit) { // Qt goes on to close each window, and gives up if one stays open.
        m_mayClose = true;
        if (auto* const editor = findChild<PredictorEditor*>()) {
            editor->hide();
        }
    }
    // The wheel zooms and scrolls. It must not change a box that the mouse happens to be over.
    if (event->type() == QEvent::Wheel &&
        (qobject_cast<QComboBox*>(receiver) != nullptr || qobject_cast<QAbstractSpinBox*>(receiver) != nullptr)) {
        event->ignore();
        return true;
    }
    return false;
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    const QString losses = m_commands->whatStoppingLoses();
    if (m_mayClose || qApp->isSavingSession()) {
        return;
    }
    if (auto* const editor = findChild<PredictorEditor*>(); editor != nullptr && editor->isUnsaved()) {
        event->ignore();
        showEditor({});
        editor->closeAndThen([this] { close(); });
        return;
    }
    if (losses.isEmpty()) {
        return;
    }
    event->ignore();
    askFirst(this, tr("Quit"), tr("Quit Tidemark? %1").arg(losses), {{tr("Quit"), [this] {
                                                                          m_mayClose = true;
                                                                          close();
                                                                      }}});
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!localPaths(*event->mimeData()).isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction); // A move would let the file manager delete the files.
    event->accept();
    openPaths(localPaths(*event->mimeData()));
}

} // namespace tidemark
