#include "engine/sources/collecting_output.h"

#include "engine/core/overloaded.h"

#include <cmath>

namespace tidemark {

void CollectingOutput::skip(const std::string& message)
{
    if (m_strict) {
        throw std::runtime_error(message);
    }
    if (++m_skipped <= messagesOfAKind) {
        m_showMessage(message);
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

void CollectingOutput::sendReceived(std::span<const SourceStep> updates, Instant /*arrived*/)
{
    for (const SourceStep& update : updates) {
        m_readings.assign(update.received, update.received + update.count);
        collect(update);
    }
}

void CollectingOutput::report(const SourceEvent& event)
{
    std::visit(Overloaded{[this](const SkippedRow& row) { skip(std::string(row.message)); },
                          [this](const SourceNote& note) { m_showMessage(std::string(note.message)); },
                          [this](const LostUpdates& lost) { m_dropped += lost.count; },
                          [this](const LinkEvent& link) {
                              if (const auto message = m_linkLog.messageFor(link.kind, std::string(link.text))) {
                                  m_showMessage("input: " + *message);
                              }
                          },
                          [](const auto&) {}},
               event);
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
