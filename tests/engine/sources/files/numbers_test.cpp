#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/numbers/short_number.h"
#include "engine/formats/numbers/written_number.h"
#include "engine/formats/reading_options.h"
#include "engine/formats/wire/frame.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/formats/wire/message_reader.h"
#include "tests/engine/sources/files/reading.h"
#include "tests/support/scratch_folder.h"

#include <QRegularExpression>
#include <QTest>

#include <fmt/format.h>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// A table with a row for each of the cells, which have bars between them.
QByteArray tableOf(const QString& cells, char separator)
{
    QByteArray table = QByteArray("time") + separator + "value\n";
    int time = 0;
    for (const QString& cell : cells.split('|')) {
        const QByteArray quote = cell.contains(separator) ? "\"" : "";
        table += QByteArray::number(++time) + separator + quote + cell.toUtf8() + quote + '\n';
    }
    return table;
}

/// The last reading of each update, with spaces between them.
QString readingsOf(const Reading& reading)
{
    return QString(reading.updates).remove(QRegularExpression("[^|]* ")).replace('|', ' ');
}

struct LiveRows final : RowSink {
    void row(const Row& row) override { text += fmt::format("{}|", fmt::join(row.readings.values(), " ")).c_str(); }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override { text += "bad|"; }
    void note(const std::string& /*message*/) override { ++notes; }

    QString text;
    int notes = 0;
};

QString readLive(std::string_view text, const ColumnChoice& choice = {}, Medium medium = Medium::Link)
{
    LiveRows rows;
    FramesOrText reader("link", choice, medium, rows);
    for (const char& byte : text) {
        reader.feed({&byte, 1});
    }
    reader.finish();
    return rows.text;
}

} // namespace

class NumbersTest : public QObject {
    Q_OBJECT

    static void addColumns()
    {
        QTest::addColumn<char>("separator");
        for (const char* name : {"cells", "readings", "message", "settings"}) {
            QTest::addColumn<QString>(name);
        }
    }

    static void add(const char* name, char separator, const QString& cells, const QString& readings,
                    const char* message = "", const char* settings = "")
    {
        QTest::newRow(name) << separator << cells << readings << message << settings;
    }

    static void check()
    {
        QFETCH(const char, separator);
        QFETCH(const QString, cells);
        QFETCH(const QString, readings);
        QFETCH(const QString, message);
        QFETCH(const QString, settings);
        const ScratchFolder folder;
        const Reading got({folder.file("f.txt", tableOf(cells, separator)) + '?' + settings});
        QVERIFY2(readingsOf(got) == readings, qPrintable(readingsOf(got) + '\n' + got.messages));
        QVERIFY2(message.isEmpty() ? got.skipped == 0 && !got.messages.contains("--missing")
                                   : got.messages.contains(message),
                 qPrintable(got.messages));
    }

private slots:
    void aShortNumberIsTheSameAsItsDouble()
    {
        for (std::uint32_t digits = 0; digits < 9'000'000; digits += digits < 2000 ? 1 : 997) {
            const std::string whole = fmt::format("{:08}", digits);
            for (std::size_t point = 0; point < whole.size(); ++point) {
                const std::string text = '-' + whole.substr(0, point) + '.' + whole.substr(point);
                const std::optional<ShortNumber> number = ShortNumber::read(text);
                QCOMPARE(number.has_value(), digits < 8'388'608);
                QVERIFY2(!number || widened(number->value) == parseNumber(text), text.c_str());
                const std::string withComma = '-' + whole.substr(0, point) + ',' + whole.substr(point);
                QVERIFY2(!number || widened(ShortNumber::read(withComma, ',').value_or(ShortNumber()).value) ==
                                        WrittenNumber(withComma).withComma,
                         withComma.c_str());
            }
        }
        for (const char* const other : {"", "-", ".", "1.", "1.2.3", "1e3", "+1", "1,5", "1234567890"}) {
            QVERIFY2(!ShortNumber::read(other), other);
        }
    }

    void textThatIsNoNumber()
    {
        for (const char* text :
             {"", "-", ",", "1,2,3", "1.2.3", "31.01.2026", "12 34", "0 123", "1234 567", "1,234 567", "1.234,5,6",
              "123,45,678", "--1", "1-", "12D4", "5'", "1,234,567e3", "1 234 5"}) {
            QVERIFY2(!WrittenNumber(text).isNumber(), text);
        }
    }

