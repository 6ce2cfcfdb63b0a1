#include "engine/index/cuda/kernels/resident_kernel.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/lone_tile.cuh"

#include <cuda/std/chrono>

#include <utility>

namespace tidemark {
namespace {

/// One multiprocessor reads host memory slowly, so several relay blocks share the words of a message.
constexpr std::uint32_t wordsPerRelayBlock = 128;
constexpr std::uint32_t relayBlocks = piecesFor(Message::wordCount, wordsPerRelayBlock);

/// About a second of loads. The limit is a count and not a time, so that a preempted kernel does not exceed it.
constexpr std::uint32_t mostSpins = 1U << 22;

template <class T>
using OnDevice = cuda::atomic_ref<T, cuda::thread_scope_device>;
using OnHost = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>;
constexpr cuda::memory_order relaxed = cuda::memory_order_relaxed;

template <class Done>
__device__ void spinUntil(Done done)
{
    for (std::uint32_t spins = 0; !done(); ++spins) {
        if (spins == mostSpins) {
            __trap();
        }
    }
}

__device__ OnDevice<std::uint64_t> relayed(Relay& relay, std::uint32_t number, std::uint32_t word)
{
    return OnDevice<std::uint64_t>(relay.messages[number % 4].words[word]);
}

/// Copies one word from the host to the device whenever it changes. The thread of the first word also decides when the
/// kernel exits, so that each update is applied by all blocks or by none.
__device__ void relayWord(std::uint32_t word, Mailbox& mailbox, Relay& relay)
{
    using Clock = cuda::std::chrono::system_clock;
    const Clock::time_point deadline = Clock::now() + cuda::std::chrono::milliseconds(residentLifetime.count());
    std::uint32_t number = 0;
    spinUntil([&] {
        const std::uint64_t seen = OnHost(mailbox.message.words[word]).load(relaxed);
        const bool exiting = OnDevice<std::uint32_t>(relay.exiting).load(relaxed) != 0;
        if (Message::numberOf(seen) != number) {
            number = Message::numberOf(seen);
            relayed(relay, number, word).store(seen, relaxed);
        }
        if (word == 0 && Clock::now() > deadline) {
            relayed(relay, number + 1, word).store(Message::word(number + 1, Message::exitRequest), relaxed);
            return true;
        }
        return exiting;
    });
}

/// Ends in a barrier.
__device__ LoneUpdate awaitHeader(Relay& relay, std::uint32_t number)
{
    __shared__ std::uint32_t header[Message::headerWords];
    if (threadIdx.x < warpThreads) {
        const Warp warp = thisWarp();
        const std::uint32_t word = min(threadIdx.x, Message::headerWords - 1);
        std::uint64_t seen = 0;
        spinUntil([&] {
            seen = relayed(relay, number, word).load(relaxed);
            return warp.all(Message::numberOf(seen) == number) ||
                   warp.shfl(seen, 0) == Message::word(number, Message::exitRequest);
        });
        if (threadIdx.x < Message::headerWords) {
            header[word] = static_cast<std::uint32_t>(seen);
        }
    }
    __syncthreads();
    LoneUpdate update;
    memcpy(&update, header, sizeof update);
    return update;
}

__device__ void awaitReadings(Relay& relay, std::uint32_t number, std::uint32_t count, ReadingItems& own)
{
    spinUntil([&] {
        std::uint64_t seen[readingItems];
#pragma unroll
        for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
            seen[item] =
                i < count ? relayed(relay, number, Message::firstReading + i).load(relaxed) : Message::word(number, 0);
        }
        bool all = true;
#pragma unroll
        for (std::uint32_t item = 0; item < readingItems; ++item) {
            own[item] = __uint_as_float(static_cast<std::uint32_t>(seen[item]));
            all = all && Message::numberOf(seen[item]) == number;
        }
        return all;
    });
}

/// A barrier for the blocks that have tiles. A grid-wide barrier would stop the relay blocks too.
__device__ void awaitOtherTiles(Relay& relay, std::uint32_t number)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        const OnDevice<std::uint32_t> arrivals(relay.arrivals);
        arrivals.fetch_add(1, cuda::memory_order_release);
        spinUntil([&] { return arrivals.load(cuda::memory_order_acquire) >= number * (gridDim.x - relayBlocks); });
    }
    __syncthreads();
}

/// The first blocks relay messages from the host. Each other block loads its tile into registers before the update
/// arrives. With three blocks per multiprocessor, a large card has room for the largest index that is rewritten whole.
__global__ void __launch_bounds__(tileThreads, 3)
    stayResident(const __grid_constant__ LoneArrays first, const __grid_constant__ LoneArrays second,
                 std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox, Relay* relay)
{
    if (blockIdx.x < relayBlocks) {
        const std::uint32_t word = blockIdx.x * wordsPerRelayBlock + threadIdx.x;
        if (threadIdx.x < wordsPerRelayBlock && word < Message::wordCount) {
            relayWord(word, *mailbox, *relay);
        }
        return;
    }
    const std::uint32_t block = blockIdx.x - relayBlocks;
    for (std::uint32_t number = 1;; ++number) {
        const LoneArrays& arrays = number % 2 == 1 ? first : second;
        const LoneTile tile = loadTile(arrays, held, block / tiles, block % tiles);
        const LoneUpdate update = awaitHeader(*relay, number);
        if (update.count == Message::exitRequest) {
            if (block == 0 && threadIdx.x == 0) {
                OnDevice<std::uint32_t>(relay->exiting).store(1, relaxed);
                storeOnHost(mailbox->exitedBefore, number);
            }
            return;
        }
        applyToTile(tile, arrays, update, [&](ReadingItems& own) { awaitReadings(*relay, number, update.count, own); });
        held = update.heldAfter;
        awaitOtherTiles(*relay, number);
    }
}

std::uint32_t blocksFor(const LoneArrays& arrays, std::uint32_t tiles)
{
    return relayBlocks + tiles * arrays.stretches();
}

} // namespace

bool residentKernelFits(const LoneArrays& arrays, std::uint32_t tiles)
{
    int device = 0;
    int cooperative = 0;
    int multiprocessors = 0;
    int blocksOnEach = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, device));
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksOnEach, stayResident, tileThreads, 0));
    return cooperative != 0 && std::cmp_less_equal(blocksFor(arrays, tiles), multiprocessors * blocksOnEach);
}

void launchResidentKernel(const LoneArrays& arrays, std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox,
                          Relay* relay, cudaStream_t stream)
{
    LoneArrays first = arrays;
    LoneArrays second = arrays;
    std::swap(second.keysIn, second.keysOut);
    std::swap(second.slicesIn, second.slicesOut);
    void* arguments[] = {&first, &second, &held, &tiles, &mailbox, &relay};
    check(cudaLaunchCooperativeKernel(stayResident, blocksFor(arrays, tiles), tileThreads, arguments, 0, stream));
}

} // namespace tidemark
