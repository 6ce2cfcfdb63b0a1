#include "engine/formats/wire/message_reader.h"
#include "tests/engine/formats/record_transcript.h"

#include <QRegularExpression>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Lines whose text is `line` of 0, 1 and so on.
std::string linesOf(int count, const std::function<std::string(int)>& line)
{
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += withQuotes(line(i)) + '\n';
    }
    return text;
}

std::string recordAt(int time, double latitude)
{
    return fmt::format("{{'time':{},'lat':{},'lon':9,'value':1}}", time, latitude);
}

std::string recordWithId(const std::string& id, int time)
{
    return fmt::format("{{'id':'{}','time':{},'value':1}}", id, time);
}

bool readsAll(const std::string& lines, std::string_view options = {})
{
    return readText(lines, options).count('@') == std::ranges::count(lines, '\n');
}

} // namespace

class JsonLayoutsTest : public QObject {
    Q_OBJECT

private slots:
    void keyed_data()
    {
        addRecordColumns();
        const auto add = addRecords;
        const char* const days = "f@86400 1|f@172800 2";
        add("records by date", "{'1970-01-02':{'rain':1,'sun':5},'1970-01-03':{'rain':2,'sun':6}}", "value=rain", days);
        add("values by date", "{'1970-01-02':1,'1970-01-03':2}", "", days);
        add("a column beside remarks", "{'about':{'by':'x'},'rain':{'1970-01-02':1,'1970-01-03':2}}", "", days);
        add("compact dates", "{'p':{'rain':{'19700102':1,'19700103':2},'sun':{'19700102':5}}}", "value=rain", days);
        add("columns by time", "{'x':{'1700000000000':1},'y':{'1700000001000':3,'1700000000000':null}}", "value=y",
            "f@1700000001 3|f@1700000000 nan");
        add("columns by row", "{'station':{'0':'a','1':'b'},'time':{'0':1,'1':2},'value':{'0':3,'1':4}}", "",
            "a@1 3|b@2 4");
        add("records by row", "{'0':{'time':1,'value':3},'1':{'time':1,'value':4}}", "", "f@1 3|f@1 4");
        add("some rows", "{'time':{'4':1,'9':2},'value':{'4':3,'9':4}}", "", "f@1 3|f@2 4");
        add("numbered stations", "{'44013':{'time':1,'value':3},'44017':{'time':1,'value':4}}", "", "error: --station");
        add("numbered fields and a zone",
            "{'Meta':{'1. Symbol':'AB','2. Time Zone':'America/New_York'},'Series (5min)':{"
            "'1970-01-02 00:05:00':{'1. open':'3','2. close':'4.50'},'1970-01-02 00:00:00':{'1. open':'1','2. "
            "close':'2'}}}",
            "value=close", "AB@104700 4.5|AB@104400 2");
        for (const char* const text :
             {"{'a':{'x':1,'y':2},'b':{'x':3,'y':4}}", "{'x':{'a':1,'b':3},'y':{'a':2,'b':4}}"}) {
            add(fmt::format("names in {}", text).c_str(), text, "value=y", "error: add the field to --station");
            add(fmt::format("stations in {}", text).c_str(), text, "value=y&station=key", "a 2|b 4");
            add(fmt::format("one key of {}", text).c_str(), text, "value=y&where=key=b", "f 4");
        }
        add("one column by name", "{'x':{'a':1,'b':3}}", "value=x&station=key", "a 1|b 3");
        add("channels at one time", "{'station':'a','time':1700000000,'value':{'0':1,'1':2}}", "",
            "error: --where 'key=0'");
        add("a path into one", "{'a':{'x':1,'y':2},'b':{'x':3,'y':4}}", "value=b.x", "f 3");
        add("variables of a station", "{'station':'a','m':{'air':{'value':1},'sea':{'value':2}}}", "",
            "error: --where 'key=air'");
        add("records that name their station", "{'p':{'station':'a','value':1},'q':{'station':'b','value':2}}", "",
            "a 1|b 2");
        add("parts of one record", "{\n'main':{'temp':1,'hum':2},'wind':{'speed':3}}", "value=temp", "f 1");
        const char* const split = "{'columns':['x'],'index':['a','b'],'data':[[1],[2]]}";
        add("an index of names", split, "value=x", "error: differ in 'index'");
        add("an index of stations", split, "value=x&station=index", "a 1|b 2");
        const char* const lists = "{'a':[{'time':1,'value':3}],'b':[{'time':1,'value':4}]}";
        add("lists by name", lists, "", "error: --station list");
        add("lists by station", lists, "station=list", "a@1 3|b@1 4");
        add("dates by station", "{'a':{'1970-01-02':{'x':1}},'b':{'1970-01-02':{'x':2}}}", "value=x&station=list",
            "a@86400 1|b@86400 2");
        add("a bad value", "{'1970-01-02':1,\n'1970-01-03':'x'}", "", "f@86400 1|!2");
    }
    void keyed() { checkRecords(Medium::File); }

