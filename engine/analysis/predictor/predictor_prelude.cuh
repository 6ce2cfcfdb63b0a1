// What every predictor sees before its own first line. docs/predictors.md describes it.

namespace tidemark {

/// scan() is run by this many blocks of this many threads, on any card.
inline constexpr unsigned scanBlocks = 256;
inline constexpr unsigned scanThreads = 256;

/// The index just after one update. Its layout is that of FleetArgument on the host.
struct Fleet {
    /// A narrow key is one word. A wide one is two: the station, and then the value.
    const unsigned long long* keys;
    /// The update's time, in nanoseconds since the Unix epoch.
    long long time;
    /// Readings held.
    unsigned count;
    /// The id of the update's station.
    unsigned station;
    /// Whether the index holds float64.
    bool wide;

    /// For rank < count, in order of value and then station. A wide reading is rounded.
    __device__ float value(unsigned rank) const
    {
        return wide ? tidemark_digits::narrowed(wideValue(rank)) : narrowValue(rank);
    }
    /// The reading with all its digits, which is the same whether or not the index has widened.
    __device__ double exactValue(unsigned rank) const
    {
        return wide ? wideValue(rank) : tidemark_digits::widened(narrowValue(rank));
    }
    __device__ unsigned stationAt(unsigned rank) const
    {
        return static_cast<unsigned>(keys[wide ? 2ULL * rank : rank]) >> 12;
    }
    /// Cuts a result to the digits that readings have: a float32's, unless the index is wide.
    __device__ double rounded(double result) const
    {
        return wide ? result : tidemark_digits::widened(static_cast<float>(result));
    }

    __device__ float narrowValue(unsigned rank) const
    {
        const auto ordered = static_cast<unsigned>(keys[rank] >> 32);
        return __uint_as_float(ordered >= 0x80000000U ? ordered ^ 0x80000000U : ~ordered);
    }
    __device__ double wideValue(unsigned rank) const
    {
        const unsigned long long ordered = keys[2ULL * rank + 1];
        return __longlong_as_double(ordered >= 1ULL << 63 ? ordered ^ 1ULL << 63 : ~ordered);
    }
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

#define TIDEMARK_TYPED_OUTPUTS(type, names, ...)                                                                       \
    extern "C" __device__ const char tidemarkOutputNames[] = names;                                                    \
    using TidemarkOutput = type;                                                                                       \
    struct Outputs {                                                                                                   \
        type __VA_ARGS__;                                                                                              \
    }
#define TIDEMARK_OUTPUTS(...) TIDEMARK_TYPED_OUTPUTS(float, #__VA_ARGS__, __VA_ARGS__)
#define TIDEMARK_DOUBLE_OUTPUTS(...) TIDEMARK_TYPED_OUTPUTS(double, #__VA_ARGS__, __VA_ARGS__)
