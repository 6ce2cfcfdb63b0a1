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
    const auto isName = [](const std::string& name) {
        return std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    };
    if (m_outputs.size() != count || !std::ranges::all_of(m_outputs, isName)) {
        throw PredictorError(path + ": TIDEMARK_OUTPUTS takes plain names, of letters, digits and _");
    }
    if (count > maxPredictorOutputs) {
        throw PredictorError(fmt::format("{}: it has {} outputs; the limit is {}", path, count, maxPredictorOutputs));
    }
    for (const std::string& name : m_outputs) {
        const auto same = [&name](const std::string& other) { return sameName(name, other); };
        if (isBuiltInColumn(name) || std::ranges::count_if(m_outputs, same) > 1) {
            throw PredictorError(fmt::format("{}: its output {} has the name of another column", path, inQuotes(name)));
        }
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
    return compileForGpu(path, source, backend.onGpu ? gpuArchitecture() : oldestArchitecture);
}

} // namespace tidemark
