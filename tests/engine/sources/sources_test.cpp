#include "engine/core/input_error.h"
#include "engine/core/overloaded.h"
#include "engine/core/station_names.h"
#include "engine/sources/inputs.h"
#include "engine/sources/sim/simulator.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QProcess>

#include <fmt/format.h>

#include <map>
#include <numeric>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

struct Sent {
    std::string station;
    Time time;
    std::vector<float> readings;

    bool operator==(const Sent&) const = default;
};

/// Runs a source to its end, without pacing.
class Played final : public SourceOutput {
public:
    explicit Played(std::vector<std::string> inputs, std::vector<std::string> values = {})
    {
        createSource({std::move(inputs), {std::move(values), {}, {}}, {}, false})->run(*this);
    }

    /// "station@seconds=readings" for each update.
    QString transcript() const
    {
        std::string text;
        for (const Sent& update : updates) {
            text += fmt::format("{}@{}={} ", update.station, toSeconds(update.time.time_since_epoch()),
                                fmt::join(update.readings, ","));
        }
        return QString::fromStdString(text).trimmed();
    }

    std::vector<Sent> updates;
    QStringList skips;
    std::size_t missingReadings = 0;
    SourceInfo info;

private:
    bool stopping() const override { return false; }
    void report(const SourceEvent& event) override
    {
        std::visit(Overloaded{[this](const SkippedRow& row) { skips << std::string(row.message).c_str(); },
                              [this](const MissingReadings& missing) { missingReadings += missing.count; },
                              [this](const SourceInfo& opened) { info = opened; }, [](const auto&) {}},
                   event);
    }
    void sendReceived(std::span<const SourceStep> /*updates*/, Instant /*arrived*/) override
    {
        QFAIL("none of these sources is live");
    }
    StationId station(std::string_view name) override { return m_names.admit(name); }

    bool send(const SourceStep& step, const Fill& fill) override
    {
        ReadingBuffer readings;
        fill(readings.resize(step.count, step.width));
        Sent& sent = updates.emplace_back(m_names[step.station], step.time, std::vector<float>(step.count));
        readings.view().copyTo(std::span(sent.readings));
        return true;
    }

    StationNames m_names;
};

