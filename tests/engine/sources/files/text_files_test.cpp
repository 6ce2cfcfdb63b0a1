#include "tests/engine/sources/files/file_cases.h"
#include "tests/support/scratch_folder.h"

#include <QDateTime>
#include <QTest>
#include <QTimeZone>

using namespace tidemark;
using namespace tidemark::test;

class TextFilesTest : public QObject, TextFileCases {
    Q_OBJECT

private slots:
    void tables_data()
    {
        addColumns();
        add("wide", "time,a,b\n1,10,20\n2,,21\n", "wide", "a 1 10|b 1 20|b 2 21");
        add("wide, with numbers for names", "Zeit;44013;44014\n2026-01-31;1,5;2\n", "wide",
            "44013 2026-01-31T00:00:00 1.5|44014 2026-01-31T00:00:00 2");
        add("wide, with text in a cell", "time,a,b\n1,oops,20\n", "wide", "b 1 20",
            "under \"a\", \"oops\" is not a number");
        add("wide, some columns", "time,note,s1,s2\n1,x,10,20\n", "wide&value=s*", "s1 1 10|s2 1 20");
        add("wide, a name twice", "time,a,a\n1,10,20\n", "wide", "a 1 10|a (column 3) 1 20");
        add("wide, not said", "time,a,b\n1,10,20\n", "", "", "--wide");
        add("pattern", "time,site,T1,x,t2\n1,a,1,9,2\n", "value=t*", "a 1 1 2");
        add("range", "time,site,p,q,r\n1,a,1,2,3\n", "value=4-5", "a 1 2 3");
        add("spaces", "Station report for time 5\n\ntime   station value\n 1  \"b 1\"\t2.5\n", "", "b 1 1 2.5");
        add("spaces, and one in the time", "time value\n2026-01-31 12:00 2.5\n", "", "f 2026-01-31T12:00:00 2.5");
        add("spaces, decimal commas", "time temp\n1 1,5\n2 2,5\n", "", "f 1 1.5|f 2 2.5");
        add("tabs, decimal commas", "time\tvalue\n1\t7,870\n2\t7,9\n", "", "f 1 7.87|f 2 7.9");
        add("tabs, commas in doubt", "time\tvalue\n1\t7,870\n", "", "", "--decimal-comma");
        add("tabs, commas declared", "time\tvalue\n1\t7,870\n", "decimal-comma", "f 1 7.87");
        add("titles", "Logger:,7,,\nStation,Oslo,,\n,,,\nwhen,temp,rh,\n2026-01-31,1,2,\n,,,\n", "value=TEMP",
            "f 2026-01-31T00:00:00 1");
        add("units", "station,time,wtmp\n,UTC,degree_C\nb,1,2\n", "", "b 1 2");
        add("a bad first row is no units", "station,time,wtmp\nb,never,oops\nb,1,2\n", "", "b 1 2",
            "\"oops\" is not a number");
        add("Campbell",
            "\"TOA5\",\"mast\",\"CR1000\"\n\"TIMESTAMP\",\"RECORD\",\"T_Avg\"\n\"TS\",\"RN\",\"Deg "
            "C\"\n\"\",\"\",\"Avg\"\n\"2026-01-31 00:00:00\",0,4.5\n",
            "value=T_Avg", "f 2026-01-31T00:00:00 4.5");
        add("names padded, with units", " Time (UTC) , Station ID , Temp [°C], x\n1,b,2,3\n", "value=temp", "b 1 2");
        add("a name with a comma", "time;\"T, top\";rh\n1;2;3\n", "value=T, top", "f 1 2");
        add("no header", "1,b,2.5,9\n2,c,3,9\n", "time=1&station=2&value=3", "b 1 2.5|c 2 3");
        add("no header, all obvious", "2026-01-31,b,2.5\n", "", "b 2026-01-31T00:00:00 2.5");
        add("no header, one column", "4\n5\n", "", "f 0 4|f 1 5");
        add("no header, first reading missing", "2026-01-30 mq\n2026-01-31 5\n", "value=2&missing=mq",
            "f 2026-01-31T00:00:00 5");
        add("no header, not obvious", "1,2,3\n4,5,6\n", "", "", "go by number");
        add("a name twice", "time,temp,temp\n1,2,3\n", "value=temp", "", "columns 2 and 3 are both named");
        add("a name twice, by number", "time,temp,temp\n1,2,3\n", "value=3", "f 1 3");
        add("where", "time,kind,depth,value\n1,t,1.0,5\n2,s,1,oops\n3,t,2,6\n4,u,1,7\n",
            "where=kind=t&where=kind=u&where=depth=1", "f 1 5|f 4 7");
        add("where, no match", "time,kind,value\n1,t,5\n", "where=kind=T", "", "has values such as \"t\"");
        add("where, no column", "time,value\n1,5\n", "where=kind=t", "", "no column \"kind\"");
        add("missing", "time,value\n1,-99.90\n2,MQ\n3,NA\n4,null\n5,1\n", "missing=-99.9,mq", "f 5 1");
        add("a real 999", "time,value\n1,990\n2,999\n3,998\n", "", "f 1 990|f 2 999|f 3 998");
        add("mixed units", "time,a (°C),b (°F)\n1,2,3\n", "value=a,b", "f 1 2 -16.11111", "converted to °C");
        add("titles of two cells", "Station,Oslo\nHeight,12\nwhen,temp\n2026-01-31,1\n", "", "f 2026-01-31T00:00:00 1");
        add("titles and a gap", "Station,Oslo\n\nwhen,temp\n2026-01-31,1\n", "", "f 2026-01-31T00:00:00 1");
        add("a number for a unit", "time,sal\nUTC,1e-3\n1,35\n", "", "f 1 35");
        add("from R", "\"time\" \"value\"\n\"1\" 7 2.5\n\"2\" 8 3\n", "", "f 7 2.5|f 8 3");
        add("from pandas", ",0,1\n0,5,6\n1,7,8\n", "value=0", "f 0 5|f 1 7");
        add("one column of decimal commas", "value\n1,5\n2\n", "decimal-comma", "f 0 1.5|f 1 2");
        add("no header, a usual name", "2026-01-30,sensor,1\n2026-01-31,sensor,2\n", "",
            "sensor 2026-01-30T00:00:00 1|sensor 2026-01-31T00:00:00 2");
        add("a unit after a comma", "#,\"Date Time, GMT+01:00\",\"Temp, °F (S/N: 7)\",x\n1,2026-01-31 1:00,2,3\n",
            "value=temp", "f 2026-01-31T00:00:00 2");
        add("a second header under where", "time,kind,a,b\n1,t,1,2\ntime,kind,b,a\n2,t,3,4\n", "value=a&where=kind=t",
            "f 1 1|f 2 4");
        add("a second header with other units", "time (GMT+1),t (°C)\n1,1\ntime (GMT+2),t (°F)\n2,2\n", "", "",
            "under a second header");
        add("where, decimal commas", "time;z;value\n1;0,50;1\n2;1;2\n", "where=z=0.5", "f 1 1");
        add("spaces, half days", "date time value\n2026-01-31 3:04 PM 1\n2026-01-31 3:05 PM 2 9\n", "",
            "f 2026-01-31T15:04:00 1", "4 columns");
        add("a web page", "<!DOCTYPE html>\n<p>404</p>\n", "", "", "error page");
        add("unknown setting", "value\n1\n", "valu=1", "", "no setting \"valu\"");
    }

