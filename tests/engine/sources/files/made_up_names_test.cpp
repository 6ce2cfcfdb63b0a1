#include "tests/engine/sources/files/file_cases.h"
#include "tests/support/scratch_folder.h"

#include <QDateTime>
#include <QTest>
#include <QTimeZone>

using namespace tidemark;
using namespace tidemark::test;

class MadeUpNamesTest : public QObject {
    Q_OBJECT

private slots:
    void madeUpNames_data()
    {
        QTest::addColumn<QStringList>("files");
        QTest::addColumn<QString>("stations");
        // A file is its path and the times of its rows. The stations are those of the files, in that order.
        const auto row = [](const char* name, const QStringList& files, const char* stations) {
            QTest::newRow(name) << files << stations;
        };
        row("side by side", {"north/data.csv 1 5", "south/data.csv 2 6"}, "north/data south/data");
        row("one after the other", {"a/data.csv 1 2", "b/data.csv 3 4"}, "data data");
        row("sharing the last row", {"a/data.csv 1 2", "b/data.csv 2 3"}, "data data");
        row("one row each", {"a/data.csv 1", "b/data.csv 1"}, "a/data b/data");
        row("no times", {"a/data.csv", "b/data.csv"}, "a/data b/data");
        row("sites and years", {"n/1/d.csv 1 2", "n/2/d.csv 3 4", "s/1/d.csv 1 2", "s/2/d.csv 3 4"}, "n/d n/d s/d s/d");
        row("sites and masts", {"n/1/d.csv 1", "n/2/d.csv 1", "s/1/d.csv 1"}, "n/1/d n/2/d s/1/d");
        row("extensions", {"d.csv 1 2", "d.csv.gz 1 2", "d.txt 1 2"}, "d.csv d.csv.gz d.txt");
        row("a name that is taken", {"d.csv 1", "d.csv.txt 1", "d.txt 1"}, "d_(1) d.csv d.txt");
        row("rotated", {"d.csv.2026-01-30 2026-01-30", "d.csv.1 2026-01-31", "d.csv 2026-02-01"}, "d d d");
        row("Unix times", {"t_1769731200.csv 2026-01-30", "t_1769817600.csv 2026-01-31"}, "t t");
        row("serials of ten digits", {"t_1769731200.csv 2026-01-30", "t_1769731201.csv 2026-01-30"},
            "t_1769731200 t_1769731201");
        row("days without a year", {"log0130.csv 2026-01-30", "log0131.csv 2026-01-31"}, "log log");
        row("short months", {"log2601.csv 2026-01-05", "log2602.csv 2026-02-05"}, "log log");
        row("days in a month's folder", {"mast/2026/01/31.csv 2026-01-31", "mast/2026/02/01.csv 2026-02-01"},
            "mast mast");
        row("numbers in another folder", {"mast/01.csv 2026-01-01", "mast/02.csv 2026-01-02"}, "01 02");
        row("days", {"log_2026-01-30.csv 2026-01-30", "log_2026-01-31.csv.gz 2026-01-31"}, "log log");
        row("days, in local time", {"20260130-a.csv 2026-01-29T15:00", "20260131-a.csv 2026-01-30T15:00"}, "a a");
        row("day first", {"t01.02.2026.csv 2026-02-01", "t02.02.2026.csv 2026-02-02"}, "t t");
        row("hours", {"t_20260130T0900Z.csv 2026-01-30T09:00", "t_20260130T1000Z.csv 2026-01-30T10:00"}, "t t");
        row("months", {"t_January_2026.csv 2026-01-09", "t_March_2026.csv 2026-03-09"}, "t t");
        row("years", {"t2024.csv 2024-01-01 2024-12-31", "t2025.csv 2025-06-01"}, "t t");
        row("only a date", {"mast/2026-01-30.csv 2026-01-30", "mast/2026-01-31.csv 2026-01-31"}, "mast mast");
        row("days and sites",
            {"n/t_20260130.csv 2026-01-30", "n/t_20260131.csv 2026-01-31", "s/t_20260130.csv 2026-01-30"},
            "n/t n/t s/t");
        row("days and serials", {"20240101_20260130.csv 2026-01-30", "20240101_20260131.csv 2026-01-31"},
            "20240101 20240101");
        row("no leading zeros", {"t_1-9-2026.csv 2026-01-09", "t_1-10-26.csv 2026-01-10"}, "t t");
        row("months by name", {"t_Jan-31-2026.csv 2026-01-31", "t_Feb-01-2026.csv 2026-02-01"}, "t t");
        row("days of the year", {"t_2025_365.csv 2025-12-31", "t_2026_001.csv 2026-01-01"}, "t t");
        row("first and last days",
            {"t_2026-01-01_to_2026-03-31.csv 2026-01-05 2026-03-31",
             "t_2026-04-01_to_2026-06-30.csv 2026-04-20 2026-06-20"},
            "t t");
        row("a serial before the day", {"20260101_20260130.csv 2026-01-30", "20260101_20260131.csv 2026-01-31"},
            "20260101 20260101");
        row("a serial that is the first day", {"20260130_20260130.csv 2026-01-30", "20260130_20260131.csv 2026-01-31"},
            "20260130 20260130");
        row("local hours", {"t_20260130_10.csv 2026-01-30T09:00", "t_20260130_11.csv 2026-01-30T10:00"}, "t t");
        row("a logger's number", {"t_20260130_01.csv 2026-01-30T09:00", "t_20260131_01.csv 2026-01-31T09:00"},
            "t_01 t_01");
        row("loggers' numbers", {"t_20260130_01.csv 2026-01-30T09:00", "t_20260130_02.csv 2026-01-30T09:30"},
            "t_20260130_01 t_20260130_02");
        row("a day that has just begun", {"t_20260130.csv 2026-01-30 2026-01-31", "t_20260131.csv 2026-01-31"}, "t t");
        row("a backlog",
            {"t_260101.csv 2026-01-01", "t_260102.csv 2026-01-02", "t_260103.csv 2026-01-01T12:00 2026-01-03",
             "t_260104.csv 2026-01-04", "t_260105.csv 2026-01-05", "t_260106.csv 2026-01-06"},
            "t t t t t t");
        row("days, and a clock that was unset",
            {"t_20260130.csv 1 2 3 2026-01-30", "t_20260131.csv 2000-01-01 2000-01-02 2026-01-31"}, "t t");
        row("folders, and a clock that was unset", {"a/d.csv 1 2 2025-03-01", "b/d.csv 1 2 2026-03-01"}, "d d");
        row("side by side in 2000", {"a/d.csv 2000-01-01 2000-12-01", "b/d.csv 2000-02-01 2000-03-01"}, "a/d b/d");
        row("days, and a copy of all",
            {"t_20260130.csv 2026-01-30", "t_20260131.csv 2026-01-31", "t.csv 2026-01-30 2026-01-31"}, "t t t.csv");
        row("one date alone", {"t_20260130.csv 2026-01-30", "u.csv 2026-01-30"}, "t_20260130 u");
        row("serials", {"t_20240101.csv 2026-01-30", "t_20240102.csv 2026-01-31"}, "t_20240101 t_20240102");
        row("serials near the date", {"t_20260130.csv 2026-01-30T20:00", "t_20260131.csv 2026-01-30T20:00"},
            "t_20260130 t_20260131");
        row("one file elsewhere", {"t_260129.csv 2026-01-29", "t_260130.csv 2026-01-30", "t_260131.csv 2026-06-01"},
            "t_260129 t_260130 t_260131");
    }

