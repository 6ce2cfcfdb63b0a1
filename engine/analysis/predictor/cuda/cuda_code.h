#pragma once

#include "engine/analysis/predictor/cuda/predictor_traits.h"
#include "engine/analysis/predictor/predictor_compiler.h"

namespace tidemark {

/// A predictor's programs for one kind of GPU.
class CudaCode final : public CompiledPredictor {
public:
    /// A block of a predictor that walks over all readings has up to this many threads. Any other has one warp.
    static constexpr unsigned mostWalkers = 1024;

    CudaCode(const std::string& path, PredictorTraits found)
        : CompiledPredictor(path, found.outputNames, found.outputCount()), traits(std::move(found))
    {
    }

    std::unique_ptr<PredictorKernel> load() const override;

    PredictorTraits traits;
    /// The compute capability, times ten.
    int architecture = 0;
    /// The kernels of sorted_kernels.cuh, and those of pass_kernels.cuh if it suits a pass.
    std::string sortedProgram;
    std::string passProgram;
};

} // namespace tidemark
