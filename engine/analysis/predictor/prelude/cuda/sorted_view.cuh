#pragma once

#include "engine/analysis/predictor/prelude/cuda/arguments.h"
#include "engine/analysis/predictor/prelude/cuda/common.cuh"
#include "engine/analysis/predictor/prelude/keys.cuh"

namespace tidemark_prelude {

__device__ inline void storeOnHost(void* report, unsigned word, unsigned ticket, unsigned payload)
{
    static_cast<volatile unsigned long long*>(report)[word] = static_cast<unsigned long long>(ticket) << 32 | payload;
}

/// The index as one thread reads it: the sorted array, or the rank slices of a large index. If the slices lack what is
/// asked for, the run ends, and the host repeats it on the sorted array.
struct View {
    SortedArguments arguments;

    __device__ Entry at(unsigned rank) const
    {
        for (unsigned slice = 0; slice < arguments.slices; ++slice) {
            const unsigned* const sizeAndStart = arguments.sliceSizes + slice * arguments.sliceSizesStride;
            if (const unsigned place = rank - sizeAndStart[1]; place < sizeAndStart[0]) {
                return keys().at(slice * arguments.sliceCapacity + place);
            }
        }
        return all().at(rank);
    }

    __device__ Value valueAt(unsigned rank) const { return at(rank).value; }
    __device__ unsigned stationAt(unsigned rank) const { return at(rank).station; }

    __device__ unsigned countBelow(Limit limit) const { return all().countBelow(limit); }

    __device__ double sum(unsigned first, unsigned end) const
    {
        TIDEMARK_NOTE("sums");
        return all().sum(first, end);
    }

    template <class Function>
    __device__ double sumOf(const Function& function) const
    {
        TIDEMARK_NOTE("walks");
        return all().sumOf(function);
    }

    template <class Function>
    __device__ Found greatest(const Function& function) const
    {
        TIDEMARK_NOTE("walks");
        return all().greatest(function);
    }

    __device__ SortedKeys keys() const { return {arguments.keys, arguments.count, arguments.wide}; }

    __device__ SortedKeys all() const
    {
        if (arguments.slices > 0) {
            storeOnHost(arguments.out, 0, arguments.ticket | missedBit, 0);
            leaveKernel();
        }
        return keys();
    }
};

} // namespace tidemark_prelude
