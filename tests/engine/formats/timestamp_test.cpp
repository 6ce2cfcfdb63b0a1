#include "engine/core/input_error.h"
#include "engine/core/time.h"
#include "engine/formats/time/time_reader.h"

#include <QTest>

using namespace tidemark;
using namespace std::chrono_literals;

class TimestampTest : public QObject {
    Q_OBJECT

private slots:
    /// The reader takes short cuts where a time is written like the last one.
    void aTimeReadsTheSameAfterAnother()
    {
        const auto outcome = [](TimeReader& reader, const std::string& text) {
            try {
                return formatTime(reader.read(text));
            } catch (const BadRow&) {
                return std::string("bad");
            }
        };
        const auto compare = [&](const std::vector<std::string>& texts, const TimeStyle& style) {
            for (const std::string& first : texts) {
                for (const std::string& second : texts) {
                    TimeReader fresh(style);
                    TimeReader used(style);
                    outcome(used, first);
                    QVERIFY2(outcome(used, second) == outcome(fresh, second),
                             qPrintable(QString("%1 then %2").arg(first.c_str(), second.c_str())));
                }
            }
        };
        for (const char* const date : {"2026-01-31T", "2026-01-31 ", "31.01.2026 ", "Sat Jan 31 ", "2026-01-31T09+"}) {
            std::vector<std::string> texts;
            for (const char* const clock : {"00:00", "09:30", "12:15:59", "23:59:60", "24:00", "24:01", "10:60", "9:05",
                                            "10:00:07.25", "10:00:07,25", "10:00:07.", "10:00.5", "10:0x"}) {
                for (const char* const end : {"", "Z", "+01:00", " -0330", " PM", " 2026"}) {
                    texts.push_back(std::string(date) + clock + end);
                }
            }
            compare(texts, {});
            compare({texts.begin(), texts.begin() + 18}, {.zone = "Europe/Oslo"});
        }
        compare({"2026-01-01T10:00:05Z", "2026-01-01T10:00:61Z", "2026-01-01T10:00:5Z", "2026-01-01T10:00:05Zx",
                 "2026-01-01T10:00:", "20260101T100005.123Z", "20260101T100005.145Z"},
                {});
        compare({"1700000000", "1700000001.", "1700000001.25", "1700000001,25", "1700000001.0000000019", "17000000x1",
                 "1700000000123", "1700000000123.4567", "1700000000123456", "1700000000123456.789", "1700000000e3",
                 "1700000000123456789", "1700000000123456789.9", "9999999999", "9999999999999999999", "1700000001.5e0"},
                {});
    }

