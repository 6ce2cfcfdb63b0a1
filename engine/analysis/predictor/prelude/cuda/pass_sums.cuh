#pragma once

#include "engine/analysis/predictor/prelude/cuda/pass_ranks.cuh"

// Exact sums over ranks, from a table of each tile's sum at each update.
//
// A tile is sorted, so its readings are mostly of one sign and of about one size. Each is then a whole number of 63
// bits, in units of the last place of the least. The few other tiles are uneven: they are added key by key.

namespace tidemark_prelude {

/// In place of a Term's `high`.
inline constexpr unsigned unevenTile = ~0U;

/// An ExactSum in shared memory, which many threads add to at once.
struct SharedSum {
    ExactSum sum;

    __device__ void clear(unsigned thread, unsigned threads)
    {
        for (unsigned at = thread; at < ExactSum::places; at += threads) {
            sum.place[at] = 0;
        }
    }

    __device__ __noinline__ double rounded() const { return sum.rounded(); }

    __device__ void add(unsigned at, long long amount)
    {
        atomicAdd(reinterpret_cast<unsigned long long*>(&sum.place[at]), static_cast<unsigned long long>(amount));
    }
};

/// One block fills in the table for one tile, by a running sum of births minus deaths.
class TileSums {
public:
    __device__ explicit TileSums(const PassArguments& pass) : m_pass(pass), m_start(blockIdx.x * tileSize) {}

    __device__ void fill() const
    {
        __shared__ Changes changes;
        for (unsigned i = threadIdx.x; i < limbs * mostUpdates; i += blockThreads) {
            changes[i / mostUpdates][i % mostUpdates] = 0;
        }
        const SortedKeys merged{m_pass.merged, m_pass.mergedCount, m_pass.wide};
        const unsigned end = min(m_start + tileSize, merged.count);
        const Term first = termOf(merged.at(m_start).value.exact());
        const Term last = termOf(merged.at(end - 1).value.exact());
        const unsigned short position = first.position < last.position ? first.position : last.position;
        const bool even = first.negative == last.negative && max(first.position, last.position) - position <= 10;
        __syncthreads();

        unsigned bornBefore[limbs] = {};
        for (unsigned place = m_start + threadIdx.x; place < end; place += blockThreads) {
            const double value = merged.at(place).value.exact();
            m_pass.exactValues[place] = value;
            if (const Term term = termOf(value); even) {
                noteLife(m_pass.lives[place], term.low << (term.position - position), changes, bornBefore);
            }
        }
        for (unsigned limb = 0; limb < limbs; ++limb) {
            if (const unsigned ofWarp = sumOverWarp(bornBefore[limb]); lane() == 0) {
                atomicAdd(&changes[limb][0], ofWarp);
            }
        }
        __syncthreads();
        writeRunningSums(changes, {0, even ? 0 : unevenTile, position, first.negative});
    }

private:
    /// Shared memory adds quickly only in 32 bits. The sum of a tile's limbs of 21 bits fits in those.
    static constexpr unsigned limbs = 3;
    static constexpr unsigned limbBits = 21;
    static constexpr unsigned mostUpdates = 2048;
    using Changes = unsigned[limbs][mostUpdates];

    __device__ void noteLife(unsigned life, unsigned long long units, Changes& changes,
                             unsigned (&bornBefore)[limbs]) const
    {
        const unsigned birth = life >> 16;
        const unsigned death = life & 0xffff;
        for (unsigned limb = 0; limb < limbs; ++limb) {
            const auto amount = static_cast<unsigned>(units >> limb * limbBits) & ((1U << limbBits) - 1);
            if (birth == 0) {
                bornBefore[limb] += amount;
            } else {
                atomicAdd(&changes[limb][birth], amount);
            }
            if (death < m_pass.updateCount) {
                atomicSub(&changes[limb][death], amount);
            }
        }
    }

