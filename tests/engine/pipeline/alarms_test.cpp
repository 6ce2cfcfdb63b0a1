#include "engine/analysis/alerts/alarm_board.h"
#include "engine/formats/wire/alert_json.h"
#include "tests/support/engine/served_engine.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/waiting.h"

#include <fstream>

using namespace tidemark;
using namespace tidemark::test;

namespace {

using Change = AlarmChange::Kind;

EngineSettings watching()
{
    EngineSettings settings{BackendChoice::Cpu, Quantiles::parse("0,100")};
    settings.prediction.checks = true;
    settings.prediction.limits = {"range=0,55", "silent=off"};
    settings.prediction.rules = {"p100 > 100 clear 50"};
    return settings;
}

/// Such as "range a: acknowledged, muted", in the list's order.
Rows statesOf(const AlarmList& list)
{
    Rows states;
    for (const Alarm& alarm : list.alarms) {
        states.push_back(fmt::format("{} {}: {}{}{}", alarm.key.cause, alarm.key.subject,
                                     alarm.isActive() ? "active" : "cleared",
                                     alarm.acknowledged ? ", acknowledged" : "", alarm.mutedUntil ? ", muted" : ""));
    }
    return states;
}

Alert findingOf(const std::string& station, Time time)
{
    return {.cause = "range", .message = "out of range", .cases = {{time, station, 60, 4}}};
}

class SentAlerts final : public BatchObserver {
public:
    void applied(const AppliedBatch& applied) override
    {
        for (const auto& [step, alert] : applied.findings.alerts) {
            alerted(alert);
        }
    }

    void alerted(const Alert& alert) override { all.push_back(alert); }

    std::vector<Alert> all;
};

} // namespace

