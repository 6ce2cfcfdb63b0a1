// What every predictor sees before its own first line. docs/predictors.md describes it.

namespace tidemark {

/// scan() is run by this many blocks of this many threads, on any card.
inline constexpr unsigned scanBlocks = 256;
inline constexpr unsigned scanThreads = 256;

/// The index just after one update. Its layout is that of FleetArgument on the host.
struct Fleet {
    const unsigned long long* keys;
    /// The update's time, in nanoseconds since the Unix epoch.
    long long time;
    /// Readings held.
    unsigned count;
    /// The id of the update's station.
    unsigned station;

    /// For rank < count, in order of value and then station.
    __device__ float value(unsigned rank) const
    {
        const auto ordered = static_cast<unsigned>(keys[rank] >> 32);
        return __uint_as_float(ordered >= 0x80000000U ? ordered ^ 0x80000000U : ~ordered);
    }
    __device__ unsigned stationAt(unsigned rank) const { return static_cast<unsigned>(keys[rank]) >> 12; }
};

/// In scan(): this thread's number, from 0 to gridSize - 1.
__device__ inline unsigned gridThread()
{
    return blockIdx.x * scanThreads + threadIdx.x;
}
inline constexpr unsigned gridSize = scanBlocks * scanThreads;

/// In scan(): combines one value from each thread of the block, in a fixed order. Every thread gets the result.
template <class T, class Combine>
__device__ T reduceBlock(T own, Combine combine)
{
    __shared__ T values[scanThreads];
    __syncthreads();
    values[threadIdx.x] = own;
    for (unsigned half = scanThreads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
        }
    }
    __syncthreads();
    return values[0];
}

} // namespace tidemark

using namespace tidemark;

#define TIDEMARK_OUTPUTS(...)                                                                                          \
    extern "C" __device__ const char tidemarkOutputNames[] = #__VA_ARGS__;                                             \
    struct Outputs {                                                                                                   \
        float __VA_ARGS__;                                                                                             \
    }