    void reads_data()
    {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* text, const char* expected) { QTest::newRow(text) << expected; };
        row("2026-01-01T00:00:00Z", "2026-01-01T00:00:00Z");
        row("2025-04-17T17:00:08", "2025-04-17T17:00:08Z");
        row("2025-03-30 02:30:00", "2025-03-30T02:30:00Z");
        row("2025/3/7 9:05", "2025-03-07T09:05:00Z");
        row("31JAN26:12:15", "2026-01-31T12:15:00Z");
        row("2024-02-29", "2024-02-29T00:00:00Z");
        row("2026-01-01T00:00:00.5+10:00", "2025-12-31T14:00:00.500Z");
        row("2026-01-01 00:00:00,000001 -0330", "2026-01-01T03:30:00.000001Z");
        row("2026-01-01T00:00:00.1234567899Z", "2026-01-01T00:00:00.123456789Z");
        row("2026-01-01 24:00:00 UTC", "2026-01-02T00:00:00Z");
        row("20260508T0010Z", "2026-05-08T00:10:00Z");
        row("20140101120000", "2014-01-01T12:00:00Z");
        row("2025/3/7 9:5:3", "2025-03-07T09:05:03Z");
        row("14.03.2025 09.05.03", "2025-03-14T09:05:03Z");
        row("2025-03-07_09-05-03", "2025-03-07T09:05:03Z");
        row("2025-03-07 09-05", "2025-03-07T09:05:00Z");
        row("2025-03-07T09-05", "2025-03-07T14:00:00Z");
        row("2025-03-07 09:05:03:250", "2025-03-07T09:05:03.250Z");
        row("2025-03-07 9:05 p.m.", "2025-03-07T21:05:00Z");
        row("2025-03-07T09:05+01:00[Europe/Paris]", "2025-03-07T08:05:00Z");
        row("Fri Mar 07 2025 09:05:03 GMT+0100 (Central European Standard Time)", "2025-03-07T08:05:03Z");
        row("0", "1970-01-01T00:00:00Z");
        row("-0.25", "1969-12-31T23:59:59.750Z");
        row("1e-3", "1970-01-01T00:00:00.001Z");
        row("1712698200.000000001", "2024-04-09T21:30:00.000000001Z");
        row("1712698200123", "2024-04-09T21:30:00.123Z");
        row("1712698200123456", "2024-04-09T21:30:00.123456Z");
        row("1712698200123456789", "2024-04-09T21:30:00.123456789Z");
    }

    void reads()
    {
        QFETCH(const QString, expected);
        QCOMPARE(formatTime(TimeReader().read(QTest::currentDataTag())).c_str(), expected);
    }

    void refusesWhatItWouldHaveToGuess()
    {
        for (const char* text : {"",
                                 "01/02/2024",
                                 "2025-02-29",
                                 "2026-13-01",
                                 "2026-01-01T25:00",
                                 "2026-01-01T10:5",
                                 "2026-01-01 13:00 PM",
                                 "2026-01-01T10:00+1",
                                 "2026-01-01T10.5",
                                 "9999-01-01",
                                 "12:00",
                                 "99999999999999999999999",
                                 "2026010100",
                                 "2026-01-01 09.25",
                                 "2026-01-01 09:05:03:12",
                                 "2026-01-01 09:05 (local)",
                                 "noon",
                                 "-",
                                 "1e",
                                 "Jan 31 12:15:59"}) {
            QVERIFY_THROWS_EXCEPTION(BadRow, TimeReader().read(text));
        }
    }

    void firstNumberDecidesForAll()
    {
        TimeReader counter;
        counter.read("5");
        QCOMPARE(counter.read("20140101"), Time(20'140'101s));
        QVERIFY_THROWS_EXCEPTION(BadRow, counter.read("176722560000"));
        QCOMPARE(counter.read("1767225600000"), Time(1'767'225'600s)); // Its clock has been set.
        TimeReader dates;
        dates.read("20140101");
        QVERIFY_THROWS_EXCEPTION(BadRow, dates.read("20140132"));
    }

    void readsLocalTimesInAnyYear_data()
    {
        QTest::addColumn<QString>("zone");
        QTest::addColumn<QString>("local");
        QTest::addColumn<QString>("utc");
        const auto row = [](const char* name, const char* zone, const char* local, const char* utc) {
            QTest::newRow(name) << zone << local << utc;
        };
        row("local mean time", "Europe/Berlin", "1850-07-01 12:00", "1850-07-01T11:06:32Z");
        row("summer before 1970", "America/New_York", "1960-07-01 12:00", "1960-07-01T16:00:00Z");
        row("summer after 2037", "Europe/Berlin", "2100-07-01 12:00", "2100-07-01T10:00:00Z");
        row("winter after 2037", "Europe/Berlin", "2100-01-01 12:00", "2100-01-01T11:00:00Z");
        row("southern winter after 2037", "Australia/Sydney", "2100-07-01 12:00", "2100-07-01T02:00:00Z");
        row("an old name", "US/Eastern", "2026-07-01 12:00", "2026-07-01T16:00:00Z");
        row("no summer time", "Asia/Kolkata", "2100-07-01 12:00", "2100-07-01T06:30:00Z");
        row("before a change at hour -1", "America/Nuuk", "2040-03-24 22:59", "2040-03-25T00:59:00Z");
        row("after a change at hour -1", "America/Nuuk", "2040-03-25 00:00", "2040-03-25T01:00:00Z");
    }

    void readsLocalTimesInAnyYear()
    {
        QFETCH(const QString, zone);
        QFETCH(const QString, local);
        QFETCH(const QString, utc);
        QCOMPARE(formatTime(TimeReader({.zone = zone.toStdString()}).read(local.toStdString())).c_str(), utc);
    }

    void refusesZonesThatAreNotListed()
    {
        for (const char* zone : {"EDT", "EST5", "localtime", "Europe", "europe/berlin", "Asia/../CET"}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, TimeReader({.zone = zone}));
        }
    }

    void countsFromAJulianDate()
    {
        QCOMPARE(formatTime(TimeReader({.unit = "days since 1-1-1"}).read("719164")), "1970-01-01T00:00:00Z");
    }

    void durations()
    {
        QCOMPARE(parseDuration("1.5s"), 1500ms);
        QCOMPARE(parseDuration("10 min"), 10min);
        QCOMPARE(formatDuration(parseDuration("48h")), "2d");
        QCOMPARE(formatDuration(90s), "90s");
        for (const char* text : {"", "6", "h", "0s", "-1s", "1.2.3s", "6 hours", "999999999d"}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, parseDuration(text));
        }
        QCOMPARE(elapsed(*toTime({1700, 1, 1}), *toTime({2200, 1, 1})), Duration::max());
    }
};

QTEST_APPLESS_MAIN(TimestampTest)
#include "timestamp_test.moc"
