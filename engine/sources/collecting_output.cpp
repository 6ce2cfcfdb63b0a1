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
    std::erase_if(m_readings, [](float reading) { return !std::isfinite(reading); });
    // The state that a recording starts from is data. Later silent steps are expiries, or repeat what has been sent.
    m_pastStart = m_pastStart || step.kind == StepKind::Update;
    const bool isData =
        step.kind == StepKind::Update ? !m_readings.empty() || step.count == 0 : !m_readings.empty() && !m_pastStart;
    if (isData) {
        take(step, m_readings);
        ++m_updates;
    }
    return true;
}

} // namespace tidemark
