#include "engine/outputs/encoding_output.h"
#include "engine/outputs/publisher.h"
#include "tests/support/manual_clock.h"

#include <QJsonDocument>
#include <QScopeGuard>
#include <QTest>

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <future>
#include <semaphore>
#include <sstream>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

void ignoreNote(const std::string& /*note*/) {}

/// Takes one message for each permit that the test releases.
class GatedDestination final : public Destination {
public:
    explicit GatedDestination(std::counting_semaphore<>& permits) : m_permits(permits) {}

    void open(const StopCheck& /*stop*/) override {}
    void close() override {}

    void send(const Messages& messages, Progress& done, const StopCheck& stop) override
    {
        while (done < messages.size()) {
            throwIfStopped(stop);
            done += m_permits.try_acquire_for(pollInterval) ? 1 : 0;
        }
    }

private:
    std::counting_semaphore<>& m_permits;
};

} // namespace

/// Tests what the outputs do by real time, on a clock that the test moves.
class OutputTimingTest : public QObject {
    Q_OBJECT

private slots:
    void stallCountsFromTheLastProgress()
    {
        ManualClock clock;
        std::counting_semaphore<> permits(0);
        MessageSender sender("gate", std::make_unique<GatedDestination>(permits), {}, ignoreNote, clock);
        StallDetector stall(sender, 2s, clock);
        QVERIFY(sender.put("a", "1\n", {}) && sender.put("a", "2\n", {}));
        QVERIFY(!stall.stalled());
        clock.advance(2s);
        QVERIFY(!stall.stalled());
        clock.advance(1ms);
        QVERIFY(stall.stalled());

        permits.release();
        QTRY_VERIFY_WITH_TIMEOUT(!stall.stalled(), 60'000);
        sender.finish([] { return true; });
        QCOMPARE(sender.sent(), 1U);
        QCOMPARE(sender.unsent(), 1U);
    }

    void periodicPublisherSendsTheFirstTheLatestAndTheLast()
    {
        const int receiver = socket(AF_INET, SOCK_DGRAM, 0);
        if (receiver < 0) {
            QFAIL("no socket could be opened");
        }
        const auto closeReceiver = qScopeGuard([receiver] { close(receiver); });
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
        socklen_t size = sizeof address;
        QCOMPARE(bind(receiver, reinterpret_cast<sockaddr*>(&address), size), 0);
        QCOMPARE(getsockname(receiver, reinterpret_cast<sockaddr*>(&address), &size), 0);
        const auto receiveCount = [receiver] {
            QByteArray text(1000, ' ');
            if (pollfd request{receiver, POLLIN, 0}; poll(&request, 1, 60'000) > 0) {
                recv(receiver, text.data(), text.size(), 0);
            }
            return QJsonDocument::fromJson(text)["count"].toInt();
        };

        ManualClock clock;
        Publisher publisher(Url::parse("udp://127.0.0.1:" + std::to_string(ntohs(address.sin_port))), Duration(1s),
                            Quantiles::parse("50"), ignoreNote, clock);
        Fleet fleet;
        const UpdateHeader update{*fleet.idOf("a", Time())};
        fleet.admit({.header = update}, 1);
        const auto apply = [&](std::uint32_t count) {
            const Step step;
            publisher.applied(
                {{&step, 1}, {{&update, 1}, {}}, {{count}, ReadingBuffer(std::array{0.0F}), 1}, {}, {}, fleet});
        };

        apply(1);
        QCOMPARE(receiveCount(), 1);
        clock.awaitWaiter(clock.now() + 1s);
        apply(2);
        apply(3);
        clock.advance(1s);
        QCOMPARE(receiveCount(), 3);
        apply(4);
        publisher.finish();
        QCOMPARE(receiveCount(), 4);
        QCOMPARE(publisher.sender().sent(), 3U);
    }

    void updateIsEncodedWhenItIsDue()
    {
        ManualClock clock;
        std::ostringstream lines;
        StreamOutput output(lines, {.speed = 64}, true, [] { return false; }, ignoreNote, clock);
        const StationId station = output.station("a");
        QVERIFY(output.send({Time(0s), station}, {}));

        constexpr Duration secondAtThatSpeed = 15'625us;
        auto sent = std::async(std::launch::async, [&] { return output.send({Time(1s), station}, {}); });
        clock.awaitWaiter(clock.now() + secondAtThatSpeed);
        const std::uint64_t beforeDue = output.updates();
        clock.advance(secondAtThatSpeed);
        QVERIFY(sent.get());
        QCOMPARE(beforeDue, 1U);
        QCOMPARE(output.updates(), 2U);
    }
};

QTEST_GUILESS_MAIN(OutputTimingTest)
#include "output_timing_test.moc"
