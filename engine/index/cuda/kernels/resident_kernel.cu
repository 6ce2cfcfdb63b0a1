#include "engine/index/cuda/kernels/resident_kernel.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/lone_tile.cuh"

#include <cuda/std/chrono>

#include <utility>

namespace tidemark {
namespace {

/// One multiprocessor reads host memory slowly, so several relay blocks share the words of a message.
constexpr std::uint32_t wordsPerRelayBlock = 128;
template <class Key>
constexpr std::uint32_t relayBlocks = piecesFor(Message::wordCount<Key>, wordsPerRelayBlock);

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

template <class Key>
__device__ void awaitReadings(Relay& relay, std::uint32_t number, std::uint32_t count, ReadingItems<Key>& own)
{
    constexpr std::uint32_t parts = Message::readingWords<Key>;
    spinUntil([&] {
        std::uint64_t seen[readingItems * parts];
#pragma unroll
        for (std::uint32_t word = 0; word < readingItems * parts; ++word) {
            const std::uint32_t i = threadIdx.x + word / parts * tileThreads;
            seen[word] = i < count
                             ? relayed(relay, number, Message::firstReading + i * parts + word % parts).load(relaxed)
                             : Message::word(number, 0);
        }
        bool all = true;
        std::uint32_t payloads[readingItems * parts];
#pragma unroll
        for (std::uint32_t word = 0; word < readingItems * parts; ++word) {
            payloads[word] = static_cast<std::uint32_t>(seen[word]);
            all = all && Message::numberOf(seen[word]) == number;
        }
        memcpy(own, payloads, sizeof payloads);
        return all;
    });
}

/// A barrier for the blocks that have tiles. A grid-wide barrier would stop the relay blocks too.
template <class Key>
__device__ void awaitOtherTiles(Relay& relay, std::uint32_t number)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        const OnDevice<std::uint32_t> arrivals(relay.arrivals);
        arrivals.fetch_add(1, cuda::memory_order_release);
        spinUntil([&] { return arrivals.load(cuda::memory_order_acquire) >= number * (gridDim.x - relayBlocks<Key>); });
    }
    __syncthreads();
}

/// The first blocks relay messages from the host. Each other block loads its tile into registers before the update
/// arrives. With three blocks per multiprocessor, a large card has room for the largest index that is rewritten whole.
template <class Key>
__global__ void __launch_bounds__(tileThreads, 3)
    stayResident(const __grid_constant__ LoneArrays<Key> first, const __grid_constant__ LoneArrays<Key> second,
                 std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox, Relay* relay)
{
    if (blockIdx.x < relayBlocks<Key>) {
        const std::uint32_t word = blockIdx.x * wordsPerRelayBlock + threadIdx.x;
        if (threadIdx.x < wordsPerRelayBlock && word < Message::wordCount<Key>) {
            relayWord(word, *mailbox, *relay);
        }
        return;
    }
    const std::uint32_t block = blockIdx.x - relayBlocks<Key>;
    for (std::uint32_t number = 1;; ++number) {
        const LoneArrays<Key>& arrays = number % 2 == 1 ? first : second;
        const LoneTile<Key> tile = loadTile(arrays, held, block / tiles, block % tiles);
        const LoneUpdate update = awaitHeader(*relay, number);
        if (update.count == Message::exitRequest) {
            if (block == 0 && threadIdx.x == 0) {
                OnDevice<std::uint32_t>(relay->exiting).store(1, relaxed);
                storeOnHost(mailbox->exitedBefore, number);
            }
            return;
        }
        applyToTile(tile, arrays, update,
                    [&](ReadingItems<Key>& own) { awaitReadings<Key>(*relay, number, update.count, own); });
        held = update.heldAfter;
        awaitOtherTiles<Key>(*relay, number);
    }
}

template <class Key>
std::uint32_t blocksFor(const LoneArrays<Key>& arrays, std::uint32_t tiles)
{
    return relayBlocks<Key> + tiles * arrays.stretches();
}

} // namespace

template <class Key>
bool residentKernelFits(const LoneArrays<Key>& arrays, std::uint32_t tiles)
{
    int device = 0;
    int cooperative = 0;
    int multiprocessors = 0;
    int blocksOnEach = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, device));
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksOnEach, stayResident<Key>, tileThreads, 0));
    return cooperative != 0 && std::cmp_less_equal(blocksFor(arrays, tiles), multiprocessors * blocksOnEach);
}

template <class Key>
void launchResidentKernel(const LoneArrays<Key>& arrays, std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox,
                          Relay* relay, cudaStream_t stream)
{
    LoneArrays<Key> first = arrays;
    LoneArrays<Key> second = arrays;
    std::swap(second.keysIn, second.keysOut);
    std::swap(second.slicesIn, second.slicesOut);
    void* arguments[] = {&first, &second, &held, &tiles, &mailbox, &relay};
    check(cudaLaunchCooperativeKernel(stayResident<Key>, blocksFor(arrays, tiles), tileThreads, arguments, 0, stream));
}

template bool residentKernelFits(const LoneArrays<EntryKey>&, std::uint32_t);
template bool residentKernelFits(const LoneArrays<WideKey>&, std::uint32_t);
template void launchResidentKernel(const LoneArrays<EntryKey>&, std::uint32_t, std::uint32_t, Mailbox*, Relay*,
                                   cudaStream_t);
template void launchResidentKernel(const LoneArrays<WideKey>&, std::uint32_t, std::uint32_t, Mailbox*, Relay*,
                                   cudaStream_t);

} // namespace tidemark
