// Variables, groups and positions on their way from send to a live source.

#include "engine/net/shm_ring.h"
#include "engine/outputs/encoding_output.h"
#include "engine/outputs/message_sender.h"
#include "engine/outputs/publisher.h"
#include "engine/sources/files/file_stream.h"
#include "engine/sources/live/brokers/mqtt_names.h"
#include "engine/sources/live/new_rows.h"
#include "tests/engine/sources/series_run.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"

#include <QNetworkDatagram>
#include <QTcpSocket>
#include <QUdpSocket>

#include <fstream>
#include <sstream>
#include <thread>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

constexpr const char* ocean = "sim:ocean?stations=11&updates=60";

void ignore(const std::string& /*message*/) {}

std::string encoded(const std::string& input, const char* options, WireFormat format)
{
    std::ostringstream out;
    StreamOutput output(out, {format}, false, [] { return false; }, ignore);
    createSource({{input}, choiceOf(options), {}})->run(output);
    return out.str();
}

/// A named pipe that gives these bytes to its first reader.
class FilledPipe {
public:
    explicit FilledPipe(const std::string& bytes) : m_path(m_folder.path("pipe"))
    {
        mkfifo(m_path.c_str(), 0600);
        m_writer = std::jthread([this, bytes] { std::ofstream(m_path, std::ios::binary) << bytes; });
    }

    const std::string& path() const { return m_path; }

private:
    ScratchFolder m_folder;
    std::string m_path;
    std::jthread m_writer;
};

/// Sends the reading 1 of each series.
bool sendTo(const QString& url, const std::vector<SeriesName>& series)
{
    MessageSender sender("test", createDestination(Url::parse(url.toStdString()), {}), {20s}, ignore);
    UpdateEncoder encoder(WireFormat::Json);
    const float reading = 1;
    for (StationId id = 0; id < series.size(); ++id) {
        std::string message;
        encoder.append(message, id, series[id].packed(), Time(5s), std::span(&reading, 1));
        sender.put(series[id].packed(), message, [] { return false; });
    }
    sender.finish([] { return false; });
    return sender.sent() == series.size();
}

QStringList sorted(QStringList texts)
{
    texts.sort();
    return texts;
}

} // namespace

class LiveVariablesTest : public QObject {
    Q_OBJECT

private slots:
    void whatIsSentReadsBackAlike()
    {
        const SeriesRun direct(ocean, "variables=all&group=region");
        QCOMPARE(direct.texts.size(), 300);
        for (const WireFormat format : {WireFormat::Json, WireFormat::Binary, WireFormat::CheckedBinary}) {
            const std::string bytes = encoded(ocean, "variables=all&group=region", format);
            const SeriesRun piped(FilledPipe(bytes).path(), "variables=all&group=group");
            QCOMPARE(piped.texts, direct.texts);
            QCOMPARE(piped.variables, "WTMP=°C,ATMP=°C,PRES=hPa,WSPD=m/s,WVHT=m");
            QCOMPARE(SeriesRun(FilledPipe(bytes).path(), "variables=WSPD").texts,
                     SeriesRun(ocean, "variables=WSPD").texts);

            const std::string relayed =
                encoded(FilledPipe(bytes).path(), "variables=all&group=group", WireFormat::Json);
            QCOMPARE(SeriesRun(FilledPipe(relayed).path(), "variables=all&group=group").variables, piped.variables);

            QStringList plain = SeriesRun(ocean, "").texts;
            if (format !=
                WireFormat::Json) { // Any receiver must be able to read plain frames, so they have no position.
                plain.replaceInStrings(QRegularExpression(" \\(.*"), "");
            }
            QCOMPARE(SeriesRun(FilledPipe(encoded(ocean, "", format)).path(), "").texts, plain);
        }
    }

    void twoSendersVariablesAreNotPooled()
    {
        for (const WireFormat format : {WireFormat::Json, WireFormat::Binary}) {
            LiveRun run("tcp-listen://127.0.0.1:0");
            const auto sendOnly = [&](const char* options) {
                QTcpSocket socket;
                socket.connectToHost("127.0.0.1", run.port().toUShort());
                socket.write(QByteArray::fromStdString(encoded(ocean, options, format)));
                return socket.waitForConnected() && socket.waitForBytesWritten();
            };
            QVERIFY(sendOnly("variables=PRES"));
            QTRY_COMPARE(run.applied(), 60U);
            QVERIFY(sendOnly("variables=ATMP"));
            QTRY_COMPARE(run.status().losses.skipped, 60U);
            QCOMPARE(run.applied(), 60U);
            QVERIFY2(run.lastError().contains("give --variables"), qPrintable(run.lastError()));
        }
    }

