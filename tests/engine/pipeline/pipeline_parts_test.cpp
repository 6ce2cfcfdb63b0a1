#include "engine/core/timing/latency_histogram.h"
#include "engine/core/timing/timing_log.h"
#include "engine/fleet/reading_summary.h"
#include "engine/history/timeline.h"
#include "engine/sources/playback/pacer.h"
#include "engine/sources/source_spec.h"

#include <QTest>

#include <cmath>
#include <future>
#include <limits>
#include <random>

using namespace tidemark;
using namespace std::chrono_literals;

namespace {

void addValue(Timeline& timeline, Duration time, float value, Instant now = {})
{
    const Timeline::Sample sample{value, value, value};
    timeline.add(Time(time), {&sample, 1}, now);
}

/// All that it holds, in a form in which NaN equals NaN.
QStringList contentsOf(const Timeline& timeline)
{
    QStringList lines;
    for (std::size_t i = 0; i < timeline.buckets().size(); ++i) {
        const Timeline::Bucket& bucket = timeline.buckets()[i];
        QString line = QString("%1 %2 %3")
                           .arg(bucket.first.time_since_epoch().count())
                           .arg(bucket.last.time_since_epoch().count())
                           .arg(bucket.opened.time_since_epoch().count());
        for (std::size_t channel = 0; channel < timeline.channels(); ++channel) {
            const auto [low, high, last] = timeline.sample(i, channel);
            line += QString(", %1 %2 %3").arg(low).arg(high).arg(last);
        }
        lines << line;
    }
    return lines;
}

} // namespace

class PipelinePartsTest : public QObject {
    Q_OBJECT

private slots:
    void histogramIsWithinOnePercent()
    {
        LatencyHistogram half;
        LatencyHistogram all;
        for (int us = 1; us <= 10'000; ++us) {
            (us % 2 == 0 ? half : all).add(std::chrono::microseconds(us));
        }
        all.add(half);
        const LatencySummary summary = all.summary();
        QCOMPARE(summary.count, 10'000U);
        QVERIFY(summary.p50Us >= 5001 && summary.p50Us <= 5051);
        QVERIFY(summary.p99Us >= 9901 && summary.p99Us <= 10'000);
        QCOMPARE(summary.maxUs, 10'000.0);

        all.clear();
        all.add(0ns);
        QCOMPARE(all.summary().p50Us, 0.0);
        all.add(1000h);
        QCOMPARE(all.summary().p99Us, 3.6e12);
    }

    void timingLogIsBoundedAndLosesNoUpdate()
    {
        TimingLog log;
        for (int i = 0; i < 5000; ++i) {
            LatencyHistogram histogram;
            histogram.add(i == 33 ? 7ms : 20us);
            const LatencySummary latency = histogram.summary();
            log.add({i + 0.0,
                     i + 1.0,
                     latency,
                     histogram.bins(),
                     {latency.maxUs},
                     {},
                     {{latency.maxUs, i + 0.5, {}, "a", 1}}});
        }
        QVERIFY(log.samples().size() < 1500);
        const TimingSample all = merged(log.samples());
        QCOMPARE(all.latency.count, 5000U);
        QVERIFY(all.latency.p50Us >= 20 && all.latency.p50Us < 20.21);
        QCOMPARE(all.stageUs[0], 4999 * 20 + 7000.0);
        QCOMPARE(all.slowest.size(), 10U);
        QCOMPARE(all.slowest[0].seconds, 33.5);
    }

    void readingsAreCleanedAtEveryLength()
    {
        for (std::size_t length = 2; length < 30; ++length) {
            for (std::size_t odd = 0; odd < length; ++odd) {
                std::vector<float> readings(length, 2);
                readings[odd] = -0.0F;
                const CleanReadings zero = cleanReadings(readings);
                QVERIFY(!std::signbit(readings[odd]));
                QCOMPARE(zero.summary.low, 0.0F);
                QCOMPARE(zero.summary.high, 2.0F);
                QCOMPARE(zero.summary.mean, 2 - 2 / static_cast<float>(length));
                readings[odd] = NAN;
                QCOMPARE(cleanReadings(readings).count, length - 1);
                QCOMPARE(readings[length - 2], 2.0F);
            }
        }
        std::vector<float> huge(16, std::numeric_limits<float>::max());
        QCOMPARE(cleanReadings(huge).summary.mean, huge[0]);
    }

    void timelineIsBoundedAndKeepsSpikes()
    {
        Timeline timeline(1, 64);
        for (int i = 0; i < 100'000; ++i) {
            addValue(timeline, i * 1ms - 50s, i == 777 ? 9.0F : (i % 7 == 0 ? NAN : 1.0F));
        }
        QVERIFY(timeline.buckets().size() > 16 && timeline.buckets().size() < 64);
        QCOMPARE(timeline.buckets().front().first, Time(-50s));
        QCOMPARE(timeline.buckets().back().last, Time(49'999ms));
        float highest = 0;
        for (std::size_t i = 0; i < timeline.buckets().size(); ++i) {
            QCOMPARE(timeline.sample(i, 0).low, 1.0F);
            highest = std::max(highest, timeline.sample(i, 0).high);
        }
        QCOMPARE(highest, 9.0F);
    }

    void timelineTakesRowsAsItTakesEachInTurn()
    {
        std::mt19937 random(7);
        constexpr std::size_t channels = 2;
        constexpr std::array odd = {NAN, HUGE_VALF, -HUGE_VALF};
        Timeline together(channels, 32);
        Timeline inTurn = together;
        Time time(-2ms);
        for (int batch = 0; batch < 300; ++batch) {
            const Instant now(batch * 5s);
            std::vector<std::array<float, channels>> values(random() % 100);
            std::vector<Timeline::Row> rows;
            for (std::array<float, channels>& row : values) {
                time += random() % 200 == 0 ? -3us : static_cast<int>(random() % 3) * 1us;
                std::array<Timeline::Sample, channels> samples;
                for (std::size_t channel = 0; channel < channels; ++channel) {
                    const bool none = random() % (channel == 0 ? 10 : 100) < (channel == 0 ? 1 : 98);
                    row[channel] = none ? odd[random() % odd.size()] : static_cast<float>(random() % 10'000);
                    const float value = none ? NAN : row[channel];
                    samples[channel] = {value, value, value};
                }
                rows.emplace_back(time, row);
                inTurn.add(time, samples, now);
            }
            together.addRows(rows, now);
            QCOMPARE(contentsOf(together), contentsOf(inTurn));
        }
        QVERIFY(together.buckets().size() > 8 && together.buckets().front().first > Time(-2ms));
    }

    void timelineForgetsTheOldAndTheUndone()
    {
        Timeline timeline(1, 64);
        for (int i = 0; i < 5000; ++i) {
            addValue(timeline, i * 1s, 1, Instant(i * 1s));
        }
        QVERIFY(timeline.buckets().front().first > Time(3000s));
        addValue(timeline, 10s, 2);
        QCOMPARE(timeline.buckets().size(), 1U);
    }
};

QTEST_APPLESS_MAIN(PipelinePartsTest)
#include "pipeline_parts_test.moc"
