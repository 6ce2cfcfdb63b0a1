#pragma once

#include "engine/analysis/predictor/predictor_kernel.h"
#include "engine/analysis/predictor/predictor_version.h"
#include "engine/analysis/predictor/predictor_watcher.h"
#include "engine/index/backend.h"

#include <future>

namespace tidemark {

/// The user's predictor, reloaded whenever its file changes. Only the thread that owns the index may use it.
class Predictor {
public:
    using Call = PredictorCall;

    enum class Start {
        /// Compiles before it returns, and throws PredictorError if that fails.
        AtOnce,
        /// Compiles before it returns. If that fails, error() says why, and a mended file is taken up.
        AtOnceIfItCan,
        /// Leaves the first version to reload(), like any later one.
        InBackground,
    };

    /// Throws PredictorError if the file cannot be read.
    Predictor(std::string path, DecodeText decode, const BackendInfo& backend, Start start = Start::AtOnce,
              const Clock& clock = systemClock());

    const std::string& path() const { return m_path; }
    /// Empty until a version has compiled.
    const std::vector<std::string>& outputs() const;
    /// Why the file's present version is not the one that runs; empty if it is.
    const std::string& error() const { return m_error; }
    /// Whether the last version has failed to run, or to move to the CPU. Its outputs are NaN until there is a new one.
    bool stopped() const { return m_code && !m_kernel; }

    /// Switches to the file's new version, with a fresh state, if that has compiled. Returns false if the file has not
    /// changed.
    bool reload(SortedIndex& index);
    /// These two are as in PredictorWatcher.
    void recompile() { m_watcher->recompile(); }
    bool compiling() const { return m_watcher->compiling(); }
    PredictorVersion running() const;
    /// That of the version that runs, or "".
    std::string fingerprint() const { return m_kernel ? m_code->fingerprint : ""; }

    /// After a GPU fault: the version that runs goes on there, with its state. If it cannot, it stops.
    void moveToCpu();

    /// These three are as in PredictorKernel.
    std::size_t stateBytes() const { return m_kernel ? m_kernel->stateBytes() : 0; }
    std::string_view state() const { return m_kernel ? m_kernel->state() : std::string_view(); }
    void setState(std::string_view state);
    /// Stops a predictor that remembers more than state(), since it cannot serve several channels.
    void requireOnlyMembers();
    /// Whether state() is all that it remembers, and would mean the same in another process.
    bool stateCanBeSaved() const { return m_kernel && !m_code->hasOtherVariables && !m_kernel->stateHasPointers(); }

    /// As SortedIndex::apply. `values` gets a row of outputs for each update: NaN, except where there is a call. It can
    /// throw PredictorNeedsAnotherTry.
    void apply(SortedIndex& index, const Batch& batch, std::span<const Call> calls, Results& results,
               std::vector<double>& values);

private:
    PredictorWatcher::Compile compiler(bool forGpu) const;
    void load(std::unique_ptr<CompiledPredictor> code);
    void resetOtherVariables(SortedIndex& index);
    void stop(std::string_view cause);

    std::string m_path;
    DecodeText m_decode;
    const Clock& m_clock;
    bool m_onGpu;
    std::unique_ptr<CompiledPredictor> m_code;
    std::unique_ptr<PredictorKernel> m_kernel;
    /// setState() may not use the GPU, so it leaves resetOtherVariables() to the next batch.
    bool m_variablesAreStale = false;
    std::string m_error;
    std::optional<PredictorWatcher> m_watcher;
    /// While a version runs on the GPU, it is compiled for the CPU too, so that a fault does not wait for that.
    std::future<std::unique_ptr<CompiledPredictor>> m_standby;
    std::jthread m_standbyThread;
};

} // namespace tidemark
