// soak TIME [auto|cuda|cpu]: plays random updates to one engine, with all that a window turns on, and compares every
// result with an oracle's. Every few seconds the fleet takes another shape and pace, and the whole index is compared
// too.

#include "engine/pipeline/engine.h"
#include "tests/support/engine/scripted_source.h"
#include "tests/support/oracle.h"

#include <QCoreApplication>

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <thread>

namespace tidemark::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t levels = 1 << 16;

float valueAt(std::uint32_t level)
{
    return static_cast<float>(level) / 64 - 300;
}

struct Shape {
    std::uint32_t stations;
    std::uint32_t longest;
    /// Of the levels that one update draws from; a narrow spread makes ties and moves the ranks fast.
    std::uint32_t spread;
    /// Updates between pauses.
    std::uint32_t burst;
};

/// The source and the oracle each have one, so an update that is lost, repeated or out of turn shows.
class Updates {
public:
    explicit Updates(std::uint32_t seed) : m_random(seed)
    {
        const auto pick = [this](std::array<std::uint32_t, 4> choices) { return choices[below(4)]; };
        m_shape = {pick({3, 100, 1500, 4000}), pick({4, 100, 1024, 3000}), pick({1, 50, 3000, levels}),
                   pick({1, 20, 500, 100'000})};
    }

    const Shape& shape() const { return m_shape; }

    PlainUpdate next()
    {
        PlainUpdate update{below(m_shape.stations), std::vector<float>(below(m_shape.longest + 1))};
        const std::uint32_t lowest = below(levels - m_shape.spread + 1);
        std::ranges::generate(update.readings, [&] { return valueAt(lowest + below(m_shape.spread)); });
        return update;
    }

private:
    std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(m_random() % limit); }

    std::minstd_rand m_random;
    Shape m_shape{};
};

class RandomSource final : public Source {
public:
    RandomSource(std::uint32_t seed, Instant end) : m_updates(seed), m_end(end) {}

    bool isLive() const override { return false; }

    void run(SourceOutput& output) override
    {
        output.report(SourceInfo());
        for (std::int64_t sent = 1; WallClock::now() < m_end && !output.stopping(); ++sent) {
            PlainUpdate update = m_updates.next();
            sendScripted({std::to_string(update.station), Time(sent * 1ms), std::move(update.readings)}, output);
            if (sent % m_updates.shape().burst == 0) {
                // The pause is part of the load, so that lone updates mix with batches. No check depends on it.
                std::this_thread::sleep_for(200us);
            }
        }
    }

private:
    Updates m_updates;
    Instant m_end;
};

/// Knows every result from how many readings there are at each level.
class Checker final : public BatchObserver {
public:
    void applied(const AppliedBatch& applied) override
    {
        for (std::size_t i = 0; i < applied.steps.size(); ++i, ++checked) {
            PlainUpdate update = updates->next();
            const StationId id = m_ids.emplace(update.station, m_ids.size()).first->second;
            count(m_readings[id], -1);
            count(update.readings, 1);
            m_readings[id] = std::move(update.readings);
            bool right = applied.batch.updates[i].station == id && applied.results.counts[i] == m_held;
            for (std::size_t q = 0; m_held > 0 && q < m_levels.size(); ++q) {
                const std::uint64_t rank = std::min(m_held - 1, m_held * m_levels.level(q) / Quantiles::whole);
                right = right &&
                        applied.results.quantiles(i).value(q) == widened(valueOfRank(static_cast<std::int64_t>(rank)));
            }
            wrong += right ? 0 : 1;
        }
    }

    void fleetReplaced() override
    {
        for (const auto& [id, readings] : m_readings) {
            count(readings, -1);
        }
        m_readings.clear();
        m_ids.clear();
    }

    std::vector<Entry> entries() const
    {
        Oracle oracle;
        for (const auto& [id, readings] : m_readings) {
            oracle.apply({id, readings});
        }
        return oracle.entries();
    }

    std::optional<Updates> updates;
    std::uint64_t checked = 0;
    std::uint64_t wrong = 0;

private:
    void count(const std::vector<float>& readings, int change)
    {
        for (const float reading : readings) {
            const auto level = static_cast<std::uint32_t>((reading + 300) * 64);
            m_atLevel[level] += change;
            m_inGroup[level / 256] += change;
            m_held += change;
        }
    }

    float valueOfRank(std::int64_t rank) const
    {
        std::uint32_t level = 0;
        for (; rank >= m_inGroup[level / 256]; level += 256) {
            rank -= m_inGroup[level / 256];
        }
        for (; rank >= m_atLevel[level]; ++level) {
            rank -= m_atLevel[level];
        }
        return valueAt(level);
    }

    Quantiles m_levels = Quantiles::standard();
    std::map<StationId, StationId> m_ids;
    std::map<StationId, std::vector<float>> m_readings;
    std::vector<std::int64_t> m_atLevel = std::vector<std::int64_t>(levels);
    std::array<std::int64_t, levels / 256> m_inGroup = {};
    std::uint64_t m_held = 0;
};

bool soak(Duration length, BackendChoice backend)
{
    EngineSettings settings{.backend = backend, .snapshots = true};
    settings.prediction.forecast = settings.prediction.checks = true;
    Checker checker;
    Engine engine(settings, {&checker});
    std::cout << "backend: " << engine.backend().description() << '\n';
    const Instant start = WallClock::now();
    std::uint32_t seed = 1;
    for (Instant report = start; WallClock::now() < start + length; ++seed) {
        checker.updates.emplace(seed * 7919);
        const SourceId source = engine.addSource(
            {{"soak"}, {}, maxSpeed, false},
            std::make_unique<RandomSource>(seed * 7919, WallClock::now() + std::min<Duration>(5s, length / 10)));
        while (!engine.waitUntilDone(30ms)) {
            engine.requestSnapshot();
        }
        const std::uint64_t sent = engine.totals().received;
        if (checker.wrong > 0 || checker.checked != sent || !engine.error().empty() ||
            engine.entries() != checker.entries()) {
            std::cout << fmt::format(
                "FAILED in round {}: {} of {} results checked and {} wrong, or else the whole index is. {}\n", seed,
                checker.checked, sent, checker.wrong, engine.error());
            return false;
        }
        engine.removeSource(source);
        engine.totals(); // Once it answers, the engine thread has let go of the checker.
        if (WallClock::now() >= report) {
            std::size_t pages = 0;
            std::ifstream("/proc/self/statm") >> pages >> pages;
            std::cout << fmt::format("{:5.0f} s: {} results right, {} MiB resident\n",
                                     toSeconds(WallClock::now() - start), checker.checked, pages / 256)
                      << std::flush;
            report += 1min;
        }
    }
    const std::vector<std::string> faults = engine.backendStatus().faults;
    std::cout << fmt::format("{} results and {} whole indexes were right, with {} GPU faults. {}\n", checker.checked,
                             seed - 1, faults.size(), fmt::join(faults, "\n"));
    return checker.checked > 0 && faults.empty();
}

} // namespace
} // namespace tidemark::test

int main(int argc, char** argv)
{
    using namespace tidemark;
    const QCoreApplication application(argc, argv);
    try {
        const std::map<std::string, BackendChoice> backends = {
            {"auto", BackendChoice::Auto}, {"cuda", BackendChoice::Cuda}, {"cpu", BackendChoice::Cpu}};
        if (argc < 2 || argc > 3 || (argc == 3 && !backends.contains(argv[2]))) {
            throw std::invalid_argument("usage: soak TIME [auto|cuda|cpu]");
        }
        return test::soak(parseDuration(argv[1]), backends.at(argc == 3 ? argv[2] : "auto")) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
