// The times of rows in text files: their forms, orders and zones.

#include "tests/engine/sources/files/file_cases.h"

using namespace tidemark;
using namespace tidemark::test;

class FileTimesTest : public QObject, TextFileCases {
    Q_OBJECT

private slots:
    void times_data()
    {
        addColumns();
        add("out of order", "time,value\n1,1\n3,3\n2,2\n", "", "f 1 1|f 2 2|f 3 3");
        add("a later date settles the order", "date,value\nx,0\n01/01/2026,1\n02/01/2026,2\n13/01/2026,3\n", "",
            "f 2026-01-01T00:00:00 1|f 2026-01-02T00:00:00 2|f 2026-01-13T00:00:00 3", "\"x\" is not a time");
        add("month first", "date,value\n1/2/26 3:04 PM,1\n1/13/26 12:00 AM,2\n", "",
            "f 2026-01-02T15:04:00 1|f 2026-01-13T00:00:00 2");
        add("ambiguous", "date,value\n02/01/2026,1\n03/01/2026,2\n", "", "", "--date-order");
        add("ambiguous, with a short year", "date,value\n13/01/26,1\n", "", "", "--date-order");
        add("told", "date,value\n02/01/2026,1\n", "date-order=mdy", "f 2026-02-01T00:00:00 1");
        add("told wrongly", "date,value\n13/01/2026,1\n", "date-order=mdy", "", "in the order that --date-order gives");
        add("both orders", "date,value\n13/01/2026,1\n01/14/2026,2\n", "", "", "in another order");
        add("either order", "date,value\n01/01/2026 5:00,1\n", "", "f 2026-01-01T05:00:00 1");
        add("names of months",
            "time;value\n1-Jan-26;1\nJanuary 2nd, 2026 1 pm;2\nSat, 03 Jan 2026 10:00:00 "
            "GMT+1;3\n04JAN2026:01:02:03;4\n",
            "", "f 2026-01-01T00:00:00 1|f 2026-01-02T13:00:00 2|f 2026-01-03T09:00:00 3|f 2026-01-04T01:02:03 4");
        add("date and hour", "Date,Hour,n\n2026-01-01,5,1\n2026-01-01 00:00:00,24,2\n", "",
            "f 2026-01-01T05:00:00 1|f 2026-01-02T00:00:00 2");
        add("date and hhmm", "d,t,n\n20260101,5,1\n20260101,930,2\n", "time=d,t",
            "f 2026-01-01T00:05:00 1|f 2026-01-01T09:30:00 2");
        add("date and hhmmss", "d,t,n\n20260101,930,1\n20260101,93015,2\n", "time=d,t",
            "f 2026-01-01T00:09:30 1|f 2026-01-01T09:30:15 2");
        add("a date with its midnight", "date,time,n\n1/31/2026 12:00:00 AM,9:30,1\n2026-02-01T00:00:00+01:00,9:30,2\n",
            "", "f 2026-01-31T09:30:00 1|f 2026-02-01T08:30:00 2");
        add("a clock with a first day", "date,time,n\n2026-01-31,1899-12-30 09:30:00,1\n", "",
            "f 2026-01-31T09:30:00 1");
        add("parts and a clock", "Year,Month,Day,Time,n\n2026,1,2,930,1\n", "", "f 2026-01-02T09:30:00 1");
        add("parts beside a whole time", "Year,Month,Day,Time,n\n2026,1,1,1767225601,1\n", "",
            "f 2026-01-01T00:00:01 1");
        add("short names", "yr,mo,dy,hr,min,n\n26,1,2,3,4,1\n", "date-order=dmy", "f 2026-01-02T03:04:00 1");
        add("a minimum", "date,hour,min,max\n2026-01-02,3,4,5\n", "value=max", "f 2026-01-02T03:00:00 5");
        add("named parts", "Month,Day,Year,n\n1,2,2026,1\n", "time=Month,Day,Year", "f 2026-01-02T00:00:00 1");
        add("day of the year", "Year,DOY,Hour,n\n2026,2,5,1\n2026,366,5,2\n", "", "f 2026-01-02T05:00:00 1",
            "not a whole day of the year");
        add("date and hour in one", "time,n\n2026013105,1\n", "date-order=ymd", "f 2026-01-31T05:00:00 1");
        add("ctime, and a month", "Date/Time,n\nSat Jan  3 12:00:00 UTC 2026,1\n2026-02,2\n", "",
            "f 2026-01-03T12:00:00 1|f 2026-02-01T00:00:00 2");
        add("a spreadsheet's days, said", "Date (days since 1899-12-30),n\n46023,1\n", "", "f 2026-01-01T00:00:00 1");
        add("a zone in the date's name", "Date (GMT+1),Time,n\n2026-07-01,12:00,1\n", "", "f 2026-07-01T11:00:00 1");
        add("all parts", "Year,Month,Day,Hour,Minute,n\n2026,1,2,3,4,1\n", "", "f 2026-01-02T03:04:00 1");
        add("found by their looks", "Datum;Uhrzeit;n\n31.01.2026;9:30;1\n", "", "f 2026-01-31T09:30:00 1");
        add("a unit in the name", "time (ms),value\n1500,1\n", "", "f 1.5 1");
        add("a zone in the name", "\"Date Time, GMT+02:00\",value\n2026-01-31 12:00,1\n", "",
            "f 2026-01-31T10:00:00 1");
        add("zone", "time,value\n2026-01-31 12:00,1\n2026-01-31T12:00Z,2\n2026-07-31 12:00,3\n",
            "timezone=Europe/Berlin", "f 2026-01-31T11:00:00 1|f 2026-01-31T12:00:00 2|f 2026-07-31T10:00:00 3");
        add("offset", "time,value\n20260131120000,1\n", "timezone=-03:30", "f 2026-01-31T15:30:00 1");
        add("no such zone", "time,value\n1,1\n", "timezone=Europe/Berln", "", "not a time zone");
        add("skipped hour, in UTC", "time,value\n2025-03-30 02:30:00,1\n", "", "f 2025-03-30T02:30:00 1");
        add("skipped hour", "time,value\n2025-03-30 02:30:00,1\n", "timezone=Europe/Berlin", "",
            "clocks in Europe/Berlin skip");
        add("repeated hour",
            "time,value\n2025-10-26 01:00,1\n2025-10-26 02:00,2\n2025-10-26 02:00,3\n2025-10-26 03:00,4\n",
            "timezone=Europe/Berlin",
            "f 2025-10-25T23:00:00 1|f 2025-10-26T00:00:00 2|f 2025-10-26T01:00:00 3|f 2025-10-26T02:00:00 4",
            "placed by the order");
        add("repeated hour, newest first",
            "time,value\n2025-10-26 04:00,4\n2025-10-26 03:00,3\n2025-10-26 02:30,2\n2025-10-26 02:30,1\n",
            "timezone=Europe/Berlin",
            "f 2025-10-26T00:30:00 1|f 2025-10-26T01:30:00 2|f 2025-10-26T02:00:00 3|f 2025-10-26T03:00:00 4",
            "placed by the order");
    }

    void times() { check(); }

    void hoursThatTurnOutToBeMinutesAreReported()
    {
        const ScratchFolder folder;
        const Reading reading(
            {folder.file("f", "date,hour,t\n" + QByteArray("2026-01-01,5,1\n").repeated(60) + "2026-01-01,100,2\n")});
        QVERIFY2(reading.skipped == 1 && reading.messages.contains("read as hours"), qPrintable(reading.messages));
    }

    void oneFileSettlesTheOrderOfAFolder()
    {
        const ScratchFolder folder;
        folder.write("a.csv", "date,value\n" + QByteArray("01/01/2026,NA\n").repeated(60) + "02/01/2026,1\n");
        folder.write("b.csv", "date,value\n13/01/2026,2\n");
        const Reading reading({folder.file("")});
        QCOMPARE(reading.updates, "a 2026-01-02T00:00:00 1|b 2026-01-13T00:00:00 2");
        QCOMPARE(reading.missing, 60U);
    }
};

QTEST_GUILESS_MAIN(FileTimesTest)
#include "file_times_test.moc"
