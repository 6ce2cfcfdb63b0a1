#include "engine/sources/collecting_output.h"
#include "engine/sources/live/sender_names.h"
#include "tests/support/manual_clock.h"

#include <QTest>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

using Connection = ConnectionNames::Connection;
using Stations = std::vector<std::string>;

class DiscardingOutput final : public CollectingOutput {
public:
    DiscardingOutput() : CollectingOutput(false, [] { return false; }, [](const std::string& /*message*/) {}) {}

private:
    void take(const SourceStep& /*step*/, Readings /*readings*/) override {}
};

/// A listener without sockets. poll() passes over negative descriptors, so those stand for open connections.
struct Listener {
    std::unique_ptr<Connection> connect() { return std::make_unique<Connection>(names, "127.0.0.1", --lastSocket); }

    /// Hears a row every second, and returns the stations that are withdrawn meanwhile.
    Stations hearFor(Connection& connection, Duration length)
    {
        Stations withdrawn;
        for (Duration passed{}; passed < length; passed += 1s) {
            clock.advance(1s);
            std::ranges::copy(connection.hear(), std::back_inserter(withdrawn));
        }
        return withdrawn;
    }

    ManualClock clock;
    DiscardingOutput discarded;
    LiveOutput output{discarded, "listener", "", {}};
    ConnectionNames names{output, 9000, clock};
    int lastSocket = 0;
};

} // namespace

class SenderNamesTest : public QObject {
    Q_OBJECT

private slots:
    void aSlowSenderStaysBesideAFasterOneThatConnectsLater()
    {
        Listener listener;
        const auto slow = listener.connect();
        slow->hear();
        const auto fast = listener.connect();
        for (int round = 0; round < 3; ++round) {
            QCOMPARE(listener.hearFor(*fast, 1h), Stations());
            QCOMPARE(slow->hear(), Stations());
        }
        QVERIFY(slow->name() != fast->name());
    }

    void oneThatHasSentOnceIsWithdrawnWhenItCloses()
    {
        Listener listener;
        auto older = listener.connect();
        older->hear();
        const auto newer = listener.connect();
        QCOMPARE(listener.hearFor(*newer, 1min), Stations());
        older.reset();
        QCOMPARE(listener.hearFor(*newer, 1s), Stations{"listener"});
    }

    void oneThatHasSentOnceIsReplacedWhenItFails()
    {
        Listener listener;
        const auto older = listener.connect();
        older->hear();
        QVERIFY(!older->isReplaced());
        const auto newer = listener.connect();
        QCOMPARE(listener.hearFor(*newer, 1min), Stations());
        QVERIFY(older->isReplaced());
    }

    void oneThatMissesTenOfItsGapsIsWithdrawn()
    {
        Listener listener;
        const auto older = listener.connect();
        older->hear();
        listener.clock.advance(1min);
        older->hear();
        const auto newer = listener.connect();
        QCOMPARE(listener.hearFor(*newer, 10min), Stations());
        QCOMPARE(listener.hearFor(*newer, 1s), Stations{"listener"});
    }
};

QTEST_APPLESS_MAIN(SenderNamesTest)
#include "sender_names_test.moc"