QString errorOf(const std::string& input, const std::vector<std::string>& values = {})
{
    try {
        const Played played({input}, values);
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

} // namespace

class SourcesTest : public QObject {
    Q_OBJECT

private slots:
    void filesPlayInTimeOrder()
    {
        const ScratchFolder folder;
        const std::string b = folder.write("in/b.csv.gz", "time,value\n1,10\n3,30\n2,20\n1,11\n");
        const std::string a = folder.write("in/sub/a.jsonl", R"({"time":2,"values":[5,6]})");
        folder.write("in/.hidden", "time,value\n0,0\n");
        QCOMPARE(Played({a, b}).transcript(), "b@1=10 b@1=11 a@2=5,6 b@2=20 b@3=30");
        QCOMPARE(Played({b, a}).transcript(), "b@1=10 b@1=11 b@2=20 a@2=5,6 b@3=30");
        const Played whole({folder.path("in")});
        QCOMPARE(whole.transcript(), Played({b, a}).transcript());
        QCOMPARE(whole.info.naturalSpeed, 2.0 / 60);
    }

    void adjacentRowsAreOneUpdate()
    {
        const ScratchFolder folder;
        const Played table(
            {folder.write("t.csv", "station,time,value\na,1,NA\na,1,1\na,1,NaN\na,1,2\nb,1,\na,1,3\na,2,inf\n")});
        QCOMPARE(table.transcript(), "a@1=1,2 a@1=3");
        QCOMPARE(table.missingReadings, 4U);
        QCOMPARE(Played({folder.write("v.csv", "time,x,y\n1,1,2\n1,3,\n")}, {"x", "y"}).transcript(), "v@1=1,2 v@1=3");
        const QByteArray json = R"({"time":1,"value":1})"
                                "\n"
                                R"({"time":1,"value":2})"
                                "\n"
                                R"({"time":1,"values":[3]})"
                                "\n"
                                R"({"time":1,"values":[null]})"
                                "\n"
                                R"({"time":1,"values":[]})";
        QCOMPARE(Played({folder.write("j.jsonl", json)}).transcript(), "j@1=1,2 j@1=3 j@1=");
    }

    void updatesWithoutTimesAreNumbered()
    {
        const ScratchFolder folder;
        QCOMPARE(Played({folder.write("log.csv", "value\n7\nNA\n8\n8\n")}).transcript(), "log@0=7 log@1=8 log@2=8");
    }

    void aFilesNameIsNormalisedLikeAnyStations()
    {
        const ScratchFolder folder;
        folder.write("a.csv", "time,station,value\n1,Malm\u00f6,1\n");
        folder.write("Malmo\u0308.csv", "time,value\n2,2\n");
        QCOMPARE(Played({folder.path()}).transcript(), QString("Malm\u00f6@1=1 Malm\u00f6@2=2"));
    }

    void problemsAreNamed()
    {
        const ScratchFolder folder;
        QVERIFY(errorOf(folder.path("gone.csv")).endsWith("gone.csv: No such file or directory"));
        QVERIFY(errorOf(folder.path()).endsWith("the folder has no files"));
        const std::string table = folder.write("t.csv", "time,value\n1,NA\n");
        QVERIFY(errorOf(table, {"temp"}).endsWith(R"(t.csv: no column "temp"; it has time, value)"));
        QVERIFY(errorOf(table).contains("nothing usable"));

        const Played names({folder.write("n.csv", "station,value\n,1\n" + QByteArray(257, 'n') + ",2\n" +
                                                      QByteArray(256, 'n') + ",4\n")});
        QCOMPARE(names.updates.size(), 1U);
        QCOMPARE(names.skips.size(), 2);
        QVERIFY(names.skips[1].endsWith("n.csv:3: the station's name has 257 bytes; the limit is 256"));
    }

    void updatesPastTheLimitAreRefused()
    {
        const ScratchFolder folder;
        const auto line = [](qsizetype count) {
            return "{\"values\":[1" + QByteArray(",1").repeated(count - 1) + "]}\n";
        };
        const Played played({folder.write("j.jsonl", line(maxUpdateReadings + 1) + line(maxUpdateReadings))});
        QCOMPARE(played.updates.size(), 1U);
        QVERIFY(played.skips.value(0).contains("the limit is 1048576"));
        QVERIFY(errorOf(folder.write("t.csv", "time,value\n" + QByteArray("1,1\n").repeated(maxUpdateReadings + 1)))
                    .contains("limit of 1048576"));
    }

    void otherFilesInAFolderAreReported()
    {
        const ScratchFolder folder;
        folder.write("a.png", QByteArray("\x89PNG\0", 5));
        folder.write("b.csv", "x,y\n1,2\n");
        QVERIFY(errorOf(folder.path()).contains("b.csv: choose the column"));
        const Played played({folder.path()}, {"y"});
        QCOMPARE(played.transcript(), "b@0=2");
        QVERIFY(played.skips.value(0).contains("a.png: it is a PNG image"));
    }

    void filesInAFolderMustAgree()
    {
        const ScratchFolder folder;
        folder.write("a.csv", "time,station,temp\n1,a,10\n");
        folder.write("b.csv", "time,station,pressure\n1,b,1013\n");
        QVERIFY(errorOf(folder.path())
                    .contains(R"(b.csv in "pressure"; choose one with --value, or read both with --variables)"));
        folder.write("b.csv", "station,temp\nb,4\n");
        QVERIFY(errorOf(folder.path()).contains("b.csv has none"));
    }

    void longSilencesDoNotUseUpTheMinute()
    {
        QByteArray table = "time,value\n1600000000,1\n";
        for (int i = 0; i <= 580; ++i) {
            table += QByteArray::number(1'700'000'000 + i) + ",1\n";
        }
        const SourceInfo info = Played({ScratchFolder().write("t.csv", table)}).info;
        QCOMPARE(info.naturalSpeed, 10.0);
        QCOMPARE(std::chrono::round<std::chrono::seconds>(info.longestSilence), 20s);
    }

    void damagedGzip()
    {
        const ScratchFolder folder;
        QByteArray table = "value\n";
        for (int i = 0; i < 50'000; ++i) {
            table += QByteArray::number(1'000'000 + i) + '\n';
        }
        folder.write("whole.gz", table);
        QByteArray packed = folder.read("whole.gz");
        const Played cut({folder.write("cut", packed.left(packed.size() / 2))});
        QVERIFY(cut.updates.size() > 10'000);
        QCOMPARE(cut.updates.back().readings.front(), static_cast<float>(1'000'000 + cut.updates.size() - 1));
        QVERIFY(cut.skips.value(0).contains("cut short"));
        packed[packed.size() - 6] = static_cast<char>(~packed[packed.size() - 6]);
        QVERIFY(errorOf(folder.write("bad", packed)).contains("damaged"));
    }

    /// The expected figures were computed with awk.
    void realNdbcFiles_data()
    {
        QTest::addColumn<QString>("column");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* file, const char* column, const char* expected) {
            QTest::newRow(file) << column << expected;
        };
        row("realtime/44013.txt", "WTMP", "44013 2022-04-21T00:00:00Z 6140 60964");
        row("realtime/TPLM2.txt.gz", "WSPD", "TPLM2 2022-06-29T00:00:00Z 1094 5316");
        row("historical/42040h1995.txt", "WTMP", "42040 1995-12-04T22:00:00Z 648 14009");
        row("historical/42040h2005.txt.gz", "WDIR", "42040 2005-01-01T00:00:00Z 7506 1165580");
        row("historical/44005h1985.txt.gz", "WVHT", "44005 1985-01-01T00:00:00Z 8666 14373");
        row("historical/44005h2005.txt.gz", "PRES", "44005 2005-01-01T00:00:00Z 5058 5130817");
        row("historical/44014h2000.txt.gz", "WTMP", "44014 2000-02-01T00:00:00Z 6509 115326");
        row("historical/44014h2005.txt.gz", "MWD", "44014 2005-01-01T00:00:00Z 8032 986844");
        row("historical/46026h2016.txt.gz", "ATMP", "46026 2015-12-31T23:50:00Z 8655 108905");
    }

    void realNdbcFiles()
    {
        NEED_DATA();
        QFETCH(const QString, column);
        QFETCH(const QString, expected);
        const Played played({dataPath(QString("ndbc/") + QTest::currentDataTag()).toStdString()},
                            {column.toStdString()});
        QCOMPARE(played.skips, {});
        QVERIFY(std::ranges::is_sorted(played.updates, {}, &Sent::time));
        double sum = 0;
        for (const Sent& update : played.updates) {
            sum += update.readings.at(0);
        }
        const Sent& first = played.updates.front();
        QCOMPARE(
            fmt::format("{} {} {} {:.0f}", first.station, formatTime(first.time), played.updates.size(), sum).c_str(),
            expected);
    }

    void uniformSimulator()
    {
        const Played played({"sim:uniform?stations=4&readings=50&period=2s&updates=2000"});
        QCOMPARE(played.updates.size(), 2000U);
        QCOMPARE(played.updates[5].station, "s1");
        QCOMPARE(played.updates[5].time, simStart + 2500ms);
        std::map<std::size_t, int> lengths;
        std::map<int, int> tenths;
        for (const Sent& update : played.updates) {
            ++lengths[update.readings.size()];
            std::ranges::for_each(update.readings,
                                  [&](float value) { ++tenths[static_cast<int>(std::floor(value / 10))]; });
        }
        QCOMPARE(lengths.size(), 50U);
        QCOMPARE(lengths.rbegin()->first, 49U);
        QCOMPARE(tenths.size(), 10U);
        QVERIFY(
            std::ranges::all_of(tenths, [](const auto& tenth) { return tenth.second > 4500 && tenth.second < 5300; }));
    }

    void seedFixesValuesAndTimes()
    {
        for (const std::string url : {"sim:uniform?updates=500&seed=", "sim:ocean?updates=500&seed="}) {
            QVERIFY(Played({url + "5"}).updates == Played({url + "5"}).updates);
            QVERIFY(Played({url + "5"}).updates != Played({url + "6"}).updates);
        }
    }

    void oceanIsBelievable()
    {
        const Played played({"sim:ocean?updates=300000"});
        QVERIFY(std::ranges::is_sorted(played.updates, {}, &Sent::time));
        std::map<std::string, std::vector<float>> surface;
        std::map<std::int64_t, std::vector<float>> gulfByHour;
        for (const Sent& update : played.updates) {
            surface[update.station].push_back(update.readings.at(0));
            if (update.station.starts_with("gulf")) {
                gulfByHour[(update.time - simStart) / 1h % 24].push_back(update.readings[0]);
            }
        }
        const auto mean = [](const std::vector<float>& v) {
            return std::accumulate(v.begin(), v.end(), 0.0) / static_cast<double>(v.size());
        };
        QCOMPARE(surface.size(), 300U);
        QVERIFY(mean(surface["caribbean-01"]) > mean(surface["alaska-01"]) + 15);
        QVERIFY(mean(gulfByHour[21]) > mean(gulfByHour[9]) + 1); // Local afternoon and night.
        const auto stuck = [](const auto& buoy) {
            return std::count(buoy.second.begin(), buoy.second.end(), buoy.second.back()) > 500;
        };
        const auto silent = [](const auto& buoy) { return buoy.second.size() < 500; };
        QCOMPARE(std::ranges::count_if(surface, stuck), 2);
        QCOMPARE(std::ranges::count_if(surface, silent), 1);
    }

    void badUrlsAreUsageErrors()
    {
        for (const char* url :
             {"sim:", "sim:lake", "sim:ocean?buoys=3", "sim:uniform?stations=0", "sim:uniform?stations=1000001",
              "sim:uniform?period=3", "sim:uniform?seed", "sim:uniform?updates=-1", "gopher://x"}) {
            QVERIFY_THROWS_EXCEPTION(UsageError, inspect({{url}, {}, {}, false}));
        }
    }

    void copiedCommandSurvivesTheShell()
    {
        const SourceSpec spec{
            {"it's $(here) `x`.csv", "sim:ocean?a=1&b=2", "-x"}, {{"a b", "*"}, {"-id"}, {}}, 0.5, true};
        QProcess shell;
        shell.start("sh", {"-c", QString::fromStdString("tidemark() { printf '%s|' \"$@\"; }; " + commandFor(spec))});
        QVERIFY(shell.waitForFinished());
        QCOMPARE(shell.readAll(),
                 "it's $(here) `x`.csv|sim:ocean?a=1&b=2|./-x|--value|a b,*|--station=-id|--speed|0.5|--strict|");
    }
};

QTEST_GUILESS_MAIN(SourcesTest)
#include "sources_test.moc"
