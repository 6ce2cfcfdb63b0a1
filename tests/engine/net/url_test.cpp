#include "engine/net/brokers/kafka_client.h"
#include "engine/net/credentials.h"
#include "engine/net/waiting.h"
#include "engine/sources/inputs.h"
#include "tests/support/scratch_folder.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

QString refusalOf(const std::string& input)
{
    try {
        inspect({{input}, {}, {}});
    } catch (const std::exception& error) {
        return error.what();
    }
    return {};
}

} // namespace

class UrlTest : public QObject {
    Q_OBJECT

private slots:
    void wrongUrlsAreRefusedWithTheirCause_data()
    {
        QTest::addColumn<QString>("cause");
        const QMap<QString, QString> causes = {{"udp://127.0.0.1", "give a port"},
                                               {"udp://127.0.0.1:70000", "up to 65535"},
                                               {"udp://:1?alow=127.0.0.1", "it takes allow, interface"},
                                               {"tcp-listen://:1?allow=127.0.0.0/99", "127.0.0.0/99"},
                                               {"tcp-listen://:1?allow=", "has no value"},
                                               {"tcp-listen://:1?clients=0", "from 1 to 4096"},
                                               {"shm://a/b", "takes no path"},
                                               {"serial://", "name a port"},
                                               {"serial:///dev/x?baud=fast", "not a whole number"},
                                               {"mqtt://127.0.0.1", "name a topic"},
                                               {"mqtt://127.0.0.1/a/#/b", "not a topic"},
                                               {"mqtt://127.0.0.1/a?ca=x", "mqtts"},
                                               {"mqtt://ann:secret@127.0.0.1/a", "TIDEMARK_PASSWORD"},
                                               {"mqtt:/ann:secret@127.0.0.1/a", "starts like mqtt://"},
                                               {"mqtt://127.0.0.1/a&password=secret", "TIDEMARK_PASSWORD"},
                                               {"kafka://127.0.0.1/a#password=secret", "TIDEMARK_PASSWORD"},
                                               {"mqtt://ann@127.0.0.1/a?password-env=NOT_SET", "is not set"},
                                               {"kafka://127.0.0.1/a?offset=middle", "start, end"},
                                               {"ftp://127.0.0.1/a", "no such kind"}};
        for (const auto& [url, cause] : causes.asKeyValueRange()) {
            QTest::newRow(qPrintable(url)) << cause;
        }
    }

    void wrongUrlsAreRefusedWithTheirCause()
    {
        QFETCH(const QString, cause);
        const QString refusal = refusalOf(QTest::currentDataTag());
        QVERIFY2(refusal.contains(cause) && !refusal.contains("secret"), qPrintable(refusal));
    }

    void urlsSurviveBeingTakenApart()
    {
        for (const std::string text : {"udp://[::1]:9000?allow=::1/128", "mqtt://a%40b@host/sea/+/a%20b/#?qos=0",
                                       "https://host/a?b=c&d=%26#timeout=5s", "kafka://a:1,b:2/t?config=/a%26b"}) {
            QCOMPARE(Url::parse(text).text(), text);
        }
        QCOMPARE(Url::parse("UDP://9000").endpoint().text(), "127.0.0.1:9000");
    }

    void settingsFilesReadAsUsersSaveThem()
    {
        const ScratchFolder folder;
        for (const char* text : {"se cret", "se cret\n", "\xef\xbb\xbfse cret\r\n"}) {
            QCOMPARE(passwordFor(Url::parse("mqtt://a@b/c?password-file=" + folder.write("password", text))),
                     "se cret");
        }
        const std::string url = "kafka://127.0.0.1/a?config=";
        const KafkaSettings settings(
            Url::parse(url + folder.write("good", "\xef\xbb\xbf# note\r\n\r\n client.id = a=b \r\n")), {});
        QCOMPARE(settings.property("client.id"), "a=b");
        QVERIFY(refusalOf(url + folder.write("bad", "\nclient.name=a\n")).contains("bad:2: No such configuration"));
    }

    void pausesDoubleUpToALimit()
    {
        Backoff backoff(300ms);
        for (const Duration expected : {100ms, 200ms, 300ms, 300ms}) {
            QCOMPARE(backoff.next(), expected);
        }
    }
};

QTEST_GUILESS_MAIN(UrlTest)
#include "url_test.moc"
