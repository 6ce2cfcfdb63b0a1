#include "tests/engine/sources/files/file_cases.h"
#include "tests/support/scratch_folder.h"

#include <QDateTime>
#include <QTest>
#include <QTimeZone>

using namespace tidemark;
using namespace tidemark::test;

class StrayRowsTest : public QObject, TextFileCases {
    Q_OBJECT

private slots:
    void strays_data()
    {
        QTest::addColumn<QString>("times");
        QTest::addColumn<QString>("badLines");
        // "5*" stands for five rows in 2025, each a minute after the last such row.
        const auto row = [](const char* name, const char* times, const char* badLines) {
            QTest::newRow(name) << times << badLines;
        };
        row("unset", "2* 1970-01-01T00:00:41Z 2*", "4");
        row("between two rows", "1* 1970-01-01 1*", "3");
        row("other epochs", "3* 1900-01-01 3* 1980-01-06 3* 2000-01-01 3* 1969-12-31T19:00", "5 9 13 17");
        row("future", "3* 2236-02-07 3*", "5");
        row("a few", "4* 1970-01-01T00:01 1970-01-01T00:02 2236-01-01 4*", "6 7 8");
        row("first", "1970-01-01T00:01 1970-01-01T00:02 200*", "2 3");
        row("last", "200* 2236-01-01", "202");
        row("two kinds first", "1970-01-01T00:01 2000-01-01T00:02 200*", "2 3");
        row("two kinds last", "200* 1970-01-01T00:01 2236-01-01", "202 203");
        row("a date of zeros, and the least 32-bit time", "3* 1999-11-30 3* 1901-12-13T20:45:52Z 3*", "5 9");
        row("before monthly rows", "1970-01-01 2025-01-01 2025-02-01 2025-03-01 2025-04-01", "2");
        row("every other row", "1970-01-01T00:01 1* 1970-01-01T00:02 1* 1970-01-01T00:03 1* 1970-01-01T00:04 1*",
            "2 4 6 8");
        row("newest first", "2025-01-03 2025-01-02 1970-01-01 2025-01-01", "4");
        row("where a station starts again", "2022-06-01 2023-06-01 2024-06-01 200* 1970-01-01 2022-06-01 2022-06-02",
            "205");
        row("among future rows", "2200-01-01 2200-01-02 2200-01-03 1970-01-01 2200-01-04", "5");
        row("round dates", "3* 2010-01-01T00:00:07 3* 2014-12-31T19:00 3* 2018-06-01T00:02 3*", "5 9 13");
        row("a round date first", "2016-01-01 2016-01-01T00:01 200*", "2 3");
        row("a round date last", "200* 2010-01-01T00:00:07", "202");
        row("before rows of New Year's Day",
            "1970-01-01 2000-01-01 2024-01-01T01:00 2024-01-01T02:00 2024-01-01T03:00 "
            "2024-01-01T04:00 2024-01-01T05:00",
            "2 3");
        row("a round date among days", "2025-01-05 2025-01-06 2010-01-01 2025-01-07 2025-01-08", "");
        row("a short series from New Year", "2015-01-01 2015-01-01T01:00 2015-01-01T02:00 2015-01-01T03:00 200*", "");
        row("an unset clock that runs", "2015-01-01 2015-01-01T00:01 2015-01-01T00:02 2015-01-01T00:03 200*",
            "2 3 4 5");
        row("a round date after the rest", "2024-01-01T00:00:07 2010-03-04T10:00 2010-03-04T11:00 2010-03-04T12:00",
            "");
        row("no unset clock's time", "3* 1993-05-12 3*", "");
        row("neighbours that disagree", "2010-01-01 2010-01-02 1970-01-01 3*", "");
        row("through 1970", "1969-12-30 1969-12-31 1970-01-01 1970-01-02 1971-01-01", "");
        row("a census", "1900-01-01 1970-01-01 1980-01-01 2000-01-01 2020-01-01", "");
        row("two years of each station", "2000-01-01 2020-01-01 2000-01-01 2020-01-01 2000-01-01 2020-01-01", "");
        row("yearly after a gap", "1970-01-01 1990-01-01 1991-01-01 1992-01-01 1993-01-01", "");
        row("projections", "20* 2200-01-01 2210-01-01 2220-01-01", "");
        row("an early year of one station", "1970-01-01 2020-01-01 2020-01-01 2020-01-01 2020-01-01", "");
        row("a projection for one station", "2020-07-01 2020-07-01 2020-07-01 2020-07-01 2200-07-01", "");
        row("a first survey", "2000-02-10T09:00 2000-02-10T10:00 20*", "");
        row("in no order", "1955-03-01 2012-06-01 1987-02-01 1961-09-01 2* 1970-05-01 2*", "");
        row("mostly unset", "1970-01-01T00:01 1970-01-01T00:02 1970-01-01T00:03 2*", "");
    }

