#include "tests/support/ui/window_fixture.h"

#include <QClipboard>
#include <QInputDialog>

using namespace tidemark;
using namespace tidemark::test;

namespace {

const char* const twoColumns = "time,station,temp,wind\n0,<b>a,10,1\n0,b,20,2\n1,c,30,3\n2,<b>a,40,oops\n";

} // namespace

class WindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void everyPlotShowsTheDemonstration()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        QVERIFY(label("backend").startsWith(onGpu ? "CUDA: chosen with --backend" : "CPU: chosen with --backend"));
        QCOMPARE(shown<QWidget>(m_window.get(), "memoryPlot")->accessibleName(), onGpu ? "GPU memory" : "Host memory");
        for (const char* name : {"fleetPlot", "streamsPlot", "latencyPlot", "memoryPlot"}) {
            QTRY_VERIFY2(plot(name)->graphCount() >= 2 && plot(name)->graph()->dataCount() > 2, name);
        }
        QTRY_VERIFY(lastValue("fleetPlot") > 5 && lastValue("fleetPlot") < 25);
        QTRY_VERIFY(lastValue("latencyPlot") > 0);
        QTRY_VERIFY(lastValue("memoryPlot") > 0);
        QTRY_VERIFY(label("rate") != "0 updates/s");
    }

    void pauseResumeRemove()
    {
        click(m_window.get(), "pause");
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
        QTRY_COMPARE(label("rate"), "0 updates/s");
        const QString updates = cell(0, SourcesModel::Updates);
        click(m_window.get(), "pause");
        QTRY_VERIFY(cell(0, SourcesModel::Updates) != updates);

        click(m_window.get(), "remove");
        QTRY_COMPARE(label("held"), "0 readings");
        QCOMPARE(m_monitor->sources().rowCount(), 0);
        QCOMPARE(plot("fleetPlot")->graph()->dataCount(), 0);
        QVERIFY(!shown<QPushButton>(m_window.get(), "edit")->isEnabled());
    }

    void editTheSimulator()
    {
        click(m_window.get(), "edit");
        type(shown<QLineEdit>(dialog(), "stations"), "none");
        clickOk(dialog());
        QVERIFY(label("finding").contains("stations must be a whole number"));
        type(shown<QLineEdit>(dialog(), "stations"), "12");
        click(dialog(), "copy");
        QCOMPARE(QGuiApplication::clipboard()->text(), "tidemark 'sim:ocean?stations=12'");
        clickOk(dialog());
        QTRY_COMPARE(label("stationCount"), "12 stations");

        // A second source plays beside it, and takes its stations along when it is removed.
        click(m_window.get(), "add");
        pick(shown<QComboBox>(dialog(), "kind"), "Simulated uniform load");
        type(shown<QLineEdit>(dialog(), "stations"), "3");
        clickOk(dialog());
        QTRY_COMPARE(label("stationCount"), "15 stations");
        click(m_window.get(), "remove");
        answer("Remove");
        QTRY_COMPARE(label("stationCount"), "12 stations");
    }

    void newSpeedDoesNotRestart()
    {
        m_window->open({{m_folder.write("slow.csv", "time,value\n0,1\n9000,2\n")}, {}, 1, false});
        QTRY_COMPARE(label("held"), "1 reading");
        const std::uint64_t before = m_monitor->snapshot().totals.updates;
        click(m_window.get(), "edit");
        type(shown<QComboBox>(dialog(), "speed"), "max");
        clickOk(dialog());
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");
        QCOMPARE(m_monitor->snapshot().totals.updates, before + 1);
    }

    void addAFileAndPickItsColumn()
    {
        const QString file = m_folder.file("two.csv", twoColumns);
        click(m_window.get(), "add");
        type(shown<QPlainTextEdit>(dialog(), "paths"), file + "x");
        clickOk(dialog());
        QVERIFY(label("finding").endsWith("two.csvx: No such file or directory"));
        type(shown<QPlainTextEdit>(dialog(), "paths"), file);
        QTRY_VERIFY(label("finding").contains("reading temp, wind"));
        pick(shown<QComboBox>(dialog(), "value"), "temp");
        type(shown<QComboBox>(dialog(), "speed"), "max");
        clickOk(dialog());
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");
        QCOMPARE(m_monitor->sources().rowCount(), 1);
        QCOMPARE(label("held"), "3 readings");
        QCOMPARE(lastValue("fleetPlot"), 30.0);

        pick(shown<QComboBox>(m_window.get(), "column"), "wind");
        QTRY_VERIFY(lastValue("fleetPlot") == 2 && cell(0, SourcesModel::State) == "finished");
        QCOMPARE(plot("fleetPlot")->yAxis->label(), "wind");
        QCOMPARE(label("drops"), "0 dropped, 1 skipped");
        QVERIFY(shown<QPlainTextEdit>(m_window.get(), "details")
                    ->toPlainText()
                    .contains(R"(two.csv:5: "oops" is not a number)"));
    }

    void chooseStations()
    {
        m_window->open({{m_folder.write("two.csv", twoColumns)}, {{"temp"}, {}, {}}, maxSpeed, false});
        QTRY_VERIFY(cell(0, SourcesModel::State) == "finished" && plot("streamsPlot")->graphCount() == 3);
        click(m_window.get(), "untick");
        QTRY_COMPARE(plot("streamsPlot")->graphCount(), 0);
        type(shown<QLineEdit>(m_window.get(), "search"), ">A");
        auto* const list = shown<QTableView>(m_window.get(), "stations");
        QTRY_COMPARE(list->model()->rowCount(), 1);
        const QRect row = list->visualRect(list->model()->index(0, 0));
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, {row.left() + 10, row.center().y()});
        QTRY_COMPARE(plot("streamsPlot")->graphCount(), 1);
        QCOMPARE(plot("streamsPlot")->graph()->dataCount(), 2);
        QCOMPARE(lastValue("streamsPlot"), 40.0);
        QVERIFY(shown<QLabel>(shown<QWidget>(m_window.get(), "streamsPlot"), "legend")->text().contains("&lt;b&gt;a"));
    }

    void droppedFilePlaysInAMinute()
    {
        drop(m_folder.write("44013.txt", "YYYY MM DD hh WTMP\n2005 01 01 00 7.5\n2005 01 01 10 8\n"));
        QTRY_COMPARE(label("held"), "1 reading");
        QCOMPARE(cell(0, SourcesModel::Title), "44013.txt");
        QCOMPARE(m_monitor->sources().source(0).speed, 600.0);
        QCOMPARE(plot("fleetPlot")->yAxis->label(), "WTMP (°C)");
        QVERIFY(plot("fleetPlot")->yAxis->range().contains(7.5));
    }

    void openFromTheMenu()
    {
        const QString file = m_folder.file("one.csv", "value\n4\n");
        QTest::keyClick(m_window.get(), Qt::Key_O, Qt::ControlModifier);
        answerFileDialog(file);
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");
        QCOMPARE(lastValue("fleetPlot"), 4.0);
    }

    void staleStationsSuggestExpiry()
    {
        m_window->open(
            {{m_folder.write("stale.csv", "time,station,value\n0,a,1\n1,a,1\n50,b,2\n51,b,2\n")}, {}, maxSpeed, false});
        QTRY_COMPARE(label("held"), "2 readings");
        QTRY_COMPARE(label("stale"), "1 stale (try --expire)");
        QTest::keyClick(m_window.get(), Qt::Key_E, Qt::ControlModifier);
        type(shown<QLineEdit>(shown<QInputDialog>(m_window.get())), "20s");
        clickOk(shown<QInputDialog>(m_window.get()));
        QTRY_COMPARE(shown<QPushButton>(m_window.get(), "pause")->text(), "Re&start");
        click(m_window.get(), "pause");
        QTRY_COMPARE(label("stationCount"), "1 of 2 stations");
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
