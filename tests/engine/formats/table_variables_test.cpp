#include "engine/formats/wire/message_reader.h"
#include "tests/engine/formats/series_transcript.h"

#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

void add(const char* name, const char* text, const char* options, const char* expected)
{
    addRecords(name, text, options, expected);
}

void check(Medium medium, std::size_t pieceBytes)
{
    QFETCH(const QByteArray, text);
    QFETCH(const QByteArray, options);
    QFETCH(const QString, expected);
    SeriesTranscript rows;
    rows.read(text.toStdString(), options.toStdString(), medium, pieceBytes);
    if (!expected.startsWith("error: ") || !rows.text().startsWith("error: ") ||
        !rows.text().contains(expected.mid(7))) {
        QCOMPARE(rows.text(), expected);
    }
}

void addTablesOfAnyMedium()
{
    addRecordColumns();
    add("in the order named", "time,station,t,p\n1,a,2,3\n", "variables=P,t", "a:P@1 3|a:t@1 2");
    add("only readings", "index,time,station,lat,lon,t (°C),t_qc,boat_id,sky,p,p_unit\n1,1,a,3,4,2,1,7,fog,5,hPa\n",
        "variables=all", "a:t@1 2 (3 4)|a:p@1 5 (3 4)");
    add("a pattern", "time,station,t1,p,t2\n1,a,2,3,4\n", "variables=t*", "a:t1@1 2|a:t2@1 4");
    add("a range", "time,station,t1,p,t2\n1,a,2,3,4\n", "variables=4-5", "a:p@1 3|a:t2@1 4");
    add("one name in two units", "time,station,t (°C),t (°F)\n1,a,0,32\n", "variables=all",
        "a:t (°C)@1 0|a:t (°F)@1 32");
    add("one name twice", "time,station,t,t\n1,a,0,3\n", "variables=all", "a:t@1 0|a:t (column 4)@1 3");
    add("a bad cell", "time,station,t,p\n1,a,2,3\n2,a,x,4\n", "variables=t,p", "a:t@1 2|a:p@1 3|a:p@2 4|!3");
    add("a bad time", "time,station,t,p\n1,a,2,3\nx,a,1,4\n", "variables=t,p", "a:t@1 2|a:p@1 3|!3");
    add("groups", "time,station,sea,t\n1,a,north,2\n1,b,,3\n", "group=sea", "a[north]@1 2|b[]@1 3");
    add("numbered groups", "time,station,sea,t\n1,a,7,2\n", "group=sea&variables=all", "a:t[7]@1 2");
    add("where", "time,station,z,t,p\n1,a,5,2,3\n1,a,6,4,5\n", "variables=all&where=z=6", "a:t@1 4|a:p@1 5");
    add("a second header", "time,station,t,p\n1,a,2,3\nstation,time,w,t\nb,2,4,5\n", "variables=all",
        "a:t@1 2|a:p@1 3|b:w@2 4|b:t@2 5");
    add("a second header with a name twice", "time,station,t\n1,a,2\ntime,station,t,t\n2,a,3,4\n", "variables=all",
        "a:t@1 2|a:t@2 3|a:t (column 4)@2 4");
    add("a variable that comes back", "time,station,t,p\n1,a,2,3\ntime,station,t\n2,a,4\ntime,station,p,t\n3,a,5,6\n",
        "variables=t,p", "a:t@1 2|a:p@1 3|a:t@2 4|a:t@3 6|a:p@3 5");
    const char* const tall = "time,station,variable,value\n1,a,t,2\n1,a,sky,fog\n1,a,p,3\n2,a,T,4\n";
    add("long", tall, "variables=all", "a:t@1 2|a:p@1 3|a:t@2 4");
    add("long and named", tall, "variables=P", "a:P@1 3");
    add("long with a pattern", tall, "variables=p*", "a:p@1 3");
    add("long with codes", "time,site,parameter_cd,value\n1,a,00060,2\n1,a,00004,3\n", "variables=00004,00060",
        "a:00060@1 2|a:00004@1 3");
    add("long with a second header", "time,station,variable,value\n1,a,t,2\nvariable,value,time,station\np,3,2,b\n",
        "variables=all", "a:t@1 2|b:p@2 3");
    add("long and wide", "time,variable,a,b\n1,t,2,3\n1,p,4,5\n", "variables=all&wide",
        "a:t@1 2|b:t@1 3|a:p@1 4|b:p@1 5");
    add("InfluxDB", ",result,table,_time,_value,_field,_measurement,host\n,_result,0,1,2,t,m,a\n,_result,1,1,3,p,m,a\n",
        "variables=all", "a:t@1 2|a:p@1 3");
    add("InfluxDB with fields as columns", ",result,table,_time,_measurement,host,t\n,_result,0,1,m,a,2\n",
        "variables=all", "a:t@1 2");
    add("NDBC", "#STN LAT LON YYYY MM DD hh mm WSPD WTMP\nb1 3 4 1970 01 01 00 01 MM 5\nb2 3 4 1970 01 01 00 01 x 6\n",
        "variables=all", "b1:WSPD@60 nan (3 4)|b1:WTMP@60 5 (3 4)|b2:WTMP@60 6 (3 4)|!3");
    add("NDBC's currents", "#YY MM DD hh mm DEP01 DIR01 SPD01 DEP02 DIR02 SPD02\n1970 01 01 00 01 1 2 3 4 5 6\n",
        "variables=all", "f:DEP@60 1,4|f:DIR@60 2,5|f:SPD@60 3,6");
    add("NDBC's spectra",
        "#YY MM DD hh mm Sep_Freq < spec_1 (freq_1) spec_2 (freq_2) ... >\n1970 01 01 00 01 0.5 1 (0.1) 2 (0.2)\n",
        "variables=all", "f:Sep_Freq@60 0.5|f:spec@60 1,2");
}