    void twoClientsMustAgreeOnTheirVariable_data()
    {
        QTest::addColumn<QByteArray>("first");
        QTest::addColumn<QByteArray>("second");
        QTest::addColumn<QString>("options");
        QTest::addColumn<bool>("agree");
        const auto add = [](const char* name, const char* first, const char* second, bool agree,
                            const char* options = "") {
            QTest::newRow(name) << QByteArray(first) << QByteArray(second) << options << agree;
        };
        const char* const longTable = "station,variable,value\na,temp,10";
        const char* const twoMarks = R"({"station":"a","metric":"gauge","variable":"temp","value":10})";
        add("long tables", longTable, "station,variable,value\nb,pres,1000", false);
        add("long tables alike", longTable, "station,parameter,value\nb,temp,11", true);
        add("columns", "station,temp\na,10", "station,pres\nb,1000", false);
        add("columns alike", "station,temp\na,10", "station,Temp (degC)\nb,11", true);
        add("a general column", "station,temp\na,10", "station,value\nb,11", true);
        add("fields", R"({"station":"a","temp":10})", R"({"station":"b","pres":1000})", false);
        add("a field and a table", R"({"station":"b","pres":1000})", longTable, false);
        add("a field and a table alike", R"({"station":"b","temp":11})", longTable, true);
        add("two marks", twoMarks, R"({"station":"b","metric":"gauge","variable":"pres","value":1000})", false);
        add("fewer marks", twoMarks, R"({"station":"b","variable":"temp","value":11})", true);
        add("measurements", "air,station=a temp=10", "cpu,station=b temp=90", false, "value=temp");
        add("measurements of a variable", "air,station=a temp=10", "cpu,station=b temp=90", false, "variables=temp");
        add("variables", "station,temp\na,10", "station,pres\nb,1000", true, "variables=all");
        add("marks as variables", longTable, R"({"station":"b","variable":"pres","value":1})", true, "variables=all");
    }
    void twoClientsMustAgreeOnTheirVariable()
    {
        QFETCH(const QByteArray, first);
        QFETCH(const QByteArray, second);
        QFETCH(const QString, options);
        QFETCH(const bool, agree);
        LiveRun run("tcp-listen://127.0.0.1:0", choiceOf(qPrintable(options)));
        for (std::uint64_t sent = 0; const QByteArray& text : {first, second}) {
            QTcpSocket socket;
            socket.connectToHost("127.0.0.1", run.port().toUShort());
            socket.write(text + '\n');
            QVERIFY(socket.waitForConnected() && socket.waitForBytesWritten());
            socket.close();
            ++sent;
            QTRY_COMPARE(run.applied() + run.status().losses.skipped, sent);
        }
        QCOMPARE(run.applied(), agree ? 2U : 1U);
        QCOMPARE(run.lastError().contains("the senders differ"), !agree);
    }

    void aNewGroupsResultsArePublished()
    {
        QUdpSocket socket;
        QVERIFY(socket.bind(QHostAddress::LocalHost));
        Publisher publisher(Url::parse(fmt::format("udp://127.0.0.1:{}", socket.localPort())), std::uint64_t{1},
                            Quantiles::standard(), ignore);
        {
            Engine engine({.backend = BackendChoice::Cpu}, {&publisher});
            QVERIFY(play(engine, {{"a", at(0), {1}}}));
            const auto roster = std::make_shared<Roster>();
            roster->stations["a"].group = roster->stations["b"].group = "reef";
            engine.setRoster(roster);
            QVERIFY(play(engine, {{"b", at(1), {2}}}));
        }
        publisher.finish();
        QByteArray all;
        while (socket.hasPendingDatagrams()) {
            all += socket.receiveDatagram().data();
        }
        QCOMPARE(all.count('\n'), 3);
        QVERIFY2(all.contains(R"("station":"b","group":"reef","count":2,)"), all.constData());
    }

