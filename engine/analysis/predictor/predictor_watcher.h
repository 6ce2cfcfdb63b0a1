#pragma once

#include "engine/analysis/predictor/predictor_compiler.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace tidemark {

/// Compiles a predictor's file anew whenever its text changes, on a thread of its own.
class PredictorWatcher {
public:
    /// One of the two is empty.
    struct Version {
        std::string code;
        std::string error;
    };

    /// `known` is the text that needs no compiling.
    PredictorWatcher(std::string path, DecodeText decode, std::optional<std::string> known, int architecture);

    /// The latest since the last call.
    std::optional<Version> take();

private:
    void watch(const std::stop_token& stop, std::optional<std::string> known);

    const std::string m_path;
    const DecodeText m_decode;
    const int m_architecture;
    std::mutex m_mutex;
    std::condition_variable_any m_never;
    std::optional<Version> m_latest;
    std::jthread m_thread;
};

} // namespace tidemark
