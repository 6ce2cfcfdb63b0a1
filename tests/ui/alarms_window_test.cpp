#include "tests/support/ui/window_fixture.h"

#include <QAbstractItemModelTester>
#include <QTabWidget>
#include <QToolBar>

#include <fstream>

using namespace tidemark;
using namespace tidemark::test;

class AlarmsWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void anOperatorAcknowledgesAndMutes()
    {
        follow("a,60\nb,1\n");
        const QAbstractItemModelTester tester(&m_monitor->alarms());
        QTRY_COMPARE(rows(), QStringList{"a active"});
        select(0);
        report("b,70\n"); // It is listed first, and the selection stays with the other.
        QTRY_COMPARE(rows(), (QStringList{"b active", "a active"}));
        press("acknowledged");
        type(shown<QLineEdit>(asking(), "note"), "<b>boat</b> sent");
        clickOk(asking());
        QTRY_COMPARE(rows(), (QStringList{"b active", "a acknowledged"}));
        QVERIFY(m_monitor->alarms()
                    .index(1, AlarmsModel::Details)
                    .data()
                    .toString()
                    .startsWith("acknowledged by " + QString::fromStdString(operatorName()) + ": <b>boat</b> sent"));

        select(0);
        press("muted");
        type(shown<QComboBox>(asking(), "muteFor")->lineEdit(), "soon");
        clickOk(asking());
        QVERIFY(shown<QLabel>(asking(), "problem")->text().contains("soon"));
        type(shown<QComboBox>(asking(), "muteFor")->lineEdit(), "2h");
        clickOk(asking());
        QTRY_COMPARE(rows(), (QStringList{"b muted", "a acknowledged"}));
        m_monitor->stations().setChosen("b", false);
        QTest::keyClick(table(), Qt::Key_Return);
        QVERIFY(m_monitor->stations().placeOf("b").has_value());
        report("a,1\na,2\na,3\n");
        QTRY_COMPARE(rows(), (QStringList{"b muted", "a cleared"}));
    }

    void aStationIsTakenOutAndPutBack()
    {
        follow("a,1\nb,2\n");
        QTRY_COMPARE(label("stationCount"), "2 stations");
        auto* const list = shown<QTableView>(m_window.get(), "stations");
        QTRY_COMPARE(list->model()->rowCount(), 2);
        list->setCurrentIndex(list->model()->index(m_monitor->table().rowOf("b"), 0));
        list->findChild<QAction*>("takeStationOut")->trigger();
        clickOk(asking());
        QTRY_COMPARE(rows(), QStringList{"b out of service"});
        report("b,3\n");
        QTRY_COMPARE(m_monitor->engine().totals().losses.dropped, 1U);
        QTRY_COMPARE(label("stationCount"), "1 station");

        select(0);
        press("put back");
        clickOk(asking());
        QTRY_COMPARE(rows(), QStringList{"b cleared"});
        report("b,4\n");
        QTRY_COMPARE(label("stationCount"), "2 stations");
    }

private:
    void follow(const QByteArray& first)
    {
        openWindow(systemClock());
        PredictionSettings settings;
        settings.checks = true;
        settings.limits = {"range=0,55", "silent=off"};
        m_monitor->engine().setPrediction(settings);
        SourceSpec spec{{m_folder.write("log.csv", "station,value\n" + first)}, {}, {}};
        spec.follow = true;
        m_monitor->replaceSources({spec});
        auto* const tabs = m_window->findChild<QTabWidget*>("alertsTabs");
        tabs->setCurrentIndex(1);
        QTRY_VERIFY(table() != nullptr);
    }

    void report(const char* rows) { std::ofstream(m_folder.path("log.csv"), std::ios::app) << rows; }
    QTableView* table() const { return shown<QTableView>(m_window.get(), "alarms"); }
    QWidget* asking() const { return shown<QDialog>(m_window.get(), "alarmDialog"); }

    QStringList rows() const
    {
        const AlarmsModel& alarms = m_monitor->alarms();
        QStringList all;
        for (int row = 0; row < alarms.rowCount(); ++row) {
            all << alarms.index(row, AlarmsModel::Subject).data().toString() + ' ' +
                       alarms.index(row, AlarmsModel::State).data().toString();
        }
        return all;
    }

    void select(int row)
    {
        const QPoint middle = table()->visualRect(table()->model()->index(row, 0)).center();
        QTest::mouseClick(table()->viewport(), Qt::LeftButton, {}, middle);
    }

    void press(const QString& change)
    {
        const auto* const bar = table()->parent()->findChild<QToolBar*>();
        QWidget* const button = bar->widgetForAction(table()->findChild<QAction*>(change));
        QTRY_VERIFY(button->isVisible() && button->isEnabled());
        QTest::mouseClick(button, Qt::LeftButton);
    }
};

QTEST_MAIN(AlarmsWindowTest)
#include "alarms_window_test.moc"
