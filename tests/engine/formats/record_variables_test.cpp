// --variables and --group in JSON, line protocol and labelled lines.

#include "engine/formats/wire/message_reader.h"
#include "tests/engine/formats/series_transcript.h"

#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

constexpr std::array<const char*, 4> names = {"temp", "hum", "wind", "rain"};
constexpr int reportCount = 120;
/// The last variable first comes after the lines that a format is found from.
constexpr int firstWithRain = 70;

struct Report {
    std::string station;
    std::string region;
    int time = 0;
    std::vector<std::pair<std::string, std::string>> cells;
};

/// `bad` is a cell that is no number.
std::vector<Report> randomReports(const char* bad)
{
    std::mt19937 random(20); // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
    std::vector<Report> reports;
    for (int i = 0; i < reportCount; ++i) {
        Report report{fmt::format("b{}", random() % 5), fmt::format("r{}", random() % 3), 1'700'000'000 + i, {}};
        for (std::size_t name = 0; name < (i < firstWithRain ? names.size() - 1 : names.size()); ++name) {
            if (i == 0 || name == 1 || random() % 4 != 0) {
                const bool isBad = i > 0 && random() % 15 == 0;
                report.cells.emplace_back(names[name],
                                          isBad ? bad : fmt::format("{}.{}", random() % 90, random() % 10));
            }
        }
        reports.push_back(std::move(report));
    }
    return reports;
}

/// `whole` has {0} the station, {1} the region, {2} the time and {3} the cells. In `cell`, {3} and {4} are the name and
/// the value.
std::string written(const char* whole, const char* cell, const char* between, const char* bad = "'x'")
{
    std::string text;
    for (const Report& report : randomReports(bad)) {
        std::string cells;
        for (const auto& [name, value] : report.cells) {
            cells += (cells.empty() ? "" : between) +
                     fmt::format(fmt::runtime(cell), report.station, report.region, report.time, name, value);
        }
        text += fmt::format(fmt::runtime(whole), report.station, report.region, report.time, cells);
    }
    return withQuotes(text);
}

SeriesTranscript readAs(Medium medium, const std::string& text, const std::string& options)
{
    SeriesTranscript rows;
    if (medium != Medium::Messages) {
        rows.read(text, options, medium);
        return rows;
    }
    MessageReader reader("f", choiceOf(options), rows);
    for (const std::string& line : splitList(text, '\n')) {
        reader.read(line, "sender");
    }
    return rows;
}

std::string manyFields(int count)
{
    std::string line = R"({"station":"a")";
    for (int i = 0; i < count; ++i) {
        line += fmt::format(R"(,"f{}":1)", i);
    }
    return line + "}\n";
}

} // namespace