    void linesSayOnlyWhatTheyHave()
    {
        const auto sent = [](const char* line, const char* options) {
            return QString::fromStdString(encoded(FilledPipe(withQuotes(line)).path(), options, WireFormat::Json))
                .replace('"', '\'');
        };
        QCOMPARE(sent("{'station':'a','time':5,'x':1}\n", ""),
                 "{'station':'a','time':'1970-01-01T00:00:05Z','values':[1]}\n");
        QCOMPARE(
            sent(R"({'station':'a','time':5,'g':'\\n','lat':1.5,'lon':2,'x\'y':'1 m'})", "variables=all&group=g"),
            R"({'station':'a','variable':'x\'y','unit':'m','group':'\\n','time':'1970-01-01T00:00:05Z','lat':1.5,'lon':2,'values':[1]})"
            "\n");
    }

    void bareLinesCannotCarryVariables()
    {
        QVERIFY_THROWS_EXCEPTION(UsageError, encoded(ocean, "variables=all", WireFormat::Csv));
        QCOMPARE(SeriesRun(FilledPipe("b1,2\nb2,3\n").path(), "variables=all").texts,
                 QStringList({"b1:value 2", "b2:value 3"}));
    }

    void eachVariableHasItsOwnUnitAndWindow()
    {
        const std::string lines = withQuotes("{'station':'a','g':'n','depth':'1 m','temp':'10 °C'}\n"
                                             "{'station':'a','g':'s','depth':'50 cm','temp':'68 °F'}\n");
        const SeriesRun run(FilledPipe(lines).path(), "variables=all&group=g&window=2");
        QCOMPARE(run.texts, QStringList({"a:depth[n] 1", "a:temp[n] 10", "a:depth[s] 1,0.5", "a:temp[s] 10,20"}));
        QCOMPARE(run.variables, "depth=m,temp=°C");
    }

    void aFileOfWhatIsSentReadsBackAlike()
    {
        const ScratchFolder folder;
        const SeriesRun direct(ocean, "variables=all&group=region");
        for (const WireFormat format : {WireFormat::Json, WireFormat::Binary}) {
            const std::string path =
                folder.write("sent", QByteArray::fromStdString(encoded(ocean, "variables=all&group=region", format)));
            QCOMPARE(SeriesRun(path, "variables=all&group=group").texts, direct.texts);
            QVERIFY_THROWS_EXCEPTION(ColumnError, SeriesRun(path, "variables=WTMP,DEWP"));
        }
    }

    void polledVariablesAreNewOneByOne()
    {
        const ScratchFolder folder;
        NewRows rows;
        const auto poll = [&](const char* row) {
            const std::string path = folder.write("data.csv", QByteArray("time,station,zone,lat,lon,x,y\n") + row);
            const auto document = createFileStream(path, choiceOf("variables=x,y&group=zone"));
            std::ostringstream unused;
            StreamOutput log(unused, {}, false, [] { return false; }, ignore);
            document->open(log);
            QStringList taken;
            rows.read(*document, true, Time(100s), [&](const Row& each) {
                taken << seriesText(each.series(), each.time, each.readings, each.location.place);
            });
            return taken.join('|');
        };
        QCOMPARE(poll("1970-01-01T00:00:05Z,a,n,1,2,3,\n"), "a:x[n]@5 3 (1 2)");
        QCOMPARE(poll("1970-01-01T00:00:05Z,a,n,1,2,3,4\n"), "a:y[n]@5 4 (1 2)");
        QCOMPARE(poll("1970-01-01T00:00:05Z,a,s,1,2,3,4\n"), "");
    }

    void aRecordingsCopiesForGroupsAreLeftOut()
    {
        std::ostringstream out;
        StreamOutput output(out, {}, false, [] { return false; }, ignore);
        SourceStep step{.time = Time(5s), .station = output.station(SeriesName{"a", "x", "n"}.packed())};
        step.marks.forGroup = true;
        output.send(step, {});
        QCOMPARE(output.updates(), 0U);
        step.marks = {.forWholeFleet = true};
        output.send(step, {});
        QCOMPARE(output.updates(), 1U);
    }

