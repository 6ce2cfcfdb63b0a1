#pragma once

#include "engine/index/prelude/warp_sums.cuh"

// A place is a position in a pass's merged array, and a rank counts only the keys that are alive at one update.
// docs/index.md describes the pass.

namespace tidemark_prelude {

/// A life has the birth in its upper half, and the death in its lower.
__device__ inline unsigned makeLife(unsigned birth, unsigned death)
{
    return birth << 16 | death;
}

/// A pass as of one update. `Pass` has the lives and the counts of PassArrays.
template <class Pass>
struct AliveKeys {
    const Pass& pass;
    unsigned update;

    __device__ unsigned tiles() const { return (pass.mergedCount + tileSize - 1) / tileSize; }

    __device__ bool isAlive(unsigned life) const { return life < (update + 1) << 16 && life << 16 > update << 16; }

    __device__ uint4 fourLives(unsigned first) const { return reinterpret_cast<const uint4*>(pass.lives)[first / 4]; }

    /// One bit for each of the four places from `first` on, which is a multiple of four.
    __device__ unsigned aliveOfFour(unsigned first) const
    {
        const uint4 lives = fourLives(first);
        return isAlive(lives.x) | isAlive(lives.y) << 1 | isAlive(lives.z) << 2 | isAlive(lives.w) << 3;
    }

    __device__ unsigned long long cellOf(unsigned row) const { return 1ULL * row * pass.updateCount + update; }

    /// A whole warp narrows the rank from group to tile to key. If fewer keys are alive it calls `giveUp`, which must
    /// end the thread.
    template <class GiveUp>
    __device__ unsigned placeOfRank(unsigned rank, GiveUp giveUp) const
    {
        const auto inGroup = [&](unsigned i) { return pass.aliveInGroup[cellOf(i)]; };
        const unsigned firstTile =
            groupTiles * findPiece((tiles() + groupTiles - 1) / groupTiles, rank, inGroup, giveUp);
        const auto inTile = [&](unsigned i) { return pass.aliveInTile[cellOf(firstTile + i)]; };
        const unsigned tile = firstTile + findPiece(min(groupTiles, tiles() - firstTile), rank, inTile, giveUp);
        const auto inFour = [&](unsigned i) { return __popc(aliveOfFour(tile * tileSize + 4 * i)); };
        const unsigned first = tile * tileSize + 4 * findPiece(tileSize / 4, rank, inFour, giveUp);
        unsigned alive = aliveOfFour(first);
        for (; rank > 0; --rank) {
            alive &= alive - 1;
        }
        return first + __ffs(alive) - 1;
    }

private:
    /// Finds which of the pieces holds the rank, and reduces that to a rank within the piece.
    template <class CountIn, class GiveUp>
    __device__ static unsigned findPiece(unsigned pieces, unsigned& rank, const CountIn& countIn, GiveUp giveUp)
    {
        for (unsigned first = 0; first < pieces; first += warpThreads) {
            const unsigned count = first + lane() < pieces ? countIn(first + lane()) : 0;
            const unsigned inRow = sumOverWarp(count);
            if (rank < inRow) {
                const unsigned through = sumThroughLane(count);
                const int holder = __ffs(__ballot_sync(allLanes, rank < through)) - 1;
                rank -= __shfl_sync(allLanes, through - count, holder);
                return first + holder;
            }
            rank -= inRow;
        }
        giveUp();
        __builtin_unreachable();
    }
};

} // namespace tidemark_prelude
