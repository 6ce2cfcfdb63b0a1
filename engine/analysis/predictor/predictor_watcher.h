#pragma once

#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/core/clock.h"
#include "engine/core/wake_signal.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace tidemark {

/// Compiles a predictor's file anew whenever its text changes, on a thread of its own.
class PredictorWatcher {
public:
    static constexpr std::chrono::milliseconds pollPeriod{150};

    using Compile =
        std::function<std::unique_ptr<CompiledPredictor>(const std::string& source, const std::stop_token&)>;

    /// Either the code or the error is empty.
    struct Version {
        std::unique_ptr<CompiledPredictor> code;
        std::string error;
    };

    /// `known` is the text of the version that has already been compiled, if there is one.
    PredictorWatcher(std::string path, DecodeText decode, std::optional<std::string> known, Compile compile,
                     const Clock& clock);

    /// Returns the latest version, if there has been a new one since the last call.
    std::optional<Version> take();
    /// Compiles the text again though it is the same, since a file that it includes may have changed.
    void recompile() { m_askedAgain = true; }
    /// Whether a version is due that take() has not returned yet.
    bool compiling() const;

private:
    void watch(const std::stop_token& stop, std::optional<std::string> known);
    bool waitForNextPoll(const std::stop_token& stop);

    const std::string m_path;
    const DecodeText m_decode;
    const Compile m_compile;
    const Clock& m_clock;
    WakeSignal m_wakeSignal;
    std::atomic<bool> m_askedAgain = false;
    std::atomic<bool> m_busy = false;
    mutable std::mutex m_mutex;
    std::optional<Version> m_latest;
    std::jthread m_thread;
};

} // namespace tidemark
