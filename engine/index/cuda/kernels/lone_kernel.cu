#include "engine/index/cuda/kernels/lone_kernel.h"

#include "engine/index/cuda/cuda_handles.h"
#include "engine/index/cuda/kernels/lone_tile.cuh"

#include <algorithm>

namespace tidemark {
namespace {

/// A launch copies all of its arguments, at about 0.3 us a kilobyte, so short updates get short argument lists.
template <std::uint32_t Capacity>
struct LoneArguments {
    LoneArrays arrays;
    LoneUpdate update;
    float readings[Capacity];
};

/// Kernel arguments are in constant memory, which serves a warp one address at a time. Hiding the pointer's origin
/// makes the compiler use ordinary loads, which coalesce.
__device__ const float* withOrdinaryLoads(const float* argument)
{
    asm volatile("" : "+l"(argument));
    return argument;
}

template <std::uint32_t Capacity>
__global__ void __launch_bounds__(tileThreads)
    applyLoneUpdate(const __grid_constant__ LoneArguments<Capacity> arguments)
{
    const LoneUpdate& update = arguments.update;
    const float* const readings = withOrdinaryLoads(arguments.readings);
    const LoneTile tile = loadTile(arguments.arrays, update.heldBefore(), blockIdx.y, blockIdx.x);
    applyToTile(tile, arguments.arrays, update, [&](ReadingItems& own) {
#pragma unroll
        for (std::uint32_t item = 0, i = threadIdx.x; item < readingItems; ++item, i += tileThreads) {
            own[item] = i < update.count ? readings[i] : 0;
        }
    });
}

template <std::uint32_t Capacity>
void launch(const LoneArrays& arrays, const LoneUpdate& update, std::span<const float> readings, cudaStream_t stream)
{
    LoneArguments<Capacity> arguments{arrays, update, {}};
    std::ranges::copy(readings, arguments.readings);
    const dim3 blocks(arrays.tiles(update.heldBefore()), arrays.stretches());
    applyLoneUpdate<Capacity><<<blocks, tileThreads, 0, stream>>>(arguments);
    check(cudaGetLastError());
}

__global__ void __launch_bounds__(tileThreads)
    cutSlices(const EntryKey* index, std::uint32_t held, const __grid_constant__ SliceCuts cuts, EntryKey* keys,
              Stretch* slices)
{
    const std::uint32_t begin = cuts.begins[blockIdx.y];
    const std::uint32_t end = cuts.ends[blockIdx.y];
    const std::uint32_t at = blockIdx.x * tileThreads + threadIdx.x;
    if (begin + at < end) {
        keys[blockIdx.y * sliceCapacity + at] = index[begin + at];
    }
    if (at == 0) {
        const EntryKey low = begin > 0 ? index[begin] : 0;
        slices[blockIdx.y] = {low, end < held ? index[end] : endKey, end - begin, begin,
                              begin - countBelow(index, begin, low)};
    }
}

} // namespace

void launchLoneUpdate(const LoneArrays& arrays, const LoneUpdate& update, std::span<const float> readings,
                      cudaStream_t stream)
{
    if (readings.size() <= 64) {
        launch<64>(arrays, update, readings, stream);
    } else if (readings.size() <= 256) {
        launch<256>(arrays, update, readings, stream);
    } else if (readings.size() <= 640) {
        launch<640>(arrays, update, readings, stream);
    } else {
        launch<maxLoneReadings>(arrays, update, readings, stream);
    }
}

void launchCutSlices(const EntryKey* index, std::uint32_t held, const SliceCuts& cuts, const LoneArrays& slices,
                     cudaStream_t stream)
{
    const dim3 blocks(sliceCapacity / tileThreads, slices.stretches());
    cutSlices<<<blocks, tileThreads, 0, stream>>>(index, held, cuts, slices.keysIn, slices.slicesIn);
    check(cudaGetLastError());
}

} // namespace tidemark