    void tables() { check(); }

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

    void jsonLines_data()
    {
        addColumns();
        add("case matters", "{\"d\":{\"e\":1,\"E\":2}}\n", "value=d.E", "f 0 2");
        add("wrong case", "{\"d\":{\"p\":1},\"q\":2}\n", "value=d.P", "", "no column \"d.P\"");
        add("wrong case of a letter", "{\"p\":1,\"q\":2}\n", "value=P", "", "no column \"P\"");
        add("a word in any case", "{\"temp\":1,\"q\":2}\n", "value=TEMP", "f 0 1");
        add("nested arrays", "{\"bids\":[[\"1.5\",\"9\"],[\"2\",\"8\"]],\"asks\":[[3,7]]}\n{\"bids\":[],\"asks\":[]}\n",
            "value=bids.*.0,asks.*.0", "f 0 1.5 2 3|f 1");
        add("a position", "{\"p\":[{\"t\":1},{\"t\":2}]}\n", "value=p.1.t", "f 0 2");
        add("a pattern", "{\"v1\":1,\"x\":5,\"v2\":2}\n", "value=v*", "f 0 1 2");
        add("nested without a path", "{\"bids\":[]}\n{\"bids\":[[1,9]]}\n", "value=bids", "",
            "a path such as bids.*.0");
        add("nested with half a path", "{\"bids\":[[1,9]]}\n", "value=bids.*", "", "holds an array");
        add("stamps", "wss://feed <-> 1\n1.5: {\"type\":\"hello\"}\n2.25: {\"symbol\":\"A\",\"p\":\"7\"}\n", "value=p",
            "A 2.25 7", "no field \"p\"");
        add("where, on other shapes", "{\"e\":\"book\",\"b\":[[1]]}\n{\"e\":\"quote\",\"b\":\"2\"}\n",
            "value=b&where=e=quote", "f 0 2");
        add("a slip among several", "{\"a\":1,\"b\":2}\n", "value=a,c", "f 0 1", "no line has \"c\"");
        add("ts", "{\"ts\":7,\"a\":1}\n", "", "f 7 1", "no station field");
        add("a topic in front", "tele/a {\"t\":1}\ntele/b {\"t\":2}\n", "value=t", "", "text before their JSON");
        add("arrays", "[1,2]\n[3,4]\n", "", "", "JSON arrays");
        add("missing", "{\"values\":[1,-9,\"mq\"]}\n", "missing=-9,mq", "f 0 1");
    }