class RecordVariablesTest : public QObject {
    Q_OBJECT

private slots:
    void eachVariableIsAsAlone_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("prefix");
        QTest::addColumn<QString>("alone");
        const auto add = [](const char* name, const std::string& text, const char* prefix = "",
                            const char* alone = "value=%1") {
            QTest::newRow(name) << QByteArray::fromStdString(text) << prefix << alone;
        };
        const auto inList = [](std::string records) { return records.replace(records.size() - 1, 1, "]"); };
        add("JSON lines", written("{{'station':'{0}','region':'{1}','time':{2},{3}}}\n", "'{3}':{4}", ","));
        add("vectors", written("{{'station':'{0}','region':'{1}','time':{2},{3}}}\n", "'{3}':[1,{4}]", ","));
        add("nested", written("{{'station':'{0}','region':'{1}','time':{2},'data':{{{3}}}}}\n", "'{3}':{4}", ","),
            "data.");
        add("a document", "{\"rows\":[" +
                              inList(written("{{'station':'{0}','region':'{1}','time':{2},{3}}},", "'{3}':{4}", ",")) +
                              "}\n");
        add("long",
            written("{3}\n", "{{'station':'{0}','region':'{1}','time':{2},'parameter':'{3}','value':{4}}}", "\n"), "",
            "value=value&where=parameter=%1");
        add("InfluxDB's long",
            written("{3}\n",
                    "{{'_measurement':'m','site':'{0}','region':'{1}','_time':{2},'_field':'{3}','_value':{4}}}", "\n"),
            "", "value=_value&where=_field=%1");
        add("SenML",
            written("[{{'bn':'{0}','bt':{2},'n':'ok','vb':true}},{3}]\n", "{{'n':'{3}','v':{4},'u':'m'}}", ","), "",
            "where=n=%1");
        add("line protocol", written("weather,region={1},site={0} {3} {2}\n", "{3}={4}", ","));
        add("measurements", written("{3}\n", "{3},region={1},site={0} value={4} {2}", "\n"), "",
            "value=value&where=measurement=%1");
        add("labels", written("station:{0} region:{1} {3}\n", "{3}:{4}", " ", "err"));
    }

    void eachVariableIsAsAlone()
    {
        QFETCH(const QByteArray, text);
        QFETCH(const QString, prefix);
        QFETCH(const QString, alone);
        const std::string group = text.contains("region") ? "&group=region" : "";
        const std::string two = QString("variables=%1rain,%1temp").arg(prefix).toStdString();
        for (const Medium medium : {Medium::File, Medium::Pipe, Medium::Link, Medium::Messages}) {
            const SeriesTranscript all = readAs(medium, text.toStdString(), "variables=all" + group);
            const SeriesTranscript named = readAs(medium, text.toStdString(), two + group);
            qsizetype count = 0;
            for (const QString name : names) {
                const QString path = prefix + name;
                const QStringList expected =
                    readAs(Medium::File, text.toStdString(), alone.arg(path).toStdString() + group).updates;
                QVERIFY(expected.size() > 20);
                QCOMPARE(onlyOf(path, all.updates), expected);
                QCOMPARE(onlyOf(path, named.updates), name == "rain" || name == "temp" ? expected : QStringList());
                count += expected.size();
            }
            QCOMPARE(all.updates.size(), count);
        }
    }

    void rows_data()
    {
        addRecordColumns();
        addRecords("in the order and the spelling named", "{'station':'a','temp':1,'hum':2}", "variables=HUM,temp",
                   "a:HUM 2|a:temp 1");
        addRecords("all leaves out what describes the readings",
                   "{'station':'a','time':5,'id':7,'lat':1.5,'lon':2,'zone':3,'ok':true,'note':'5th','fw':'1.2.3',"
                   "'temp':'4.5','temp_unit':'C','qc_flag':1,'tags':[],'cells':[{'n':1}]}",
                   "variables=all&group=zone", "a:temp[3]@5 4.5 (1.5 2)");
        addRecords("a name loses its unit", "{'station':'a','temperature_F':50}", "variables=all", "a:temperature 50");
        addRecords("but no suffix that may be a label", "{'station':'a','probe_a':1}", "variables=all", "a:probe_a 1");
        addRecords("unless that tells two apart", "{'station':'a','wind (m/s)':1,'wind (km/h)':2}", "variables=all",
                   "a:wind (m/s) 1|a:wind (km/h) 2");
        addRecords("a bad field costs only itself", "{'station':'a','x':'oops','y':2}", "variables=x,y", "a:y 2|!1");
        addRecords("a bad time is one bad row",
                   "{'station':'a','time':1,'x':1,'y':2}\n{'station':'a','time':'?','x':1,'y':2}", "variables=all",
                   "a:x@1 1|a:y@1 2|!2");
        addRecords("gaps come first", "{'station':'a','x':null,'y':'N/A'}\n{'station':'a','x':1,'y':'2'}",
                   "variables=all", "a:x nan|a:y nan|a:x 1|a:y 2");
        addRecords("a code among text", "{'station':'a','x':1,'code':'A1'}\n{'station':'a','x':2,'code':'17'}",
                   "variables=all", "a:x 1|a:x 2");
        addRecords("a pattern", "{'station':'a','t1':1,'x':0,'t2':2}", "variables=t*,x", "a:t1 1|a:t2 2|a:x 0");
        addRecords("a path into arrays", "{'station':'a','bids':[[1,2],[3,4]]}", "variables=bids.*.0",
                   "a:bids.*.0 1,3");
        addRecords("parallel arrays", "{'hourly':{'time':[1700000000,1700000001],'rain':[1,2],'sun':[3,4]}}",
                   "variables=hourly.sun,rain",
                   "f:hourly.sun@1700000000 3|f:rain@1700000000 1|f:hourly.sun@1700000001 4|f:rain@1700000001 2");
        addRecords("a code for a name", "{'station':'a','parameter':'00060','value':1}", "variables=00060",
                   "a:00060 1");
        addRecords("any field may have the names given",
                   "{'station':'a','kind':'x','value':1}\n{'station':'a','kind':'y','value':2}", "variables=y",
                   "a:y 2");
        addRecords("a filter", "{'station':'a','k':'p','x':1}\n{'station':'a','k':'q','y':2}",
                   "variables=all&where=k=q", "a:y 2");
        addRecords("a value among fields", "m,site=a value=1,x=2,ok=true 5", "variables=all", "a:value@5 1|a:x@5 2");
        addRecords("a group alone", "{'station':'a','g':'n','x':1}\n{'station':'b','x':2}", "group=g", "a[n] 1|b[] 2");
        addRecords("a group around the list", "{'g':'n','data':[{'station':'a','x':1}]}", "variables=all&group=g",
                   "a:x[n] 1");
        addRecords("a group of labels", "g:n a:1 b:2\n", "wide&group=g", "a[n] 1|b[n] 2");

        addRecords("an unknown field", "{'station':'a','x':1}", "variables=y",
                   "error: no variable 'y'; it has station, x");
        addRecords("an unknown name", "{'station':'a','variable':'x','value':1}", "variables=y",
                   "error: no variable 'y'; it has x");
        addRecords("an unknown label", "x:1,z:2\n", "variables=y", "error: no variable 'y'");
        addRecords("an unknown group", "{'station':'a','x':1}", "variables=all&group=g", "error: no column 'g'");
        addRecords("an unknown group alone", "{'station':'a','x':1}", "group=g", "error: no column 'g'");
        addRecords("no readings", "{'station':'a','x':'b'}", "variables=all", "error: no field holds readings");
        addRecords("one field of two measurements", "m,site=a x=1 5\nn,site=a x=2 6", "variables=all",
                   "error: differ in 'measurement'");
        addRecords("long records unasked",
                   "{'station':'a','variable':'x','value':1}\n{'station':'a','variable':'y','value':1}", "",
                   "error: read each with --variables");
        addRecords("too many", manyFields(257), "variables=all",
                   "error: 'f256' is one variable more than the limit of 256");
    }

    void rows()
    {
        QFETCH(const QByteArray, text);
        QFETCH(const QByteArray, options);
        QFETCH(const QString, expected);
        SeriesTranscript rows;
        rows.read(text.toStdString(), options.toStdString());
        if (!expected.startsWith("error: ") || !rows.text().startsWith("error: ") ||
            !rows.text().contains(expected.mid(7))) {
            QCOMPARE(rows.text(), expected);
        }
    }

    void theLayoutListsWhatHasBeenMet()
    {
        const std::string lines = withQuotes("{'station':'a','variable':'dir','unit':'degT','value':1}\n"
                                             "{'station':'a','variable':'temp','unit':'degC','value':2}\n");
        QCOMPARE(readAs(Medium::Link, lines, "variables=temp,rain,dir").variables, "temp=°C,dir=degT");
        QCOMPARE(readAs(Medium::Link, "Temp = 21.5 *C  n = 4\n", "variables=all").variables, "Temp=°C,n=");
    }

    void aPipeMustHaveEveryVariable()
    {
        const std::string line = withQuotes("{'station':'a','x':1}\n");
        QCOMPARE(readAs(Medium::Pipe, line, "variables=x,y,z*").text(),
                 withQuotes("error: no variable 'y', 'z*'; it has station, x").c_str());
        QCOMPARE(readAs(Medium::File, line, "variables=x,y").text(), "a:x 1"); // Another file may have it.
    }

    void aLinkGoesOnPastTheLimit()
    {
        const SeriesTranscript rows = readAs(Medium::Link, manyFields(257), "variables=all");
        QCOMPARE(rows.updates.size(), 256);
        QVERIFY(rows.lastCause.contains("\"f256\" is one variable more"));
    }

    void messagesKeepMeasurementsApartByVariable()
    {
        QCOMPARE(readAs(Medium::Messages, "m,site=a x=1 5\nn,site=a y=2 6\nn,site=a x=3,y=4 7", "variables=all").text(),
                 "a:x@5 1|a:y@6 2|a:y@7 4|!1");
    }

    void aTopicNamesWhatItsMessageDoesNot()
    {
        const auto read = [](const char* options) {
            SeriesTranscript rows;
            MessageReader reader("f", choiceOf(options), rows);
            for (const auto& [level, message] :
                 std::initializer_list<std::pair<const char*, const char*>>{{"WVHT", "1"},
                                                                            {"WSPD", "{'value':2}"},
                                                                            {"data", "{'PRES':3}"},
                                                                            {"WVHT", "{'station':'b','values':[4]}"}}) {
                reader.setTopic({"44013", level});
                reader.read(withQuotes(message), level);
            }
            return rows.text() + "; " + variablesText(reader.layout());
        };
        QCOMPARE(read("variables=all"), "44013:WVHT 1|44013:WSPD 2|f:PRES 3|b:WVHT 4; PRES=");
        QCOMPARE(read("variables=wvht,PRES"), "44013:wvht 1|f:PRES 3|b:wvht 4; PRES=");
    }
};

QTEST_APPLESS_MAIN(RecordVariablesTest)
#include "record_variables_test.moc"
