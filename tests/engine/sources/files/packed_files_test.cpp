#include "engine/core/input_error.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/formats/wire/message_reader.h"
#include "tests/engine/sources/files/reading.h"
#include "tests/support/live/peers.h"
#include "tests/support/scratch_folder.h"

#include <QFile>
#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::string_view_literals;

namespace {

struct Lines final : RowSink {
    void row(const Row& row) override { text.append(row.station) += ';'; }
    void badRow(std::size_t /*line*/, std::string_view cause) override { text.append(cause) += ';'; }

    std::string text;
};

QString readLive(std::string_view bytes, Medium medium, const ColumnChoice& choice = {})
{
    Lines lines;
    try {
        if (medium == Medium::Messages) {
            MessageReader("in", choice, lines).read(bytes, "sender");
        } else {
            FramesOrText reader("in", choice, medium, lines);
            std::ranges::for_each(bytes, [&](const char& byte) { reader.feed({&byte, 1}); });
            reader.finish();
        }
    } catch (const InputError& error) {
        lines.text.append("error: ") += error.what();
    }
    return QString::fromStdString(lines.text);
}

} // namespace

class PackedFilesTest : public QObject {
    Q_OBJECT

    ScratchFolder m_samples;

    static void addColumns()
    {
        for (const char* name : {"input", "updates", "message"}) {
            QTest::addColumn<QString>(name);
        }
    }

    static void add(const QString& input, const char* updates, const char* message = "")
    {
        QTest::newRow(qPrintable(input)) << input << updates << message;
    }

    void addFile(const QString& input, std::string_view contents, const char* updates, const char* message = "") const
    {
        m_samples.write(input.section('?', 0, 0), QByteArrayView(contents).toByteArray());
        add(input, updates, message);
    }

    void check() const
    {
        QFETCH(const QString, input);
        COMPARE_READING(Reading({m_samples.file(input)}));
    }

private slots:
    void initTestCase()
    {
        QVERIFY(QFile::copy(":/packed_samples.py", m_samples.file("write.py")));
        NEED_NUMPY();
        QVERIFY(feed("/usr/bin/python3", {m_samples.file("write.py"), m_samples.file(".")}));
    }

    void compressedFiles_data()
    {
        addColumns();
        for (const QString ending : {"gz", "zst", "xz", "bz2"}) {
            add("two/log.csv." + ending, "log 1 1.5|log 2 2.5");
            add("cut/log.csv." + ending, "log 1 1.5", ":3: the compressed file is cut short");
            add("bad/log.csv." + ending, "", "damaged");
        }
        add("junk.gz", "junk 1 1.5|junk 2 2.5", "other bytes follow");
        add("twice.gz", "", "unpack the outer one");
        add("window.zst", "", "limit of 128 MiB");
        add("window.xz", "", "limit of 128 MiB");
        add("bomb.zst", "", "unpacks beyond the limit");
        add("t.nc.gz", "t 0 4");
    }

    void compressedFiles() { check(); }

    void archives_data()
    {
        addColumns();
        add("set.zip", "a 1 7|b 1 1.5|Å 2 2.5");
        add("set.tar.gz", "a 1 7|b 1 1.5|Å 2 2.5");
        add("sites.zip", "north/d 1 1.5|south/d 1 1.5");
        add("order.zip", "a 2026-02-01T00:00:00 1|b 2026-02-13T00:00:00 2");
        add("mixed.zip", "a 1 1.5|a 2 2.5", "mixed.zip/b.pdf: it is a PDF");
        add("npy.zip", "n 0 1 2");
        add("book.zip", "a 2026-01-31T12:00:00 7.1");
        add("nested.zip", "", "inner.zip: it is an archive inside");
        add("locked.zip", "", "encrypted");
        add("cut.zip", "", "cut short");
        add("cut.tar", "", "cut short");
        add("bad.zip", "", "damaged");
        add("bad.tar.gz", "", "damaged");
        add("bomb.zip", "", "unpacks beyond the limit");
        add("bombs.zip", "", "unpacks beyond the limit");
        add("lying.zip", "", "the size that it states");
        add("many.zip", "", "limit of 100000 files");
    }

    void archives() { check(); }

