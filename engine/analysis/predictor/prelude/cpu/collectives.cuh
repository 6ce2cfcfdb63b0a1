#pragma once

#include "engine/analysis/predictor/prelude/cpu/block.cuh"

// What the threads of a block or a warp do together.

namespace tidemark_prelude {

inline int ownLane()
{
    return static_cast<int>(threadIdx.x % Block::lanes);
}

/// A lane keeps its own value if `from` is not in its section of `width` lanes.
template <class T>
T shuffled(unsigned mask, T value, int from, int width)
{
    static_assert(sizeof value <= sizeof(unsigned long long));
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = block.exchange(mask, bits, (from & -width) == (ownLane() & -width) ? from : ownLane()).value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

} // namespace tidemark_prelude

// clang-format off
inline void __syncthreads() { tidemark_prelude::block.meet(false); }
inline int __syncthreads_count(int vote) { return static_cast<int>(tidemark_prelude::block.meet(vote != 0)); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(vote == 0) == 0; }

inline unsigned __activemask() { return tidemark_prelude::block.liveLanes(); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return tidemark_prelude::block.exchange(mask, vote, 0).ballot; }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0) == 0; }
inline void __syncwarp(unsigned mask = ~0U) { __ballot_sync(mask, 0); }
// clang-format on

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize)
{
    return tidemark_prelude::shuffled(mask, value, (tidemark_prelude::ownLane() & -width) | (lane & (width - 1)),
                                      width);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize)
{
    return tidemark_prelude::shuffled(mask, value, tidemark_prelude::ownLane() - (delta & 31), width);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize)
{
    return tidemark_prelude::shuffled(mask, value, tidemark_prelude::ownLane() + (delta & 31), width);
}

/// Unlike the others, it can read from an earlier section.
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int laneMask, int width = warpSize)
{
    const int from = tidemark_prelude::ownLane() ^ (laneMask & 31);
    return tidemark_prelude::shuffled(mask, value, from, from < tidemark_prelude::ownLane() ? warpSize : width);
}

namespace tidemark {

/// The same order as on the GPU. The first thread to go on does all the work, so that each waits only once.
template <class T, class Combine>
T reduceBlock(T own, Combine combine)
{
    using tidemark_prelude::block;
    static union Room {
        constexpr Room() : unused() {}

        char unused;
        T values[tidemark_prelude::Block::mostThreads + 1];
    } room;
    static unsigned long long reducedAt = 0;
    T& result = room.values[block.mostThreads];

    room.values[threadIdx.x] = own;
    __syncthreads();
    if (reducedAt != block.meetings()) {
        reducedAt = block.meetings();
        for (unsigned half = block.mostThreads / 2; half > 0; half /= 2) {
            for (unsigned i = 0; i < half; ++i) {
                room.values[i] = combine(room.values[i], room.values[i + half]);
            }
        }
        result = room.values[0];
    }
    return result;
}

} // namespace tidemark
