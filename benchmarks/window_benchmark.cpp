// window_benchmark [--quick] [frames|latency|throughput|idle|start|memory]...: the window at 1920x1080. With no part
// named it measures all but memory, which takes 20 minutes. --quick spends 0.4 of the time on the first four. It uses
// the display that there is, and otherwise draws offscreen.

#include "benchmarks/frame_meter.h"
#include "benchmarks/process_memory.h"
#include "benchmarks/window_latency.h"
#include "engine/bench/median_time.h"
#include "ui/main_window.h"
#include "ui/models/workspace/workspace_file.h"
#include "ui/panels/panel_dock.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QScrollBar>
#include <QTableView>
#include <QTemporaryDir>
#include <QWindow>

#include <fmt/format.h>

#include <unistd.h>

#include <iostream>
#include <map>

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr QSize screenSize(1920, 1080);
constexpr const char* standardLoad = "sim:uniform";
constexpr const char* largeFleet = "sim:ocean?stations=200000";

/// The time to measure for, which --quick shortens.
std::chrono::milliseconds lengthOf(std::chrono::milliseconds usual)
{
    return FrameMeter::arguments().contains("--quick") ? usual * 2 / 5 : usual;
}

Workspace workspaceFor(const std::string& input, std::optional<double> speed = maxSpeed)
{
    Workspace workspace;
    workspace.sources = {{{input}, {}, speed}};
    // The window's defaults, so that `run` does the same work.
    workspace.forecast = workspace.stationForecast = workspace.checks = true;
    workspace.view.size = screenSize;
    return workspace;
}

/// One simulator has one core, and may not keep a GPU busy. Several make the engine the limit.
Workspace loadFrom(int sources)
{
    Workspace workspace = workspaceFor(standardLoad);
    for (int seed = 2; seed <= sources; ++seed) {
        workspace.sources.push_back({{fmt::format("{}?seed={}", standardLoad, seed)}, {}, maxSpeed});
    }
    return workspace;
}

struct OpenWindow {
    explicit OpenWindow(const Workspace& workspace, Engine::Start start = Engine::Start::AtOnce)
        : monitor(settingsOf(workspace, true), {}, start), window(monitor)
    {
        window.resize(screenSize);
        window.show();
        monitor.replaceSources(workspace.sources);
    }

    Monitor monitor;
    MainWindow window;
};

/// The median queue depth of the latest samples. Thousands mean that the sources wait for the engine.
double usualQueue(const Snapshot& snapshot)
{
    constexpr std::size_t samples = 20;
    std::vector<double> depths;
    for (const PerformanceSample& sample :
         std::span(snapshot.performance).last(std::min(samples, snapshot.performance.size()))) {
        depths.push_back(static_cast<double>(sample.pressure.deepestQueue));
    }
    return medianOf(depths);
}

void measureFrames(FrameMeter& meter, OpenWindow& open, const std::string& name)
{
    const Duration length = lengthOf(20s);
    meter.measure(open.monitor, open.window, lengthOf(3s));
    const std::uint64_t before = open.monitor.snapshot().totals.updates;
    const FrameMeter::Figures figures = meter.measure(open.monitor, open.window, length);
    const Snapshot& after = open.monitor.snapshot();
    if (!after.error.empty() || after.totals.updates == before || open.window.size() != screenSize) {
        throw std::runtime_error("the engine did not run, or the window is not 1920x1080. " + after.error);
    }
    std::cout << fmt::format(
                     "{}: {:.1f} frames/s; frame p50 {:.1f}, p99 {:.1f} ms; interval p99 {:.1f} ms; longest stall "
                     "{:.0f} ms; {:.0f} updates/s, {} stations, {:.0f} updates waiting\n",
                     name, figures.framesPerSecond, figures.frame.p50Us / 1000, figures.frame.p99Us / 1000,
                     figures.interval.p99Us / 1000, figures.longestStallMs,
                     static_cast<double>(after.totals.updates - before) / toSeconds(length), after.totals.stations,
                     usualQueue(after))
              << std::flush;
}

