#pragma once

#include "engine/analysis/prediction_settings.h"
#include "engine/core/backend_info.h"

#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

namespace tidemark {

class PredictorKernel;

/// A predictor cannot be read, compiled or loaded. The GPU is still usable.
class PredictorError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The oldest compute capability that Tidemark runs on, times ten.
inline constexpr int oldestArchitecture = 75;

/// One version of a predictor, as machine code for one backend.
class CompiledPredictor {
public:
    /// `names` is the list in TIDEMARK_OUTPUTS, which has declared `count` outputs. Throws PredictorError if they are
    /// unfit to be columns.
    CompiledPredictor(const std::string& path, std::string_view names, std::size_t count);
    virtual ~CompiledPredictor() = default;

    const std::vector<std::string>& outputs() const { return m_outputs; }
    /// Throws PredictorError and GpuError.
    virtual std::unique_ptr<PredictorKernel> load() const = 0;

    /// These two are as in PredictorVersion.
    std::size_t textHash = 0;
    std::string warnings;
    /// See fingerprintOf().
    std::string fingerprint;
    /// Whether it may keep something in variables outside its members. Only a new load() resets those.
    bool hasOtherVariables = false;
    std::string source;

private:
    std::vector<std::string> m_outputs;
};

/// Turns a file's bytes into UTF-8 lines. It is passed in because decoding needs Qt, which this layer does not link.
using DecodeText = std::string (*)(std::string_view bytes);

/// Throws PredictorError, also for a file of over 1 MiB.
std::string readPredictor(const std::string& path, DecodeText decode);

/// Empty if NVRTC can be loaded. It needs no GPU.
std::string whyPredictorsCannotCompile();
/// Empty if the system has a C++ compiler.
std::string whyCpuPredictorsCannotCompile();

/// The compute capability of the GPU in use, times ten.
int gpuArchitecture();

/// The path is for messages and includes. Any thread may call it, and it needs no GPU. Throws PredictorError with the
/// compiler's messages, which name file and line.
std::unique_ptr<CompiledPredictor> compileForGpu(const std::string& path, const std::string& source, int architecture);

/// The same with the system's C++ compiler. A stop ends that early, with an error.
std::unique_ptr<CompiledPredictor> compileForCpu(const std::string& path, const std::string& source,
                                                 const std::stop_token& stop = {});

/// One of those two, as the backend needs. An error is a line that begins with "PATH(LINE): error".
std::unique_ptr<CompiledPredictor> compileFor(const BackendInfo& backend, const std::string& path,
                                              const std::string& source);

} // namespace tidemark