    void spellings_data()
    {
        addColumns();
        add("commas", ',', "998.5|1,209.25|1,234,567|12,34,567|-1,204", "998.5 1209.25 1234567 1234567 -1204");
        add("points", ';', "998,5|1.209,25|1.234.567|-1.204|1,204", "998.5 1209.25 1234567 -1204 1.204");
        add("spaces", ';', "1 209,5|2\u00a0000|3\u202f000,25|4\u2009000", "1209.5 2000 3000.25 4000");
        add("apostrophes", ';', "1'209.5|2\u2019000", "1209.5 2000");
        add("signs", ',', "\u22123.5|\u20134|+5|\u22121.5e\u22122", "-3.5 -4 5 -0.015");
        add("full width", ',', "\uff0d\uff11\uff12\uff0e\uff15", "-12.5");
        add("Fortran", ',', "1.5D+02|0.25d1", "150 2.5");
        add("gaps", ',', "[N/A]|-|#DIV/0!|unavailable|\"NAN\"|7", "7");
        add("other text", ',', "1,23,4|7", "7", "is not a number");
        add("brackets", ',', "(3.5)|12.25|(1,204.50)|(7.00)", "-3.5 12.25 -1204.5 -7");
        add("brackets and units", ',', "$2.50|($3.50)|$(1,204.50)", "2.5 -3.5 -1204.5");
        add("brackets in per cent", ',', "2.5%|(3.5%)", "2.5 -3.5");
        add("signs before a unit", ';', "4,50 €|3,50- €|(2,50 €)", "4.5 -3.5 -2.5");
        add("a trailing minus", ';', "3,5-|12|1.204,50-|4-", "-3.5 12 -1204.5 -4");
        add("brackets beside a minus", ',', "-2.5|(3.5)", "-2.5", "is not a number");
        add("a footnote", ',', "2.5|(1)", "2.5", "is not a number");
        add("an estimate", ',', "20.1|20.2|(20.3)|20.4|20.5", "20.1 20.2 20.4 20.5", "is not a number");
        add("a scale's step", ',', "2|3-|3", "2 3", "is not a number");
        add("a declared code", ';', "\u221212,5|7", "7", "", "missing=-12.5");
    }

    void spellings() { check(); }

