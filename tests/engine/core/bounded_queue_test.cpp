#include "engine/core/bounded_queue.h"
#include "tests/support/manual_clock.h"

#include <QTest>

#include <future>
#include <numeric>
#include <set>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

using Numbers = std::vector<int>;
using Queue = BoundedQueue<Numbers>;

bool holdsTwo(const Numbers& pending)
{
    return pending.size() >= 2;
}

bool push(Queue& queue, int number, const std::function<bool()>& giveUp = {})
{
    return queue.push([number](Numbers& pending) { pending.push_back(number); }, giveUp);
}

template <class Work>
auto inBackground(Work work)
{
    return std::async(std::launch::async, std::move(work));
}

} // namespace

class BoundedQueueTest : public QObject {
    Q_OBJECT

private slots:
    void everythingArrivesInOrderAndWithinTheBound()
    {
        Numbers sent(20'000);
        std::iota(sent.begin(), sent.end(), 0);
        Queue queue([](const Numbers& pending) { return pending.size() >= 64; });
        const auto producer = inBackground([&] {
            for (const int number : sent) {
                push(queue, number);
            }
            queue.close();
        });
        Numbers received;
        std::size_t largest = 0;
        for (Numbers taken; queue.take(taken);) {
            largest = std::max(largest, taken.size());
            received.insert(received.end(), taken.begin(), taken.end());
        }
        producer.wait();
        QVERIFY(received == sent);
        QVERIFY(largest <= 64);
    }

    void steadyStreamReusesTwoBuffers()
    {
        Queue queue(holdsTwo);
        Numbers taken;
        std::set<const int*> buffers;
        for (int round = 0; round < 10; ++round) {
            queue.push([round](Numbers& pending) {
                QVERIFY(round < 2 || pending.capacity() > 0);
                pending.push_back(round);
            });
            QVERIFY(queue.take(taken));
            buffers.insert(taken.data());
        }
        QCOMPARE(buffers.size(), 2U);
    }

    void fullQueueHoldsTheProducerUntilTheConsumerTakes()
    {
        const ManualClock clock;
        Queue queue(holdsTwo, clock);
        auto producer = inBackground([&] { return push(queue, 1) && push(queue, 2) && push(queue, 3); });
        clock.awaitWaiter(Instant::max());
        Numbers taken;
        queue.take(taken);
        QVERIFY(producer.get());
        QCOMPARE(taken, Numbers({1, 2}));
        queue.take(taken);
        QCOMPARE(taken, Numbers({3}));
    }

    void producerGivesUpOnlyWhileTheQueueIsFull()
    {
        ManualClock clock;
        Queue queue(holdsTwo, clock);
        const auto always = [] { return true; };
        QVERIFY(push(queue, 1, always) && push(queue, 2, always));
        QVERIFY(!push(queue, 3, always));

        const Instant end = clock.now() + Queue::giveUpInterval;
        auto producer = inBackground([&] { return push(queue, 4, [&] { return clock.now() >= end; }); });
        clock.awaitWaiter(end);
        clock.advance(Queue::giveUpInterval);
        QVERIFY(!producer.get());
        Numbers taken;
        queue.take(taken);
        QCOMPARE(taken, Numbers({1, 2}));
    }

    void boundMayDependOnTheConsumer()
    {
        const ManualClock clock;
        std::atomic<bool> behind = true;
        Queue queue([&](const Numbers& /*pending*/) { return behind.load(); }, clock);
        auto producer = inBackground([&] { return push(queue, 1); });
        clock.awaitWaiter(Instant::max());
        behind = false;
        queue.notifyProducer();
        QVERIFY(producer.get());
    }

    void takeComesBackEmptyAtItsDeadline()
    {
        ManualClock clock;
        Queue queue(holdsTwo, clock);
        Numbers taken = {7};
        const Instant deadline = clock.now() + 1s;
        auto consumer = inBackground([&] { return queue.take(taken, deadline); });
        clock.awaitWaiter(deadline);
        clock.advance(1s);
        QVERIFY(consumer.get());
        QVERIFY(taken.empty());
    }

    void closingDeliversWhatIsPendingAndRefusesMore()
    {
        Queue queue(holdsTwo);
        QVERIFY(push(queue, 1) && push(queue, 2));
        queue.close();
        QVERIFY(!push(queue, 3));
        Numbers taken;
        QVERIFY(queue.take(taken));
        QCOMPARE(taken, Numbers({1, 2}));
        QVERIFY(!queue.take(taken));
    }

    void closingWakesTheConsumer()
    {
        const ManualClock clock;
        Queue queue(holdsTwo, clock);
        Numbers taken;
        auto consumer = inBackground([&] { return queue.take(taken); });
        clock.awaitWaiter(Instant::max());
        queue.close();
        QVERIFY(!consumer.get());
    }

    void producerCanWaitUntilAllIsTaken()
    {
        const ManualClock clock;
        Queue queue(holdsTwo, clock);
        push(queue, 1);
        const auto producer = inBackground([&] { queue.waitUntilTaken(); });
        clock.awaitWaiter(Instant::max());
        Numbers taken;
        QVERIFY(queue.take(taken));
        producer.wait();
    }

    void failedConsumerReleasesTheProducer()
    {
        const ManualClock clock;
        Queue queue(holdsTwo, clock);
        QVERIFY(push(queue, 1) && push(queue, 2));
        QVERIFY(!queue.waitUntilConsumerDone([] { return true; }));
        auto producer = inBackground([&] { return push(queue, 3); });
        clock.awaitWaiter(Instant::max());
        queue.markConsumerDone();
        QVERIFY(!producer.get());
        QVERIFY(!push(queue, 4));
        QVERIFY(queue.waitUntilConsumerDone([] { return true; }));
    }
};

QTEST_GUILESS_MAIN(BoundedQueueTest)
#include "bounded_queue_test.moc"