    void times_data()
    {
        addRecordColumns();
        const auto add = addRecords;
        add(".NET", R"([{'At':'\/Date(1700000000500)\/','value':1},{'At':'/Date(1700000001000+0100)/','value':2}])", "",
            "f@1700000000.5 1|f@1700000001 2");
        add(".NET, before 1970 and bad",
            "[{'time':'/Date(-1000)/','value':1},{'time':'/Date(-62135596800000)/','value':2},{'time':'/Date(5x)/"
            "','value':3}]",
            "", "f@-1 1|!1|!1");
        const std::string chart =
            "{'type':'line','data':{'labels':['1970-01-02','1970-01-03'],'datasets':[{'label':'a','data':[1,2]}";
        add("a chart", chart + "]}}", "", "f@86400 1|f@172800 2");
        const std::string two = chart + ",{'label':'b','data':[3,4]}]}}";
        add("two series", two, "value=data", "error: --station");
        add("two series by name", two, "value=data&station=label", "a@86400 1|a@172800 2|b@86400 3|b@172800 4");
        add("one of two series", two, "value=data&where=label=b", "f@86400 3|f@172800 4");
        add("a series by its path", two, "value=data.datasets.0.data", "error: give --value 'data'");
        add("too few points", "{'labels':['1970-01-02','1970-01-03'],'datasets':[{'data':[1]}]}", "value=data",
            "error: differ in length");
        const char* const deep = "{'timestamps':['1970-01-02','1970-01-03'],'features':[{'air':{'data':[1,2]}}]}";
        add("a series far from its times", deep, "value=data", "f@86400 1|f@172800 2");
        add("such a series as a whole", deep, "value=air.data", "error: give --value 'data'");
        add("labels that are no times", "{'labels':['x','y'],'datasets':[{'data':[1,2]}]}", "value=data", "f 1,2");
    }
    void times() { checkRecords(Medium::File); }

    void senml_data()
    {
        addRecordColumns();
        const auto add = addRecords;
        add("bases", "[{'bn':'a','bt':1.7e9,'bv':1000.1,'t':-0.5,'v':-1000},{'v':0.2},{'bn':'b','bv':0,'t':2,'v':3}]",
            "", "a@1699999999.5 0.1|a@1700000000 1000.3|b@1700000002 3");
        add("bases alone", "[{'bn':'a','bt':1700000000},{'n':'x','t':1,'v':2}]", "", "a@1700000001 2");
        add("each pack has its own", "[{'bn':'a','bt':1700000000,'bv':5,'v':1}]\n[{'bn':'b','t':1700000009,'v':2}]\n",
            "", "a@1700000000 6|b@1700000009 2");
        add("under a key", "{'e':[{'bt':1700000000,'v':1},{'t':1,'v':2}]}", "value=v", "f@1700000000 1|f@1700000001 2");
        add("bases beside the list", "{'bn':'a','bt':1700000000,'e':[{'n':'x','t':1,'v':2}]}", "value=v",
            "a@1700000001 2");
        const char* const names = "[{'bn':'a:','n':'air','v':1},{'n':'sea','v':2},{'bn':'b:','n':'air','v':3}]";
        add("two names", names, "", "error: --where 'n=air'");
        add("one of them", names, "where=n=air", "a: 1|b: 3");
        add("quantities under one name", "[{'bn':'a','bu':'%RH','v':20},{'u':'lon','v':24.3}]", "",
            "error: --where 'u=%RH'");
        add("sums", "[{'bn':'a','bs':10,'s':1},{'s':2}]", "", "a 11|a 12");
        add("bad fields", "[{'bn':'a','bt':1700000000,'v':1},{'t':'x','v':2},{'bv':'y','v':3},{'vb':true}]", "",
            "a@1700000000 1|!1|!1|!1");
        add("other records with such names", "[{'time':1,'sym':'x','bt':7,'bv':9,'v':2}]", "value=v", "f@1 2");
    }
    void senml() { checkRecords(Medium::File); }