    void madeUpNames()
    {
        QFETCH(const QStringList, files);
        QFETCH(const QString, stations);
        const ScratchFolder folder;
        QStringList paths;
        for (const QString& file : files) {
            const QStringList words = file.split(' ');
            const QString value = QString::number(paths.size());
            const QString rows =
                words.size() == 1 ? "value\n" : "time,value\n" + words.mid(1).join(',' + value + '\n') + ',';
            paths << folder.file(words.front(), (rows + value + '\n').toUtf8());
        }
        for (const QStringList& inputs : {paths, {folder.file("")}, paths + paths}) {
            QStringList found(paths.size());
            for (const QString& update : Reading(inputs).updates.split('|')) {
                found[update.section(' ', -1).toInt()] = update.section(' ', 0, -3).replace(' ', '_');
            }
            QCOMPARE(found.join(' '), stations);
        }
    }

    void theNotesGiveOnlyTheNameThatIsUsed()
    {
        const ScratchFolder folder;
        const QStringList files = {folder.file("log_2026-01-30.csv", "time,value\n2026-01-30,1\n"),
                                   folder.file("log_2026-01-31.csv", "time,value\n2026-01-31,1\n")};
        for (const QStringList& inputs : {files, {folder.file("")}}) {
            const QString messages = Reading(inputs).messages;
            QVERIFY2(messages.count("no station column") == 1 && messages.count("from \"log") == 1 &&
                         messages.contains("is from \"log\""),
                     qPrintable(messages));
        }
    }

    void namesThatAreGivenStay()
    {
        const ScratchFolder folder;
        const QByteArray buoy = "#YY MM DD hh mm WTMP\n2026 01 01 00 00 5\n";
        for (const QString site : {"a", "b"}) {
            folder.write("named/" + site + "/data.csv", "time,station,value\n1,data,5\n");
            folder.write("buoys/" + site + "/44013.txt", buoy);
            folder.write("buoys/" + site + "/obs.txt", buoy);
        }
        QCOMPARE(Reading({folder.file("named")}).updates, "data 1 5|data 1 5");
        QCOMPARE(Reading({folder.file("buoys")}).updates.remove(" 2026-01-01T00:00:00 5"), "44013|a/obs|44013|b/obs");
    }

    void twoVariablesArePooledOnlyWhenAsked()
    {
        const ScratchFolder folder;
        const QString a = folder.file("a.csv", "time,temp\n1,5\n");
        const QString b = folder.file("b.csv", "time,pressure\n2,990\n");
        const Reading unasked({a, b});
        QVERIFY2(unasked.updates.isEmpty() && unasked.messages.contains("--value"), qPrintable(unasked.messages));
        QCOMPARE(Reading({a, b + "?value=pressure"}).updates, "a 1 5|b 2 990");
        QCOMPARE(Reading({folder.file("c.csv", "time,value\n3,6\n"), a}).updates, "a 1 5|c 3 6");
    }

    void twoColumnsOfOneFileAreTwoStations()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f.csv", "time,a,b\n1,5,6\n");
        QCOMPARE(Reading({file + "?value=a", file + "?value=b"}).updates, "f?value=a 1 5|f?value=b 1 6");
    }
};

QTEST_GUILESS_MAIN(MadeUpNamesTest)
#include "made_up_names_test.moc"
