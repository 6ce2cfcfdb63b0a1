#include "engine/index/cuda/cuda_handles.h"
#include "tests/support/program.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/dialogs/doctor_dialog.h"
#include "ui/plots/plots.h"
#include "ui/workspace_control.h"

#include <QDockWidget>
#include <QMenuBar>

using namespace tidemark;
using namespace tidemark::test;

class FaultWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void itSaysThatTheCpuHasTakenOver()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        const auto restore = qScopeGuard([] { setCudaFaultHook(nullptr); });
        setCudaFaultHook([](const std::source_location&) { return cudaErrorIllegalAddress; });
        QTRY_VERIFY(label("backend").startsWith("CPU: "));
        const std::uint64_t updates = m_monitor->snapshot().totals.updates;
        QTRY_VERIFY(m_monitor->snapshot().totals.updates > updates + 100);
        QCOMPARE(label("stationCount"), "300 stations");
        QCOMPARE(m_window->findChild<QDockWidget*>("memoryDock")->windowTitle(), "Host memory");
        const QWidget* const notice = shown<QWidget>(m_window.get(), "gpuFault");
        QCOMPARE(notice != nullptr, onGpu);
        if (onGpu) {
            const QString text = shown<QLabel>(notice)->text();
            QVERIFY2(text.contains("The CPU has taken over") && text.contains("illegal memory access"),
                     qPrintable(text));
            click(notice, "dismissNotice");
            const std::uint64_t later = m_monitor->snapshot().totals.updates;
            QTRY_VERIFY(m_monitor->snapshot().totals.updates > later);
            QVERIFY(!notice->isVisible());
        }
    }

    void stagesThatAreOverLeaveTheLegend()
    {
        Snapshot snapshot;
        snapshot.totals.updates = 2;
        snapshot.performance = {{1, {.count = 1}, {}, {1, 2, 3, 4}}, {2, {.count = 1}, {}, {5, 0, 6, 0}}, {3, {}, {}}};
        const std::unique_ptr<LivePlot> stages(createStagesPlot());
        stages->display(snapshot);
        const QString legend = stages->findChild<QLabel*>("legend")->text().replace("&nbsp;", " ");
        QVERIFY2(legend.contains("compute 6 µs") && !legend.contains("upload"), qPrintable(legend));
    }

    void aStoppedPredictorIsNotSaidToRun()
    {
        Snapshot snapshot;
        snapshot.prediction.settings.predictor = "own.cu";
        snapshot.prediction.outputs = {"median"};
        snapshot.prediction.predictorError = "trouble";
        const std::unique_ptr<LivePlot> outputs(createPredictorPlot());
        for (const bool stopped : {false, true}) {
            snapshot.prediction.predictorStopped = stopped;
            outputs->display(snapshot);
            QCOMPARE(outputs->findChild<QLabel*>("note")->text().contains("keeps running"), !stopped);
        }
    }

    void itOpensBeforeTheGpuHasStarted()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        static std::atomic<bool> held;
        m_window.reset();
        m_monitor.reset();
        held = true;
        const auto release = [] {
            held = false;
            held.notify_all();
        };
        const auto restore = qScopeGuard([&release] {
            release();
            setCudaFaultHook(nullptr);
        });
        setCudaFaultHook([](const std::source_location&) {
            held.wait(true);
            return cudaSuccess;
        });
        m_monitor = std::make_unique<Monitor>(EngineSettings{onGpu ? BackendChoice::Auto : BackendChoice::Cpu},
                                              std::vector<BatchObserver*>(), Engine::Start::InBackground);
        m_window = std::make_unique<MainWindow>(*m_monitor);
        m_window->workspace().adopt({}, {});
        m_monitor->replaceSources({{{"sim:ocean?stations=7"}, {}, {}}});
        m_window->show();
        QVERIFY(label("backend").startsWith("Looking for a GPU"));
        QVERIFY(!m_window->menuBar()->isEnabled() && !plot("fleetPlot")->isEnabled() && !m_window->acceptDrops());
        QVERIFY(!onGpu ||
                (QTest::qWaitForWindowExposed(m_window.get(), waitLimitMs) && m_monitor->engine().isStarting()));

        release();
        QTRY_COMPARE(label("stationCount"), "7 stations");
        QVERIFY(label("backend").startsWith(onGpu ? "CUDA: " : "CPU: "));
        QVERIFY(m_window->menuBar()->isEnabled() && plot("fleetPlot")->isEnabled() && m_window->acceptDrops());
        QCOMPARE(m_window->findChild<QDockWidget*>("memoryDock")->windowTitle(), onGpu ? "GPU memory" : "Host memory");
        shown<QWidget>(m_window.get(), "memoryPlot")->findChild<QAction*>("exportCsv")->trigger();
        QCOMPARE(shown<QLineEdit>(shown<QFileDialog>(m_window.get()), "fileNameEdit")->text(),
                 onGpu ? "gpu-memory.csv" : "host-memory.csv");
    }

    void aStartThatFailsInTheBackgroundThrowsLater()
    {
        Engine engine({.backend = BackendChoice::Cuda, .tuning = {.device = 99}}, {}, Engine::Start::InBackground);
        engine.addSource({{"sim:ocean"}, {}, {}});
        QVERIFY_THROWS_EXCEPTION(GpuError, engine.totals());
        QVERIFY(!engine.isStarting());
    }

    void theDoctorReports()
    {
        QDialog* const doctor = createDoctorDialog(0, programPath(), m_window.get());
        doctor->show();
        QTRY_VERIFY_WITH_TIMEOUT(shown<QPushButton>(doctor, "again")->isEnabled(), 120'000);
        const QString report = shown<QPlainTextEdit>(doctor)->toPlainText();
        QVERIFY2(report.contains("cpu backend") && report.endsWith("Nothing failed."), qPrintable(report));
    }

    void theDoctorSaysWhyItCannotStart()
    {
        QDialog* const doctor = createDoctorDialog(0, m_folder.file("nothing"), m_window.get());
        doctor->show();
        QTRY_VERIFY(shown<QPlainTextEdit>(doctor)->toPlainText().contains("could not finish"));
    }
};

QTEST_MAIN(FaultWindowTest)
#include "fault_window_test.moc"
