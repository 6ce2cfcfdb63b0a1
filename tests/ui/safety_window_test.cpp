#include "engine/recording/recording_reader.h"
#include "tests/support/engine/unreachable_source.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/models/workspace/stored_choices.h"
#include "ui/panels/panel_dock.h"
#include "ui/window_application.h"
#include "ui/workspace_control.h"

#include <QInputDialog>
#include <QSpinBox>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

void turnWheel(QWidget* widget, int notches)
{
    const QPointF at = widget->rect().center();
    QWheelEvent wheel(at, widget->mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &wheel);
}

} // namespace

/// What the window does so that a slip of the hand costs no data.
class SafetyWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void noBoxChangesByTheWheelAndColumnNotByAKey()
    {
        watch("a");
        column()->setFocus();
        turnWheel(column(), -1);
        QTest::keyClick(column(), Qt::Key_W);
        QTest::keyClick(column(), Qt::Key_Down);
        column()->hidePopup();
        QVERIFY(question() == nullptr);
        QCOMPARE(column()->currentText(), "temp");
        QCOMPARE(m_monitor->engine().sources().front().spec.columns.values, ColumnNames{"temp"});

        click(m_window.get(), "add");
        const QList<QComboBox*> boxes = dialog()->findChildren<QComboBox*>();
        QVERIFY(boxes.size() > 3);
        for (QComboBox* const box : boxes) {
            const QString before = box->currentText();
            turnWheel(box, -1);
            QCOMPARE(box->currentText(), before);
        }
        auto* const number = new QSpinBox(dialog());
        turnWheel(number, 1);
        QCOMPARE(number->value(), 0);
    }

    void anotherColumnEndsTheRecordingAndTheHistory()
    {
        watch("a");
        startRecording();
        pick(column(), "wind");
        QVERIFY2(question()->text().contains("holds temp, so it cannot go on with wind"),
                 qPrintable(question()->text()));
        QCOMPARE(question()->buttons().size(), 2);
        takeDefault();
        QCOMPARE(column()->currentText(), "temp");
        QVERIFY(m_monitor->engine().recording()->running);

        pick(column(), "wind");
        answer("Stop recording and switch");
        QTRY_VERIFY(lastValue("fleetPlot") == 2 && plot("fleetPlot")->yAxis->label() == "wind");
        QVERIFY(highestPlotted() <= 2);
        QVERIFY(!m_monitor->isRecording());
        QCOMPARE(RecordingReader(m_folder.path("live.tidemark")).settings().valueName, "temp");
    }

    void twoSourcesSwitchTogetherOrAreKnowinglyPooled()
    {
        watch("a");
        watch("b");
        pick(column(), "wind");
        QVERIFY(question()->text().contains("would read wind, while another source reads temp"));
        answer("Switch all sources");
        QTRY_VERIFY(label("held") == "2 readings" && lastValue("fleetPlot") == 2);
        QVERIFY(highestPlotted() <= 2);

        pick(column(), "temp");
        answer("Pool them");
        QTRY_VERIFY(label("held") == "2 readings" && highestPlotted() > 2);
        pick(column(), "wind");
        answer("Switch");
        QTRY_VERIFY(label("held") == "2 readings" && plot("fleetPlot")->yAxis->label() == "wind");
        QTRY_COMPARE(lastValue("fleetPlot"), 2.0);
        QVERIFY(highestPlotted() <= 2);
    }

    void aRecordingDoesNotGoOnWithTheNextSourcesVariable()
    {
        watch("a");
        startRecording();
        click(m_window.get(), "remove");
        answer("Remove");
        QTRY_COMPARE(m_monitor->sources().rowCount(), 0);
        m_window->open(followed("b", "wind"));
        answer("Stop recording and add here");
        QTRY_COMPARE(lastValue("fleetPlot"), 2.0);
        QVERIFY(!m_monitor->isRecording());
        QCOMPARE(RecordingReader(m_folder.path("live.tidemark")).settings().valueName, "temp");
    }

    void anotherConditionMayBeAnotherVariable()
    {
        SourceStatus old;
        old.spec = {{"udp://:9000"}, {{"value"}, {}, {}}, {}};
        old.applied = 1;
        const auto matchAfter = [&](const auto& edit) {
            SourceSpec spec = old.spec;
            edit(spec.columns);
            return SourceChange(spec, &old, {}, variableOf(old)).withRecording;
        };
        QCOMPARE(matchAfter([](ColumnChoice& choice) { choice.missing = {"-9"}; }), VariableMatch::Same);
        QCOMPARE(matchAfter([](ColumnChoice& choice) { choice.where = {{"kind", "wind"}}; }), VariableMatch::Unknown);
        QCOMPARE(matchAfter([](ColumnChoice& choice) { choice.values = {"wind"}; }), VariableMatch::Different);
    }

    void whatIsOpenedBesideALiveSourceGetsANewWindow()
    {
        watch("a");
        const QString file = m_folder.file("past.csv", "time,station,temp\n5,a,99\n");
        drop(file.toStdString());
        m_window->open({{"sim:ocean"}, {}, 60});
        QCOMPARE(m_newWindows.size(), 2U);
        QCOMPARE(m_newWindows[0].arguments.front(), file);
        QVERIFY(m_newWindows[0].forReview && m_newWindows[1].arguments.contains("--speed=60"));
        QVERIFY(label("noticeText").contains("opens in a new window"));

        addByDialog(file);
        takeDefault();
        QCOMPARE(m_newWindows.size(), 3U);
        QCOMPARE(m_monitor->engine().sources().size(), 1U);
        QCOMPARE(m_monitor->engine().totals().stations, 1U);
        QCOMPARE(lastValue("fleetPlot"), 20.0);

        addByDialog(file);
        answer("Add here");
        QTRY_COMPARE(m_monitor->sources().rowCount(), 2);
    }

    void aLiveSourceIsNotAddedToAReplayUnasked()
    {
        drop(m_folder.write("past.csv", "time,station,temp\n5,a,99\n"));
        QTRY_COMPARE(lastValue("fleetPlot"), 99.0);
        click(m_window.get(), "add");
        pick(shown<QComboBox>(dialog(), "kind"), "UDP");
        type(shown<QLineEdit>(dialog(), "hosts"), "127.0.0.1:0");
        clickOk(dialog());
        takeDefault();
        QCOMPARE(m_newWindows.size(), 1U);
        QVERIFY(!m_newWindows.front().forReview);
        QCOMPARE(m_monitor->engine().sources().size(), 1U);
    }

    void theInputsOfOneCommandLinePlayTogether()
    {
        openWindow(systemClock());
        m_window->open(followed("a", "temp"));
        m_window->open({{m_folder.write("past.csv", "time,station,temp\n5,b,99\n")}, {}, {}});
        QTRY_COMPARE(label("stationCount"), "2 stations");
        QVERIFY(m_newWindows.empty() && question() == nullptr);
    }

    void nothingIsDestroyedByOneKeyAndEnter()
    {
        watch("a");
        startRecording();
        const std::string workspace =
            m_folder.write("w.tidemark-workspace", R"({"format":"tidemark-workspace","version":1})");
        const std::vector<std::function<void()>> slips = {
            [this] { click(m_window.get(), "remove"); },
            [this] { m_window->findChild<QAction*>("record")->trigger(); },
            [this] { m_window->close(); },
            [&] { drop(workspace); },
        };
        for (const auto& slip : slips) {
            slip();
            takeDefault();
            QVERIFY(m_window->isVisible() && m_monitor->engine().recording()->running);
            QCOMPARE(m_monitor->engine().totals().stations, 1U);
        }
        QCOMPARE(m_newWindows.size(), 1U);

        drop(workspace);
        answer("Replace");
        QVERIFY(!m_monitor->engine().recording()->running && m_monitor->engine().sources().empty());
    }

    void quittingAsksOnlyIfSomethingIsLost()
    {
        QVERIFY(m_window->close());
        m_window->show();
        startRecording();
        QVERIFY(!m_window->close());
        QVERIFY(question()->text().contains("The recording live.tidemark ends."));
        answer("Quit");
        QVERIFY(!m_window->isVisible());
    }

    void theEndOfTheSessionIsNotHeldUp()
    {
        startRecording();
        QVERIFY(!m_window->close());
        QEvent quit(QEvent::Quit);
        QApplication::sendEvent(qApp, &quit);
        QVERIFY(!m_window->isVisible());
    }

    void clearingAlertsAsksAndResettingTheLayoutCanBeUndone()
    {
        Snapshot withAlert;
        withAlert.newAlerts = {{"range", false, "a is out of range", {{Time(), "a"}}}};
        m_monitor->alerts().update(withAlert);
        click(m_window.get(), "clearAlerts");
        takeDefault();
        QCOMPARE(m_monitor->alerts().rowCount(), 1);
        click(m_window.get(), "clearAlerts");
        answer("Clear");
        QCOMPARE(m_monitor->alerts().rowCount(), 0);

        auto* const map = m_window->findChild<PanelDock*>("mapDock");
        map->close();
        m_window->findChild<QAction*>("resetLayout")->trigger();
        QVERIFY(!map->isHidden());
        click(m_window.get(), "acceptNotice");
        QVERIFY(map->isHidden());
    }

    void aRememberedFilterIsNamedAndCanBeCleared()
    {
        const std::string file = m_folder.write("kinds.csv", "time,station,kind,temp\n0,a,buoy,1\n0,b,ship,2\n");
        SourceSpec filtered{{file}, {}, {}};
        filtered.columns.where = {{"kind", "buoy"}};
        rememberChoice(filtered);
        drop(file);
        QTRY_COMPARE(label("stationCount"), "1 station");
        QCOMPARE(label("restriction"), "Only rows with kind=buoy are read.");
        click(m_window.get(), "clearFilter");
        QTRY_COMPARE(label("stationCount"), "2 stations");
        QVERIFY(shown<QWidget>(m_window.get(), "clearFilter") == nullptr);
        QVERIFY(rememberedChoice({file}).value().where.empty());
    }

    void aPresetsExpiryIsNeitherSavedNorTakenForTheUsers()
    {
        const auto enterExpiry = [this](const std::optional<QString>& text) {
            QApplication::setActiveWindow(m_window.get());
            QTest::keyClick(m_window.get(), Qt::Key_E, Qt::ControlModifier);
            auto* const box = shown<QInputDialog>(m_window.get());
            box->setTextValue(text.value_or(box->textValue()));
            box->accept();
        };
        Engine& engine = m_monitor->engine();
        const SourceId preset = engine.addSource({{"noaa:latest"}, {}, {}}, std::make_unique<UnreachableSource>());
        QTRY_COMPARE(m_monitor->snapshot().expiry, 6h);
        enterExpiry(std::nullopt);
        QVERIFY(!m_window->workspace().capture().engine.expiry);
        engine.removeSource(preset);
        QTRY_VERIFY(!m_monitor->snapshot().expiry);

        enterExpiry("2h");
        QCOMPARE(m_window->workspace().capture().engine.expiry, 2h);
    }

