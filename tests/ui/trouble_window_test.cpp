#include "tests/support/engine/unreachable_source.h"
#include "tests/support/ui/window_fixture.h"
#include "ui/window_application.h"

#include <QSignalSpy>

using namespace tidemark;
using namespace tidemark::test;

namespace {

class UnpaintableWidget final : public QWidget {
public:
    using QWidget::QWidget;

protected:
    void paintEvent(QPaintEvent* /*event*/) override { throw std::out_of_range("no such bucket"); }
};

} // namespace

/// A dead source or a fault in drawing is told, and costs no data.
class TroubleWindowTest : public WindowFixture {
    Q_OBJECT

private slots:
    void aLaterTroubleIsToldThoughAnEarlierWasDismissed()
    {
        m_monitor->engine().addSource({{"tcp://127.0.0.1:1"}, {}, {}}, std::make_unique<UnreachableSource>());
        QTRY_VERIFY(notice("sourceTrouble").endsWith("cannot be reached: Connection refused"));
        click(shown<QWidget>(m_window.get(), "sourceTrouble"), "dismissNotice");
        awaitFrames();
        QCOMPARE(notice("sourceTrouble"), "");

        m_monitor->engine().addSource({{m_folder.path("gone.csv")}, {}, {}});
        QTRY_VERIFY(notice("sourceTrouble").startsWith("gone.csv has failed"));
        QVERIFY(notice("sourceTrouble").endsWith("Connection refused"));
        m_monitor->replaceSources({});
        QTRY_COMPARE(notice("sourceTrouble"), "");
    }

    void aFailedSnapshotStopsNothingAndLosesNoName()
    {
        std::atomic<bool> failing = true;
        std::vector<std::string> names;
        SnapshotPointer status;
        QString cause;
        Engine engine({.backend = BackendChoice::Cpu, .snapshots = true});
        const auto send = [&](const SnapshotPointer& snapshot) {
            if (failing) {
                throw std::bad_alloc();
            }
            QMetaObject::invokeMethod(&engine, [&names, snapshot] { names = snapshot->newStations; });
        };
        connect(&engine, &Engine::snapshotReady, &engine, send, Qt::DirectConnection);
        connect(&engine, &Engine::snapshotFailed, &engine, [&](const SnapshotPointer& sent, const QString& why) {
            status = sent;
            cause = why;
        });
        engine.addSource({{m_folder.write("two.csv", "station,value\na,1\nb,2\n")}, {}, maxSpeed});
        QVERIFY(engine.waitUntilDone(std::chrono::milliseconds(waitLimitMs)));
        engine.requestSnapshot();
        QTRY_COMPARE(cause, "out of memory");
        QCOMPARE(status->sources.front().applied, 2U);
        QCOMPARE(engine.error(), "");
        failing = false;
        engine.requestSnapshot();
        QTRY_COMPARE(names, (std::vector<std::string>{"a", "b"}));
    }

    void whateverThrowsIsShownAndTheRecordingGoesOn_data()
    {
        QTest::addColumn<QString>("where");
        for (const char* const where : {"sending", "frame", "plots", "painting", "timer"}) {
            QTest::newRow(where) << where;
        }
    }

    void whateverThrowsIsShownAndTheRecordingGoesOn()
    {
        QFETCH(const QString, where);
        startRecording();
        const auto fault = [] { throw std::out_of_range("no such bucket"); };
        if (where == "sending") {
            connect(&m_monitor->engine(), &Engine::snapshotReady, m_monitor.get(), fault, Qt::DirectConnection);
        } else if (where == "frame") {
            connect(m_monitor.get(), &Monitor::frame, m_window.get(), fault);
        } else if (where == "plots") {
            connect(m_monitor.get(), &Monitor::viewed, m_window.get(), fault);
        } else if (where == "painting") {
            (new UnpaintableWidget(m_window.get()))->show();
        } else {
            QTimer::singleShot(0, m_window.get(), fault);
        }
        QTRY_VERIFY(notice("displayFault").contains("no such bucket"));
        const std::uint64_t recorded = m_monitor->snapshot().recording->updates;
        QTRY_VERIFY(m_monitor->snapshot().recording->updates > recorded);
        click(m_window.get(), "pause");
        QTRY_COMPARE(cell(0, SourcesModel::State), "paused");
        QCOMPARE(m_monitor->engine().error(), "");
    }

private:
    /// The text of this bar; empty while it is hidden.
    QString notice(const QString& bar) const
    {
        const QWidget* const widget = shown<QWidget>(m_window.get(), bar);
        return widget != nullptr ? widget->findChild<QLabel*>()->text() : QString();
    }

    void awaitFrames() const
    {
        const QSignalSpy frames(m_monitor.get(), &Monitor::viewed);
        QTRY_VERIFY(frames.size() >= 2);
    }
};

int main(int argc, char** argv)
{
    const WindowApplication application(argc, argv);
    TroubleWindowTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "trouble_window_test.moc"
