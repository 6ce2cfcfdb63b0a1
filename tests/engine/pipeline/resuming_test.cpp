#include "engine/pipeline/comeback_schedule.h"
#include "engine/pipeline/intake/bookmark_ledger.h"
#include "tests/support/engine/served_engine.h"
#include "tests/support/live/peers.h"
#include "tests/support/waiting.h"

#include <filesystem>
#include <fstream>

using namespace tidemark;
using namespace tidemark::test;
namespace fs = std::filesystem;

namespace {

EngineSettings extremes()
{
    return {BackendChoice::Cpu, Quantiles::parse("0,100")};
}

void append(const std::string& path, std::string_view text)
{
    std::ofstream(path, std::ios::app) << text;
}

/// Reports of station a, whose reading is its minute.
std::string minutes(std::initializer_list<int> all)
{
    std::string text;
    for (const int minute : all) {
        text += fmt::format("2026-01-01T00:{:02}:00Z,a,{}\n", minute, minute);
    }
    return text;
}

Rows rowsOfMinutes(std::initializer_list<int> all)
{
    Rows rows;
    for (const int minute : all) {
        rows.push_back(fmt::format("a 1 {0},{0}", minute));
    }
    return rows;
}

constexpr const char* header = "time,station,value\n";

} // namespace

/// Live sources that go on where an earlier run has stopped.
class ResumingTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_folder.emplace();
        m_log = m_folder->path("log.csv");
        m_spec = fullSpeed({m_log});
        m_spec.follow = true;
    }

    void bookmarksFollowTheStepsThatAreApplied()
    {
        const Lane lane{1, 0};
        BookmarkLedger ledger({}, {});
        ledger.add(std::array{Mark{0, lane, Bookmark{7, 0, 10}, 4}, Mark{4, lane, std::nullopt}}, 0);
        ledger.leaveOut(1); // The second of the four has no usable reading.
        for (const auto& [applied, updates] : {std::pair(0U, 10U), {1U, 12U}, {2U, 13U}}) {
            ledger.advanceTo(applied);
            QCOMPARE(ledger.bookmarks().at(lane), (Bookmark{7, 0, updates}));
        }
        ledger.advanceTo(3);
        QVERIFY(ledger.bookmarks().empty());
    }

    void aFollowedFileGoesOnInTheMiddleOfALine()
    {
        append(m_log, header + minutes({1, 2}) + "bad\n2026-01-01T00:03:00Z,a,nan\n2026-01-01T00:04:00Z,a,4");
        QCOMPARE(serve(2), rowsOfMinutes({1, 2}));
        append(m_log, "0\n" + minutes({5}));
        QCOMPARE(serve(2), (Rows{"a 1 40,40", "a 1 5,5"}));
        QCOMPARE(m_status.losses.skipped + m_status.losses.dropped + m_status.losses.missing, 0U);
    }

    void rowsWithoutTimesAreNotAppliedTwice()
    {
        append(m_log, "a,1\na,1\n");
        QCOMPARE(serve(2), rowsOfMinutes({1, 1}));
        append(m_log, "a,2\n");
        QCOMPARE(serve(1), rowsOfMinutes({2}));
    }

    void filesThatWereRotatedMeanwhileAreRead()
    {
        append(m_log, header + minutes({1}));
        QCOMPARE(serve(1), rowsOfMinutes({1}));
        append(m_log, minutes({2}));
        fs::rename(m_log, m_log + ".2");
        append(m_log + ".1", minutes({3}));
        append(m_log + ".bak", minutes({50}));
        append(m_log, minutes({4}));
        QCOMPARE(serve(3), rowsOfMinutes({2, 3, 4}));

        // Only the store still has the header.
        fs::remove(m_log + ".1");
        fs::remove(m_log + ".2");
        append(m_log, minutes({5}));
        QCOMPARE(serve(1), rowsOfMinutes({5}));
        QVERIFY(m_status.messages.empty());
    }

    /// logrotate's copytruncate leaves a file that may be empty, or begin like its copy.
    void aFileThatIsCopiedAndCutIsReadOnce()
    {
        const auto rotate = [this] {
            for (const int number : {2, 1}) {
                std::error_code none;
                fs::rename(fmt::format("{}.{}", m_log, number), fmt::format("{}.{}", m_log, number + 1), none);
            }
            fs::copy_file(m_log, m_log + ".1");
            std::ofstream(m_log) << header;
        };
        append(m_log, header + minutes({1, 2}));
        serve(2);
        rotate();
        QCOMPARE(serve(0), Rows());
        QTest::qWait(20); // Files' times move in steps of some milliseconds.
        append(m_log, minutes({3, 4}));
        rotate();
        append(m_log, minutes({5}));
        QCOMPARE(serve(3), rowsOfMinutes({3, 4, 5}));
        append(m_log, minutes({6}));
        QCOMPARE(serve(1), rowsOfMinutes({6}));
        QCOMPARE(m_status.losses.dropped, 0U);
    }

    void theHeaderOutlastsAStopWhileTheFileIsEmpty()
    {
        append(m_log, header + minutes({1}));
        {
            ServedEngine served(m_folder->path("store"), extremes(), {m_spec});
            QTRY_COMPARE(served.engine.totals().updates, 1U);
            fs::resize_file(m_log, 0);
            QTRY_VERIFY(fmt::to_string(fmt::join(served.engine.sources().front().events, "")).find("cut") !=
                        std::string::npos);
            served.stop();
        }
        for (const int minute : {2, 3}) {
            append(m_log, minutes({minute}));
            QCOMPARE(serve(1), rowsOfMinutes({minute}));
        }
    }

    void rotatedFilesMayKeepTheirExtension()
    {
        append(m_log, header + minutes({1}));
        serve(1);
        fs::rename(m_log, m_folder->path("log-20260101.csv"));
        QTest::qWait(20);
        append(m_folder->path("log-20260102.csv"), header + minutes({2}));
        append(m_folder->path("log-2.csv"), header + minutes({50})); // Another logger's.
        append(m_log, header + minutes({3}));
        QCOMPARE(serve(2), rowsOfMinutes({2, 3}));
    }

    void aMistypedSourceCostsNothing_data()
    {
        QTest::addColumn<bool>("inPath");
        QTest::newRow("path") << true;
        QTest::newRow("column") << false;
    }

    void aMistypedSourceCostsNothing()
    {
        QFETCH(const bool, inPath);
        append(m_log, header + minutes({1}) + "2026-01-01T00:01:00Z,b,9\n");
        serve(2);
        SourceSpec mistyped = m_spec;
        (inPath ? mistyped.inputs : mistyped.columns.values) = {m_log + "x"};
        {
            ServedEngine served(m_folder->path("store"), extremes(), {mistyped});
            served.engine.waitUntilDone(300ms);
            served.stop();
        }
        append(m_log, minutes({2}));
        QCOMPARE(serve(1), Rows{"a 2 2,9"});
    }

    void aFileMayGetAnotherName()
    {
        append(m_log, header + minutes({1, 2}));
        serve(2);
        m_spec.inputs = {m_folder->path("sea.csv")};
        fs::rename(m_log, m_spec.inputs.front());
        append(m_spec.inputs.front(), minutes({3}));
        QCOMPARE(serve(1), rowsOfMinutes({3}));
    }

    void aPlayedFileMayBeFollowedLater()
    {
        append(m_log, header + minutes({1, 2}));
        ServedEngine(m_folder->path("store"), extremes(), {fullSpeed({m_log})}).finish();
        append(m_log, minutes({3}));
        ServedEngine served(m_folder->path("store"), extremes(), {m_spec});
        QTRY_COMPARE(served.engine.totals().updates, 1U);
        served.stop();
        QCOMPARE(served.log.rows[ChannelName().text()], rowsOfMinutes({3}));
    }

    void aFileThatHasGoneIsTold()
    {
        append(m_log, header + minutes({1}));
        serve(1);
        fs::remove(m_log);
        append(m_log, header + minutes({7}));
        QCOMPARE(serve(1), rowsOfMinutes({7}));
        QVERIFY(m_status.messages.at(0).find("is gone") != std::string::npos);
    }

    void aStepBackIsFollowedAcrossARestart()
    {
        append(m_log, header + minutes({30, 31, 32, 10, 11}));
        QCOMPARE(serve(5), rowsOfMinutes({30, 31, 32}));
        append(m_log, minutes({12, 13}));
        QCOMPARE(serve(2), rowsOfMinutes({12, 13}));
    }

    /// The first run's file is gone, so what it held is known only by its times.
    void aBacklogThatIsSentAgainIsNoStepBack()
    {
        append(m_log, header + minutes({1, 2, 3, 4, 5, 6}));
        serve(6);
        fs::remove(m_log);
        append(m_log, header + minutes({2, 3, 4, 5, 7}));
        QCOMPARE(serve(5), rowsOfMinutes({7}));
    }

    void aSlidingWindowKeepsItsValues()
    {
        m_spec.columns.window = 4;
        append(m_log, header + minutes({1, 2, 3}));
        serve(3);
        fs::remove(m_log);
        append(m_log, header + minutes({4, 5}));
        QCOMPARE(serve(2), (Rows{"a 4 1,4", "a 4 2,5"}));
    }

    void aTopicGoesOn_data()
    {
        QTest::addColumn<QString>("settings");
        QTest::newRow("from its start") << "";
        QTest::newRow("from its end") << "?offset=end";
        QTest::newRow("in a group") << "?group=monitors&config=FILE";
    }

    void aTopicGoesOn()
    {
        QFETCH(const QString, settings);
        const MockKafka kafka("buoys", 2);
        // The mock cluster lets a member back in only after its session's length.
        const QString config = m_folder->file("config", "session.timeout.ms=3000\nheartbeat.interval.ms=300\n");
        m_spec = fullSpeed({kafka.url(QString(settings).replace("FILE", config)).toStdString()});
        {
            ServedEngine served(m_folder->path("store"), extremes(), {m_spec});
            QTRY_VERIFY(served.engine.sources().front().activity.starts_with("connected"));
            QVERIFY(kafka.produceAll({{0, "a", "depth,value", 10ms}, {0, "a", "90,1\n90,2", 20ms}}));
            QTRY_COMPARE(served.engine.totals().updates, 2U);
        }
        QVERIFY(kafka.produceAll({{0, "a", "90,3", 1000ms}, {1, "b", "b,4", 2000ms}}));
        QCOMPARE(serve(2), (Rows{"a 1 3,3", "b 2 3,4"}));
        QCOMPARE(runOf(extremes(), fullSpeed({m_folder->path("store")})).log.inOrder.size(), 4U);
        if (settings.contains("group")) {
            QCOMPARE(kafka.committed("monitors", 0), 3);
        }
    }

    void aBrokerKeepsMessagesBetweenRuns()
    {
        NEED_PROGRAM("mosquitto");
        Mosquitto broker(*m_folder);
        QVERIFY(broker.start());
        m_spec = fullSpeed({"mqtt://127.0.0.1:" + broker.port().toStdString() + "/buoys/+"});
        {
            ServedEngine served(m_folder->path("store"), extremes(), {m_spec});
            QTRY_VERIFY(served.engine.sources().front().activity.starts_with("connected"));
        }
        QVERIFY(broker.publish("buoys/a", "1", {"-q", "1"}));
        QCOMPARE(serve(1), rowsOfMinutes({1}));
    }

    void aGpuThatKeepsFailingIsLeftAloneForLonger()
    {
        const auto waitAfter = [](unsigned returns, Duration onGpu) {
            ComebackSchedule schedule(returns, Instant());
            Instant now = Instant() + onGpu;
            while (schedule.testIsDue(true, now) || !schedule.testIsDue(false, now)) {
                now += 1s;
            }
            return now - Instant() - onGpu;
        };
        QCOMPARE(waitAfter(0, 1min), 5s);
        QCOMPARE(waitAfter(1, 1min), 1min);
        QCOMPARE(waitAfter(2, 1min), 12min);
        QCOMPARE(waitAfter(100, 1min), 24h);
        QCOMPARE(waitAfter(100, 7h), 5s);
    }

private:
    /// Runs until so many updates have been applied or dropped, and returns the rows.
    Rows serve(std::uint64_t updates)
    {
        ServedEngine served(m_folder->path("store"), extremes(), {m_spec});
        const auto hasAll = [&] {
            const Totals totals = served.engine.totals();
            return totals.updates + totals.losses.dropped >= updates;
        };
        std::ignore = QTest::qWaitFor(hasAll, waitLimitMs);
        served.stop();
        m_status = served.engine.sources().front();
        return served.log.rows[ChannelName().text()];
    }

    std::optional<ScratchFolder> m_folder;
    std::string m_log;
    SourceSpec m_spec;
    SourceStatus m_status;
};

QTEST_GUILESS_MAIN(ResumingTest)
#include "resuming_test.moc"
