#pragma once

#include "engine/core/time.h"
#include "engine/index/sorted_index.h"

#include <string>

namespace tidemark {

/// One run of a predictor, after this update of a batch.
struct PredictorCall {
    std::size_t update = 0;
    Time time;
};

/// The predictor has proved unfit for the way it was run, and will take a slower one from now on. Its state is as
/// before the batch, but the index must be built anew before the batch is applied again.
class PredictorNeedsAnotherTry : public std::exception {};

/// One version of a predictor, loaded on a backend, with its state. Only the thread that owns the index may use it.
class PredictorKernel {
public:
    virtual ~PredictorKernel() = default;

    /// As SortedIndex::apply. The calls are in ascending order. Returns a row of outputs for each, which is valid until
    /// the next batch.
    virtual Readings apply(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls,
                           Results& results) = 0;

    /// How it is run, in a sentence or two for the user, with what would make it faster.
    virtual std::string_view way() const { return {}; }

    /// The bytes of the predictor's members after the last batch that was applied in full. They are the same on any
    /// backend, and can be had after a GPU fault. There are none before the first run.
    virtual std::string_view state() const = 0;
    /// How many it has after that.
    virtual std::size_t stateBytes() const = 0;
    /// Takes what state() of this version has given. Without bytes, the state starts over. It does not use the GPU.
    virtual void setState(std::string_view state) = 0;
    /// Whether state() seems to hold an address, which no other kernel could use.
    virtual bool stateHasPointers() const = 0;

    /// Why a run has been broken off, if one has. The batch was still applied, with NaN for that run and all later
    /// ones. The GPU throws GpuError instead.
    virtual std::string_view failure() const { return {}; }
};

} // namespace tidemark
