#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/analysis/predictor/predictor_kernel.h"

namespace tidemark {

std::string whyPredictorsCannotCompile()
{
    return "this Tidemark was built without CUDA, which predictors need";
}

std::string compilePredictor(const std::string& path, const std::string& /*source*/, int /*architecture*/)
{
    throw PredictorError(path + ": " + whyPredictorsCannotCompile());
}

int gpuArchitecture()
{
    throw PredictorError(whyPredictorsCannotCompile());
}

std::unique_ptr<PredictorKernel> loadPredictor(const std::string& /*code*/)
{
    throw PredictorError(whyPredictorsCannotCompile());
}

} // namespace tidemark
