#include "engine/formats/variables.h"
#include "engine/sources/files/update_store.h"
#include "tests/engine/sources/series_run.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QProcess>

#include <random>

using namespace tidemark;
using namespace tidemark::test;

namespace {

SourceSpec specOf(const std::vector<std::string>& inputs, const std::string& options)
{
    return {inputs, choiceOf(options), {}};
}

QString textOf(const std::vector<std::string>& inputs, const std::string& options)
{
    try {
        return SeriesRun(specOf(inputs, options)).texts.join('|');
    } catch (const InputError& error) {
        return QString("error: ") + error.what();
    }
}

/// Compares a run with --variables all with one on each variable alone. An item such as "SPD=SPD*" also gives the
/// --value.
void compareWithSeparateRuns(const std::string& input, const QStringList& variables, const std::string& options = {})
{
    const SeriesRun all(input, options + "&variables=all");
    qsizetype compared = 0;
    for (const QString& variable : variables) {
        const QString alone = textOf({input}, options + "&value=" + variable.section('=', -1).toStdString());
        const QStringList expected = alone.contains("no good row has a reading") ? QStringList() : alone.split('|');
        QCOMPARE(onlyOf(variable.section('=', 0, 0), all.texts), expected);
        compared += expected.size();
    }
    QCOMPARE(all.texts.size(), compared);
}

/// Rows with gaps, bad cells, codes, repeated times, strays, restarts and changes of unit.
QByteArray messyTable(unsigned seed, bool isLong, bool timed)
{
    std::mt19937 random(seed);
    const auto oneIn = [&](unsigned rows) { return random() % rows == 0; };
    const std::array names = {"t", "p", "w"};
    const std::array units = {"°C", "°F", "hPa", "kPa", "m/s", "km/h"};
    std::string text =
        fmt::format("{}station,sea,lat,lon,{}\n", timed ? "time," : "", isLong ? "variable,value,unit" : "t,p,w");
    const std::int64_t start = seed % 2 == 0 ? 1'700'000'000 : 5;
    std::int64_t time = start;
    for (int row = 0; row < 400; ++row) {
        time = row == 250 ? start : time + (oneIn(3) ? 1 : 0);
        const auto station = random() % 3;
        const std::string lead =
            fmt::format("{}s{},{},{},7", timed ? fmt::format("{},", row > 60 && oneIn(70) ? 3 : time) : "", station,
                        (station + row / 100) % 2 == 0 ? "north" : "", row / 10);
        text += isLong ? "" : lead;
        for (std::size_t i = 0; i < names.size(); ++i) {
            const char* const unit = units.at(2 * i + (row > 20 && oneIn(5) ? 1 : 0));
            std::string cell = fmt::format("{}.5", (i == 1 ? -1020 : 10) + static_cast<int>(random() % 40));
            cell += isLong ? "" : fmt::format(" {}", unit);
            cell = oneIn(30) ? "-999" : (oneIn(30) ? "oops" : cell);
            if (oneIn(4) || (i == 2 && row < 100)) {
                text += isLong ? "" : ",";
            } else {
                text += isLong ? fmt::format("{},{},{},{}\n", lead, names.at(i), cell, unit) : ',' + cell;
            }
        }
        text += isLong ? "" : "\n";
    }
    return QByteArray::fromStdString(text);
}

std::string writeNetcdf(const ScratchFolder& folder, const QByteArray& description)
{
    QProcess::execute("ncgen",
                      {"-k", "nc4", "-o", folder.file("f.nc"), folder.file("f.cdl", "netcdf f {" + description + '}')});
    return folder.path("f.nc");
}

} // namespace

#define VERIFY_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const QString found = text;                                                                                    \
        QVERIFY2(found.contains(part), qPrintable(found.left(500)));                                                   \
    } while (false)

class FileVariablesTest : public QObject {
    Q_OBJECT

private slots:
    void tablesEqualSeparateRuns_data()
    {
        QTest::addColumn<QByteArray>("table");
        QTest::addColumn<QString>("options");
        for (unsigned seed = 0; seed < 24; ++seed) {
            QTest::addRow("%u", seed) << messyTable(seed, seed % 4 >= 2, seed < 20)
                                      << QStringList{"", "group=sea", "group=sea&window=3"}[seed % 3];
        }
    }
    void tablesEqualSeparateRuns()
    {
        QFETCH(const QByteArray, table);
        QFETCH(const QString, options);
        const ScratchFolder folder;
        compareWithSeparateRuns(folder.write("f.csv", table), {"t", "p", "w"}, options.toStdString());
    }

