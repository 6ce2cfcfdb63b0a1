#include "app/commands.h"

#include "app/monitor_outputs.h"
#include "app/monitor_setup.h"
#include "app/output_file.h"
#include "app/qt_application.h"
#include "app/signals.h"
#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "app/summary.h"
#include "app/workspace_options.h"
#include "engine/core/input_error.h"
#include "engine/outputs/files/output_guard.h"
#include "engine/sources/inputs.h"
#include "ui/main_window.h"
#include "ui/models/sources/all_variables.h"
#include "ui/panels/notice_bar.h"
#include "ui/workspace_control.h"

#include <QApplication>
#include <QBoxLayout>
#include <QBuffer>
#include <QClipboard>
#include <QFileInfo>
#include <QImageWriter>
#include <QTimer>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Throws if the input cannot be read. An unclear column passes if the window can ask for it and none was named.
void checkInput(const SourceSpec& spec, bool canAsk)
{
    try {
        inspect(spec);
    } catch (const ColumnError&) {
        if (!canAsk || spec.columns != ColumnChoice()) {
            throw;
        }
    }
}

/// Shows the window with its workspace, or the demonstration. A run that ends by itself comes from a script, so it
/// does not replace the user's last workspace.
void start(MainWindow& window, Monitor& monitor, const WindowOptions& options, bool interactive)
{
    if (options.workspace) {
        window.workspace().adopt(QString::fromStdString(options.workspaceFile), options.workspace->view);
        monitor.groups().setGroups(options.workspace->groups);
        monitor.replaceSources(workspaceSources(options));
    } else if (options.source.inputs.empty()) {
        monitor.startDemo(options.source.speed);
        if (interactive) {
            window.workspace().offerLast();
        }
    }
    if (interactive) {
        window.workspace().startAutosave();
    }
    window.show();
}

/// Calls beginMonitoring once an engine that starts in the background is ready. If the start has failed, the event loop
/// ends, and the next request to the engine throws the cause.
void beginOnceStarted(Engine& engine, const WindowOptions& options, const QTimer& ticks)
{
    auto* const waiting = new QObject(&engine);
    QObject::connect(&ticks, &QTimer::timeout, waiting, [&engine, &options, waiting] {
        if (!engine.isStarting()) {
            waiting->deleteLater();
            try {
                beginMonitoring(engine, options);
            } catch (const std::exception&) {
                QApplication::exit();
            }
        }
    });
}

/// Shows the latest message about the alerts log or --publish in a bar at the top of the window.
void showNewsOf(MonitorOutputs& outputs, MainWindow& window, const QTimer& ticks)
{
    auto* const notice = new NoticeBar(NoticeBar::Tone::Warning);
    notice->setObjectName("outputNews");
    window.centralWidget()->findChild<QBoxLayout*>({}, Qt::FindDirectChildrenOnly)->insertWidget(0, notice);
    QObject::connect(&ticks, &QTimer::timeout, notice, [&outputs, notice] {
        if (const std::optional<std::string> news = outputs.takeNews()) {
            const QString text = QString::fromStdString(*news);
            notice->offer(text, QObject::tr("Copy"), [text] { QApplication::clipboard()->setText(text); });
        }
    });
}

/// The user may have opened the file in the window since the start.
void checkNotRead(const std::string& path, Engine& engine)
{
    for (const SourceStatus& source : engine.sources()) {
        checkOutputFiles({{path}}, filesReadBy(source.spec));
    }
}

void savePicture(MainWindow& window, const QString& path)
{
    QBuffer picture;
    if (!window.grab().save(&picture, QFileInfo(path).suffix().toLower().toUtf8().constData())) {
        throw std::runtime_error("cannot write " + path.toStdString());
    }
    writeFile(path.toStdString(), picture.data().toStdString());
}

ExitStatus runWindow(const WindowOptions& options)
{
    const QString picture = QString::fromStdString(options.screenshotFile);
    const std::optional<Duration> stopAfter = picture.isEmpty() ? options.stopAfter : options.stopAfter.value_or(5s);
    const std::vector<SourceSpec> specs = options.workspace && ownSource(options).inputs.empty()
                                              ? std::vector<SourceSpec>()
                                              : splitByKind(ownSource(options));
    for (const SourceSpec& spec : specs) {
        checkInput(spec, !stopAfter);
    }
    for (const SourceSpec& source : workspaceSources(options)) {
        for (const SourceSpec& spec : splitByKind(source)) {
            // A file that has gone shows as a failed source, which the user can mend.
            stopAfter ? checkInput(spec, false) : static_cast<void>(createSource(spec));
        }
    }
    const EngineSettings settings = prepareMonitoring(options, options.screenshotFile, true);

    const QtApplication application(picture.isEmpty() ? QtApplication::Display::Needed
                                                      : QtApplication::Display::IfThere);
    if (!picture.isEmpty() &&
        !QImageWriter::supportedImageFormats().contains(QFileInfo(picture).suffix().toLower().toUtf8())) {
        throw UsageError("--screenshot: " + options.screenshotFile + " does not end in a picture format such as .png");
    }
    MonitorOutputs outputs(options, settings);
    catchSignals();

    // The window does not wait for the GPU, unless a failure or a timing depends on its start.
    const bool waits = stopAfter || settings.backend != BackendChoice::Auto || !options.recordFile.empty();
    Monitor monitor(settings, outputs.observers(), waits ? Engine::Start::AtOnce : Engine::Start::InBackground);
    Engine& engine = monitor.engine();
    QTimer poll;
    waits ? beginMonitoring(engine, options) : beginOnceStarted(engine, options, poll);
    MainWindow window(monitor);
    showNewsOf(outputs, window, poll);
    start(window, monitor, options, !stopAfter);
    for (const SourceSpec& spec : specs) {
        const bool isAlone = specs.size() == 1 && options.recordFile.empty() && options.summaryFile.empty();
        if (options.workspace) {
            monitor.add(spec);
        } else {
            isAlone ? window.openAlone(spec) : window.open(spec);
        }
    }

    const Instant deadline = startTimeLimit(stopAfter);
    QObject::connect(&poll, &QTimer::timeout, [deadline] {
        if (interrupted() || WallClock::now() >= deadline) {
            QApplication::exit();
        }
    });
    poll.start(100ms);
    QApplication::exec();
    window.workspace().autosave();
    if (engine.isStarting()) { // The start cannot be interrupted, so the window goes before the wait for it.
        window.hide();
    }

    const Totals totals = endMonitoring(engine);
    bool delivered = outputs.finish();
    std::ranges::for_each(engine.backendStatus().faults, printMessage);
    if (const std::string problem = engine.prediction().predictorError; !problem.empty()) {
        printLines(problem);
    }
    const auto writeSummary = [&] {
        checkNotRead(options.summaryFile, engine);
        writeSummaryFile(options.summaryFile, totals, engine, outputs);
    };
    delivered = tryWriting(writeSummary) && delivered;
    if (!picture.isEmpty()) {
        delivered = tryWriting([&] { savePicture(window, picture); }) && delivered;
    }
    return reportFailures(engine) || !delivered ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace

ExitStatus execute(const WindowOptions& options)
{
    WindowOptions settled = options;
    settled.source.columns = withAllVariablesIfSeveral(ownSource(options)).columns;
    return runWindow(settled);
}

} // namespace tidemark
