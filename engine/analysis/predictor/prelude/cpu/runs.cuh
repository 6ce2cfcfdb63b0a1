#pragma once

// The prelude of a predictor on the CPU.

#include "engine/analysis/predictor/prelude/cpu/view.cuh"
// The view comes first.
#include "engine/analysis/predictor/prelude/forms.cuh"

namespace tidemark_prelude {

inline Fleet presentFleet()
{
    return {{}, {link->ownReadings, link->ownCount, link->ownWide}, link->time, link->count, link->station, link->wide};
}

template <class File>
typename File::State& presentState()
{
    return *static_cast<typename File::State*>(link->state);
}

template <class File>
void runScan()
{
    View::all();
    blockDim.x = tidemark::scanThreads;
    gridDim.x = tidemark::scanBlocks;
    for (blockIdx.x = 0; blockIdx.x < tidemark::scanBlocks; ++blockIdx.x) {
        block.run([] { presentState<File>().scan(presentFleet()); });
    }
    blockIdx.x = 0;
    blockDim.x = gridDim.x = 1;
}

template <class File>
void runForEver(Transfer host)
{
    link = static_cast<Link*>(host.data);
    hostContext = host.context;
    while (true) {
        if (link->starts) {
            new (link->state) typename File::State;
            asm volatile("" ::: "memory"); // Members without an initialiser are zeros, which the compiler cannot know.
        }
        if constexpr (Scans<File>) {
            runScan<File>();
        }
        const typename File::Row row = runOnce<File>(presentState<File>(), presentFleet());
        memcpy(link->row, &row, min(sizeof row, sizeof link->row));
        ask(Request::Nothing);
    }
}

template <class File>
constexpr Library libraryOf(const char* outputNames)
{
    return {outputNames, stateBytes<File>, sizeof(typename File::Row), sizeof(typename File::Output),
            Scans<File>, runForEver<File>};
}

} // namespace tidemark_prelude
