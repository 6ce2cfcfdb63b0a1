// Finding the columns in each layout of text: tables, JSON lines and NDBC's files.

#include "tests/engine/sources/files/file_cases.h"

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
        add("no WTMP", "#YY  MM DD hh mm WDIR WSPD\n2026 01 01 00 00 10 5.0\n", "", "",
            "--value, or several with --variables; it has WDIR, WSPD");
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
};

QTEST_GUILESS_MAIN(TextFilesTest)
#include "text_files_test.moc"
