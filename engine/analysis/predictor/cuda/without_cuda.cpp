#include "engine/analysis/predictor/predictor_compiler.h"

namespace tidemark {

std::string whyPredictorsCannotCompile()
{
    return "this Tidemark was built without CUDA";
}

std::unique_ptr<CompiledPredictor> compileForGpu(const std::string& path, const std::string& /*source*/,
                                                 int /*architecture*/)
{
    throw PredictorError(path + ": " + whyPredictorsCannotCompile());
}

int gpuArchitecture()
{
    throw PredictorError(whyPredictorsCannotCompile());
}

} // namespace tidemark
