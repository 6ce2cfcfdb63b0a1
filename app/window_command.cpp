#include "commands.h"

#include "input_error.h"
#include "inputs.h"
#include "main_window.h"
#include "output_file.h"
#include "signals.h"
#include "summary.h"

#include <QApplication>
#include <QFileInfo>
#include <QImageWriter>
#include <QTimer>

#include <iostream>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

/// Without a display Qt would abort.
void choosePlatform(bool canBeUnseen)
{
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        if (!qEnvironmentVariableIsEmpty(variable)) {
            return;
        }
    }
    if (!canBeUnseen) {
        throw std::runtime_error("there is no display for the window; `tidemark run` and --screenshot need none");
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
}

/// A column that the user has not named can still be picked in the window.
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

} // namespace

ExitStatus execute(const WindowOptions& options)
{
    const QString picture = QString::fromStdString(options.screenshotFile);
    const std::optional<Duration> stopAfter = picture.isEmpty() ? options.stopAfter : options.stopAfter.value_or(5s);
    const std::vector<SourceSpec> specs = splitByKind(options.source);
    for (const SourceSpec& spec : specs) {
        checkInput(spec, !stopAfter);
    }
    checkOutputFiles({options.screenshotFile, options.summaryFile}, options.source.inputs);
    choosePlatform(!picture.isEmpty());

    int argumentCount = 1;
    std::string name = "tidemark";
    char* arguments[] = {name.data(), nullptr};
    const QApplication application(argumentCount, arguments);
    if (!picture.isEmpty() &&
        !QImageWriter::supportedImageFormats().contains(QFileInfo(picture).suffix().toLower().toUtf8())) {
        throw UsageError("--screenshot: " + options.screenshotFile + " does not end in a picture format such as .png");
    }
    catchSignals();

    Monitor monitor(options.engine);
    Engine& engine = monitor.engine();
    std::cerr << "backend: " << engine.backend().description() << '\n';
    MainWindow window(monitor);
    window.show();
    if (specs.empty()) {
        monitor.startDemo(options.source.speed);
    }
    for (const SourceSpec& spec : specs) {
        window.open(spec);
    }

    const Instant deadline = stopAfter ? WallClock::now() + *stopAfter : Instant::max();
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [deadline] {
        if (interrupted() || WallClock::now() >= deadline) {
            QApplication::exit();
        }
    });
    watch.start(100ms);
    QApplication::exec();

    engine.stopSources();
    writeSummaryFile(options.summaryFile, engine.totals(), engine.backend());
    if (!picture.isEmpty() && !window.grab().save(picture)) {
        throw std::runtime_error("cannot write " + options.screenshotFile);
    }
    return reportFailures(engine) ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace tidemark
