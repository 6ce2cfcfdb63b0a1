#pragma once

#include <stdexcept>
#include <string>

namespace tidemark {

/// A predictor cannot be read, compiled or loaded. The GPU is still usable.
class PredictorError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The oldest compute capability that Tidemark runs on, times ten.
inline constexpr int oldestArchitecture = 75;

/// Turns a file's bytes into UTF-8 lines. It is passed in because decoding needs Qt, which this layer does not link.
using DecodeText = std::string (*)(std::string_view bytes);

/// Throws PredictorError, also for a file of over 1 MiB.
std::string readPredictor(const std::string& path, DecodeText decode);

/// Empty if NVRTC can be loaded. It needs no GPU.
std::string whyPredictorsCannotCompile();

/// Returns machine code for a compute capability (times ten). The path is for messages and includes. Any thread may
/// call it. Throws PredictorError with the compiler's messages, which name file and line.
std::string compilePredictor(const std::string& path, const std::string& source, int architecture);

} // namespace tidemark
