#pragma once

#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"

#include <latch>
#include <thread>

namespace tidemark::test {

inline EngineSettings withAllAnalysis()
{
    EngineSettings settings{.backend = BackendChoice::Cpu, .quantiles = Quantiles::parse("10,90"), .expiry = 60s};
    settings.prediction = {.forecast = true,
                           .horizon = 5min,
                           .checks = true,
                           .limits = {"range=0,47"},
                           .flags = true,
                           .rules = {"p90 > 45", "count < 20"},
                           .predictor = {},
                           .every = {}};
    return settings;
}

/// What an engine gives that takes one update at a time, and so overlaps nothing.
struct OneByOne {
    OneByOne(EngineSettings settings, const std::function<void(Engine&)>& addSource)
    {
        settings.batchLimit = 1;
        Engine engine(settings, {&rows, &findings});
        addSource(engine);
        engine.waitUntilDone(120s);
        engine.stopSources();
        state = engine.saveState();
    }

    RowLog rows;
    FindingsLog findings;
    FleetState state;
};

/// Plays scripts so that their batches are all in flight at once. The first update is a batch by itself, and all others
/// are waiting by the time it is done. The next batch is then held in the last stage until the index has had the rest.
class OverlappedRun final : private BatchObserver {
public:
    /// The engine has room for this many updates in flight, from up to two sources, or in small batches from more.
    static constexpr std::size_t mostUpdates = 12'000;

    explicit OverlappedRun(EngineSettings settings)
        : engine(inBatchesOfAPass(std::move(settings)), {this, &rows, &findings}, Engine::Start::AtOnce, m_clock)
    {
    }

    /// Each script is a source. An engine that records would wait for the held batch before a keyframe, so there the
    /// batch is let go at once. One whose GPU is to fail waits for it before the rebuild, so there it is let go when
    /// `hasFailed` says so.
    bool play(const std::vector<Script>& scripts, const std::function<bool()>& hasFailed = {})
    {
        m_allSent.emplace(std::ssize(scripts));
        for (const Script& script : scripts) {
            engine.addSource(fullSpeed({"script"}), std::make_unique<Sender>(*this, script, &script == &scripts[0]));
        }
        const int rounds = engine.recording() || hasFailed ? 0 : 10;
        m_allAdded.count_down();
        m_holding.wait();
        for (int round = 0; round < rounds; ++round) { // The engine takes a batch between any two answers.
            appliedWhileHeld = 0;
            for (const SourceStatus& source : engine.sources()) {
                appliedWhileHeld += source.applied;
            }
        }
        for (const Instant end = WallClock::now() + 60s; hasFailed && !hasFailed() && WallClock::now() < end;) {
            std::this_thread::yield();
        }
        m_letGo.count_down();
        const bool done = engine.waitUntilDone(120s);
        engine.stopSources();
        return done && engine.error().empty();
    }

private:
    class Sender final : public Source {
    public:
        Sender(OverlappedRun& run, Script script, bool leads) : m_run(run), m_script(std::move(script)), m_leads(leads)
        {
        }

        bool isLive() const override { return false; }

        void run(SourceOutput& output) override
        {
            output.report(SourceInfo());
            m_run.m_allAdded.wait();
            if (m_leads) {
                sendScripted(m_script.front(), output);
            }
            m_run.m_firstApplied.wait();
            for (const Scripted& update : std::span(m_script).subspan(m_leads ? 1 : 0)) {
                sendScripted(update, output);
            }
            m_run.m_allSent->count_down();
        }

    private:
        OverlappedRun& m_run;
        Script m_script;
        bool m_leads;
    };

    static EngineSettings inBatchesOfAPass(EngineSettings settings)
    {
        settings.batchLimit = 2048;
        return settings;
    }

    void applied(const AppliedBatch& /*applied*/) override
    {
        if (++m_batches == 1) {
            m_firstApplied.count_down();
            m_allSent->wait();
        } else if (m_batches == 2) {
            m_holding.count_down();
            m_letGo.wait();
        }
    }

    /// It stands still, since the engine's work by the wall clock would wait for the batch that is held.
    ManualClock m_clock;
    int m_batches = 0;
    std::latch m_allAdded{1};
    std::latch m_firstApplied{1};
    std::optional<std::latch> m_allSent;
    std::latch m_holding{1};
    std::latch m_letGo{1};

public:
    /// How many updates the sources counted as applied just before the batch was let go.
    std::uint64_t appliedWhileHeld = 0;
    RowLog rows;
    FindingsLog findings;
    Engine engine;
};

} // namespace tidemark::test