void frames(FrameMeter& meter)
{
    {
        OpenWindow open(workspaceFor(standardLoad));
        std::cout << "backend: " << open.monitor.engine().backend().description() << "; "
                  << std::thread::hardware_concurrency()
                  << " cores; display: " << FrameMeter::platformName().toStdString() << '\n';
        measureFrames(meter, open, "standard workload");
        for (const char* const name :
             {"forecastDock", "waterfallDock", "vectorWaterfallDock", "vectorDock", "stagesDock"}) {
            open.window.findChild<PanelDock*>(name)->bringToFront();
        }
        measureFrames(meter, open, "the other tabs");
    }
    {
        OpenWindow open(loadFrom(4));
        measureFrames(meter, open, "four sources");
    }
    OpenWindow open(workspaceFor(largeFleet));
    auto* const table = open.window.findChild<QTableView*>("stations");
    table->sortByColumn(static_cast<int>(StationColumn::Median), Qt::DescendingOrder);
    QTimer scroller;
    QObject::connect(&scroller, &QTimer::timeout, table,
                     [bar = table->verticalScrollBar()] { bar->setValue((bar->value() + 97) % (bar->maximum() + 1)); });
    scroller.start(33ms);
    measureFrames(meter, open, "a large table, sorted and scrolled");
}

void latency(FrameMeter& meter)
{
    measureWindowLatency(meter, lengthOf(15s));
}

/// Runs the tidemark program on a workspace.
class Program {
public:
    Program(const Workspace& workspace, QStringList arguments)
    {
        const QString path = m_folder.filePath(QString("load.") + workspaceExtension);
        saveWorkspace(path, workspace);
        process.setStandardErrorFile(m_folder.filePath("errors"));
        process.start(programBeside("tidemark"), arguments << path << "--summary" << m_folder.filePath("summary.json"));
    }

    void runFor(std::chrono::milliseconds length)
    {
        if (process.waitForFinished(static_cast<int>(length.count())) || process.state() != QProcess::Running) {
            throw std::runtime_error("tidemark ended early: " + contentsOf("errors").toStdString());
        }
    }

