#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/csv_cells.h"
#include "engine/formats/text/text_reader.h"
#include "engine/formats/units/unit_text.h"

#include <QStringEncoder>
#include <QTest>

#include <fmt/format.h>

#include <random>

using namespace tidemark;

namespace {

/// Writes each row as "station time readings;" and each bad row as "!line;".
class Transcript final : public RowSink {
public:
    void row(const Row& row) override
    {
        text += fmt::format("{} {} {};", row.station, row.time ? formatTime(*row.time).substr(0, 16) : "-",
                            fmt::join(row.readings.values(), ","));
    }

    void badRow(std::size_t line, std::string_view /*cause*/) override { text += fmt::format("!{};", line); }

    std::string text;
};

QString transcribe(const QByteArray& bytes, const QString& values = {}, const char* name = "file",
                   qsizetype chunk = 1 << 20)
{
    Transcript transcript;
    TextReader reader(name, {splitList(values.toStdString()), {}, {}}, transcript);
    try {
        for (qsizetype at = 0; at < bytes.size(); at += chunk) {
            reader.feed(bytes.mid(at, chunk).toStdString());
        }
        reader.finish();
    } catch (const InputError& error) {
        return QString("error: ") + error.what();
    }
    return QString::fromStdString(transcript.text);
}

} // namespace

class TextFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void ndbcHeaderStyles_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("values");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* text, const char* values, const char* expected) {
            QTest::newRow(name) << QByteArray(text) << values << expected;
        };
        row("latest",
            "#STN LAT YYYY MM DD hh mm WTMP\n#text deg yr mo day hr mn degC\nAB123 1.5 2026 05 07 22 10 8.5\n", "",
            "AB123 2026-05-07T22:10 8.5;");
        row("realtime", "#YY  MM DD hh mm WTMP PTDY\n#yr mo dy hr mn degC hPa\n2022 06 05 13 00 MM +1.6\n", "wtmp,PTDY",
            "ABCD1 2022-06-05T13:00 nan,1.6;");
        row("two-digit year", "YY MM DD hh WD BAR\n85 01 02 03 099 0999.0\n", "WDIR,PRES",
            "ABCD1 1985-01-02T03:00 99,999;");
        row("codes by column", "YYYY MM DD hh mm WDIR WSPD PRES WTMP\n2005 01 01 00 30 999 99.0 9999.0 999.0\n",
            "WD,WSPD,BAR,WTMP", "ABCD1 2005-01-01T00:30 nan,nan,nan,nan;");
        row("only TIDE may be absent", "YYYY MM DD hh WTMP VIS TIDE\n2000 01 01 00 7 1\n2000 01 01 01 7\n", "WTMP,TIDE",
            "ABCD1 2000-01-01T00:00 7,nan;!3;");
        row("joined files", "YY MM DD hh WTMP\n95 01 01 00 1\n#YY MM DD hh mm GST WTMP\n2016 01 01 00 50 3 2\n", "",
            "ABCD1 1995-01-01T00:00 1;ABCD1 2016-01-01T00:50 2;");
        row("bad date", "YY MM DD hh WTMP\n95 02 30 00 1\n95 x 01 00 1\n", "", "!2;!3;");
        row("unknown column", "YY MM DD hh WD WTMP\n", "WTEMP", R"(error: no column "WTEMP"; it has WDIR, WTMP)");
    }

    void ndbcHeaderStyles()
    {
        QFETCH(const QByteArray, text);
        QFETCH(const QString, values);
        QFETCH(const QString, expected);
        QCOMPARE(transcribe(text, values, "abcd1h2005"), expected);
    }

    void csvAsPeopleSaveIt_data()
    {
        QTest::addColumn<QByteArray>("text");
        const QByteArray clean = "time,station,temp\n2026-01-01T10:00:00Z,Île,1.5\n2026-01-01T11:00:00Z,b,-2\n";
        const auto changed = [&](const char* from, const char* to) { return QByteArray(clean).replace(from, to); };
        QTest::newRow("clean") << clean;
        QTest::newRow("CRLF") << changed("\n", "\r\n");
        QTest::newRow("CR") << changed("\n", "\r");
        QTest::newRow("no last newline") << clean.chopped(1);
        QTest::newRow("byte-order mark") << "\xef\xbb\xbf" + clean;
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom)(QString(clean)));
        QTest::newRow("tabs") << changed(",", "\t");
        QTest::newRow("semicolons and decimal commas") << changed(",", ";").replace('.', ',');
        QTest::newRow("padding") << changed(",", " , ");
        QTest::newRow("quotes") << ('"' + changed(",", "\",\"").replace("\n", "\"\n\"")).chopped(1);
        QTest::newRow("trailing separators") << changed("\n", ",,\n");
        QTest::newRow("title and empty rows") << "\nHarbour survey, 2026\n,,\n" + changed("\n", "\n\n,,\n");
        QTest::newRow("capitals") << changed("time,station", "Time,STATION");
        QTest::newRow("comments") << "# logger 7\n#" + changed("1.5\n", "1.5\n# restarted\n");
        QTest::newRow("repeated header") << changed("1.5\n", "1.5\ntime,station,temp\n");
        QTest::newRow("second header") << changed("2026-01-01T11:00:00Z,b,-2",
                                                  "temp,x,time,station\n-2,9,2026-01-01T11:00,b");
        QTest::newRow("date beside a whole time") << changed("time,", "date,time,").replace("2026", "1 Jan,2026");
        QTest::newRow("date and time apart") << changed("time,", "date,time,").replace("01T", "01,");
    }

    void csvAsPeopleSaveIt()
    {
        QFETCH(const QByteArray, text);
        QCOMPARE(transcribe(text), "Île 2026-01-01T10:00 1.5;b 2026-01-01T11:00 -2;");
    }

    /// A first cell with a doubled quote sends the whole row through libcsv.
    void simpleRowsAreSplitAsLibcsvDoes()
    {
        const auto split = [](const std::string& line, std::size_t skipped) {
            CsvCells splitter(',');
            return splitter.addLine(line) == CsvCells::Outcome::Complete
                       ? fmt::format("{}", fmt::join(splitter.cells().subspan(skipped), "|"))
                       : "open";
        };
        constexpr std::string_view characters = "a ,\"";
        for (std::size_t digits = 1; digits < std::size_t{1} << 15; ++digits) {
            std::string line;
            for (std::size_t rest = digits; rest > 1; rest /= characters.size()) {
                line += characters[rest % characters.size()];
            }
            QVERIFY2(split(line, 0) == split(R"("x""y",)" + line, 1), line.c_str());
        }
    }

    void csvColumns()
    {
        QCOMPARE(transcribe("a,b,c\n1,,NA\n", "c,A,b"), "file - nan,1,nan;");
        QCOMPARE(transcribe("a,b\n1,2\n"), "error: choose the column to read with --value, or several with "
                                           "--variables, or give --wide if each is a station; it has a, b");
        QCOMPARE(transcribe("time,temp,temp\n0,1,2\n", "3"), "file 1970-01-01T00:00 2;");
        QVERIFY(transcribe("time,temp,temp\n0,1,2\n", "temp").contains("columns 2 and 3 are both named"));
        QVERIFY(transcribe("About\nSee RFC, 4180\nand so on\n").contains("put a row of column names"));
    }

    void dataIsNotTakenForAHeaderOrForJson()
    {
        QCOMPARE(transcribe("id,temp,kind\n{a-1},10,ship\nb,11,buoy\n", "2"), "file - 10;file - 11;");
    }

    void bannerMayArriveAlone()
    {
        for (const char* banner : {"Logger v1.2\n", "{\"uptime\":5}\n"}) {
            QCOMPARE(transcribe(banner + QByteArray("{\"station\":\"a\",\"value\":2}\n"), {}, "file", 1), "!1;a - 2;");
        }
        QCOMPARE(transcribe("Logger v1.2\n\nstation,value\na,2\n", {}, "file", 1), "a - 2;");

        Transcript live;
        TextReader reader("file", {}, live);
        reader.feed("station,value\na,2\n");
        QCOMPARE(live.text, "a - 2;");
    }

    void badCsvRowsCostOnlyThemselves()
    {
        QCOMPARE(transcribe("station,value\n#b,9\n\"#c\",1\n"), "!2;#c - 1;");
        QCOMPARE(transcribe("date,time,value\n2026-01-01,25,1\n"), "!2;");
        QCOMPARE(transcribe("station,value\na,1,5\nb\nc,warm\nd,4\n"), "!2;!3;!4;d - 4;");
        QCOMPARE(transcribe("station,value\n\"a,1\nb,2\n\"c\",3\n\"d,4\ne,5\n"), "!2;b - 2;c - 3;!5;e - 5;");
        QCOMPARE(transcribe("station,note,value\n\"a,\"\"1\",\"two\nlines\",1\nb,5\" pipe,2\n"), "a,\"1 - 1;b - 2;");
    }

    void jsonLines()
    {
        QCOMPARE(
            transcribe(
                R"({"station":"b2","time":"2026-01-01T00:00:00Z","values":[2.5,2.7]})"
                "\n"
                R"({ "values" : [ null , NaN, -Infinity, "3", 7.038531e-26 ], "x":{"values":1}, "time":60, "station":17 })"
                "\n"
                R"({"station":"\u00e9","time":0,"values":[]})"
                "\n"
                R"({"station":"c","time":0,"value":1})"),
            "b2 2026-01-01T00:00 2.5,2.7;17 1970-01-01T00:01 nan,nan,-inf,3,7.038531e-26;é 1970-01-01T00:00 ;"
            "c 1970-01-01T00:00 1;");
        QCOMPARE(transcribe("ready\n\n{\"t\":1,\"u\":2}\n", "u"), "!1;file - 2;");
    }

    void badJsonLines()
    {
        for (const char* line :
             {"{\"station\":\"a\",\"values\":[1,2", R"({"station":"a","values":[[1]]})",
              R"({"station":"a","values":[1 2]})", R"({"station":"a","values":[true]})",
              R"({"station":"a","values":[1],"values":[2]})", R"({"station":"a","value":1}{"value":2})",
              R"({"values":[1]})", R"({"station":"a"})", R"({"station":{},"value":1})",
              R"({"station":"a","values":[1,]})", R"({"station":"a","value":})", "[1]"}) {
            const QByteArray good = R"({"station":"g","value":1})";
            QCOMPARE(transcribe(good + '\n' + line + '\n' + good), "g - 1;!2;g - 1;");
        }
    }

    void bytesMayBeCutAnywhere()
    {
        const QByteArray text = "station,value\r\nÎle,1\r\n\r\n€,x\r\n🌊,3";
        for (qsizetype chunk = 1; chunk < 9; ++chunk) {
            QCOMPARE(transcribe(text, {}, "file", chunk), "Île - 1;!4;🌊 - 3;");
        }
    }

    void notData()
    {
        QCOMPARE(transcribe(" \n\n"), "error: it is empty");
        QVERIFY(transcribe(QByteArray("CDF\1\0\0\0\n", 8)).contains("not text"));
        const QByteArray huge(maxLineBytes + 1, '1');
        QVERIFY(transcribe(huge).contains("16 MiB"));
        QCOMPARE(transcribe("value\n" + huge + huge + "\n2\n"), "!2;file - 2;");
    }

    void aKnownUnitHasOneSpelling()
    {
        for (const auto& [written, shown] :
             std::initializer_list<std::pair<const char*, const char*>>{{"degree_Celsius", "°C"},
                                                                        {"(c)", "°C"},
                                                                        {"℃", "°C"},
                                                                        {"deg F", "°F"},
                                                                        {"KELVIN", "K"},
                                                                        {"metres", "m"},
                                                                        {"sec", "s"},
                                                                        {"m s-1", "m/s"},
                                                                        {"mbar", "hPa"},
                                                                        {"decibar", "dbar"},
                                                                        {"percent", "%"},
                                                                        {"PSU", "psu"},
                                                                        {"-", ""},
                                                                        {"", ""},
                                                                        {"F", "°F"},
                                                                        {"furlong", "furlong"},
                                                                        {"km", "km"}}) {
            QCOMPARE(plainUnit(written), shown);
        }
        QVERIFY(unitsDiffer("degC", "K") && !unitsDiffer("hPa", "millibar") && !unitsDiffer("m", ""));
    }

    /// Whatever the damage, a reader may only skip rows or refuse the input, and the lines before it stay right.
    void damagedInput()
    {
        std::mt19937 random(11);
        const QByteArray noise = "\"\\,;:{}[]\n\r\t #-.e9\xff";
        for (const QByteArray& text : QByteArrayList{"time,station,value\n1,a,2\n3,\"b\",4.5\n",
                                                     "YY MM DD hh WTMP\n95 01 01 00 1\n95 01 01 01 2\n",
                                                     "{\"station\":\"a\",\"time\":1,\"values\":[1,2]}\n"}) {
            const QString clean = transcribe(text, {}, "file", text.size());
            for (int round = 0; round < 1000; ++round) {
                QByteArray tail = text.mid(text.lastIndexOf('\n', -2) + 1).repeated(3);
                for (int edits = 0; edits < 4; ++edits) {
                    tail[static_cast<qsizetype>(random() % tail.size())] =
                        noise[static_cast<qsizetype>(random() % noise.size())];
                }
                QVERIFY2(transcribe(text + tail, {}, "file", text.size()).startsWith(clean), tail);
            }
        }
    }

    void namesStayTextInCsv()
    {
        const std::pair<const char*, const char*> cases[] = {{"b2", "b2"},
                                                             {"-5", "-5"},
                                                             {"a,\"b\"", "\"a,\"\"b\"\"\""},
                                                             {"=1+1", "\"'=1+1\""},
                                                             {"@SUM(A1)", "\"'@SUM(A1)\""},
                                                             {"-2+3", "\"'-2+3\""}};
        for (const auto& [name, expected] : cases) {
            std::string cell;
            appendCsvText(cell, name);
            QCOMPARE(cell, expected);
        }
    }
};

QTEST_APPLESS_MAIN(TextFormatsTest)
#include "text_formats_test.moc"