    void senmlHasABaseUnit()
    {
        RecordTranscript rows;
        MessageReader("f", {}, rows)
            .read(withQuotes("[{'bt':1700000000,'bu':'m','v':1},{'u':'km','v':2},{'v':3}]"), "sender");
        QCOMPARE(rows.units.join(' '), "m km m");
    }

    void liveSenmlCountsBackFromNow()
    {
        RecordTranscript rows;
        const auto before = std::chrono::system_clock::now().time_since_epoch();
        MessageReader("f", {}, rows).read(withQuotes("[{'bn':'a','t':-600,'v':1},{'v':2}]"), "sender");
        const QStringList parts = rows.text().split(QRegularExpression("[@ ]"));
        QCOMPARE(parts.size(), 5);
        QVERIFY(parts[3].toDouble() > std::chrono::duration<double>(before).count() - 1);
        QCOMPARE(qRound(parts[3].toDouble() - parts[1].toDouble()), 600);
    }

    void placesAtOneTimeAreNotPooled()
    {
        const std::string inTurn = linesOf(6, [](int i) { return recordAt(i / 2, 50 + i % 2); });
        const std::string inBlocks = linesOf(400, [](int i) { return recordAt(i % 200, i < 200 ? 50 : 51); });
        const std::string close = linesOf(6, [](int i) { return recordAt(i / 2, 50 + 0.0001 * (i % 2)); });
        for (const std::string& text : {inTurn, inBlocks, close}) {
            QVERIFY(readText(text, "").contains("--station \"lat,lon\""));
            QVERIFY(readsAll(text, "station=lat,lon") && readsAll(text, "station=none"));
        }
        QCOMPARE(readText(inTurn, "", Medium::Link), "f@0 1|!2|f@1 1|!4|f@2 1|!6");
    }

    void aStationMayMove()
    {
        QVERIFY(readsAll(linesOf(40, [](int i) { return recordAt(i, 50 + i % 7); })));
        QVERIFY(readsAll(linesOf(40, [](int i) { return recordAt(i / 5, 50 + 0.00005 * i); })));
        QVERIFY(readsAll(linesOf(40, [](int i) { return recordAt(i == 20 ? 19 : i, i); })));
    }

    void eachSenderMayHaveAPlace()
    {
        RecordTranscript rows;
        MessageReader reader("f", {}, rows);
        reader.read(withQuotes(recordAt(1, 50)), "first");
        reader.read(withQuotes(recordAt(1, 51)), "second");
        QCOMPARE(rows.text(), "f@1 1|f@1 1");
    }

    void idsThatNeverComeAgainAreNoStations()
    {
        const auto idOf = [](int i) { return fmt::format("e{:x}", i * 7919 % 1009); };
        const std::string events = linesOf(30, [&](int i) { return recordWithId(idOf(i), i); });
        QVERIFY(readsAll(events));
        QVERIFY(readText(events, "", Medium::Pipe).contains("--station none"));
        for (const std::string& text :
             {linesOf(3, [&](int i) { return recordWithId(idOf(i), i); }),
              linesOf(30, [&](int i) { return recordWithId(idOf(i), i / 10); }),
              linesOf(30, [&](int i) { return recordWithId(idOf(i), i * 7 % 30); }),
              linesOf(30, [&](int i) { return recordWithId(idOf(i % 25), i); }),
              linesOf(30, [&](int i) { return recordWithId(idOf(i / 2), i); }),
              linesOf(20, [](int i) { return recordWithId(std::string(3, static_cast<char>('G' + i)), i); })}) {
            QVERIFY(readText(text, "").contains("differ in \"id\""));
            QVERIFY(readsAll(text, "station=id"));
        }
    }

    void namesOfThings_data()
    {
        addRecordColumns();
        const auto add = addRecords;
        add("turbines", "{'turbine':'a','value':1}\n{'turbine':'b','value':2}\n", "", "error: differ in 'turbine'");
        add("pollutants", "{'pollutant':'no2','value':1}\n{'pollutant':'o3','value':2}\n", "",
            "error: --where 'pollutant=no2'");
        add("readings of things", "{'gpu':45,'probe':2.5,'value':1}\n{'gpu':50,'probe':2.6,'value':2}\n", "",
            "f 1|f 2");
        add("numbered things",
            linesOf(4, [](int i) { return fmt::format("{{'time':{},'gpu':{},'value':1}}", i / 2, i % 2); }), "",
            "error: differ in 'gpu'");
    }
    void namesOfThings() { checkRecords(Medium::File); }
};

QTEST_APPLESS_MAIN(JsonLayoutsTest)
#include "json_layouts_test.moc"
