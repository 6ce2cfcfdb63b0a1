#pragma once

#include "engine/index/cuda/kernels/batch_kernels.h"

namespace tidemark {

/// Exactly one thread must call this for each update.
template <class Key>
__device__ void noteDeaths(const PassArrays<Key>& pass, const PassUpdate& update, std::uint32_t number)
{
    pass.freshDeaths[number] = update.death;
    if (update.firstOfStation) {
        pass.heldDeaths[update.station] = number;
    }
}

} // namespace tidemark
