#pragma once

#include "engine/analysis/predictor/prelude/cuda/pass_sums.cuh"

// Reductions over all keys that are alive at one update. All threads of a block call them alike. Each warp walks a
// stretch of the merged array, row by row, and each lane has four keys of a row.

namespace tidemark_prelude {

inline constexpr unsigned rowKeys = 4 * warpThreads;

template <class Number>
struct FourKeys {
    Number values[4];
    unsigned stations[4];
    bool alive[4];

    /// The merged array has room up to the end of its last tile, where no key is alive.
    __device__ FourKeys(const PassAt& at, unsigned first)
    {
        const uint4 lives = at.fourLives(first);
        const unsigned each[] = {lives.x, lives.y, lives.z, lives.w};
        const auto* const pairs = reinterpret_cast<const ulonglong2*>(at.pass.merged);
        for (unsigned i = 0; i < 4; ++i) {
            alive[i] = at.isAlive(each[i]);
            if constexpr (sizeof(Number) == sizeof(double)) {
                const ulonglong2 key = pairs[first + i];
                values[i] = readingOf(key.y);
                stations[i] = stationOf(key.x);
            } else {
                const ulonglong2 keys = pairs[first / 2 + i / 2];
                const unsigned long long key = i % 2 == 0 ? keys.x : keys.y;
                values[i] = readingOf(static_cast<unsigned>(key >> 32));
                stations[i] = stationOf(key);
            }
        }
    }
};

// What a reduction does only once is not inlined, which makes it compile several times faster.

/// The last reading before this place that is alive, or NaN. A float is only cast.
__device__ __noinline__ inline double readingBefore(PassAt at, unsigned place)
{
    const unsigned rank = at.rankAt(place);
    const Value value = rank > 0 ? at.merged().at(at.placeOf(rank - 1)).value : Value::missing();
    return value.isWide ? value.wide : value.narrow;
}

__device__ __noinline__ inline unsigned rankOfFound(PassAt at, unsigned place)
{
    return place == none ? none : at.rankAt(place);
}

/// Calls visit(reading, place) for this warp's keys, in ascending order within each lane.
template <class Number, class Visit>
__device__ void walkAs(const PassAt& at, const Visit& visit)
{
    const unsigned warps = blockDim.x / warpThreads;
    const unsigned rows = (at.pass.mergedCount + rowKeys - 1) / rowKeys;
    const unsigned warp = threadIdx.x / warpThreads;
    const unsigned start = rows * warp / warps * rowKeys;
    const unsigned end = rows * (warp + 1) / warps * rowKeys;

    auto lastOfRows = static_cast<Number>(readingBefore(at, start));
    const unsigned lanesBefore = (1U << lane()) - 1;
#pragma unroll 1
    for (unsigned row = start; row < end; row += rowKeys) {
        const unsigned first = row + 4 * lane();
        const FourKeys<Number> keys(at, first);
        Number last = lastOfRows;
        bool any = false;
        for (unsigned i = 0; i < 4; ++i) {
            last = keys.alive[i] ? keys.values[i] : last;
            any = any || keys.alive[i];
        }
        const unsigned holders = __ballot_sync(allLanes, any);
        const Number ofEarlierLane = __shfl_sync(allLanes, last, 31 - __clz(holders & lanesBefore));
        Number before = (holders & lanesBefore) != 0 ? ofEarlierLane : lastOfRows;
        lastOfRows = __shfl_sync(allLanes, last, 31 - __clz(holders));
        for (unsigned i = 0; i < 4; ++i) {
            if (keys.alive[i]) {
                visit(Reading{Value::of(keys.values[i]), Value::of(before), keys.stations[i]}, first + i);
                before = keys.values[i];
            }
        }
    }
    __syncwarp();
}

template <class Visit>
__device__ void walk(const PassAt& at, const Visit& visit)
{
    if (at.pass.wide) {
        walkAs<double>(at, visit);
    } else {
        walkAs<float>(at, visit);
    }
}

template <class Function>
__device__ double sumOverBlock(const PassAt& at, const Function& function)
{
    __shared__ SharedSum total;
    __syncthreads();
    total.clear(threadIdx.x, blockDim.x);
    __syncthreads();
    Adder<SharedSum> adder(total);
    walk(at, [&](const Reading& reading, unsigned) { adder.add(static_cast<double>(function(reading))); });
    adder.flush();
    __syncthreads();
    return total.rounded();
}

/// Every lane gets the result.
template <class Number>
__device__ Greatest<Number> greatestOfWarp(Greatest<Number> own)
{
    for (unsigned distance = warpThreads / 2; distance > 0; distance /= 2) {
        const Greatest<Number> other{__shfl_xor_sync(allLanes, own.value, distance),
                                     __shfl_xor_sync(allLanes, own.place, distance)};
        own = other.value > own.value || (other.value == own.value && other.place < own.place) ? other : own;
    }
    return own;
}

template <class Function>
__device__ Found greatestOfBlock(const PassAt& at, const Function& function)
{
    using Number = decltype(comparable(function(Reading{})));
    Greatest<Number> best;
    walk(at, [&](const Reading& reading, unsigned place) { best.offer(comparable(function(reading)), place); });
    best = greatestOfWarp(best);

    __shared__ Number values[warpThreads];
    __shared__ unsigned places[warpThreads];
    __syncthreads();
    if (lane() == 0) {
        values[threadIdx.x / warpThreads] = best.value;
        places[threadIdx.x / warpThreads] = best.place;
    }
    __syncthreads();
    const unsigned warp = lane() % (blockDim.x / warpThreads);
    best = greatestOfWarp(Greatest<Number>{values[warp], places[warp]});
    return {best.value, rankOfFound(at, best.place)};
}

} // namespace tidemark_prelude
