#include "predictor_host.h"

#include "predictor_compiler.h"

#include <utility>

namespace tidemark {

void PredictorHost::configure(const PredictionSettings& settings, const BackendInfo& backend, Predictor::Start start)
{
    m_every = settings.every;
    if (m_predictor && m_predictor->path() == settings.predictor) {
        return;
    }
    m_predictor.reset();
    m_error.clear();
    m_values.clear();
    try {
        if (!settings.predictor.empty()) {
            m_predictor.emplace(settings.predictor, backend, start);
        }
    } catch (const PredictorError& error) {
        if (start == Predictor::Start::AtOnce) {
            throw;
        }
        m_error = error.what();
    }
}

bool PredictorHost::isDue(Time clock)
{
    if (!m_every.time) {
        return ++m_updates % m_every.updates == 0;
    }
    const Duration since = clock.time_since_epoch();
    const std::int64_t stretch = since / *m_every.time - (since % *m_every.time < Duration(0) ? 1 : 0);
    return std::exchange(m_lastStretch, stretch) != stretch;
}

void PredictorHost::apply(SortedIndex& index, const Batch& batch, std::span<const Step> steps, Results& results)
{
    if (!m_predictor) {
        index.apply(batch, results);
        return;
    }
    m_calls.clear();
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].isUpdate && isDue(steps[i].clock)) {
            m_calls.push_back({i, steps[i].time});
        }
    }
    m_predictor->apply(index, batch, m_calls, results, m_values);
}

bool PredictorHost::reload()
{
    const bool changed = m_predictor && m_predictor->reload();
    m_reloads += changed ? 1 : 0;
    return changed;
}

void PredictorHost::restart()
{
    m_updates = 0;
    m_lastStretch.reset();
    if (m_predictor) {
        m_predictor->restart();
    }
}

std::vector<std::string> PredictorHost::outputs() const
{
    return m_predictor ? m_predictor->outputs() : std::vector<std::string>();
}

} // namespace tidemark
