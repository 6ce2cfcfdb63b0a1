#include "engine/formats/text/line_splitter.h"
#include "engine/formats/wire/message_reader.h"
#include "tests/engine/formats/record_transcript.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

void addDocuments()
{
    addRecordColumns();
    const auto add = addRecords;
    const char* const both = "a@1 1.5|b@2 -2";
    const std::string a = "{'station':'a','time':1,'value':1.5}";
    const std::string b = "{'station':'b','time':2,'value':-2}";
    add("array", '[' + a + ',' + b + ']', "", both);
    add("a record a line", "[\r\n  " + a + ",\r\n  " + b + "\r\n]\r\n", "", both);
    add("pretty objects", "{\n 'station':'a',\n 'time':1,\n 'value':1.5\n}\n{\n'station':'b','time':2,'value':-2}", "",
        both);
    add("objects on one line", a + b, "", both);
    add("a comment first", "// saved\n[" + a + ',' + b + "]\n", "", "!1|a@1 1.5|b@2 -2");
    add("two arrays", '[' + a + "]\n[" + b + "]\n", "", both);
    add("under a key", "{'ok':true,'r':{'items':[" + a + ',' + b + "]},'links':[{'href':'x'}]}", "", both);
    add("under a key, a record a line", "{'value':[\n" + a + ",\n" + b + "\n]}", "", both);
    add("pages", "{'data':[" + a + "]}\n{'data':[]}\n{'data':[" + b + "]}\n", "", both);
    add("trailing commas", "{'data':[{'station':'a','time':1,'value':1.5,}," + b + ",\n],}", "", both);
    add("brackets in strings", "[{'station':']}\\',','value':1}]", "", "]}', 1");
    add("a bad record", "[\n" + a + ",\n{'station':'c','time':1,'value':'x'},\n" + b + "]", "", "a@1 1.5|!3|b@2 -2");
    add("every digit", "[{'value':16777217}]", "", "f 16777217");

    const std::string tide =
        "{'data':[{'t':'1970-01-01 00:01','v':'1.25'},{'t':'1970-01-01 00:02','v':''}],'metadata':{'id':'87'}}";
    add("unusual time", tide, "value=v", "f@60 1.25|f@120 nan");
    add("station outside", tide, "value=data.v&station=metadata.id", "87@60 1.25|87@120 nan");
    add("stars throughout", tide, "value=data.*.v&time=data.*.t", "f@60 1.25|f@120 nan");
    add("a star in the value alone", tide, "value=data.*.v", "f 1.25,nan");
    add("a slip", tide, "value=w", "error: no column 'w'; it has t, v");
    add("features",
        "{'features':[{'properties':{'station':'a','time':1700000000,'mag':2},'geometry':{'coordinates':[1,2]}}]}",
        "value=mag", "a@1700000000 2");

    const std::string series = "{'series':[{'name':'a','points':[{'time':1,'value':1.5},{'time':3,'value':1}]},{'name':"
                               "'b','points':[{'time':2,'value':-2}]}]}";
    add("series", series, "station=name", "a@1 1.5|a@3 1|b@2 -2");
    add("one of the series", series, "where=series.name=b", "f@2 -2");
    add("series without a station", series, "", "error: --station");
    add("series that nothing names", "[{'k':1,'d':[{'time':1,'value':1}]},{'k':2,'d':[{'time':1,'value':2}]}]", "",
        "error: several lists of records would be pooled");
    add("days of one station", "{'days':[{'n':1,'h':[{'time':1,'value':1}]},{'n':2,'h':[{'time':2,'value':2}]}]}", "",
        "f@1 1|f@2 2");
    add("a hidden outer field", "[{'id':'a','d':[{'id':7,'time':1,'value':1}]}]", "station=$.id", "a@1 1");

    const std::string lists =
        "{'hourly':{'time':[1,2],'rain':[3,4],'wind':[5,6]},'daily':{'time':[0],'rain':[7],'sun':[8]}}";
    add("parallel", lists, "value=wind", "f@1 5|f@2 6");
    add("two lists fit", lists, "value=rain", "error: hourly.rain, daily.rain");
    add("a list by name", lists, "value=daily.rain", "f@0 7");
    add("parallel at the top", "{'station':'a','time':[1,2],'value':[3,null]}", "", "a@1 3|a@2 nan");
    add("a profile", "{'station':'a','time':1,'depth':[1,2],'temp':[3,4]}", "value=temp", "a@1 3,4");
    const auto place = [](const char* latitude, const char* offset) {
        return fmt::format(
            "{{'latitude':{},'longitude':9,'utc_offset_seconds':{},'hourly':{{'time':['1970-01-02T00:00'],'t':[1]}}}}",
            latitude, offset);
    };
    add("places", '[' + place("1.5", "3600") + ',' + place("2", "-12600") + ']', "", "1.5/9@82800 1|2/9@99000 1");
    add("the user's zone", place("1", "3600"), "timezone=UTC", "f@86400 1");

    const std::string candles = "[[1700000000000,'1.5','9',1700000059999],[1700000060000,'2.5','8',1700000119999]]";
    add("positions", candles, "time=1&value=2-3", "f@1700000000 1.5,9|f@1700000060 2.5,8");
    add("two times", candles, "value=2", "error: --time");
    add("pairs", "{'prices':[[1700000000,4],[1700000001,5]]}", "", "f@1700000000 4|f@1700000001 5");
    add("positions after a star", "{'p':[[1,4],[2,5]]}", "time=p.*.0&value=p.*.1", "f@1 4|f@2 5");
    add("names and an index", "{'columns':['x','y'],'index':[1700000000000,1700000001000],'data':[[1,2],[3]]}",
        "value=y", "f@1700000000 2|!1");
    add("names in the first row", "[['station','value'],['a','1']]", "", "a 1");

    add("an error", "{'error':{'code':4,'message':'No data was found'}}", "value=v", "error: 'No data was found'");
    add("a pretty error", "{\n'error':true,\n'reason':'Bad latitude'\n}", "", "error: 'Bad latitude'");
    add("a reading named error", "{'error':0.5}", "", "f 0.5");
    add("no records", "[]", "", "error: no records");
    add("cut on one line", "{'data':[" + a + ",{'station'", "", "error: line 1: the JSON is cut short");
    add("a missing comma", "{'data':[\n" + a + '\n' + b + "]}", "", "error: line 2: not valid JSON");
    add("a missing brace", "[\n{'value':1,\n" + b + "]", "", "error: line 3: not valid JSON");
    add("an invalid record", "[\n{'value':1},\n{'value' 2}]", "", "error: line 3: record 2");
    add("too deep", "[[" + std::string(200, '['), "", "error: 128 levels");
}

} // namespace

