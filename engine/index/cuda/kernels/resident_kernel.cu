#include "engine/index/cuda/kernels/resident_kernel.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/lone_tile.cuh"

#include <cuda/std/chrono>

#include <utility>

namespace tidemark {
namespace {

/// One multiprocessor reads host memory slowly, so several blocks share a message's words.
constexpr std::uint32_t wordsPerCourier = 128;
constexpr std::uint32_t couriers = piecesFor(Message::wordCount, wordsPerCourier);

/// About a second of loads. It is a count and not a time, so that being preempted does not use it up.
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

/// Copies one word from the host whenever it changes. The thread with the first word also decides when to leave, so
/// each update is taken by all blocks or by none.
__device__ void carry(std::uint32_t word, Mailbox& mailbox, Relay& relay)
{
    using Clock = cuda::std::chrono::system_clock;
    const Clock::time_point deadline = Clock::now() + cuda::std::chrono::milliseconds(residence.count());
    std::uint32_t number = 0;
    spinUntil([&] {
        const std::uint64_t seen = OnHost(mailbox.message.words[word]).load(relaxed);
        const bool over = OnDevice<std::uint32_t>(relay.over).load(relaxed) != 0;
        if (Message::numberOf(seen) != number) {
            number = Message::numberOf(seen);
            relayed(relay, number, word).store(seen, relaxed);
        }
        if (word == 0 && Clock::now() > deadline) {
            relayed(relay, number + 1, word).store(Message::word(number + 1, Message::leave), relaxed);
            return true;
        }
        return over;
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
                   warp.shfl(seen, 0) == Message::word(number, Message::leave);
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

/// A barrier for the blocks that have tiles. The grid's own would hold up the couriers too.
__device__ void awaitOtherTiles(Relay& relay, std::uint32_t number)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        const OnDevice<std::uint32_t> arrivals(relay.arrivals);
        arrivals.fetch_add(1, cuda::memory_order_release);
        spinUntil([&] { return arrivals.load(cuda::memory_order_acquire) >= number * (gridDim.x - couriers); });
    }
    __syncthreads();
}

/// The first blocks are couriers. Each of the others has its tile in registers before the update comes.
/// With three on each multiprocessor, a large card has room for the largest index that is rewritten whole.
__global__ void __launch_bounds__(tileThreads, 3)
    stayResident(const __grid_constant__ LoneArrays first, const __grid_constant__ LoneArrays second,
                 std::uint32_t held, std::uint32_t tiles, Mailbox* mailbox, Relay* relay)
{
    if (blockIdx.x < couriers) {
        const std::uint32_t word = blockIdx.x * wordsPerCourier + threadIdx.x;
        if (threadIdx.x < wordsPerCourier && word < Message::wordCount) {
            carry(word, *mailbox, *relay);
        }
        return;
    }
    const std::uint32_t block = blockIdx.x - couriers;
    for (std::uint32_t number = 1;; ++number) {
        const LoneArrays& arrays = number % 2 == 1 ? first : second;
        const LoneTile tile = loadTile(arrays, held, block / tiles, block % tiles);
        const LoneUpdate update = awaitHeader(*relay, number);
        if (update.count == Message::leave) {
            if (block == 0 && threadIdx.x == 0) {
                OnDevice<std::uint32_t>(relay->over).store(1, relaxed);
                tellHost(mailbox->leftBefore, number);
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
    return couriers + tiles * arrays.stretches();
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
    std::swap(second.windowsIn, second.windowsOut);
    void* arguments[] = {&first, &second, &held, &tiles, &mailbox, &relay};
    check(cudaLaunchCooperativeKernel(stayResident, blocksFor(arrays, tiles), tileThreads, arguments, 0, stream));
}

} // namespace tidemark
