#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

#include <QRegularExpression>
#include <QTest>
#include <QXmlStreamReader>

using namespace tidemark::test;

namespace {

struct Document {
    bool wellFormed = false;
    QStringList texts;
    QStringList elements;
};

Document parseXml(const QByteArray& bytes)
{
    Document document;
    QXmlStreamReader reader(bytes);
    while (!reader.atEnd()) {
        reader.readNext();
        if (reader.isStartElement()) {
            document.elements << reader.name().toString();
        } else if (reader.isCharacters()) {
            document.texts << reader.text().toString();
        }
    }
    document.wellFormed = !reader.hasError();
    return document;
}

} // namespace

class ReportTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        const QByteArray line = "{\"station\":\"=<script>\\\"&\\u0001\",\"values\":[1]}\n";
        QCOMPARE(runProgram({"run", m_folder.file("=<b>&.jsonl", line.repeated(50)), "--record", m_odd}).status, 0);
        QCOMPARE(
            runProgram({"run", "sim:ocean?updates=3000", "--speed", "30000", "--record", m_plain, "--backend", "cpu"})
                .status,
            0);
    }

    void pictures()
    {
        QVERIFY(report("all.png").startsWith("\x89PNG"));
        QCOMPARE(QString::fromLatin1(report("all.pdf")).count(QRegularExpression("/Type /Page\\b")), 5);
        const Document svg = parseXml(report("all.svg"));
        QVERIFY(svg.wellFormed);
        for (const char* text :
             {"Latency over time", "Latency by percentile", "Time per stage", "Updates a second", "latency (µs)",
              "99.999", "plain: p50", "=<i>: queue", "plain: Tidemark on the host"}) {
            QVERIFY2(svg.texts.join(QString()).contains(text), text);
        }
        QVERIFY(svg.texts.join(QString()).contains(QRegularExpression("plain: cpu on .+; sim:ocean")));
        QVERIFY(!svg.elements.contains("i") && !svg.elements.contains("b"));

        const QString one = parseXml(report("one.svg", {"--chart", "rate"})).texts.join(QString());
        QVERIFY(one.contains("Updates a second") && !one.contains("Latency"));
    }

    void pageStandsAloneAndKeepsNamesAsText()
    {
        const QByteArray bytes = report("all.html");
        const Document page = parseXml(bytes);
        QVERIFY(page.wellFormed);
        QCOMPARE(page.elements.count("svg"), 5);
        QCOMPARE(page.elements.count("tr"), 3 + 2 * 11);
        QCOMPARE(page.texts.count("=<script>\"& "), 10);
        QVERIFY(page.texts.contains("3,000"));
        QVERIFY(!page.elements.contains("script") && !bytes.contains("src=") && !bytes.contains("href="));
    }

    void csvKeepsNamesAsText()
    {
        const QByteArrayList rows = report("all.csv").trimmed().split('\n');
        QCOMPARE(rows.front(), "run,backend,device,workload,chart,series,x,x_unit,y,y_unit");
        QVERIFY(rows[1].startsWith("\"'=<i>\","));
        QVERIFY(rows[1].contains(",\"'=<b>&.jsonl at speed max\",latency,p50,"));
        QCOMPARE(rows.join().count(",percentiles,latency,99.999000,%,"), 2);
    }

    void hgrmHasOneFileForEachRun()
    {
        QCOMPARE(runProgram({"report", m_odd, m_plain, "--out", m_folder.file("h.hgrm")}).status, 0);
        QVERIFY(m_folder.read("h-1.hgrm").simplified().contains("Total count = 50]"));
        const QByteArrayList lines = m_folder.read("h-2.hgrm").trimmed().split('\n');
        QCOMPARE(lines.front().simplified(), "Value Percentile TotalCount 1/(1-Percentile)");
        double value = 0;
        for (const QByteArray& line : lines.mid(2, lines.size() - 5)) {
            const QByteArrayList cells = line.simplified().split(' ');
            QVERIFY(cells[0].toDouble() >= value);
            QVERIFY(cells[1].toDouble() <= cells[2].toDouble() / 3000 + 1e-9);
            value = cells[0].toDouble();
        }
        QVERIFY(lines[lines.size() - 4].simplified().endsWith("1.000000000000 3000"));
        QCOMPARE(lines[lines.size() - 2].simplified().split(' ')[2].chopped(1).toDouble(), value);
    }

    void hgrmRowsAreAtHdrHistogramsPercentiles()
    {
        QCOMPARE(runProgram({"report", m_odd, m_plain, "--out", m_folder.file("p.hgrm")}).status, 0);
        for (const char* const name : {"p-1.hgrm", "p-2.hgrm"}) {
            const QByteArrayList lines = m_folder.read(name).split('\n');
            for (int row = 2;
                 const double fraction : {0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.775}) {
                QCOMPARE(lines.value(row++).simplified().split(' ').value(1), QByteArray::number(fraction, 'f', 12));
            }
        }
    }

    void mistakesAreNamed()
    {
        const Outcome format = runProgram({"report", m_plain, "--out", m_folder.file("x.docx")});
        QCOMPARE(format.status, 2);
        QVERIFY(format.err.contains(".html, .png"));
        QCOMPARE(runProgram({"report", m_plain, "--out", m_folder.file("x.png"), "--chart", "pie"}).status, 2);
        const Outcome missing = runProgram({"report", "nowhere.tidemark", "--out", m_folder.file("x.png")});
        QCOMPARE(missing.status, 1);
        QVERIFY(missing.err.contains("nowhere.tidemark: No such file"));
    }

private:
    QByteArray report(const QString& name, const QStringList& more = {})
    {
        const Outcome run = runProgram(QStringList{"report", m_odd, m_plain, "--out", m_folder.file(name)} + more);
        return run.status == 0 ? m_folder.read(name) : run.err.toUtf8();
    }

    ScratchFolder m_folder;
    QString m_odd = m_folder.file("=<i>.tidemark");
    QString m_plain = m_folder.file("plain.tidemark");
};

QTEST_GUILESS_MAIN(ReportTest)
#include "report_test.moc"
