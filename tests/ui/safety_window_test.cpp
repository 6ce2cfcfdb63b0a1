#include "engine/recording/recording_reader.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/models/workspace/stored_choices.h"
#include "ui/panels/panel_dock.h"
#include "ui/window_application.h"
#include "ui/workspace_control.h"

#include <QInputDialog>
#include <QSignalSpy>
#include <QSpinBox>

#include <thread>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// A live source whose peer is not there.
class UnreachableSource final : public Source {
public:
    bool isLive() const override { return true; }

    void run(SourceOutput& output) override
    {
        output.report(LinkEvent{LinkEventKind::Down, "Connection refused"});
        while (!output.stopping()) {
            std::this_thread::sleep_for(1ms);
        }
    }
};

/// Follows one live source with a clock that the test moves.
struct HealthProbe {
    HealthProbe()
    {
        status.spec.inputs = {"udp://:9000"};
        status.live = true;
        status.state = SourceStatus::State::Running;
        model.update({status});
    }

    SourceTrouble after(Duration length)
    {
        clock.advance(length);
        model.update({status}, usualGap);
        return model.health(0).trouble();
    }

    void arrive(int updates, Duration apart)
    {
        for (int i = 0; i < updates; ++i) {
            ++status.applied;
            after(apart);
        }
    }

    ManualClock clock;
    SourceStatus status;
    double usualGap = HUGE_VAL;
    SourcesModel model{clock};
};

class UnpaintableWidget final : public QWidget {
public:
    using QWidget::QWidget;

protected:
    void paintEvent(QPaintEvent* /*event*/) override { throw std::out_of_range("no such bucket"); }
};

void turnWheel(QWidget* widget, int notches)
{
    const QPointF at = widget->rect().center();
    QWheelEvent wheel(at, widget->mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &wheel);
}

} // namespace

