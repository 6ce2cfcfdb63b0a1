#include "cuda/cuda_handles.h"
#include "doctor_dialog.h"
#include "program.h"
#include "window_fixture.h"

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
