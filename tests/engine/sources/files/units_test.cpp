#include "engine/formats/units/leading_units.h"
#include "engine/formats/units/named_unit.h"
#include "engine/formats/units/unit_conversion.h"
#include "engine/sources/inputs.h"
#include "tests/engine/sources/files/reading.h"
#include "tests/support/live/live_run.h"
#include "tests/support/scratch_folder.h"

#include <QDir>
#include <QTest>

#include <cmath>
#include <future>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

double converted(double reading, const char* from, const char* to)
{
    return UnitConversion(Unit::spelled(from), Unit::spelled(to))(reading);
}

SourceSpec followed(const std::string& path)
{
    return {.inputs = {path}, .columns = {}, .speed = {}, .follow = true};
}

bool never()
{
    return false;
}

void add(const char* name, const char* contents, const char* settings, const char* updates, const char* message = "")
{
    QTest::newRow(name) << contents << settings << updates << message;
}

void addColumns()
{
    for (const char* name : {"contents", "settings", "updates", "message"}) {
        QTest::addColumn<QString>(name);
    }
}

void check()
{
    QFETCH(const QString, contents);
    QFETCH(const QString, settings);
    const ScratchFolder folder;
    COMPARE_READING(Reading({folder.file("f.txt", contents.toUtf8()) + '?' + settings}));
}

} // namespace

class UnitsTest : public QObject {
    Q_OBJECT

private slots:
    void everyUnitConvertsToTheOthersOfItsQuantity()
    {
        for (Unit a{1}; a.number <= lastUnit(); ++a.number) {
            QCOMPARE(Unit::spelled(a.symbol()).number, a.number);
            for (Unit b{1}; b.number < a.number; ++b.number) {
                if (a.quantity() == b.quantity()) {
                    const double back = UnitConversion(b, a)(UnitConversion(a, b)(123.456789012));
                    QVERIFY2(std::abs(back - 123.456789012) < 1e-9, std::string(a.symbol()).c_str());
                }
            }
        }
    }

    void conversionsHaveTheRightValues()
    {
        struct Known {
            double reading;
            const char* from;
            const char* to;
            double result;
        };
        for (const Known& known : std::initializer_list<Known>{{48.65, "degF", "°C", 9.25},
                                                               {32, "F", "C", 0},
                                                               {273.15, "K", "degree_Celsius", 0},
                                                               {-40, "C", "deg F", -40},
                                                               {29.92, "inHg", "mb", 1013.20746},
                                                               {1, "psi", "Pa", 6894.7573},
                                                               {10, "kts", "km/h", 18.52},
                                                               {10, "mph", "m s-1", 4.4704},
                                                               {2, "in", "mm", 50.8},
                                                               {1, "cfs", "L/s", 28.316847},
                                                               {1, "gal", "L", 3.7854118},
                                                               {1, "kWh", "MJ", 3.6},
                                                               {2500, "mAh", "Ah", 2.5},
                                                               {1.5, "kVAr", "var", 1500},
                                                               {2, "kVARh", "varh", 2000},
                                                               {2, "KVA", "VA", 2000},
                                                               {1, "MOhm", "kΩ", 1000},
                                                               {50, "uT", "nT", 50000},
                                                               {120, "nSv/h", "µSv/h", 0.12},
                                                               {1, "kN", "lbf", 224.80894},
                                                               {1, "GiB", "MiB", 1024},
                                                               {8, "Mbps", "MB/s", 1},
                                                               {1, "lb", "oz", 16},
                                                               {120, "rpm", "Hz", 2},
                                                               {1, "S/m", "µS/cm", 10000},
                                                               {1234567.891, "kWh", "Wh", 1234567891},
                                                               {16777.217, "kWh", "Wh", 16777217},
                                                               {1e38, "km", "mm", 1e44}}) {
            const double result = converted(known.reading, known.from, known.to);
            QVERIFY2(result == known.result, qPrintable(known.from + (' ' + QString::number(result, 'g', 17))));
        }
    }

