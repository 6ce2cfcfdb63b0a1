#include "engine/bench/whole_job/ring_producers.h"

#include "engine/core/clock.h"

#include <fmt/format.h>

#include <unistd.h>

#include <cmath>
#include <future>
#include <thread>

namespace tidemark {

using namespace std::chrono_literals;

RingProducers::Producer::Producer(std::size_t share, ReadyFrames ownFrames)
    : name(fmt::format("bench-{}-{}", getpid(), share)), frames(std::move(ownFrames)),
      ring(name, ShmRing::Role::Producer)
{
}

void RingProducers::Producer::write(std::uint64_t mostFrames)
{
    constexpr std::size_t blockBytes = std::size_t{256} << 10;
    for (std::string_view left = frames.take(mostFrames, blockBytes); !left.empty();) {
        const std::string_view piece = left.substr(0, blockBytes);
        for (const Instant since = WallClock::now(); !ring.write(piece);) {
            const Duration waited = WallClock::now() - since;
            if (waited > 1min) {
                throw std::runtime_error("the engine has stopped reading shm://" + name);
            }
            // The ring is full, so there is no hurry, and the engine may need the core.
            std::this_thread::sleep_for(std::clamp<Duration>(waited / 2, 100us, 2ms));
        }
        left.remove_prefix(piece.size());
    }
}

RingProducers::RingProducers(const Workload& workload, std::size_t most, Numbering numbering)
    : m_wholeCycle(workload.cycle.size())
{
    // At full speed the stamps run faster than real time. They start so early that they never reach the present.
    const Time origin = systemClock().utcNow() - 24h;
    for (std::size_t share = 0; share < most; ++share) {
        if (ReadyFrames frames(workload, share, most, origin, numbering); frames.inCycle() > 0) {
            m_producers.emplace_back(share, std::move(frames));
        }
    }
}

std::vector<std::string> RingProducers::urls() const
{
    std::vector<std::string> urls(m_producers.size());
    std::ranges::transform(m_producers, urls.begin(), [](const Producer& each) { return "shm://" + each.name; });
    return urls;
}

std::uint64_t RingProducers::sent() const
{
    std::uint64_t total = 0;
    for (const Producer& producer : m_producers) {
        total += producer.frames.taken();
    }
    return total;
}

void RingProducers::onEveryThread(const std::function<void(Producer&)>& work)
{
    std::vector<std::future<void>> threads;
    threads.reserve(m_producers.size());
    for (Producer& producer : m_producers) {
        threads.push_back(std::async(std::launch::async, work, std::ref(producer)));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
}

void RingProducers::sendStart()
{
    onEveryThread([](Producer& producer) {
        while (producer.frames.taken() < producer.frames.inStart()) {
            producer.write(producer.frames.inStart() - producer.frames.taken());
        }
    });
}

void RingProducers::sendFlatOut(Duration length)
{
    onEveryThread([end = WallClock::now() + length](Producer& producer) {
        do {
            producer.write(UINT64_MAX);
        } while (WallClock::now() < end);
    });
}

void RingProducers::sendAtRate(double updatesPerSecond, Duration length)
{
    onEveryThread([this, updatesPerSecond, length, start = WallClock::now()](Producer& producer) {
        const double rate =
            updatesPerSecond * static_cast<double>(producer.frames.inCycle()) / static_cast<double>(m_wholeCycle);
        const auto total = static_cast<std::uint64_t>(std::ceil(rate * toSeconds(length)));
        const std::uint64_t before = producer.frames.taken();
        for (std::uint64_t done = 0; done < total; done = producer.frames.taken() - before) {
            std::this_thread::sleep_until(start + std::chrono::duration<double>(static_cast<double>(done) / rate));
            const auto due = static_cast<std::uint64_t>(toSeconds(WallClock::now() - start) * rate) + 1;
            producer.write(std::clamp(due, done + 1, total) - done);
        }
    });
}

} // namespace tidemark
