#include "tests/support/ui/window_fixture.h"

#include "ui/models/workspace/workspace_file.h"
#include "ui/models/workspace/workspace_json.h"
#include "ui/workspace_control.h"

#include <QInputDialog>
#include <QMenu>

using namespace tidemark;
using namespace tidemark::test;

class GroupsWindowTest : public WindowFixture {
    Q_OBJECT

    static constexpr const char* roster = "station,name,lat,lon,group\na,<b>Reef</b>,,,inshore\nz,Lost,12,25,inshore\n";

    void playBuoys()
    {
        m_window->open({{m_folder.write("buoys.csv", "time,station,lat,lon,temp,wind\n"
                                                     "0,a,10,20,1,5\n0,b,11,21,2,6\n0,c,20,30,3,7\n0,d,11,20.5,,8\n")},
                        {},
                        maxSpeed});
        QTRY_COMPARE(cell(0, SourcesModel::State), "finished");
        QTRY_COMPARE(m_monitor->table().rows()->sites.size(), 3U);
    }

    void openRoster(const QByteArray& contents)
    {
        m_window->findChild<QAction*>("openRoster")->trigger();
        answerFileDialog(m_folder.file("roster.csv", contents));
    }

    std::size_t held(const ChannelName& channel) const { return m_monitor->engine().entries(channel).size(); }

    void giveName(const QString& name) const
    {
        auto* const asking = shown<QInputDialog>(m_window.get(), "groupName");
        QVERIFY(asking != nullptr);
        asking->setTextValue(name);
        clickOk(asking);
    }

    /// Draws around a, b and d.
    void drawOutline() const
    {
        click(m_window.get(), "drawGroup");
        QCoreApplication::processEvents(); // The hint takes room from the map.
        QCustomPlot* const map = plot("mapPlot");
        for (const QPointF corner : {QPointF(19.5, 9.6), QPointF(24, 9.6), QPointF(24, 14), QPointF(19.5, 14)}) {
            QTest::mouseClick(
                map, Qt::LeftButton, {},
                QPointF(map->xAxis->coordToPixel(corner.x()), map->yAxis->coordToPixel(corner.y())).toPoint());
        }
        QTest::keyClick(map, Qt::Key_Return);
    }

    void pickFirstOf(const QString& list) const
    {
        emit m_window->findChild<QMenu*>("channelsMenu")->aboutToShow();
        m_window->findChild<QMenu*>(list)->actions().at(0)->trigger();
    }

private slots:
    void aRosterGivesNamesGroupsAndMissingStations()
    {
        playBuoys();
        auto* const list = shown<QTableView>(m_window.get(), "stations");
        QVERIFY(list->isColumnHidden(static_cast<int>(StationColumn::Group)));
        openRoster(roster);
        QTRY_COMPARE(inTable("a", StationColumn::Group), "inshore");
        QVERIFY(!list->isColumnHidden(static_cast<int>(StationColumn::Group)));
        QCOMPARE(held({"wind", "inshore"}), 1U);
        QCOMPARE(inTable("a", StationColumn::FullName), "<b>Reef</b>");
        QCOMPARE(inTable("z", StationColumn::Flags), "missing");
        QCOMPARE(m_monitor->table().rows()->sites.back().location, (Location{12, 25}));
        type(shown<QLineEdit>(m_window.get(), "search"), "lost");
        QTRY_COMPARE(m_monitor->table().rowCount(), 1);
        click(m_window.get(), "clearSearch");

        m_window->findChild<QAction*>("closeRoster")->trigger();
        QTRY_COMPARE(m_monitor->table().rowCount(), 3);
        QCOMPARE(held({"wind", "inshore"}), 0U);
    }

    void aBadRosterChangesNothing()
    {
        openRoster("station,group\na,north\na,south\n");
        QTRY_VERIFY(shown<QMessageBox>(m_window.get()) != nullptr);
        QVERIFY(shown<QMessageBox>(m_window.get())->text().contains("two groups"));
        QVERIFY(m_monitor->groups().rosterFile().empty());
    }

    void aRecordingsPositionsShow()
    {
        m_monitor->engine().removeAllSources();
        QTRY_COMPARE(m_monitor->sources().rowCount(), 0);
        m_monitor->engine().startRecording(m_folder.path("run.tidemark"), true);
        playBuoys();
        m_monitor->engine().stopRecording();
        m_monitor->engine().removeAllSources();
        QTRY_VERIFY(m_monitor->table().rows()->sites.empty());
        m_window->open({{m_folder.path("run.tidemark")}, {}, maxSpeed});
        QTRY_COMPARE(m_monitor->table().rows()->sites.size(), 3U);
        QCOMPARE(m_monitor->table().rows()->sites.back().location, (Location{20, 30}));
    }

