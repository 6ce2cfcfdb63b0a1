#pragma once

#include "engine/index/prelude/pass_shape.h"

// The arguments of a predictor's kernels. Both the host and NVRTC compile this file.

namespace tidemark_prelude {

/// The greatest state that kernels copy: into registers, and into a lone update's report.
inline constexpr unsigned smallStateBytes = 1024;
/// The greatest result of measure() that a pass has room for.
inline constexpr unsigned mostMeasuredBytes = 1024;

/// The threads of a block of tidemarkSumTiles or tidemarkInOrder.
inline constexpr unsigned blockThreads = 256;

/// A report is words of 64 bits: a ticket in the upper half, and in the lower half 32 bits of the outputs and then of
/// a small state. So each word shows by itself that it has arrived. This bit in the first word's ticket says instead
/// that the rank slices lack what the predictor has asked for.
inline constexpr unsigned missedBit = 1U << 31;

/// For a run on the sorted array or on the rank slices. DeviceView describes most members.
struct SortedArguments {
    const unsigned long long* keys;
    const void* ownReadings;
    const unsigned* sliceSizes;
    void* state;
    /// A row of outputs, or a report.
    void* out;
    long long time;
    unsigned count;
    unsigned ownCount;
    unsigned station;
    unsigned slices;
    unsigned sliceCapacity;
    unsigned sliceSizesStride;
    unsigned ticket;
    bool wide;
};

/// The index's PassUpdate.
struct PlannedUpdate {
    unsigned station;
    unsigned unusedCount;
    unsigned offset;
    unsigned unusedOffsets[2];
    unsigned heldAfter;
    unsigned stationCount;
    unsigned unusedLife;
};

/// PredictorCall.
struct PlannedCall {
    unsigned long long update;
    long long time;
};

/// For the runs within one batch pass. DevicePass describes most members.
struct PassArguments {
    const unsigned long long* merged;
    const unsigned* lives;
    const unsigned short* aliveInTile;
    const unsigned* aliveInGroup;
    const PlannedUpdate* updates;
    const void* readings;
    /// Only for a predictor that uses sum(): each merged key's exact value, and a Term for each tile and update.
    double* exactValues;
    void* tileSums;
    /// These three have one entry for each call. The calls and the rows are in the host's memory.
    const PlannedCall* calls;
    void* measured;
    void* rows;
    void* state;
    /// In the host's memory. It is set if the predictor proves unfit for a pass.
    unsigned* gaveUp;
    /// How long a block may run before it gives up.
    long long mostCycles;
    unsigned mergedCount;
    unsigned updateCount;
    unsigned callCount;
    /// The number that the pass's first update has in the batch.
    unsigned firstUpdate;
    bool wide;
};

} // namespace tidemark_prelude