    void theDecimalMark_data()
    {
        addColumns();
        const auto late = [](const char* name, char separator, const char* cells, const char* readings) {
            add(name, separator, QString(cells).replace("*", QString("|").repeated(40'000)), readings);
        };
        late("a late comma", ';', "1.204*2,5", "1204 2.5");
        late("a late point", ';', "998|1.204*2.5", "998 1.204 2.5");
        late("a late point, between commas", ',', "1,204*2.5", "1204 2.5");
        late("a late comma, between tabs", '\t', "1,204*2,5", "1.204 2.5");
        add("three decimals", ';', "1.204|15.320|-99", "1.204 15.32 -99");
        add("three decimals after commas", ';', "0|1,204|12,400", "0 1.204 12.4");
        add("counts with commas", ';', "998|12,400", "", "thousands");
        add("counts with commas, settled", ';', "998|12,400", "998 12400", "", "decimal-point");
        add("a whole number among decimals", ';', "998|12,400|7,5", "998 12.4 7.5");
        add("hundreds between commas", ',', "998|1.204", "998 1.204");
        add("counts between commas", ',', "998|1,204", "998 1204");
        add("counts", ';', "1.204" + QString("|").repeated(100) + "998", "", "thousands");
        add("small counts", ';', "37|15.320", "", "--decimal-comma");
        add("counts, settled", ';', "998|1.204", "998 1204", "", "decimal-comma");
        add("no counts, settled", ';', "998|1.204", "998 1.204", "", "decimal-point");
        add("only commas", ',', "1,204|2,311", "", "--decimal-point");
        add("only commas, settled", ',', "1,204|2,311", "1204 2311", "", "decimal-point");
        add("both marks", ';', "1,204|2.311", "", "thousands");
        add("a contradiction", ',', "1.204" + QString("|").repeated(100) + "2,5", "", "the earlier \"1.204\"");
        add("decimal commas between commas", ',', "1.204|998,5", "1204 998.5");
        add("a mistyped comma", ',', "20.123|21,5", "", "thousands");
        add("both options", ',', "1", "", "contradict", "decimal-point&decimal-comma");
    }

    void theDecimalMark() { check(); }

    void plainSpacesInABareLinePartColumns()
    {
        QCOMPARE(readLive("7\n512 498 730\n1\u202f204\n"), "7|bad|1204|");
        QCOMPARE(readLive("512 498 730\n", {{"1-3"}, {}, {}}), "512 498 730|");
    }

    void spacedNumbersUnderOneName()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f.txt", "value\n512 498 730\n511 497 731\n");
        const Reading unclear({file});
        QVERIFY2(unclear.updates.isEmpty() && unclear.messages.contains("--value 1-3"), qPrintable(unclear.messages));
        QCOMPARE(Reading({file + "?no-header&value=1-3"}).updates, "f 0 512 498 730|f 1 511 497 731");
        QCOMPARE(Reading({folder.file("g.txt", "value\n1 204\n") + "?decimal-point"}).updates, "g 0 1204");
        QCOMPARE(readingsOf(Reading({folder.file("h.txt", "value\n1 204\n998\n")})), "1204 998");
    }

    void aFirstReadingInBracketsIsNoUnit()
    {
        const ScratchFolder folder;
        QCOMPARE(readingsOf(Reading({folder.file("f.csv", "site,n\na,(3)\nb,20\n")})), "-3 20");
    }

    void bareLinesWithDecimalCommas()
    {
        const ColumnChoice commas{.values = {}, .station = {}, .time = {}, .decimalComma = true};
        QCOMPARE(readLive("20,5\n22\n-3,25\n1.204,5\n", commas, Medium::Pipe), "20.5|22|-3.25|1204.5|");
        QCOMPARE(readLive("1.204,5\n20,5\n", commas), "1204.5|20.5|");
        QCOMPARE(readLive("a,20,5\n", commas), "20 5|");
        const ScratchFolder folder;
        QCOMPARE(readingsOf(Reading({folder.file("f.txt", "20,5 °C\n21,5 °C\n")}, commas)), "20.5 21.5");
    }

    void bareLinesWithUnits()
    {
        QCOMPARE(readLive("20.5 C\n21 C\n", {}, Medium::Pipe), "20.5|21|");
        QCOMPARE(readLive("a,20 °C\nb,21.5°C,22°C\nb,5 apples\n"), "20|21.5 22|bad|");
        QCOMPARE(readLive("Delay, 5 s\na,1\nDelay, 5 s\n"), "bad|1|bad|");
    }

    void unitsWithoutAHeader_data()
    {
        for (const char* name : {"contents", "updates", "message"}) {
            QTest::addColumn<QString>(name);
        }
        const auto row = [](const char* contents, const char* updates) {
            QTest::newRow(qPrintable(QString(contents).simplified()))
                << QString(contents) << QString(updates) << QString();
        };
        row("20.5 C\n68.0 F\n", "f 0 20.5|f 1 20");
        row("20.5C\n21.0C\n", "f 0 20.5|f 1 21");
        row("20 C\n68 F\n", "f 0 20|f 1 20");
        row("a,20 °C\nb,68 °F\n", "a 0 20|b 1 20");
        row("a,20,hPa\nb,3,kPa\n", "a 0 20|b 1 30");
        row("20 A\n21 B\n22 C\n", "A 0 20|B 1 21|C 2 22");
        row("a;20,5\nb;21,5\n", "a 0 20.5|b 1 21.5");
    }

    void unitsWithoutAHeader()
    {
        QFETCH(const QString, contents);
        const ScratchFolder folder;
        COMPARE_READING(Reading({folder.file("f.txt", contents.toUtf8())}));
    }

    void otherColumnsAndFilesSettleTheMark()
    {
        const ScratchFolder folder;
        const QString file = folder.file("f.csv", "time;n;t\n1;998;2,5\n2;1.204;3\n");
        QCOMPARE(readingsOf(Reading({file + "?value=n"})), "998 1204");
        folder.write("in/a.csv", "date;value\n01/02/2026;1.204\n");
        folder.write("in/b.csv", "date;value\n13/02/2026;1.310,5\n");
        folder.write("in/c.csv", "date,value\n14/02/2026,1.204\n");
        QCOMPARE(readingsOf(Reading({folder.file("in")})), "1204 1310.5 1.204");
    }

    void onlyStringsOfJsonHaveALocale()
    {
        const ScratchFolder folder;
        const QString file = folder.file("j", "{\"value\":\"1.204\"}\n{\"value\":1.204}\n{\"value\":\"998,5\"}\n");
        QCOMPARE(readingsOf(Reading({file})), "1204 1.204 998.5");
        QCOMPARE(readingsOf(Reading({file + "?decimal-comma"})), "1204 1.204 998.5");
    }

    void codes_data()
    {
        addColumns();
        const auto dropped = [](const char* name, const char* cells, const char* readings) {
            add(name, ',', cells, readings, "counts as missing");
        };
        dropped("first, and several", "-999|2|-9999.0|3|-999.9|-99.9|-99999", "2 3");
        dropped("among large counts", "0|20000|-999|350", "0 20000 350");
        dropped("in frost", "-41|-99.9|-44.5|-38|-12", "-41 -44.5 -38 -12");
        dropped("above depths", "-4100|-999|-4050", "-4100 -4050");
        dropped("beside another code", "2|-8888|-999|3", "2 -8888 3");
        dropped("alone", "-999|-999", "");
        add("beside a declared one", ',', "2|9999|-999", "2", "-999 counts as missing", "missing=9999");
        add("none", ',', "2|9999|-999|3", "2 9999 -999 3", "", "missing=none");

        const auto stops = [](const char* name, const char* cells, const char* advice) {
            add(name, ',', cells, "", advice);
        };
        stops("nines", "9999|2|3", "--missing 9999 if so, and otherwise --missing none");
        stops("both signs", "9999|2|-999|3", "--missing none,-999");
        stops("directions", "10|180|350|355|999", "--missing 999 ");
        stops("pascals", "101300|9999|101250", "--missing 9999 ");
        stops("types' ends", "20|65535|-32768|21", "--missing -32768,65535 ");
        stops("a repeated 99", "1.5|99|2|99", "--missing 99 ");
        stops("minus one", "0|120|-1|45|-1", "--missing -1 ");

        for (const char* cells :
             {"985|999.9|990", "9990|9999|10005", "199|499|1299|2999|9999", "20|9999|61000", "3|40000|65535|65535",
              "5|1023|1023|4095", "-999|300|-1400|-2100", "0|-250|-500|-750|-999", "-92|-99.9|-71", "-1|0|1|-1|-1|1",
              "3|0|-1|-1|0|12", "10|99|11", "2|-200|-127|-99|3", "999.9"}) {
            add(cells, ',', cells, QString(cells).replace('|', ' '));
        }
    }

    void codes() { check(); }

    void allFilesOfASourceAreJudgedTogether()
    {
        const ScratchFolder folder;
        const QString only = folder.file("in/a.csv", "time,value\n1,-999\n");
        const QString depths = folder.file("b.csv", "time,value\n2,-1010\n3,-980\n");
        QCOMPARE(readingsOf(Reading({only, depths})), "-999 -1010 -980");
        folder.write("in/b.csv", "time,value\n2,5\n3,-999\n");
        const Reading coded({folder.file("in")});
        QCOMPARE(coded.updates, "b 2 5");
        QCOMPARE(coded.missing, 2U);
        QCOMPARE(coded.messages.count("counts as missing"), 1);

        const QString cheap = folder.file("c.csv", "time,value\n1,20\n2,9999\n");
        QCOMPARE(readingsOf(Reading({cheap, folder.file("d.csv", "time,value\n3,9950\n")})), "20 9999 9950");
    }

    void codesInEveryShape()
    {
        const ScratchFolder folder;
        const QString table = folder.file("f.csv", "time,a,b\n1,-999,2\n2,3,-999\n");
        QCOMPARE(Reading({table + "?value=a,b"}).updates, "f 1 2|f 2 3");
        QCOMPARE(Reading({table + "?wide"}).updates, "b 1 2|a 2 3");
        QCOMPARE(Reading({folder.file("j", "{\"values\":[-999,\"\u22122\"]}\n")}).updates, "j 0 -2");
        QCOMPARE(Reading({folder.file("bare", "a,-999\na,2,-999\n") + "?no-header"}).updates, "a 0 2");
        std::string frames;
        appendFrame(frames, "a", Time(), std::vector{2.F, -999.F, 9999.F}, false);
        QCOMPARE(Reading({folder.file("frames", QByteArray::fromStdString(frames))}).updates, "a 0 2 -999 9999");
        QCOMPARE(readLive(frames), "2 -999 9999|");
    }

    void liveCodesAreJudgedByTheReadingsSoFar()
    {
        QCOMPARE(readLive("a,-999\na,2,9999,-99.9\na,-9999\n"), "nan|2 9999 -99.9|nan|");
        QCOMPARE(readLive("a,-950\na,-999\na,-999,-1020\n"), "-950|-999|-999 -1020|");
        QCOMPARE(readLive("a,2,-999\n", withSettings({}, {{"missing", "none"}})), "2 -999|");
        LiveRows rows;
        MessageReader reader("link", {}, rows);
        for (const char* message : {"a,-999", R"({"value":-999})", "a,2"}) {
            reader.read(message, "sender");
        }
        QCOMPARE(rows.text, "nan|nan|2|");
        QCOMPARE(rows.notes, 1);
    }

    void aLiveMarkIsNeverGuessedAgainstTheSigns()
    {
        QCOMPARE(readLive("time;value\n1;998\n2;1.204\n3;2,5\n4;1.204\n"), "998|bad|2.5|1204|");
        QCOMPARE(readLive("time,value\n1,1.204\n2,\"2,5\"\n3,1.204\n"), "1.204|bad|1.204|");
        QCOMPARE(readLive("a,\u22122,1'000\na,\"1,209.5\"\n"), "-2 1000|1209.5|");
        QVERIFY_THROWS_EXCEPTION(InputError, readLive("time;value\n1;998\n2;1.204\n", {}, Medium::Pipe));
    }
};

QTEST_GUILESS_MAIN(NumbersTest)
#include "numbers_test.moc"