std::string tableOfWidth(std::size_t variables)
{
    std::string header = "time,station";
    std::string row = "1,a";
    for (std::size_t i = 0; i < variables; ++i) {
        header += fmt::format(",v{}", i);
        row += ",1";
    }
    return header + '\n' + row + '\n';
}

} // namespace

class TableVariablesTest : public QObject {
    Q_OBJECT

private slots:
    void files_data()
    {
        addTablesOfAnyMedium();
        add("a row of units", "time,station,t,p\nUTC,,degC,hPa\n1,a,2,3\n", "variables=all", "a:t@1 2|a:p@1 3");
        add("a total", "station,t,p\na,2,3\nb,1,1\nTotal,3,4\n", "variables=all", "a:t 2|a:p 3|b:t 1|b:p 1|!4");
        add("no header", "1970-01-01 00:00:01,a,2,3\n1970-01-01 00:00:02,b,4,5\n", "variables=all",
            "a:3@1 2|a:4@1 3|b:3@2 4|b:4@2 5");
        add("row numbers without a header", "7,1970-01-01 00:00:01,2\n8,1970-01-01 00:00:02,5\n", "variables=all",
            "f:3@1 2|f:3@2 5");
        add("a second clock", "time,station,Seconds,lap seconds\n1,a,1700000000,2\n", "variables=all",
            "a:lap seconds@1 2");
        add("a code for one column", "# t:missing_value = 7\ntime,station,t,p\n1,a,7,7\n", "variables=all",
            "a:t@1 nan|a:p@1 7");
        add("RDB",
            "agency_cd\tsite_no\tdatetime\t11_00060\t11_00060_cd\n5s\t15s\t20d\t14n\t10s\nUSGS\t01\t1970-01-02\t2\tP\n"
            "agency_cd\tsite_no\tdatetime\t23_00065\t23_00065_cd\t22_00060\t22_00060_"
            "cd\n5s\t15s\t20d\t14n\t10s\t14n\t10s\n"
            "USGS\t02\t1970-01-02\t3\tP\t4\tP\n",
            "variables=all", "01:00060@86400 2|02:00065@86400 3|02:00060@86400 4");
        add("bare lines", "a,1,2\n", "no-header&variables=all", "a:value 1,2");
        add("bare lines have no other", "a,1,2\n", "no-header&variables=t", "error: no variable 't'; lines like");
        add("unknown", "time,station,t,p\n1,a,2,3\n", "variables=w",
            "error: no variable 'w'; it has time, station, t, p");
        add("unknown in a long table", "time,station,variable,value\n1,a,t,2\n1,a,p,3\n", "variables=w",
            "error: no variable 'w'; it has t, p");
        add("unknown to NDBC", "#YY MM DD hh mm WSPD\n1970 01 01 00 01 2\n", "variables=w",
            "error: no variable 'w'; it has WSPD");
        add("no readings", "time,station,sky\n1,a,fog\n", "variables=all", "error: it has no column of readings");
        add("no group", "time,station,t\n1,a,2\n", "group=sea", "error: no column 'sea'");
        add("wide", "time,a,b\n1,2,3\n", "variables=all&wide", "error: --variables needs a column that names");
        add("wide with groups", "time,sea,a,b\n1,x,2,3\n", "group=sea&wide", "error: --group does not apply");
        add("hidden stations", "time,device,t,p\n1,a,2,3\n1,b,4,5\n", "variables=all", "error: give --station device");
        add("one name in two groups", "time,station,sea,t\n1,a,x,2\n1,a,y,3\n2,a,x,2\n2,a,y,3\n3,a,x,2\n3,a,y,3\n",
            "group=sea", "error: give --station station,sea");
    }
    void files() { check(Medium::File, 1 << 17); }

