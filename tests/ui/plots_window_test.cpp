#include "tests/support/ui/window_fixture.h"

#include "ui/models/workspace/stored_choices.h"
#include "ui/panels/panel_dock.h"
#include "ui/plots/live_plot.h"
#include "ui/plots/parts/plot_header.h"

#include <QClipboard>
#include <QInputDialog>
#include <QMessageBox>
#include <QToolButton>

using namespace tidemark;
using namespace tidemark::test;

class PlotsWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void everyPlotZoomsAndComesBack()
    {
        QTRY_VERIFY(m_monitor->snapshot().totals.updates > 3000);
        QTRY_COMPARE(m_monitor->table().rows()->sites.size(), 300U);
        for (LivePlot* const each : m_window->findChildren<LivePlot*>()) {
            const QString name = each->objectName();
            QVERIFY(!each->accessibleName().isEmpty() && !each->accessibleDescription().isEmpty());
            raise(name);
            if (name == "forecastPlot" || name == "predictorPlot" ||
                (name == "gpuPlot" && !m_monitor->engine().backend().onGpu)) {
                QTRY_VERIFY2(message(name).contains("Engine ▸ Predict") || message(name).contains("--backend"),
                             qPrintable(name));
                continue;
            }
            QTRY_VERIFY2(plot(name)->yAxis->tickLabels(), qPrintable(name));
            QTRY_VERIFY2(each->csv().count('\n') > 1, qPrintable(name));
            const double whole = plot(name)->xAxis->range().size();
            turnWheel(name, 6);
            const QCPRange held = plot(name)->xAxis->range();
            QVERIFY2(held.size() < whole / 2, qPrintable(name));
            waitForUpdates();
            QVERIFY2(std::abs(plot(name)->xAxis->range().center() - held.center()) < held.size() * 1e-6,
                     qPrintable(name));
            click(each, "live");
            QVERIFY2(plot(name)->xAxis->range().size() > held.size() * 1.5, qPrintable(name));
            QVERIFY(shown<QToolButton>(each, "live") == nullptr);
        }
    }

    void timeAxesAndCursorsAreLinked()
    {
        QTRY_VERIFY(m_monitor->snapshot().totals.updates > 3000);
        turnWheel("fleetPlot", 5);
        QCustomPlot* const fleet = plot("fleetPlot");
        const QCPRange before = fleet->xAxis->range();
        QCOMPARE(plot("streamsPlot")->xAxis->range(), before);
        const QPoint centre = fleet->axisRect()->center();
        QTest::mousePress(fleet, Qt::LeftButton, {}, centre);
        QTest::mouseMove(fleet, centre + QPoint(40, 0));
        QTest::mouseRelease(fleet, Qt::LeftButton, {}, centre + QPoint(40, 0));
        QCOMPARE(qRound(fleet->xAxis->coordToPixel(before.lower)), fleet->axisRect()->left() + 40);
        QCOMPARE(plot("streamsPlot")->xAxis->range(), fleet->xAxis->range());
        QCOMPARE(m_monitor->view().cursor(TimeAxis::Data), fleet->xAxis->pixelToCoord(centre.x() + 40));

        trigger("fleetPlot", "follow");
        const double end = fleet->xAxis->range().upper;
        QTRY_VERIFY(fleet->xAxis->range().upper > end);
        QVERIFY(std::abs(fleet->xAxis->range().size() - before.size()) < 1e-3);

        QTest::keyClick(m_window.get(), Qt::Key_T, Qt::ControlModifier);
        QVERIFY(fleet->xAxis->label().startsWith("data time (local"));
        QTest::keyClick(m_window.get(), Qt::Key_T, Qt::ControlModifier);
        QCOMPARE(plot("streamsPlot")->xAxis->label(), "data time (UTC)");
    }

    void aHundredReadingsThenThreeThenNone()
    {
        const QByteArray hundred = QByteArray("0,").repeated(99) + '0';
        m_window->open({{m_folder.write("v.jsonl", line(0, hundred) + line(1000, "0,0,0") + line(2000, "null,null") +
                                                       line(3000, ""))},
                        {},
                        1});
        raise("vectorPlot");
        QTRY_VERIFY(plot("vectorPlot")->graphCount() == 1 && plot("vectorPlot")->graph()->dataCount() == 100);
        QCOMPARE(plot("vectorPlot")->yAxis->range(), QCPRange(-0.5, 0.5));
        QCOMPARE(plot("fleetPlot")->yAxis->range(), QCPRange(-0.5, 0.5));
        m_monitor->engine().playOne(m_monitor->selected()->id);
        QTRY_COMPARE(plot("vectorPlot")->graph()->dataCount(), 3);
        m_monitor->engine().playOne(m_monitor->selected()->id);
        QTRY_COMPARE(plot("vectorPlot")->graph()->dataCount(), 0);
        QTRY_VERIFY(live("vectorPlot").header().legend().contains("none"));
        for (const LivePlot* const each : m_window->findChildren<LivePlot*>()) {
            raise(each->objectName());
            QVERIFY(!m_window->grab().isNull() && plot(each->objectName())->yAxis->range().size() > 0);
        }
    }

    void aSilenceIsAGapAndASpikeIsDrawn()
    {
        QByteArray rows = "time,value\n";
        for (int i = 0; i < 60'000; ++i) {
            rows += QString("%1,%2\n")
                        .arg(i / 1000.0 + (i < 30'000 ? 0 : 10), 0, 'f', 3)
                        .arg(i == 12'345 ? 50 : 1)
                        .toUtf8();
        }
        m_window->open({{m_folder.write("gap.csv", rows)}, {}, maxSpeed});
        QTRY_VERIFY(cell(0, SourcesModel::State) == "finished" && plot("streamsPlot")->graphCount() == 1);
        for (const char* const name : {"fleetPlot", "streamsPlot"}) {
            QTRY_VERIFY2(isDrawnAt(name, 12.345, 40) && isDrawnAt(name, 20, 1), name);
            QVERIFY2(!isDrawnAt(name, 35, 1), name);
        }
        raise("waterfallPlot");
        QTRY_VERIFY(plot("waterfallPlot")->yAxis->range().contains(50) && isDrawnAt("waterfallPlot", 60, 1));
        QVERIFY(!isDrawnAt("waterfallPlot", 35, 1));
    }

    void aSelectionShowsEverywhere()
    {
        m_window->open(
            {{m_folder.write("map.csv",
                             "time,station,lat,lon,value\n0,a,10,10,1\n0,b,20,30,2\n0,c,15,20,3\n1,c,15,20,5\n")},
             {{"value"}, {}, {}},
             maxSpeed});
        QTRY_VERIFY(m_monitor->table().rows()->sites.size() == 3 && label("held") == "3 readings");
        QCustomPlot* const map = plot("mapPlot");
        m_window->grab();
        QTest::mouseClick(map, Qt::LeftButton, {},
                          QPointF(map->xAxis->coordToPixel(30), map->yAxis->coordToPixel(20)).toPoint());
        QCOMPARE(m_monitor->stations().chosen(), std::vector<std::string>{"b"});
        QTRY_COMPARE(plot("streamsPlot")->graphCount(), 1);
        for (const char* const name : {"fleetPlot", "distributionPlot", "streamsPlot", "mapPlot"}) {
            // b keeps its colour.
            QTRY_VERIFY2(hasColour(name, plotColour(1)) && !hasColour(name, plotColour(0)), name);
        }
        auto* const list = shown<QTableView>(m_window.get(), "stations");
        QCOMPARE(list->model()->index(1, 0).data(Qt::CheckStateRole), Qt::Checked);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, Qt::ControlModifier,
                          list->visualRect(list->model()->index(2, 1)).center());
        for (const char* const name : {"fleetPlot", "distributionPlot", "streamsPlot", "mapPlot"}) {
            QTRY_VERIFY2(hasColour(name, plotColour(0)) && hasColour(name, plotColour(1)), name);
        }
    }

    void whatHidesStationsIsShownAndClearedWithAClick()
    {
        type(shown<QLineEdit>(m_window.get(), "search"), "no such name");
        QTRY_COMPARE(label("restriction"), "The search shows 0 of 300 stations.");
        click(m_window.get(), "clearSearch");
        QCOMPARE(m_monitor->table().rowCount(), 300);
        QVERIFY(shown<QLabel>(m_window.get(), "restriction") == nullptr);

        SourceSpec spec{{m_folder.write("two.csv", "time,station,value\n0,a,1\n0,b,2\n")}, {}, {}};
        spec.columns.where = {{"station", "a"}};
        rememberChoice(spec);
        m_window->open(spec);
        QTRY_COMPARE(label("stationCount"), "1 station");
        QCOMPARE(label("restriction"), "Only rows with station=a are read.");
        QCOMPARE(live("fleetPlot").header().note(), "Only rows with station=a are read");
        QTest::mouseClick(shown<QToolButton>(m_window.get(), "clearFilter"), Qt::LeftButton);
        QTRY_COMPARE(label("stationCount"), "2 stations");
        QVERIFY(shown<QToolButton>(m_window.get(), "clearFilter") == nullptr);
        QVERIFY(!rememberedChoice(spec.inputs));
    }

    void theDistributionExportsEveryDigit()
    {
        const QByteArray rows = "time,station,value\n0,a,123456792\n0,b,123456789.0123456\n";
        m_window->open({{m_folder.write("wide.csv", rows)}, {}, maxSpeed});
        raise("distributionPlot");
        QTRY_VERIFY(live("distributionPlot").csv().contains("sorted,123456789.0123456,50,"));
        QVERIFY(live("distributionPlot").csv().contains("sorted,123456792,100,"));
    }

    void copyAndExport()
    {
        m_window->open({{m_folder.write("two.csv", "time,station,temp (°C)\n0,=a,10\n1,=a,12.5\n")}, {}, maxSpeed});
        QTRY_COMPARE(lastValue("fleetPlot"), 12.5);
        QTRY_COMPARE(plot("streamsPlot")->graphCount(), 1);
        trigger("streamsPlot", "copyCsv");
        QCOMPARE(QGuiApplication::clipboard()->text(),
                 "series,time,value,unit\n\"'=a\",1970-01-01T00:00:00Z,10,temp (°C)\n"
                 "\"'=a\",1970-01-01T00:00:01Z,12.5,temp (°C)\n");
        trigger("streamsPlot", "copyPicture");
        QCOMPARE(QGuiApplication::clipboard()->image().width(), 2 * plot("streamsPlot")->width());
        for (const auto& [name, start] : {std::pair("p.png", "\x89PNG"), {"p.svg", "<?xml"}, {"p.pdf", "%PDF"}}) {
            trigger("fleetPlot", "exportPicture");
            answerFileDialog(m_folder.file(name));
            QVERIFY2(m_folder.read(name).startsWith(start), name);
        }

        trigger("fleetPlot", "exportCsv");
        shown<QFileDialog>(m_window.get())->setOption(QFileDialog::DontConfirmOverwrite);
        answerFileDialog(m_folder.file("two.csv"));
        QVERIFY(shown<QMessageBox>(m_window.get())->text().contains("is being played"));
        QVERIFY(m_folder.read("two.csv").startsWith("time,station"));
    }

    void aRightClickOpensThePlotsMenu()
    {
        bool opened = false;
        QTimer::singleShot(0, this, [&opened] {
            if (QWidget* const menu = QApplication::activePopupWidget()) {
                opened = menu->close();
            }
        });
        const QPoint at = plot("fleetPlot")->rect().center();
        QContextMenuEvent event(QContextMenuEvent::Mouse, at, plot("fleetPlot")->mapToGlobal(at));
        QApplication::sendEvent(plot("fleetPlot"), &event);
        QCoreApplication::processEvents();
        QVERIFY(opened);
    }

    void aDeadlineCountsItsMisses()
    {
        for (const auto& [typed, missed] : {std::pair("1ns", true), {"1h", false}}) {
            click(m_window.get(), "deadline");
            type(shown<QLineEdit>(shown<QInputDialog>(m_window.get())), typed);
            clickOk(shown<QInputDialog>(m_window.get()));
            const auto deadline = [this] { return m_monitor->snapshot().totals.deadline.value_or(LatencyDeadline()); };
            QTRY_VERIFY(deadline().limit == parseDuration(typed) && deadline().updates > 1000);
            QCOMPARE(deadline().misses, missed ? deadline().updates : 0);
        }
        QTRY_VERIFY(live("latencyPlot").header().legend().contains("3600&nbsp;s:&nbsp;0&nbsp;of"));
    }

    void theDarkThemeReachesThePlots()
    {
        for (const bool dark : {true, false}) {
            QTest::keyClick(m_window.get(), Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
            QTRY_COMPARE(plot("fleetPlot")->grab().toImage().pixelColor(1, 1).lightness() < 60, dark);
            QCOMPARE(plot("fleetPlot")->xAxis->labelColor().lightness() > 128, dark);
        }
    }

    void itFitsASmallScreen()
    {
        drop(m_folder.write("a.csv", "time,value\n0,1\n1,2\n"));
        QTRY_VERIFY(shown<QWidget>(m_window.get(), "replayBar") != nullptr);
        QCOMPARE(m_window->size().boundedTo({1366, 705}), m_window->size());
        auto* const list = shown<QTableView>(m_window.get(), "stations");
        constexpr int last = static_cast<int>(StationColumn::Flags);
        QVERIFY(list->columnViewportPosition(last) + list->columnWidth(last) <= list->viewport()->width());

        const int usual = plot("fleetPlot")->width();
        trigger("fleetPlot", "enlarge");
        QTRY_VERIFY(plot("fleetPlot")->width() > 1300);
        trigger("fleetPlot", "enlarge");
        QTRY_COMPARE(plot("fleetPlot")->width(), usual);
        QVERIFY(shown<QWidget>(m_window.get(), "latencyPlot") != nullptr);
    }

private:
    static QByteArray line(int second, const QByteArray& values)
    {
        return R"({"station":"a","time":)" + QByteArray::number(second) + R"(,"values":[)" + values + "]}\n";
    }

    LivePlot& live(const QString& name) const { return *m_window->findChild<LivePlot*>(name); }

    QString message(const QString& name) const
    {
        const auto* const item = plot(name)->findChild<QCPItemText*>();
        return item->realVisibility() ? item->text().simplified() : QString();
    }

    void trigger(const QString& name, const QString& action) const
    {
        live(name).findChild<QAction*>(action)->trigger();
    }

    void raise(const QString& name) const
    {
        m_window->findChild<PanelDock*>(name.chopped(4) + "Dock")->bringToFront();
        QTRY_VERIFY(live(name).isVisible());
    }

    void turnWheel(const QString& name, int notches) const
    {
        const QPointF at = plot(name)->axisRect()->center();
        QWheelEvent wheel(at, plot(name)->mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(plot(name), &wheel);
    }

    void waitForUpdates() const
    {
        const std::uint64_t before = m_monitor->snapshot().totals.updates;
        QTRY_VERIFY(m_monitor->snapshot().totals.updates > before + 2000);
    }

    /// Whether there is something darker than the grid within two pixels.
    bool isDrawnAt(const QString& name, double key, double value) const
    {
        const QImage image = plot(name)->grab().toImage();
        const QPoint at =
            QPointF(plot(name)->xAxis->coordToPixel(key), plot(name)->yAxis->coordToPixel(value)).toPoint();
        bool drawn = false;
        for (int i = 0; i < 25; ++i) {
            drawn = drawn || image.pixelColor(at + QPoint(i % 5 - 2, i / 5 - 2)).lightness() < 200;
        }
        return drawn;
    }

    bool hasColour(const QString& name, const QColor& colour) const
    {
        const QImage image = plot(name)->grab().toImage().convertToFormat(QImage::Format_RGB32);
        const std::span pixels(reinterpret_cast<const QRgb*>(image.constBits()), image.sizeInBytes() / sizeof(QRgb));
        return std::ranges::count(pixels, colour.rgb()) > 0;
    }
};

QTEST_MAIN(PlotsWindowTest)
#include "plots_window_test.moc"