    void namesGiveUnits()
    {
        for (const auto& [name, symbol] :
             std::initializer_list<std::pair<const char*, const char*>>{{"Temp (°F)", "°F"},
                                                                        {"power.draw [W]", "W"},
                                                                        {"Temp, °C", "°C"},
                                                                        {"temperature_F", "°F"},
                                                                        {"tempf", "°F"},
                                                                        {"airTempC", "°C"},
                                                                        {"Temp °F", "°F"},
                                                                        {"wind_avg_km_h", "km/h"},
                                                                        {"wind_m_s", "m/s"},
                                                                        {"pressure_in", "inHg"},
                                                                        {"rain_in", "in"},
                                                                        {"mem (mb)", "MB"},
                                                                        {"Baro (MB)", "hPa"},
                                                                        {"Temp (N) (°C)", "°C"},
                                                                        {"p_hPa", "hPa"},
                                                                        {"Battery (A)", "A"},
                                                                        {"Consumption (W)", "W"},
                                                                        {"battery_mAh", "mAh"},
                                                                        {"Thrust (N)", "newton"},
                                                                        {"Battery temp (A)", ""},
                                                                        {"°F", "°F"},
                                                                        {"Fahrenheit", "°F"},
                                                                        {"kWh", "kWh"},
                                                                        {"Kelvin", ""},
                                                                        {"Miles", ""},
                                                                        {"temp_f_avg", "°F"},
                                                                        {"Temp °C max", "°C"},
                                                                        {"sensor_c_max", ""},
                                                                        {"Temp (°F, 2 m)", "°F"},
                                                                        {"Level (ft NAVD88)", "ft"},
                                                                        {"Rain (kg m-2)", ""},
                                                                        {"Smith (A, north)", ""},
                                                                        {"温度（°F）", "°F"},
                                                                        {"Temp {degF}", "°F"},
                                                                        {"windspeedmph", "mph"},
                                                                        {"triumph", ""},
                                                                        {"Accel X (g)", "g₀"},
                                                                        {"temp_in", ""},
                                                                        {"Temp (min)", ""},
                                                                        {"Temp (W)", ""},
                                                                        {"Gate (W)", ""},
                                                                        {"Pier (North)", ""},
                                                                        {"Ten Knots", ""},
                                                                        {"Sand Bar", ""},
                                                                        {"price_per_kWh", ""},
                                                                        {"sensor_c", ""},
                                                                        {"mm", ""},
                                                                        {"", ""}}) {
            QVERIFY2(NamedUnit(name).unit.symbol() == symbol, name);
        }
    }

    void cells_data()
    {
        addColumns();
        add("after the number", "time,v\n1,45 %\n2,46%\n3,47\n", "", "f 1 45|f 2 46|f 3 47");
        add("two units", "time,t\n1,21.5°C\n2,48.65 °F\n", "", "f 1 21.5|f 2 9.25", "in °F are converted to °C");
        add("a decimal comma", "time;v\n1;12,5 m/s\n2;36 km/h\n", "", "f 1 12.5|f 2 10", "converted");
        add("apparent power", "time,v\n1,12 kVA\n2,900 VA\n", "", "f 1 12|f 2 0.9", "converted");
        add("charge", "time,v\n1,2 Ah\n2,900 mAh\n", "", "f 1 2|f 2 0.9", "converted");
        add("real and apparent power", "time,v\n1,12 kW\n2,13 kVA\n", "", "", "do not convert");
        add("ending in a digit", "time,v\n1,2 m3\n2,500 L\n", "", "f 1 2|f 2 0.5", "converted");
        add("a currency", "time,v\n1,$12.50\n2,-$3\n", "", "f 1 12.5|f 2 -3");
        add("two currencies", "time,v\n1,$12.50\n2,3 €\n", "", "", "do not convert");
        add("one column", "temp\n7.5 °C\n50 °F\n", "", "f 0 7.5|f 1 10", "converted");
        add("no header", "7.5 °C\n50 °F\n", "value=1", "f 0 7.5|f 1 10", "converted");
        add("depths as names", "time,10 m,20 m\n1,2,3\n", "wide", "10 m 1 2|20 m 1 3");
        add("against the header", "time,t (°C)\n1,5\n2,50 °F\n", "", "f 1 5|f 2 10", "converted");
        add("letters in every cell", "time,v\n1,12.1V\n2,900mV\n", "", "f 1 12.1|f 2 0.9", "converted");
        add("an unknown unit in every cell", "time,v\n1,3 counts\n2,4 counts\n", "", "f 1 3|f 2 4");
        add("no units", "time,v\n1,12 apples\n2,3rd\n3,1e\n4,12:30\n5,5k\n6,5K\n7,5m\n8,12A\n9,7\n", "", "f 9 7",
            "\"12 apples\" is not a number");
        add("a compass point", "time,lon\n1,71.1 W\n2,3\n", "value=lon", "f 2 3", "is not a number");
        add("a code as written", "time,t\n1,5 °C\n2,-77 °F\n3,41 °F\n", "missing=-77", "f 1 5|f 3 5", "converted");
        add("two quantities", "time,v\n1,5 °C\n2,7 hPa\n", "", "", "readings in hPa cannot share an index");
    }
    void cells() { check(); }

