#include "engine/formats/format_list.h"
#include "engine/formats/netcdf/netcdf_reader.h"
#include "tests/engine/sources/files/file_cases.h"
#include "tests/support/live/peers.h"
#include "tests/support/program.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Writes a netCDF file from its description. If that fails, the test sees an error when it reads the file.
QString netcdf(const ScratchFolder& folder, const QString& description, const QString& kind)
{
    feed("ncgen", {"-k", kind, "-o", folder.file("f.nc")}, "netcdf f {" + description.toUtf8() + '}');
    return folder.file("f.nc");
}

} // namespace

class NetcdfTest : public QObject, FileCases<QByteArray> {
    Q_OBJECT

private slots:
    void netcdfFiles_data()
    {
        addColumns();
        add("packed",
            "dimensions: time=3; variables: int time(time); time:units=\"hours since 2026-1-1 0:0:0 +1:00\"; short "
            "t(time); t:scale_factor=0.5; t:add_offset=10.; t:_FillValue=-1s; t:valid_max=100s; data: time=1,2,3; "
            "t=3,_,101;",
            "", "f 2026-01-01T00:00:00 11.5");
        add("default fill and missing_value",
            "dimensions: time=3; variables: int time(time); time:units=\"s\"; float t(time); t:missing_value=-99.9; "
            "data: time=1,2,3; t=_,-99.9,1;",
            "", "f 3 1");
        add("unsigned", "dimensions: n=1; variables: byte t(n); t:_Unsigned=\"true\"; data: t=-1;", "", "f 0 255");
        add("a Julian epoch",
            "dimensions: time=1; variables: double time(time); time:units=\"hours since 1-1-1 00:00:0.0\"; float "
            "t(time); data: time=17067072; t=1;",
            "", "f 1948-01-01T00:00:00 1");
        add("no real dates",
            "dimensions: time=1; variables: int time(time); time:units=\"days since 2000-1-1\"; "
            "time:calendar=\"360_day\"; float t(time); data: time=1; t=1;",
            "", "", "360_day");
        add("stations by time",
            "dimensions: time=2; station=2; len=3; variables: int time(time); time:units=\"s\"; char "
            "name(station,len); name:cf_role=\"timeseries_id\"; float t(station,time); data: time=1,2; "
            "name=\"a\",\"bb\"; t=1,2,3,4;",
            "", "a 1 1|bb 1 3|a 2 2|bb 2 4");
        add("levels before time",
            "dimensions: z=2; time=2; variables: int time(time); time:units=\"s\"; float z(z); float t(z,time); "
            ":station=\"41001\"; data: time=1,2; z=0.1,5; t=1,2,3,4;",
            "", "41001 1 1 3|41001 2 2 4");
        add("where",
            "dimensions: time=1; z=2; variables: int time(time); time:units=\"s\"; float z(z); float t(time,z); data: "
            "time=1; z=0.1,5; t=1,2;",
            "where=z=0.1", "f 1 1");
        add("flags",
            "dimensions: N=1; L=4; variables: double JULD(N); JULD:units=\"days since 1950-01-01 00:00:00 UTC\"; int "
            "PLATFORM_NUMBER(N); float TEMP(N,L); char TEMP_QC(N,L); float TEMP_ADJUSTED(N,L); data: JULD=27759.5; "
            "PLATFORM_NUMBER=1901462; TEMP=1,2,3,4; TEMP_QC=\"1348\"; TEMP_ADJUSTED=5,6,7,8;",
            "value=temp", "1901462 2026-01-01T12:00:00 1 4", "counted as missing: 2");
        add("ragged",
            "dimensions: obs=3; profile=2; site=2; variables: int site(site); site:cf_role=\"timeseries_id\"; int "
            "of(profile); of:instance_dimension=\"site\"; int size(profile); size:sample_dimension=\"obs\"; int "
            "time(profile); time:units=\"s\"; float t(obs); data: site=7,8; of=1,0; size=2,1; time=1,2; t=1,2,3;",
            "", "8 1 1 2|7 2 3");
        add("flags that are numbers",
            "dimensions: n=2; variables: float t(n); int t_qc(n); t_qc:convention=\"Argo reference table 2\"; data: "
            "t=1,2; t_qc=4,1;",
            "value=t", "f 0 2");
        add("flags of another scheme", "dimensions: n=1; variables: float t(n); int t_qc(n); data: t=1; t_qc=4;",
            "value=t", "f 0 1", "not applied");
        add("a float at its bound", "dimensions: n=2; variables: float t(n); t:valid_max=0.1; data: t=0.1,0.2;", "",
            "f 0 0.1", "valid range");
        add("bounds in unpacked units",
            "dimensions: n=2; variables: short t(n); t:scale_factor=0.01f; t:valid_range=0.f,40.f; data: t=2500,4100;",
            "", "f 0 25");
        add("unsigned and missing",
            "dimensions: n=2; variables: byte t(n); t:_Unsigned=\"true\"; t:missing_value=255s; data: t=-1,1;", "",
            "f 0 1");
        add("a forecast's start, and bounds",
            "dimensions: step=2; two=2; variables: int time; time:units=\"s\"; int valid(step); "
            "valid:standard_name=\"time\"; "
            "valid:units=\"s\"; valid:bounds=\"ends\"; int ends(step,two); float t(step); data: time=1; valid=2,3; "
            "t=4,5;",
            "", "f 2 4|f 3 5");
        add("a dimension for the station",
            "dimensions: time=1; probe=2; variables: int time(time); time:units=\"s\"; float t(time,probe); data: "
            "time=1; t=4,5;",
            "station=probe", "0 1 4|1 1 5");
        add("a stray time",
            "dimensions: time=4; station=2; variables: int time(time); time:units=\"seconds since 1970-01-01\"; float "
            "t(station,time); data: time=1767225600,0,1767225601,1767225602; t=1,2,3,_,5,6,_,8;",
            "", "0 2026-01-01T00:00:00 1|1 2026-01-01T00:00:00 5|0 2026-01-01T00:00:01 3|1 2026-01-01T00:00:02 8",
            "f.nc:6: the time 1970-01-01T00:00:00Z is years from");
        const auto inCalendar = [](const QByteArray& calendar) {
            return "dimensions: time=2; variables: int time(time); time:units=\"seconds since 2016-12-31 23:59:00\"; "
                   "time:calendar=\"" +
                   calendar + "\"; float t(time); data: time=0,120; t=1,2;";
        };
        add("a leap second", inCalendar("utc"), "", "f 2016-12-31T23:59:00 1|f 2017-01-01T00:00:59 2");
        add("atomic time", inCalendar("tai"), "", "f 2016-12-31T23:58:24 1|f 2017-01-01T00:00:23 2");
        add("every digit", "dimensions: n=2; variables: double t(n); data: t=0.1,1234567.89;", "",
            "f 0 0.1|f 1 1234567.89");
        add("a packed meter", "dimensions: n=2; variables: int t(n); t:scale_factor=0.001f; data: t=500,48213907;", "",
            "f 0 0.5|f 1 48213.907");
        add("which variable", "dimensions: n=1; variables: float a(n); float b(n); data: a=1; b=2;", "", "",
            "--value, or several with --variables; it has a, b");
    }

