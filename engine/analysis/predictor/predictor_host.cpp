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
    ++m_version;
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

bool PredictorHost::isDue(PredictorChannel& channel, Time clock) const
{
    if (!m_every.time) {
        return ++channel.updates % m_every.updates == 0;
    }
    const Duration since = clock.time_since_epoch();
    const std::int64_t interval = since / *m_every.time - (since % *m_every.time < Duration(0) ? 1 : 0);
    return std::exchange(channel.lastInterval, interval) != interval;
}

void PredictorHost::schedule(PredictorChannel& channel, std::span<const Step> steps,
                             std::vector<PredictorCall>& calls) const
{
    calls.clear();
    for (std::size_t i = 0; m_predictor && i < steps.size(); ++i) {
        if (steps[i].isUpdateOrWarmUp() && isDue(channel, steps[i].clock)) {
            calls.push_back({i, steps[i].time});
        }
    }
}

std::string_view PredictorHost::membersOf(const PredictorChannel& channel) const
{
    if (&channel == m_entered) {
        return m_predictor ? m_predictor->state() : std::string_view();
    }
    return channel.version == m_version ? std::string_view(channel.members) : std::string_view();
}

void PredictorHost::setMembers(PredictorChannel& channel, std::string members)
{
    if (&channel == m_entered && m_predictor) {
        m_predictor->setState(members);
    }
    channel.members = std::move(members);
    channel.version = m_version;
}

void PredictorHost::leaveChannel()
{
    if (m_entered != nullptr) {
        std::string members(membersOf(*m_entered));
        setMembers(*std::exchange(m_entered, nullptr), std::move(members));
    }
}

void PredictorHost::enter(PredictorChannel& channel)
{
    if (&channel != m_entered) {
        leaveChannel();
        m_predictor->setState(membersOf(channel));
        m_entered = &channel;
    }
}

void PredictorHost::apply(std::span<const Work> parts)
{
    for (const Work& part : parts) {
        part.index.needWholeWindows(false); // The predictor that needed them may be gone.
        if (!m_predictor) {
            part.index.apply(part.batch, part.results);
            part.values.clear();
        }
    }
    if (!m_predictor || parts.empty()) {
        return;
    }
    const Work& first = parts.front();
    if (parts.size() > 1 || (m_entered != nullptr && m_entered != &first.channel)) {
        m_predictor->requireOnlyMembers();
    }
    if (parts.size() > 1) {
        applyEach(parts);
        return;
    }
    enter(first.channel);
    m_predictor->apply(first.index, first.batch, first.calls, first.results, first.values);
}

/// No channel's state changes unless all parts are applied.
void PredictorHost::applyEach(std::span<const Work> parts)
{
    leaveChannel();
    std::vector<std::string> after;
    after.reserve(parts.size());
    for (const Work& part : parts) {
        m_predictor->setState(membersOf(part.channel));
        m_predictor->apply(part.index, part.batch, part.calls, part.results, part.values);
        after.emplace_back(m_predictor->state());
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
        setMembers(parts[i].channel, std::move(after[i]));
    }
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
    m_version += changed && m_predictor->error().empty() ? 1 : 0;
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

void PredictorHost::restart(PredictorChannel& channel)
{
    restore(channel, {});
}

void PredictorHost::restartState(PredictorChannel& channel)
{
    setMembers(channel, {});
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

std::optional<PredictorState> PredictorHost::save(const PredictorChannel& channel, const Fleet& fleet) const
{
    if (!m_predictor || !m_predictor->stateCanBeSaved()) {
        return std::nullopt;
    }
    return PredictorState{fleet.shape(), channel.updates, channel.lastInterval, std::string(membersOf(channel))};
}

void PredictorHost::restore(PredictorChannel& channel, const PredictorState& state)
{
    channel.updates = state.updates;
    channel.lastInterval = state.lastInterval;
    setMembers(channel, state.members);
}

std::vector<std::string> PredictorHost::outputs() const
{
    return m_predictor ? m_predictor->outputs() : std::vector<std::string>();
}

} // namespace tidemark
