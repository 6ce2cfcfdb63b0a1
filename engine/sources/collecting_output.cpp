#include "collecting_output.h"

#include <cmath>

namespace tidemark {

void CollectingOutput::skipped(const std::string& message)
{
    if (m_strict) {
        throw std::runtime_error(message);
    }
    if (++m_skipped <= messagesOfAKind) {
        m_tell(message);
    }
}

bool CollectingOutput::send(const SourceStep& step, const Fill& fill)
{
    if (stopping()) {
        return false;
    }
    m_readings.resize(step.count);
    if (step.count > 0) {
        fill(m_readings);
    }
    collect(step);
    return true;
}

void CollectingOutput::sendAll(std::span<const LiveUpdate> updates, Instant /*arrived*/)
{
    for (const LiveUpdate& update : updates) {
        m_readings.assign(update.readings.begin(), update.readings.end());
        collect({update.time, update.station, static_cast<std::uint32_t>(m_readings.size())});
    }
}

void CollectingOutput::link(LinkNews kind, const std::string& text)
{
    if (const std::optional<std::string> message = m_linkLog.messageFor(kind, text)) {
        m_tell("input: " + *message);
    }
}

void CollectingOutput::collect(const SourceStep& step)
{
    std::erase_if(m_readings, [](float reading) { return !std::isfinite(reading); });
    // The state that a recording starts from is data. Later silent steps are expiries, or repeat what has been sent.
    m_pastStart = m_pastStart || step.kind == StepKind::Update;
    const bool isData =
        step.kind == StepKind::Update ? !m_readings.empty() || step.count == 0 : !m_readings.empty() && !m_pastStart;
    if (isData) {
        take(step, m_readings);
        ++m_updates;
    }
}

} // namespace tidemark
