#include "engine/formats/wire/message_reader.h"
#include "tests/engine/formats/record_transcript.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

void addLineProtocol()
{
    const auto add = addRecords;
    add("series", "# saved\nair,site=a,deck=1 t=1.5 10\r\nair,deck=2,site=a t=-2e1 20\n", "", "1/a@10 1.5|2/a@20 -20");
    add("no tags and no times", "air t=1\nair t=2\n", "", "f 1|f 2");
    add("escapes", "my\\ air,my\\=tag=a\\,b\\ c\\d my\\ t=1,s='x, \\'y\\' z=3\\\\' 5\n", "station=my=tag&value=my t",
        "a,b c\\d@5 1");
    add("integers", "m,h=a n=16777217i 1\nm,h=a n=7u 2\nm,h=a n=-3i 3\n", "", "a@1 16777217|a@2 7|a@3 -3");
    add("booleans", "m,h=a on=TRUE,n=1 1\nm,h=a on=f,n=2 2\n", "value=on", "a@1 1|a@2 0");
    add("a given unit", "m,h=a v=1 1000\nm,h=a v=2 2500\n", "time-unit=ms", "a@1 1|a@2.5 2");
    add("precisions",
        "m,h=a v=1 1700000001\nm,h=a v=2 1700000002000\nm,h=a v=3 1700000003000000\nm,h=a v=4 1700000004000000000\n",
        "", "a@1700000001 1|a@1700000002 2|a@1700000003 3|a@1700000004 4");
    add("other measurements", "cpu,h=a idle=9 1\nmem,h=a used=1 1\ncpu,h=a idle=8 2\n", "value=used&station=h",
        "a@1 1");
    const char* const twice = "disk,h=a used=9 1\nmem,h=a used=1 1\n";
    add("a field in two measurements", twice, "value=used&station=h", "error: --where 'measurement=disk'");
    add("one of them", twice, "where=_measurement=mem", "a@1 1");
    add("each is a station", twice, "station=measurement,h", "disk/a@1 9|mem/a@1 1");
    add("two fields", "m,h=a x=1,y=2 1\n", "", "error: --value");
    add("a slip", twice, "value=use", "error: no column 'use'");
    add("bad lines", "m,h=a v=1 1\nm,h= v=2 2\nm,h=a v= 3\nm,h=a v=4 x\nm,h=a v='5 5\nm,h=a v=6 6\n", "",
        "a@1 1|!2|!3|!4|!5|a@6 6");
    add("strings of several lines",
        "m,h=a s='one\n\n# \\'two\\'\nerror code=5\nend',t='x\ny',v=1 1\nm,h=a s='x\r\n',t='',v=2 2\nm,h=a v=x 3\n",
        "value=v", "a@1 1|a@2 2|!9");
    add("strings that are never closed", "m v=1i\nm s='a\nm s='b\nm v=4\nm s='c\nd\n", "value=v",
        "f 1|!2|!3|f 4|!5|!6");
    add("a cut time", "m,h=a v=1 1700000001000000000\nm,h=a v=2 170000000\nm,h=a v=3 1700000003000000000\n", "",
        "a@1700000001 1|!2|a@1700000003 3");
    add("a cut time at the end", "m,h=a v=1 1700000001000000000\nm,h=a v=2 170950000", "", "a@1700000001 1|!2");
    add("an older series", "m,h=a v=1 1700000001000000000\nm,h=b v=2 631152000000000000\n", "",
        "a@1700000001 1|b@631152000 2");
}

void addLabels()
{
    const auto add = addRecords;
    for (const char* const line :
         {"a:1,b:2.5", "a:1\tb:2.5\t", "a:1 b:2.5", "a: 1, b: 2.5", "a=1 b=2.5", "a = 1; b = 2.5", "a:\t1\tb:\t2.5",
          "a:1\nb:2.5", ">a:1\n>b:2.5|np", "12:00:00.123 -> a:1,b:2.5", "a: 1 % b: 2.5", "a: 1.0*C 33.8*F  b: 2.5",
          "state:ok,B:0,b:2.5"}) {
        add(QByteArray(line).toPercentEncoding(" :,=").constData(), fmt::format("{0}\r\n{0}\r\n", line), "value=b",
            "f 2.5|f 2.5");
    }
    add("decimal commas", "a: 1,5 C\na: 2,5 C\n", "", "f 1.5|f 2.5");
    add("decimal commas in two pairs", "a:1,5;b:2,5\na:1,5;b:3,5\n", "value=b", "f 2.5|f 3.5");
    add("a station with a colon", "db:1,5\ndb:2,6\n", "", "db:1 5|db:2 6");
    add("a station with a colon and hundreds", "node:1,204\nnode:2,305\n", "", "node:1 204|node:2 305");
    add("such stations under a header", "rack,n\nrack:1,204\nrack:2,305\n", "station=rack", "rack:1 204|rack:2 305");
    add("thousands or a station", "count:1,204\n", "", "error: --no-header");
    add("decimals or a station", "temp:21,5\ntemp:21,7\n", "", "error: --decimal-comma");
    add("said to be thousands", "count:1,204\ncount:1,204,300.5\n", "decimal-point", "f 1204|f 1204300.5");
    add("said to be decimals", "x:21,5\nx:1,204\n", "decimal-comma", "f 21.5|f 1.204");
    add("said to be a station", "count:1,204\n", "no-header", "count:1 204");
    add("shown to be a label", "x:21\nx:21,5\n", "", "f 21|f 21.5");
    add("a time in front", "1970-01-01T00:00:05Z a=1,b=2\n[1970-01-01 00:00:06] a:3,b:4\n", "value=b", "f@5 2|f@6 4");
    add("words", "Heat index: 3 Air temp (C): 4\n", "value=air_temp", "f 4");
    add("wide", "a:1,b:2\na:3,c:4\n", "wide", "a 1|b 2|a 3|c 4");
    add("wide, some", "time:5,a:1,b:2\n", "wide&value=b", "b@5 2");
    add("station and time", "station=a time=1970-01-01 00:00:09 v=1\n", "", "a@9 1");
    add("a time in milliseconds", ">a:1500:2\n", "", "f@1.5 2");
    add("a banner", "Booting\nRate: 9600\nt:1\nt:nan\nt:3\n", "value=t", "!1|f 1|f nan|f 3");
    add("two labels", "a:1,b:2\na:1,b:2\n", "", "error: --variables, or give --wide");
    add("a second label comes late", fmt::format("{}\nb:2\n", fmt::join(std::vector<std::string>(60, "a:1"), "\n")), "",
        "error: 'b' as well as 'a'");
    add("two nodes", "node:1,t:2\nnode:2,t:3\n", "value=t", "error: --station");
    add("remarks above a table", "Height: 3\nDepth: 4\nstation,value\na,1\n", "", "a 1");
}

