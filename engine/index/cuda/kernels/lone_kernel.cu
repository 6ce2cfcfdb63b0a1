#include "engine/index/cuda/kernels/lone_kernel.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/lone_tile.cuh"

#include <algorithm>

namespace tidemark {
namespace {

/// A launch copies all of its arguments, at about 0.3 us a kilobyte, so short updates get short argument lists.
template <std::uint32_t Capacity, class Key>
struct LoneArguments {
    LoneArrays<Key> arrays;
    LoneUpdate update;
    NumberOf<Key> readings[Capacity];
};

/// Kernel arguments are in constant memory, which serves a warp one address at a time. Hiding the pointer's origin
/// makes the compiler use ordinary loads, which coalesce.
template <class Number>
__device__ const Number* withOrdinaryLoads(const Number* argument)
{
    asm volatile("" : "+l"(argument));
    return argument;
}

template <std::uint32_t Capacity, class Key>
__global__ void __launch_bounds__(tileThreads)
    applyLoneUpdate(const __grid_constant__ LoneArguments<Capacity, Key> arguments)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion(); // A predictor's kernel may get ready meanwhile.
#endif
    const LoneUpdate& update = arguments.update;
    const NumberOf<Key>* const readings = withOrdinaryLoads(arguments.readings);
    const LoneTile<Key> tile = loadTile(arguments.arrays, update.heldBefore(), blockIdx.y, blockIdx.x);
    applyToTile(tile, arguments.arrays, update, [&](ReadingItems<Key>& own) {
#pragma unroll
        for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
            own[item] = i < update.count ? readings[i] : 0;
        }
    });
}

template <std::uint32_t Capacity, class Key>
void launch(const LoneArrays<Key>& arrays, const LoneUpdate& update, std::span<const NumberOf<Key>> readings,
            cudaStream_t stream)
{
    LoneArguments<Capacity, Key> arguments{arrays, update, {}};
    std::ranges::copy(readings, arguments.readings);
    const dim3 blocks(arrays.tiles(update.heldBefore()), arrays.stretches());
    applyLoneUpdate<Capacity, Key><<<blocks, tileThreads, 0, stream>>>(arguments);
    check(cudaGetLastError());
}

template <class Key>
__global__ void __launch_bounds__(tileThreads)
    cutSlices(const Key* index, std::uint32_t held, const __grid_constant__ SliceCuts cuts, Key* keys,
              Stretch<Key>* slices)
{
    const std::uint32_t begin = cuts.begins[blockIdx.y];
    const std::uint32_t end = cuts.ends[blockIdx.y];
    const std::uint32_t at = blockIdx.x * tileThreads + threadIdx.x;
    if (begin + at < end) {
        keys[blockIdx.y * sliceCapacity + at] = index[begin + at];
    }
    if (at == 0) {
        const Key low = begin > 0 ? index[begin] : 0;
        slices[blockIdx.y] = {low, end < held ? index[end] : endKeyOf<Key>, end - begin, begin,
                              begin - countBelow(index, begin, low)};
    }
}

struct UnusedArguments {
    float readings[maxShortReadings];
};

__global__ void doNothing(const __grid_constant__ UnusedArguments /*arguments*/) {}

} // namespace

void launchEmptyKernel(cudaStream_t stream)
{
    doNothing<<<1, 1, 0, stream>>>({});
    check(cudaGetLastError());
}

template <class Key>
void launchLoneUpdate(const LoneArrays<Key>& arrays, const LoneUpdate& update, std::span<const NumberOf<Key>> readings,
                      cudaStream_t stream)
{
    if (readings.size() <= 64) {
        launch<64>(arrays, update, readings, stream);
    } else if (readings.size() <= 256) {
        launch<256>(arrays, update, readings, stream);
    } else if (readings.size() <= 640) {
        launch<640>(arrays, update, readings, stream);
    } else {
        launch<maxShortReadings>(arrays, update, readings, stream);
    }
}

template <class Key>
void launchCutSlices(const Key* index, std::uint32_t held, const SliceCuts& cuts, const LoneArrays<Key>& slices,
                     cudaStream_t stream)
{
    const dim3 blocks(slices.sliceTiles * tileItems, slices.stretches());
    cutSlices<<<blocks, tileThreads, 0, stream>>>(index, held, cuts, slices.keysIn, slices.slicesIn);
    check(cudaGetLastError());
}

template void launchLoneUpdate(const LoneArrays<EntryKey>&, const LoneUpdate&, std::span<const float>, cudaStream_t);
template void launchLoneUpdate(const LoneArrays<WideKey>&, const LoneUpdate&, std::span<const double>, cudaStream_t);
template void launchCutSlices(const EntryKey*, std::uint32_t, const SliceCuts&, const LoneArrays<EntryKey>&,
                              cudaStream_t);
template void launchCutSlices(const WideKey*, std::uint32_t, const SliceCuts&, const LoneArrays<WideKey>&,
                              cudaStream_t);

} // namespace tidemark
