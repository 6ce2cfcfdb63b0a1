#include "engine/analysis/predictor/predictor_host.h"

#include "engine/analysis/predictor/predictor_compiler.h"

#include <fmt/format.h>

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
    try {
        if (!settings.predictor.empty()) {
            m_predictor.emplace(settings.predictor, m_decode, backend, start, m_clock);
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
    const std::int64_t interval = since / *m_every.time - (since % *m_every.time < Duration(0) ? 1 : 0);
    return std::exchange(m_lastInterval, interval) != interval;
}

void PredictorHost::schedule(std::span<const Step> steps, std::vector<PredictorCall>& calls)
{
    calls.clear();
    for (std::size_t i = 0; m_predictor && i < steps.size(); ++i) {
        if (steps[i].isUpdateOrWarmUp() && isDue(steps[i].clock)) {
            calls.push_back({i, steps[i].time});
        }
    }
}

void PredictorHost::apply(SortedIndex& index, const Batch& batch, std::span<const PredictorCall> calls,
                          Results& results, std::vector<double>& values)
{
    index.needWholeWindows(false); // The predictor that needed them may be gone.
    if (m_predictor) {
        m_predictor->apply(index, batch, calls, results, values);
        return;
    }
    index.apply(batch, results);
    values.clear();
}

void PredictorHost::moveToCpu()
{
    if (m_predictor) {
        m_predictor->moveToCpu();
    }
}

bool PredictorHost::reload(SortedIndex& index)
{
    const bool changed = m_predictor && m_predictor->reload(index);
    m_reloads += changed ? 1 : 0;
    return changed;
}

bool PredictorHost::recompile()
{
    if (m_predictor) {
        m_predictor->recompile();
    }
    return m_predictor.has_value();
}

void PredictorHost::restart()
{
    m_updates = 0;
    m_lastInterval.reset();
    restartState();
}

void PredictorHost::restartState()
{
    if (m_predictor) {
        m_predictor->setState({});
    }
}

std::string PredictorHost::stateKey(std::optional<Duration> expiry, Precision precision) const
{
    const std::string code = m_predictor ? m_predictor->fingerprint() : "";
    if (code.empty()) {
        return "";
    }
    return fmt::format("predictor: version 1; code {}; every {}; precision {}; expiry {}", code, m_every.text(),
                       static_cast<int>(precision), expiry ? formatDuration(*expiry) : "none");
}

std::optional<PredictorState> PredictorHost::save(const Fleet& fleet) const
{
    if (!m_predictor || !m_predictor->stateCanBeSaved()) {
        return std::nullopt;
    }
    return PredictorState{fleet.shape(), m_updates, m_lastInterval, std::string(m_predictor->state())};
}

void PredictorHost::restore(const PredictorState& state)
{
    m_updates = state.updates;
    m_lastInterval = state.lastInterval;
    if (m_predictor) {
        m_predictor->setState(state.members);
    }
}

std::vector<std::string> PredictorHost::outputs() const
{
    return m_predictor ? m_predictor->outputs() : std::vector<std::string>();
}

} // namespace tidemark