class AlarmsTest : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_served.reset();
        m_folder.emplace();
        m_spec = fullSpeed({m_folder->write("log.csv", "time,station,value\n")});
        m_spec.follow = true;
        m_settings = watching();
        m_second = 0;
    }

    void anAlarmIsAcknowledgedAndClearsAndComesBack()
    {
        restart();
        report({"a,60", "b,1"});
        QTRY_COMPARE(states(), Rows{"range a: active"});
        change({"range", "a"}, Change::Acknowledged);
        QCOMPARE(states(), Rows{"range a: active, acknowledged"});
        const Signature signature = m_served->engine.alarms()->alarms.front().acknowledged.value();
        QCOMPARE(signature.by + ": " + signature.note, "operator: a note");
        QCOMPARE(m_served->engine.figures().alarms, (AlarmCounts{.acknowledged = 1}));

        report({"a,1", "a,2", "a,3"});
        QTRY_COMPARE(states(), Rows{"range a: cleared, acknowledged"});
        report({"a,200"});
        QTRY_COMPARE(m_served->engine.alarms()->counts, (AlarmCounts{.needingAttention = 2}));
        report({"a,52", "a,53", "a,54"}); // The rule has yet to come back to its level.
        QTRY_COMPARE(states(), (Rows{"p100 > 100 clear 50 : active", "range a: cleared"}));
        report({"a,4"});
        QTRY_COMPARE(m_served->engine.alarms()->counts, AlarmCounts());
    }

    void alarmsOutlastRestarts()
    {
        restart();
        report({"a,60", "b,60", "c,60", "d,1"});
        change({"range", "a"}, Change::Acknowledged);
        change({"range", "b"}, Change::Muted);
        change({"", "d"}, Change::TakenOut);
        const std::vector<Alarm> before = m_served->engine.alarms()->alarms;
        QCOMPARE(before.size(), 4U);
        for (int i = 0; i < 2; ++i) { // The second has them only from the state that the first began with.
            restart();
            std::vector<Alarm> after = m_served->engine.alarms()->alarms;
            std::erase_if(after, [](const Alarm& alarm) { return alarm.key.cause == downtimeCause; });
            QVERIFY(after == before);
        }
        report({"d,2", "c,1", "c,2", "c,3"});
        QTRY_COMPARE(m_served->engine.alarms()->counts, (AlarmCounts{0, 1, 1, 1}));
        QCOMPARE(m_served->engine.totals().losses.dropped, 1U);
    }

    void aStationIsTakenOutAndPutBack()
    {
        restart();
        report({"a,1", "b,60"});
        change({"range", "b"}, Change::TakenOut);
        QCOMPARE(states(), (Rows{"maintenance b: active, acknowledged", "range b: cleared"}));
        report({"b,70", "a,2"});
        change({"", "b"}, Change::PutBack);
        report({"a,3", "b,4"});
        QCOMPARE(m_served->engine.alarms()->counts, AlarmCounts());
        m_served->stop();
        QCOMPARE(m_served->log.rows.begin()->second.size(), 5U);
        for (std::size_t i = 0; const char* const start : {"a 1 1,1", "b 2 1,60", "a 1 2,2", "a 1 3,3", "b 2 3,4"}) {
            QVERIFY2(m_served->log.rows.begin()->second[i++].starts_with(start), start);
        }

        const ChannelLog replay = runOf(watching(), fullSpeed({m_folder->path("store")})).log;
        QCOMPARE(replay.inOrder, m_served->log.inOrder);
        QCOMPARE(replay.alerts, m_served->log.alerts);
    }

    void aReplayShowsWhatTheOperatorsDid()
    {
        restart();
        report({"a,60", "b,60"});
        change({"range", "a"}, Change::Acknowledged);
        report({"b,1", "b,2", "b,3"});
        const Rows expected = {"range a: active, acknowledged", "range b: cleared"};
        QTRY_COMPARE(states(), expected);
        report({"b,4"});
        m_served->stop();
        EngineSettings withLearntLimits = watching();
        withLearntLimits.prediction.limits = {"silent=off"};
        for (EngineSettings settings : {watching(), withLearntLimits, EngineSettings{BackendChoice::Cpu}}) {
            settings.snapshots = true;
            Engine engine(settings);
            engine.addSource(fullSpeed({m_folder->path("store")}));
            QVERIFY(engine.waitUntilDone(60s));
            QTest::qWait(300); // The engine looks at its alarms five times a second.
            QTRY_COMPARE(statesOf(*engine.alarms()), expected);
        }
    }

    void aSeekShowsTheAlarmsOfItsTime()
    {
        restart();
        report({"a,60", "b,1"});
        change({"", "b"}, Change::TakenOut);
        report({"a,61", "a,62"});
        change({"", "b"}, Change::PutBack);
        change({"range", "a"}, Change::Muted);
        report({"b,1", "a,63"});
        m_served->stop();
        Engine engine({.backend = BackendChoice::Cpu, .snapshots = true});
        const SourceId id = engine.addSource(fullSpeed({m_folder->path("store")}));
        QVERIFY(engine.waitUntilDone(60s));
        engine.setPaused(id, true);
        for (const auto& [minute, counts] :
             {std::pair(4, AlarmCounts{1, 0, 0, 1}), {6, {0, 0, 1, 0}}, {2, {1, 0, 0, 0}}}) {
            engine.seek(id, Time(1'700'000'000s + minute * 1min));
            QTRY_COMPARE(engine.alarms()->counts, counts);
        }
    }

    void aRecordingThatCannotTellWhenAlarmsClearMakesNone()
    {
        append({"a,60", "a,1", "a,2", "a,3"});
        m_spec.follow = false;
        const std::string recording = m_folder->path("run.tidemark");
        {
            Engine run(watching());
            run.startRecording(recording, false);
            run.addSource(m_spec);
            QVERIFY(run.waitUntilDone(60s));
            run.stopRecording();
        }
        Engine replay({.backend = BackendChoice::Cpu, .snapshots = true});
        replay.addSource(fullSpeed({recording}));
        QVERIFY(replay.waitUntilDone(60s));
        QTest::qWait(300);
        QCOMPARE(replay.figures().alerts, 1U);
        QCOMPARE(statesOf(*replay.alarms()), Rows());
    }

    void otherSettingsClearNoAlarmThatStillHolds()
    {
        restart();
        report({"a,200"});
        change({.cause = "p100 > 100 clear 50", .byRule = true}, Change::Acknowledged);
        PredictionSettings settings = watching().prediction;
        settings.limits.emplace_back("spike=5");
        settings.rules.emplace_back("count > 9");
        m_served->engine.setPrediction(settings);
        report({"b,1"});
        change({"", "nobody"}, Change::PutBack); // Any request makes the engine look at its alarms.
        QCOMPARE(states(), (Rows{"range a: active", "p100 > 100 clear 50 : active, acknowledged"}));
    }

    void aStationsRuleFiresAgainWhenItIsPutBack()
    {
        m_settings.prediction.rules = {"a's value > 5"};
        restart();
        report({"a,9"});
        change({"", "a"}, Change::TakenOut);
        report({"a,9"});
        QCOMPARE(m_served->engine.alarms()->counts, (AlarmCounts{.outOfService = 1}));
        QCOMPARE(m_served->engine.sources().front().heard(), 2U);
        QCOMPARE(m_served->engine.sources().front().lastError, "");
        change({"", "a"}, Change::PutBack);
        report({"a,9"});
        QTRY_COMPARE(m_served->engine.alarms()->counts, (AlarmCounts{.needingAttention = 1}));
    }

    /// With no other station, the data's clock stands still.
    void aSilenceOutlastsARestart()
    {
        m_settings.prediction.limits = {"silent=200ms"};
        restart();
        report({"a,1"});
        QTRY_COMPARE(states(), Rows{"silent a: active"});
        change({"silent", "a"}, Change::Acknowledged);
        restart();
        QCOMPARE(m_served->engine.alarms()->counts, (AlarmCounts{.acknowledged = 1}));
    }

    void alertsAreMarkedWhileTheirAlarmIsMuted()
    {
        SentAlerts sent;
        Engine engine(watching(), {&sent});
        engine.openStore(StoreLock(m_folder->path("store")), {}, {m_spec});
        const auto failAgain = [&](std::uint64_t alerts) {
            append({"a,1", "a,2", "a,3", "a,60"});
            QTRY_COMPARE(engine.figures().alerts, alerts);
        };
        failAgain(1);
        engine.changeAlarms({{{"range", "a"}}, {Change::Muted, {"operator"}, systemClock().utcNow() + 1h}});
        failAgain(2);
        engine.changeAlarms({{{"range", "a"}}, {Change::Unmuted, {"operator"}}});
        failAgain(3);
        engine.stopSources();
        engine.closeStore();

        std::vector<bool> muted;
        std::ranges::transform(sent.all, std::back_inserter(muted), &Alert::isMuted);
        QCOMPARE(muted, (std::vector{false, false, true, false, false}));
        QCOMPARE(alertFromJson(toJson(sent.all[1])), sent.all[1]);
    }

    void aMutingEndsByItself()
    {
        AlarmBoard board;
        board.take(findingOf("a", Time()));
        board.take(board.alertsFor({{{"range", "a"}}, {Change::Muted, {}, Time(10s)}}, Time()).at(0));
        for (const auto& [now, isMuted] : {std::pair(9s, true), {10s, false}}) {
            for (const Alert& alert : board.review([](const AlarmKey&) { return true; }, Time(), Time(now))) {
                board.take(alert);
            }
            QCOMPARE(board.isMuted(findingOf("a", Time())), isMuted);
        }
    }

    void onlyTheNewestClearedAlarmsStay()
    {
        AlarmBoard board;
        for (int station = 0; station < 3000; ++station) {
            const Time time{std::chrono::seconds(station)};
            board.take(findingOf(std::to_string(station), time));
            if (station % 100 == 99) {
                const auto holds = [](const AlarmKey& key) { return key.subject == "0"; };
                std::ranges::for_each(board.review(holds, time, time), [&](const Alert& one) { board.take(one); });
            }
        }
        const std::vector<Alarm>& alarms = board.list()->alarms;
        QVERIFY(alarms.size() > AlarmBoard::mostCleared && alarms.size() < AlarmBoard::mostCleared + 200);
        QCOMPARE(alarms.front().key.subject, "0");
        QVERIFY(alarms.back().since > Time(1700s));
    }

private:
    void restart()
    {
        if (m_served) {
            m_served->stop();
            m_served.reset();
        }
        m_served.emplace(m_folder->path("store"), m_settings, std::vector{m_spec});
    }

    /// A minute apart, so that they make no storm.
    void append(const Rows& rows)
    {
        for (const std::string& row : rows) {
            std::ofstream(m_spec.inputs.front(), std::ios::app)
                << 1'700'000'000 + (m_second += 60) << ',' << row << '\n';
        }
    }

    void report(const Rows& rows)
    {
        const auto handled = [this] {
            const Totals totals = m_served->engine.totals();
            return totals.updates + totals.losses.dropped;
        };
        const std::uint64_t before = handled();
        append(rows);
        QTRY_COMPARE(handled(), before + rows.size());
    }

    void change(const AlarmKey& alarm, Change kind)
    {
        m_served->engine.changeAlarms({{alarm}, {kind, {"operator", "a note"}, systemClock().utcNow() + 1h}});
    }

    Rows states() { return statesOf(*m_served->engine.alarms()); }

    std::optional<ScratchFolder> m_folder;
    EngineSettings m_settings;
    SourceSpec m_spec;
    int m_second = 0;
    std::optional<ServedEngine> m_served;
};

QTEST_GUILESS_MAIN(AlarmsTest)
#include "alarms_test.moc"
