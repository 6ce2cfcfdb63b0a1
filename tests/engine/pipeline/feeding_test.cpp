#include "engine/core/timing/idle_wait.h"
#include "engine/fleet/reading_summary.h"
#include "engine/pipeline/intake/block_writer.h"
#include "tests/support/manual_clock.h"

#include <QTest>

#include <cmath>
#include <thread>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// One update, with its place in a feed.
struct OpenUpdate {
    OpenUpdate(BlockWriter& writer, StationId station, std::vector<float> values)
        : readings(std::move(values)), step{.time = {},
                                            .station = station,
                                            .count = static_cast<std::uint32_t>(readings.size()),
                                            .received = readings.data()},
          block(BlockWriter::firstBlock({&step, 1}, {})), place(writer.open(block))
    {
    }

    void finish()
    {
        place->fill(block, {});
        place.reset();
    }

    std::vector<float> readings;
    SourceStep step;
    BlockWriter::Block block;
    BlockWriter::OpenPlace place;
};

struct WrittenFeed {
    std::unique_ptr<Backend> backend = openBackend(BackendChoice::Cpu);
    WakeSignal signal;
    Feed feed{*backend, signal};
    BlockWriter writer{feed};
};

std::vector<double> waitingReadings(const Feed& feed)
{
    std::vector<double> all;
    const std::span<const Step> steps = feed.waiting(SIZE_MAX);
    for (const Step& step : steps) {
        std::ranges::copy(Batch{{}, feed.readingsOf(steps)}.readingsOf(step.header).values(), std::back_inserter(all));
    }
    return all;
}

std::array<Duration, IdleWait::pausesKept> pausesOf(const std::function<Duration(int)>& pause)
{
    std::array<Duration, IdleWait::pausesKept> pauses{};
    std::ranges::generate(pauses, [&, i = 0]() mutable { return pause(i++); });
    return pauses;
}

} // namespace

class FeedingTest : public QObject {
    Q_OBJECT

private slots:
    void blocksArePublishedInTheOrderOfTheirOpening()
    {
        WrittenFeed written;
        OpenUpdate first(written.writer, 0, {1, NAN, 2});
        OpenUpdate missing(written.writer, 1, {NAN});
        OpenUpdate third(written.writer, 2, {3, 4});
        OpenUpdate fourth(written.writer, 3, {5});
        third.finish();
        missing.finish();
        QVERIFY(written.feed.empty());
        first.finish();
        QCOMPARE(waitingReadings(written.feed), (std::vector<double>{1, 2, 3, 4}));
        QVERIFY(written.writer.hasUnpublished());
        fourth.finish();
        QCOMPARE(waitingReadings(written.feed), (std::vector<double>{1, 2, 3, 4, 5}));
        QCOMPARE(written.feed.size(), 3U);
        QVERIFY(!written.writer.hasUnpublished());
    }

    void openBlocksTakeRoomUntilTheyAreReleasedOrGivenUp()
    {
        WrittenFeed written;
        const std::vector<float> longest(maxUpdateReadings - passLanes<float>, 1); // A line is left to align it.
        const std::vector<float> few(100, 1);
        std::list<OpenUpdate> updates;
        while (updates.size() < Feed::usualCapacity / maxUpdateReadings) {
            QVERIFY(updates.emplace_back(written.writer, 0, longest).place);
        }
        QVERIFY(!OpenUpdate(written.writer, 0, few).place);
        updates.front().finish();
        updates.pop_front();
        QVERIFY(!OpenUpdate(written.writer, 0, few).place);
        written.feed.release(1);
        QVERIFY(updates.emplace_back(written.writer, 0, longest).place);
        QVERIFY(!OpenUpdate(written.writer, 0, few).place);
        updates.pop_front();
        QVERIFY(OpenUpdate(written.writer, 0, longest).place);
        QVERIFY(written.feed.empty());
    }

    void aLargeBlockIsStreamedWithTheSameReadingsAndSummaries()
    {
        for (const Precision precision : {Precision::Auto, Precision::Double}) {
            WrittenFeed written;
            std::vector<std::vector<float>> all;
            std::vector<SourceStep> updates;
            std::vector<double> expected;
            for (std::uint32_t count = 3; count < 700; count += 3) {
                std::vector<float>& readings = all.emplace_back(count);
                std::ranges::generate(readings, [&, n = count]() mutable {
                    return ++n % 1001 == 0 ? NAN : static_cast<float>(n * 37 % 101 + 1) / 10;
                });
                std::ranges::copy_if(Readings(readings).values(), std::back_inserter(expected),
                                     [](double reading) { return !std::isnan(reading); });
                updates.push_back({.time = {}, .count = count, .received = readings.data()});
            }
            OpenUpdate(written.writer, 0, {1, 2, 3}).finish();
            written.feed.release(1);
            const BlockWriter::Block block = BlockWriter::firstBlock(updates, {precision});
            QVERIFY(block.writes == Writes::Streamed);
            written.writer.open(block)->fill(block, {});
            QVERIFY(waitingReadings(written.feed) == expected);
            for (std::size_t i = 0; i < all.size(); ++i) {
                const ReadingSummary got = written.feed.waiting(SIZE_MAX)[i].summary;
                const ReadingSummary alone = summaryOf(all[i]);
                QVERIFY(got.low == alone.low && got.high == alone.high && got.mean == alone.mean && got.low > 0);
            }
        }
    }

