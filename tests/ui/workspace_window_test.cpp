#include "tests/support/ui/window_fixture.h"

#include "ui/models/workspace/workspace_file.h"
#include "ui/panels/panel_dock.h"
#include "ui/plots/parts/theme.h"
#include "ui/workspace_control.h"

#include <QMessageBox>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

class WorkspaceWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void whatIsSavedComesBack()
    {
        m_window->open({{m_folder.write("two.csv", "time,station,temp,wind\n0,a,10,1\n0,b,20,2\n")},
                        {{"wind"}, {}, {}},
                        maxSpeed});
        m_monitor->engine().setExpiry(6h);
        QTRY_VERIFY(label("stationCount") == "2 of 2 stations");
        m_monitor->stations().chooseOnly({"b"});
        dock("alerts").close();
        dock("stages").bringToFront();
        dock("map").setFloating(true);
        applyTheme(Theme::Dark);
        QTRY_VERIFY(shown<QWidget>(m_window.get(), "stagesPlot") != nullptr);
        m_window->workspace().save();
        answerFileDialog(m_folder.file("mine"));
        QVERIFY(m_folder.read("mine.tidemark-workspace").contains(R"("./two.csv")"));
        QVERIFY(m_window->windowTitle().startsWith("mine"));

        applyTheme(Theme::Light);
        startAgain();
        drop(m_folder.path("mine.tidemark-workspace"));
        QTRY_COMPARE(label("stationCount"), "2 of 2 stations");
        QTRY_COMPARE(lastValue("fleetPlot"), 2.0);
        QCOMPARE(m_monitor->sources().rowCount(), 1);
        QCOMPARE(m_monitor->stations().chosen(), std::vector<std::string>{"b"});
        QCOMPARE(currentTheme(), Theme::Dark);
        QVERIFY(dock("alerts").isHidden() && dock("map").isFloating());
        QVERIFY(shown<QWidget>(m_window.get(), "stagesPlot") != nullptr &&
                shown<QWidget>(m_window.get(), "latencyPlot") == nullptr);
        applyTheme(Theme::Light);
    }

    void closingSomePanelsLeavesTheOthers()
    {
        drop(m_folder.write("few.tidemark-workspace",
                            R"({"format": "tidemark-workspace", "version": 1, "view": {"closed":
            ["sources", "latency", "percentiles", "stages", "batches", "memory", "gpu"]}})"));
        QTRY_VERIFY(dock("latency").isHidden() && m_window->rect().contains(dock("map").geometry()));
        QVERIFY(dock("map").width() > 300 && dock("fleet").width() > 300 && dock("stations").width() > 300);
        QTRY_VERIFY(m_monitor->snapshot().prediction.settings.forecast);
        QVERIFY(shown<QWidget>(m_window.get(), "fleetPlot"));
        QTRY_VERIFY(plot("fleetPlot")->findChild<QCPItemText*>()->text().startsWith("No source"));
    }

    void theNextStartOffersTheLast()
    {
        QFile::remove(lastWorkspacePath());
        m_window->open({{"sim:ocean?stations=7"}, {}, {}});
        QTRY_COMPARE(label("stationCount"), "7 stations");
        m_window->workspace().startAutosave();
        m_window->workspace().autosave();

        for (int start = 0; start < 2; ++start) { // A start that shows only the demonstration does not replace it.
            startAgain();
            m_window->workspace().offerLast();
            m_window->workspace().startAutosave();
            m_window->workspace().autosave();
        }
        QVERIFY(label("noticeText").contains("stations=7"));
        click(m_window.get(), "acceptNotice");
        QTRY_COMPARE(label("stationCount"), "7 stations");
    }

    void aDamagedOneIsExplainedAndKept()
    {
        const QByteArray damaged = "{\n\"format\": \"tidemark-workspace\",\n\"vers";
        const QString name = QDir(m_folder.file({})).relativeFilePath(lastWorkspacePath());
        QVERIFY(QFileInfo(lastWorkspacePath()).dir().mkpath("."));
        m_folder.write(name, damaged);
        m_window->workspace().offerLast();
        QVERIFY(label("noticeText").contains("line 3"));
        m_window->open({{"sim:ocean?stations=7"}, {}, {}});
        QTRY_COMPARE(label("stationCount"), "7 stations");
        m_window->workspace().startAutosave();
        QTest::ignoreMessage(QtWarningMsg, QRegularExpression("not kept"));
        m_window->workspace().autosave();
        drop(lastWorkspacePath().toStdString());
        QVERIFY(shown<QMessageBox>(m_window.get())->text().contains("line 3"));
        QCOMPARE(m_folder.read(name), damaged);
        QCOMPARE(label("stationCount"), "7 stations");
    }

    void aStrangersPredictorIsAskedAbout()
    {
        drop(m_folder.write("theirs.tidemark-workspace",
                            R"({"format":"tidemark-workspace","version":1,"settings":{"predictor":"k.cu"}})"));
        auto* const question = shown<QMessageBox>(m_window.get());
        QVERIFY(question->text().contains("run the code in " + m_folder.file("k.cu")));
        question->button(QMessageBox::Cancel)->click();
        QVERIFY(m_monitor->engine().prediction().settings.predictor.empty());
        QCOMPARE(m_monitor->engine().sources().size(), 1U);
    }

private:
    PanelDock& dock(const QString& name) const { return *m_window->findChild<PanelDock*>(name + "Dock"); }

    void startAgain()
    {
        const EngineSettings settings{.backend = m_monitor->engine().settings().backend};
        m_window.reset();
        m_monitor = std::make_unique<Monitor>(settings);
        m_window = std::make_unique<MainWindow>(*m_monitor);
        m_window->show();
        m_monitor->startDemo();
        QTRY_COMPARE(label("stationCount"), "300 stations");
    }
};

QTEST_MAIN(WorkspaceWindowTest)
#include "workspace_window_test.moc"
