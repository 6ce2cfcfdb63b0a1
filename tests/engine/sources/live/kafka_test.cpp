#include "engine/net/brokers/kafka_consumer.h"
#include "tests/support/live/live_run.h"
#include "tests/support/live/peers.h"
#include "tests/support/manual_clock.h"

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

QStringList sorted(QStringList texts)
{
    texts.sort();
    return texts;
}

/// Returns the settings of a URL for a group. The session is short because the mock makes a new member wait until the
/// last member's session has expired.
QString quickGroup(const ScratchFolder& folder, const QByteArray& more = {})
{
    return "?group=g&config=" +
           folder.file("kafka.conf", "session.timeout.ms=3000\nheartbeat.interval.ms=200\n" + more);
}

/// Messages of 10 kB for partition 0, with the keys 0, 1 and so on.
QList<MockKafka::Message> longMessages(int count)
{
    QList<MockKafka::Message> messages;
    for (int i = 0; i < count; ++i) {
        messages.push_back({0, QByteArray::number(i), QByteArray(10'000, '1')});
    }
    return messages;
}

/// A consumer that fetches only when the test says so.
class KafkaReading {
public:
    explicit KafkaReading(const QString& url, bool rebuilds = true)
        : m_consumer(settingsOf(url, rebuilds),
                     {.link = [this](bool isUp, const std::string& /*text*/) { up = isUp; },
                      .trouble =
                          [this](const std::string& text, std::uint64_t count) {
                              troubles += QString::fromStdString(text) + '\n';
                              lost += count;
                          },
                      .startOver = [this] { keys << "|"; }},
                     clock)
    {
    }

    /// Adds each message's key to `keys`, in brackets if it was read before, and with a star if it is backlog.
    /// A bar stands for starting over.
    void fetch(bool acknowledges = true)
    {
        for (const KafkaMessage& message : m_consumer.fetch()) {
            const QString key = QString::fromStdString(std::string(message.key));
            keys << (message.age == KafkaAge::ReadBefore ? '[' + key + ']'
                                                         : key + (message.age == KafkaAge::Backlog ? "*" : ""));
        }
        regrouping = m_consumer.isRegrouping();
        hasRegrouped = hasRegrouped || regrouping;
        if (acknowledges) {
            m_consumer.acknowledge(receipt);
        }
    }

    bool fetchUntil(const std::function<bool()>& condition)
    {
        return QTest::qWaitFor(
            [&] {
                if (!condition()) {
                    fetch();
                }
                return condition();
            },
            60'000);
    }

    /// Returns the keys once there are so many.
    QString read(qsizetype count)
    {
        fetchUntil([&] { return keys.size() >= count; });
        return keys.join(' ');
    }

    ManualClock clock;
    Receipt receipt = alreadyArrived;
    QStringList keys;
    QString troubles;
    std::uint64_t lost = 0;
    bool up = false;
    bool regrouping = false;
    bool hasRegrouped = false;

private:
    static KafkaConsumerSettings settingsOf(const QString& url, bool rebuilds)
    {
        KafkaConsumerSettings settings(Url::parse(url.toStdString()));
        settings.rebuilds = rebuilds;
        return settings;
    }

    KafkaConsumer m_consumer;
};

} // namespace

class KafkaTest : public QObject {
    Q_OBJECT

private slots:
    void kafkaReadsAllPartitionsFromAnOffset()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("buoys");
        for (const QString partition : {"0", "1", "2", "3"}) {
            QVERIFY(kafka.produce(QString("p%1|1\np%1|2\np%1|3\n").arg(partition).toUtf8(), {"-p", partition}));
        }
        LiveRun all(kafka.url());
        LiveRun fromOne(kafka.url("?offset=1"));
        LiveRun last(kafka.url("?offset=-1"));
        LiveRun atEnd(kafka.url("?offset=end"));
        LiveRun pastTheEnd(kafka.url("?offset=999"));
        QTRY_COMPARE(all.applied(), 12U);
        QTRY_COMPARE(fromOne.applied(), 8U);
        QTRY_COMPARE(sorted(last.updates()), QStringList({"p0 3", "p1 3", "p2 3", "p3 3"}));
        QTRY_VERIFY(kafka.produce("new|4\n") && atEnd.applied() > 0 && pastTheEnd.applied() > 0);
        QCOMPARE(pastTheEnd.updates().front(), "new 4");
        QCOMPARE(atEnd.updates().front(), "new 4");
    }

    void aKafkaGroupGoesOnWhereItLeftOff()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("buoys");
        const ScratchFolder folder;
        const QString url = kafka.url(quickGroup(folder, "# as Windows saves it\r\nclient.id = test\r\n"));
        for (const QByteArray& value : {QByteArray("1"), QByteArray("2")}) {
            QVERIFY(kafka.produce("a|" + value + "\nb|" + value + '\n'));
            LiveRun run(url);
            QTRY_COMPARE_WITH_TIMEOUT(sorted(run.updates()), QStringList({"a " + value, "b " + value}), 30'000);
        }
    }

    void aKafkaGroupRebuildsTheIndexAndTheWindows()
    {
        const MockKafka kafka("buoys", 2);
        const ScratchFolder folder;
        ColumnChoice columns;
        columns.window = 3;
        QVERIFY(kafka.produceAll({{0, "a", "1", 1s}, {1, "b", "5", 2s}, {0, "a", "nonsense", 3s}, {0, "a", "2", 4s}}));
        {
            LiveRun first(kafka.url(quickGroup(folder)), columns);
            QTRY_COMPARE_WITH_TIMEOUT(first.applied(), 3U, 30'000);
        }
        QVERIFY(kafka.produceAll({{0, "a", "3", 5s}}));
        LiveRun second(kafka.url(quickGroup(folder)), columns);
        QTRY_COMPARE_WITH_TIMEOUT(second.updates(), QStringList("a 1 2 3"), 30'000);
        QCOMPARE(second.engine().entries().size(), 4U);
        QCOMPARE(second.finalCounts(), "1 = 1 + 0 + 0");
    }

    void aKafkaBacklogIsMergedByTimeAndMarked()
    {
        const MockKafka kafka("buoys", 3);
        const auto wrongClock = 1'000'000s;
        QVERIFY(kafka.produceAll({{0, "a", "1", 1s},
                                  {0, "c", "1", 3s},
                                  {0, "fast", "1", wrongClock},
                                  {0, "d", "1", 4s},
                                  {0, "f", "1", 6s},
                                  {1, "b", "1", 2s},
                                  {1, "g", "1", 7s},
                                  {1, "h", "1", 8s}}));
        KafkaReading reading(kafka.url());
        QCOMPARE(reading.read(8), "a* b* c* fast* d* f* g* h*");
        QVERIFY(kafka.produceAll({{2, "new", "1"}}));
        QVERIFY(reading.read(9).endsWith("h* new"));
    }

    void aKafkaBacklogComesBeforeAllThatIsNew()
    {
        const MockKafka kafka("buoys", 2);
        QVERIFY(kafka.produceAll(QList<MockKafka::Message>(3000, {0, "old", "1", 9s})));
        KafkaReading reading(kafka.url());
        QVERIFY(reading.fetchUntil([&] { return reading.up; }) && kafka.produceAll({{1, "new", "1", 1s}}));
        QTest::qWait(300); // So that it has been fetched before the backlog ends.
        QVERIFY(reading.read(3001).endsWith("old* new"));
    }

    void aKafkaGroupReadsAgainOnlyWhatItDelivered()
    {
        const MockKafka kafka("buoys", 2);
        const ScratchFolder folder;
        const QString url = kafka.url(quickGroup(folder) + "&offset=end");
        QVERIFY(kafka.produceAll({{0, "before", "1", 1s}, {1, "before", "1", 1s}}));
        {
            KafkaReading first(url);
            QVERIFY(first.fetchUntil([&] { return first.up; }) && kafka.produceAll({{0, "a", "1", 5s}}));
            QCOMPARE(first.read(1), "a");
            QVERIFY(kafka.produceAll({{0, "undelivered", "1", 6s}}));
            QTRY_VERIFY_WITH_TIMEOUT(first.keys.size() == 2 || (first.fetch(false), false), 30'000);
        }
        QVERIFY(kafka.produceAll({{1, "quiet", "1", 2s}}));
        QCOMPARE(KafkaReading(url).read(3), "[a] quiet* undelivered*");
        QVERIFY(kafka.produceAll({{1, "last", "1", 7s}}));
        QCOMPARE(KafkaReading(url, false).read(1), "last*");
    }

    void aKafkaGroupKeepsItsBeginningThoughNothingArrives()
    {
        const MockKafka kafka("buoys", 1);
        const ScratchFolder folder;
        const QString url = kafka.url(quickGroup(folder) + "&offset=end");
        QVERIFY(kafka.produceAll({{0, "before", "1"}}));
        {
            KafkaReading first(url);
            first.receipt = [] { return Delivery::Failed; };
            QVERIFY(first.fetchUntil([&] { return first.up; }) && kafka.produceAll({{0, "a", "1"}}));
            QCOMPARE(first.read(1), "a");
        }
        QCOMPARE(kafka.committed("g", 0), 1);
    }

    void aKafkaMemberRebuildsWhenItsShareChanges_data()
    {
        QTest::addColumn<QByteArray>("strategy");
        QTest::newRow("eager") << QByteArray("range");
        QTest::newRow("cooperative") << QByteArray("cooperative-sticky");
    }

    void aKafkaMemberRebuildsWhenItsShareChanges()
    {
        QFETCH(const QByteArray, strategy);
        const MockKafka kafka("buoys", 2);
        const ScratchFolder folder;
        const QString url = kafka.url(
            quickGroup(folder, "auto.commit.interval.ms=10\npartition.assignment.strategy=" + strategy + '\n'));
        QVERIFY(kafka.produceAll({{0, "a", "1", 1s}, {1, "a", "1", 2s}}));
        KafkaReading staying(url);
        QCOMPARE(staying.read(2), "a* a*");
        // The mock refuses commits as soon as another member asks to join.
        QTRY_VERIFY_WITH_TIMEOUT(kafka.committed("g", 0) == 1 && kafka.committed("g", 1) == 1, 30'000);
        staying.hasRegrouped = false;
        {
            KafkaReading passing(url);
            const auto bothHave = [&](qsizetype own, qsizetype other) {
                return passing.fetchUntil([&] {
                    staying.fetch();
                    return staying.keys.size() >= own && passing.keys.size() >= other;
                });
            };
            QVERIFY(bothHave(4, 1) && kafka.produceAll({{0, "b", "1", 3s}, {1, "b", "1", 4s}}) && bothHave(5, 2));
            QCOMPARE(passing.keys.join(' '), "[a] b");
        }
        QCOMPARE(staying.read(7), "a* a* | [a] b [a] [b]");
        QVERIFY(staying.hasRegrouped && staying.fetchUntil([&] { return !staying.regrouping; }));
    }

    void aKafkaMemberHoldsOnlyTheStationsOfItsShare()
    {
        const MockKafka kafka("buoys", 2);
        const ScratchFolder folder;
        const QString url = kafka.url(quickGroup(folder, "auto.commit.interval.ms=10\n"));
        ColumnChoice columns;
        columns.window = 2;
        QVERIFY(kafka.produceAll({{0, "a", "1", 1s}, {1, "b", "2", 2s}, {0, "a", "3", 3s}, {1, "b", "4", 4s}}));
        LiveRun staying(url, columns);
        QTRY_VERIFY_WITH_TIMEOUT(kafka.committed("g", 0) == 2 && kafka.committed("g", 1) == 2, 30'000);
        QTRY_COMPARE(staying.engine().entries().size(), 4U);
        {
            LiveRun passing(url, columns);
            QTRY_COMPARE_WITH_TIMEOUT(passing.engine().entries().size(), 2U, 30'000);
            QTRY_COMPARE_WITH_TIMEOUT(staying.engine().entries().size(), 2U, 30'000);
        }
        QTRY_COMPARE_WITH_TIMEOUT(staying.engine().entries().size(), 4U, 30'000);
        QCOMPARE(staying.finalCounts(), "4 = 4 + 0 + 0");
    }

    void whatRetentionRemovesBetweenTwoRunsIsCounted()
    {
        const MockKafka kafka("buoys", 1);
        const ScratchFolder folder;
        QVERIFY(kafka.produceAll({{0, "first", "1"}}));
        QCOMPARE(KafkaReading(kafka.url(quickGroup(folder))).read(1), "first*");
        QVERIFY(kafka.produceAll(longMessages(800)));
        KafkaReading second(kafka.url(quickGroup(folder)));
        QVERIFY(second.fetchUntil([&] { return second.keys.endsWith("799*"); }));
        QVERIFY(second.lost > 0 && second.troubles.contains("has deleted"));
        QCOMPARE(second.keys.size() + second.lost, 800U);
    }

    void aKafkaReaderThatIsOvertakenGoesOnAtTheOldestMessage()
    {
        const MockKafka kafka("buoys", 1);
        const ScratchFolder folder;
        KafkaReading reading(kafka.url("?offset=end&config=" + folder.file("small.conf", "queued.min.messages=1\n")));
        QVERIFY(reading.fetchUntil([&] { return reading.up; }) && kafka.produceAll(longMessages(900)));
        QVERIFY(reading.fetchUntil([&] { return reading.keys.endsWith("899"); }));
        QVERIFY(reading.lost > 0 && reading.keys.size() >= 400);
        QCOMPARE(reading.keys.size() + reading.lost, 900U);
    }

    void anUnreachablePartitionHoldsUpTheOthersOnlyForAWhile()
    {
        MockKafka kafka("buoys", 2, 2);
        QVERIFY(kafka.produceAll({{0, "near", "1", 2s}, {1, "far", "1", 1s}}));
        kafka.setUp(false, 1);
        KafkaReading reading("kafka://" + kafka.brokers().section(',', 0, 0) + "/buoys");
        QVERIFY(reading.fetchUntil([&] { return reading.up; }));
        QVERIFY(reading.keys.empty());
        QVERIFY(reading.fetchUntil([&] {
            reading.clock.advance(100ms);
            return !reading.keys.empty();
        }));
        QVERIFY2(reading.troubles.contains("partition 1 does not answer"), qPrintable(reading.troubles));
        kafka.setUp(true, 1);
        QCOMPARE(reading.read(2), "near* far*");
    }

    void aFailedScramLoginNamesTheVersionNeeded()
    {
        QVERIFY(QString::fromStdString(kafkaLoginAdvice("SCRAM-SHA-512", 0x020002ff))
                    .contains("librdkafka 2.0.2: SCRAM with Kafka 4 needs librdkafka 2.6.1"));
        QCOMPARE(kafkaLoginAdvice("SCRAM-SHA-512", 0x020601ff), "");
        QCOMPARE(kafkaLoginAdvice("PLAIN", 0x020002ff), "");
    }

    void kafkaOutlastsAnOutageAndTakesTombstones()
    {
        NEED_PROGRAM("kcat");
        MockKafka kafka("buoys");
        QVERIFY(kafka.produce("a|1\na|nonsense\n"));
        LiveRun run(kafka.url());
        QTRY_COMPARE(run.applied(), 1U);
        kafka.setUp(false);
        QTRY_COMPARE_WITH_TIMEOUT(run.status().state, SourceStatus::State::Waiting, 20'000);
        kafka.setUp(true);
        QVERIFY(kafka.produce("a|2\na|\n", {"-Z"}));
        QTRY_COMPARE_WITH_TIMEOUT(run.updates(), QStringList({"a 1", "a 2", "a"}), 20'000);
        QVERIFY(run.waitUntilRunning());
        QVERIFY(run.engine().entries().empty());
        QCOMPARE(run.finalCounts(), "4 = 3 + 1 + 0");
    }

    void kafkasSettingsReachTheLibrary()
    {
        NEED_PROGRAM("kcat");
        const MockKafka kafka("buoys");
        const ScratchFolder folder;
        QVERIFY(kafka.produce("a|1\n"));
        LiveRun plain(kafka.url("?config=" + folder.file("plain.conf", "security.protocol=plaintext\n")));
        LiveRun secure(kafka.url("?config=" + folder.file("tls.conf", "security.protocol=ssl\n")));
        QTRY_COMPARE(plain.applied(), 1U);
        QTRY_COMPARE_WITH_TIMEOUT(secure.status().state, SourceStatus::State::Waiting, 20'000);
        QCOMPARE(secure.applied(), 0U);
    }
};

QTEST_GUILESS_MAIN(KafkaTest)
#include "kafka_test.moc"