/// What the window does so that a slip of the hand, a dead source or a fault in drawing costs no data.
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
        record();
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
        record();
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
        record();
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
        record();
        QVERIFY(!m_window->close());
        QVERIFY(question()->text().contains("The recording live.tidemark ends."));
        answer("Quit");
        QVERIFY(!m_window->isVisible());
    }

    void theEndOfTheSessionIsNotHeldUp()
    {
        record();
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

    void aLaterTroubleIsToldThoughAnEarlierWasDismissed()
    {
        m_monitor->engine().addSource({{"tcp://127.0.0.1:1"}, {}, {}}, std::make_unique<UnreachableSource>());
        QTRY_VERIFY(notice("sourceTrouble").endsWith("cannot be reached: Connection refused"));
        click(shown<QWidget>(m_window.get(), "sourceTrouble"), "dismissNotice");
        awaitFrames();
        QCOMPARE(notice("sourceTrouble"), "");

        m_monitor->engine().addSource({{m_folder.path("gone.csv")}, {}, {}});
        QTRY_VERIFY(notice("sourceTrouble").startsWith("gone.csv has failed"));
        QVERIFY(notice("sourceTrouble").endsWith("Connection refused"));
        m_monitor->replaceSources({});
        QTRY_COMPARE(notice("sourceTrouble"), "");
    }

    void aSourceIsQuietByItsOwnPace()
    {
        HealthProbe fast;
        fast.arrive(20, 100ms);
        QCOMPARE(fast.after(9s), SourceTrouble::None);
        QCOMPARE(fast.after(3s), SourceTrouble::Quiet);
        QCOMPARE(fast.model.index(0, SourcesModel::State).data(), "quiet 12 s");
        fast.arrive(1, 100ms);
        QCOMPARE(fast.after(1s), SourceTrouble::None);

        HealthProbe bursts;
        for (int burst = 0; burst < 8; ++burst) {
            bursts.arrive(20, 100ms);
            const SourceTrouble between = bursts.after(10min - burst * 1s);
            QCOMPARE(between, burst == 0 ? SourceTrouble::Quiet : SourceTrouble::None);
        }
        QCOMPARE(bursts.after(21min), SourceTrouble::Quiet);

        HealthProbe hourlyAfterBacklog;
        hourlyAfterBacklog.usualGap = 3600;
        hourlyAfterBacklog.status.position = hourlyAfterBacklog.clock.utcNow();
        hourlyAfterBacklog.arrive(20, 100ms);
        QCOMPARE(hourlyAfterBacklog.after(2h), SourceTrouble::None);
        QCOMPARE(hourlyAfterBacklog.after(2h), SourceTrouble::Quiet);

        HealthProbe polled;
        polled.status.spec.every = 1h;
        QCOMPARE(polled.after(2h), SourceTrouble::None);
        QCOMPARE(polled.after(2h), SourceTrouble::Quiet);
    }

    void anOutageIsNotTakenForThePaceAndLossesAreToldEachTime()
    {
        HealthProbe probe;
        probe.arrive(20, 100ms);
        probe.status.state = SourceStatus::State::Waiting;
        QCOMPARE(probe.after(1h), SourceTrouble::Lost);
        probe.status.state = SourceStatus::State::Running;
        probe.arrive(2, 100ms);
        for (int time = 0; time < 2; ++time) {
            ++probe.status.losses.dropped;
            QCOMPARE(probe.after(1s), SourceTrouble::Losing);
            probe.arrive(61, 1s);
            QCOMPARE(probe.after(0s), SourceTrouble::None);
        }
        QCOMPARE(probe.after(11s), SourceTrouble::Quiet);
    }

    void aFailedSnapshotStopsNothingAndLosesNoName()
    {
        std::atomic<bool> failing = true;
        std::vector<std::string> names;
        SnapshotPointer status;
        QString cause;
        Engine engine({.backend = BackendChoice::Cpu, .snapshots = true});
        const auto send = [&](const SnapshotPointer& snapshot) {
            if (failing) {
                throw std::bad_alloc();
            }
            QMetaObject::invokeMethod(&engine, [&names, snapshot] { names = snapshot->newStations; });
        };
        connect(&engine, &Engine::snapshotReady, &engine, send, Qt::DirectConnection);
        connect(&engine, &Engine::snapshotFailed, &engine, [&](const SnapshotPointer& sent, const QString& why) {
            status = sent;
            cause = why;
        });
        engine.addSource({{m_folder.write("two.csv", "station,value\na,1\nb,2\n")}, {}, maxSpeed});
        QVERIFY(engine.waitUntilDone(std::chrono::milliseconds(waitLimitMs)));
        engine.requestSnapshot();
        QTRY_COMPARE(cause, "out of memory");
        QCOMPARE(status->sources.front().applied, 2U);
        QCOMPARE(engine.error(), "");
        failing = false;
        engine.requestSnapshot();
        QTRY_COMPARE(names, (std::vector<std::string>{"a", "b"}));
    }

    void whateverThrowsIsShownAndTheRecordingGoesOn_data()
    {
        QTest::addColumn<QString>("where");
        for (const char* const where : {"sending", "frame", "plots", "painting", "timer"}) {
            QTest::newRow(where) << where;
        }
    }

    void whateverThrowsIsShownAndTheRecordingGoesOn()
    {
        QFETCH(const QString, where);
        record();
        const auto fault = [] { throw std::out_of_range("no such bucket"); };
        if (where == "sending") {
            connect(&m_monitor->engine(), &Engine::snapshotReady, m_monitor.get(), fault, Qt::DirectConnection);
        } else if (where == "frame") {
            connect(m_monitor.get(), &Monitor::frame, m_window.get(), fault);
        } else if (where == "plots") {
            connect(m_monitor.get(), &Monitor::viewed, m_window.get(), fault);
        } else if (where == "painting") {
            (new UnpaintableWidget(m_window.get()))->show();
        } else {
            QTimer::singleShot(0, m_window.get(), fault);
        }
        QTRY_VERIFY(notice("displayFault").contains("no such bucket"));
        const std::uint64_t recorded = m_monitor->snapshot().recording->updates;
        QTRY_VERIFY(m_monitor->snapshot().recording->updates > recorded);
        click(m_window.get(), "pause");
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
        QCOMPARE(m_monitor->engine().error(), "");
    }

private:
    QComboBox* column() const { return shown<QComboBox>(m_window.get(), "column"); }

    /// The text of this bar; empty while it is hidden.
    QString notice(const QString& bar) const
    {
        const QWidget* const widget = shown<QWidget>(m_window.get(), bar);
        return widget != nullptr ? widget->findChild<QLabel*>()->text() : QString();
    }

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

    void record()
    {
        m_monitor->engine().startRecording(m_folder.path("live.tidemark"), true);
        QTRY_VERIFY(m_monitor->recordedVariable().has_value());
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

    void awaitFrames() const
    {
        const QSignalSpy frames(m_monitor.get(), &Monitor::viewed);
        QTRY_VERIFY(frames.size() >= 2);
    }
};

int main(int argc, char** argv)
{
    const WindowApplication application(argc, argv);
    SafetyWindowTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "safety_window_test.moc"
