#include "tests/engine/sources/files/file_cases.h"
#include "tests/support/live/peers.h"
#include "tests/support/program.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

template <class Number>
QByteArray bytesOf(const std::vector<Number>& numbers)
{
    return {reinterpret_cast<const char*>(numbers.data()), static_cast<qsizetype>(numbers.size() * sizeof(Number))};
}

} // namespace

class BinaryFilesTest : public QObject, FileCases<QByteArray> {
    Q_OBJECT

private slots:
    void rawFiles_data()
    {
        addColumns();
        const QByteArray five = bytesOf<float>({1, 2, 3, 4, 5});
        add("f32", five, "raw=f32&length=2", "f 0 1 2|f 1 3 4|f 2 5");
        add("a part", five, "raw=f32&offset=4&count=3", "f 0 2 3 4");
        add("channels", five, "raw=f32&channels=2&length=2&rate=4", "f-1 0 1 3|f-2 0 2 4|f-1 0.5 5");
        add("missing", bytesOf<float>({1, NAN, -9}), "raw=f32&missing=-9", "f 0 1");
        add("f64", bytesOf<double>({0.1, 1e300}), "raw=f64", "f 0 0.1 1e+300");
        add("f64 in channels", bytesOf<double>({1234567.89, 0.5}), "raw=f64&channels=2", "f-1 0 1234567.89|f-2 1 0.5");
        add("a code that f32 rounds", bytesOf<float>({0.1F, -99.9F, 9.96921e36F}),
            "raw=f32&missing=-99.9&missing=9.969209968386869e36", "f 0 0.1");
        add("an f32's code in f64", bytesOf<double>({0.1, double{9.96921e36F}}), "raw=f64&missing=9.96921e36",
            "f 0 0.1");
        add("a code's neighbour", bytesOf<std::int32_t>({2'147'483'647, 2'147'483'646}), "raw=i32&missing=2147483647",
            "f 0 2147483646");
        add("u32", bytesOf<std::uint32_t>({16'777'217, 4'294'967'295}), "raw=u32", "f 0 16777217 4294967295");
        add("i64", bytesOf<std::int64_t>({-9'007'199'254'740'991, 9'007'199'254'740'993}), "raw=i64",
            "f 0 -9007199254740991 9007199254740992");
        add("cf64", bytesOf<double>({1, 1, 0, 16'777'217, 1e300, 0}), "raw=cf64", "f 0 1.4142135 16777217 1e+300");
        add("i16", bytesOf<std::int16_t>({-2, 3}), "raw=i16", "f 0 -2 3");
        add("i32", bytesOf<std::int32_t>({-70'000}), "raw=i32", "f 0 -70000");
        add("u8", "\xff\x01", "raw=u8", "f 0 255 1");
        add("ci16", bytesOf<std::int16_t>({3, -4, -32768, 0}), "raw=ci16", "f 0 5 32768");
        add("cf32", bytesOf<float>({-3, 4, 0, 1e30F}), "raw=cf32", "f 0 5 1e+30");
        add("big-endian", QByteArray::fromHex("3fc00000"), "raw=f32&big-endian", "f 0 1.5");
        add("big-endian pairs", QByteArray::fromHex("0003fffc"), "raw=ci16&big-endian", "f 0 5");
        add("spare bytes", five + 'x', "raw=f32", "f 0 1 2 3 4 5", "last 1 bytes");
        add("count too high", five, "raw=f32&count=6", "", "only 5 values");
        add("offset too far", five, "raw=f32&offset=20", "", "no whole value");
        add("too long", five, "raw=f32&length=1048577", "", "1048576");
        add("empty", "", "raw=f32", "", "it is empty");
        add("no type", five, "", "", "--raw");
        add("an option without a type", "value\n1\n", "length=2", "", "need --raw");
    }

    void rawFiles()
    {
        QFETCH(const QByteArray, contents);
        QFETCH(const QString, settings);
        const ScratchFolder folder;
        COMPARE_READING(Reading({folder.file("f.bin", contents) + '?' + settings}));
    }

    void binaryFilesOfOneNameAreToldApart()
    {
        const ScratchFolder folder;
        for (const QString site : {"a", "b"}) {
            folder.write("raw/" + site + "/f.bin", bytesOf<float>({1, 2}));
        }
        const QString options = "?raw=f32&channels=2&rate=1";
        const QString wanted = "a/f-1 0 1|a/f-2 0 2|b/f-1 0 1|b/f-2 0 2";
        QCOMPARE(Reading({folder.file("raw") + options}).updates, wanted);
        QCOMPARE(Reading({folder.file("raw/a/f.bin") + options, folder.file("raw/b/f.bin") + options}).updates, wanted);
    }

    void numpyFiles_data()
    {
        addColumns();
        add("one dimension", "arange(3.0)", "length=2", "f 0 0 1|f 1 2");
        add("rows", "arange(6, dtype='>i2').reshape(2, 3)", "rate=2", "f 0 0 1 2|f 0.5 3 4 5");
        add("stored by column", "arange(6, dtype='f4').reshape(3, 2).T", "", "f 0 0 2 4|f 1 1 3 5");
        add("a station a column", "arange(4, dtype='f2').reshape(2, 2)", "wide&rate=1",
            "f-1 0 0|f-2 0 1|f-1 1 2|f-2 1 3");
        add("complex", "array([3 + 4j])", "", "f 0 5");
        add("three dimensions", "zeros((1, 1, 1))", "", "", "3 dimensions");
        add("text", "array(['a'])", "", "", "plain array of numbers");
    }

    void numpyFiles()
    {
        NEED_NUMPY();
        QFETCH(const QByteArray, contents);
        QFETCH(const QString, settings);
        const ScratchFolder folder;
        QVERIFY(feed(pythonWithNumpy(), {"-c", "import sys, numpy; numpy.save(sys.argv[1], numpy." + contents + ')',
                                         folder.file("f.npy")}));
        COMPARE_READING(Reading({folder.file("f.npy") + '?' + settings}));
        COMPARE_READING(Reading({folder.file("") + '?' + settings}));
        QVERIFY(Reading({folder.file("cut.npy", folder.read("f.npy").chopped(1))}).updates.isEmpty());
    }

    void appendedNumpyArraysAreOne()
    {
        NEED_NUMPY();
        const ScratchFolder folder;
        const auto saved = [&](const QByteArray& arrays) {
            const QByteArray script = "import sys; from numpy import *; f = open(sys.argv[1], 'wb')\n"
                                      "for a in " +
                                      arrays + ": save(f, a)";
            feed(pythonWithNumpy(), {"-c", script, folder.file("f.npy")});
            return folder.file("f.npy");
        };
        QCOMPARE(Reading({saved("[[[1, 2]], zeros((0, 2), int), [[3, 4], [5, 6]], [[7, 8]]]")}).updates,
                 "f 0 1 2|f 1 3 4|f 2 5 6|f 3 7 8");
        QVERIFY(Reading({folder.file("cut.npy", folder.read("f.npy").chopped(1))}).messages.contains("cut short"));
        QCOMPARE(Reading({folder.file("more.npy", folder.read("f.npy") + "left over")}).skipped, 1U);
        QCOMPARE(Reading({saved("[[1, 2], [3], [4, 5]]") + "?length=4"}).updates, "f 0 1 2 3 4|f 1 5");
        QVERIFY(Reading({saved("[[[1, 2]], [[3, 4, 5]]]")}).messages.contains("number 2 differs"));
    }

    void devicesAndPipesAreReadInTurn()
    {
        QCOMPARE(Reading({"/dev/zero?raw=i16&offset=100000&count=3&length=2&rate=1"}).updates, "zero 0 0 0|zero 2 0");
        const Outcome piped =
            runProgram({"run", "-", "--raw", "f32", "--length", "2", "--rate", "2", "--quantiles", "50"},
                       bytesOf<float>({1, 2, 3}));
        QCOMPARE(piped.out, "time,station,count,p50\n1970-01-01T00:00:00Z,stdin,2,2\n1970-01-01T00:00:01Z,stdin,1,3\n");
        QVERIFY(runProgram({"run", "-", "--raw", "u8"}, "\x93NUMPY\1 more").err.contains("name alone"));
        QVERIFY(runProgram({"run", "-", "--raw", "u8", "--count", "5"}, "abc").err.contains("ended after 3"));
    }
};

QTEST_GUILESS_MAIN(BinaryFilesTest)
#include "binary_files_test.moc"
