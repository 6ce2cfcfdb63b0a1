#include "engine/analysis/predictor/predictor.h"

#include "engine/analysis/predictor/fingerprint.h"

#include <fmt/format.h>

#include <limits>

namespace tidemark {

Predictor::Predictor(std::string path, DecodeText decode, const BackendInfo& backend, Start start, const Clock& clock)
    : m_path(std::move(path)), m_decode(decode), m_clock(clock), m_onGpu(backend.onGpu)
{
    const std::string source = readPredictor(m_path, decode);
    const PredictorWatcher::Compile compile = compiler(m_onGpu);
    try {
        if (start != Start::InBackground) {
            load(compile(source, {}));
        }
    } catch (const PredictorError& error) {
        if (start == Start::AtOnce) {
            throw;
        }
        m_error = error.what();
    }
    m_watcher.emplace(m_path, decode, start != Start::InBackground ? std::optional(source) : std::nullopt, compile,
                      clock);
}

/// Any thread may call the result.
PredictorWatcher::Compile Predictor::compiler(bool forGpu) const
{
    const int architecture = forGpu ? gpuArchitecture() : 0;
    return [file = m_path, forGpu, architecture](const std::string& text, const std::stop_token& stop) {
        std::string fingerprint = fingerprintOf(file, text);
        std::unique_ptr<CompiledPredictor> code =
            forGpu ? compileForGpu(file, text, architecture) : compileForCpu(file, text, stop);
        code->fingerprint = std::move(fingerprint);
        code->textHash = std::hash<std::string>()(text);
        code->source = text;
        return code;
    };
}

void Predictor::load(std::unique_ptr<CompiledPredictor> code)
{
    try {
        m_kernel = code->load();
        m_code = std::move(code);
    } catch (const PredictorError& error) {
        throw PredictorError(m_path + ": " + error.what());
    }
    if (m_onGpu) {
        std::packaged_task<std::unique_ptr<CompiledPredictor>(std::stop_token)> task(
            std::bind_front(compiler(false), m_code->source));
        m_standby = task.get_future();
        m_standbyThread = std::jthread(std::move(task));
    }
}

void Predictor::moveToCpu()
{
    m_onGpu = false;
    // Any newer text is compiled again, this time for the CPU.
    m_watcher.emplace(m_path, m_decode, m_code ? std::optional(m_code->source) : std::nullopt, compiler(false),
                      m_clock);
    if (!m_kernel) {
        return;
    }
    const std::string members(m_kernel->state());
    try {
        std::unique_ptr<CompiledPredictor> code = m_standby.get();
        if (code->fingerprint != m_code->fingerprint) {
            throw PredictorError("a file that it includes has changed");
        }
        load(std::move(code));
        m_kernel->setState(members);
    } catch (const PredictorError& error) {
        stop(fmt::format("it cannot go on on the CPU: {}", error.what()));
    }
}

void Predictor::stop(std::string_view cause)
{
    m_error = fmt::format("{} has stopped, because {}", m_path, cause);
    m_kernel.reset();
}

const std::vector<std::string>& Predictor::outputs() const
{
    static const std::vector<std::string> none;
    return m_code ? m_code->outputs() : none;
}

PredictorVersion Predictor::running() const
{
    return m_kernel ? PredictorVersion{m_code->textHash, m_code->warnings, std::string(m_kernel->way())}
                    : PredictorVersion();
}

bool Predictor::reload(SortedIndex& index)
{
    std::optional<PredictorWatcher::Version> version = m_watcher->take();
    if (!version) {
        return false;
    }
    m_error = version->error;
    try {
        if (version->code) {
            index.finish(); // Loading would wait for the index's kernels too, but with no timeout.
            load(std::move(version->code));
        }
    } catch (const PredictorError& error) {
        m_error = error.what();
    }
    return true;
}

void Predictor::setState(std::string_view state)
{
    if (m_kernel) {
        m_kernel->setState(state);
        m_variablesAreStale = m_code->hasOtherVariables;
    }
}

void Predictor::requireOnlyMembers()
{
    if (m_kernel && m_code->hasOtherVariables) {
        stop("it has variables outside its Predictor, which several channels cannot share; make them members, or name "
             "one channel with --predict-on");
    }
}

void Predictor::resetOtherVariables(SortedIndex& index)
{
    index.finish();
    const std::string members(m_kernel->state());
    try {
        m_kernel = m_code->load();
        m_kernel->setState(members);
    } catch (const PredictorError& error) {
        stop(error.what());
    }
    m_variablesAreStale = false;
}

void Predictor::apply(SortedIndex& index, const Batch& batch, std::span<const Call> calls, Results& results,
                      std::vector<double>& values)
{
    if (m_kernel && m_variablesAreStale) {
        resetOtherVariables(index);
    }
    const std::size_t width = outputs().size();
    const bool atEveryUpdate = m_kernel && calls.size() == batch.updates.size();
    values.resize(batch.updates.size() * width);
    if (!atEveryUpdate) {
        std::ranges::fill(values, std::numeric_limits<double>::quiet_NaN());
    }
    if (!m_kernel || calls.empty()) {
        index.apply(batch, results);
        return;
    }
    const Readings rows = m_kernel->apply(index, batch, calls, results);
    if (atEveryUpdate) {
        rows.copyTo(std::span(values));
    }
    for (std::size_t i = 0; !atEveryUpdate && i < calls.size(); ++i) {
        rows.subspan(i * width, width).copyTo(std::span(values).subspan(calls[i].update * width, width));
    }
    if (!m_kernel->failure().empty()) {
        stop(m_kernel->failure());
    }
}

} // namespace tidemark
