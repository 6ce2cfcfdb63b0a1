#include "engine/analysis/predictor/predictor_compiler.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QDateTime>
#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>

#include <sqlite3.h>

#include <random>

using namespace tidemark::test;

namespace {

/// format-3-outputs.tidemark has the hash of this very text.
constexpr const char* keptPredictor = R"(TIDEMARK_DOUBLE_OUTPUTS(smooth, runs);
struct Predictor {
    double level;
    unsigned runs;
    __device__ void predict(const Fleet& fleet, Outputs& out)
    {
        level += (fleet.exactValue(fleet.count / 2) - level) / 8;
        out = {level, double(++runs)};
    }
};
)";

bool runSql(const QString& path, const char* sql)
{
    sqlite3* database = nullptr;
    sqlite3_open(qUtf8Printable(path), &database);
    const int status = sqlite3_exec(database, sql, nullptr, nullptr, nullptr);
    sqlite3_close(database);
    return status == SQLITE_OK;
}

QByteArray resource(const QString& name)
{
    QFile file(":/" + name);
    file.open(QIODevice::ReadOnly);
    return file.readAll();
}

QByteArray completeLines(const QByteArray& rows)
{
    return rows.left(rows.lastIndexOf('\n') + 1);
}

/// Milliseconds of data time from the simulator's start to the last row.
qint64 lastMs(const QByteArray& rows)
{
    const QByteArray time = rows.mid(rows.lastIndexOf('\n', -2) + 1).split(',').front();
    return QDateTime::fromString("2026-01-01T00:00:00Z", Qt::ISODate)
        .msecsTo(QDateTime::fromString(time, Qt::ISODateWithMs));
}

} // namespace

class RecordingTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        QFile::remove(m_recording);
        QFile::remove(m_recording + "-journal");
    }

    void replayPrintsWhatTheLiveRunPrinted_data()
    {
        QTest::addColumn<QString>("live");
        QTest::addColumn<QString>("replay");
        for (const char* live : {"cpu", "cuda"}) {
            for (const char* replay : {"cpu", "cuda"}) {
                QTest::addRow("%s/%s", live, replay) << live << replay;
            }
        }
    }

    void replayPrintsWhatTheLiveRunPrinted()
    {
        QFETCH(const QString, live);
        QFETCH(const QString, replay);
        NEED_GPU_IF(live == "cuda" || replay == "cuda");
        const Outcome first = runProgram({"run", "sim:ocean?updates=60000", "--expire", "25m", "--quantiles", "99.9,10",
                                          "--record", m_recording, "--backend", live});
        QCOMPARE(first.out.count('\n'), 60'001);
        const Outcome second = runProgram({"run", m_recording, "--backend", replay});
        QCOMPARE(second.status, 0);
        QVERIFY(second.out == first.out);
    }

    void fromAndToCutRealData()
    {
        NEED_DATA();
        const QString buoys = dataPath("ndbc/latest_obs");
        const QByteArray all = runProgram({"run", buoys, "--expire", "6h", "--record", m_recording}).out;
        const qsizetype first = all.indexOf("\n2026-05-14T12:00:00Z") + 1;
        const qsizetype end = all.indexOf('\n', all.lastIndexOf("\n2026-05-15T00:00:00Z") + 1) + 1;
        QVERIFY(first > 0 && end > first);
        const QByteArray expected = all.left(all.indexOf('\n') + 1) + all.mid(first, end - first);
        const QStringList range = {"--from", "2026-05-14T12:00:00Z", "--to", "2026-05-15"};
        QVERIFY(runProgram(QStringList{"run", m_recording} + range).out == expected);
        QVERIFY(runProgram(QStringList{"run", buoys, "--expire", "6h"} + range).out == expected);

        const Outcome outside = runProgram({"run", m_recording, "--from", "2030-01-01"});
        QCOMPARE(outside.status, 1);
        QVERIFY(outside.err.contains("it runs from 2026-05-07T22:00:00Z to 2026-05-21T22:20:00Z"));
    }

    void sendGetsTheDataOutBitForBit()
    {
        const QByteArray lines = "{\"station\":\"=\\\"é\\\"\\n<b>\",\"time\":\"1969-12-31T23:59:59.999999999Z\","
                                 "\"values\":[7.038531e-26,1e-45,3.4028235e+38,-0.1]}\n"
                                 "{\"station\":\"b\",\"time\":\"2026-01-01T00:00:00Z\",\"values\":[1]}\n"
                                 "{\"station\":\"b\",\"time\":\"2026-01-01T00:00:00Z\",\"values\":[]}\n";
        QCOMPARE(
            runProgram({"run", m_folder.file("in.jsonl", lines), "--expire", "1h", "--record", m_recording}).status, 0);
        const QStringList send = {"send", m_recording, "--to", m_folder.file("out.jsonl")};
        QCOMPARE(runProgram(send).status, 0);
        QCOMPARE(m_folder.read("out.jsonl"), lines);
        QVERIFY(runProgram(send).err.contains("--force"));

        const QString sim = "sim:uniform?stations=9&updates=500";
        QVERIFY(runProgram({"run", "-"}, runProgram({"send", sim, "--to", "-"}).out).out ==
                runProgram({"run", sim}).out);
    }

    void neverOverwritesWithoutForce()
    {
        m_folder.write("run.tidemark", "precious");
        const QStringList record = {"run", "sim:ocean?updates=5", "--record", m_recording};
        const Outcome refused = runProgram(record);
        QCOMPARE(refused.status, 1);
        QVERIFY(refused.err.contains("--force"));
        QCOMPARE(runProgram({"run", "nowhere.csv", "--record", m_recording, "--force"}).status, 1);
        QCOMPARE(runProgram({"run", "sim:ocean?updates=5", "--summary", m_recording}).status, 2);
        QCOMPARE(m_folder.read("run.tidemark"), "precious");
        QCOMPARE(runProgram(record + QStringList{"--force"}).status, 0);
        QCOMPARE(runProgram({"run", m_recording, "--record", m_recording, "--force"}).status, 2);
    }

    void killedRecorderLosesAtMostASecond()
    {
        std::mt19937 random(4);
        for (int round = 0; round < 6; ++round) {
            // At full speed the kill is likely to fall within a transaction.
            const bool paced = round % 2 == 0;
            init();
            QProcess live;
            live.setStandardOutputFile(m_folder.file("live.csv"));
            live.start(programPath(), {"run", paced ? "sim:uniform?stations=20&period=20ms" : "sim:uniform?stations=20",
                                       "--speed", paced ? "1" : "max", "--record", m_recording});
            QVERIFY(live.waitForStarted());
            QTRY_VERIFY_WITH_TIMEOUT(lastMs(completeLines(m_folder.read("live.csv"))) > 1100, 60'000);
            QTRY_VERIFY_WITH_TIMEOUT(QFileInfo(m_recording).size() > 1'000'000, 60'000);
            // The kill comes after a random amount of further output, so that it falls anywhere between two commits.
            const auto printedBytes = [this] { return QFileInfo(m_folder.file("live.csv")).size(); };
            const qint64 killAtBytes = printedBytes() * static_cast<qint64>(100 + random() % 60) / 100;
            QTRY_VERIFY_WITH_TIMEOUT(printedBytes() >= killAtBytes, 60'000);
            live.kill();
            live.waitForFinished();

            const QByteArray printed = completeLines(m_folder.read("live.csv"));
            const Outcome replay = runProgram({"run", m_recording});
            QCOMPARE(replay.status, 0);
            QVERIFY(replay.err.contains("it was not closed"));
            QVERIFY(printed.startsWith(replay.out) || replay.out.startsWith(printed));
            QVERIFY(!paced || lastMs(printed) - lastMs(replay.out) <= 1000);
        }
    }

    void fullDiskStopsOnlyTheRecording()
    {
        QProcess limited; // A limit on the size of files, of 1 MiB, stands in for a full disk.
        limited.start("bash",
                      {"-c", "ulimit -f 1024; exec \"$@\"", "-", programPath(), "run", "sim:ocean?updates=100000",
                       "--record", m_recording, "--summary", m_folder.file("summary.json")});
        const Outcome live = outcomeOf(limited);
        QCOMPARE(live.status, 1);
        QVERIFY2(live.err.contains("run.tidemark has stopped: "), qPrintable(live.err));
        QCOMPARE(live.out.count('\n'), 100'001);

        const Outcome replay = runProgram({"run", m_recording});
        const QJsonObject summary = QJsonDocument::fromJson(m_folder.read("summary.json")).object();
        QVERIFY(live.out.startsWith(replay.out));
        QCOMPARE(replay.out.count('\n') - 1, summary["recorded"].toInteger());
        QVERIFY(summary["recorded"].toInteger() > 5000);
        QCOMPARE(summary["recorded"].toInteger() + summary["unrecorded"].toInteger(), 100'000);
    }

    void otherFilesGetAClearError()
    {
        const auto errorOf = [this] {
            const Outcome run = runProgram({"run", m_recording});
            return run.status == 1 && run.out.isEmpty() ? run.err : QString();
        };
        m_folder.write("run.tidemark", "");
        QVERIFY(errorOf().contains("it is empty"));
        QVERIFY(runSql(m_recording, "CREATE TABLE chunks (x)"));
        QVERIFY(errorOf().contains("another program's"));
        m_folder.write("run.tidemark", "time,value\n1,2\n");
        QVERIFY(errorOf().contains("not a Tidemark recording"));
        m_folder.write("run.tidemark", resource("format-1.tidemark").left(3000));
        QVERIFY(errorOf().contains("damaged"));
        m_folder.write("run.tidemark", resource("format-1.tidemark"));
        QVERIFY(runSql(m_recording, "UPDATE chunks SET steps = ''; DELETE FROM keyframes"));
        QVERIFY(errorOf().contains("none of its updates can be read"));
        QVERIFY(runSql(m_recording, "PRAGMA user_version = 4"));
        QVERIFY(errorOf().contains("needs a newer Tidemark"));
    }

    /// This recording must open in every later release, so never regenerate it or its expected rows.
    void format1OpensAndStaysAsItIs()
    {
        const QString file = m_folder.file("kept/old.tidemark", resource("format-1.tidemark"));
        const QString folder = m_folder.file("kept");
        QFile::setPermissions(file, QFile::ReadOwner);
        QFile::setPermissions(folder, QFile::ReadOwner | QFile::ExeOwner);
        // The permissions do not bind root, but any file made or removed in the folder would change this.
        const QDateTime changed = QFileInfo(folder).lastModified();
        const Outcome replay = runProgram({"run", file, "--strict"});
        const Outcome report = runProgram({"report", file, "--out", m_folder.file("old.hgrm")});
        QFile::setPermissions(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);

        QCOMPARE(replay.out, resource("format-1.csv"));
        const QByteArray late = runProgram({"run", file, "--from", "2026-01-01T15:00", "--strict"}).out;
        QVERIFY(late.count('\n') > 100 && replay.out.endsWith(late.mid(late.indexOf('\n'))));
        QCOMPARE(report.status, 0);
        QVERIFY(m_folder.read("old.hgrm")
                    .simplified()
                    .contains("Total count = " + QByteArray::number(replay.out.count('\n') - 1) + ']'));
        QCOMPARE(QFileInfo(folder).lastModified(), changed);
        QVERIFY(m_folder.read("kept/old.tidemark") == resource("format-1.tidemark"));
    }

    /// Never regenerate this recording either. It has alerts, and analysis states for the second run's options.
    void format2Opens()
    {
        const QString file = m_folder.file("old.tidemark", resource("format-2.tidemark"));
        const Outcome replay = runProgram({"run", file, "--strict"});
        QCOMPARE(replay.out, resource("format-2.csv"));
        QVERIFY(replay.err.contains("count > 20: count is "));
        const Outcome late =
            runProgram({"run", file, "--strict", "--forecast", "1h", "--checks", "--from", "2026-01-01T15:00"});
        QCOMPARE(late.status, 0);
        QVERIFY(late.out.count('\n') > 10 && !late.out.contains(",,"));
    }

    /// It was recorded live, with an expiry, and has an alert, keyframes and a station whose clock was 75 minutes fast.
    void format3Opens()
    {
        const QString file = m_folder.file("kept.tidemark", resource("format-3.tidemark"));
        const QByteArray rows = resource("format-3.csv");
        const Outcome replay = runProgram({"run", file, "--strict"});
        QCOMPARE(replay.out, rows);
        QVERIFY(replay.err.contains("count > 5: count is 6"));
        QCOMPARE(runProgram({"run", file, "--expire", "2m"}).out, rows);
        const QString from = rows.split('\n').at(750).split(',').front();
        const QByteArray late = runProgram({"run", file, "--from", from, "--expire", "2m", "--strict"}).out;
        QVERIFY(late.count('\n') > 10 && rows.endsWith(late.mid(late.indexOf('\n'))));
    }

    /// Its readings are float32 for 400 updates, and float64 from then on.
    void format3WithWideReadingsOpens()
    {
        const QString file = m_folder.file("kept.tidemark", resource("format-3-wide.tidemark"));
        const QByteArray rows = resource("format-3-wide.csv");
        QCOMPARE(runProgram({"run", file, "--strict"}).out, rows);
        const QByteArray late = runProgram({"run", file, "--from", "2026-02-01T00:14:00Z", "--strict"}).out;
        QVERIFY(late.count('\n') == 61 && rows.endsWith(late.mid(late.indexOf('\n'))));
    }

    /// It began after 100 runs of its predictor, so only the recorded state lets that give the same rows again.
    void format3WithAPredictorOpens()
    {
        const QString file = m_folder.file("kept.tidemark", resource("format-3-outputs.tidemark"));
        const QByteArray rows = resource("format-3-outputs.csv");
        const auto givesTheRows = [&rows](QStringList arguments) {
            const QByteArray all = runProgram(arguments).out;
            const QByteArray late = runProgram(arguments << "--from" << "2026-03-01T00:14:00Z").out;
            return all == rows && late.count('\n') == 61 && rows.endsWith(late.mid(late.indexOf('\n')));
        };
        QVERIFY(rows.endsWith(",300\n"));
        QVERIFY(givesTheRows({"run", file, "--strict"}));
        if (const std::string lack = tidemark::whyCpuPredictorsCannotCompile(); !lack.empty()) {
            QSKIP(lack.c_str());
        }
        QVERIFY(givesTheRows({"run", file, "--strict", "--backend", "cpu", "--predict-every", "3", "--predictor",
                              m_folder.file("smooth.cu", keptPredictor)}));
    }

    void oldFormatsOutliveDamagedNamesAndSettings_data()
    {
        QTest::addColumn<QString>("kept");
        QTest::newRow("format 1") << "format-1";
        QTest::newRow("format 2") << "format-2";
    }

    void oldFormatsOutliveDamagedNamesAndSettings()
    {
        QFETCH(const QString, kept);
        const QByteArray rows = resource(kept + ".csv");
        const auto replayAfter = [&](const char* sql) {
            m_folder.write("run.tidemark", resource(kept + ".tidemark"));
            return runSql(m_recording, sql) ? runProgram({"run", m_recording}) : Outcome();
        };
        // The first three flip one bit, which is mended.
        for (const char* sql :
             {"UPDATE stations SET name = char(unicode(name) + 1 - unicode(name) % 2 * 2) || substr(name, 2)",
              "UPDATE settings SET backend = 'spu'", "UPDATE chunk_index SET crc = crc + 1 - crc % 2 * 2",
              "DELETE FROM progress"}) {
            const Outcome replay = replayAfter(sql);
            QVERIFY2(replay.out == rows && replay.err.contains("it is damaged"), sql);
        }

        QVERIFY(replayAfter(kept == "format-1" ? "PRAGMA user_version = 9" : "PRAGMA user_version = 10").out == rows);

        const QByteArray firstName = rows.split('\n').at(1).split(',').at(1);
        const Outcome unnamed = replayAfter("DELETE FROM stations WHERE id = 0");
        QVERIFY(unnamed.out == QByteArray(rows).replace("Z," + firstName + ',', "Z,(lost name 0),"));
        QVERIFY(unnamed.err.contains("whose name is lost"));
        QCOMPARE(runProgram({"run", m_recording, "--strict"}).status, 1);

        const Outcome unset = replayAfter("DELETE FROM settings");
        QCOMPARE(unset.out.count('\n'), rows.count('\n'));
        QVERIFY(unset.err.contains("the value's name and the unit are lost"));
    }

    void aConversionMayTakeAReplayOutOfSinglePrecision()
    {
        const QString far = m_folder.file("far.csv", "time,depth (km)\n2,3e38\n");
        QCOMPARE(runProgram({"run", far, "--record", m_recording}).status, 0);
        const Outcome both = runProgram({"run", m_folder.file("near.csv", "time,depth (m)\n1,5\n"), m_recording});
        QVERIFY2(both.out.contains(",3e+41"), both.out + qUtf8Printable(both.err));
    }

    void oldFormatsOutliveADamagedFirstPageAndAFlipInAChunk()
    {
        for (const QString kept : {"format-1", "format-2"}) {
            const QByteArray whole = resource(kept + ".tidemark");
            QVERIFY(!runProgram({"run", m_folder.file("run.tidemark", whole)}).err.contains("damaged"));
            // Page 9 or 11 is the root of the chunks, and page 4 has the names.
            const qsizetype inChunk = kept == "format-1" ? 229276 : 188773;
            const qsizetype root = qsizetype{kept == "format-1" ? 8 : 10} * 16384;
            std::vector<QByteArray> damaged = {QByteArray(16384, '\0') + whole.mid(16384)};
            for (const qsizetype offset : std::initializer_list<qsizetype>{
                     0, 16, 20, 31, 47, 100, whole.lastIndexOf("stations (id"), inChunk, root, qsizetype{3} * 16384}) {
                damaged.push_back(whole);
                damaged.back()[offset] = static_cast<char>(whole[offset] ^ (kept == "format-1" ? 8 : 16));
            }
            for (const QByteArray& file : damaged) {
                const Outcome replay = runProgram({"run", m_folder.file("run.tidemark", file)});
                QVERIFY2(replay.out == resource(kept + ".csv") && replay.err.contains("it is damaged"),
                         qPrintable(replay.err));
            }
        }
    }

private:
    ScratchFolder m_folder;
    QString m_recording = m_folder.file("run.tidemark");
};

QTEST_GUILESS_MAIN(RecordingTest)
#include "recording_test.moc"
