#include "lone_kernel.h"

#include "cuda_handles.h"
#include "tile.cuh"

#include <cub/block/block_merge_sort.cuh>
#include <cub/thread/thread_search.cuh>
#include <cuda/atomic>
#include <cuda/std/functional>

#include <algorithm>

namespace tidemark {
namespace {

/// A launch copies all of its arguments, so short updates get kernels with short argument lists.
template <std::uint32_t Capacity>
struct LoneArguments {
    LoneUpdate update;
    std::uint32_t count;
    float readings[Capacity];
};

__device__ std::uint32_t countBelow(const EntryKey* keys, std::uint32_t count, EntryKey key)
{
    return cub::LowerBound(keys, count, key);
}

/// This thread's part of the number of old readings that lie before position `start`, whose key is `low`.
__device__ int oldReadingsBefore(const LoneUpdate& update, std::uint32_t start, EntryKey low)
{
    int before = 0;
    for (std::uint32_t i = threadIdx.x; i < update.oldCount; i += tileThreads) {
        before += makeKey(update.oldReadings[i], update.station) < low;
    }
    // A run of equal readings of this station may straddle the start of the tile.
    if (threadIdx.x == 0 && start > 0 && stationOf(low) == update.station && update.keysIn[start - 1] == low) {
        const std::uint32_t reach = min(start, update.oldCount);
        before += reach - countBelow(update.keysIn + start - reach, reach, low);
    }
    return before;
}

/// Sorts keys in shared memory, and ends in a barrier. A block mostly has a handful, but all of them if they cluster.
template <std::uint32_t Capacity>
__device__ void sortShare(EntryKey* keys, std::uint32_t count)
{
    constexpr std::uint32_t handful = 64;
    if constexpr (Capacity > handful) {
        if (count > handful) {
            constexpr std::uint32_t items = Capacity / tileThreads;
            using Sort = cub::BlockMergeSort<EntryKey, tileThreads, items>;
            __shared__ typename Sort::TempStorage storage;
            EntryKey own[items];
            for (std::uint32_t i = 0; i < items; ++i) {
                own[i] = threadIdx.x * items + i < count ? keys[threadIdx.x * items + i] : endKey;
            }
            Sort(storage).Sort(own, cuda::std::less<EntryKey>());
            for (std::uint32_t i = 0; i < items; ++i) {
                keys[threadIdx.x * items + i] = own[i];
            }
            __syncthreads();
            return;
        }
    }
    const EntryKey own = threadIdx.x < count ? keys[threadIdx.x] : endKey;
    std::uint32_t place = 0;
    for (std::uint32_t i = 0; threadIdx.x < count && i < count; ++i) {
        place += keys[i] < own || (keys[i] == own && i < threadIdx.x);
    }
    __syncthreads();
    if (threadIdx.x < count) {
        keys[place] = own;
    }
    __syncthreads();
}

/// The key at `position` of the merge of two sorted arrays, without merging them.
__device__ EntryKey selectFromMerge(const EntryKey* kept, std::uint32_t keptCount, const EntryKey* fresh,
                                    std::uint32_t freshCount, std::uint32_t position)
{
    std::uint32_t low = position > keptCount ? position - keptCount : 0;
    std::uint32_t high = min(position, freshCount);
    while (low < high) {
        const std::uint32_t middle = (low + high) / 2;
        if (fresh[middle] < kept[position - 1 - middle]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const EntryKey nextFresh = low < freshCount ? fresh[low] : endKey;
    const EntryKey nextKept = position - low < keptCount ? kept[position - low] : endKey;
    return nextFresh < nextKept ? nextFresh : nextKept;
}

/// Each block owns one tile of the index and the keys from its first up to the next tile's first. Its output starts
/// where its input does, moved by the station's new readings below that range less its old ones. Every block counts
/// those for itself, so none waits for another.
template <std::uint32_t Capacity>
__global__ void __launch_bounds__(tileThreads)
    applyLoneUpdate(const __grid_constant__ LoneArguments<Capacity> arguments)
{
    __shared__ EntryKey kept[tileSize];
    __shared__ EntryKey fresh[Capacity];
    __shared__ std::uint32_t freshCount;
    __shared__ int shift;
    const LoneUpdate& update = arguments.update;
    const std::uint32_t start = blockIdx.x * tileSize;
    if (threadIdx.x == 0) {
        freshCount = 0;
        shift = 0;
    }

    // Load the tile, less the station's old readings.
    const EntryKey low = start > 0 ? update.keysIn[start] : 0;
    const EntryKey high = start + tileSize < update.held ? update.keysIn[start + tileSize] : endKey;
    EntryKey own[tileItems];
    bool keep[tileItems];
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        const std::uint32_t at = start + placeInTile(item);
        own[item] = at < update.held ? update.keysIn[at] : makeKey(0, update.station);
    }
    int moved = -oldReadingsBefore(update, start, low);
#pragma unroll
    for (std::uint32_t item = 0; item < tileItems; ++item) {
        keep[item] = stationOf(own[item]) != update.station;
    }
    const std::uint32_t keptCount =
        packTile(keep, [&](std::uint32_t item, std::uint32_t position) { kept[position] = own[item]; });

    // Take this block's share of the new readings.
    for (std::uint32_t i = threadIdx.x; i < arguments.count; i += tileThreads) {
        const float reading = arguments.readings[i];
        const EntryKey key = makeKey(reading, update.station);
        if (key < low) {
            ++moved;
        } else if (key < high) {
            fresh[atomicAdd(&freshCount, 1)] = key;
        }
        if (blockIdx.x == 0) {
            update.newSlot[i] = reading;
        }
    }
    addToBlockSum(shift, moved);
    __syncthreads();
    sortShare<Capacity>(fresh, freshCount);

    // Answer first: the host is waiting for this, and not for the merge.
    const std::uint32_t outStart = start + shift;
    if (threadIdx.x < update.rankCount) {
        const std::uint32_t position = update.ranks[threadIdx.x] - outStart;
        if (position < keptCount + freshCount) {
            cuda::atomic_ref<Answer, cuda::thread_scope_system>(update.answers[threadIdx.x])
                .store(selectFromMerge(kept, keptCount, fresh, freshCount, position), cuda::memory_order_relaxed);
        }
    }

    // Merge. A kept key never equals a fresh one, because their stations differ.
    EntryKey* const out = update.keysOut + outStart;
    for (std::uint32_t i = threadIdx.x; i < keptCount; i += tileThreads) {
        out[i + countBelow(fresh, freshCount, kept[i])] = kept[i];
    }
    for (std::uint32_t i = threadIdx.x; i < freshCount; i += tileThreads) {
        out[i + countBelow(kept, keptCount, fresh[i])] = fresh[i];
    }
}

template <std::uint32_t Capacity>
void launch(const LoneUpdate& update, std::span<const float> readings, cudaStream_t stream)
{
    LoneArguments<Capacity> arguments{update, static_cast<std::uint32_t>(readings.size()), {}};
    std::copy(readings.begin(), readings.end(), arguments.readings);
    applyLoneUpdate<Capacity><<<piecesFor(update.held, tileSize), tileThreads, 0, stream>>>(arguments);
    check(cudaGetLastError());
}

} // namespace

void launchLoneUpdate(const LoneUpdate& update, std::span<const float> readings, cudaStream_t stream)
{
    if (readings.size() <= 64) {
        launch<64>(update, readings, stream);
    } else if (readings.size() <= 256) {
        launch<256>(update, readings, stream);
    } else if (readings.size() <= 768) {
        launch<768>(update, readings, stream);
    } else {
        launch<maxLoneReadings>(update, readings, stream);
    }
}

} // namespace tidemark
