#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QXmlStreamReader>

using namespace tidemark::test;

namespace {

bool isXml(const QByteArray& text)
{
    QXmlStreamReader reader(text);
    while (!reader.atEnd()) {
        reader.readNext();
    }
    return !reader.hasError();
}

} // namespace

class BenchCommandTest : public QObject {
    Q_OBJECT

private slots:
    void aPredictorIsMeasured()
    {
        const QString kernel = m_folder.file("k.cu", "TIDEMARK_OUTPUTS(x); struct Predictor { void predict(const "
                                                     "Fleet&, Outputs&) {} };");
        const Outcome run = runProgram({"bench", "--quick", "--predictor", kernel, "--out", m_folder.file("p.html")});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        QVERIFY(run.out.contains("predictor-queued") &&
                run.out.contains(gpuProblem().isEmpty() ? "recipe" : "cpu-batch"));
        QVERIFY(isXml(m_folder.read("p.html")));
    }

    void queuedOutputsMustEqualTheLoneOnes()
    {
        const auto benchWith = [this](const QByteArray& step) {
            const QString kernel =
                m_folder.file("sum.cu", R"(extern "C" long random() noexcept; TIDEMARK_DOUBLE_OUTPUTS(x);
                    struct Predictor { double sum; void predict(const Fleet& fleet, Outputs& out) { out.x = sum += )" +
                                            step + "; } };");
            return runProgram({"bench", "--quick", "--json", "--backend", "cpu", "--workload", "small", "--predictor",
                               kernel, "--method", "predictor-queued"});
        };
        const Outcome steady = benchWith("fleet.count");
        QVERIFY2(steady.status == 0, qPrintable(steady.err));
        QVERIFY(QJsonDocument::fromJson(steady.out)["rows"][0]["outputs_checked"].toInt() > 0);
        const Outcome erratic = benchWith("random()");
        QCOMPARE(erratic.status, 1);
        QVERIFY2(erratic.err.contains("some answers were wrong"), qPrintable(erratic.err));
    }

    void quickRunCoversEverything()
    {
        QStringList arguments = {"bench", "--quick", "--json", "--backend", "cpu"};
        for (const QString name : {"b.html", "b.png", "b.svg", "b.pdf", "b.json", "b.txt"}) {
            arguments << "--out" << m_folder.file(name);
        }
        const Outcome run = runProgram(arguments);
        QVERIFY2(run.status == 0, qPrintable(run.err));
        QVERIFY(run.err.contains("] small: cpu-batch\n"));

        const QJsonDocument document = QJsonDocument::fromJson(run.out);
        QVERIFY(!document["device"].toString().isEmpty());
        QVERIFY(document["floors"]["host_copy_bytes_per_s"].toDouble() > 0);
        QStringList rows;
        for (const QJsonValueConstRef value : document["rows"].toArray()) {
            const QJsonObject row = value.toObject();
            QCOMPARE(row["wrong"], 0);
            QCOMPARE(row["outputs_checked"].toInt() > 0, row["method"] == "cpu-predict" || row["method"] == "pipeline");
            rows << QString("%1 %2 %3")
                        .arg(row["workload"].toString(), QString::number(row["stations"].toInt()),
                             row["method"].toString());
            QCOMPARE(row["wide"].toBool(), row["method"].toString().endsWith("-wide"));
            QCOMPARE(row["share_of_narrow"].toDouble() > 0, row["wide"].toBool());
            QCOMPARE(row["share_of_one_channel"].toDouble() > 0, row["channels"].toInt() == 264);
            for (const char* key : {"updates_per_s", "p50_us", "p99_us", "max_us", "checked"}) {
                QVERIFY2(row[key].toDouble() > 0, key);
            }
        }
        QCOMPARE(rows.join(", "),
                 "uniform 1024 std-merge, uniform 1024 cpu-single, uniform 1024 cpu-batch, uniform 1024 cpu-predict, "
                 "uniform 1024 cpu-threads, uniform 1024 cpu-batch-wide, uniform 1024 cpu-threads-wide, "
                 "uniform 1024 pipeline, uniform 1024 cpu-threads-channels, uniform 1024 pipeline-channels, "
                 "small 500 std-merge, small 500 cpu-single, "
                 "small 500 cpu-batch, small 500 cpu-threads, small 500 cpu-batch-wide, small 500 cpu-threads-wide");
        // The load starts at 1,000 a second, or at one of the lower rates if the machine is slow or busy.
        QVERIFY(QList({10, 30, 100, 300, 1000}).contains(document["load"][0]["offered_per_s"].toInt()));
        QCOMPARE(document["sweeps"][0]["points"][5]["rows"][0]["stations"], 1024);
        QVERIFY(document["sweeps"][1]["gpu_faster_from"]["batches"].isNull());

        QCOMPARE(m_folder.read("b.json"), run.out);
        QVERIFY(m_folder.read("b.txt").contains("\nWorst case"));
        QVERIFY(m_folder.read("b.txt").contains("of the rate on float32: cpu-batch-wide "));
        QVERIFY(m_folder.read("b.txt").contains("\npipeline: 8 producers in shared memory, "));
        QVERIFY(m_folder.read("b.pdf").startsWith("%PDF"));
        QVERIFY(isXml(m_folder.read("b.svg")));
        QVERIFY(m_folder.read("b.svg").contains("Latency against offered load"));
        QCOMPARE(m_folder.read("b.html").count("<img "), 9);
        QCOMPARE(QImage(m_folder.file("b.png")).width(), 1920);
    }

    void runsOnlyTheNamedMethods()
    {
        const Outcome run = runProgram({"bench", "--quick", "--json", "--backend", "cpu", "--workload", "standard",
                                        "--method", "pipeline,cuda-batch,CPU-single"});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        const QJsonDocument document = QJsonDocument::fromJson(run.out);
        QCOMPARE(document["rows"].toArray().size(), 2);
        QCOMPARE(document["rows"][0]["method"], "cpu-single");
        QVERIFY(document["load"].toArray().isEmpty() && document["sweeps"].toArray().isEmpty());
        QCOMPARE(document["not_measured"][0], "cuda-batch: it needs the CUDA backend");
        const QJsonValue job = document["rows"][1];
        QCOMPARE(job["method"], "pipeline");
        QCOMPARE(job["workload"], "uniform");
        QCOMPARE(job["lost"], 0);
        QVERIFY(job["predictor"].toBool());
        QCOMPARE(job["outputs_checked"], job["sent"]);
        QCOMPARE(document["not_measured"].toArray().size(), 1);
    }

    void measuresTheUsersData()
    {
        const QString file =
            m_folder.file("<b>&.csv", "time,station,depth,value\n1,a,9,-0\n2,b,9,2\n3,a,9,x\n4,a,9,-5\n");
        const Outcome run = runProgram(
            {"bench", "--out", m_folder.file("own.html"), file, "--value", "value", "--quick", "--quantiles", "0,100"});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        QVERIFY(run.err.contains(".csv:4: "));
        QVERIFY2(
            run.out.contains("input: <b>&.csv: its 3 updates; bad rows skipped: 1; 2 stations, up to 2 readings held"),
            run.out);
        QVERIFY(!run.out.contains("uniform"));
        QVERIFY(isXml(m_folder.read("own.html")));
        QVERIFY(m_folder.read("own.html").contains("&lt;b&gt;&amp;.csv"));
    }

    void measuresDataThatNeedsFloat64()
    {
        const QString file = m_folder.file(
            "meters.csv", "time,station,value\n1,a,0.5\n2,b,48213907\n3,a,48213906\n4,b,-1e-60\n5,a,1e60\n6,b,-0\n");
        const Outcome run = runProgram({"bench", file, "--quick", "--out", m_folder.file("meters.json")});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        QVERIFY2(run.out.contains("The baselines hold float32") && !run.out.contains("-wide"), run.out);
        const QJsonArray rows = QJsonDocument::fromJson(m_folder.read("meters.json"))["rows"].toArray();
        QVERIFY(rows.size() >= 4);
        for (const QJsonValueConstRef row : rows) {
            QCOMPARE(row.toObject().value("wide").toBool(), row.toObject().contains("memory_bytes"));
        }
    }

    void mistakesAreNamed_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        QTest::newRow("--out chart.doc") << 2 << "chart.doc: the name must end in .html";
        QTest::newRow("--out nowhere/chart.png") << 1 << "cannot write nowhere/chart.png";
        QTest::newRow("--workload small,tiny") << 2 << R"("tiny" is not one of uniform, small)";
        QTest::newRow("--workload ,") << 2 << "names no workload";
        QTest::newRow("--method fast") << 2 << R"("fast" is not one of recipe, thrust)";
        QTest::newRow("--method ,") << 2 << "names no method";
        QTest::newRow("--method recipe --backend cpu --workload small")
            << 1 << "nothing was measured; recipe: it needs";
        QTest::newRow("nowhere.csv") << 1 << "nowhere.csv: No such file or directory";
        QTest::newRow("sim:uniform?readings=1&updates=5") << 1 << "no update has a reading";
    }

    void mistakesAreNamed()
    {
        QFETCH(const int, status);
        QFETCH(const QString, message);
        const Outcome run = runProgram(QString("bench ").append(QTest::currentDataTag()).split(' '));
        QVERIFY2(run.err.contains(message), qPrintable(run.err));
        QCOMPARE(run.status, status);
        QCOMPARE(run.out, "");
    }

private:
    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(BenchCommandTest)
#include "bench_command_test.moc"