    void netcdfFiles()
    {
        NEED_PROGRAM("ncgen");
        QFETCH(const QByteArray, contents);
        QFETCH(const QString, settings);
        const ScratchFolder folder;
        for (const char* kind : {"classic", "64-bit offset", "cdf5", "netCDF-4"}) {
            COMPARE_READING(Reading({netcdf(folder, contents, kind) + '?' + settings}));
        }
    }

    void netcdf4HasStringsAndLongNumbers()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        const QString file = netcdf(folder,
                                    "dimensions: n=1; variables: string station(n); int64 time(n); "
                                    "time:units=\"nanoseconds since 1970-01-01\"; float t(n); t:units=\"degree_C\"; "
                                    "t:_DeflateLevel=1; data: station=\"b\"; time=1767225600000000001; t=2;",
                                    "netCDF-4");
        QCOMPARE(Reading({file}).updates, "b 2026-01-01T00:00:00.000000001 2");
        QCOMPARE(Reading({file}).unit, "°C");
    }

    void netcdf4IsReadQuietlyWithItsLabelsAndIds()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        const QString file =
            netcdf(folder,
                   "dimensions: time=1; place=2; variables: string place(place); int64 id(place); int time(time); "
                   "time:units=\"s\"; float t(time,place); t:_ChunkSizes=1,1; data: place=\"a\",\"b\"; "
                   "id=9007199254740993,9007199254740992; time=1; t=2,3;",
                   "netCDF-4");
        QCOMPARE(Reading({file + "?value=t"}).updates, "a 1 2|b 1 3");
        QCOMPARE(Reading({file + "?value=t&station=id"}).updates, "9007199254740993 1 2|9007199254740992 1 3");
        const Outcome run = runProgram({"run", file, "--value", "t"});
        QVERIFY2(run.out.contains(",b,") && !run.err.contains("HDF5"), qPrintable(run.err));
    }

    /// The grid is larger than what is loaded at once.
    void netcdfGivesTheSameRowsInAnyChunks()
    {
        NEED_PROGRAM("ncgen");
        constexpr int times = 70;
        constexpr int stations = 500;
        constexpr int levels = 8;
        const auto counting = [](int count) {
            QStringList numbers;
            for (int i = 0; i < count; ++i) {
                numbers << QString::number(i);
            }
            return numbers.join(',');
        };
        const ScratchFolder folder;
        const auto read = [&](const QString& storage) {
            return Reading({netcdf(folder,
                                   QString("dimensions: time=%1; station=%2; z=%3; variables: int time(time); "
                                           "time:units=\"s\"; int t(time,station,z); %4; data: time=%5; t=%6;")
                                       .arg(times)
                                       .arg(stations)
                                       .arg(levels)
                                       .arg(storage, counting(times), counting(times * stations * levels)),
                                   "netCDF-4")})
                .updates;
        };
        const QString wanted = read("t:_Storage=\"contiguous\"");
        QVERIFY(wanted.endsWith("|499 69 279992 279993 279994 279995 279996 279997 279998 279999"));
        for (const char* chunk : {"70,1,8", "1,500,1", "70,500,8", "33,7,3"}) {
            QVERIFY2(read(QString("t:_ChunkSizes=%1; t:_DeflateLevel=1").arg(chunk)) == wanted, chunk);
        }
    }

    void netcdfWithAChunkPastTheCapIsRefused()
    {
        NEED_PROGRAM("ncgen");
        struct NoRows final : RowSink {
            void row(const Row& /*row*/) override {}
            void badRow(std::size_t /*line*/, std::string_view /*cause*/) override {}
        } sink;
        const ScratchFolder folder;
        const QString file =
            netcdf(folder, "dimensions: n=20000000; variables: float t(n); t:_ChunkSizes=20000000; t:_DeflateLevel=1;",
                   "netCDF-4");
        const auto read = [&](std::size_t room) {
            return readNetcdf(file.toStdString(), "f", {}, sink, [](double /*share*/) { return false; }, room);
        };
        QVERIFY_THROWS_EXCEPTION(NoRoomToRead, read(std::size_t{32} << 20));
        QCOMPARE(read(std::size_t{512} << 20).format, "netCDF");
    }

    void filesOfOneNameAreToldApart()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        netcdf(folder, "dimensions: n=1; variables: float t(n); data: t=7;", "classic");
        for (const QString site : {"a", "b"}) {
            folder.write("nc/" + site + "/f.nc", folder.read("f.nc"));
        }
        QCOMPARE(Reading({folder.file("nc")}).updates, "a/f 0 7|b/f 0 7");
    }

    void netcdfThatIsCutShortIsRefused()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        for (const char* kind : {"classic", "64-bit offset", "cdf5", "netCDF-4"}) {
            netcdf(
                folder,
                "dimensions: n=UNLIMITED; variables: int time(n); time:units=\"s\"; float t(n); data: time=1,2; t=3,4;",
                kind);
            QCOMPARE(Reading({folder.file("f.nc")}).updates, "f 1 3|f 2 4");
            const Reading cut({folder.file("cut.nc", folder.read("f.nc").chopped(4))});
            QVERIFY2(cut.updates.isEmpty() && cut.messages.contains("cut short"),
                     qPrintable(cut.updates + cut.messages));
        }
    }

    void flagsGoByTheirMeanings_data()
    {
        addColumns();
        const auto flagged = [](const QByteArray& flags, const QByteArray& data) {
            return "dimensions: time=1; z=4; variables: int time(time); time:units=\"s\"; float t(time,z); "
                   "t:ancillary_variables=\"error q\"; float error(time,z); " +
                   flags + " data: time=1; t=1,2,3,4; q=" + data + ';';
        };
        const QByteArray qartod = "byte q(time,z); q:flag_values=1b,2b,3b,4b; "
                                  "q:flag_meanings=\"PASS NOT_EVALUATED SUSPECT FAIL\";";
        add("QARTOD", flagged(qartod, "1,2,3,4"), "", "f 1 1 2 3", "counted as missing: 1");
        add("chosen by the user", flagged(qartod, "1,2,3,4"), "where=q=4", "f 1 4");
        add("4 is good",
            flagged("int q(time,z); q:flag_values=0,1,3,4; q:flag_meanings=\"not_valid not_bad probably_bad good\";",
                    "0,1,3,4"),
            "", "f 1 2 4");
        add("the words of CF's example",
            flagged("byte q(time,z); q:flag_values=0b,1b,2b,3b; "
                    "q:flag_meanings=\"quality_good sensor_nonfunctional outside_valid_range no_data\";",
                    "0,1,2,3"),
            "", "f 1 1");
        add("bits",
            flagged("byte q(time,z); q:flag_masks=1b,-128b; q:flag_meanings=\"low_battery sensor_failure\";",
                    "0,1,-128,-127"),
            "", "f 1 1 2");
        add("assessed bits",
            flagged("int q(time,z); q:flag_masks=1,2; q:flag_meanings=\"too_low jump\"; "
                    "q:flag_assessments=\"Bad Indeterminate\";",
                    "0,1,2,3"),
            "", "f 1 1 3");
        add("letters", flagged("char q(time,z); q:flag_values=\"G, B\"; q:flag_meanings=\"good bad\";", "\"GB G\""), "",
            "f 1 1 3 4");
        add("an attribute for each bit",
            flagged("int q(time,z); q:bit_1_assessment=\"Indeterminate\"; q:bit_2_assessment=\"Bad\";", "0,1,2,3"), "",
            "f 1 1 2");
        add("the file's attributes for each bit",
            "dimensions: time=2; variables: int time(time); time:units=\"s\"; float t(time); "
            "int qc_t(time); :qc_bit_1_assessment=\"Bad\"; data: time=1,2; t=3,4; qc_t=1,0;",
            "value=t", "f 2 4");
        add("meanings of several words",
            flagged("int q(time,z); q:flag_values=0,1; q:flag_meanings=\"good data, bad data\";", "0,1,0,1"), "",
            "f 1 1 3");
        add("no meanings", flagged("int q(time,z);", "1,2,3,4"), "", "f 1 1 2 3 4");
    }

    void flagsGoByTheirMeanings() { netcdfFiles(); }

    void anAttributeMayBeSeveralStrings()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        const QString file =
            netcdf(folder,
                   "dimensions: time=2; variables: int time(time); time:units=\"s\"; float t(time); "
                   "string t:ancillary_variables=\"e\",\"q\"; float e(time); int q(time); q:flag_values=0,1; "
                   "string q:flag_meanings=\"good\",\"bad\"; data: time=1,2; t=3,4; q=1,0;",
                   "netCDF-4");
        QCOMPARE(Reading({file}).updates, "f 2 4");
    }

    void anArgoCycleIsOneUpdate()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        const QString file =
            netcdf(folder,
                   "dimensions: N=4; L=2; S=20; variables: int JULD(N); JULD:units=\"s\"; int PLATFORM_NUMBER(N); int "
                   "CYCLE_NUMBER(N); char VERTICAL_SAMPLING_SCHEME(N,S); float T(N,L); data: JULD=1,1,2,3; "
                   "PLATFORM_NUMBER=7,7,7,7; CYCLE_NUMBER=1,1,1,1; VERTICAL_SAMPLING_SCHEME=\"Primary sampling\","
                   "\"Near-surface\",\"Secondary sampling\",\"Primary sampling\"; T=1,2,3,_,4,_,5,6;",
                   "classic");
        QCOMPARE(Reading({file + "?value=T"}).updates, "7 1 1 2 3 4|7 3 5 6");
    }

    void aFurtherArgoProfileFindsItsPrimaryOne()
    {
        NEED_PROGRAM("ncgen");
        const ScratchFolder folder;
        const QString file =
            netcdf(folder,
                   "dimensions: N=6; L=2; S=20; variables: int JULD(N); JULD:units=\"s\"; int PLATFORM_NUMBER(N); int "
                   "CYCLE_NUMBER(N); char VERTICAL_SAMPLING_SCHEME(N,S); float T(N,L); data: JULD=2,1,3,4,4,3; "
                   "PLATFORM_NUMBER=7,7,8,7,7,8; CYCLE_NUMBER=1,1,1,2,2,1; VERTICAL_SAMPLING_SCHEME=\"Near-surface\","
                   "\"Primary\",\"Primary\",\"Near-surface\",\"Primary\",\"Near-surface\"; T=3,_,1,2,4,5,9,_,7,8,6,_;",
                   "classic");
        QCOMPARE(Reading({file + "?value=T"}).updates, "7 1 1 2 3|8 3 4 5 6|7 4 7 8 9");
    }

    void groups_data()
    {
        addColumns();
        const auto group = [](const QByteArray& name, const QByteArray& more, const QByteArray& data) {
            return "group: " + name + " {variables: float t(time); " + more + " data: t=" + data + ";} ";
        };
        const QByteArray root = "dimensions: time=2; variables: int time(time); time:units=\"s\"; data: time=1,2; ";
        const QByteArray two = root + group("a", "", "1,2") + group("b", "", "3,4");
        add("the only variable", root + "group: outer {" + group("a", "", "1,2") + '}', "", "f 1 1|f 2 2");
        add("a path", two, "value=/b/t", "f 1 3|f 2 4");
        add("not pooled unasked", two, "value=t", "", "--value \"*/t\"");
        add("a pattern", two, "value=*/t", "a 1 1|b 1 3|a 2 2|b 2 4");
        add("no such variable", two, "value=a/u", "", "it has a/t, b/t");
        add("named stations", root + group("a", ":station=\"x\";", "1,2") + group("b", ":station=\"y\";", "3,4"), "",
            "x 1 1|y 1 3|x 2 2|y 2 4");
        add("times of their own",
            "group: a {dimensions: n=1; variables: int time(n); time:units=\"s\"; float t(n); data: time=5; t=1;} "
            "group: b {dimensions: n=2; variables: int time(n); time:units=\"ms\"; float t(n); data: time=4000,6000; "
            "t=2,3;}",
            "value=*/t", "b 4 2|a 5 1|b 6 3");
        add("the time beside it",
            "dimensions: n=1; group: place {variables: int time(n); time:units=\"s\"; data: time=9;} "
            "group: readings {variables: float t(n); data: t=1;}",
            "", "f 9 1");
    }

    void groups()
    {
        NEED_PROGRAM("ncgen");
        QFETCH(const QByteArray, contents);
        QFETCH(const QString, settings);
        const ScratchFolder folder;
        COMPARE_READING(Reading({netcdf(folder, contents, "netCDF-4") + '?' + settings}));
    }
};

QTEST_GUILESS_MAIN(NetcdfTest)
#include "netcdf_test.moc"