    void jsonLines() { check(); }

    void ndbc_data()
    {
        addColumns();
        add("wind",
            "#YY  MM DD hh mm WDIR WSPD GDR GST GTIME\n2026 01 01 00 00 10 5.0 999 99.0 9999\n2026 01 01 00 10 10 5.0 "
            "99 6.0 0005\n",
            "value=GDR", "f 2026-01-01T00:10:00 99");
        add("seconds", "#YY MM DD hh mm ss T HEIGHT\n2026 01 01 00 00 15 3 5.5\n", "value=HEIGHT",
            "f 2026-01-01T00:00:15 5.5");
        add("ships", "#SHIP_ID YY MM DD hh WTMP\nKABC 2026 01 01 02 5\n", "", "KABC 2026-01-01T02:00:00 5");
        add("drifters", "#YY MM DD hhmm BARO\n2026 01 01 0230 998\n2026 01 01 0330 9999\n", "value=PRES",
            "f 2026-01-01T02:30:00 998");
        add("no WTMP", "#YY  MM DD hh mm WDIR WSPD\n2026 01 01 00 00 10 5.0\n", "", "", "--value; it has WDIR, WSPD");
        add("directions of a spectrum",
            "#YY  MM DD hh mm alpha1_1 (freq_1) alpha1_2 (freq_2) ... >\n2026 01 01 00 00 999.0 (0.033) 20.0 (0.038)\n",
            "", "f 2026-01-01T00:00:00 20");
        add("spectrum cut short",
            "#YY  MM DD hh mm Sep_Freq < spec_1 (freq_1) ... >\n2026 01 01 01 00 0.2 1.0 (0.033) 2.0 (0.038)\n2026 01 "
            "01 00 00 0.2 3.0 (0.033)\n",
            "", "f 2026-01-01T01:00:00 1 2", "cut short");
        add("beside a spectrum",
            "#YY  MM DD hh mm Sep_Freq < spec_1 (freq_1) ... >\n2026 01 01 01 00 0.2 1.0 (0.033) 2.0 (0.038)\n",
            "value=Sep_Freq,spec_2", "f 2026-01-01T01:00:00 0.2 2");
        add("ragged",
            "#YY  MM DD hh mm DEP01 DIR01 SPD01 DEP02 DIR02 SPD02\n2026 01 01 00 00 2 10 5\n2026 01 01 01 00 2 10 6 4 "
            "20\n",
            "value=SPD*", "f 2026-01-01T00:00:00 5", "10 columns");
        add("where", "#YY  MM DD hh mm DEPTH OTMP\n2026 01 01 00 00 1.0 12\n2026 01 01 00 00 20.0 8\n",
            "value=OTMP&where=depth=20", "f 2026-01-01T00:00:00 8");
    }