    void strays()
    {
        QFETCH(const QString, times);
        QFETCH(const QString, badLines);
        QStringList stamps;
        QDateTime sound(QDate(2025, 3, 4), QTime(0, 0), QTimeZone::utc());
        for (const QString& word : times.split(' ')) {
            for (int i = 0; i < (word.endsWith('*') ? word.chopped(1).toInt() : 1); ++i) {
                stamps << (word.endsWith('*') ? (sound = sound.addSecs(60)).toString(Qt::ISODate) : word);
            }
        }
        const ScratchFolder folder;
        const QString table = "time,x,y\n" + stamps.join(",1,2\n") + ",1,2\n";
        const QString json =
            "\n{\"time\":\"" + stamps.join("\",\"values\":[1]}\n{\"time\":\"") + "\",\"values\":[1]}\n";
        const QStringList bad = badLines.split(' ', Qt::SkipEmptyParts);
        for (const auto& [input, perRow] :
             {std::pair(folder.file("f", table.toUtf8()) + "?value=x,y", 1), std::pair(folder.file("f") + "?wide", 2),
              std::pair(folder.file("j/f", json.toUtf8()), 1)}) {
            const Reading reading({input});
            QCOMPARE(reading.skipped, static_cast<std::uint64_t>(bad.size()));
            QCOMPARE(reading.updates.count('|') + 1, (stamps.size() - bad.size()) * perRow);
            for (const QString& line : bad) {
                QVERIFY2(reading.messages.contains("f:" + line + ": the time "), qPrintable(reading.messages));
            }
        }
    }

    void aLongRunAtAnUnsetTimeIsRead()
    {
        QByteArray table = "time,value\n";
        for (int i = 0; i < 900; ++i) {
            table += QByteArray::number(i / 100 == 4 ? i : 1'700'000'000 + i) + ",1\n";
        }
        const ScratchFolder folder;
        QCOMPARE(Reading({folder.file("f", table)}).updates.count('|'), 899);
    }

    void allSensorsOfALoggerAreOneReport()
    {
        QByteArray table = "time,station,value\n";
        for (const int second : {1'700'000'000, 1'700'000'060, 41, 1'700'000'120}) {
            for (int sensor = 0; sensor < 50; ++sensor) {
                table += QByteArray::number(second) + ",s" + QByteArray::number(sensor) + ",1\n";
            }
        }
        const ScratchFolder folder;
        const Reading reading({folder.file("f", table)});
        QCOMPARE(reading.skipped, 50U);
        QCOMPARE(reading.updates.count("2023-"), 150);
    }

    void anUnsetFirstRowDoesNotChooseTheUnit()
    {
        const ScratchFolder folder;
        for (const char* contents : {"time,value\n41,9\n1767225600000,1\n1767225601000,2\n",
                                     "{\"time\":41,\"value\":9}\n{\"time\":1767225600000,\"value\":1}\n"
                                     "{\"time\":1767225601000,\"value\":2}\n"}) {
            const Reading reading({folder.file("f", contents)});
            QCOMPARE(reading.updates, "f 2026-01-01T00:00:00 1|f 2026-01-01T00:00:01 2");
            QCOMPARE(reading.skipped, 1U);
        }
    }
};

QTEST_GUILESS_MAIN(StrayRowsTest)
#include "stray_rows_test.moc"