    double updatesPerSecond()
    {
        if (!process.waitForFinished(120'000) || process.exitStatus() != QProcess::NormalExit ||
            process.exitCode() != 0) {
            throw std::runtime_error("tidemark failed: " + contentsOf("errors").toStdString());
        }
        const QJsonObject summary = QJsonDocument::fromJson(contentsOf("summary.json")).object();
        return summary["updates"].toDouble() / summary["seconds"].toDouble();
    }

    double processorSeconds() const
    {
        clockid_t clock = 0;
        timespec used{};
        if (clock_getcpuclockid(static_cast<pid_t>(process.processId()), &clock) != 0 ||
            clock_gettime(clock, &used) != 0) {
            throw std::runtime_error("the processor time of tidemark cannot be read");
        }
        return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
    }

    void stop()
    {
        process.terminate();
        updatesPerSecond();
    }

    QProcess process;

private:
    QByteArray contentsOf(const QString& name) const
    {
        QFile file(m_folder.filePath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    QTemporaryDir m_folder;
};

void compareThroughput(const std::string& input)
{
    const Workspace load = workspaceFor(input);
    double headless = 0;
    double windowed = 0;
    std::vector<double> percents;
    constexpr int rounds = 7;
    const QString length = QString("%1ms").arg(lengthOf(8s).count());
    for (int round = 0; round < rounds; ++round) {
        const double without = Program(load, {"run", "--quiet", "--for", length}).updatesPerSecond();
        const double with = Program(load, {"--for", length}).updatesPerSecond();
        headless += without / rounds;
        windowed += with / rounds;
        percents.push_back(100 * with / without);
    }
    std::cout << fmt::format(
                     "throughput of {}: {:.0f} updates/s with the window, {:.0f} without: {:.1f}% (pairs: {:.0f})\n",
                     input, windowed, headless, 100 * windowed / headless, fmt::join(percents, ", "))
              << std::flush;
}

/// With the large fleet the engine is the limit. Several sources cannot be compared, since `run` merges them into one.
void throughput(FrameMeter& /*meter*/)
{
    compareThroughput(largeFleet);
    compareThroughput(standardLoad);
}

void idle(FrameMeter& /*meter*/)
{
    Program program(workspaceFor("sim:ocean?updates=50000"), {"--for", "1h"});
    program.runFor(10s);
    const std::chrono::milliseconds length = lengthOf(30s);
    const double before = program.processorSeconds();
    program.runFor(length);
    std::cout << fmt::format("idle: {:.2f}% of a core\n",
                             100 * (program.processorSeconds() - before) / toSeconds(length));
    program.stop();
}

/// `start` runs this in a process of its own. It writes one line when the window has been drawn, and another when it
/// has been drawn with data.
void firstFrame(FrameMeter& /*meter*/)
{
    OpenWindow open(workspaceFor("sim:ocean", std::nullopt), Engine::Start::InBackground);
    const auto drawOnce = [&open](const auto& ready) {
        while (!ready()) {
            FrameMeter::processEvents(QEventLoop::WaitForMoreEvents);
        }
        open.window.repaint();
        std::cout << "drawn\n" << std::flush;
    };
    drawOnce([&open] { return open.window.windowHandle()->isExposed(); });
    drawOnce([&open] { return open.monitor.snapshot().totals.updates > 0; });
    std::_Exit(0);
}

void start(FrameMeter& /*meter*/)
{
    std::array<std::vector<double>, 2> seconds;
    for (int round = 0; round < 5; ++round) {
        const Instant began = WallClock::now();
        QProcess process;
        process.start(programBeside("window_benchmark"), {"first-frame"});
        for (std::vector<double>& frame : seconds) {
            if (!process.canReadLine() && !process.waitForReadyRead(120'000)) {
                throw std::runtime_error("the window did not start");
            }
            process.readLine();
            frame.push_back(toSeconds(WallClock::now() - began));
        }
        process.waitForFinished();
    }
    std::cout << fmt::format("first frame: {:.2f} s; with data: {:.2f} s\n", fmt::join(seconds[0], ", "),
                             fmt::join(seconds[1], ", "));
}

void memory(FrameMeter& /*meter*/)
{
    Program program(workspaceFor(standardLoad), {"--for", "1h"});
    std::vector<double> mebibytes;
    for (int minute = 2; minute <= 20; minute += 2) {
        program.runFor(2min);
        mebibytes.push_back(mebibytesOf(program.process, "VmRSS"));
    }
    program.stop();
    std::cout << fmt::format("memory, every 2 minutes: {:.1f} MiB: {:+.1f}%\n", fmt::join(mebibytes, ", "),
                             100 * (mebibytes.back() / mebibytes.front() - 1));
}

} // namespace
} // namespace tidemark

int main(int argc, char** argv)
{
    using namespace tidemark;
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    try {
        FrameMeter meter(argc, argv);
        const std::map<QString, void (*)(FrameMeter&)> parts = {
            {"frames", frames}, {"latency", latency},        {"throughput", throughput}, {"idle", idle},
            {"start", start},   {"first-frame", firstFrame}, {"memory", memory}};
        QStringList named = FrameMeter::arguments().mid(1);
        named.removeAll("--quick");
        for (const QString& name :
             named.isEmpty() ? QStringList{"frames", "latency", "throughput", "idle", "start"} : named) {
            if (!parts.contains(name)) {
                throw std::runtime_error(name.toStdString() +
                                         " is not frames, latency, throughput, idle, start or memory");
            }
            parts.at(name)(meter);
            std::cout.flush();
        }
    } catch (const std::exception& error) {
        std::cerr << "window_benchmark: " << error.what() << '\n';
        return 1;
    }
}