    /// Each warp has a stretch of the updates.
    __device__ void writeRunningSums(const Changes& changes, Term zero) const
    {
        constexpr unsigned warps = blockThreads / warpThreads;
        constexpr unsigned stretch = mostUpdates / warps;
        __shared__ unsigned ofWarps[limbs][warps];
        const unsigned warp = threadIdx.x / warpThreads;
        for (unsigned limb = 0; limb < limbs; ++limb) {
            unsigned own = 0;
            for (unsigned i = lane(); i < stretch; i += warpThreads) {
                own += changes[limb][warp * stretch + i];
            }
            if (own = sumOverWarp(own); lane() == 0) {
                ofWarps[limb][warp] = own;
            }
        }
        __syncthreads();

        unsigned carried[limbs];
        for (unsigned limb = 0; limb < limbs; ++limb) {
            carried[limb] = sumOverWarp(lane() < warp ? ofWarps[limb][lane()] : 0);
        }
        Term* const row = static_cast<Term*>(m_pass.tileSums) + 1ULL * blockIdx.x * m_pass.updateCount;
        for (unsigned first = warp * stretch; first < min((warp + 1) * stretch, m_pass.updateCount);
             first += warpThreads) {
            unsigned long long sums[limbs];
            for (unsigned limb = 0; limb < limbs; ++limb) {
                const unsigned sum = carried[limb] + sumThroughLane(changes[limb][first + lane()]);
                carried[limb] = __shfl_sync(allLanes, sum, warpThreads - 1);
                sums[limb] = sum;
            }
            const unsigned long long lower = sums[0] + (sums[1] << limbBits);
            Term term = zero;
            term.low = lower + (sums[2] << 2 * limbBits);
            term.high += static_cast<unsigned>(sums[2] >> (64 - 2 * limbBits)) + (term.low < lower ? 1 : 0);
            if (first + lane() < m_pass.updateCount) {
                row[first + lane()] = term;
            }
        }
    }

    const PassArguments& m_pass;
    unsigned m_start;
};

__device__ inline void fillTileSums(const PassArguments& pass)
{
    TileSums(pass).fill();
}

/// The warp adds the keys from `first` up to `end` that are alive.
__device__ inline void addKeys(const PassAt& at, unsigned first, unsigned end, Adder<SharedSum>& adder)
{
    constexpr unsigned atOnce = 4; // So that the loads overlap.
    for (unsigned row = first + lane(); row < end; row += atOnce * warpThreads) {
        double values[atOnce];
        for (unsigned i = 0; i < atOnce; ++i) {
            const unsigned place = min(row + i * warpThreads, end - 1);
            const double value = at.pass.exactValues[place];
            values[i] = at.isAlive(at.pass.lives[place]) && row + i * warpThreads < end ? value : 0;
        }
        for (const double value : values) {
            adder.add(value);
        }
    }
    __syncwarp();
}

/// The sum of the keys from place `first` up to `end` that are alive. Each warp of the block works it out for itself.
__device__ __noinline__ inline double sumOfPlaces(PassAt at, unsigned first, unsigned end)
{
    __shared__ SharedSum totals[TIDEMARK_MOST_THREADS / warpThreads];
    SharedSum& total = totals[threadIdx.x / warpThreads];
    __syncwarp();
    total.clear(lane(), warpThreads);
    __syncwarp();

    Adder<SharedSum> adder(total);
    const unsigned firstWhole = (first + tileSize - 1) / tileSize;
    const unsigned endOfWhole = max(end / tileSize, firstWhole);
    addKeys(at, first, min(end, firstWhole * tileSize), adder);
    for (unsigned row = firstWhole; row < endOfWhole; row += warpThreads) {
        const bool exists = row + lane() < endOfWhole;
        const Term term = exists ? static_cast<const Term*>(at.pass.tileSums)[at.cellOf(row + lane())] : Term{};
        if (exists && term.high != unevenTile) {
            adder.add(term);
        }
        for (unsigned uneven = __ballot_sync(allLanes, term.high == unevenTile); uneven != 0; uneven &= uneven - 1) {
            const unsigned start = (row + __ffs(uneven) - 1) * tileSize;
            addKeys(at, start, start + tileSize, adder);
        }
    }
    addKeys(at, endOfWhole * tileSize, end, adder);
    adder.flush();
    __syncwarp();
    return total.rounded();
}

} // namespace tidemark_prelude