    void workbooks_data()
    {
        addColumns();
        add("plain.xlsx", "#2, \"b\" 2026-01-31T12:00:00 7.1|e 2026-01-31T12:20:00.250 8.5");
        add("margin.xlsx", "a 2026-01-31T12:00:00 1|b 2026-01-31T12:00:00 2");
        add("iso.xlsx?encoding=utf-16", "a 2026-01-31T12:00:00 7.1");
        add("parts.xlsx?where=ok=TRUE", "parts 2026-01-31T09:20:00 1");
        add("formula.xlsx", "a 2026-01-31T12:00:00 7.1", "formula.xlsx:3: \"a formula without its result");
        add("styled.xlsx", "0043 2026-01-31T12:00:00 2.5", "styled.xlsx:4: \"a formula without its result");
        add("points.xlsx?decimal-comma", "points 1 1.204|points 2 998");
        add("points.xlsx", "points 1 1.204|points 2 998");
        add("inline.xlsx", "inline 1 1.204|inline 2 998|inline 3 1.5");
        add("commas.xlsx", "commas 1 1.204|commas 2 998|commas 3 1.5");
        add("degrees.xlsx", "degrees 1 5|degrees 2 10|degrees 3 5|degrees 4 7", "°F are converted to °C");
        add("energy.xlsx", "energy 1 2|energy 2 0.5|energy 3 3|energy 4 4", "Wh are converted to kWh");
        add("phase.xlsx", "phase 1 2|phase 2 3|phase 3 0.5", "converted");
        add("money.xlsx", "", "do not convert");
        add("shares.xlsx", "shares 1 46|shares 2 45|shares 3 12.5|shares 4 47", "converted");
        add("unitless.xlsx", "unitless 1 2|unitless 2 0.45|unitless 3 12000|unitless 4 3");
        add("depths.xlsx?wide", "10[m] 2026-01-31T12:00:00 1|20[m] 2026-01-31T12:00:00 10", "converted");
        add("keys.xlsx?station=depth&where=height=2", "10 1 5");
        add("minutes.xlsx", "minutes 60 5|minutes 120 6");
        add("minutes.xlsx?time=time", "minutes 60 5|minutes 120 6");
        add("merged.xlsx", "a 2 6|a 3 7", "merged.xlsx:5: the station's name is empty");
        add("strict.xlsx", "strict 0 7.1");
        add("notes.xlsx", "a 2026-01-31T12:00:00 7.1", "hidden or have no numbers: \"About\", \"List\"");
        add("two.xlsx", "", "--sheet: \"Süd\", \"Nord\"");
        add("two.xlsx?sheet=SÜD", "a 2026-01-31T12:00:00 7.1");
        add("two.xlsx?sheet=2", "n 2026-01-31T12:00:00 3");
        add("two.xlsx?sheet=3", "", "no sheet \"3\"");
        add("broken.xlsx", "", "not well formed");
        add("far.xlsx", "", "1,048,576 rows");
        add("lacking.xlsx", "", "a text that it lacks");
    }

    void workbooks() { check(); }

    void sounds_data()
    {
        addColumns();
        add("two.wav?length=1", "two-1 0 -32768|two-2 0 2|two-1 0.25 3|two-2 0.25 32767");
        add("two.wav?count=3&rate=1&raw=i16", "two-1 0 -32768 3|two-2 0 2");
        add("two.wav?raw=f32", "", "it is a WAV file");
        add("two.wav?channels=3", "", "the WAV file has 2");
        for (const QString ending : {"flac", "aiff", "w64", "wav.gz"}) {
            add("two." + ending, "two-1 0 -32768 3|two-2 0 2 32767");
        }
        add("w1.wav", "w1 0 0 255");
        add("w3.wav", "w3 0 -8388608 8388607");
        add("w4.wav", "w4 0 -70000 5");
        add("float.wav", "float 0 -0.5 0.25");
        add("tagged.wav", "tagged 0 1 2 3 4");
        add("padded.wav", "padded 0 1 2 3 4");
        add("growing.wav", "growing 0 1 2 3 4");
        add("stale.wav", "stale 0 1 2 3 4");
        add("piped.wav", "piped 0 1 2 3 4");
        add("cut.wav", "cut 0 1 2", "cut short");
        add("head.wav", "", "in its header");
        addFile("radio?raw=cu8", "\x8a\x75\x75\x8a", "radio 0 14.849242 14.849242");
        addFile("signed?raw=ci8", "\xfd\x04", "signed 0 5");
    }

    void sounds() { check(); }

