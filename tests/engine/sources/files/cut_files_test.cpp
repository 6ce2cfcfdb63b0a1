// Text files that end too early.

#include "tests/engine/sources/files/file_cases.h"

using namespace tidemark;
using namespace tidemark::test;

class CutFilesTest : public QObject, TextFileCases {
    Q_OBJECT

private slots:
    void aLastLineWithoutItsEnding_data()
    {
        addColumns();
        const auto cut = [](const char* name, const char* contents, const char* settings, const char* updates) {
            add(name, contents, settings, updates, "the file is cut short here");
        };
        cut("digits", "time,value\n1,1491.5\n2,1492.25\n3,14", "", "f 1 1491.5|f 2 1492.25");
        cut("decimal commas", "time;value\r\n1;-21,5\r\n2;-22,25\r\n3;-2", "", "f 1 -21.5|f 2 -22.25");
        cut("counts", "value\n410\nNA\n398\n402\n420\n41", "", "f 0 410|f 1 398|f 2 402|f 3 420");
        cut("decimals", "value\n0.25\n0.50\n0.75\n0.25\n0.2", "", "f 0 0.25|f 1 0.5|f 2 0.75|f 3 0.25");
        cut("an exponent", "value\n1.5e+03\n1.6e+03\n1.7e+03\n1.8e+03\n1.9e+0", "",
            "f 0 1500|f 1 1600|f 2 1700|f 3 1800");
        cut("a time", "value,time\n1,110\n2,120\n3,130\n4,140\n5,15", "", "f 110 1|f 120 2|f 130 3|f 140 4");
        cut("a station", "value,site\n1,north\n2,south\n3,north\n4,sou", "", "north 0 1|south 1 2|north 2 3");
        cut("bare lines", "a,14.5\nb,14.25\nc,15.5\na,1", "no-header", "a 0 14.5|b 1 14.25|c 2 15.5");
        cut("NDBC", "#YY MM DD hh WTMP\n2026 01 01 00 12.5\n2026 01 01 01 12.6\n2026 01 01 02 1", "",
            "f 2026-01-01T00:00:00 12.5|f 2026-01-01T01:00:00 12.6");
        add("whole", "time,value\n1,1491.5\n2,1492.25\n3,1493", "", "f 1 1491.5|f 2 1492.25|f 3 1493");
        add("with its ending", "time,value\n1,1491.5\n2,1492.25\n3,14\n", "", "f 1 1491.5|f 2 1492.25|f 3 14");
        add("no trailing zeros", "value\n1.5\n2.5\n3.5\n4.5\n5", "", "f 0 1.5|f 1 2.5|f 2 3.5|f 3 4.5|f 4 5");
        add("counting down", "value\n13\n12\n11\n10\n9", "", "f 0 13|f 1 12|f 2 11|f 3 10|f 4 9");
        add("switched off", "value\n1.0\n2.0\n3.0\n4.0\n0", "", "f 0 1|f 1 2|f 2 3|f 3 4|f 4 0");
        add("a column that is not read", "value,x\n1,1491.5\n2,1492.25\n3,14", "", "f 0 1|f 1 2|f 2 3");
        add("JSON", "{\"value\":14.5}\n{\"value\":15.5}\n{\"value\":1}", "", "f 0 14.5|f 1 15.5|f 2 1");
    }

    void aLastLineWithoutItsEnding() { check(); }

    void aGzipFileMayBeCutAnywhere()
    {
        const ScratchFolder folder;
        folder.write("whole.gz", "when,level\n2026-01-01,1492.25\n2026-01-02,1492.75\n");
        const QByteArray packed = folder.read("whole.gz");
        folder.write("in/sound.csv", "when,level\n2025-01-01,1\n");
        const QString all =
            "sound 2025-01-01T00:00:00 1|cut 2026-01-01T00:00:00 1492.25|cut 2026-01-02T00:00:00 1492.75|";
        QString last;
        for (qsizetype size = 2; size < packed.size(); ++size) {
            folder.write("in/cut", packed.left(size));
            const Reading reading({folder.file("in")});
            last = reading.updates;
            QVERIFY2(all.startsWith(reading.updates + '|') && reading.skipped == 1, qPrintable(reading.messages));
            QVERIFY2(reading.messages.contains("cut short"), qPrintable(reading.messages));
        }
        QCOMPARE(last + '|', all);
    }
};

QTEST_GUILESS_MAIN(CutFilesTest)
#include "cut_files_test.moc"
