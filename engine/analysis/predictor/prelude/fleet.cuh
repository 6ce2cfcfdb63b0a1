#pragma once

#include "engine/analysis/predictor/prelude/keys.cuh"

// What every predictor sees, on any backend. docs/predictors.md describes it.
//
// The backend's own prelude comes first. It defines TIDEMARK_NAME_OUTPUTS, and a View of the index with the functions
// valueAt() and stationAt(), and countBelow(), sum(), sumOf() and greatest() of SortedKeys. Those get only ranks that
// exist.

namespace tidemark_prelude {

/// The readings of one update, in the order they came.
struct Update {
    unsigned count;
    bool wide;

    __device__ Update(const void* readings, unsigned count, bool wide) : count(count), wide(wide), m_readings(readings)
    {
    }

    __device__ float value(unsigned i) const { return at(i).asFloat(); }
    __device__ double exactValue(unsigned i) const { return at(i).exact(); }

    /// Adding 0 turns -0 into 0, as the index does.
    __device__ Value at(unsigned i) const
    {
#ifdef TIDEMARK_NOTE
        TIDEMARK_NOTE("reads update"); // Otherwise the GPU does not get the whole of a sliding window.
#endif
        if (i >= count) {
            return Value::missing();
        }
        return wide ? Value::of(static_cast<const double*>(m_readings)[i] + 0.0)
                    : Value::of(static_cast<const float*>(m_readings)[i] + 0.0F);
    }

private:
    const void* m_readings;
};

} // namespace tidemark_prelude

namespace tidemark {

/// The index just after one update.
struct Fleet {
    using Reading = tidemark_prelude::Reading;
    using Found = tidemark_prelude::Found;

    tidemark_prelude::View view;
    tidemark_prelude::Update update;
    /// The update's time, in nanoseconds since the Unix epoch.
    long long time;
    /// Readings held.
    unsigned count;
    /// The id of the update's station.
    unsigned station;
    /// Whether the index holds float64.
    bool wide;

    /// In order of value and then station. A wide reading is rounded.
    __device__ float value(unsigned rank) const { return at(rank).asFloat(); }
    /// The reading with all its digits, which is the same whether or not the index has widened.
    __device__ double exactValue(unsigned rank) const { return at(rank).exact(); }
    __device__ unsigned stationAt(unsigned rank) const
    {
        return rank < count ? view.stationAt(rank) : tidemark_prelude::none;
    }

    /// How many readings are less.
    __device__ unsigned rankOf(double value) const { return view.countBelow(tidemark_prelude::Limit(value)); }
    /// A float stands for its shortest text, as a reading does.
    __device__ unsigned rankOf(float value) const { return rankOf(tidemark_prelude::widened(value)); }
    template <class Whole>
    __device__ unsigned rankOf(Whole value) const
    {
        return rankOf(static_cast<double>(value));
    }

    /// The exact values from rank `first` up to, not including, `end`, added without rounding.
    __device__ double sum(unsigned first, unsigned end) const
    {
        end = end < count ? end : count;
        return first < end ? view.sum(first, end) : 0;
    }

    // Reductions of a function of each Reading. They pass over NaN. None depends on the order of the work.

    template <class Function>
    __device__ double sumOf(const Function& function) const
    {
        return view.sumOf(function);
    }

    /// Of equal values, the one of lowest rank. If there is none, the value is NaN and the rank is `count`.
    template <class Function>
    __device__ Found greatest(const Function& function) const
    {
        const Found found = view.greatest(function);
        return found.rank < count ? found : Found{tidemark_prelude::Value::missing().narrow, count};
    }

    template <class Function>
    __device__ Found least(const Function& function) const
    {
        const Found found =
            greatest([&](const Reading& reading) { return -tidemark_prelude::comparable(function(reading)); });
        return {-found.value, found.rank};
    }

    /// Cuts a result to the digits that readings have: a float32's, unless the index is wide.
    __device__ double rounded(double result) const
    {
        return wide ? result : tidemark_prelude::widened(static_cast<float>(result));
    }

    __device__ tidemark_prelude::Value at(unsigned rank) const
    {
        return rank < count ? view.valueAt(rank) : tidemark_prelude::Value::missing();
    }
};

/// scan() is run by this many blocks of this many threads, on any backend.
inline constexpr unsigned scanBlocks = 256;
inline constexpr unsigned scanThreads = 256;
inline constexpr unsigned gridSize = scanBlocks * scanThreads;

/// In scan(): this thread's number, from 0 to gridSize - 1.
__device__ inline unsigned gridThread()
{
    return blockIdx.x * scanThreads + threadIdx.x;
}

} // namespace tidemark

using namespace tidemark;

#define TIDEMARK_TYPED_OUTPUTS(type, names, ...)                                                                       \
    TIDEMARK_NAME_OUTPUTS(names)                                                                                       \
    using TidemarkOutput = type;                                                                                       \
    struct Outputs {                                                                                                   \
        type __VA_ARGS__;                                                                                              \
    }
#define TIDEMARK_OUTPUTS(...) TIDEMARK_TYPED_OUTPUTS(float, #__VA_ARGS__, __VA_ARGS__)
#define TIDEMARK_DOUBLE_OUTPUTS(...) TIDEMARK_TYPED_OUTPUTS(double, #__VA_ARGS__, __VA_ARGS__)
