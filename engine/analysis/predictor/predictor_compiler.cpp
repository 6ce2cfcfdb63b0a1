#include "engine/analysis/predictor/predictor_compiler.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/core/input_error.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace tidemark {

CompiledPredictor::CompiledPredictor(const std::string& path, std::string_view names, std::size_t count)
    : m_outputs(splitList(names))
{
    // If the list does not split into `count` names, it is not one of plain names.
    const std::string cause = whyUnfitAsOutputs(m_outputs.size() == count ? m_outputs : std::vector<std::string>(1));
    if (!cause.empty()) {
        throw PredictorError(path + ": " + cause);
    }
}

std::string readPredictor(const std::string& path, DecodeText decode)
{
    constexpr std::uintmax_t largest = 1 << 20;
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size > largest) {
        throw PredictorError(
            fmt::format("{}: {}", path, error ? error.message() : "a predictor may be at most 1 MiB long"));
    }
    std::string text(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
        throw PredictorError(path + ": it cannot be read");
    }
    std::string source = decode(text);
    if (source.find('\0') != std::string::npos) {
        throw PredictorError(path + ": it is not text");
    }
    return source;
}

std::unique_ptr<CompiledPredictor> compileFor(const BackendInfo& backend, const std::string& path,
                                              const std::string& source)
{
    return backend.onGpu ? compileForGpu(path, source, gpuArchitecture()) : compileForCpu(path, source);
}

} // namespace tidemark
