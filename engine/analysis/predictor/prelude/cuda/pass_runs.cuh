#pragma once

// The prelude of a predictor's second program on the GPU, which runs for all updates of a batch pass. Only a predictor
// that touches nothing but its members and its outputs has one.

#include "engine/analysis/predictor/prelude/cuda/pass_view.cuh"
// The view comes first.
#include "engine/analysis/predictor/prelude/forms.cuh"

namespace tidemark_prelude {

__device__ inline Fleet fleetAt(const PassArguments& pass, unsigned call, long long deadline)
{
    // Reading a call crosses the bus, so it is avoided where possible.
    const unsigned number =
        pass.callCount == pass.updateCount ? call : static_cast<unsigned>(pass.calls[call].update) - pass.firstUpdate;
    const PlannedUpdate& update = pass.updates[number];
    const char* const readings = static_cast<const char*>(pass.readings) + update.offset * (pass.wide ? 8ULL : 4ULL);
    return {{&pass, number, deadline},
            {readings, update.stationCount, pass.wide},
            pass.calls[call].time,
            update.heldAfter,
            update.station,
            pass.wide};
}

/// What has no state runs in one block for each call. A predict() that has members and takes the fleet runs in a single
/// block, call after call, and each thread has a copy of the members.
template <class File>
__device__ void runInPass(const PassArguments& pass)
{
    using State = typename File::State;
    const long long deadline = clock64() + pass.mostCycles;
    auto* const rows = static_cast<typename File::Row*>(pass.rows);
    if constexpr (Measures<File>) {
        auto measured = File::measured(fleetAt(pass, blockIdx.x, deadline));
        if (threadIdx.x == 0) {
            new (static_cast<MeasuredBy<File>*>(pass.measured) + blockIdx.x) auto(measured);
        }
    } else if constexpr (stateBytes<File> == 0) {
        State& state = *static_cast<State*>(pass.state);
        if (const auto row = runOnce<File>(state, fleetAt(pass, blockIdx.x, deadline)); threadIdx.x == 0) {
            rows[blockIdx.x] = row;
        }
    } else {
        State state = *static_cast<const State*>(pass.state);
        __syncthreads();
        for (unsigned call = 0; call < pass.callCount; ++call) {
            const Fleet fleet = fleetAt(pass, call, deadline);
            fleet.view.shared(0);
            if (const auto row = runOnce<File>(state, fleet); threadIdx.x == 0) {
                rows[call] = row;
            }
            __syncwarp();
        }
        if (threadIdx.x == 0) {
            new (pass.state) State(state);
        }
    }
}

/// One thread takes the state through the results of measure(). The others move its input and its output, in shared
/// memory, so that it never waits for the device's memory or the bus.
template <class File>
__device__ void takeThrough(typename File::State& state, const PassArguments& pass)
{
    using Measured = MeasuredBy<File>;
    using Row = typename File::Row;
    constexpr unsigned atOnce = 32'768 / (sizeof(Measured) + sizeof(Row));
    __shared__ __align__(alignof(Measured)) char room[atOnce * sizeof(Measured)]; // It may have a constructor.
    auto* const measured = reinterpret_cast<Measured*>(room);
    __shared__ Row rows[atOnce];
    const long long deadline = clock64() + pass.mostCycles;
    for (unsigned first = 0; first < pass.callCount; first += atOnce) {
        const unsigned count = min(atOnce, pass.callCount - first);
        for (unsigned i = threadIdx.x; i < count; i += blockThreads) {
            new (measured + i) Measured(static_cast<const Measured*>(pass.measured)[first + i]);
        }
        __syncthreads();
        constexpr unsigned betweenLooksAtTheClock = 16;
        for (unsigned start = 0; threadIdx.x == 0 && start < count; start += betweenLooksAtTheClock) {
            if (clock64() > deadline) {
                View{&pass}.giveUp();
            }
#pragma unroll 4
            for (unsigned i = start; i < min(start + betweenLooksAtTheClock, count); ++i) {
                rows[i] = predictFrom<File>(state, measured[i]);
            }
        }
        __syncthreads();
        for (unsigned i = threadIdx.x; i < count; i += blockThreads) {
            static_cast<Row*>(pass.rows)[first + i] = rows[i];
        }
    }
}

template <class File>
__device__ void runInOrder(const PassArguments& pass)
{
    using State = typename File::State;
    if constexpr (Measures<File> && stateBytes<File> <= smallStateBytes) {
        State state = *static_cast<const State*>(pass.state);
        takeThrough<File>(state, pass);
        if (threadIdx.x == 0) {
            new (pass.state) State(state);
        }
    } else if constexpr (Measures<File>) {
        takeThrough<File>(*static_cast<State*>(pass.state), pass);
    }
}

} // namespace tidemark_prelude
