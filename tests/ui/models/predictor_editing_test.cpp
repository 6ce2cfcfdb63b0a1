#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/formats/text/line_splitter.h"
#include "tests/support/scratch_folder.h"
#include "ui/models/predictor/compiler_messages.h"
#include "ui/models/predictor/predictor_cost.h"
#include "ui/models/predictor/predictor_document.h"
#include "ui/models/predictor/predictor_examples.h"
#include "ui/models/predictor/predictor_run.h"

#include <QDir>
#include <QSettings>
#include <QTest>

#include <sys/stat.h>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;
using DiskNews = PredictorDocument::DiskNews;
using LineEnd = PredictorDocument::LineEnd;

namespace {

QStringList summariesOf(const std::vector<CompilerMessage>& messages)
{
    QStringList summaries;
    for (const CompilerMessage& message : messages) {
        summaries << message.summary();
    }
    return summaries;
}

/// An engine's figures, a second at a time.
struct CostedRun {
    CostedRun()
    {
        snapshot.totals.readingsHeld = 1000;
        cost.update(snapshot);
    }

    QString second(std::uint64_t batches, std::uint64_t updates, Duration time)
    {
        UpdateWork& work = snapshot.prediction.work;
        work = {work.batches + batches, work.updates + updates, work.time + time};
        snapshot.totals.seconds += 1;
        cost.update(snapshot);
        return cost.text();
    }

    QString reload()
    {
        std::optional<std::size_t>& hash = snapshot.prediction.running.textHash;
        hash = hash.value_or(0) + 1;
        return second(100, 100, 50ms);
    }

    Snapshot snapshot;
    PredictorCost cost;
};

} // namespace

class PredictorEditingTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_folder = {};
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder.file("settings"));
    }

    void theExamplesAreBuiltIn()
    {
        const QDir folder(QFINDTESTDATA("../../../resources/predictors"));
        QCOMPARE(predictorExamples().size(), folder.entryList({"*.cu"}).size());
        QCOMPARE(predictorExamples().value(0), "median.cu");
        for (const QString& name : predictorExamples()) {
            const PredictorDocument example = PredictorDocument::fromExample(name);
            QCOMPARE(example.text(), PredictorDocument::fromFile(folder.filePath(name)).text());
            QVERIFY(!example.isUnsaved() && !example.canSaveInPlace());
        }
    }

    void aFileKeepsItsEncodingAndLineEnds_data()
    {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QByteArray>("after");
        QTest::addColumn<LineEnd>("end");
        const auto row = [](const char* name, const char* before, const char* after, LineEnd end) {
            QTest::newRow(name) << QByteArray::fromHex(before) << QByteArray::fromHex(after) << end;
        };
        row("no last line end", "610a61", "620a62", LineEnd::Lf);
        row("mixed line ends", "610d0a610a610d", "620d0a620a620d", LineEnd::CrLf);
        row("returns", "610d610d0a", "620d620d0a", LineEnd::Cr);
        row("Latin-1", "61e90a", "62e90a", LineEnd::Lf);
        row("marked UTF-8", "efbbbf61c3a90a", "efbbbf62c3a90a", LineEnd::Lf);
        row("UTF-16LE", "fffe6100e9000d000a00", "fffe6200e9000d000a00", LineEnd::CrLf);
        row("UTF-16BE", "feff006100e9000a", "feff006200e9000a", LineEnd::Lf);
    }

    void aFileKeepsItsEncodingAndLineEnds()
    {
        QFETCH(const QByteArray, before);
        QFETCH(const QByteArray, after);
        QFETCH(const LineEnd, end);
        PredictorDocument document = PredictorDocument::fromFile(m_folder.file("k.cu", before));
        QVERIFY(document.text().startsWith('a'));
        QCOMPARE(document.lineEnd(), end);
        document.setText(QByteArray(document.text()).replace('a', 'b'));
        QVERIFY(document.isUnsaved());
        document.saveAs(document.path());
        QVERIFY(!document.isUnsaved());
        QCOMPARE(m_folder.read("k.cu"), after);
        QCOMPARE(document.savedHash(), std::hash<std::string>()(readPredictor(m_folder.path("k.cu"), decodeText)));
    }

    void whatCannotBeEditedIsRefused()
    {
        QCOMPARE(mkfifo(m_folder.path("pipe.cu").c_str(), 0600), 0);
        for (const QString& path :
             {m_folder.file("missing.cu"), m_folder.file("pipe.cu"), m_folder.file("zero.cu", QByteArray("a\0b", 3)),
              m_folder.file("long.cu", QByteArray((1 << 20) + 1, 'a')),
              m_folder.file("cut.cu", QByteArray::fromHex("fffe610062"))}) {
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, PredictorDocument::fromFile(path));
        }
    }

    void aFailedSaveLeavesTheTextUnsaved()
    {
        QVERIFY(QDir().mkpath(m_folder.file("share/tidemark/predictors")));
        const QString installed = m_folder.file("share/tidemark/predictors/median.cu", "example");
        QVERIFY(QFile::link(installed, m_folder.file("link.cu")));
        PredictorDocument document = PredictorDocument::fromFile(installed);
        QVERIFY(!document.canSaveInPlace());
        document.setText("mine");
        for (const QString& path : {installed, m_folder.file("link.cu"), m_folder.file("missing/k.cu")}) {
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, document.saveAs(path));
        }
        QVERIFY(document.isUnsaved() && document.isAt(m_folder.file("link.cu")));
        QCOMPARE(m_folder.read("link.cu"), "example");
        document.saveAs(m_folder.file("median.cu"));
        QVERIFY(document.canSaveInPlace());
    }

    void changesOnDiskAreNoticed()
    {
        PredictorDocument document = PredictorDocument::fromFile(m_folder.file("k.cu", "one"));
        QCOMPARE(document.checkDisk(), DiskNews::None);
        m_folder.write("k.cu", "two");
        QCOMPARE(document.checkDisk(), DiskNews::Reloaded);
        QCOMPARE(document.text(), "two");

        QVERIFY(QFile::remove(document.path()));
        QCOMPARE(document.checkDisk(), DiskNews::Gone);
        QCOMPARE(document.checkDisk(), DiskNews::None);
        QVERIFY(document.isUnsaved());

        document.setText("mine");
        m_folder.write("k.cu", "two and more");
        QCOMPARE(document.checkDisk(), DiskNews::Conflict);
        QCOMPARE(document.checkDisk(), DiskNews::None);
        QVERIFY(document.hasChangedOnDisk());
        QCOMPARE(document.text(), "mine");
    }

    void onlyUnsavedTextBecomesADraft()
    {
        PredictorDocument document = PredictorDocument::fromFile(m_folder.file("k.cu", "saved"));
        document.keepAsDraft();
        QCOMPARE(PredictorDocument::takeDraft(), "");
        document.setText("unsaved");
        document.keepAsDraft();
        QCOMPARE(PredictorDocument::fromFile(PredictorDocument::takeDraft()).text(), "unsaved");
        QCOMPARE(PredictorDocument::takeDraft(), "");
        QCOMPARE(m_folder.read("k.cu"), "saved");
    }

    void nvrtcsMessagesAreRead()
    {
        const auto messages = compilerMessages("/a (1)/k.cu does not compile:\n"
                                               "/a (1)/k.cu(5): error: expected an expression\n"
                                               "      x = ; // k.cu(9): error: quoted\n"
                                               "          ^\n\n"
                                               "/a (1)/b.h(2): warning #177-D: variable \"<b>\" is unused\n"
                                               "/a (1)/k.cu(7): catastrophic error: cannot open source file \"c.h\"",
                                               "k.cu(1): warning: of the version before");
        QCOMPARE(summariesOf(messages),
                 QStringList({"k.cu:5: error: expected an expression", "b.h:2: warning: variable \"<b>\" is unused",
                              "k.cu:7: error: cannot open source file \"c.h\""}));
        QCOMPARE(messages[0].file, "/a (1)/k.cu");
        QVERIFY(messages[0].details.endsWith('^'));
    }

    void gccsMessagesAreRead()
    {
        const auto messages = compilerMessages("k.cu does not compile:\n"
                                               "In file included from k.cu:1:\n"
                                               "/a:1/b.h:2:10: fatal error: c.h: No such file\n"
                                               "    2 | #include \"c.h\" // k.cu:9:1: error: quoted\n"
                                               "k.cu:8:3:   required from here\n"
                                               "engine/analysis/predictor/prelude/fleet.cuh:40:1: error: no match\n"
                                               "k.cu:5: warning: \"X\" redefined",
                                               {});
        QCOMPARE(summariesOf(messages),
                 QStringList({"b.h:2: error: c.h: No such file", "k.cu:8: note: required from here", "error: no match",
                              "k.cu:5: warning: \"X\" redefined"}));
        QCOMPARE(messages[0].file, "/a:1/b.h");
        QCOMPARE(messages[0].column, 10);
    }

    void otherErrorsAreNotLost()
    {
        QCOMPARE(summariesOf(compilerMessages("k.cu does not compile:\nld: undefined f", {})),
                 QStringList("error: k.cu does not compile:\nld: undefined f"));
        QCOMPARE(summariesOf(compilerMessages("k.cu does not compile: it needs more\nk.cu(2): error: no", {})),
                 QStringList({"error: k.cu does not compile: it needs more", "k.cu:2: error: no"}));
        QCOMPARE(summariesOf(compilerMessages({}, "k.cu: In function:\nk.cu:1:2: warning: unused")),
                 QStringList("k.cu:1: warning: unused"));
    }

    void theRunningVersionIsNamed()
    {
        PredictorDocument document = PredictorDocument::fromFile(m_folder.file("k.cu", "one"));
        PredictionStatus status;
        QCOMPARE(runningVersionText(status, document), "No predictor is running.");
        status.settings.predictor = m_folder.path("./k.cu");
        QCOMPARE(runningVersionText(status, document), "Compiling k.cu…");
        status.running.textHash = document.savedHash();
        QCOMPARE(runningVersionText(status, document), "This version is running.");
        document.setText("two");
        QCOMPARE(runningVersionText(status, document), "The saved version is running, without your edits.");
        document.saveAs(document.path());
        QCOMPARE(runningVersionText(status, document), "Another version of this file is running.");
        status.predictorError = "no";
        QVERIFY(runningVersionText(status, document).startsWith("An earlier version keeps running"));
        status.predictorError.clear();
        document.saveAs(m_folder.file("other.cu"));
        QVERIFY(runningVersionText(status, document).startsWith("Another file is running"));
    }

    void theCostIsComparedOnlyWithItsLike()
    {
        CostedRun run;
        QCOMPARE(run.second(100, 100, 1ms),
                 "The index alone: 10 µs an update, one update at a time, which allows 100,000 updates a second.");
        // Neither the time while it compiles nor the second in which it starts counts.
        run.snapshot.prediction.settings.predictor = "k.cu";
        run.second(100, 100, 50ms);
        QVERIFY(run.second(100, 100, 50ms).startsWith("The index alone: 10 µs"));
        QVERIFY(!run.reload().contains("µs"));

        QCOMPARE(run.second(100, 100, 3ms),
                 "Index and predictor: 30 µs an update, one update at a time, which allows 33,000 updates a second. "
                 "The index alone took 10 µs, so the predictor adds about 20 µs.");
        run.reload();
        QVERIFY(run.second(100, 100, 900us).endsWith("adds too little to tell."));
        run.reload();
        QCOMPARE(run.second(10, 20'000, 40ms),
                 "Index and predictor: 2 µs an update, in batches of 2,000, which allows 500,000 updates a second. "
                 "The index alone took 10 µs, but one update at a time.");
        run.snapshot.totals.readingsHeld = 5000;
        QCOMPARE(run.second(100, 100, 3ms),
                 "Index and predictor: 30 µs an update, one update at a time, which allows 33,000 updates a second. "
                 "The index alone took 10 µs, but held 1,000 readings.");

        run.snapshot.backend.info.onGpu = !run.snapshot.backend.info.onGpu;
        run.second(100, 100, 3ms);
        QVERIFY(run.second(100, 100, 3ms).endsWith("stop the predictor for a few seconds."));
    }

    void theCostIsAMeanOverTenSeconds()
    {
        CostedRun run;
        QVERIFY(run.second(100, 100, 11ms).contains(" 110 µs"));
        QVERIFY(run.second(0, 0, 0ms).contains(" 110 µs"));
        for (int second = 2; second < 10; ++second) {
            run.second(100, 100, 1ms);
        }
        QVERIFY(run.second(100, 100, 1ms).contains(" 20 µs"));
        QVERIFY(run.second(100, 100, 1ms).contains(" 10 µs"));
    }

private:
    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(PredictorEditingTest)
#include "predictor_editing_test.moc"
