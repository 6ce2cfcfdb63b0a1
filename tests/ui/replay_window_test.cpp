#include "tests/support/ui/window_fixture.h"

#include <QMenu>
#include <QMessageBox>
#include <QToolBar>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class ReplayWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void recordThenReplayFromRecentFiles()
    {
        QVERIFY(widget("replayBar") == nullptr);
        QFile::remove(m_folder.file("a&b.tidemark"));
        clickRecord();
        answerFileDialog(m_folder.file("a&b"));
        QTRY_VERIFY(m_monitor->snapshot().recording && m_monitor->snapshot().recording->updates > 0);
        QVERIFY(label("recording").startsWith("Recording a&b.tidemark: "));
        clickRecord();
        answer("Stop recording");
        QTRY_VERIFY(label("recording").startsWith("Recorded a&b.tidemark: "));
        const std::uint64_t recorded = m_monitor->snapshot().recording->updates;

        auto* const recent = m_window->findChild<QMenu*>("recent");
        recent->popup({});
        QCOMPARE(recent->actions().front()->text(), "a&&b.tidemark");
        QTest::mouseClick(recent, Qt::LeftButton, {}, recent->actionGeometry(recent->actions().front()).center());
        QTRY_VERIFY(widget("replayBar") != nullptr);
        QVERIFY(!m_monitor->selected()->info.overviews->at("").empty());
        pick(shown<QComboBox>(widget("replayBar")), "max");
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");
        QCOMPARE(m_monitor->selected()->applied, recorded);
        QCOMPARE(plot("fleetPlot")->yAxis->label(), "water temperature (°C)");

        exportCharts("All", "html", "recorded.html");
        QVERIFY(m_folder.read("recorded.html").contains("slowest updates of a&amp;b"));
    }

    void failureToRecordIsShown()
    {
        clickRecord();
        answerFileDialog("/proc/impossible");
        QVERIFY(shown<QMessageBox>(m_window.get())->text().startsWith("cannot record to /proc/impossible.tidemark: "));
    }

    void scrubStepAndKeys()
    {
        QVERIFY(openRamp());
        QCOMPARE(m_monitor->selected()->info.overviews->at("").back().median, 100.0);
        QTest::mouseClick(widget("timeline"), Qt::LeftButton, {}, onTimeline(0.505));
        QTRY_COMPARE(lastValue("fleetPlot"), 50.0);
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
        click(m_window.get(), "step");
        QTRY_COMPARE(label("position"), "1970-01-01T00:00:51Z");
        press(Qt::Key_Period);
        QTRY_COMPARE(lastValue("fleetPlot"), 52.0);
        press(Qt::Key_Left);
        QTRY_COMPARE(label("position"), "1970-01-01T00:00:50Z");
        press(Qt::Key_Home);
        QTRY_COMPARE(label("held"), "0 readings");

        pick(shown<QComboBox>(widget("replayBar")), "0.01");
        QTRY_COMPARE(m_monitor->selected()->speed, 0.01);
        press(Qt::Key_BracketRight);
        QTRY_COMPARE(shown<QComboBox>(widget("replayBar"))->currentText(), "0.02");
        press(Qt::Key_Space);
        QTRY_COMPARE(cell(0, SourcesModel::State), "playing 0%");
        click(m_window.get(), "play");
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
    }

    void openingReplacesWhatIsBeingLookedAt()
    {
        QVERIFY(openRamp());
        press(Qt::Key_Left);
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
        drop(m_folder.write("other.csv", "value\n7\n"));
        QTRY_COMPARE(lastValue("fleetPlot"), 7.0);
        QCOMPARE(m_monitor->sources().rowCount(), 1);
    }

    void loopDrawsNoLineBack()
    {
        QVERIFY(openRamp());
        type(shown<QComboBox>(widget("replayBar")), "100");
        QTest::keyClick(shown<QComboBox>(widget("replayBar")), Qt::Key_Return);
        QTest::mousePress(widget("timeline"), Qt::LeftButton, Qt::ShiftModifier, onTimeline(0.405));
        QTest::mouseRelease(widget("timeline"), Qt::LeftButton, Qt::ShiftModifier, onTimeline(0.205));
        QTRY_VERIFY(shown<QAbstractButton>(m_window.get(), "loop")->isChecked());
        QTRY_VERIFY(lastValue("fleetPlot") < 50);

        bool onlyRising = true;
        const QObject watcher;
        connect(m_monitor.get(), &Monitor::frame, &watcher, [&] {
            const QCPGraphDataContainer& points = *plot("fleetPlot")->graph()->data();
            onlyRising = onlyRising &&
                         std::ranges::is_sorted(points.constBegin(), points.constEnd(), {}, &QCPGraphData::value) &&
                         !(lastValue("fleetPlot") > 40);
        });
        QTRY_VERIFY(m_monitor->selected()->applied > 101 + 3 * 20);
        QVERIFY(onlyRising);
        press(Qt::Key_L);
        QTRY_COMPARE(lastValue("fleetPlot"), 100.0);
    }

    void exportTakesJustTheVisibleRange()
    {
        openWindow(m_clock);
        advanceClock(600ms); // So the only update falls into the range that is zoomed to below.
        m_monitor->open({{m_folder.write("one.csv", "value\n7\n")}, {}, maxSpeed});
        QVERIFY(m_monitor->engine().waitUntilDone(std::chrono::milliseconds(waitLimitMs)));
        advanceClock(1s);
        QCustomPlot* const latency = plot("latencyPlot");
        const QPointF at(latency->xAxis->coordToPixel(0.6), latency->height() / 3.0);
        QWheelEvent wheel(at, latency->mapToGlobal(at), {}, {0, 120 * 18}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(latency, &wheel);
        const QCPRange visible = latency->xAxis->range();
        QVERIFY(visible.lower > 0.3 && visible.upper < 1.4);
        QCOMPARE(plot("memoryPlot")->xAxis->range(), visible);

        exportCharts("Updates a second", "csv", "range.csv");
        const QByteArrayList rows = m_folder.read("range.csv").trimmed().split('\n').mid(1);
        QVERIFY(!rows.isEmpty());
        for (const QByteArray& row : rows) {
            const QByteArrayList cells = row.split(',');
            QVERIFY(row.contains(",rate,") && visible.contains(cells[cells.size() - 4].toDouble()));
        }
        exportCharts("All", "csv", "all.csv", 0);
        QVERIFY(m_folder.read("all.csv").count(",rate,") > rows.size() &&
                m_folder.read("all.csv").contains(",memory,"));

        QTest::mouseDClick(latency, Qt::LeftButton);
        QVERIFY(plot("memoryPlot")->xAxis->range().size() > 9);
    }

private:
    QWidget* widget(const QString& name) const { return shown<QWidget>(m_window.get(), name); }
    QPoint onTimeline(double place) const { return {qRound(place * widget("timeline")->width()), 10}; }

    void press(Qt::Key key) const
    {
        QApplication::setActiveWindow(m_window.get()); // Offscreen, no window is active once a list has popped up.
        QTest::keyClick(m_window.get(), key);
    }

    void clickRecord() const
    {
        QTest::mouseClick(shown<QToolBar>(m_window.get())->widgetForAction(m_window->findChild<QAction*>("record")),
                          Qt::LeftButton);
    }

    /// Plays, to its end, one station whose reading is its time: 0 to 100.
    bool openRamp()
    {
        QByteArray table = "time,value\n";
        for (int i = 0; i <= 100; ++i) {
            table += QByteArray::number(i) + ',' + QByteArray::number(i) + '\n';
        }
        m_window->open({{m_folder.write("ramp.csv", table)}, {}, maxSpeed, false});
        return QTest::qWaitFor([this] { return cell(0, SourcesModel::State) == "finished"; }, waitLimitMs);
    }

    /// `timings` is a row of the dialog's first list; -1 leaves that list as it is.
    void exportCharts(const QString& chart, const QString& format, const QString& file, int timings = -1)
    {
        QFile::remove(m_folder.file(file));
        auto* const tools = shown<QToolBar>(m_window.get());
        QTest::mouseClick(tools->widgetForAction(tools->actions().at(1)), Qt::LeftButton);
        if (auto* const box = shown<QComboBox>(widget("export"), "timings"); timings >= 0) {
            pick(box, box->itemText(timings));
        }
        pick(shown<QComboBox>(widget("export"), "chart"), chart);
        pick(shown<QComboBox>(widget("export"), "format"), format);
        clickOk(widget("export"));
        answerFileDialog(m_folder.file(file));
    }
};

QTEST_MAIN(ReplayWindowTest)
#include "replay_window_test.moc"
