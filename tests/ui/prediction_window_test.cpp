#include "tests/engine/recording/output_log.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/plots/parts/curve_graph.h"

#include <QAbstractItemModelTester>
#include <QGroupBox>
#include <QListView>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class PredictionWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void theForecastIsDrawnAndScored()
    {
        QVERIFY(shown<QWidget>(m_window.get(), "forecastPlot") == nullptr);
        QWidget* const form = openDialog();
        shown<QGroupBox>(form)->setChecked(true);
        type(shown<QLineEdit>(form, "forecast"), "30m");
        clickOk(form);
        QTRY_VERIFY(shown<QWidget>(m_window.get(), "forecastPlot") != nullptr);
        QTRY_VERIFY_WITH_TIMEOUT(note("forecastPlot").contains("times the error of persistence"), 20'000);
        QVERIFY(note("forecastPlot").startsWith("30m ahead: "));

        // Graphs 0 to 2 are the past interval and forecast, and 3 to 5 are those ahead. The median comes last.
        const QCustomPlot* const chart = plot("forecastPlot");
        QVERIFY(chart->graph(2)->dataCount() > 0);
        QCOMPARE(chart->graph(5)->dataCount(), 2);
        QCOMPARE(qRound(chart->graph(5)->dataMainKey(1) - chart->graph(5)->dataMainKey(0)), 1800);
        QVERIFY(chart->graph(3)->dataMainValue(1) < chart->graph(4)->dataMainValue(1));
        QVERIFY(chart->xAxis->range().contains(chart->graph(5)->dataMainKey(1)));
    }

    void aStationsForecastIsDrawnAsAFan()
    {
        const auto fanOfFirst = [this]() -> const CurveGraph* {
            const QCustomPlot* const chart = plot("streamsPlot");
            for (int i = 0; i < chart->graphCount(); ++i) {
                if (const auto* const graph = static_cast<CurveGraph*>(chart->graph(i));
                    graph->label().endsWith(" forecast high")) {
                    return graph;
                }
            }
            return nullptr;
        };
        QWidget* form = openDialog();
        form->findChild<QLineEdit*>("station-forecast")->parentWidget()->setProperty("checked", true);
        type(shown<QLineEdit>(form, "station-forecast"), "30m");
        clickOk(form);
        QTRY_VERIFY_WITH_TIMEOUT(note("streamsPlot").contains("of persistence's error") && fanOfFirst() != nullptr,
                                 20'000);
        QVERIFY(note("streamsPlot").startsWith("Forecast 30m ahead: "));
        const Curve& edge = fanOfFirst()->curve();
        QCOMPARE(qRound(edge.keys.back() - edge.keys.front()), 1800);
        QVERIFY(plot("streamsPlot")->xAxis->range().contains(edge.keys.back()));
        QVERIFY(plot("streamsPlot")->yAxis->range().contains(edge.values.back()));

        form = openDialog();
        QCOMPARE(shown<QLineEdit>(form, "station-forecast")->text(), "30m");
        form->findChild<QLineEdit*>("station-forecast")->parentWidget()->setProperty("checked", false);
        clickOk(form);
        QTRY_VERIFY(fanOfFirst() == nullptr && note("streamsPlot").isEmpty());
    }

    void aBadRuleIsExplainedInTheDialog()
    {
        QWidget* const form = openDialog();
        type(shown<QPlainTextEdit>(form, "alert"), "p98 > <b>1");
        clickOk(form);
        QVERIFY(shown<QLabel>(form, "problem")->text().contains("not a number"));
        type(shown<QPlainTextEdit>(form, "alert"), "p99 > 1");
        clickOk(form);
        QTRY_COMPARE(m_monitor->alerts().rowCount(), 1);
        QCOMPARE(label("alertsState"), "1 rule");
    }

    void aClickOnAnAlertGoesThere()
    {
        const QAbstractItemModelTester tester(&m_monitor->alerts());
        PredictionSettings settings;
        settings.checks = true;
        settings.limits = {"range=-50,50", "silent=off", "moved=off", "outside=off",
                           "spike=off",    "rate=off",   "flat=off"};
        m_monitor->engine().setPrediction(settings);
        QByteArray rows = "time,station,value\n";
        for (int second = 0; second < 400; ++second) {
            rows += QString("%1,s%2,%3\n").arg(second).arg(second % 20).arg(second == 117 ? 99 : second % 7).toUtf8();
        }
        // At this speed the odd reading is more than a day away, until the test asks for full speed.
        m_window->open({{m_folder.write("odd.csv", rows)}, {}, 0.001});
        QTRY_VERIFY(m_monitor->selected() != nullptr && m_monitor->selected()->info.seekable);
        const int redBefore = redPixels();
        m_monitor->engine().setSpeed(m_monitor->selected()->id, maxSpeed);
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");

        auto* const list = shown<QListView>(m_window.get(), "alerts");
        QTRY_COMPARE(list->model()->rowCount(), 1);
        const QModelIndex first = list->model()->index(0, 0);
        QVERIFY(first.data().toString().contains("s17 reads 99"));
        QCOMPARE(label("alertsState"), "0 of 20 stations flagged");
        QVERIFY(redPixels() > redBefore);

        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(first).center());
        QTRY_COMPARE(m_monitor->snapshot().totals.clock, Time(117s));
        QTRY_VERIFY(std::ranges::any_of(m_monitor->snapshot().traces, [](const StationTrace& trace) {
            return trace.name == "s17" && trace.verdict && (*trace.verdict)[Check::GrossRange] == Flag::Fail;
        }));
        QCOMPARE(label("alertsState"), "1 of 20 stations flagged");
        QCOMPARE(list->model()->rowCount(), 1);

        m_monitor->restart(m_monitor->selected()->id, {{m_folder.path("odd.csv")}, {}, 0.001}, VariableMatch::Same);
        QTRY_COMPARE(list->model()->rowCount(), 0);
        QTRY_COMPARE(m_monitor->snapshot().totals.clock, Time(0s));
        m_monitor->engine().seek(m_monitor->selected()->id, Time(300s));
        QTRY_COMPARE(list->model()->rowCount(), 1);
    }

    void aPredictorIsPlottedOrExplained()
    {
        const QByteArray head = "TIDEMARK_OUTPUTS(x);\nstruct Predictor { void predict(const Fleet&, Outputs& out) {\n";
        QWidget* const form = openDialog();
        type(shown<QLineEdit>(form, "predictor"), m_folder.file("k.cu", head + "out.x = 7; } };"));
        clickOk(form);
        QTRY_VERIFY(shown<QWidget>(m_window.get(), "predictorPlot") != nullptr);
        QTRY_VERIFY_WITH_TIMEOUT(plot("predictorPlot")->graphCount() == 1 && lastValue("predictorPlot") == 7, 60'000);
        m_folder.write("k.cu", head + "out.x = ; } };");
        QTRY_VERIFY_WITH_TIMEOUT(note("predictorPlot").contains("k.cu(3): error"), 60'000);
        QCOMPARE(lastValue("predictorPlot"), 7);
    }

    void recordedOutputsArePlottedAndCanHaveRules()
    {
        EngineSettings settings{BackendChoice::Cpu};
        settings.prediction.predictor = m_folder.write("k.cu", countingMedian(false).c_str());
        const Script script = randomScript(50);
        record(script, settings, m_folder.path("a.tidemark"));
        m_monitor->replaceSources({fullSpeed({m_folder.path("a.tidemark")})});
        QTRY_VERIFY(shown<QWidget>(m_window.get(), "predictorPlot") != nullptr);
        QTRY_VERIFY(plot("predictorPlot")->graphCount() == 2 && lastValue("predictorPlot") == 50);
        QCOMPARE(note("predictorPlot"), "As recorded");

        QWidget* const form = openDialog();
        type(shown<QPlainTextEdit>(form, "alert"), "runs > 45");
        clickOk(form);
        QTRY_COMPARE(m_monitor->snapshot().prediction.settings.rules.size(), 1U);
        const std::uint64_t alerts = m_monitor->snapshot().prediction.alerts;
        m_monitor->engine().seek(m_monitor->snapshot().sources.front().id, script[30].time);
        QTRY_COMPARE(m_monitor->snapshot().prediction.alerts, alerts + 1);
        QTRY_COMPARE(lastValue("predictorPlot"), 50);
    }

private:
    QWidget* openDialog()
    {
        QApplication::setActiveWindow(m_window.get()); // An earlier dialog may have taken the keyboard.
        QTest::keyClick(m_window.get(), Qt::Key_P, Qt::ControlModifier);
        return shown<QDialog>(m_window.get(), "prediction");
    }

    QString note(const QString& plot) const
    {
        const QLabel* const label = shown<QLabel>(shown<QWidget>(m_window.get(), plot), "note");
        return label != nullptr ? label->text() : QString();
    }

    int redPixels() const
    {
        const QImage image = plot("fleetPlot")->toPixmap().toImage();
        int count = 0;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                count += image.pixelColor(x, y) == QColor(0xc6, 0x28, 0x28) ? 1 : 0;
            }
        }
        return count;
    }
};

QTEST_MAIN(PredictionWindowTest)
#include "prediction_window_test.moc"