    void columns_data()
    {
        addColumns();
        add("a vector", "time,a (°C),b (°F)\n1,2,50\n", "value=a,b", "f 1 2 10", "converted");
        add("wide", "time,Oslo (C),Boston (F)\n1,2,50\n", "wide", "Oslo (C) 1 2|Boston (F) 1 10", "converted");
        add("rain", "time,Rain (in),Rain (mm)\n1,2,25.4\n", "wide", "Rain (in) 1 2|Rain (mm) 1 1", "converted");
        add("a station in two units", "time,Oslo (°C),Bodø (°C),Oslo (°F)\n1,2.2,7,36\n2,,8,50\n", "wide",
            "Oslo (°C) 1 2.2|Bodø (°C) 1 7|Bodø (°C) 2 8|Oslo (°C) 2 10", "is read as the station");
        add("a station whose unit changes", "time,Oslo (°C),Bodø (°C)\n1,2,3\ntime,Oslo (°F),Bodø (°C)\n2,50,4\n",
            "wide", "Oslo (°C) 1 2|Bodø (°C) 1 3|Oslo (°C) 2 10|Bodø (°C) 2 4", "is read as the station");
        add("gates", "time,Gate (N),Gate (W)\n1,2,3\n", "wide", "Gate (N) 1 2|Gate (W) 1 3");
        add("doors", "time,Door (in),Door (out),Hall (m)\n1,2,3,4\n", "wide",
            "Door (in) 1 2|Door (out) 1 3|Hall (m) 1 4");
        add("phases", "time,Phase (A),Phase (B),Phase (C)\n1,2,3,4\n", "value=2-4", "f 1 2 3 4");
        add("lettered probes", "time,temp_c,temp_d,temp_e,temp_f\n1,2,3,4,5\n", "value=temp*", "f 1 2 3 4 5");
        add("lettered means", "time,temp_c_avg,temp_e_avg,temp_f_avg\n1,2,3,4\n", "value=temp*", "f 1 2 3 4");
        add("a column of units in German", "time,value,Einheit\n1,2,°C\n2,50,°F\n", "", "f 1 2|f 2 10", "converted");
        add("differences", "time,Anomaly (°C),Anomaly (°F)\n1,2,9\n", "value=2-3", "f 1 2 5", "differences in °F");
        add("a station called Delta", "time,Oslo (°C),Delta (°F)\n1,2,50\n", "value=2-3", "f 1 2 10", "converted");
        add("two quantities", "time,a (°C),b (hPa)\n1,2,3\n", "value=a,b", "", "do not convert");
        add("an unknown unit", "time,a (°C),b (blips)\n1,2,3\n", "value=a,b", "f 1 2 3");
        add("a row of units", "time,a,b\n,degC,degF\n1,2,50\n", "value=a,b", "f 1 2 10", "converted");
        add("a second header", "time,t (°C)\n1,1\ntime,t (°F)\n2,50\n", "", "f 1 1|f 2 10", "converted");
        add("a second row of units", "time,t\n,C\n1,1\ntime,t\n,F\n2,50\n", "", "f 1 1|f 2 10", "converted");
        add("a column of units", "time,site,temp,unit\n1,a,2,C\n2,b,50,F\n", "", "a 1 2|b 2 10", "converted");
        add("a part of the result", "time,ResultValue,Result/MeasureUnitCode\n1,2,deg C\n2,50,deg F\n",
            "value=ResultValue", "f 1 2|f 2 10", "converted");
        add("another column's units", "time,temp,unit,load\n1,2,C,5\n2,50,F,6\n", "value=load", "f 1 5|f 2 6");
        add("a long table", "time,value,unit\n1,2,°C\n1,50,%\n", "", "", "--where");
        add("machines", "time,unit,value\n1,A,2\n2,B,3\n3,C,4\n4,F,5\n", "", "f 1 2|f 2 3|f 3 4|f 4 5");
        add("stations named like units", "time,unit,value\n1,C,2\n2,F,3\n", "station=unit", "C 1 2|F 2 3");
        add("a JSON field", "{\"time\":1,\"value\":2,\"unit\":\"C\"}\n{\"time\":2,\"value\":50,\"unit\":\"F\"}\n", "",
            "f 1 2|f 2 10", "converted");
        add("SenML", "{\"t\":1,\"u\":\"Cel\",\"v\":2}\n{\"t\":2,\"u\":\"K\",\"v\":283.15}\n", "time=t&value=v",
            "f 1 2|f 2 10", "converted");
        add("Home Assistant",
            "{\"time\":1,\"state\":\"2\",\"attributes\":{\"unit_of_measurement\":\"kW\"}}\n"
            "{\"time\":2,\"state\":\"500\",\"attributes\":{\"unit_of_measurement\":\"W\"}}\n",
            "value=state", "f 1 2|f 2 0.5", "converted");
        const auto two = [](const QByteArray& around) {
            const QByteArray document = '{' + around + R"(,"data":[{"time":%1,"value":%2}]})" + '\n';
            return (QString(document).arg("degC", "1", "2") + QString(document).arg("degF", "2", "50")).toUtf8();
        };
        for (const char* const around : {R"("meta":{"units":{"value":"%0"}})", R"("metadata":{"units":"%0"})",
                                         R"("parameter":{"unit":"%0"})", R"("variable":{"unit":{"unitCode":"%0"}})"}) {
            add(around, two(around).constData(), "", "f 1 2|f 2 10", "converted");
        }
        add("the unit of something else", two(R"("battery":{"unit":"%0"})").constData(), "", "f 1 2|f 2 50");
        add("measurements named after units", "°C,id=a value=2 1\n°F,id=b value=50 2\n", "station=measurement,id",
            "°C/a 1 2|°F/b 2 10", "converted");
        add("Tasmota",
            "{\"time\":1,\"DS\":{\"Temperature\":2},\"TempUnit\":\"C\"}\n"
            "{\"time\":2,\"DS\":{\"Temperature\":50},\"TempUnit\":\"F\"}\n",
            "value=DS.Temperature", "f 1 2|f 2 10", "converted");
        add("a status after labels", "t:2 C,h:4,OK\nt:50 F,h:5,low\n", "value=t", "f 0 2|f 1 10", "converted");
        add("measurements named by letters", "C,id=a value=2 1\nF,id=b value=50 2\n", "station=measurement,id",
            "C/a 1 2|F/b 2 50");
        add("JSON suffixes", "{\"time\":1,\"temp_C\":2}\n{\"time\":2,\"temp_F\":50}\n", "value=temp_C,temp_F",
            "f 1 2|f 2 10", "converted");
        for (const char* const settings : {"value=temp", "value=temp_*"}) {
            add(settings, "{\"time\":1,\"temp_C\":2}\n{\"time\":2,\"temp_F\":50}\n", settings, "f 1 2|f 2 10",
                "converted");
        }
    }
    void columns() { check(); }

