#include "benchmarks/live_benchmark.h"
#include "engine/bench/whole_job/ready_frames.h"
#include "engine/outputs/destinations/destination.h"

#include <future>
#include <iostream>

namespace tidemark {
namespace {

/// The next frames, in blocks of the size that `tidemark send` writes.
std::vector<Messages> blocksOf(ReadyFrames& frames, std::size_t count)
{
    std::vector<Messages> blocks(1);
    for (std::size_t i = 0; i < count; ++i) {
        (blocks.back().from(0).size() < 1 << 20 ? blocks.back() : blocks.emplace_back())
            .add({}, frames.take(1, 0), false);
    }
    return blocks;
}

} // namespace

Workload standardCycle(const Backend& host)
{
    return makeUniformWorkload(host, 1024, 1024, 32'768);
}

void sendCycles(const std::string& url, std::size_t cycles, std::size_t connections)
{
    const std::unique_ptr<Backend> host = openBackend(BackendChoice::Cpu);
    const Workload workload = standardCycle(*host);
    const StopCheck never = [] { return false; };
    std::vector<std::vector<Messages>> starts;
    std::vector<std::vector<Messages>> shares;
    for (std::size_t share = 0; share < connections; ++share) {
        ReadyFrames frames(workload, share, connections, std::nullopt);
        starts.push_back(blocksOf(frames, frames.inStart()));
        shares.push_back(blocksOf(frames, frames.inCycle()));
    }
    std::cout << "ready\n" << std::flush;
    std::cin.get();

    const auto send = [&](std::size_t share) {
        const std::unique_ptr<Destination> destination = createDestination(Url::parse(url), {WireFormat::Binary});
        destination->open(never);
        for (std::size_t round = 0; round <= cycles; ++round) {
            for (const Messages& block : (round == 0 ? starts : shares)[share]) {
                Destination::Progress done = 0;
                destination->send(block, done, never);
            }
        }
        destination->finish(never);
    };
    std::vector<std::future<void>> senders;
    senders.reserve(connections);
    for (std::size_t share = 0; share < connections; ++share) {
        senders.push_back(std::async(std::launch::async, send, share));
    }
    std::ranges::for_each(senders, &std::future<void>::get);
}

} // namespace tidemark