    void encodings_data()
    {
        addColumns();
        constexpr std::string_view names = "station,value\nb,1\nK\xf6ln\x96West,2\n";
        addFile("names.csv", names, "", "in line 3, the station's name \"K\uFFFDln\uFFFDWest\" is not UTF-8");
        addFile("names.csv?encoding=cp1252", names, "b 0 1|Köln–West 1 2");
        addFile("names.csv?encoding=klingon", names, "", "\"klingon\" is not an encoding");
        addFile("marked.csv?encoding=cp1252", "\uFEFFstation,value\nKöln,1\n", "Köln 0 1");
        addFile("japan.csv?encoding=shift_jis", "station,value\n\x93\x8c\x8b\x9e,1\n", "東京 0 1");
        constexpr std::string_view remarks = "station,temp,H\xf6he (\xb5m),note\na,1,5,b\xf6ig\na,2,6,ok\n";
        addFile("remarks.csv?value=temp", remarks, "a 0 1|a 1 2");
        addFile("remarks.csv?value=temp&where=note=ok", remarks, "a 0 2");
        addFile("remarks.csv?value=temp&where=note=böig", remarks, "", "--encoding");
        addFile("remarks.csv?value=3", remarks, "", "--encoding");
        addFile("remarks.csv?value=Höhe", remarks, "", "--encoding");
        addFile("wide.csv?wide", "time,a,\xe4\n1,2,3\n", "", "--encoding");
        addFile("noise.csv", "station,value\na,1\na,\xff\n", "a 0 1", "give --encoding");
    }

    void encodings() { check(); }

    void liveTextIsDecodedToo()
    {
        constexpr std::string_view text = "station,value\n\x93\x8c,1\nb,2\n";
        ColumnChoice japanese;
        japanese.encoding = "shift_jis";
        for (const Medium medium : {Medium::Pipe, Medium::Link, Medium::Messages}) {
            QCOMPARE(readLive(text, medium, japanese), "東;b;");
        }
    }

    void formatsAreRefusedByName_data()
    {
        addColumns();
        add("a.npz", "", ".npz");
        add("a.pkl", "", "pickle");
        add("a.ods", "", "OpenDocument");
        add("a.docx", "", "Word");
        add("db", "", "sqlite3 -header -csv");
        add("db/a.db", "", "sqlite3 -header -csv");
        addFile("a.parquet", "PAR1\x15\x04", "", "Parquet");
        addFile("a.parquet?raw=u8", "PAR1\x15\x04", "", "Parquet");
        addFile("a.parquet?raw=u8&offset=4", "PAR1\x15\x04", "a 0 21 4");
        addFile("a.grb.gz", "GRIB\0\0\0\2"sv, "", "GRIB");
        addFile("a.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "", ".xls");
        addFile("big.tif", "II+\0\x08\0\0\0"sv, "", "TIFF");
        addFile("a.xpt", "HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!\0"sv, "", "SAS");
        addFile("a.lzma", "]\0\0\x80\0\xff\xff\xff\xff\xff\xff\xff\xff"sv, "", "xz -dc");
        add("window.zst", "", "zstd -d --long=31");
        addFile("a.xml", "\n<?xml version=\"1.0\"?>\n", "", "it is XML");
        addFile("a.nmea", "5,C*15\n$IIMTW,12.5,C*15\n$GPHDT,10.0,T\n", "", "NMEA");
        addFile("b.nmea", "2026-01-01 10:00:00.5 $IIMTW,12.5,C*15\n", "", "NMEA");
        addFile("c.nmea", "\\c:1767225600*5A\\!AIVDM,1,1,,A,13u,0*4B\n", "", "NMEA");
        addFile("d.nmea?value=2&no-header", "$IIMTW,12.5,C*15\n", "d 0 12.5");
        addFile("light.csv?value=PAR2", "PAR1,PAR2\n1,2\n", "light 0 2");
        addFile("stocks.csv?value=2", "<TICKER>,<CLOSE>\nA,2\n", "A 0 2");
        addFile("symbols.csv", "station,value\n$GOOGL,2\n$GOOGL,3\n", "$GOOGL 0 2|$GOOGL 1 3");
        addFile("kept.csv", "time,value,raw\n1,2,\"$IIMTW,2,C*15\"\n2,3,\"$IIMTW,3,C*15\"\n", "kept 1 2|kept 2 3");
    }

    void formatsAreRefusedByName() { check(); }

    void liveSourcesNameFormatsToo()
    {
        QVERIFY(readLive("PAR1\x15\x04", Medium::Pipe).contains("error: it is Parquet"));
        QVERIFY(readLive("\x1f\x8b\x08\x08", Medium::Pipe).contains("gzip -dc"));
        for (const Medium medium : {Medium::Pipe, Medium::Link, Medium::Messages}) {
            QVERIFY(readLive("$IIMTW,12.5,C*15\r\n", medium).contains("NMEA"));
        }
    }
};

QTEST_GUILESS_MAIN(PackedFilesTest)
#include "packed_files_test.moc"