    void theFirstInputNamedLeads()
    {
        const ScratchFolder folder;
        QVERIFY(QDir().mkpath(folder.file("all")));
        const QString a = folder.file("all/a.csv", "time,Temp (°F)\n2,50\n");
        const QString b = folder.file("all/b.csv", "time,temp_C\n1,20\n");
        const Reading both({a, b});
        QCOMPARE(both.updates, "b 1 68|a 2 50");
        QCOMPARE(both.unit, "°F");
        QVERIFY2(both.messages.contains("converted to °F, the unit of " + a), qPrintable(both.messages));
        QCOMPARE(Reading({b, a}).updates, "b 1 20|a 2 10");
        QCOMPARE(Reading({folder.file("all")}).updates, both.updates);
    }

    void aWideTablesStationKeepsItsFirstName()
    {
        const ScratchFolder folder;
        const QString a = folder.file("a.csv", "time,Oslo (°C) roof,Pier (North)\n1,2,3\n");
        const QString b = folder.file("b.csv", "time,Oslo [degF] roof,Oslo (°F) yard,Pier (South)\n2,50,41,4\n");
        QCOMPARE(Reading({a + "?wide", b + "?wide"}).updates,
                 "Oslo (°C) roof 1 2|Pier (North) 1 3|Oslo (°C) roof 2 10|Oslo (°F) yard 2 5|Pier (South) 2 4");
    }