    void aLargeFeedGoesRoundItsRingsInOrder()
    {
        WakeSignal signal;
        Feed feed(*openBackend(BackendChoice::Cpu), signal, Feed::largeCapacity);
        std::uint32_t sent = 0;
        for (std::uint32_t seen = 0; seen < 10 * Feed::updateCapacity;) {
            while (const std::optional<Feed::Claim> claim = feed.claim(1, Width::Narrow)) {
                const Step step{.header = {sent, 0, 1}, .kind = sent == 100'000 ? StepKind::Silent : StepKind::Update};
                claim->room.as<float>()[0] = static_cast<float>(sent++);
                feed.publish(*claim, {&step, 1});
            }
            QCOMPARE(feed.size(), Feed::updateCapacity);
            QCOMPARE(feed.onlyUpdatesWait(), sent <= 100'000 || seen > 100'000);
            const std::span<const Step> steps = feed.waiting(10'000);
            for (const Step& step : steps) {
                QVERIFY(step.header.station == seen && feed.readingsOf(steps).value(step.header.offset) == seen);
                ++seen;
            }
            feed.release(steps.size());
        }
    }

    void pausesThatAreAlikeGiveAWindow()
    {
        using Window = IdleWait::Window;
        QVERIFY(IdleWait::likelyEnd(pausesOf([](int i) { return 1000us + i % 4 * 10us; })) == Window(1000us, 1030us));
        QVERIFY(IdleWait::likelyEnd(pausesOf([](int i) { return i % 2 == 0 ? 5ms + i * 1us : i * 1s; })) ==
                Window(5000us, 5014us));
        QVERIFY(IdleWait::likelyEnd(pausesOf([](int i) { return i * 25us; })) == Window(0us, 250us));
        QVERIFY(!IdleWait::likelyEnd(pausesOf([](int i) { return i * 40us; })));
    }

    void aWaitPollsOnceAndThenSleeps()
    {
        ManualClock clock;
        WakeSignal signal;
        IdleWait idle(clock);
        const Instant deadline = clock.now() + 1s;
        for (std::size_t pause = 0; pause < IdleWait::pausesKept; ++pause) {
            signal.notify();
            idle.waitUntil(signal, deadline);
            idle.noteBatch();
        }
        int waits = 0;
        std::thread waiter([&] {
            for (; clock.now() < deadline; ++waits) {
                idle.waitUntil(signal, deadline);
            }
        });
        clock.awaitWaiter(deadline);
        clock.advance(1s);
        waiter.join();
        QVERIFY(waits <= 2);
    }

    void aWaitPrimesTheCachesOnlyIfItWakesBeforeItsUpdate()
    {
        /// Sleeps by moving the clock, until the deadline or the update.
        struct Update final : Awaited {
            void sleepUntil(Instant deadline) override { clock.advance(std::min(deadline, comes) - clock.now()); }
            bool pollFor(Duration length) override
            {
                sleepUntil(clock.now() + length);
                return clock.now() == comes;
            }

            ManualClock clock;
            Instant comes;
        } update;
        int primings = 0;
        IdleWait idle(update.clock, [&] { ++primings; });
        const auto pauseFor = [&](Duration length) {
            for (update.comes = update.clock.now() + length; update.clock.now() < update.comes;) {
                idle.waitUntil(update, update.clock.now() + 1s);
            }
            idle.noteBatch();
        };
        for (std::size_t pause = 0; pause < IdleWait::pausesKept; ++pause) {
            pauseFor(1ms);
        }
        QCOMPARE(primings, 0);
        pauseFor(500us);
        QCOMPARE(primings, 0);
        if (std::thread::hardware_concurrency() < 2) {
            QSKIP("with one core nothing polls");
        }
        pauseFor(1ms);
        QCOMPARE(primings, 1);
    }
};

QTEST_APPLESS_MAIN(FeedingTest)
#include "feeding_test.moc"