private:
    QComboBox* column() const { return shown<QComboBox>(m_window.get(), "column"); }

    double highestPlotted() const
    {
        bool found = false;
        return plot("fleetPlot")->graph()->getValueRange(found).upper;
    }

    /// A live source of one station, whose temp ends at 20 and whose wind ends at 2.
    SourceSpec followed(const QByteArray& station, const std::string& value)
    {
        const QByteArray rows = "time,station,temp,wind\n0," + station + ",10,1\n1," + station + ",20,2\n";
        SourceSpec spec{{m_folder.write(station + ".csv", rows)}, {{value}, {}, {}}, {}};
        spec.follow = true;
        return spec;
    }

    void watch(const QByteArray& station)
    {
        m_monitor->add(followed(station, "temp"));
        QTRY_VERIFY(m_monitor->selected() != nullptr && m_monitor->selected()->applied == 2 &&
                    titleOf(m_monitor->selected()->spec) == station.toStdString() + ".csv");
    }

    void addByDialog(const QString& file)
    {
        click(m_window.get(), "add");
        type(shown<QPlainTextEdit>(dialog(), "paths"), file);
        clickOk(dialog());
    }

    void takeDefault() const
    {
        QVERIFY(question() != nullptr);
        QTest::keyClick(question(), Qt::Key_Return);
        QVERIFY(question() == nullptr);
    }
};

int main(int argc, char** argv)
{
    const WindowApplication application(argc, argv);
    SafetyWindowTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "safety_window_test.moc"
