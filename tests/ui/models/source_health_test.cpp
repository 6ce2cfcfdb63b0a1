#include "tests/support/manual_clock.h"
#include "ui/models/sources_model.h"

#include <QTest>

#include <cmath>

using namespace tidemark;
using namespace tidemark::test;
using namespace std::chrono_literals;

namespace {

/// Follows one live source with a clock that the test moves.
struct HealthProbe {
    HealthProbe()
    {
        status.spec.inputs = {"udp://:9000"};
        status.live = true;
        status.state = SourceStatus::State::Running;
        model.update({status});
    }

    SourceTrouble after(Duration length)
    {
        clock.advance(length);
        model.update({status}, usualGap);
        return model.health(0).trouble();
    }

    void arrive(int updates, Duration apart)
    {
        for (int i = 0; i < updates; ++i) {
            ++status.applied;
            after(apart);
        }
    }

    ManualClock clock;
    SourceStatus status;
    double usualGap = HUGE_VAL;
    SourcesModel model{clock};
};

} // namespace

/// When a live source counts as quiet, lost or losing updates.
class SourceHealthTest : public QObject {
    Q_OBJECT

private slots:
    void aSourceIsQuietByItsOwnPace()
    {
        HealthProbe fast;
        fast.arrive(20, 100ms);
        QCOMPARE(fast.after(9s), SourceTrouble::None);
        QCOMPARE(fast.after(3s), SourceTrouble::Quiet);
        QCOMPARE(fast.model.index(0, SourcesModel::State).data(), "quiet 12 s");
        fast.arrive(1, 100ms);
        QCOMPARE(fast.after(1s), SourceTrouble::None);

        HealthProbe bursts;
        for (int burst = 0; burst < 8; ++burst) {
            bursts.arrive(20, 100ms);
            const SourceTrouble between = bursts.after(10min - burst * 1s);
            QCOMPARE(between, burst == 0 ? SourceTrouble::Quiet : SourceTrouble::None);
        }
        QCOMPARE(bursts.after(21min), SourceTrouble::Quiet);

        HealthProbe hourlyAfterBacklog;
        hourlyAfterBacklog.usualGap = 3600;
        hourlyAfterBacklog.status.position = hourlyAfterBacklog.clock.utcNow();
        hourlyAfterBacklog.arrive(20, 100ms);
        QCOMPARE(hourlyAfterBacklog.after(2h), SourceTrouble::None);
        QCOMPARE(hourlyAfterBacklog.after(2h), SourceTrouble::Quiet);

        HealthProbe polled;
        polled.status.spec.every = 1h;
        QCOMPARE(polled.after(2h), SourceTrouble::None);
        QCOMPARE(polled.after(2h), SourceTrouble::Quiet);
    }

    void anOutageIsNotTakenForThePaceAndLossesAreToldEachTime()
    {
        HealthProbe probe;
        probe.arrive(20, 100ms);
        probe.status.state = SourceStatus::State::Waiting;
        QCOMPARE(probe.after(1h), SourceTrouble::Lost);
        probe.status.state = SourceStatus::State::Running;
        probe.arrive(2, 100ms);
        for (int time = 0; time < 2; ++time) {
            ++probe.status.losses.dropped;
            QCOMPARE(probe.after(1s), SourceTrouble::Losing);
            probe.arrive(61, 1s);
            QCOMPARE(probe.after(0s), SourceTrouble::None);
        }
        QCOMPARE(probe.after(11s), SourceTrouble::Quiet);
    }
};

QTEST_GUILESS_MAIN(SourceHealthTest)
#include "source_health_test.moc"
