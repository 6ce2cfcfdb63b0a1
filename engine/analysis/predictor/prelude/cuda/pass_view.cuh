#pragma once

#include "engine/analysis/predictor/prelude/cuda/pass_walks.cuh"

namespace tidemark_prelude {

/// The index as of one update of a batch pass. All threads of a block run the predictor's code alike, so that they can
/// share the work of each look-up.
struct View {
    const PassArguments* pass;
    unsigned update;
    /// By clock64().
    long long deadline;

    __device__ Entry at(unsigned rank) const
    {
        const PassAt now = shared(rank);
        return now.merged().at(now.placeOf(rank));
    }

    __device__ Value valueAt(unsigned rank) const { return at(rank).value; }
    __device__ unsigned stationAt(unsigned rank) const { return at(rank).station; }

    __device__ unsigned countBelow(Limit limit) const
    {
        const PassAt now = shared(limit.bits());
        return now.rankAt(now.placeOf(limit));
    }

    __device__ double sum(unsigned first, unsigned end) const
    {
        const PassAt now = shared(1ULL * first << 32 | end);
        return sumOfPlaces(now, now.placeOf(first), now.placeOf(end - 1) + 1);
    }

    template <class Function>
    __device__ double sumOf(const Function& function) const
    {
        return sumOverBlock(shared(0), function);
    }

    template <class Function>
    __device__ Found greatest(const Function& function) const
    {
        return greatestOfBlock(shared(0), function);
    }

    /// Gives up unless the whole warp asks this question, which it does not inside the function of a reduction. It also
    /// gives up on a predictor that looks up so much that the pass would seem to hang.
    __device__ PassAt shared(unsigned long long question) const
    {
        int alike = 0;
        if (__match_all_sync(__activemask(), question, &alike) != allLanes || clock64() > deadline) {
            giveUp();
        }
        return {{*pass, update}};
    }

    __device__ void giveUp() const
    {
        *pass->gaveUp = 1;
        leaveKernel();
    }
};

} // namespace tidemark_prelude
