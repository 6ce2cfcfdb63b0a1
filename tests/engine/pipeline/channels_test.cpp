#include "tests/support/engine/backend_rows.h"
#include "tests/support/engine/channel_runs.h"
#include "tests/support/engine/predictors.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_setup.h"

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Sorts all readings of a channel anew for each of its results. The script must be in time order.
ChannelRows oracleRows(const Script& script, const Quantiles& quantiles, std::optional<Duration> expiry)
{
    std::map<std::string, std::map<std::string, Scripted>> held;
    std::map<std::string, std::string> groupOf;
    ChannelRows rows;
    for (const Scripted& update : script) {
        const SeriesName name = SeriesName::unpack(update.station);
        const std::string station(name.station);
        const std::string variable(name.variable);
        const std::string group = groupOf[station] = name.group.value_or("");
        held[variable][station] = update;
        for (const std::string& scope : group.empty() ? Rows{""} : Rows{"", group}) {
            std::vector<double> all;
            for (const auto& [other, last] : held[variable]) {
                if ((scope.empty() || groupOf[other] == scope) && (!expiry || update.time - last.time <= *expiry)) {
                    std::ranges::copy(last.sent().values(), std::back_inserter(all));
                }
            }
            std::ranges::sort(all);
            std::vector<double> results;
            for (std::size_t q = 0; q < quantiles.size() && !all.empty(); ++q) {
                results.push_back(all[quantiles.rank(q, static_cast<std::uint32_t>(all.size()))]);
            }
            rows[ChannelName{variable, scope}.text()].push_back(rowOf(station, all.size(), results));
        }
    }
    return rows;
}

/// Live updates a few seconds out of order, with one group far behind the others.
Script jumbled(Script script)
{
    std::mt19937 random(8);
    for (Scripted& update : script) {
        update.time += 1'000'000s + std::chrono::seconds(random() % 4) - (update.station.ends_with("west") ? 100s : 0s);
    }
    return script;
}

} // namespace

class ChannelsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { m_settings = {.backend = BackendChoice::Cpu}; }

    void resultsAreTheOracles_data() { addBackendAndBatchRows(); }
    void resultsAreTheOracles()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        takeRow();
        const Script script = channelScript(3000, true);
        for (const std::optional<Duration> expiry : {std::optional<Duration>(), std::optional<Duration>(60s)}) {
            m_settings.expiry = expiry;
            const ChannelRows expected = oracleRows(script, m_settings.quantiles, expiry);
            QCOMPARE(expected.size(), 12U);
            QCOMPARE(run(script)->rows, expected);
            QCOMPARE(run(script, true)->rows, expected);
        }
    }

    void eachChannelIsARunOfItsOwn_data() { addBackendAndBatchRows(); }
    void eachChannelIsARunOfItsOwn()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        takeRow();
        analyseAll();
        const Script inOrder = channelScript(2500, false);
        for (const bool live : {false, true}) {
            const Script script = live ? jumbled(inOrder) : inOrder;
            const ChannelRows together = run(script, live)->rows;
            QCOMPARE(together.size(), 12U);
            for (const ChannelName& channel : {ChannelName{"wind"}, {"heat"}, {"waves", "north"}, {"heat", "west"}}) {
                QCOMPARE(together.at(channel.text()), run(aloneIn(channel, script), live)->rows.at(""));
            }
        }
    }

    void eachChannelHasItsOwnPredictor_data() { addBackendAndBatchRows(); }
    void eachChannelHasItsOwnPredictor()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        takeRow();
        m_settings.prediction.predictor = m_folder.write("p.cu", QByteArray::fromStdString(countingMedian(false)));
        m_settings.prediction.every = {2, {}};
        const Script script = channelScript(600, false);
        const ChannelRows together = run(script)->rows;
        const Rows alone = run(aloneIn({"waves", "north"}, script))->rows.at("");
        QCOMPARE(together.at("waves in north"), alone);
        QCOMPARE(together.at("wind"), run(aloneIn({"wind"}, script))->rows.at(""));

        m_settings.prediction.predictOn = "WAVES in north";
        const ChannelRows named = run(script)->rows;
        QCOMPARE(named.at("waves in north"), alone);
        QVERIFY(
            std::ranges::all_of(named.at("waves"), [](const std::string& row) { return row.ends_with("nan,nan"); }));
    }

    void aPredictorWithVariablesOfItsOwnServesOneChannel()
    {
        m_settings.prediction.predictor = m_folder.write("p.cu", R"(
            TIDEMARK_OUTPUTS(runs);
            __device__ int count;
            struct Predictor { __device__ void predict(const Fleet&, Outputs& out) { out.runs = ++count; } };)");
        const Script script = {
            {series("a", "wind"), at(0), {1}}, {series("a", "heat"), at(1), {1}}, {series("a", "wind"), at(2), {1}}};
        Engine engine(m_settings);
        QVERIFY(play(engine, script));
        QVERIFY(engine.prediction().predictorError.find("--predict-on") != std::string::npos);
        m_settings.prediction.predictOn = "wind";
        QVERIFY(run(script)->rows.at("wind").back().ends_with(" 2"));
    }

    void aMoveTakesEveryVariableAlong()
    {
        m_settings.quantiles = Quantiles::parse("100");
        const Script script = {{series("a", "wind", "north"), at(0), {5}},  {series("a", "heat", "north"), at(0), {30}},
                               {series("a", "wind", "south"), at(1), {6}},  {series("b", "heat", "south"), at(2), {10}},
                               {series("c", "heat", "north"), at(3), {11}}, {series("a", "wind", ""), at(4), {7}},
                               {series("b", "heat"), at(5), {12}}};
        QCOMPARE(run(script)->inOrder,
                 (Rows{"wind: a 1 5", "wind in north: a 1 5", "heat: a 1 30", "heat in north: a 1 30", "wind: a 1 6",
                       "wind in south: a 1 6", "heat: b 2 30", "heat in south: b 2 30", "heat: c 3 30",
                       "heat in north: c 1 11", "wind: a 1 7", "heat: b 3 30", "heat in south: b 1 12"}));
    }

    void aStragglerMovesNoStation()
    {
        m_settings.quantiles = Quantiles::parse("100");
        const Script script = {{series("a", "", "south"), at(10), {5}},
                               {series("a", "", "north"), at(9), {4}},
                               {series("b", "", "south"), at(11), {1}}};
        QCOMPARE(run(script, true)->rows, (ChannelRows{{"", {"a 1 5", "b 2 5"}}, {"south", {"a 1 5", "b 2 5"}}}));
    }

    void aStragglerOfAnotherVariableMovesNoStation()
    {
        const Script script = {{series("a", "heat", "north"), at(0), {1}},
                               {series("a", "wind", "south"), at(100), {5}},
                               {series("a", "heat", "north"), at(50), {2}},
                               {series("b", "wind", "south"), at(110), {1}}};
        QVERIFY(run(script, true)->rows.at("wind in south").back().starts_with("b 2 "));
    }

    /// A backlog from before a station's first update is followed, until its repeats show what it is.
    void readingsArePutBackInBothChannels()
    {
        Script script;
        for (const int second : {100, 101, 102, 90, 91, 92, 93, 100, 101, 102, 103}) {
            script.push_back({series("a", "wind", "north"), at(second), {static_cast<float>(second)}});
        }
        const Rows alone = run(aloneIn({"wind"}, script), true)->rows.at("");
        QCOMPARE(std::ranges::count(alone, alone[2]), 2);
        QCOMPARE(run(script, true)->rows, (ChannelRows{{"wind", alone}, {"wind in north", alone}}));
    }

    void aRosterGivesGroupsAndOverrulesTheInput()
    {
        m_settings.quantiles = Quantiles::parse("100");
        m_settings.roster =
            std::make_shared<Roster>(Roster{{{"a", {"", {}, "north"}}, {"b", {"", {}, "north"}}, {"c", {"Cape"}}}});
        const Script script = {{"a", at(0), {1}},
                               {series("b", "", "south"), at(1), {2}},
                               {series("c", "", "south"), at(2), {3}},
                               {"d", at(3), {4}}};
        QCOMPARE(run(script)->rows,
                 (ChannelRows{
                     {"", {"a 1 1", "b 2 2", "c 3 3", "d 4 4"}}, {"north", {"a 1 1", "b 2 2"}}, {"south", {"c 1 3"}}}));
    }

    void aSavedStateGoesOnAlike_data() { addBackendRows(); }
    void aSavedStateGoesOnAlike()
    {
        QFETCH(const bool, onGpu);
        NEED_GPU_IF(onGpu);
        analyseAll();
        const Script script = channelScript(2000, true);
        const Rows whole = run(script)->inOrder;
        ChannelLog before;
        Engine first(m_settings, {&before});
        QVERIFY(play(first, {script.begin(), script.begin() + 1200}));
        m_settings.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
        ChannelLog after;
        Engine second(m_settings, {&after});
        second.restoreState(first.saveState());
        QVERIFY(play(second, {script.begin() + 1200, script.end()}));
        QCOMPARE(after.inOrder, Rows(whole.begin() + std::ssize(before.inOrder), whole.end()));
    }

    void aSourceTakesItsChannelsAway()
    {
        Engine engine(m_settings);
        QVERIFY(play(engine, channelScript(300, true)));
        QCOMPARE(engine.channels().size(), 13U);
        QVERIFY(play(engine, {{series("x", "wind", "north"), at(10'000), {99}}}));
        engine.removeSource(1);
        QCOMPARE(engine.entries({"wind", "north"}), (std::vector<Entry>{{99, 0}}));
        QVERIFY(engine.entries({"heat"}).empty());
        engine.removeSource(2);
        QCOMPARE(engine.channels().size(), 1U);
    }

    void updatesPastTheLimitsAreDroppedAndTold()
    {
        Script script;
        for (std::size_t i = 0; i <= maxGroups; ++i) {
            const std::string name = std::to_string(i);
            script.push_back({series(name, std::to_string(i % maxVariables), name), at(0), {1}});
        }
        script.push_back({series("0", "one too many", "0"), at(0), {1}});
        Engine engine(m_settings);
        QVERIFY(play(engine, script, true));
        QCOMPARE(engine.channels().size(), 1 + maxVariables + maxGroups);
        const SourceStatus source = engine.sources().front();
        QCOMPARE(source.applied, maxGroups);
        QCOMPARE(source.losses.dropped, 2U);
        QVERIFY(source.messages.at(0).find("the limit of 4096 groups") != std::string::npos);
        QVERIFY(source.messages.at(1).find("the limit of 256 variables") != std::string::npos);
    }

    void allChannelsShareTheMemoryCap()
    {
        m_settings.memoryBytes = std::size_t{194} << 20;
        const auto updatesApplied = [this](std::size_t variables) {
            Script script;
            for (std::size_t i = 0; i < 3000; ++i) {
                script.push_back({series(std::to_string(i), std::to_string(i % variables)), at(0), {1}});
            }
            Engine engine(m_settings);
            return play(engine, script) && engine.totals().refused == engine.totals().losses.dropped
                       ? engine.totals().updates
                       : 0;
        };
        const std::uint64_t ofOne = updatesApplied(1);
        QVERIFY(ofOne > 900 && ofOne < 1024);
        QVERIFY(updatesApplied(4) > 700 && updatesApplied(4) <= ofOne);
    }

    void groupsCountTowardsTheMemoryCap()
    {
        m_settings.memoryBytes = std::size_t{194} << 20;
        Script script;
        for (int i = 0; i < 1000; ++i) {
            script.push_back({series("a", i % 2 == 0 ? "wind" : "heat", std::to_string(i)), at(i), {1}});
        }
        script.push_back({series("a", "wind", "2"), at(1000), {1}});
        Engine engine(m_settings);
        QVERIFY(play(engine, script));
        QVERIFY(engine.channels().size() > 100 && engine.channels().size() <= 256);
        QCOMPARE(engine.totals().refused + engine.totals().updates, script.size());
        QCOMPARE(engine.entries({"wind", "2"}).size(), 1U);
    }

    void passingNamesAreForgottenInEveryChannel()
    {
        m_settings.expiry = 10s;
        Script script;
        for (int i = 0; i < 75'000; ++i) {
            script.push_back({series(std::to_string(i), "wind", "north"), at(i), {static_cast<float>(i % 97)}});
        }
        m_settings.roster = std::make_shared<Roster>(Roster{{{"0", {}}, {"never", {}}}});
        ChannelLog log;
        Engine engine(m_settings, {&log});
        QVERIFY(play(engine, script));
        QCOMPARE(engine.unheardStations(), Rows{"never"});
        QVERIFY(engine.stationNames({"wind", "north"}).size() < 65'000);
        const Rows alone = run(aloneIn({"wind"}, script))->rows.at("");
        QVERIFY(log.rows == (ChannelRows{{"wind", alone}, {"wind in north", alone}}));
    }

private:
    void takeRow()
    {
        QFETCH(const bool, onGpu);
        QFETCH(const int, batchSize);
        m_settings.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu;
        m_settings.batchLimit = batchSize;
    }

    void analyseAll()
    {
        m_settings.expiry = 60s;
        m_settings.prediction = {.forecast = true,
                                 .horizon = 20s,
                                 .checks = true,
                                 .limits = {},
                                 .flags = true,
                                 .rules = {},
                                 .predictor = {},
                                 .every = {}};
    }

    std::unique_ptr<ChannelLog> run(const Script& script, bool live = false) const
    {
        auto log = std::make_unique<ChannelLog>();
        Engine engine(m_settings, {log.get()});
        if (!play(engine, script, live) || !engine.error().empty()) {
            throw std::runtime_error("the run has failed: " + engine.error());
        }
        return log;
    }

    EngineSettings m_settings;
    ScratchFolder m_folder;
};

QTEST_GUILESS_MAIN(ChannelsTest)
#include "channels_test.moc"