    void ndbc() { check(); }

    void slidingWindows_data()
    {
        addColumns();
        add("last values", "time,site,value\n1,a,1\n2,b,9\n3,a,2\n4,a,3\n", "window=2", "a 1 1|b 2 9|a 3 1 2|a 4 2 3");
        add("in time order", "time,value\n3,3\n2,2\n1,1\n", "window=2", "f 1 1|f 2 1 2|f 3 2 3");
        add("a repeat next to it", "time,value\n1,1\n2,2\n2,2\n", "window=3", "f 1 1|f 2 1 2");
        add("a repeat elsewhere", "time,value\n1,1\n2,2\n1,1\n", "window=3", "f 1 1|f 1 1|f 2 1 2");
        add("two trades at one price", "time,id,value\n1,7,5\n1,8,5\n", "window=3", "f 1 5 5");
        add("two trades apart", "time,site,id,value\n1,a,7,5\n1,b,8,1\n1,a,9,5\n", "window=3", "a 1 5|b 1 1|a 1 5 5");
        add("one of two trades again", "time,id,value\n1,7,5\n1,8,6\n2,9,7\n1,8,6\n", "window=9",
            "f 1 5 6|f 1 5 6|f 2 5 6 7");
        add("no trades", "{\"d\":[{\"p\":1}]}\n{\"d\":[]}\n{\"d\":[{\"p\":2}]}\n", "window=2&value=d.*.p",
            "f 0 1|f 1 1 2");
        add("withdrawn", "{\"values\":[1,2,3]}\n{\"values\":[]}\n{\"values\":[4]}\n", "window=2", "f 0 2 3|f 1|f 2 4");
    }

    void slidingWindows() { check(); }

    void aKindOfMessageMayStartLate()
    {
        const ScratchFolder folder;
        const Reading reading(
            {folder.file("f", QByteArray("{\"type\":\"ping\"}\n").repeated(500) + "{\"p\":1}\n") + "?value=p"});
        QCOMPARE(reading.updates, "f 0 1");
        QCOMPARE(reading.skipped, 500U);
    }

    void manyCommentsDoNotHideTheHeader()
    {
        const ScratchFolder folder;
        QCOMPARE(Reading({folder.file("f", QByteArray("# site: 7, a mast\n").repeated(200) + "time,t\n1,2\n")}).updates,
                 "f 1 2");
    }

    void hoursThatTurnOutToBeMinutesAreReported()
    {
        const ScratchFolder folder;
        const Reading reading(
            {folder.file("f", "date,hour,t\n" + QByteArray("2026-01-01,5,1\n").repeated(60) + "2026-01-01,100,2\n")});
        QVERIFY2(reading.skipped == 1 && reading.messages.contains("read as hours"), qPrintable(reading.messages));
    }

