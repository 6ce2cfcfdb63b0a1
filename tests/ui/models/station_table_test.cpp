#include "engine/recording/recording_reader.h"
#include "engine/sources/station_locations.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"
#include "tests/support/waiting.h"
#include "ui/models/monitor.h"

#include <QAbstractItemModelTester>
#include <QSettings>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class StationTableTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void init()
    {
        QFETCH_GLOBAL(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder.file("settings"));
        EngineSettings settings;
        settings.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
        m_monitor = std::make_unique<Monitor>(settings);
    }

    void cleanup() { m_monitor.reset(); }

    void everyFigureIsRight()
    {
        const QAbstractItemModelTester tester(&table());
        play("a.jsonl", R"({"station":"b10","time":0,"values":[9]}
{"station":"b2","time":0,"values":[5,1,3,4]}
{"station":"=c","time":10,"values":[4]}
{"station":"gone","time":10,"values":[]}
{"station":"b10","time":600,"values":[1,2]}
)");
        QTRY_COMPARE(row(0), "b10|0 s|6/h|2|2|17|");
        QCOMPARE(row(1), "b2|10 min||4|4|67|");
        QCOMPARE(row(3), "gone|9.8 min||0|||");
        table().sort(static_cast<int>(StationColumn::Name), Qt::AscendingOrder);
        QCOMPARE(names(), "=c b2 b10 gone");
        table().sort(static_cast<int>(StationColumn::Median), Qt::DescendingOrder);
        QCOMPARE(names(), "b2 =c b10 gone");
        table().sort(static_cast<int>(StationColumn::Median), Qt::AscendingOrder);
        table().search(" B");
        QCOMPARE(names(), "b10 b2");
        table().search("=");
        QCOMPARE(table().csv().split('\n')[1], "\"'=c\",590,,1,4,66.666664,");

        m_monitor->replaceSources({});
        QTRY_COMPARE(table().rows()->figures.size(), 0U);
    }

    void flagsAreThoseOfTheChecks()
    {
        PredictionSettings settings;
        settings.checks = true;
        settings.limits = {"range=0,10"};
        m_monitor->engine().setPrediction(settings);
        play("a.csv", "time,station,value\n0,a,1\n0,b,99\n");
        QTRY_VERIFY(table().rowCount() == 2 && row(1).endsWith("|range"));
        QCOMPARE(table().rows()->figures[0].flags, 0U);
    }

    void aLargeFleetIsListedWhole()
    {
        constexpr int stations = 60'000;
        QByteArray rows = "time,station,value\n";
        for (int i = 0; i < stations; ++i) {
            rows += QString("0,s%1,%2\n").arg(i).arg(i * 7919 % stations).toUtf8();
        }
        table().sort(static_cast<int>(StationColumn::Median), Qt::AscendingOrder);
        play("a.csv", rows);
        QTRY_VERIFY_WITH_TIMEOUT(table().rowCount() == stations && row(stations - 1).contains("|59999|100|"), 120'000);
        for (int i = 0; i < stations; i += 997) {
            QCOMPARE(table().nameAt(i).mid(1).toInt() * 7919 % stations, i);
        }
        table().search("s5999");
        QTRY_COMPARE(table().rowCount(), 11);
    }

    void aPausedViewStaysWhileTheEngineGoesOn()
    {
        m_monitor->startDemo();
        QTRY_VERIFY(table().rowCount() == 300 && m_monitor->inView()->traces.size() == 4);
        m_monitor->view().setPaused(true);
        const Totals paused = m_monitor->inView()->totals;
        const QByteArray figures = table().csv();
        m_monitor->stations().chooseOnly({table().nameAt(9).toStdString()});
        QTRY_VERIFY(m_monitor->snapshot().totals.updates > paused.updates + 5000);
        QTRY_COMPARE(m_monitor->inView()->traces.size(), 1U);
        QCOMPARE(m_monitor->inView()->totals.updates, paused.updates);
        QCOMPARE(table().csv(), figures);
        m_monitor->view().backToLive();
        QVERIFY(m_monitor->inView()->totals.updates > paused.updates);
        QTRY_VERIFY(table().csv() != figures);
    }

    void theWaterfallIsTrueAfterASeek_data()
    {
        QTest::addColumn<bool>("warmUp");
        QTest::newRow("last updates") << false;
        QTest::newRow("warm-up") << true;
    }

    void theWaterfallIsTrueAfterASeek()
    {
        QFETCH(const bool, warmUp);
        PredictionSettings settings;
        settings.checks = warmUp;
        m_monitor->engine().setPrediction(settings);
        QByteArray rows = "time,station,value\n";
        for (int i = 0; i < 20'000; ++i) {
            rows += QString("%1,s%2,%1\n").arg(i / 20).arg(i % 20).toUtf8();
        }
        m_monitor->open({{m_folder.write("ramp.csv", rows)}, {}, 0.001});
        const auto shown = [this]() -> const Snapshot& { return m_monitor->snapshot(); };
        QTRY_VERIFY(shown().totals.updates == 20 && !shown().sources.empty());
        m_monitor->engine().seek(shown().sources[0].id, Time(900s));
        QTRY_VERIFY(shown().distributions && !shown().distributions->buckets().empty() &&
                    shown().distributions->buckets().back().last == Time(900s));

        const Timeline& ranks = *shown().distributions;
        QVERIFY(ranks.buckets().front().first >= Time(warmUp ? 0s : 899s));
        QCOMPARE(ranks.buckets().size() > 100, warmUp);
        for (std::size_t i = 1; i < ranks.buckets().size(); ++i) {
            QVERIFY(ranks.buckets()[i].first - ranks.buckets()[i - 1].last <= 9s);
            QVERIFY(std::abs(ranks.sample(i, ranks.channels() / 2).last - keyOf(ranks.buckets()[i].last)) <= 1);
        }
    }

    void timingsNameWhatGaveThem()
    {
        Engine& engine = m_monitor->engine();
        const std::string recording = m_folder.file("both.tidemark").toStdString();
        engine.startRecording(recording, true);
        play("a.csv", "time,wind\n0,1\n");
        QTRY_COMPARE(m_monitor->snapshot().totals.updates, 1U);
        engine.removeAllSources();
        const double between = engine.totals().seconds;
        play("b.csv", "time,temp\n0,1\n");
        QTRY_COMPARE(m_monitor->snapshot().totals.updates, 2U);
        engine.removeAllSources();
        play("nothing.csv", "time,value\n");
        engine.stopRecording();

        QCOMPARE(engine.timings(0, between).workload, "a.csv at speed max");
        QCOMPARE(engine.timings(between, HUGE_VAL).workload, "b.csv at speed max");
        QCOMPARE(engine.timings(0, HUGE_VAL).workload, "a.csv at speed max, b.csv at speed max");
        const RecordingSettings recorded = RecordingReader(recording).settings();
        QCOMPARE(recorded.workload, "a.csv at speed max; then b.csv at speed max");
        QCOMPARE(recorded.valueName, "wind; then temp");
    }

    void positions_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("contents");
        QTest::newRow("csv") << "p.csv"
                             << QByteArray(
                                    "time,station,Lat,Lon,value\n0,a,1,2,5\n1,b,,,5\n2,a,-33.5,289.25,5\n3,b,95,0,5\n");
        QTest::newRow("json") << "p.jsonl"
                              << QByteArray(
                                     R"({"station":"a","time":0,"value":5,"latitude":-33.5,"longitude":-70.75})");
        QTest::newRow("ndbc") << "p.txt"
                              << QByteArray("#STN LAT LON YYYY MM DD hh mm WTMP\n#text deg deg yr mo day hr mn degC\n"
                                            "a -33.5 -70.75 2026 01 01 00 00 5\n");
    }

    void positions()
    {
        QFETCH(const QString, name);
        QFETCH(const QByteArray, contents);
        play(name, contents, {{name == "p.txt" ? "WTMP" : "value"}, {}, {}});
        QTRY_VERIFY(table().rows()->sites.size() == 1 && table().rows()->sites[0].location == Location(-33.5, -70.75));
    }

    void aDriftersTrackIsBounded()
    {
        StationLocations locations;
        for (int i = 0; i < 10'000; ++i) {
            locations.add("a", Time(i * 1s), {static_cast<float>(i) / 128, 0});
        }
        QCOMPARE(locations.at("a", Time(9990s)), Location(9990.0F / 128, 0));
        QCOMPARE(locations.at("a", Time(-5s)), Location(0, 0));
        QVERIFY(locations.at("a", Time(2001s)).value_or(Location(90, 0)).latitude < 2001.0F / 128);
        QVERIFY(!locations.at("b", Time()));
    }

    void realBuoysHavePositions()
    {
        NEED_DATA();
        m_monitor->open({{dataPath("ndbc/latest_obs").toStdString()}, {{"ATMP"}, {}, {}}, maxSpeed});
        QTRY_COMPARE(table().rows()->sites.size(), 697U);
    }

private:
    StationTable& table() { return m_monitor->table(); }

    void play(const QString& name, const QByteArray& contents, const ColumnChoice& columns = {})
    {
        m_monitor->open({{m_folder.write(name, contents)}, columns, maxSpeed});
    }

    QString row(int which)
    {
        QStringList cells;
        for (int column = 0; column <= static_cast<int>(StationColumn::Flags); ++column) {
            cells << table().index(which, column).data().toString();
        }
        return cells.join('|');
    }

    QString names()
    {
        QStringList all;
        for (int i = 0; i < table().rowCount(); ++i) {
            all << table().nameAt(i);
        }
        return all.join(' ');
    }

    ScratchFolder m_folder;
    std::unique_ptr<Monitor> m_monitor;
};

QTEST_GUILESS_MAIN(StationTableTest)
#include "station_table_test.moc"