    void twinColumnsThatComeToDisagreeAreTold()
    {
        const ScratchFolder folder;
        const QByteArray table = "Oslo (°C),Oslo (°F)\n" + QByteArray("10,50\n").repeated(200) + "10,60\n";
        const Reading reading({folder.file("a.csv", table) + "?wide"});
        QCOMPARE(reading.skipped, 1U);
        QVERIFY2(reading.messages.contains("disagrees"), qPrintable(reading.messages));
    }

    void onlySureUnitsAreRefused()
    {
        const ScratchFolder folder;
        const QString a = folder.file("a.csv", "time,value (°C)\n1,5\n");
        const Reading refused({a, folder.file("b.csv", "time,value (hPa)\n2,999\n")});
        QCOMPARE(refused.updates, "");
        for (const char* const part : {"a.csv", "b.csv", "°C", "hPa"}) {
            QVERIFY2(refused.messages.contains(part), qPrintable(refused.messages));
        }
        QCOMPARE(Reading({a, folder.file("c.csv", "time,value (W)\n2,7\n")}).updates, "a 1 5|c 2 7");
        QCOMPARE(Reading({a, folder.file("d.csv", "time,value\n2,7\n")}).updates, "a 1 5|d 2 7");
    }

    void aLaterSourceWaitsForAnEarlierOne()
    {
        LeadingUnits units;
        const UnitTurn first = units.join();
        const UnitTurn second = units.join();
        std::promise<void> waiting;
        std::once_flag once;
        auto answer = std::async(std::launch::async, [&] {
            return second.settle(Unit::spelled("F"), "b", [&] {
                std::call_once(once, [&] { waiting.set_value(); });
                return false;
            });
        });
        waiting.get_future().wait();
        first.settle(Unit::spelled("C"), "a", never);
        QVERIFY(answer.get().leading.symbol() == "°C");

        first.leave();
        second.leave();
        units.join(0s);
        QVERIFY(units.join().settle(Unit::spelled("hPa"), "c", never).leading.symbol() == "hPa");
    }

    void liveRowsAreConvertedOrSkipped()
    {
        const ScratchFolder folder;
        LiveRun run(followed(folder.write("a.csv", "station,value\na,5 °C\nb,7 hPa\nc,50 °F\n")));
        QTRY_COMPARE(run.updates(), QStringList({"a 5", "c 10"}));
        QCOMPARE(run.status().losses.skipped, 1U);
        run.engine().addSource({{folder.write("d.csv", "value (K)\n274.15\n")}, {}, maxSpeed});
        QTRY_COMPARE(run.updates().back(), "d 1");
        QCOMPARE(run.engine().sources().back().info.layout.unit, "°C");
    }

    void inputsHaveTheirOwnOptionsAndUnits()
    {
        const ScratchFolder folder;
        const QString north = folder.file("north", "time,t (degC),x\n1,4,0\n");
        const QString south = folder.file("south", "time;x;warm\n;;degree_Celsius\n2;0;-9\n3;0;5,5\n");
        const Reading same({north, south + "?value=warm&missing=-9"}, {{"t"}, {}, {}});
        QCOMPARE(same.updates, "north 1 4|south 3 5.5");
        QVERIFY2(same.unit == "°C" && !same.messages.contains("warning"), qPrintable(same.messages));
        const Reading mixed({north + "?value=t", folder.file("what?", "time,t [K]\n2,277\n")});
        QCOMPARE(mixed.updates, "north 1 4|what? 2 3.85");
        QVERIFY2(mixed.unit == "°C" && mixed.messages.contains("in K are converted to °C"), qPrintable(mixed.messages));
    }

    void sourcesKeepTheOrderOfTheirInputs()
    {
        const std::vector<SourceSpec> parts = splitByKind({{"-", "a.csv", "b.csv"}, {}, {}});
        QCOMPARE(parts.size(), 2U);
        QVERIFY(isLive(parts.front()));
    }
};

QTEST_GUILESS_MAIN(UnitsTest)
#include "units_test.moc"
