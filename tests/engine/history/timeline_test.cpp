#include "engine/history/timeline.h"

#include <QTest>

#include <cmath>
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

class TimelineTest : public QObject {
    Q_OBJECT

private slots:
    void timelineIsBoundedAndKeepsSpikes()
    {
        Timeline timeline(1, 64);
        for (int i = 0; i < 100'000; ++i) {
            addValue(timeline, i * 1ms - 50s, i == 777 ? 9.0F : (i % 7 == 0 ? NAN : 1.0F));
        }
        QVERIFY(timeline.buckets().size() > 16 && timeline.buckets().size() < 64);
        QCOMPARE(timeline.buckets().front().first, Time(-50s));
        QCOMPARE(timeline.buckets().back().last, Time(49'999ms));
        double highest = 0;
        for (std::size_t i = 0; i < timeline.buckets().size(); ++i) {
            QCOMPARE(timeline.sample(i, 0).low, 1.0);
            highest = std::max(highest, timeline.sample(i, 0).high);
        }
        QCOMPARE(highest, 9.0);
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

    void timelineKeepsEveryDigitOfEitherWidth()
    {
        const std::array narrow = {0.1F};
        const std::array wide = {583'412.37};
        Timeline timeline(1, 64);
        timeline.addRows(std::array{Timeline::Row{Time(), narrow}}, {});
        timeline.addRows(std::array{Timeline::Row{Time(), wide}}, {});
        QVERIFY(timeline.sample(0, 0).low == 0.1 && timeline.sample(0, 0).high == 583'412.37);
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

QTEST_APPLESS_MAIN(TimelineTest)
#include "timeline_test.moc"
