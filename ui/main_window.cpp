#include "main_window.h"

#include "alerts_panel.h"
#include "bench_dialog.h"
#include "display_text.h"
#include "export_dialog.h"
#include "inputs.h"
#include "plots.h"
#include "prediction_dialog.h"
#include "recent_files.h"
#include "record_control.h"
#include "replay_bar.h"
#include "source_dialog.h"
#include "sources_panel.h"
#include "stations_panel.h"
#include "status_bar.h"
#include "stored_choices.h"

#include <QCoreApplication>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QSplitter>
#include <QStyle>
#include <QToolBar>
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

MainWindow::MainWindow(Monitor& monitor) : m_monitor(monitor)
{
    setWindowTitle("Tidemark");
    setAcceptDrops(true);
    resize(1340, 740);

    auto* const failure = new QLabel;
    failure->setObjectName("failure");
    failure->setTextFormat(Qt::PlainText);
    failure->setWordWrap(true);
    failure->setStyleSheet("background: #c62828; color: white; padding: 8px");
    failure->hide();
    auto* const centre = new QWidget;
    auto* const layout = new QVBoxLayout(centre);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(failure);
    layout->addWidget(createPlots(), 1);
    setCentralWidget(centre);

    auto* const sources = new SourcesPanel(monitor);
    addPanel(tr("Sources"), sources);
    addPanel(tr("Stations"), new StationsPanel(monitor.stations()));
    addPanel(tr("Alerts"), createAlertsPanel(monitor));
    const QList<QDockWidget*> docks = findChildren<QDockWidget*>();
    resizeDocks(docks, {310, 310, 310}, Qt::Horizontal);
    resizeDocks(docks, {270, 210, 220}, Qt::Vertical);
    createMenus(*sources);
    layout->addWidget(new ReplayBar(monitor, *menuBar()->addMenu(tr("Repla&y"))));

    auto* const status = new StatusBar(monitor.engine().backend());
    setStatusBar(status);
    connect(&monitor, &Monitor::frame, this, [status, failure](const Snapshot& snapshot) {
        status->display(snapshot);
        failure->setText(failureText(snapshot));
        failure->setVisible(!failure->text().isEmpty());
    });
}

QWidget* MainWindow::createPlots()
{
    const auto add = [this](QSplitter* into, LivePlot* plot) {
        into->addWidget(plot);
        connect(&m_monitor, &Monitor::frame, plot, &LivePlot::display);
    };
    auto* const rows = new QSplitter(Qt::Vertical);
    auto* const bottom = new QSplitter(Qt::Horizontal);
    for (const auto& [main, beside] :
         {std::pair(createFleetPlot(m_monitor.engine().settings().quantiles), createForecastPlot()),
          std::pair(createStreamsPlot(), createPredictorPlot())}) {
        auto* const row = new QSplitter(Qt::Horizontal);
        for (LivePlot* const plot : {main, beside}) {
            add(row, plot);
            plot->markAlerts(m_monitor.alerts());
        }
        row->setSizes({5300, 4700});
        rows->addWidget(row);
    }
    m_latency = createLatencyPlot();
    TimingPlot* const memory = createMemoryPlot(m_monitor.engine().backend());
    add(bottom, m_latency);
    add(bottom, memory);
    connect(m_latency, &TimingPlot::held, memory, &TimingPlot::holdAt);
    connect(memory, &TimingPlot::held, m_latency, &TimingPlot::holdAt);
    rows->addWidget(bottom);
    rows->setSizes({3800, 3200, 3000});
    bottom->setSizes({4600, 5400});
    return rows;
}

void MainWindow::addPanel(const QString& title, QWidget* panel)
{
    auto* const dock = new QDockWidget(title, this);
    dock->setFeatures(QDockWidget::DockWidgetMovable);
    dock->setWidget(panel);
    addDockWidget(Qt::LeftDockWidgetArea, dock);
}

void MainWindow::createMenus(SourcesPanel& sources)
{
    QMenu* const file = menuBar()->addMenu(tr("&File"));
    QAction* const openFiles = file->addAction(style()->standardIcon(QStyle::SP_DialogOpenButton), tr("&Open files…"),
                                               QKeySequence::Open, this, [this] { browse(false); });
    file->addAction(tr("Open &folder…"), tr("Ctrl+Shift+O"), this, [this] { browse(true); });
    QMenu* const recent = file->addMenu(tr("Open re&cent"));
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
    file->addAction(tr("&Add source…"), QKeySequence::New, &sources, &SourcesPanel::askForSource);
    file->addSeparator();
    auto* const record = new RecordControl(m_monitor);
    file->addAction(record->action());
    QAction* const exportCharts =
        file->addAction(style()->standardIcon(QStyle::SP_DialogSaveButton), tr("&Export timing charts…"),
                        tr("Ctrl+Shift+E"), this, [this] { askToExportCharts(m_monitor, *m_latency, this); });
    file->addSeparator();
    file->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);

    QToolBar* const tools = addToolBar(tr("Tools"));
    tools->setMovable(false);
    tools->setIconSize({16, 16});
    tools->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    tools->addActions({openFiles, exportCharts, record->action()});
    tools->addWidget(record);

    QMenu* const engine = menuBar()->addMenu(tr("&Engine"));
    engine->addAction(tr("E&xpiry…"), tr("Ctrl+E"), this, [this] {
        const std::optional<Duration> expiry = m_monitor.snapshot().expiry;
        askForExpiry(expiry ? QString::fromStdString(formatDuration(*expiry)) : "");
    });
    engine->addAction(tr("&Prediction…"), tr("Ctrl+P"), this, [this] { askForPrediction(m_monitor, this); });
    engine->addAction(tr("&Benchmark…"), tr("Ctrl+B"), this, &MainWindow::showBenchmark);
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
    open({fromQt(paths), rememberedChoice(fromQt(paths)).value_or(ColumnChoice()), {}, false});
}

void MainWindow::open(const SourceSpec& spec)
{
    try {
        std::ranges::for_each(splitByKind(spec), inspect);
        m_monitor.open(spec);
    } catch (const std::exception&) {
        SourceDialog::ask(tr("Open"), spec, this, [this](const SourceSpec& mended) { m_monitor.open(mended); });
    }
}

void MainWindow::askForExpiry(const QString& typed, const QString& problem)
{
    auto* const dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Expiry"));
    dialog->setLabelText("<p>" +
                         tr("Withdraw stations that are silent for longer than (such as 6h; empty for never):") +
                         "</p><p>" + problem.toHtmlEscaped() + "</p>");
    dialog->setTextValue(typed);
    connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& text) {
        try {
            m_monitor.engine().setExpiry(text.trimmed().isEmpty() ? std::nullopt
                                                                  : std::optional(parseDuration(text.toStdString())));
        } catch (const std::invalid_argument& error) {
            askForExpiry(text, error.what());
        }
    });
    dialog->open();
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
