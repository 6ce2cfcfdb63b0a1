#include "tests/support/ui/window_fixture.h"

#include "ui/models/preview_model.h"

#include <QListView>
#include <QToolBar>

using namespace tidemark;
using namespace tidemark::test;

class ChannelsWindowTest : public WindowFixture {
    Q_OBJECT

    static constexpr const char* buoys = "time,station,region,temp (°C),wind (m/s)\n"
                                         "0,a,north,10,1\n0,b,north,11,2\n0,c,north,12,3\n0,d,south,30,\n"
                                         "60,a,north,13,4\n60,b,north,14,5\n60,c,north,15,6\n120,d,south,31,\n";

    void playBuoys()
    {
        SourceSpec spec{{m_folder.write("buoys.csv", buoys)}, {}, maxSpeed};
        spec.columns.variables = {"all"};
        spec.columns.group = "region";
        m_window->open(spec);
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");
        QTRY_VERIFY(box("shownGroup") != nullptr && box("shownGroup")->count() == 3);
    }

    QComboBox* box(const QString& name) const
    {
        return shown<QComboBox>(m_window->findChild<QToolBar*>("channelBar"), name);
    }

    QList<QCustomPlot*> plotsSideBySide() const
    {
        QList<QCustomPlot*> plots = m_window->findChild<QWidget*>("sideBySide")->findChildren<QCustomPlot*>();
        plots.removeIf([](const QCustomPlot* each) { return !each->isVisible(); });
        return plots;
    }

private slots:
    void theChoosersShowOnlyWithSeveralChannels()
    {
        QVERIFY(box("shownVariable") == nullptr && box("shownGroup") == nullptr);
        playBuoys();
        QCOMPARE(box("shownVariable")->count(), 2);
        QVERIFY(shown<QComboBox>(m_window.get(), "column") == nullptr);
        pick(box("shownGroup"), "south");
        drop(m_folder.write("one.csv", "value\n4\n"));
        QTRY_COMPARE(lastValue("fleetPlot"), 4.0);
        QTRY_VERIFY(box("shownVariable") == nullptr && box("shownGroup") == nullptr);
    }

    void eachChannelHasItsWholeHistory()
    {
        playBuoys();
        QTRY_COMPARE(plot("fleetPlot")->yAxis->label(), "temp (°C)");
        QTRY_COMPARE(inTable("d", StationColumn::Group), "south");

        QTest::keyClick(m_window.get(), Qt::Key_PageDown, Qt::ControlModifier);
        QTRY_COMPARE(plot("fleetPlot")->yAxis->label(), "wind (m/s)");
        QCOMPARE(lastValue("fleetPlot"), 5.0);
        QCOMPARE(m_monitor->snapshot().fleet.buckets().size(), 2U);
        QTRY_COMPARE(label("stationCount"), "3 stations");
        QTRY_COMPARE(inTable("c", StationColumn::Median), "6");
        QTRY_COMPARE(m_monitor->snapshot().distribution->sorted, (std::vector<double>{4, 5, 6}));

        pick(box("shownGroup"), "south");
        QTRY_VERIFY(plot("fleetPlot")->findChild<QCPItemText*>()->text().startsWith("No station has reported wind"));
        pick(box("shownVariable"), "temp");
        QTRY_COMPARE(lastValue("fleetPlot"), 31.0);
        QTRY_COMPARE(m_monitor->table().rowCount(), 1);
        QTRY_COMPARE(m_monitor->snapshot().traces.size(), 1U);
        const Timeline& trace = m_monitor->snapshot().traces.front().timeline;
        QCOMPARE(trace.buckets().size(), 2U);
        QCOMPARE(trace.sample(0, 0).last, 30.0);
    }

