#pragma once

#include "engine/core/time.h"
#include "engine/index/sorted_index.h"

#include <memory>

namespace tidemark {

inline constexpr std::size_t maxPredictorOutputs = 32;

/// One compiled version of a predictor on the GPU, with its state. Only the thread that owns the index may use it.
class PredictorKernel {
public:
    /// How many launches may be waiting to be collected.
    static constexpr std::size_t mostRows = 1024;

    virtual ~PredictorKernel() = default;

    virtual const std::vector<std::string>& outputs() const = 0;
    /// Queues one run behind the index's work, without waiting for it.
    virtual void launch(const DeviceView& index, StationId station, Time time) = 0;
    /// Waits, and returns one row of outputs for each launch since the last call. Valid until the next launch.
    virtual Readings collect() = 0;
    /// Resets the kernel's state, and forgets the launches that were not collected.
    virtual void restart() = 0;
};

/// The compute capability of the GPU in use, times ten.
int gpuArchitecture();

/// Throws PredictorError if the code or its outputs are unfit, and GpuError.
std::unique_ptr<PredictorKernel> loadPredictor(const std::string& code);

} // namespace tidemark
