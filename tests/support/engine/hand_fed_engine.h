#pragma once

#include "tests/support/engine/findings_log.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/manual_clock.h"

#include <condition_variable>

namespace tidemark::test {

/// A live source that does what the test tells it, on the source's own thread.
class HandFedSource final : public Source {
public:
    using Work = std::function<void(SourceOutput&)>;

    bool isLive() const override { return true; }

    void run(SourceOutput& output) override
    {
        output.report(SourceInfo());
        std::unique_lock lock(m_mutex);
        while (!output.stopping()) {
            if (m_changed.wait_for(lock, 5ms, [this] { return m_work != nullptr; })) {
                std::exchange(m_work, nullptr)(output);
                m_changed.notify_all();
            }
        }
    }

    /// Returns when it has been done.
    void perform(Work work)
    {
        std::unique_lock lock(m_mutex);
        m_work = std::move(work);
        m_changed.notify_all();
        m_changed.wait(lock, [this] { return m_work == nullptr; });
    }

    /// Returns when they are in the feed.
    void send(const Script& script, Instant arrived, StepMarks marks = {}, StepKind kind = StepKind::Update)
    {
        perform([&](SourceOutput& output) {
            output.renumberStations();
            output.sendReceived(stepsOf(script, output, marks, kind), arrived);
        });
    }

    static std::vector<SourceStep> stepsOf(const Script& script, SourceOutput& output, StepMarks marks = {},
                                           StepKind kind = StepKind::Update)
    {
        std::vector<SourceStep> steps;
        for (const Scripted& update : script) {
            steps.push_back({.time = update.time,
                             .station = output.station(update.station),
                             .count = static_cast<std::uint32_t>(update.readings.size()),
                             .kind = kind,
                             .marks = marks,
                             .received = update.readings.data()});
        }
        return steps;
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    Work m_work;
};

/// An engine on the CPU with one live source and a clock that the test moves.
class HandFedEngine {
public:
    explicit HandFedEngine(const EngineSettings& settings)
        : engine(settings, {&rows, &findings}, Engine::Start::AtOnce, clock)
    {
        auto source = std::make_unique<HandFedSource>();
        m_source = source.get();
        id = engine.addSource(fullSpeed({"script"}), std::move(source));
    }

    /// Returns when the engine has applied or dropped them.
    void send(const Script& script, StepMarks marks = {}, StepKind kind = StepKind::Update)
    {
        m_source->send(script, clock.now(), marks, kind);
        settle();
        while (isBehind()) {
            settle();
        }
    }

    void report(const SourceEvent& event)
    {
        m_source->perform([&](SourceOutput& output) { output.report(event); });
    }

    /// Lets time pass with the engine running.
    void wait(Duration length)
    {
        for (; length > Duration(); length -= 200ms) {
            clock.advance(std::min<Duration>(length, 200ms));
            settle();
        }
    }

    Rows alerted(std::string_view cause = {}) const { return findings.stationsAlerted(cause); }

    ManualClock clock;
    RowLog rows;
    FindingsLog findings;
    Engine engine;
    SourceId id = 0;

private:
    /// Each request is answered in a round of its own, so the engine has served and ticked between these two.
    void settle()
    {
        engine.error();
        engine.error();
    }

    bool isBehind()
    {
        const SourceStatus status = engine.sources().front();
        return !status.paused && status.applied + status.losses.dropped < status.received;
    }

    HandFedSource* m_source = nullptr;
};

} // namespace tidemark::test