void addBoth()
{
    addRecordColumns();
    addLineProtocol();
    addLabels();
}

} // namespace

class PairFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void fromAFile_data() { addBoth(); }
    void fromAFile() { checkRecords(Medium::File); }

    void fromAPipe_data()
    {
        addRecordColumns();
        addLineProtocol();
    }
    void fromAPipe() { checkRecords(Medium::Pipe); }

    void onALink_data()
    {
        addRecordColumns();
        const auto add = addRecords;
        add("labels", ":48\nt:1,h:2\nt:3,h:4\nt:5,h", "value=t", "!1|f 1|f 3|!4");
        add("one label", "t:1\nt:2\n", "", "f 1|f 2");
        add("two measurements", "a,h=x v=1 1\nb,h=x v=2 1\na,h=x v=3 2\n", "", "x@1 1|!2|x@2 3");
        add("names with colons", "aa:bb:cc,2.5\naa:11,3\n12:30,5\n", "", "aa:bb:cc 2.5|aa:11 3|12:30 5");
        add("a banner of labels", "Baud: 9600\nGain: 2, Range: 4\nb1,1\n", "", "!1|!2|b1 1");
        add("a banner like line protocol", "Logger version=2\nb1,1\n", "", "!1|b1 1");
        add("a banner above a header", "Sensor: 3\nstation,value\nb1,1\n", "", "!1|b1 1");
    }
    void onALink() { checkRecords(Medium::Link, 1); }

    void aLinkSaysWhatToChoose()
    {
        RecordTranscript rows;
        FramesOrText reader("f", {}, Medium::Link, rows);
        reader.feed("a:1,b:2\na:1,b:2\na:1,b:2\n");
        QVERIFY(rows.lastCause.contains("--value"));
    }

    void unitsFollowTheirValues()
    {
        RecordTranscript rows;
        FramesOrText reader("f", choiceOf("wide"), Medium::File, rows);
        reader.feed("Inside: 21.5 *C Outside: 40\u00b0F\n");
        reader.finish();
        QCOMPARE(rows.text(), "Inside 21.5|Outside 40");
        QCOMPARE(rows.units.join(' '), QString::fromUtf8("\u00b0C \u00b0F"));
    }

    void aLoneLabelWithACommaInMessages()
    {
        RecordTranscript rows;
        MessageReader reader("f", {}, rows);
        reader.read("db:1,5", "sender");
        reader.read("count:1,204", "sender");
        QCOMPARE(rows.text(), "db:1 5|!1");
        QVERIFY(rows.lastCause.contains("--decimal-point"));
        MessageReader("f", choiceOf("decimal-point"), rows).read("count:1,204", "sender");
        QCOMPARE(rows.text(), "db:1 5|!1|f 1204");
    }

    void aStringMaySpanTheLinesOfAMessage()
    {
        RecordTranscript rows;
        MessageReader reader("f", choiceOf("value=v"), rows);
        reader.read(withQuotes("m,h=a s='x\ny',v=1 1\nm,h=a v=2,s='z"), "sender");
        reader.read("m,h=a v=3 3", "sender");
        QCOMPARE(rows.text(), "a@1 1|!3|a@3 3");
    }

    void inMessages()
    {
        RecordTranscript rows;
        MessageReader named("f", choiceOf("value=t"), rows);
        for (const char* const message :
             {"# c\nair,h=a t=1 1\nair,h=b t=2 1", "t:3,u:4", "u:5", "sea,h=a t=6 2", "air,h=a t=7"}) {
            named.read(message, "sender");
        }
        QCOMPARE(rows.text(), "a@1 1|b@1 2|f 3|!1|a 7");

        RecordTranscript guessed;
        MessageReader unnamed("f", {}, guessed);
        for (const char* const message : {"Version: 2", "b1,1", "m,h=a v=2 1"}) {
            unnamed.read(message, "sender");
        }
        QCOMPARE(guessed.text(), "!1|b1 1|a@1 2");
    }
};

QTEST_APPLESS_MAIN(PairFormatsTest)
#include "pair_formats_test.moc"
