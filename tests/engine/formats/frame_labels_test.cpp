// Frames that carry a variable, a unit, a group and a position.

#include "engine/formats/wire/frame.h"
#include "tests/engine/formats/series_transcript.h"

using namespace tidemark;
using namespace tidemark::test;
using namespace std::string_literals;

namespace {

std::string frameOf(const char* station, float reading, const UpdateLabels& labels)
{
    std::string bytes;
    appendFrame(bytes, station, std::nullopt, std::span(&reading, 1), true, labels);
    return bytes;
}

std::string threeFrames()
{
    return frameOf("a", 1, {"WVHT", "m", "north", Location{1.5, -2}}) + frameOf("a", 2, {"WSPD", "knots"}) +
           frameOf("b", 3, {"WVHT", "m"});
}

SeriesTranscript read(const std::string& bytes, const char* options, Medium medium = Medium::File)
{
    SeriesTranscript rows;
    rows.read(bytes, options, medium);
    return rows;
}

} // namespace

class FrameLabelsTest : public QObject {
    Q_OBJECT

private slots:
    void bytesAreAsDocumented()
    {
        const float one = 1;
        const auto bytesOf = [&](const UpdateLabels& labels) {
            std::string bytes;
            appendFrame(bytes, "a", Time(Duration(7)), std::span(&one, 1), false, labels);
            return QByteArray::fromStdString(bytes).toHex();
        };
        const auto hex = [](const char* text) { return QByteArray(text).replace(' ', ""); };
        QCOMPARE(bytesOf({}), hex("ff544d46 01 00 0100 01000000 0700000000000000 61000000 0000803f ff454e44"));
        QCOMPARE(bytesOf({"bb", "c", "ddd", Location{1, 2}}),
                 hex("ff544d46 01 18 0100 01000000 0700000000000000 0200 0100 0300 0000 0000803f 00000040"
                     "61 6262 63 646464 00 0000803f ff454e44"));
    }

    void optionsChoose()
    {
        const SeriesTranscript all = read(threeFrames(), "variables=all&group=any");
        QCOMPARE(all.updates.join('|'), "a:WVHT[north] 1 (1.5 -2) m|a:WSPD[] 2 kn|b:WVHT[] 3 m");
        QCOMPARE(all.variables, "WVHT=m,WSPD=kn");
        QCOMPARE(read(threeFrames(), "variables=wspd").text(), "a:wspd 2");
        for (const QString name : {"WVHT", "WSPD"}) {
            QCOMPARE(onlyOf(name, all.updates), read(threeFrames(), qPrintable("group=g&value=" + name)).updates);
        }
    }

    void plainFramesAreOfTheVariableValue()
    {
        QCOMPARE(read(frameOf("a", 1, {}), "variables=all").text(), "a:value 1");
        QCOMPARE(read(frameOf("a", 1, {}), "variables=x", Medium::Link).text(), "!1");
    }

    void framesMayBeCutAnywhere()
    {
        for (std::size_t piece = 1; piece < 60; ++piece) {
            SeriesTranscript rows;
            rows.read(threeFrames(), "variables=all", Medium::Link, piece);
            QCOMPARE(rows.text(), "a:WVHT 1 (1.5 -2)|a:WSPD 2|b:WVHT 3");
        }
    }

    void variablesAreNotPooled()
    {
        const SeriesTranscript rows = read(threeFrames() + frameOf("c", 4, {}), "");
        QCOMPARE(rows.text(), "a 1 (1.5 -2)|!2|b 3|!4");
        QVERIFY(rows.lastCause.contains("--variables"));
        QCOMPARE(read(frameOf("c", 4, {}) + threeFrames(), "").text(), "c 4|!2|!3|!4");
        QCOMPARE(read(threeFrames(), "value=WVHT,WSPD").text(), "a 1 (1.5 -2)|!2|b 3");
    }

    void anUnknownVariableIsNamed()
    {
        QCOMPARE(read(threeFrames(), "variables=WVHT,PRES", Medium::Pipe).text(),
                 "error: no variable \"PRES\"; it has WVHT, WSPD");
        QVERIFY(read(threeFrames(), "value=PRES").text().startsWith("error: no variable \"PRES\""));
    }

    void badLabelsCostOneFrame()
    {
        for (const std::string& variable : {std::string(257, 'x'), "a\xfe"s}) {
            QCOMPARE(read(frameOf("a", 1, {variable}) + frameOf("b", 2, {"x"}), "variables=all").text(), "!1|b:x 2");
        }
        QCOMPARE(read(frameOf("a", 1, {.location = Location{91, 0}}), "").text(), "a 1");
    }

    void variablesHaveALimit()
    {
        std::string bytes;
        for (std::size_t i = 0; i <= maxVariables; ++i) {
            bytes += frameOf("a", 1, {std::to_string(i)});
        }
        const SeriesTranscript rows = read(bytes, "variables=all", Medium::Link);
        QCOMPARE(rows.updates.size(), 256);
        QVERIFY(rows.lastCause.contains("limit of 256"));
    }
};

QTEST_APPLESS_MAIN(FrameLabelsTest)
#include "frame_labels_test.moc"
