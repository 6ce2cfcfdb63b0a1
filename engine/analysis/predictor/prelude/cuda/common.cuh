#pragma once

// What both of a predictor's programs have on the GPU.

/// A note for the host is a comment in the PTX. Code that is never reached leaves none.
#define TIDEMARK_NOTE(text) asm volatile("// tidemark " text)

#define TIDEMARK_NAME_OUTPUTS(names)                                                                                   \
    __device__ inline void tidemarkNoteOutputs()                                                                       \
    {                                                                                                                  \
        TIDEMARK_NOTE("outputs " names);                                                                               \
    }

namespace tidemark {

/// In scan(): combines one value from each thread of the block, in a fixed order. Every thread gets the result.
template <class T, class Combine>
__device__ T reduceBlock(T own, Combine combine)
{
    constexpr unsigned threads = 256;
    __shared__ T values[threads];
    __syncthreads();
    values[threadIdx.x] = own;
    for (unsigned half = threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
        }
    }
    __syncthreads();
    return values[0];
}

} // namespace tidemark

namespace tidemark_prelude {

/// Ends this thread in the middle of the predictor's code.
[[noreturn]] __device__ inline void leaveKernel()
{
    asm volatile("exit;");
    __builtin_unreachable();
}

} // namespace tidemark_prelude
