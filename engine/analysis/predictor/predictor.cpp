#include "engine/analysis/predictor/predictor.h"

#include "engine/analysis/predictor/fingerprint.h"

#include <fmt/format.h>

#include <limits>

namespace tidemark {

Predictor::Predictor(std::string path, DecodeText decode, const BackendInfo& backend, Start start, const Clock& clock)
    : m_path(std::move(path))
{
    const std::string source = readPredictor(m_path, decode);
    if (!backend.onGpu) {
        const bool compiles = start == Start::AtOnce && whyPredictorsCannotCompile().empty() &&
                              compileForGpu(m_path, source, oldestArchitecture) != nullptr;
        throw PredictorError(fmt::format("{} {}needs an NVIDIA GPU to run, and the backend is {}", m_path,
                                         compiles ? "compiles, but " : "", backend.description()));
    }
    const auto compile = [file = m_path, architecture = gpuArchitecture()](const std::string& text) {
        std::string fingerprint = fingerprintOf(file, text);
        std::unique_ptr<CompiledPredictor> code = compileForGpu(file, text, architecture);
        code->fingerprint = std::move(fingerprint);
        code->textHash = std::hash<std::string>()(text);
        return code;
    };
    try {
        if (start != Start::InBackground) {
            load(compile(source));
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

void Predictor::load(std::unique_ptr<CompiledPredictor> code)
{
    try {
        m_kernel = code->load();
        m_code = std::move(code);
    } catch (const PredictorError& error) {
        throw PredictorError(m_path + ": " + error.what());
    }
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
    }
}

void Predictor::apply(SortedIndex& index, const Batch& batch, std::span<const Call> calls, Results& results,
                      std::vector<double>& values)
{
    const std::size_t width = outputs().size();
    if (m_kernel && calls.size() == batch.updates.size() && !calls.empty()) {
        values.resize(calls.size() * width);
        m_kernel->apply(index, batch, calls, results).copyTo(std::span(values));
        return;
    }
    values.assign(batch.updates.size() * width, std::numeric_limits<double>::quiet_NaN());
    if (!m_kernel || calls.empty()) {
        index.apply(batch, results);
        return;
    }
    const Readings rows = m_kernel->apply(index, batch, calls, results);
    for (std::size_t i = 0; i < calls.size(); ++i) {
        rows.subspan(i * width, width).copyTo(std::span(values).subspan(calls[i].update * width, width));
    }
}

} // namespace tidemark
