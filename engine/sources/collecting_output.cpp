#include "engine/sources/collecting_output.h"

#include "engine/core/overloaded.h"
#include "engine/core/text.h"

namespace tidemark {

CollectingOutput::CollectingOutput(bool strict, std::function<bool()> stop, const MessageLimiter::Tell& showMessage,
                                   const Clock& clock)
    : m_strict(strict), m_stop(std::move(stop)),
      m_messages("input", showMessage, [showMessage](const std::string& text) { showMessage("input: " + text); }, clock)
{
}

void CollectingOutput::skip(const SkippedRow& row)
{
    if (m_strict) {
        throw std::runtime_error(std::string(row.message));
    }
    ++m_skipped;
    m_messages.add(row);
}

bool CollectingOutput::send(const SourceStep& step, const Fill& fill)
{
    if (stopping()) {
        return false;
    }
    const ReadingRoom room = m_readings.resize(step.count, step.width);
    if (step.count > 0) {
        fill(room);
    }
    collect(step);
    return true;
}

void CollectingOutput::sendReceived(std::span<const SourceStep> updates, Instant /*arrived*/)
{
    for (const SourceStep& update : updates) {
        m_readings.assign(update.receivedReadings());
        collect(update);
    }
    m_messages.tellDueCounts();
}

void CollectingOutput::report(const SourceEvent& event)
{
    std::visit(Overloaded{[this](const SkippedRow& row) { skip(row); },
                          [this](const SourceNote& note) { m_messages.add(note); },
                          [this](const LinkEvent& link) { m_messages.add(link); },
                          [this](const LostUpdates& lost) {
                              m_dropped += lost.count;
                              m_messages.add(lost);
                          },
                          [this](const RefusedSenders& refused) { m_refusedSenders += refused.count; },
                          [](const auto&) {}},
               event);
}

void CollectingOutput::tellDropped(const SourceStep& step, std::string_view cause)
{
    m_messages.addDrop(cause, [&] {
        return "the update of " + SeriesName::unpack(m_names[step.station]).quoted() + " at " + formatTime(step.time);
    });
}

void CollectingOutput::collect(const SourceStep& step)
{
    if (step.marks.forGroup) { // It is a recording's copy of the step before it.
        return;
    }
    m_readings.keepFinite();
    const Width given = m_readings.width();
    m_readings.conformTo(limits().precision);
    if (const std::size_t finite = m_readings.size(); m_readings.width() < given) {
        m_readings.keepFinite();
        m_overflowed += finite - m_readings.size();
    }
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
