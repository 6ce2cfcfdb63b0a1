#pragma once

#include "engine/index/cuda/kernels/tile.cuh"

#include <cuda/std/limits>

namespace tidemark {

inline constexpr int digitBits = 8;
inline constexpr std::uint32_t digitValues = 1U << digitBits;

/// The readings that may still be the median: those whose value keys have these leading digits.
template <class Key>
struct Candidates {
    ValueKeyOf<Key> digits;
    ValueKeyOf<Key> mask;
    std::uint32_t count;
    /// The median's rank among them.
    std::uint32_t rank;

    /// The block's threads share the calls.
    template <class Visit>
    __device__ void forEach(const NumberOf<Key>* readings, std::uint32_t readingCount, Visit visit) const
    {
        forEachReading<4>(readings, readingCount, [&](NumberOf<Key> reading) {
            const ValueKeyOf<Key> value = valueKeyOf(makeKey(reading, 0));
            if ((value & mask) == digits) {
                visit(value);
            }
        });
    }
};

/// One warp finds the digit at `shift` that holds the rank, and stores the candidates that have it.
template <class Key>
__device__ void chooseDigit(const std::uint32_t* histogram, int shift, const Candidates<Key>& all,
                            Candidates<Key>& chosen)
{
    constexpr std::uint32_t digitsPerLane = digitValues / warpThreads;
    std::uint32_t digit = threadIdx.x * digitsPerLane;
    std::uint32_t inLane = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < digitsPerLane; ++i) {
        inLane += histogram[digit + i];
    }
    const std::uint32_t through = cg::inclusive_scan(thisWarp(), inLane);
    if (through - inLane <= all.rank && all.rank < through) {
        std::uint32_t rank = all.rank - (through - inLane);
        while (rank >= histogram[digit]) {
            rank -= histogram[digit++];
        }
        chosen = {all.digits | ValueKeyOf<Key>{digit} << shift, all.mask | ValueKeyOf<Key>{digitValues - 1} << shift,
                  histogram[digit], rank};
    }
}

/// The block stores the reading of rank count / 2, or NaN if there is none. A radix selection narrows the candidates
/// until they are all equal, or so few that one warp can compare each with each.
template <class Key>
__device__ void storeMedian(const NumberOf<Key>* readings, std::uint32_t count, NumberOf<Key>& median)
{
    __shared__ alignas(16) std::uint32_t histogram[digitValues];
    __shared__ Candidates<Key> chosen;
    __shared__ ValueKeyOf<Key> few[warpThreads];
    __shared__ std::uint32_t gathered;
    if (threadIdx.x == 0) {
        gathered = 0;
    }

    Candidates<Key> left{0, 0, count, count / 2};
    for (int shift = valueShiftOf<Key> - digitBits; shift >= 0 && left.count > warpThreads; shift -= digitBits) {
        for (std::uint32_t i = threadIdx.x; i < digitValues; i += blockDim.x) {
            histogram[i] = 0;
        }
        __syncthreads();
        left.forEach(readings, count,
                     [&](ValueKeyOf<Key> value) { atomicAdd(&histogram[(value >> shift) % digitValues], 1); });
        __syncthreads();
        if (threadIdx.x < warpThreads) {
            chooseDigit(histogram, shift, left, chosen);
        }
        __syncthreads();
        left = chosen;
    }
    if (count == 0 || left.count > warpThreads) {
        if (threadIdx.x == 0) {
            median = count == 0 ? cuda::std::numeric_limits<NumberOf<Key>>::quiet_NaN()
                                : valueOf(keyOf<Key>(left.digits, 0));
        }
        return;
    }

    __syncthreads();
    left.forEach(readings, count, [&](ValueKeyOf<Key> value) { few[atomicAdd(&gathered, 1)] = value; });
    __syncthreads();
    if (threadIdx.x < left.count && placeAmong(few, left.count, threadIdx.x) == left.rank) {
        median = valueOf(keyOf<Key>(few[threadIdx.x], 0));
    }
}

} // namespace tidemark
