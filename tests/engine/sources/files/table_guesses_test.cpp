#include "tests/engine/sources/files/file_cases.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

class TableGuessesTest : public QObject, TextFileCases {
    Q_OBJECT

    /// Rows of "time,label,value", a second apart.
    static QString rowsOf(const QString& label, int count)
    {
        QString rows;
        for (int second = 0; second < count; ++second) {
            rows += QString("%1,%2,1\n").arg(1'700'000'000 + second).arg(label);
        }
        return rows;
    }

private slots:
    void timeColumns_data()
    {
        addColumns();
        add("a query's range", "from,to,at,n\n2026-01-01,2026-02-01,2026-01-05,1\n2026-01-01,2026-02-01,2026-01-06,2\n",
            "value=n", "f 2026-01-05T00:00:00 1|f 2026-01-06T00:00:00 2");
        add("intervals", "start,end,n\n2026-01-01,2026-01-02,1\n2026-01-02,2026-01-03,2\n", "value=n",
            "f 2026-01-01T00:00:00 1|f 2026-01-02T00:00:00 2");
        add("the export's date", "exported,seen,n\n2026-03-01,2026-01-05,1\n", "value=n", "f 2026-01-05T00:00:00 1");
        const QString two = "sown,picked,n\n2025-03-01,2025-09-05,1\n2025-03-02,2025-09-06,2\n";
        add("two dates", two, "value=n", "", R"("sown", "picked"; choose one with --time)");
        add("two dates, told", two, "value=n&time=picked", "f 2025-09-05T00:00:00 1|f 2025-09-06T00:00:00 2");
        add("local and UTC", "here,at_utc,n\n2026-01-05 10:00,2026-01-05 09:00,1\n", "value=n",
            "f 2026-01-05T09:00:00 1");
        add("local and UTC, in parts",
            "Date Local,Time Local,Date GMT,Time GMT,n\n2026-01-05,04:00,2026-01-05,09:00,1\n", "value=n",
            "f 2026-01-05T09:00:00 1");
        add("two times of day", "date,in,out,n\n2026-01-05,04:00,09:00,1\n", "value=n", "", "--time DATE,TIME");
        add("a day and its time", "date,seen,n\n2026-01-05,2026-01-05 09:00,1\n", "value=n", "f 2026-01-05T09:00:00 1");
        add("a constant date", "date,seen,n\n2026-03-01,2026-01-05,1\n2026-03-01,2026-01-06,2\n", "value=n", "",
            "--time");
        add("a time that is measured", "timestamp,time,n\n2026-01-05 09:00,0.2,1\n2026-01-05 09:01,0.1,2\n", "value=n",
            "f 2026-01-05T09:00:00 1|f 2026-01-05T09:01:00 2");
        add("hours in German", "Datum;Stunde;n\n14.03.2025;1;5\n14.03.2025;2;6\n", "",
            "f 2025-03-14T01:00:00 5|f 2025-03-14T02:00:00 6");
        add("a date in digits", "YYYYMMDD,HH,n\n20250314,1,5\n20250314,24,6\n", "",
            "f 2025-03-14T01:00:00 5|f 2025-03-15T00:00:00 6");
        add("years and months", "Year,Month,n\n2025,12,1\n2026,Feb,2\n", "",
            "f 2025-12-01T00:00:00 1|f 2026-02-01T00:00:00 2");
        add("years and months, wide", "month,year,a,b\n3,2025,1,2\n", "wide&time=year,month",
            "a 2025-03-01T00:00:00 1|b 2025-03-01T00:00:00 2");
        add("months with days", "Year,Month,DayofMonth,n\n2025,3,4,1\n2025,3,5,2\n", "value=n", "f 0 1|f 1 2");
        add("a month twice", "year,month,dia,n\n2025,3,4,1\n2025,3,5,2\n", "value=n", "f 0 1|f 1 2");
        add("a month of each station", "site,year,month,n\na,2025,3,1\nb,2025,3,2\n", "",
            "a 2025-03-01T00:00:00 1|b 2025-03-01T00:00:00 2");
        add("an age", "year,month,n\n2,3,1\n2,4,2\n", "value=n", "f 0 1|f 1 2");
        add("a lone line with a unit", "a,20 \u00b0C\n", "", "", "--no-header");
        add("angle brackets", "<TICKER>,<DATE>,<TIME>,<OPEN>,<CLOSE>\nX,20250314,153000,1,2\n", "value=close",
            "X 2025-03-14T15:30:00 2");
        add("an end is no value", "n,start,end\n1,2026-01-01,2026-01-02\n", "", "f 2026-01-01T00:00:00 1");
        add("nor is a remark", "time,n,Remarks\n1,5,\n2,6,cleaned\n", "", "f 1 5|f 2 6");
        add("notes that are numbers", "time,n,note\n1,5,2\n", "", "", "--value");
        const QString clocks = "time,n\n23:59:59,3\n00:00:01,4\n";
        add("times of day alone", clocks, "", "", "--time none");
        add("times of day alone, told", clocks, "time=none", "f 0 3|f 1 4");
        add("sunrise", "date,sunrise,n\n2026-01-05,08:10,1\n", "value=n", "f 2026-01-05T00:00:00 1");
        add("Unix time by its size", "ts,n\n1767225600,1\n", "", "f 2026-01-01T00:00:00 1");
        add("a temperature called ts", "ts,n\n21,1\n", "value=n", "f 0 1");
        const QString buoys = "Date,44013,44014,44015\n2025-03-04,1,,3\n2025-03-05,4,,\n";
        for (const char* const titles :
             {"Site:,Oslo,,\n\n", "Site:,Oslo,,\n", "Site:,Oslo,Norway,\nHeight:,12,,\n,,,\n"}) {
            add(titles, titles + buoys, "wide",
                "44013 2025-03-04T00:00:00 1|44015 2025-03-04T00:00:00 3|44013 2025-03-05T00:00:00 4");
        }
        add("row numbers", "Unnamed: 0,index,time,a,b\n0,4,1,5,6\n1,5,2,7,8\n", "wide", "a 1 5|b 1 6|a 2 7|b 2 8");
    }

    void timeColumns() { check(); }

    void stations_data()
    {
        addColumns();
        const QString parts = "time,site,sensor,n\n1,a,t,1\n1,b,t,2\n1,b,,3\n";
        add("parts", parts, "station=site,sensor", "a/t 1 1|b/t 1 2|b 1 3");
        add("parts, not said", parts, "value=n", "", "--station sensor,site");
        add("a name with a comma", "time;site, river;n\n1;a;1\n", "station=site, river", "a 1 1");
        add("parts in JSON", "{\"m\":\"x\",\"c\":1,\"value\":5}\n{\"m\":\"y\",\"value\":6}\n", "station=m,c",
            "x/1 0 5|y 1 6");
        const QString towns = "time,Ort,n\n1,Ulm,1\n1,Hof,2\n2,Ulm,3\n2,Hof,4\n";
        add("any text", towns, "value=n", "", "--station Ort");
        add("any text, as one", towns, "value=n&station=none", "f 1 1 2|f 2 3 4");
        add("any text, one of them", towns, "value=n&where=Ort=Hof", "f 1 2|f 2 4");
        add("devices in turn", "time,device,n\n1,a,1\n2,b,2\n3,a,3\n4,b,4\n", "value=n", "", "--station device");
        add("ids in turn", "time,id,n\n1,7,1\n2,8,2\n3,7,3\n4,8,4\n", "value=n", "", "--station id");
        add("kinds of value", "time,type,value\n1,temp,1\n2,rh,2\n3,temp,3\n4,rh,4\n", "", "", "--where type=");
        add("kinds of tide", "time,type,height\n1,H,1\n2,L,2\n3,H,3\n4,L,4\n", "value=height",
            "f 1 1|f 2 2|f 3 3|f 4 4");
        add("numbered rooms", "time,room,n\n1,7,1\n1,8,2\n2,7,3\n2,8,4\n", "value=n", "", "--station room");
        add("numbered units", "time,unit,n\n1,7,1\n1,8,2\n2,7,3\n2,8,4\n", "value=n", "", "--station unit");
        add("a room's readings", "time,room,n\n1,7,1\n2,8,2\n3,7,3\n4,8,4\n", "value=n", "f 1 1|f 2 2|f 3 3|f 4 4");
        add("addresses", "time,pci.bus_id,n\n1,0000:01:00.0,1\n2,0000:02:00.0,2\n3,0000:01:00.0,3\n4,0000:02:00.0,4\n",
            "value=n", "", "--station pci.bus_id");
        add("a station that comes back",
            "time,station,region,n\n1,s,a,1\n2,s,a,1\n3,s,a,1\n4,s,b,1\n5,s,b,1\n6,s,b,1\n7,s,a,1\n", "value=n",
            "s 1 1|s 2 1|s 3 1|s 4 1|s 5 1|s 6 1|s 7 1");
        add("one name at two places", "time,station,region,n\n1,s,a,1\n2,s,b,1\n3,s,a,1\n4,s,b,1\n", "value=n", "",
            "--station station,region");
        add("one after the other", "time,Ort,n\n" + rowsOf("Ulm", 6000) + rowsOf("Hof", 10), "value=n", "",
            "--station Ort");
        add("a logger that is replaced", "time,device,n\n1,a,1\n2,a,2\n3,b,3\n4,b,4\n", "value=n",
            "f 1 1|f 2 2|f 3 3|f 4 4");
        add("the weather", "time,sky,n\n1,sun,1\n2,rain,2\n3,sun,3\n4,rain,4\n", "value=n", "f 1 1|f 2 2|f 3 3|f 4 4");
        add("a profile", "time,depth,water,n\n1,0,warm,1\n1,9,cold,2\n2,0,warm,3\n2,9,cold,4\n", "value=n",
            "f 1 1 2|f 2 3 4");
        add("trades", "time,id,venue,price,size\n1,p,A,5,1\n1,q,B,6,1\n2,r,A,7,1\n2,s,B,8,1\n", "value=price",
            "f 1 5 6|f 2 7 8");
        add("prices by the day", "time,coin,price,volume\n1,A,5,1\n1,B,60,1\n2,A,7,1\n2,B,80,1\n", "value=price", "",
            "--station coin");
        add("depths as readings", "time,Ort,depth\n1,A,5\n1,B,6\n2,A,7\n2,B,8\n", "value=depth", "", "--station Ort");
        add("numbers as codes", "time,code,n\n1,72,1\n1,67,2\n2,72,3\n2,67,4\n", "value=n", "", "--station code");
        add("the latest readings", "time,Ort,n\n1,Ulm,1\n1,Hof,2\n1,Kiel,3\n", "value=n", "", "--station Ort");
        const QString grid = "time,lat,lon,n\n1,50,8,1\n1,50,9,2\n2,50,8,3\n2,50,9,4\n";
        add("a grid", grid, "value=n", "", "--station lat,lon");
        add("a grid, told", grid, "station=lat,lon", "50/8 1 1|50/9 1 2|50/8 2 3|50/9 2 4");
        add("fixes that scatter", "time,lat,lon,n\n1,50.1,8,1\n1,50.2,8,2\n2,50.3,8,3\n2,50.2,8,4\n", "value=n",
            "f 1 1 2|f 2 3 4");
        add("replicates", "time,replicate,n\n1,a,1\n1,b,2\n2,a,3\n2,b,4\n", "value=n", "f 1 1 2|f 2 3 4");
        add("a track", "time,lat,lon,n\n1,50,8,1\n2,50,9,2\n3,50,8,3\n4,50,9,4\n", "value=n",
            "f 1 1|f 2 2|f 3 3|f 4 4");
        add("a total", "site,n\na,1\nb,2\nTotal,3\nMax,2\n", "", "a 0 1|b 1 2", "sums up the rows above");
        add("a share called TOTAL", "symbol,n\na,1\nTOTAL,2\nb,3\nTOTAL,4\n", "", "a 0 1|TOTAL 1 2|b 2 3|TOTAL 3 4");
    }

    void stations() { check(); }

    void labelsInTurn_data()
    {
        QTest::addColumn<QString>("contents");
        QTest::addColumn<bool>("areStations");
        // Row i has the label at that place of `order`, and a reading that drifts, plus `gap` for each label before.
        const auto add = [](const char* name, const char* column, const QString& labels, const std::string& order,
                            int gap, int drift, bool areStations, int seconds = 20) {
            for (const int repeats : {1, 40}) {
                QString rows = QString("time,%1,n\n").arg(column);
                for (int i = 0; i < repeats * std::ssize(order); ++i) {
                    const int label = order[i % order.size()] - '0';
                    rows += QString("%1,%2,%3\n")
                                .arg(1'700'000'000 + i * seconds)
                                .arg(labels.split('|')[label])
                                .arg(1000 + label * gap + i * drift);
                }
                QTest::addRow("%s, %d times", name, repeats) << rows << areStations;
            }
        };
        add("a steady turn", "Boot", "Anna|Berta|Cora", "012012012", 0, 0, true);
        add("levels of their own", "Boot", "Anna|Berta|Cora", "0120210102", 50, 1, true);
        add("numbered, in any order", "trap", "T-1|T-2|T-3", "0120210102", 0, 0, true);
        add("numbered, with close readings", "trap", "T-1|T-2", "010101", 0, 1, true);
        add("numbers as ids", "boat_id", "101|102", "010101", 50, 1, true);
        add("serial numbers", "rom", "28-000a1b|28-000c2d", "010101", 50, 1, true);
        add("states in any order", "ciel", "beau|gris|pluie", "0120210102", 0, 0, false);
        add("readings that run on", "ciel", "beau|gris|pluie", "012012012", 0, 1, false);
        add("states that last", "pompe", "marche|repos", "00001111000011110000", 50, 1, false);
        add("a switch", "pump", "on|off", "010101", 50, 0, false);
        add("named as states", "pump_mode", "P1|P2", "010101", 50, 0, false);
        add("batches", "batch_id", "101|102|103", "0120210102", 50, 0, false);
        add("observers", "recorded by", "Anna|Berta|Cora", "012012012", 0, 0, false);
        add("car parks", "parking_lot", "P1|P2|P3", "012012012", 50, 0, true);
        add("weekdays", "jour", "lu|ma|me|je|ve|sa|di", "012345601234560123456", 50, 0, false, 86'400);
        const QString first = "time,Boot,n\n10,Anna,1\n20,Anna,1\n30,Anna,1\n";
        QString unsorted = "time,Charge,n\n";
        for (int i = 0; i < 200; ++i) {
            const int place = i * 77 % 200;
            unsorted += QString("%1,C%2,%3\n").arg(1'700'000'000 + place).arg(place / 50).arg(place);
        }
        QTest::newRow("unsorted, and one after the other") << unsorted << false;
        QTest::newRow("together, and overlapping") << first + "15,Berta,2\n25,Berta,2\n35,Berta,2\n" << true;
        QTest::newRow("together, and one after the other") << first + "45,Berta,2\n55,Berta,2\n65,Berta,2\n" << false;
    }

    void labelsInTurn()
    {
        QFETCH(const QString, contents);
        QFETCH(const bool, areStations);
        const ScratchFolder folder;
        const QString input = folder.file("f.csv", contents.toUtf8()) + "?value=n";
        const Reading got({input});
        QVERIFY2(got.updates.isEmpty() == areStations, qPrintable(got.messages));
        QCOMPARE(got.messages.contains("if they are stations"), areStations);
        QCOMPARE(Reading({input + "&station=none"}).updates.count('|') + 2, contents.count('\n'));
    }

    void names_data()
    {
        addColumns();
        add("spaces and marks", "time,site,n\n1,a b,1\n2,a\u00a0b,2\n3,\u200ba\u202fb\u200e,3\n", "",
            "a b 1 1|a b 2 2|a b 3 3");
        add("accents", "time,site,n\n1,\u00cele,1\n2,I\u0302le,2\n", "where=site=\u00cele",
            "\u00cele 1 1|\u00cele 2 2");
        add("a NUL", QString("time,site%1,n\n1,a%1,1\n").arg(QChar(0)), "", "a 1 1");
        add("a joiner that is spelling", "time,site,n\n1,\u0645\u200c\u0631,1\n", "", "\u0645\u200c\u0631 1 1");
        add("columns", "\u200btime,station\u00a0id,a\u0301 b,x\n1,s,2,3\n", "value=\u00e1 b", "s 1 2");
        add("JSON", "{\"station\":\"a\\u00a0b\\u0000\",\"value\":1}\n", "", "a b 0 1");
        add("a field", "{\"a\u00a0b\":1,\"c\":2}\n", "value=a b", "f 0 1");
        add("NDBC", "#YY\u00a0MM DD hh\u00a0WTMP\n2026 01\u00a001 00 5\n", "", "f 2026-01-01T00:00:00 5");
        add("a time", "time,n\n2026-01-01\u00a009:00,1\n", "", "f 2026-01-01T09:00:00 1");
    }

    void names() { check(); }

    void longTables_data()
    {
        addColumns();
        const QString air = "time,site,parameter,value\n1,a,no2,40\n1,a,O3,60\n2,a,no2,41\n";
        add("two variables", air, "", "", R"("no2", "O3"; choose one with --value NAME)");
        add("by value", air, "value=o3", "a 1 60");
        add("by where", air, "where=parameter=no2", "a 1 40|a 2 41");
        add("both", air, "value=no2,o3", "", "choose one with --value");
        add("neither", air, "value=so2", "", R"(its rows hold "no2", "O3")");
        const QString late = "time,metric,value\n" + rowsOf("load", 500) + "5,heat,7\n";
        add("a late variable", late, "", "", R"("load", "heat")");
        add("a late variable, chosen", late, "value=heat", "f 5 7");

        const QString range = "2026-01-01T00:00:00Z,2026-02-01T00:00:00Z";
        const QString query = QString("#group,false,false,true,true,false,false,true,true\n"
                                      "#datatype,string,long,dateTime,dateTime,dateTime,double,string,string\n"
                                      ",result,table,_start,_stop,_time,_value,_field,host\n"
                                      ",,0,%1,2026-01-05T00:00:00Z,1,load,a\n"
                                      ",,1,%1,2026-01-05T00:00:00Z,2,load,b\n\n"
                                      "#group,false,false,true,true,false,false,true,true,true\n"
                                      "#datatype,string,long,dateTime,dateTime,dateTime,double,string,string,string\n"
                                      ",result,table,_start,_stop,_time,_value,_field,host,core\n"
                                      ",,2,%1,2026-01-06T00:00:00Z,3,load,a,0\n")
                                  .arg(range);
        const char* const loads = "a 2026-01-05T00:00:00 1|b 2026-01-05T00:00:00 2|a/0 2026-01-06T00:00:00 3";
        add("InfluxDB", query, "", loads);
        add("InfluxDB, by field", query + ",,3," + range + ",2026-01-06T00:00:00Z,on,state,a,0\n", "value=load", loads);
        add("InfluxDB, pivoted",
            "#group,false,false,false,true,false,false\n,result,table,_time,floor,rh,t\n,,0,2026-01-05T00:00:00Z,3,50,"
            "9\n",
            "value=t", "3 2026-01-05T00:00:00 9");
    }

    void longTables() { check(); }

    void comments_data()
    {
        addColumns();
        const auto site = [](const char* series, const char* rows) {
            return QString("# A gauge\nagency_cd\tsite_no\tdatetime\ttz_cd\t%1\t%1_cd\n5s\t15s\t20d\t6s\t14n\t10s\n%2")
                .arg(series, rows);
        };
        const QString gauges =
            site("11_00060", "X\t01\t2026-01-05 09:00\tEST\t4\tP\nX\t01\t2026-01-05 09:15\tEST\tIce\tP\n") +
            site("22_00060", "X\t02\t2026-01-05 09:00\tCST\t5\tP\n");
        const char* const flows = "01 2026-01-05T14:00:00 4|02 2026-01-05T15:00:00 5";
        add("RDB", gauges, "", flows);
        add("RDB, by a pattern", gauges, "value=*00060*", flows);
        const QString level = "X\t03\t2026-01-05 09:00\tEST\t9\tP\n";
        for (const int rows : {1, 49, 120}) {
            const QString first = site("33_00065", qPrintable(level.repeated(rows)));
            add(qPrintable(QString("RDB, first %1 rows without it").arg(rows)), first + first + gauges, "value=*_00060",
                flows, ":4: under this site's header");
        }
        add("RDB, no site with it", gauges, "value=*_00010", "", "no column");
        add("RDB, a site without it",
            site("9_00060", "") + site("33_00065", "X\t03\t2026-01-05 09:00\tEST\t9\tP\n") + gauges, "value=*_00060",
            flows, "under this site's header");
        const QString cast =
            "* An instrument\n" + QString("* Serial = 7\n").repeated(60) +
            "# name 0 = p: Pressure [db]\n# name 1 = t: Temperature [ITS-90, deg C]\n# name 2 = s: Salt\n"
            "# name 3 = flag: 0\n# bad_flag = -9.990e-29\n*END*\n 1 5.5 30 0\n 2 -9.990e-29 30 0\n 3 4.5 30 0\n";
        add("names in comments", cast, "value=t", "f 0 5.5|f 1 4.5");
        add("names in comments, by number", cast, "no-header&value=2", "f 0 5.5|f 1 4.5");
        add("a fill value", "# n:_FillValue : 7\n# m:_FillValue : 8\ntime,n\n1,7\n2,8\n", "", "f 2 8");
        add("a code in prose", "Days that are missing have 99.9.\n\ntime,n\n1,99.9\n2,98\n", "", "f 2 98");
        add("another code in prose", "# Missing values are coded as -888\ntime,n\n1,-888\n2,98\n", "", "f 2 98");
        add("a list of codes", "# null value = -777, -888 or -5\ntime,n\n1,-888\n2,-777\n3,-5\n4,9\n", "", "f 4 9");
        add("a count of gaps", "# Missing values: 2\ntime,n\n1,2\n", "", "f 1 2");
    }

    void comments() { check(); }

    void zones_data()
    {
        addColumns();
        add("abbreviations", "time,tz,n\n2025-11-02 01:30,EDT,1\n2025-11-02 01:30,EST,2\n", "",
            "f 2025-11-02T05:30:00 1|f 2025-11-02T06:30:00 2");
        add("offsets", "time,utc_offset,n\n2026-01-05 12:00,5.5,1\n2026-01-05 12:00,3600,2\n2026-01-05 12:00,-0330,3\n",
            "", "f 2026-01-05T06:30:00 1|f 2026-01-05T11:00:00 2|f 2026-01-05T15:30:00 3");
        add("named by the user", "d,t,z,n\n2026-07-05,12:00,Europe/Berlin,1\n", "time=d,t,z",
            "f 2026-07-05T10:00:00 1");
        add("beside UTC", "time_utc,timezone,n\n2026-07-05 12:00,Europe/Berlin,1\n", "value=n",
            "f 2026-07-05T12:00:00 1");
        add("a torque", "time,Tz,n\n2026-07-05 12:00,0.13,1\n", "value=n", "f 2026-07-05T12:00:00 1");
        const QString central = "time,tz,n\n2026-01-05 12:00,CST,1\n";
        add("ambiguous", central, "", "", "several time zones");
        add("ambiguous, told", central, "timezone=Asia/Shanghai", "f 2026-01-05T04:00:00 1");
        add("settled by its neighbours", central + "2026-07-05 12:00,CDT,2\n", "",
            "f 2026-01-05T18:00:00 1|f 2026-07-05T17:00:00 2");
        add("after the time", "time,n\n2026-07-05 12:00 CEST,1\n", "", "f 2026-07-05T10:00:00 1");
        add("in the name", "Time (EDT),n\n2026-07-01 12:00,1\n", "", "f 2026-07-01T16:00:00 1");
        add("winter's name", "Time (EST),n\n2026-07-01 12:00,1\n", "", "", "--timezone");
        add("local, told", "Time (local),n\n2026-07-01 12:00,1\n", "timezone=US/Eastern", "f 2026-07-01T16:00:00 1");
        add("in a comment", "# Time zone: Europe/Berlin\ntime,n\n2026-07-01 12:00,1\n", "", "f 2026-07-01T10:00:00 1");
        add("minutes in a comment", "# UTC offset (mins): 60\ntime,n\n2026-07-01 12:00,1\n", "",
            "f 2026-07-01T11:00:00 1");
        add("among titles", "latitude,utc_offset_seconds,x\n52,3600,y\n\ntime,n\n2026-07-01T12:00,1\n", "",
            "f 2026-07-01T11:00:00 1");
        add("in JSON", R"({"time":"2026-07-01 12:00","tz":"EDT","value":1})", "", "f 2026-07-01T16:00:00 1");
        add("local days", "LOCAL_DATE,n\n2026-07-01,1\n", "", "f 2026-07-01T00:00:00 1");
    }

    void zones() { check(); }

    void numbers_data()
    {
        addColumns();
        add("days", "Date;n\n46023;1\n46023,041667;2\n46023,0833;3\n46023,500011574;4\n", "",
            "f 2026-01-01T00:00:00 1|f 2026-01-01T01:00:00 2|f 2026-01-01T02:00:00 3|f 2026-01-01T12:00:01 4");
        add("days and fractions", "Date,Time,n\n46023,0.25,1\n46023,9:30,2\n", "timezone=+01:00",
            "f 2026-01-01T05:00:00 1|f 2026-01-01T08:30:00 2");
        const QString unclear = "time,n\n46023,1\n46023.5,2\n";
        add("days or seconds", unclear, "", "", "--time-unit excel");
        add("one day, or second", "time,site,n\n46023,a,1\n46023,b,2\n", "", "", "--time-unit excel");
        add("told days", unclear, "time-unit=excel", "f 2026-01-01T00:00:00 1|f 2026-01-01T12:00:00 2");
        add("told seconds", unclear, "time-unit=s", "f 46023 1|f 46023.5 2");
        add("a year", "Year,n\n1999,1\n", "time=year", "f 1999-01-01T00:00:00 1");
        add("years", "Date,n\n1999,1\n2000,2\n", "", "f 1999-01-01T00:00:00 1|f 2000-01-01T00:00:00 2");
        add("months", "Date,n\n200012,1\n200101,2\n", "", "f 2000-12-01T00:00:00 1|f 2001-01-01T00:00:00 2");
        add("six digits", "Date,n\n250314,1\n", "", "", "--date-order");
        add("six digits that are no date", "datetime,n\n100000,1\n", "", "f 1970-01-02T03:46:40 1");
        add("twelve digits", "MESS_DATUM;n\n202503141000;1\n", "", "f 2025-03-14T10:00:00 1");
        add("six digits, told", "Date,n\n250314,1\n", "date-order=ymd", "f 2025-03-14T00:00:00 1");
        const QString gps = "Date,Time,n\n310325,101500,1\n10425,093000.25,2\n";
        add("six digits and a clock", gps, "", "", "--date-order");
        add("six digits and a clock, told", gps, "date-order=dmy",
            "f 2025-03-31T10:15:00 1|f 2025-04-01T09:30:00.250 2");
        add("a short year and a clock", "time,n\n250314101500,1\n", "", "", "--date-order ymd or --time-unit ms");
        add("a short year, told", "time,n\n2503141015,1\n", "date-order=ymd", "f 2025-03-14T10:15:00 1");
        add("no short year", "time,n\n2503141015,1\n", "time-unit=s", "f 2049-04-27T12:56:55 1");
        add("a fraction of a year", "date,n\n2024.5,1\n2025,2\n", "",
            "f 2024-07-02T00:00:00 1|f 2025-01-01T00:00:00 2");
        add("a fraction, or a month", "date,n\n2024.01,1\n", "", "", "may have a month");
        add("a year and its day", "date,n\n2024366,1\n", "", "f 2024-12-31T00:00:00 1");
        add("MATLAB's days", "date,n\n730486.25,1\n730501,2\n", "", "f 2000-01-01T06:00:00 1|f 2000-01-16T00:00:00 2");
        add("Julian dates", "date,n\n2451545,1\n", "", "f 2000-01-01T12:00:00 1");
        add("a column for the half of the day", "date,time,half,n\n2026-01-01,11:00,AM,1\n2026-01-01,1:00,PM,2\n",
            "value=n", "f 2026-01-01T11:00:00 1|f 2026-01-01T13:00:00 2");
        add("a shift beside a clock of 24 hours",
            "shift,date,time,n\nAM,2026-01-01,9:00,1\nAM,2026-01-01,10:00,2\nAM,2026-01-01,11:00,3\nPM,2026-01-01,13:"
            "00,4\n",
            "value=n&station=none&time=date,time,shift",
            "f 2026-01-01T09:00:00 1|f 2026-01-01T10:00:00 2|f 2026-01-01T11:00:00 3|f 2026-01-01T13:00:00 4");
        add("a shift that lasts past noon",
            "date,time,shift,n\n2026-01-01,11:30,AM,1\n2026-01-01,12:30,AM,2\n2026-01-01,13:30,AM,3\n", "value=n",
            "f 2026-01-01T11:30:00 1|f 2026-01-01T12:30:00 2|f 2026-01-01T13:30:00 3");
        add("the half of the day first", "half,date,time,n\nAM,2026-01-01,11:00,1\nPM,2026-01-01,1:00,2\n", "value=n",
            "f 2026-01-01T11:00:00 1|f 2026-01-01T13:00:00 2");
        add("seconds of the day", "time,n\n46020,1\n46080,2\n", "", "f 46020 1|f 46080 2");
        add("millis", "millis,n\n1500,1\n", "time=millis", "f 1.5 1");
        add("a change of unit", "time,n\n1767225599500,1\n1767225600250000,2\n", "",
            "f 2025-12-31T23:59:59.500 1|f 2026-01-01T00:00:00.250 2");

        const QString run = "time,n\n1,1\n2,2\n3,3\n4,4\n";
        add("a reset", run + "1,5\n2,6\n1,7\n", "", "f 1 1|f 2 2|f 3 3|f 4 4|f 5 5|f 6 6|f 7 7",
            "starts again at line 6");
        add("a reset of one station", "time,site,n\n1,a,1\n51,b,1\n2,a,2\n3,a,3\n52,b,2\n1,a,4\n53,b,3\n2,a,5\n", "",
            "a 1 1|a 2 2|a 3 3|a 4 4|a 5 5|b 51 1|b 52 2|b 53 3");
        add("a reset of a logger", "time,a,b\n1,1,1\n2,2,2\n3,3,3\n1,4,4\n2,5,5\n", "wide",
            "a 1 1|b 1 1|a 2 2|b 2 2|a 3 3|b 3 3|a 4 4|b 4 4|a 5 5|b 5 5");
        add("a reset after two rows", "time,n\n1,1\n2,2\n1,3\n2,4\n", "", "f 1 1|f 2 2|f 3 3|f 4 4", "starts again");
        add("two rows, and a quicker start", "time,n\n9,1\n19,2\n2,3\n12,4\n22,5\n32,6\n", "",
            "f 9 1|f 19 2|f 21 3|f 31 4|f 41 5|f 51 6");
        add("two rows, and uneven steps", "time,n\n1,1\n9,2\n1,3\n3,4\n4,5\n8,6\n10,7\n15,8\n16,9\n", "",
            "f 1 1|f 9 2|f 10 3|f 12 4|f 13 5|f 17 6|f 19 7|f 24 8|f 25 9");
        add("two rows before a wrap", "time,n\n98,1\n99,2\n0,3\n1,4\n2,5\n3,6\n", "",
            "f 98 1|f 99 2|f 100 3|f 101 4|f 102 5|f 103 6");
        add("an early second row", "time,n\n1,1\n5,5\n2,2\n3,3\n4,4\n6,6\n7,7\n8,8\n9,9\n", "",
            "f 1 1|f 2 2|f 3 3|f 4 4|f 5 5|f 6 6|f 7 7|f 8 8|f 9 9");
        add("in no order", "time,n\n1,1\n9,9\n2,2\n5,5\n3,3\n", "", "f 1 1|f 2 2|f 3 3|f 5 5|f 9 9");
        add("a late row", run + "0,5\n5,6\n", "", "f 0 5|f 1 1|f 2 2|f 3 3|f 4 4|f 5 6");
        add("a backlog", run + "1,1\n2,2\n", "", "f 1 1|f 1 1|f 2 2|f 2 2|f 3 3|f 4 4");
        add("parts in the wrong order", "time,n\n4,4\n5,5\n6,6\n1,1\n2,2\n3,3\n", "",
            "f 1 1|f 2 2|f 3 3|f 4 4|f 5 5|f 6 6");
        add("newest first", "time,n\n4,4\n3,3\n2,2\n1,1\n", "", "f 1 1|f 2 2|f 3 3|f 4 4");
        add("by station", "time,site,n\n1,a,1\n2,a,2\n3,a,3\n1,b,4\n2,b,5\n", "", "a 1 1|b 1 4|a 2 2|b 2 5|a 3 3");
    }

    void numbers() { check(); }

    void aStopInTheMiddleOfAFileStopsItsFolder()
    {
        const ScratchFolder folder;
        folder.write("a.csv", "time,value\n1,1\n");
        folder.write("b.csv", ("time,metric,value\n" + rowsOf("load", 100) + "5,heat,7\n").toUtf8());
        const Reading reading({folder.file("")}, {{"value"}, {}, {}});
        QVERIFY2(reading.updates.isEmpty() && reading.messages.contains("heat"), qPrintable(reading.messages));
    }
};

QTEST_GUILESS_MAIN(TableGuessesTest)
#include "table_guesses_test.moc"