    void theHeaderForCSendsLabels()
    {
        const std::string name = "labels-" + std::to_string(getpid());
        tidemark_shm ring;
        QCOMPARE(tidemark_shm_open(&ring, name.c_str()), 0);
        const tidemark_shm_labels labels{"WVHT", "m", "gulf", 1, 1.5F, -2};
        const tidemark_shm_labels bare{"n", nullptr, nullptr, 0, 0, 0};
        const double wide = 16777217;
        const float narrow = 2;
        QCOMPARE(tidemark_shm_send_labelled(&ring, "b1", &labels, 5'000'000'000, &wide, 1, sizeof wide), 0);
        QCOMPARE(tidemark_shm_send_labelled(&ring, "b2", &bare, TIDEMARK_ON_ARRIVAL, &narrow, 1, sizeof narrow), 0);
        QCOMPARE(tidemark_shm_send(&ring, "b3", TIDEMARK_ON_ARRIVAL, &narrow, 1), 0);
        tidemark_shm_close(&ring);
        QCOMPARE(SeriesRun("shm://" + name, "variables=all&group=g", 3).texts,
                 QStringList({"b1:WVHT[gulf]@5 16777217 (1.5 -2)", "b2:n[] 2", "b3:value[] 2"}));
    }

    void topicsEndInTheVariable()
    {
        NEED_PROGRAM("mosquitto");
        const ScratchFolder folder;
        Mosquitto broker(folder);
        QVERIFY(broker.start());
        const QString url = "mqtt://127.0.0.1:" + broker.port();
        QVERIFY(broker.publish("fleet/44013/WVHT", "1.5", {"-r"}));
        QVERIFY(broker.publish("fleet/44013/WSPD", "{\"value\":7}", {"-r"}));
        QVERIFY(broker.publish("fleet/44025/WVHT", "2", {"-r"}));
        for (const char* const filter : {"/fleet/+/+", "/fleet/#"}) {
            const SeriesRun run((url + filter).toStdString(), "variables=all", 3);
            QCOMPARE(sorted(run.texts), QStringList({"44013:WSPD 7", "44013:WVHT 1.5", "44025:WVHT 2"}));
            QCOMPARE(sorted(run.variables.split(',')), QStringList({"WSPD=", "WVHT="}));
        }

        QVERIFY(sendTo(url + "/out/+?retain=1", {{"a", "x"}, {"a", "y/#+"}}));
        QCOMPARE(sorted(SeriesRun((url + "/out/a/+").toStdString(), "variables=all", 2).texts),
                 QStringList({"a:x@5 1", "a:y/#+@5 1"}));
    }

    void subscriptionsToTwoVariablesShareTheirStations()
    {
        const auto placeOf = [](const std::string& filter) {
            return MqttNames::takePlace({Url::parse("mqtt://127.0.0.1/" + filter), MqttSettings::Use::Subscribing},
                                        choiceOf("variables=all"));
        };
        const MqttNames waves(placeOf("north/+/WVHT"));
        const MqttNames wind(placeOf("north/+/WSPD"));
        const MqttNames south(placeOf("south/+/WSPD"));
        QCOMPARE(waves.partsOf("north/1/WVHT").station, "1");
        QCOMPARE(wind.partsOf("north/1/WSPD").station, "1");
        QCOMPARE(south.partsOf("south/1/WSPD").station, "1 (south/+/WSPD)");
    }

    void keysKeepVariablesApartInOnePartition()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("sea", 8);
        QVERIFY(sendTo(kafka.url(), {{"a"}, {"a", "x"}, {"a", "y"}, {"a", "z/"}}));
        Peer kcat("kcat", {"-C", "-b", kafka.brokers(), "-t", "sea", "-e", "-q", "-f", "%p %k,"});
        QVERIFY(kcat.waitForFinished());
        const QString keys = kcat.printed();
        QCOMPARE(keys, QString("%1 a,%1 a/x,%1 a/y,%1 a/z").arg(keys.front()) + "%2F,");
    }

    void aTombstoneWithdrawsItsKeysVariables()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("sea", 1);
        QVERIFY(kafka.produce("a|{\"x\":1,\"y\":2}\na/y|\na|\n", {"-Z"}));
        QStringList texts = SeriesRun(kafka.url().toStdString(), "variables=all", 5).texts;
        QCOMPARE(texts.replaceInStrings(QRegularExpression("@[^ ]*"), ""),
                 QStringList({"a:x 1", "a:y 2", "a:y ", "a:x ", "a:y "}));
    }
};

QTEST_GUILESS_MAIN(LiveVariablesTest)
#include "live_variables_test.moc"