    void realFilesEqualSeparateRuns_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("variables");
        const QString weather = "WDIR WSPD GST WVHT DPD APD MWD PRES ATMP WTMP DEWP VIS";
        QTest::newRow("latest") << "ndbc/latest_obs/latest_obs_20260508T0010Z.txt.gz" << weather + " PTDY TIDE";
        QTest::newRow("realtime") << "ndbc/realtime/44013.txt" << weather + " PTDY TIDE";
        QTest::newRow("historical") << "ndbc/historical/42040h1995.txt" << weather;
        QTest::newRow("waves") << "ndbc/realtime/44013.spec.gz" << "WVHT SwH SwP WWH WWP APD MWD";
        QTest::newRow("currents") << "ndbc/realtime/44029.adcp.gz" << "DEP=DEP* DIR=DIR* SPD=SPD*";
        QTest::newRow("pairs") << "ndbc/spectra/44013.data_spec.gz" << "Sep_Freq spec";
        QTest::newRow("bands") << "ndbc/spectra/swden_2018-01.txt.gz" << "spectrum";
        QTest::newRow("Argo") << "profiles/1901462_prof.nc"
                              << "PRES PRES_ADJUSTED TEMP TEMP_ADJUSTED PSAL PSAL_ADJUSTED PRES_ADJUSTED_ERROR "
                                 "TEMP_ADJUSTED_ERROR PSAL_ADJUSTED_ERROR";
    }
    void realFilesEqualSeparateRuns()
    {
        NEED_DATA();
        QFETCH(const QString, path);
        QFETCH(const QString, variables);
        compareWithSeparateRuns(dataPath(path).toStdString(), variables.split(' '));
    }

    /// Times near 1970 are held back for each variable, and the last rows of each wait for the end of the file.
    void updatesOfOneTimeKeepTheOrderOfTheirRows()
    {
        const ScratchFolder folder;
        const std::string path = folder.write("f.csv", "time,station,t,p\n2,a,1,2\n1,a,3,4\n1,a,5,\n1,b,,6\n1,c,7,8\n");
        QCOMPARE(textOf({path}, "variables=p,t"), "a:p@1 4|a:t@1 3,5|b:p@1 6|c:p@1 8|c:t@1 7|a:p@2 2|a:t@2 1");
    }

    void theStoreKeepsOrdersLocationsAndLongNames()
    {
        for (const std::size_t runBytes : {3000, 1 << 20}) {
            FileGroup group;
            UpdateStore store(group, runBytes);
            std::vector<StationId> orders(500);
            std::iota(orders.begin(), orders.end(), 1);
            std::ranges::shuffle(orders, std::mt19937(1));
            const auto nameOf = [](StationId order) { return std::string(order % 50 == 0 ? 770 : 0, 'n'); };
            const auto placeOf = [](StationId order) { return Location::of(order % 100, 7); };
            for (const StationId order : orders) {
                store.add(Time(), order, {}, {}, nameOf(order), placeOf(order), order);
            }
            store.finish();
            for (StationId order = 1; order <= orders.size(); ++order) {
                const SourceStep step = *store.next();
                QVERIFY(step.station == order && step.location == placeOf(order) && store.name() == nameOf(order));
            }
        }
    }

    void inputsMayHaveDifferentVariablesAndUnits()
    {
        const ScratchFolder folder;
        const std::string first = folder.write("a.csv", "time,station,t (°C),p (hPa)\n1,a,5,1000\n");
        const std::string second = folder.write("b.csv", "time,station,w (m/s),t (°F)\n1,b,3,32\n");
        for (const std::vector<std::string>& inputs : {std::vector{first, second}, std::vector{folder.path()}}) {
            const SeriesRun run(specOf(inputs, "variables=w,p,t"));
            QCOMPARE(run.texts.join('|'), "a:p@1 1000|a:t@1 5|b:w@1 3|b:t@1 0");
            QCOMPARE(run.variables, "w=m/s,p=hPa,t=°C");
            VERIFY_HAS(textOf(inputs, "variables=t,rain"),
                       R"m(no variable "rain"; it has time, station, t (°C), p (hPa), w (m/s))m");
            VERIFY_HAS(textOf(inputs, "variables=t,r*"), R"(no variable "r*")");
        }
        VERIFY_HAS(textOf({first, folder.write("c.csv", "time,station,p (°C)\n1,c,5\n")}, "variables=all"),
                   R"(readings of "p" in °C cannot share)");
    }

    void anUnknownLabelIsNamed()
    {
        const ScratchFolder folder;
        const std::string path = folder.write("f.csv", "time,station,variable,value\n1,a,t,2\n1,a,p,3\n");
        VERIFY_HAS(textOf({path}, "variables=t,w"), R"(no variable "w"; it has t, p)");
    }

    void rowsWithoutAStationAreNamedAfterTheirFile()
    {
        const ScratchFolder folder;
        folder.write("x.csv", "time,sea,t,p\n1,north,2,3\n");
        folder.write("y.csv", "time,sea,t\n1,,4\n");
        QCOMPARE(textOf({folder.path()}, "variables=all&group=sea"), "x:t[north]@1 2|x:p[north]@1 3|y:t[]@1 4");
    }

    void eachVariableHasItsOwnDecimalMark()
    {
        const ScratchFolder folder;
        QByteArray table = "time\tstation\tn\tt\n";
        for (int row = 0; row < 60; ++row) {
            table += QByteArray::number(row) + "\ta\t1,204\t1,204\n";
        }
        const std::string path = folder.write("f.csv", table + "60\ta\t1,204,000\t2,5\n");
        VERIFY_HAS(textOf({path}, "variables=all"), "a:n@0 1204|a:t@0 1.204|");
    }

    void aDoubtfulCodeIsToldWithItsVariable()
    {
        const ScratchFolder folder;
        const std::string path = folder.write("f.csv", "time,station,p,t\n1,a,9990,1\n2,a,9995,2\n3,a,9999,9999\n");
        VERIFY_HAS(textOf({path}, "variables=all"), R"(no other reading of "t" is near 9999)");
    }

    void groupsHaveALimitAndTheirNamesAreChecked()
    {
        const ScratchFolder folder;
        QByteArray table = "time,station,sea,t\n";
        for (std::size_t i = 0; i < maxGroups; ++i) {
            table += QByteArray::fromStdString(fmt::format("1,s{0},g{0},1\n", i));
        }
        const SeriesRun most(folder.write("f.csv", table + "1,a," + QByteArray(257, 'g') + ",1\n"), "group=sea");
        QCOMPARE(most.updates(), maxGroups);
        QCOMPARE(most.skippedRows(), 1);
        VERIFY_HAS(textOf({folder.write("f.csv", table + "1,a,more,1\n")}, "group=sea"),
                   R"("more" is over the limit of 4096 groups)");
    }

    void aFileWithSeveralVariablesHasItsOwnError()
    {
        const ScratchFolder folder;
        for (const std::string& path :
             {folder.write("f.csv", "time,station,t,p\n1,a,2,3\n"),
              folder.write("g.csv", "time,station,variable,value\n1,a,t,2\n1,a,p,3\n"),
              folder.write("h.txt", "#YY MM DD hh mm WSPD GST\n2020 01 01 00 01 2 3\n"),
              writeNetcdf(folder, "dimensions: n=1; variables: float t(n); float p(n); data: t=1; p=2;")}) {
            QVERIFY_THROWS_EXCEPTION(SeveralVariables, inspect(specOf({path}, "")));
            QCOMPARE(inspect(specOf({path}, "variables=all")).variables.size(), 2);
        }
    }

    void netcdf()
    {
        const ScratchFolder folder;
        const std::string path = writeNetcdf(
            folder,
            R"(dimensions: time=2; station=2; z=2; variables: int time(time); time:units="s"; string station(station);)"
            R"(string sea(station); float t(station,time); t:units="degC"; byte t_qc(station,time);)"
            R"(float p(station,time,z); data: time=1,2; station="a","b"; sea="north",""; t=1,2,_,4; p=1,2,3,4,5,6,7,8;)");
        compareWithSeparateRuns(path, {"t", "p"}, "group=sea");
        VERIFY_HAS(textOf({path}, "variables=p,T&group=sea"),
                   "a:p[north]@1 1,2|a:T[north]@1 1|b:p[]@1 5,6|a:p[north]@2");
        VERIFY_HAS(textOf({path}, "variables=t,w"), R"(no variable "w"; it has t,)");
    }

    void netcdfGroupsThatAreStationsShareAVariable()
    {
        const ScratchFolder folder;
        const std::string path =
            writeNetcdf(folder, R"(dimensions: n=1; group: x { variables: float t(n); :station="a"; data: t=1; })"
                                R"(group: y { variables: float t(n); :station="b"; data: t=2; })");
        QCOMPARE(textOf({path}, "variables=all"), "a:t@0 1|b:t@1 2");
    }

    void rawNumbersAreOneVariable()
    {
        const ScratchFolder folder;
        const std::string path = folder.write("f.bin", "\1\2");
        QCOMPARE(textOf({path}, "raw=u8&variables=all"), "f:value@0 1,2");
        VERIFY_HAS(textOf({path}, "raw=u8&variables=t"), "bare numbers have only one");
    }
};

QTEST_GUILESS_MAIN(FileVariablesTest)
#include "file_variables_test.moc"