class JsonDocumentsTest : public QObject {
    Q_OBJECT

private slots:
    void fromAFile_data() { addDocuments(); }
    void fromAFile() { checkRecords(Medium::File); }
    void fromAPipeByteByByte_data() { addDocuments(); }
    void fromAPipeByteByByte() { checkRecords(Medium::Pipe, 1); }

    void aFileThatIsCutShortIsRefused()
    {
        QCOMPARE(readText(withQuotes("[\n{'value':1},\n{'value':2"), ""), "error: line 3: the JSON is cut short here");
    }

    void aLineMayPassTheLimit()
    {
        const std::string record = withQuotes("{'value':1}") + std::string(maxLineBytes / 2 + 1000, ' ');
        const std::string text = '[' + record + ',' + record + withQuotes(",{'value':1}]");
        QCOMPARE(readText(text, ""), "f 1|f 1|f 1");
        QCOMPARE(readText(text, "", Medium::Pipe), "f 1|f 1|f 1");
    }

    void unitsAndPlacesAreTaken()
    {
        for (const char* const text :
             {"{'lat':5,'lon':6,'d_units':{'v':'degC'},'h_units':{'v':'m'},'h':{'time':[1],'v':[2]}}\n",
              "{'lat':5,'lon':6,'table':{'columnNames':['time','v'],'columnUnits':['UTC','m'],'rows':[[1,2]]}}\n",
              "{'f':[{'v':2,'unit':'m','geometry':{'coordinates':[6,5]}}]}\n"}) {
            RecordTranscript rows;
            FramesOrText reader("f", choiceOf("value=v"), Medium::File, rows);
            reader.feed(withQuotes(text));
            reader.finish();
            QCOMPARE(rows.units, QStringList{"m"});
            QCOMPARE(rows.location, Location::of(5, 6));
        }
    }

