#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "ui/models/workspace/workspace_file.h"
#include "ui/models/workspace/workspace_json.h"

#include <QImage>
#include <QJsonDocument>
#include <QStringEncoder>
#include <QTcpServer>
#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

QByteArray workspaceWith(const QByteArray& keys)
{
    return R"({"format": "tidemark-workspace", "version": 1, )" + keys + '}';
}

const char* const twoFiles =
    R"("sources": [{"inputs": "north.csv", "value": "a&b", "speed": 1}, {"inputs": ["south.csv"], "value": ["t"]}],
"settings": {"quantiles": [50], "deadline": "1ns"}, "view": {"theme": "dark", "size": "1400x800"})";

} // namespace

class WorkspaceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        qputenv("XDG_CONFIG_HOME", m_folder.file("settings").toUtf8());
        m_folder.write("north.csv", "time,station,a&b,t\n0,n,1,0\n2,n,5,0\n");
        m_folder.write("south.csv", "time,station,a&b,t\n1,s,0,3\n");
    }

    void version1OpensWhole()
    {
        QFile file(":/version-1.tidemark-workspace");
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray saved = file.readAll();
        const Workspace workspace = workspaceFromJson(saved);
        QCOMPARE(workspace.sources.size(), 4U);
        QCOMPARE(workspace.sources[0].columns.values, std::vector<std::string>{"Temp, °C"});
        QCOMPARE(workspace.sources[1].every, 10min);
        QCOMPARE(settingsOf(workspace, false).prediction.horizon, 30min);
        QCOMPARE(QJsonDocument::fromJson(toJson(workspace)), QJsonDocument::fromJson(saved));
    }

    void runPlaysItsFilesInTimeOrder_data()
    {
        const QByteArray plain = workspaceWith(twoFiles);
        QStringEncoder wide(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom);
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("plain") << plain;
        QTest::newRow("from Notepad") << "\xef\xbb\xbf" + QByteArray(plain).replace("\n", "\r\n");
        QTest::newRow("UTF-16") << QByteArray(wide(QString(plain)));
    }

    void runPlaysItsFilesInTimeOrder()
    {
        QFETCH(const QByteArray, text);
        const Outcome run =
            runProgram({"run", m_folder.file("w.tidemark-workspace", text), "--summary", m_folder.file("s.json")});
        QCOMPARE(run.out, "time,station,count,p50\n1970-01-01T00:00:00Z,n,1,1\n1970-01-01T00:00:01Z,s,2,3\n1970-01-"
                          "01T00:00:02Z,n,2,5\n");
        QCOMPARE(QJsonDocument::fromJson(m_folder.read("s.json"))["deadline_misses"].toInt(), 3);
    }

    void itCanGiveWhatAnOptionNeeds()
    {
        m_folder.write("k.cu", "TIDEMARK_OUTPUTS(x); struct Predictor { void predict(const Fleet&, Outputs&) {} };");
        const auto runWith = [this](const QByteArray& keys) {
            const QString path = m_folder.file("w.tidemark-workspace", workspaceWith(keys));
            return runProgram({"run", path, "--trust", "--backend", "cpu", "--predict-every", "2"});
        };
        const Outcome given =
            runWith(R"("sources": [{"inputs": "sim:ocean?updates=4"}], "settings": {"predictor": "./k.cu"})");
        QVERIFY2(given.status == 0 && given.out.contains(",x\n"), qPrintable(given.err));
        QCOMPARE(runWith(twoFiles).status, 2);
    }

    void theCommandLineComesFirst()
    {
        const QString path = m_folder.file("w.tidemark-workspace", workspaceWith(twoFiles));
        const Outcome run =
            runProgram({"run", "--quantiles", "1", path, "--value", "t", "--from", "1970-01-01T00:00:02Z"});
        QCOMPARE(run.out, "time,station,count,p1\n1970-01-01T00:00:02Z,n,2,0\n");
        for (const QString& output : {path, m_folder.file("north.csv")}) {
            QCOMPARE(runProgram({"run", path, "--sorted", output}).status, 2);
        }
    }

    void theWindowTakesItAtAnyScale()
    {
        const QString path = m_folder.file("w.tidemark-workspace", workspaceWith(twoFiles));
        for (const double scale : {1.0, 1.5, 2.0}) {
            qputenv("QT_SCALE_FACTOR", QByteArray::number(scale));
            const Outcome shot = runProgram({path, "--screenshot", m_folder.file("w.png"), "--after", "300ms"});
            qunsetenv("QT_SCALE_FACTOR");
            QVERIFY2(shot.status == 0, qPrintable(shot.err));
            const QImage picture(m_folder.file("w.png"));
            QCOMPARE(picture.size(), QSize(1400, 800) * scale);
            QVERIFY(picture.pixelColor(picture.width() / 2, 3).lightness() < 100);
        }
        QVERIFY(!QFile::exists(lastWorkspacePath()));
    }

    void aBadOneIsExplainedAndKept_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("cause");
        QTest::newRow("cut short") << workspaceWith(twoFiles).chopped(9) << "line 2: it is not JSON";
        QTest::newRow("other JSON") << QByteArray("[1]") << R"(a workspace has "format")";
        QTest::newRow("newer") << QByteArray(R"({"format": "tidemark-workspace", "version": 2, "new": 1})")
                               << "of version 2";
        QTest::newRow("misspelt") << workspaceWith(R"("settings": {"expiry": "6h"})")
                                  << R"(settings: there is no key "expiry")";
        QTest::newRow("bad value") << workspaceWith(R"("sources": [{"inputs": "a"}, {"inputs": "b", "speed": "fast"}])")
                                   << R"(sources: number 2: speed: "fast" is not a speed)";
        QTest::newRow("no inputs") << workspaceWith(R"("sources": [{}])") << "inputs: it must name";
        QTest::newRow("wrong type") << workspaceWith(R"("settings": {"checks": "no"})")
                                    << "checks: it must be true or false";
        QTest::newRow("docks") << workspaceWith(R"("view": {"docks": "AAAA/wAAAAD9AAAAAQ=="})")
                               << "docks: it is damaged";
        QTest::newRow("Latin-1") << workspaceWith("\"sources\": [{\"inputs\": \"b\xf6je.csv\"}]")
                                 << "not text in UTF-8";
        QTest::newRow("huge") << QByteArray(5 << 20, ' ') << "larger than the 4 MiB";
    }

    void aBadOneIsExplainedAndKept()
    {
        QFETCH(const QByteArray, text);
        QFETCH(const QString, cause);
        const QString path = m_folder.file("bad.tidemark-workspace", text);
        const Outcome run = runProgram({"run", path});
        QCOMPARE(run.status, 1);
        QVERIFY2(run.err.contains(path) && run.err.contains(cause), qPrintable(run.err));
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, saveWorkspace(path, {}));
        QCOMPARE(m_folder.read("bad.tidemark-workspace"), text);
    }

    void secretsNeedTrustOnce()
    {
        QTcpServer broker;
        QVERIFY(broker.listen(QHostAddress::LocalHost));
        qputenv("WORKSPACE_TEST_SECRET", "made up");
        const QString keys =
            R"("sources": [{"inputs": "mqtt://me@127.0.0.1:%1/a?password-env=WORKSPACE_TEST_SECRET"}])";
        const QString path =
            m_folder.file("theirs.tidemark-workspace", workspaceWith(keys.arg(broker.serverPort()).toUtf8()));
        const auto refused = [&](const QStringList& more) {
            return runProgram(QStringList{"run", path, "--for", "50ms"} + more).err.contains("--trust");
        };
        QVERIFY(refused({}));
        QVERIFY(!broker.waitForNewConnection(0));
        QVERIFY(!refused({"--trust"}));
        QVERIFY(!refused({}));
    }

private:
    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(WorkspaceTest)
#include "workspace_test.moc"
