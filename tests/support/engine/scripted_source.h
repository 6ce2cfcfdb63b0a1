#pragma once

#include "engine/pipeline/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace tidemark::test {

using namespace std::chrono_literals;

struct Scripted {
    std::string station;
    Time time;
    std::vector<float> readings;
    /// If there are any, they take the place of `readings`.
    std::vector<double> wide = {};
    std::optional<Location> location = std::nullopt;

    Readings sent() const { return wide.empty() ? Readings(readings) : Readings(wide); }
};
using Script = std::vector<Scripted>;
using Rows = std::vector<std::string>;

inline Time at(std::int64_t seconds)
{
    return Time(std::chrono::seconds(seconds));
}

inline void sendScripted(const Scripted& update, SourceOutput& output)
{
    const Readings readings = update.sent();
    SourceStep step{update.time, output.station(update.station), static_cast<std::uint32_t>(readings.size())};
    step.width = readings.width();
    step.location = update.location;
    output.send(step, [&](ReadingRoom room) { room.fill(readings); });
}

class ScriptedSource final : public Source {
public:
    explicit ScriptedSource(Script script, bool live = false) : m_script(std::move(script)), m_live(live) {}

    bool isLive() const override { return m_live; }

    void run(SourceOutput& output) override
    {
        output.report(SourceInfo());
        for (const Scripted& update : m_script) {
            sendScripted(update, output);
        }
    }

private:
    Script m_script;
    bool m_live;
};

inline std::string rowOf(const std::string& station, std::size_t count, Readings quantiles)
{
    return fmt::format("{} {} {}", station, count,
                       fmt::join(quantiles.subspan(0, count > 0 ? quantiles.size() : 0).values(), ","));
}

class RowLog : public BatchObserver {
public:
    void applied(const AppliedBatch& applied) override
    {
        for (std::size_t i = 0; i < applied.steps.size(); ++i) {
            if (applied.steps[i].isUpdate()) {
                rows.push_back(rowOf(applied.fleet.names()[applied.batch.updates[i].station], applied.results.counts[i],
                                     applied.results.quantiles(i)));
            }
        }
    }

    Rows rows;
};

inline Script randomScript(std::size_t length, std::size_t longest = 8)
{
    std::mt19937 random(3);
    Script script;
    for (Time time = at(0); script.size() < length;
         time += std::chrono::seconds(random() % 100 == 0 ? 70 : random() % 3)) {
        std::vector<float> readings(random() % longest);
        std::ranges::generate(readings, [&] { return static_cast<float>(random() % 50); });
        script.push_back({"s" + std::to_string(random() % (1 + random() % 40)), time, readings});
    }
    return script;
}

inline SourceSpec fullSpeed(std::vector<std::string> inputs)
{
    return {std::move(inputs), {}, maxSpeed, false};
}

inline bool play(Engine& engine, const Script& script, bool live = false)
{
    engine.addSource(fullSpeed({"script"}), std::make_unique<ScriptedSource>(script, live));
    return engine.waitUntilDone(120s);
}

} // namespace tidemark::test