    void aGroupIsDrawnRenamedAndRemoved()
    {
        playBuoys();
        drawOutline();
        giveName(" ");
        giveName("bay"); // It has asked again.
        QTRY_COMPARE(inTable("b", StationColumn::Group), "bay");
        QCOMPARE(inTable("c", StationColumn::Group), "");
        QCOMPARE(held({"wind", "bay"}), 3U); // The map did not show d, which has no temperature.

        m_monitor->channels().want({"temp", "bay"});
        pickFirstOf("renameGroup");
        giveName("gulf");
        QTRY_COMPARE(m_monitor->snapshot().channel.text(), "temp in gulf");
        QTRY_COMPARE(m_monitor->snapshot().channels->groups, std::vector<std::string>{"gulf"});

        pickFirstOf("removeGroup");
        answer("Remove");
        QTRY_COMPARE(m_monitor->snapshot().channel.text(), "temp");
        QCOMPARE(held({"wind", "gulf"}), 0U);
    }

    void aStationThatTurnsUpInsideJoinsUnlessItWasMoved()
    {
        playBuoys();
        drawOutline();
        giveName("bay");
        auto* const list = shown<QTableView>(m_window.get(), "stations");
        list->setCurrentIndex(list->model()->index(m_monitor->table().rowOf("a"), 0));
        list->findChild<QAction*>("moveStation")->trigger();
        giveName("shore");
        m_monitor->add({{m_folder.write("new.csv", "time,station,lat,lon,temp,wind\n1,e,12,22,4,9\n")},
                        m_monitor->snapshot().sources.front().spec.columns,
                        maxSpeed});
        QTRY_COMPARE(inTable("e", StationColumn::Group), "bay");
        QCOMPARE(inTable("a", StationColumn::Group), "shore");
    }

    void anOutlineMayCrossTheDateLine()
    {
        const Outline outline = {{170, -5}, {190, -5}, {190, 5}, {170, 5}};
        QVERIFY(encloses(outline, {0, 175}) && encloses(outline, {0, -175}));
        QVERIFY(!encloses(outline, {0, -165}) && !encloses(outline, {6, 175}));
    }

    void aWorkspaceCarriesItAll()
    {
        playBuoys();
        drawOutline();
        giveName("bay");
        openRoster(roster);
        m_monitor->channels().want({"wind", "bay"});
        m_monitor->channels().add({"temp", "bay"});
        const std::vector<UserGroup> drawn = m_monitor->groups().groups();
        const QString path = m_folder.file("mine.tidemark-workspace");
        saveWorkspace(path, m_window->workspace().capture());
        QCOMPARE(settingsOf(loadWorkspace(path), false).roster->find("a")->group, "bay");

        openWindow(systemClock());
        drop(path.toStdString());
        QTRY_COMPARE(m_monitor->snapshot().channel.text(), "wind in bay");
        QTRY_COMPARE(lastValue("fleetPlot"), 6.0);
        QTRY_COMPARE(inTable("a", StationColumn::FullName), "<b>Reef</b>");
        QVERIFY(m_newWindows.empty());
        QCOMPARE(m_monitor->groups().groups(), drawn);
        QCOMPARE(m_monitor->snapshot().sideBySide.at(0).channel.text(), "temp in bay");
    }

    void aWorkspaceThatCouldNotBeOpenedIsNotSaved()
    {
        Workspace workspace;
        workspace.groups = {{"large", {}, {std::string(5 << 20, 'x')}}};
        const QString path = m_folder.file("large.tidemark-workspace");
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, saveWorkspace(path, workspace));
        QCOMPARE(QFileInfo(path).size(), 0);
    }

    void aWorkspacesBadGroupsAreRefused()
    {
        for (const QByteArray groups : {R"([{"name": "a", "outline": [[0, 0], [1, 1]]}])",
                                        R"([{"name": "a", "outline": [[0, 0], [1, 1], [91, 0]]}])",
                                        R"([{"name": "a", "stations": ["x"]}, {"name": "b", "stations": ["x"]}])"}) {
            QVERIFY_THROWS_EXCEPTION(
                std::invalid_argument,
                workspaceFromJson(R"({"format": "tidemark-workspace", "version": 1, "groups": )" + groups + '}'));
        }
    }
};

QTEST_MAIN(GroupsWindowTest)
#include "groups_window_test.moc"