    void aLinkIsJoinedAndCutAnywhere()
    {
        const std::string text = withQuotes("  'value':9\n}\n{\n 'value':1\n}\n{\n 'value':8,\n{\n 'value':2\n}");
        QCOMPARE(readText(text, "", Medium::Link, 1), "!1|!2|f 1|!7|f 2");
        QCOMPARE(readText("[\nb1,1\n[ 0.5] up\n", "", Medium::Link, 1), "!1|b1 1|!3");
    }

    void aMessageMayHoldSeveralRecords()
    {
        RecordTranscript rows;
        MessageReader reader("f", {}, rows);
        for (const char* const message :
             {"{'station':'a','value':1}", "[{'station':'b','value':2},{'station':'c','value':'x'}]",
              "{'station':'d','value':3}", "[\n{'station':'e','value':4}\n]",
              "{'station':'g','batch':[{'time':1,'value':5}]}", "[{'battery':3}]", "[{'value':"}) {
            reader.read(withQuotes(message), "sender");
        }
        QCOMPARE(rows.text(), "a 1|b 2|!1|d 3|e 4|g@1 5|!1|!1");
    }

    void guesses_data()
    {
        addRecordColumns();
        const auto add = addRecords;
        add("two devices", "{'device':'a','value':1}\n{'device':'b','value':2}\n", "", "error: differ in 'device'");
        add("one device", "{'device':'a','value':1}\n{'device':'a','value':2}\n", "", "f 1|f 2");
        add("told to pool", "{'device':'a','value':1}\n{'device':'b','value':2}\n", "station=none", "f 1|f 2");
        std::string many;
        for (int i = 0; i < 60; ++i) {
            many += fmt::format("{{'id':{},'time':{},'value':1}}\n", i, i);
        }
        add("an id that comes again late", many + "{'id':0,'time':60,'value':1}\n", "", "error: differ in 'id'");
        add("serial numbers", "{'id':5,'time':1,'value':1}\n{'id':6,'time':1,'value':2}\n{'id':9,'time':2,'value':3}\n",
            "", "f@1 1|f@1 2|f@2 3");
        add("ids at one time", "{'id':5,'time':1,'value':1}\n{'id':6,'time':1,'value':2}\n", "", "error: --station");
        add("two variables",
            "{'station':'a','parameter':'no2','value':1}\n{'station':'a','parameter':'o3','value':2}\n", "",
            "error: --where 'parameter=no2'");
        add("SenML", "[{'n':'air','u':'Cel','v':1},{'n':'sea','u':'Cel','v':2}]", "value=v", "error: --where 'n=air'");
        const std::string types = "{'time':1,'type':'air','value':1}\n{'time':1,'type':'sea','value':2}\n"
                                  "{'time':2,'type':'air','value':3}\n{'time':2,'type':'sea','value':4}\n";
        add("labels side by side", types, "", "error: --where 'type=air'");
        add("labels that are pooled", types, "station=none", "f@1 1|f@1 2|f@2 3|f@2 4");
        add("prices of two grades",
            "[{'time':1,'grade':'N','price':1},{'time':1,'grade':'S','price':2},"
            "{'time':2,'grade':'N','price':3},{'time':2,'grade':'S','price':4}]",
            "value=price", "error: --where 'grade=N'");
        add("two sides of a book",
            "[{'time':1,'side':'b','price':1},{'time':1,'side':'s','price':2},"
            "{'time':2,'side':'b','price':3},{'time':2,'side':'s','price':4}]",
            "value=price", "f@1 1|f@1 2|f@2 3|f@2 4");
        const auto labelled = [](const char* one, const char* other, bool grouped) {
            std::string lines;
            for (int i = 0; i < 120; ++i) {
                const bool second = grouped ? i >= 60 : i % 2 == 1;
                lines += "{'time':" + std::to_string(grouped ? i % 60 : i) + ",'raum':'" + (second ? other : one) +
                         "','value':" + (second ? "30" : "20") + "}\n";
            }
            return lines;
        };
        add("stations in turn", labelled("Keller", "Flur", false), "", "error: --station 'raum'");
        add("stations one after another", labelled("Keller", "Flur", true), "", "error: --station 'raum'");
        add("labels that follow each other",
            "[{'time':1,'raum':'a','value':1},{'time':2,'raum':'a','value':2},{'time':3,'raum':'b','value':3}]", "",
            "f@1 1|f@2 2|f@3 3");
        add("labels in turn", "{'time':1,'mode':'on','value':1}\n{'time':2,'mode':'off','value':2}\n", "",
            "f@1 1|f@2 2");
        add("Telegraf",
            "{'name':'mem','tags':{'h':'a'},'fields':{'used':1}}\n{'name':'swap','tags':{'h':'a'},'fields':{'used':2}}"
            "\n",
            "value=fields.used&station=tags.h", "error: --where 'name=mem'");
        add("a time and a reading", "{'value':[1700000000,'2']}\n", "", "error: --time 'value.0' --value 'value.1'");
        add("two large readings", "{'values':[1700000000,2]}\n", "", "f 1700000000,2");
        add("two lists of pairs", "{'a':[[1700000000,1]],'b':[[1700000000,2]]}", "", "error: --value 'a.*.1'");
        add("arrays of two lengths", "{'h':{'time':[1,2,3],'v':[1,2]}}", "value=h.v", "error: differ in length");
        add("times further out", "{'timestamp':[1,2],'quote':[{'open':[3,4],'close':[5,6]}]}", "value=close",
            "f@1 5|f@2 6");
        add("a line ending in a string", "[{'value':'2.5\\r\\n'}]", "", "f 2.5");
        add("an expiry", "{'expires':'1970-01-03','value':1}\n{'expires':'1970-01-04','value':2}\n", "", "f 1|f 2");
        add("too few times", "{'h':{'time':[1,2],'v':[1,2,3],'w':[1,2,3]}}", "value=v", "error: differ in length");
        add("a burst with a time of its own", "{'ts':9,'burst':{'time':[0,1],'x':[3,4]}}\n", "value=burst.x",
            "f@9 3,4");
        add("a declared code", "{'noDataValue':-77,'data':[{'value':-77},{'value':2}]}", "", "f nan|f 2");
        add("another variable's code", "{'rain':{'fill_value':0},'data':[{'value':0}]}", "", "f 0");
        const std::string local = ",'data':[{'time':'1970-01-01 02:00','value':1}]}";
        add("a zone around the list", "{'timezone':'Europe/Berlin'" + local, "", "f@3600 1");
        add("an offset around the list", "{'timezone':3600" + local, "", "f@7200 1");
        add("dt", "{'dt':1700000000,'sunrise':1700000500,'value':1}\n", "", "f@1700000000 1");
        add("_time", "{'_time':'1970-01-01T00:00:05Z','value':1}\n", "", "f@5 1");
        add("t is a temperature", "{'t':21,'value':1}\n", "", "f 1");
        add("a count as large as a time", "{'bytes':1700000000,'value':1}\n", "", "f 1");
        add("a date that changes", "{'when':'1970-01-02','value':1}\n{'when':'1970-01-03','value':2}\n", "",
            "f@86400 1|f@172800 2");
        add("a date that does not", "{'built':'1970-01-02','value':1}\n{'built':'1970-01-02','value':2}\n", "",
            "f 1|f 2");
        add("two dates", "{'from':'1970-01-02','to':'1970-01-03','value':1}\n", "", "error: from, to");
    }
    void guesses() { checkRecords(Medium::File); }

    void eachSenderMayBeADevice()
    {
        RecordTranscript rows;
        MessageReader reader("f", {}, rows);
        reader.read(withQuotes("{'device':'a','value':1}"), "first");
        reader.read(withQuotes("{'device':'b','value':2}"), "second");
        reader.read(withQuotes("{'device':'b','value':3}"), "first");
        QCOMPARE(rows.text(), "f 1|f 2|!1");
        QVERIFY(rows.lastCause.contains("--station"));
    }
};

QTEST_APPLESS_MAIN(JsonDocumentsTest)
#include "json_documents_test.moc"
