#include "engine/formats/reading_options.h"
#include "engine/formats/wire/frame.h"
#include "engine/formats/wire/frames_or_text.h"
#include "engine/formats/wire/message_reader.h"
#include "engine/formats/wire/update_encoder.h"
#include "tests/engine/formats/fuzz/fuzz_parsers.h"

#include <QDir>
#include <QTest>

#include <fmt/format.h>

#include <random>
#include <set>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

class Rows final : public RowSink {
public:
    void row(const Row& row) override
    {
        const std::string time = row.time ? fmt::format("@{}", row.time->time_since_epoch().count()) : "";
        all << QString::fromStdString(fmt::format("{}{} {}", row.station, time, fmt::join(row.readings.values(), " ")))
                   .trimmed();
    }
    void badRow(std::size_t /*line*/, std::string_view /*cause*/) override { all << "bad"; }

    QStringList all;
};

QByteArray frame(std::string_view station, const std::vector<float>& readings, std::optional<Time> time = {},
                 bool withChecksum = false)
{
    std::string bytes;
    appendFrame(bytes, station, time, readings, withChecksum);
    return QByteArray::fromStdString(bytes);
}

QByteArray wideFrame(std::string_view station, const std::vector<double>& readings, bool withChecksum = false)
{
    std::string bytes;
    appendFrame(bytes, station, std::nullopt, readings, withChecksum);
    return QByteArray::fromStdString(bytes);
}

QByteArrayList fuzzSeeds()
{
    QByteArrayList seeds;
    for (const QFileInfo& seed : QDir(":/seeds").entryInfoList()) {
        if (QFile file(seed.filePath()); file.open(QIODevice::ReadOnly)) {
            seeds << file.readAll();
        }
    }
    return seeds;
}

QString readStream(const QByteArray& bytes, qsizetype piece)
{
    Rows rows;
    FramesOrText reader("link", {}, Medium::Link, rows);
    for (qsizetype at = 0; at < bytes.size(); at += piece) {
        reader.feed(bytes.mid(at, piece).toStdString());
    }
    reader.finish();
    return rows.all.join('|');
}

} // namespace

class WireFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void aFrameIsTheDocumentedBytes()
    {
        QCOMPARE(frame("b2", {2.5F}, Time(1ns)).toHex(), "ff544d46"
                                                         "01"
                                                         "00"
                                                         "0200"
                                                         "01000000"
                                                         "0100000000000000"
                                                         "62320000"
                                                         "00002040"
                                                         "ff454e44");
        QCOMPARE(frameChecksum("123456789"), 0xcbf43926U);
        QCOMPARE(wideFrame("b2", {2.5}).toHex(), "ff544d46"
                                                 "01"
                                                 "05"
                                                 "0200"
                                                 "01000000"
                                                 "0000000000000000"
                                                 "62320000"
                                                 "0000000000000440"
                                                 "ff454e44");
    }

    void streamsReadAlikeHoweverTheyAreCut_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("rows");
        const QByteArray good = frame("b1", {1, 2});
        const auto changed = [&](qsizetype at, const QByteArray& bytes) {
            return QByteArray(good).replace(at, bytes.size(), bytes) + good;
        };
        QTest::newRow("frames") << good + frame("", {}) + frame("three", {3}, Time(5ns), true)
                                << "b1 1 2|link|three@5 3";
        QTest::newRow("float64 at either alignment")
            << wideFrame("a", {16'777'217, 0.1}) + wideFrame("buoy-2", {1e300}, true) + wideFrame("c", {0.1}) +
                   wideFrame("d", {}) + good
            << "a 16777217 0.1|buoy-2 1e+300|c 0.1|d|b1 1 2";
        QTest::newRow("a flag past that of the position") << changed(5, "\x20") << "bad|b1 1 2";
        QTest::newRow("garbage between frames") << good + "junk\xff" + good << "b1 1 2|bad|b1 1 2";
        QTest::newRow("banner before frames") << "Hello there\n" + good << "bad|b1 1 2";
        QTest::newRow("later version") << changed(4, "\x02") << "bad|b1 1 2";
        QTest::newRow("oversized") << changed(8, "\xff\xff\xff\xff") << "bad|b1 1 2";
        QTest::newRow("count too high") << changed(8, "\x40") << "bad|b1 1 2";
        QTest::newRow("lost bytes") << good.left(26) + good + good << "bad|b1 1 2|b1 1 2";
        QTest::newRow("cut short") << good + good.chopped(1) << "b1 1 2|bad";
        QTest::newRow("checksum") << frame("b1", {1}, {}, true).replace(25, 1, "x") + good << "bad|b1 1 2";
        QTest::newRow("bare") << QByteArray("b1,1,2\r\n\r\n44013, 3 \nb1,[]\n") << "b1 1 2|44013 3|b1";
        QTest::newRow("bare, as others write it")
            << QByteArray("\"b1\",\"1\",\"2\"\nb2;3;4\nb3\t5\t6\nb4\t, 7\nb5;1,5\n")
            << "b1 1 2|b2 3 4|b3 5 6|b4 7|b5 1.5";
        QTest::newRow("title row") << QByteArray("Report,,\nb1,1,2\n") << "Report nan nan|b1 1 2";
        QTest::newRow("banner like a header") << QByteArray("Logger, v2, ready\r\n\r\nb1,1,2\n") << "bad|b1 1 2";
        QTest::newRow("stray quote") << QByteArray("station,value\n\"a,1\nb,2\nc\",3\n") << "bad|b 2|c\" 3";
        QTest::newRow("other quantities") << QByteArray("buoy\ttemp\twind\nb1\t1\t2\n") << "bad|bad";
        QTest::newRow("numbers") << QByteArray("1.5\n-2\n") << "link 1.5|link -2";
        QTest::newRow("banner") << QByteArray("Logger v2, ready\n\n\nb1,1\n") << "bad|b1 1";
        QTest::newRow("header") << QByteArray("Booting\nvalue,time,station\n7,2,b1\n") << "bad|b1@2000000000 7";
        QTest::newRow("joined in a line") << QByteArray("lue\":4}\n{\"station\":\"b1\",\"value\":5}") << "bad|b1 5";
        QTest::newRow("readings with no station") << QByteArray("1.5,2.5\n") << "bad";
        QTest::newRow("short numbers") << QByteArray("512,4,7\n1023,4,7\n\"12\",4,7\n44013,4,7\n")
                                       << "bad|bad|12 4 7|44013 4 7";
        QTest::newRow("no line ending") << QByteArray("b1,1\nb1,2") << "b1 1|bad";
    }

    void streamsReadAlikeHoweverTheyAreCut()
    {
        QFETCH(const QByteArray, bytes);
        QFETCH(const QString, rows);
        for (qsizetype piece = 1; piece <= bytes.size(); ++piece) {
            QCOMPARE(readStream(bytes, piece), rows);
        }
    }

    void theRestOfACutLineIsNotRead_data()
    {
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("next");
        QTest::addColumn<QString>("rows");
        QTest::newRow("reading") << "a,1\nb,14" << "92.25\nc,3\n" << "a 1|bad|bad|c 3";
        QTest::newRow("name") << "a,1\nb1" << "2,14\nc,3\n" << "a 1|bad|bad|c 3";
        QTest::newRow("number alone") << "1\n14" << "92\n3\n" << "link 1|bad|bad|link 3";
        QTest::newRow("more readings than before") << "a,1\nb,14" << "92,5,6\nc,3\n" << "a 1|bad|bad|c 3";
        QTest::newRow("first line") << "b,14" << "92\nc,3\n" << "bad|bad|c 3";
        QTest::newRow("sent again") << "a,1\nb,14" << "b,1492\n" << "a 1|bad|b 1492";
        QTest::newRow("another line") << "a,1\nb,14" << "c,3,4\n" << "a 1|bad|c 3 4";
        QTest::newRow("not cut") << "1\n" << "2\n" << "link 1|link 2";
    }

    void theRestOfACutLineIsNotRead()
    {
        QFETCH(const QString, first);
        QFETCH(const QString, next);
        Rows rows;
        FramesOrText reader("link", {}, Medium::Link, rows);
        for (const QString& stream : {first, next}) {
            reader.feed(stream.toStdString());
            reader.finish();
        }
        QTEST(rows.all.join('|'), "rows");
    }

    void aLinkOutlastsASecondHeaderThatCannotBeRead()
    {
        QCOMPARE(readStream("zz\n1\n2\n3\nzz,zz\nstation,value\nb1,4\n", 1), "link 1|link 2|link 3|bad|b1 4");
    }

    void anEndlessLineIsRefusedAndNotKept()
    {
        Rows rows;
        FramesOrText reader("link", {}, Medium::Link, rows);
        const std::string piece(std::size_t{1} << 20, '7');
        for (int i = 0; i < 100; ++i) {
            reader.feed(piece);
            QVERIFY(reader.heldBytes() <= 2 * maxLineBytes);
        }
        reader.feed("\nb1,1\n");
        QCOMPARE(rows.all.join('|'), "bad|b1 1");
    }

    void anyNameAndReadingSurvivesEveryFormat()
    {
        const std::vector<float> readings = {1e-45F, -3.4028235e38F, 0.1F};
        for (const WireFormat format : {WireFormat::Json, WireFormat::Csv, WireFormat::Binary}) {
            for (const std::string name :
                 {"a,b", "a;b", "say \"x\"", "1.5", "7", "#7", "{x", "station", "bou\u00e9e 1", "=1+1"}) {
                std::string bytes;
                UpdateEncoder(format).append(bytes, 0, name, std::nullopt, readings);
                QCOMPARE(readStream(QByteArray::fromStdString(bytes), 1000),
                         QString::fromStdString(name + " 1e-45 -3.4028235e+38 0.1"));
            }
        }
    }

    void theOptionsSettleAShortFirstNumber()
    {
        const auto read = [](const std::vector<ReadingSetting>& settings, Medium medium) {
            Rows rows;
            const ColumnChoice choice = withSettings({}, settings);
            if (medium == Medium::Messages) {
                MessageReader("in", choice, rows).read("512,4\n1023,5\n", "sender");
            } else {
                FramesOrText reader("in", choice, medium, rows);
                reader.feed("512,4\n1023,5\n");
                reader.finish();
            }
            return rows.all.join('|');
        };
        QVERIFY_THROWS_EXCEPTION(InputError, read({}, Medium::Pipe));
        QCOMPARE(read({}, Medium::Messages), "bad|bad");
        for (const Medium medium : {Medium::Pipe, Medium::Link, Medium::Messages}) {
            QCOMPARE(read({{"value", "1-2"}}, medium), "in 512 4|in 1023 5");
            QCOMPARE(read({{"no-header", ""}, {"wide", ""}}, medium), "1 512|2 4|1 1023|2 5");
            QCOMPARE(read({{"station", "1"}}, medium), "512 4|1023 5");
            QCOMPARE(read({{"no-header", ""}}, medium), "512 4|1023 5");
        }
    }

    void oneSendersHeaderIsNotAnothers()
    {
        Rows rows;
        MessageReader reader("link", {}, rows);
        reader.read("value,station\n", "first");
        reader.read("7000,8", "second");
        reader.read("7,8", "first");
        reader.read("{\n  \"station\": \"b1\",\n  \"value\": 2\n}", "third");
        reader.read("{\"station\":", "third");
        QCOMPARE(rows.all.join('|'), "7000 8|8 7|b1 2|bad");
    }

    void aSocketsOwnHeaderComesBeforeItsHosts()
    {
        Rows rows;
        MessageReader reader("link", {}, rows);
        reader.read("station,value,battery", "host:1", "host");
        reader.read("station,battery,value", "host:2", "host");
        reader.read("a,15,3", "host:1", "host");
        reader.read("b,16", "host:1", "host");
        reader.read("c,3,17", "host:3", "host");
        reader.read("d,18", "host:4", "host");
        QCOMPARE(rows.all.join('|'), "a 15|bad|c 17|d 18");
    }

    void aStopReadsTheWholeLinesThatWereHeldBack()
    {
        Rows rows;
        FramesOrText reader("pipe", {}, Medium::Pipe, rows);
        reader.feed("station,value\na,1\n\"b,2\nc,3\nd,4");
        reader.stop();
        QCOMPARE(rows.all.join('|'), "a 1|bad|c 3");
    }

    void theSeedsReachEveryParser()
    {
        std::set<std::string> formats;
        for (QByteArray seed : fuzzSeeds()) {
            for (int options = 0; options < fuzzedOptions; ++options) {
                seed.front() = static_cast<char>((options + 1) * fuzzedPieceSizes - 1);
                formats.insert(fuzzParsers(seed.toStdString()));
            }
        }
        for (const char* const format :
             {"CSV", "Bare CSV lines", "NDBC", "JSON", "JSON lines", "InfluxDB line protocol", "Labelled lines",
              "Binary frames", "sheet", "npy", "compressed", "times", "readings"}) {
            QVERIFY2(formats.contains(format),
                     fmt::format("{} is not among {}", format, fmt::join(formats, ", ")).c_str());
        }
    }

    void mutatedSeedsBreakNoReader()
    {
        const QByteArrayList seeds = fuzzSeeds();
        QVERIFY(seeds.size() >= 6);
        std::mt19937 random(1);
        const auto below = [&](qsizetype limit) { return static_cast<qsizetype>(random() % limit); };
        for (int round = 0; round < 10'000; ++round) {
            QByteArray bytes = seeds[below(seeds.size())];
            for (qsizetype changes = 1 + below(4); changes > 0; --changes) {
                const QByteArray& other = seeds[below(seeds.size())];
                const QByteArray piece = below(2) == 0 ? QByteArray(1, static_cast<char>(random()))
                                                       : other.mid(below(other.size()), below(30));
                const qsizetype at = below(bytes.size() + 1);
                bytes.replace(at, std::min(below(4), bytes.size() - at), piece);
            }
            bytes.front() = below(2) == 0 ? static_cast<char>(random()) : bytes.front();
            bytes += below(2) == 0 ? QByteArray(1, static_cast<char>(below(fuzzedReaders))) : QByteArray();
            try {
                fuzzParsers(bytes.toStdString());
            } catch (const std::exception& error) {
                QFAIL(error.what() + (": " + bytes.toPercentEncoding()));
            }
        }
    }
};

QTEST_GUILESS_MAIN(WireFormatsTest)
#include "wire_formats_test.moc"