    void links_data()
    {
        addTablesOfAnyMedium();
        add("a column that starts later", "time,station,t,p\n1,a,,3\n2,a,NA,4\n3,a,5,6\n", "variables=all",
            "a:p@1 3|a:p@2 4|a:t@3 5|a:p@3 6");
        add("a sender that lacks one", "time,station,t\n1,a,2\n", "variables=t,p", "a:t@1 2");
    }
    void links() { check(Medium::Link, 1); }

    void aPipeMustHaveAllThatAreNamed()
    {
        for (const char* const text : {"time,station,t\n1,a,2\n", "time,station,variable,value\n1,a,t,2\n"}) {
            SeriesTranscript rows;
            rows.read(text, "variables=t,p", Medium::Pipe);
            QVERIFY2(rows.text().contains(R"(no variable "p")"), qPrintable(rows.text()));
        }
    }

    void theLayoutHasNamesAndUnits()
    {
        SeriesTranscript rows;
        rows.read("time,station,Air temp (°C),wind_mph,n,late\n1,a,2,3,4,\n", "variables=all");
        QCOMPARE(rows.variables, "Air temp=°C,wind=mph,n=");
    }

    void variablesHaveALimit()
    {
        SeriesTranscript most;
        most.read(tableOfWidth(maxVariables), "variables=all");
        QCOMPARE(most.all.size(), maxVariables);
        SeriesTranscript more;
        more.read(tableOfWidth(maxVariables + 1), "variables=all");
        QVERIFY2(more.text().contains("257 variables, and the limit is 256"), qPrintable(more.text()));

        std::string tall = "time,station,variable,value\n";
        for (std::size_t i = 0; i <= maxVariables; ++i) {
            tall += fmt::format("1,a,v{},1\n", i);
        }
        SeriesTranscript file;
        file.read(tall, "variables=all");
        QVERIFY(file.text().startsWith(R"(error: "v256" is one variable more)"));
        SeriesTranscript link;
        link.read(tall + "2,a,v0,2\n", "variables=all", Medium::Link);
        QVERIFY(link.text().endsWith("|!258|a:v0@2 2"));
    }

    /// Each header leaves some readers without their columns, and a source of messages reads on after an error.
    void headersInAnyOrderGiveNoReadingToAnotherVariable()
    {
        const std::vector<std::string> tables = {"time,station,t,p\n1,a,11,22\n",
                                                 "p,station,time\n22,a,1\n",
                                                 "time,t\n1,11\n",
                                                 "time,station,sky,w,p,t\n1,a,fog,,22,11\n2,a,fog,33,22,11\n",
                                                 "time,station,variable,value\n1,a,t,11\n1,a,w,33\n",
                                                 "value,variable,station,time\n22,p,a,1\n"};
        const QRegularExpression isRight(R"(:(t\S* 11|p\S* 22|w\S* 33)$)");
        std::mt19937 random(1);
        qsizetype updates = 0;
        for (int round = 0; round < 300; ++round) {
            const char* const options =
                std::array{"variables=all", "variables=w,p,t", "variables=t,p&where=station=a"}.at(round % 3);
            SeriesTranscript ofMessages;
            MessageReader messages("f", choiceOf(options), ofMessages);
            std::string text;
            for (int part = 0; part < 4; ++part) {
                const std::string& table = tables[random() % tables.size()];
                text += table;
                messages.read(table, "sender");
            }
            SeriesTranscript ofFile;
            ofFile.read(text, options);
            SeriesTranscript ofLink;
            ofLink.read(text, options, Medium::Link, 1);
            for (const QString& update : ofFile.updates + ofLink.updates + ofMessages.updates) {
                QVERIFY2(update.contains(isRight), qPrintable(update + " from " + options + '\n' + text.c_str()));
                ++updates;
            }
        }
        QVERIFY(updates > 2000);
    }

    void eachVariableHasItsOwnCodes()
    {
        SeriesTranscript rows;
        rows.read("time,station,t,z\n1,a,1,-990\n2,a,2,-995\n3,a,-999,-999\n", "variables=all", Medium::Link);
        QVERIFY2(rows.text().endsWith("a:t@3 nan|a:z@3 -999"), qPrintable(rows.text()));
    }
};

QTEST_GUILESS_MAIN(TableVariablesTest)
#include "table_variables_test.moc"