    void aGroupsFlagShowsInTheWholeFleetAndItsAlertLeadsThere()
    {
        PredictionSettings prediction;
        prediction.checks = true;
        prediction.limits = {"range of wind in north=0,5.5"};
        m_monitor->engine().setPrediction(prediction);
        playBuoys();
        QTest::keyClick(m_window.get(), Qt::Key_PageDown, Qt::ControlModifier);
        QTRY_COMPARE(inTable("c", StationColumn::Flags), "range");
        QTRY_COMPARE(label("alertsState"), "1 of 3 stations flagged");
        QTest::keyClick(m_window.get(), Qt::Key_PageUp, Qt::ControlModifier);
        QTRY_COMPARE(inTable("c", StationColumn::Flags), "");

        auto* const list = shown<QListView>(m_window.get(), "alerts");
        QCOMPARE(list->model()->rowCount(), 1);
        QVERIFY(list->model()->index(0, 0).data().toString().contains("range · wind in north"));
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(list->model()->index(0, 0)).center());
        QTRY_COMPARE(box("shownGroup")->currentText(), "north");
        QTRY_COMPARE(plot("fleetPlot")->yAxis->label(), "wind (m/s)");
        QTRY_VERIFY(m_monitor->stations().placeOf("c").has_value());
    }

    void plotsSideBySideShareTheirTimeAxis()
    {
        playBuoys();
        QTest::keyClick(m_window.get(), Qt::Key_A, Qt::ControlModifier | Qt::ShiftModifier);
        QTRY_COMPARE(plotsSideBySide().size(), 1);
        auto* const panel = shown<QWidget>(m_window.get(), "sideBySide");
        auto* const variable = shown<QComboBox>(panel, "shownVariable");
        pick(variable, variable->itemText(1));
        pick(shown<QComboBox>(panel, "shownGroup"), "north");
        click(panel, "addPlot");
        QTRY_VERIFY(plotsSideBySide().size() == 2 && plotsSideBySide()[1]->yAxis->label() == "wind (m/s)");
        const QList<QCustomPlot*> plots = plotsSideBySide();
        QCOMPARE(plots[0]->yAxis->label(), "temp (°C)");
        QCOMPARE(plots[1]->xAxis->range(), QCPRange(0, 120)); // Its own readings end at 60.

        QTest::keyClick(plots[0], Qt::Key_Plus);
        QVERIFY(plots[1]->xAxis->range().size() < 120);
        QCOMPARE(plots[0]->xAxis->range(), plots[1]->xAxis->range());
        click(panel, "removePlot");
        QTRY_VERIFY(plotsSideBySide().size() == 1 && plotsSideBySide()[0]->yAxis->label() == "wind (m/s)");
    }

    void aFileWithSeveralVariablesShowsThemAll()
    {
        const QByteArray two = "time,station,temp,wind\n0,a,10,1\n";
        drop(m_folder.write("two.csv", two));
        QVERIFY(dialog() == nullptr);
        QTRY_VERIFY(box("shownVariable") != nullptr);
        QCOMPARE(box("shownVariable")->itemText(1), "wind");

        click(m_window.get(), "add");
        type(shown<QPlainTextEdit>(dialog(), "paths"), m_folder.file("more.csv", "time,station,rain,sun\n0,b,3,4\n"));
        QTRY_VERIFY(label("finding").contains("all are read"));
        const QAbstractItemModel& rows = *shown<QTableView>(dialog(), "preview")->model();
        QCOMPARE(rows.index(1, PreviewModel::Readings).data().toString(), "sun: 4");
        clickOk(dialog());
        QVERIFY(question() == nullptr);
        QTRY_COMPARE(box("shownVariable")->count(), 4);
    }

    void aBuoysFileShowsAllItsVariablesUnlessARuleExpectsOne()
    {
        const QByteArray buoy = "#YY  MM DD hh mm WDIR WVHT WTMP\n#yr  mo dy hr mn degT    m degC\n"
                                "2026 01 01 00 00  120  1.5  8.5\n";
        drop(m_folder.write("44013.txt", buoy));
        QTRY_VERIFY(box("shownVariable") != nullptr);
        QTRY_COMPARE(box("shownVariable")->count(), 3);
        QTRY_COMPARE(box("shownVariable")->currentText(), "WTMP");

        SourceSpec strict{{m_folder.write("44015.txt", buoy)}, {}, maxSpeed};
        strict.strict = true;
        m_monitor->engine().removeAllSources();
        m_window->openAlone(strict);
        QTRY_VERIFY(m_monitor->snapshot().sources.size() == 1 && m_monitor->snapshot().sources.front().spec.strict);
        QVERIFY(m_monitor->snapshot().sources.front().spec.columns.variables.empty());

        PredictionSettings settings;
        settings.rules = {"p50 > 30"};
        m_monitor->engine().setPrediction(settings);
        QTRY_VERIFY(m_monitor->expectsOneVariable());
        drop(m_folder.write("44014.txt", buoy));
        QTRY_COMPARE(m_monitor->snapshot().sources.front().spec.inputs.front(), m_folder.path("44014.txt"));
        QVERIFY(m_monitor->snapshot().sources.front().spec.columns.variables.empty());
    }

    void theSimulatorsFormHasVariablesAndGroups()
    {
        click(m_window.get(), "edit");
        type(shown<QLineEdit>(dialog(), "variablesChoice"), "WVHT,WSPD");
        type(shown<QLineEdit>(dialog(), "groupChoice"), "region");
        clickOk(dialog());
        QTRY_VERIFY(box("shownGroup") != nullptr && box("shownVariable") != nullptr);
        QCOMPARE(box("shownVariable")->count(), 2);
        click(m_window.get(), "edit");
        QCOMPARE(shown<QLineEdit>(dialog(), "variablesChoice")->text(), "WVHT,WSPD");
    }

    void aSourceOfOneColumnCanReadAll()
    {
        m_window->open(
            {{m_folder.write("two.csv", "time,station,temp,wind\n0,a,10,1\n")}, {{"wind"}, {}, {}}, maxSpeed});
        QTRY_COMPARE(lastValue("fleetPlot"), 1.0);
        click(m_window.get(), "allVariables");
        QTRY_VERIFY(box("shownVariable") != nullptr);
        QCOMPARE(box("shownVariable")->count(), 2);
    }
};

QTEST_MAIN(ChannelsWindowTest)
#include "channels_window_test.moc"
