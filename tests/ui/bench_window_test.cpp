#include "tests/support/program.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/dialogs/bench_dialog.h"

#include <QProgressBar>
#include <QSignalSpy>
#include <QTextBrowser>

using namespace tidemark;
using namespace tidemark::test;

class BenchWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void menuOpensOneDialog()
    {
        for (int times = 0; times < 2; ++times) {
            QApplication::setActiveWindow(m_window.get());
            QTest::keyClick(m_window.get(), Qt::Key_B, Qt::ControlModifier);
        }
        QCOMPARE(m_window->findChildren<QDialog*>("benchmark").size(), 1);
    }

    void showsProgressAndCancels()
    {
        // A stand-in that never ends, so that it is still running however late the click on Cancel comes.
        const QString program =
            m_folder.file("endless", "#!/bin/sh\necho \"[2/5] uniform: $*\" >&2\nexec tail -f /dev/null\n");
        QVERIFY(QFile::setPermissions(program, QFile::ReadOwner | QFile::ExeOwner));
        const QDialog* const bench = open(program);
        click(bench, "start");
        QTRY_COMPARE(shown<QProgressBar>(bench)->value(), 1);
        QVERIFY(label("status").startsWith("uniform: bench ") && label("status").contains("--quick"));
        click(bench, "cancel");
        QTRY_COMPARE(label("status"), "Cancelled.");
        QVERIFY(shown<QPushButton>(bench, "start")->isEnabled());
        QVERIFY(!shown<QPushButton>(bench, "save")->isEnabled());
    }

    void measuresASourceAndSavesTheReport()
    {
        drop(m_folder.write("own.csv", "time,station,value\n1,a,1\n2,b,2\n3,a,3\n"));
        QTRY_COMPARE(cell(0, SourcesModel::Title), "own.csv");
        QTRY_VERIFY(m_monitor->snapshot().sources.at(0).info.seekable);
        const QDialog* const bench = open(programPath());
        pick(shown<QComboBox>(bench), "the data of own.csv");
        const QSignalSpy progress(bench->findChild<QProgressBar*>(), &QProgressBar::valueChanged);
        click(bench, "start");
        QTRY_COMPARE_WITH_TIMEOUT(label("status"), "Done. Every answer was right.", 120'000);
        QVERIFY(progress.count() > 2);
        QVERIFY(shown<QTextBrowser>(bench)->toPlainText().contains("input: own.csv: its 3 updates"));

        shown<QPushButton>(bench, "save")->menu()->actions().last()->trigger();
        const ScratchFolder empty;
        answerFileDialog(empty.file("saved.txt"));
        QVERIFY(empty.read("saved.txt").contains("cpu-single"));
    }

    void saysWhyItCannotStart()
    {
        click(open(m_folder.file("nothing")), "start");
        QTRY_VERIFY(label("status").startsWith("Cannot start "));
    }

private:
    QDialog* open(const QString& program)
    {
        QDialog* const bench = createBenchDialog(*m_monitor, program, m_window.get());
        bench->show();
        return bench;
    }
};

QTEST_MAIN(BenchWindowTest)
#include "bench_window_test.moc"
