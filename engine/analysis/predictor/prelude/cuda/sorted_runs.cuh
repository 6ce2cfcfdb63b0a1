#pragma once

// The prelude of the program that every predictor has on the GPU. It runs after one update at a time.

#include "engine/analysis/predictor/prelude/cuda/sorted_view.cuh"
// The view comes first.
#include "engine/analysis/predictor/prelude/forms.cuh"

namespace tidemark_prelude {

__device__ inline Fleet fleetOf(const SortedArguments& arguments)
{
    return {{arguments},       {arguments.ownReadings, arguments.ownCount, arguments.wide},
            arguments.time,    arguments.count,
            arguments.station, arguments.wide};
}

/// Lets the compiler drop the code for slices.
__device__ inline Fleet wholeFleetOf(SortedArguments arguments)
{
    arguments.slices = 0;
    return fleetOf(arguments);
}

template <class File>
__device__ typename File::State& stateOf(const SortedArguments& arguments)
{
    return *static_cast<typename File::State*>(arguments.state);
}

template <class File>
__device__ void startState(const SortedArguments& arguments)
{
    new (arguments.state) typename File::State;
}

template <class File>
__device__ void runScan(const SortedArguments& arguments)
{
    if constexpr (Scans<File>) {
        stateOf<File>(arguments).scan(wholeFleetOf(arguments));
    }
}

template <class File>
__device__ void runPredict(const SortedArguments& arguments)
{
    *static_cast<typename File::Row*>(arguments.out) = runOnce<File>(stateOf<File>(arguments), wholeFleetOf(arguments));
}

/// Only then can it run behind a lone update or within a pass.
template <class File>
__device__ constexpr bool mayBeCopied()
{
    if constexpr (Measures<File>) {
        if constexpr (!__is_trivially_constructible(MeasuredBy<File>, const MeasuredBy<File>&)) {
            return false;
        }
    }
    return !Scans<File> && __is_trivially_constructible(typename File::State, const typename File::State&);
}

/// Returns the number of the next word.
template <class T>
__device__ unsigned report(const SortedArguments& arguments, unsigned first, const T value)
{
    constexpr unsigned count = (sizeof value + 3) / 4;
    unsigned words[count] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned i = 0; i < count; ++i) {
        storeOnHost(arguments.out, first + i, arguments.ticket, words[i]);
    }
    return first + count;
}

/// From Hopper on it is launched while the update's own kernel still runs, which hides most of the launch.
template <class File>
__device__ void followLoneUpdate(const SortedArguments& arguments)
{
    if constexpr (mayBeCopied<File>()) {
#if __CUDA_ARCH__ >= 900
        asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
        const typename File::Row row = runOnce<File>(stateOf<File>(arguments), fleetOf(arguments));
        const unsigned next = report(arguments, 0, row);
        if constexpr (stateBytes<File> > 0 && stateBytes<File> <= smallStateBytes) {
            report(arguments, next, stateOf<File>(arguments));
        }
    }
}

template <class File>
__device__ constexpr unsigned long long measuredBytes()
{
    if constexpr (Measures<File>) {
        return sizeof(MeasuredBy<File>);
    } else {
        return 0;
    }
}

/// This is never run. The host reads its PTX to learn what the predictor does. The members and the outputs seem to lie
/// in shared memory, so that a store to any other variable stands out.
template <class File>
__device__ void inspectFile(const SortedArguments& arguments)
{
    using Row = typename File::Row;
    asm volatile("// tidemark sizes %0 %1 %2 %3" ::"n"(stateBytes<File>), "n"(measuredBytes<File>()), "n"(sizeof(Row)),
                 "n"(sizeof(typename File::Output)));
    if constexpr (Scans<File>) {
        TIDEMARK_NOTE("scans");
    }
    if constexpr (mayBeCopied<File>()) {
        TIDEMARK_NOTE("may be copied");
        extern __shared__ __align__(16) char tidemarkPretended[];
        auto* const state = reinterpret_cast<typename File::State*>(tidemarkPretended + 4096);
        *reinterpret_cast<Row*>(tidemarkPretended) = runOnce<File>(*state, wholeFleetOf(arguments));
    }
}

} // namespace tidemark_prelude