    void aLastLineWithoutItsEnding_data()
    {
        addColumns();
        const auto cut = [](const char* name, const char* contents, const char* settings, const char* updates) {
            add(name, contents, settings, updates, "the file is cut short here");
        };
        cut("digits", "time,value\n1,1491.5\n2,1492.25\n3,14", "", "f 1 1491.5|f 2 1492.25");
        cut("decimal commas", "time;value\r\n1;-21,5\r\n2;-22,25\r\n3;-2", "", "f 1 -21.5|f 2 -22.25");
        cut("counts", "value\n410\nNA\n398\n402\n420\n41", "", "f 0 410|f 1 398|f 2 402|f 3 420");
        cut("decimals", "value\n0.25\n0.50\n0.75\n0.25\n0.2", "", "f 0 0.25|f 1 0.5|f 2 0.75|f 3 0.25");
        cut("an exponent", "value\n1.5e+03\n1.6e+03\n1.7e+03\n1.8e+03\n1.9e+0", "",
            "f 0 1500|f 1 1600|f 2 1700|f 3 1800");
        cut("a time", "value,time\n1,110\n2,120\n3,130\n4,140\n5,15", "", "f 110 1|f 120 2|f 130 3|f 140 4");
        cut("a station", "value,site\n1,north\n2,south\n3,north\n4,sou", "", "north 0 1|south 1 2|north 2 3");
        cut("bare lines", "a,14.5\nb,14.25\nc,15.5\na,1", "no-header", "a 0 14.5|b 1 14.25|c 2 15.5");
        cut("NDBC", "#YY MM DD hh WTMP\n2026 01 01 00 12.5\n2026 01 01 01 12.6\n2026 01 01 02 1", "",
            "f 2026-01-01T00:00:00 12.5|f 2026-01-01T01:00:00 12.6");
        add("whole", "time,value\n1,1491.5\n2,1492.25\n3,1493", "", "f 1 1491.5|f 2 1492.25|f 3 1493");
        add("with its ending", "time,value\n1,1491.5\n2,1492.25\n3,14\n", "", "f 1 1491.5|f 2 1492.25|f 3 14");
        add("no trailing zeros", "value\n1.5\n2.5\n3.5\n4.5\n5", "", "f 0 1.5|f 1 2.5|f 2 3.5|f 3 4.5|f 4 5");
        add("counting down", "value\n13\n12\n11\n10\n9", "", "f 0 13|f 1 12|f 2 11|f 3 10|f 4 9");
        add("switched off", "value\n1.0\n2.0\n3.0\n4.0\n0", "", "f 0 1|f 1 2|f 2 3|f 3 4|f 4 0");
        add("a column that is not read", "value,x\n1,1491.5\n2,1492.25\n3,14", "", "f 0 1|f 1 2|f 2 3");
        add("JSON", "{\"value\":14.5}\n{\"value\":15.5}\n{\"value\":1}", "", "f 0 14.5|f 1 15.5|f 2 1");
    }

    void aLastLineWithoutItsEnding() { check(); }

    void aGzipFileMayBeCutAnywhere()
    {
        const ScratchFolder folder;
        folder.write("whole.gz", "when,level\n2026-01-01,1492.25\n2026-01-02,1492.75\n");
        const QByteArray packed = folder.read("whole.gz");
        folder.write("in/sound.csv", "when,level\n2025-01-01,1\n");
        const QString all =
            "sound 2025-01-01T00:00:00 1|cut 2026-01-01T00:00:00 1492.25|cut 2026-01-02T00:00:00 1492.75|";
        QString last;
        for (qsizetype size = 2; size < packed.size(); ++size) {
            folder.write("in/cut", packed.left(size));
            const Reading reading({folder.file("in")});
            last = reading.updates;
            QVERIFY2(all.startsWith(reading.updates + '|') && reading.skipped == 1, qPrintable(reading.messages));
            QVERIFY2(reading.messages.contains("cut short"), qPrintable(reading.messages));
        }
        QCOMPARE(last + '|', all);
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

    void inputsHaveTheirOwnOptionsAndUnits()
    {
        const ScratchFolder folder;
        const QString north = folder.file("north", "time,t (degC),x\n1,4,0\n");
        const QString south = folder.file("south", "time;x;warm\n;;degree_Celsius\n2;0;-9\n3;0;5,5\n");
        const Reading same({north, south + "?value=warm&missing=-9"}, {{"t"}, {}, {}});
        QCOMPARE(same.updates, "north 1 4|south 3 5.5");
        QVERIFY2(same.unit == "°C" && !same.messages.contains("warning"), qPrintable(same.messages));
        const Reading mixed({north + "?value=t", folder.file("what?", "time,t [K]\n2,277\n")});
        QCOMPARE(mixed.updates, "north 1 4|what? 2 3.85");
        QVERIFY2(mixed.unit == "°C" && mixed.messages.contains("in K are converted to °C"), qPrintable(mixed.messages));
    }
};

QTEST_GUILESS_MAIN(TextFilesTest)
#include "text_files_test.moc"
