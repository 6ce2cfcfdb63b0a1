#include "engine/analysis/predictor/predictor.h"

#include "engine/analysis/prediction_settings.h"
#include "engine/analysis/predictor/predictor_compiler.h"
#include "engine/core/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace tidemark {

Predictor::Predictor(std::string path, DecodeText decode, const BackendInfo& backend, Start start, const Clock& clock)
    : m_path(std::move(path))
{
    const std::string source = readPredictor(m_path, decode);
    if (!backend.onGpu) {
        const bool compiles = start == Start::AtOnce && whyPredictorsCannotCompile().empty() &&
                              !compilePredictor(m_path, source, oldestArchitecture).empty();
        throw PredictorError(fmt::format("{} {}needs an NVIDIA GPU to run, and the backend is {}", m_path,
                                         compiles ? "compiles, but " : "", backend.description()));
    }
    if (start == Start::AtOnce) {
        load(compilePredictor(m_path, source, gpuArchitecture()));
    }
    m_watcher.emplace(m_path, decode, m_kernel ? std::optional(source) : std::nullopt, gpuArchitecture(), clock);
}

void Predictor::load(const std::string& code)
{
    try {
        std::unique_ptr<PredictorKernel> kernel = loadPredictor(code);
        const std::vector<std::string>& names = kernel->outputs();
        for (const std::string& name : names) {
            const auto same = [&name](const std::string& other) { return sameName(name, other); };
            if (isBuiltInColumn(name) || std::ranges::count_if(names, same) > 1) {
                throw PredictorError(fmt::format("its output {} has the name of another column", inQuotes(name)));
            }
        }
        m_kernel = std::move(kernel);
    } catch (const PredictorError& error) {
        throw PredictorError(m_path + ": " + error.what());
    }
}

const std::vector<std::string>& Predictor::outputs() const
{
    static const std::vector<std::string> none;
    return m_kernel ? m_kernel->outputs() : none;
}

bool Predictor::reload(SortedIndex& index)
{
    const std::optional<PredictorWatcher::Version> version = m_watcher->take();
    if (!version) {
        return false;
    }
    m_error = version->error;
    try {
        if (m_error.empty()) {
            index.finish(); // Loading would wait for the index's kernels too, but with no timeout.
            load(version->code);
        }
    } catch (const PredictorError& error) {
        m_error = error.what();
    }
    return true;
}

void Predictor::restart()
{
    if (m_kernel) {
        m_kernel->restart();
    }
}

void Predictor::applyPart(SortedIndex& index, const Batch& batch, std::size_t end, Results& results)
{
    const std::size_t first = results.counts.size();
    index.apply({batch.updates.subspan(first, end - first), batch.readings}, m_part);
    results.width = m_part.width;
    results.transfers = m_part.transfers;
    results.counts.insert(results.counts.end(), m_part.counts.begin(), m_part.counts.end());
    results.values.append(m_part.values);
}

void Predictor::apply(SortedIndex& index, const Batch& batch, std::span<const Call> calls, Results& results,
                      std::vector<double>& values)
{
    const std::size_t width = outputs().size();
    values.assign(batch.updates.size() * width, std::numeric_limits<double>::quiet_NaN());
    results.counts.clear();
    results.values.clear();
    while (m_kernel && !calls.empty()) {
        const std::span<const Call> group = calls.first(std::min(calls.size(), PredictorKernel::mostRows));
        for (const Call& call : group) {
            applyPart(index, batch, call.update + 1, results);
            m_kernel->launch(index.deviceView(), batch.updates[call.update].station, call.time);
        }
        const Readings rows = m_kernel->collect();
        for (std::size_t i = 0; i < group.size(); ++i) {
            rows.subspan(i * width, width).copyTo(std::span(values).subspan(group[i].update * width, width));
        }
        calls = calls.subspan(group.size());
    }
    applyPart(index, batch, batch.updates.size(), results);
}

} // namespace tidemark
