#include "engine/outputs/encoding_output.h"

#include "engine/core/wake_signal.h"
#include "engine/net/waiting.h"

#include <ostream>

namespace tidemark {

bool EncodingOutput::send(const SourceStep& step, const Fill& fill)
{
    if (m_style.speed != maxSpeed && step.kind == StepKind::Update) {
        waitUntilDue(step.position);
    }
    return CollectingOutput::send(step, fill);
}

/// A Pacer does not fit here, since it must be told to stop, and stopping() can only be polled.
void EncodingOutput::waitUntilDue(Time position)
{
    if (!m_start) {
        m_start.emplace(position, m_clock.now());
    }
    const double dueSeconds = toSeconds(elapsed(m_start->first, position)) / m_style.speed;
    for (Instant now = m_clock.now(); toSeconds(now - m_start->second) < dueSeconds && !stopping();
         now = m_clock.now()) {
        flush();
        const std::chrono::duration<double> wait(
            std::min(dueSeconds - toSeconds(now - m_start->second), toSeconds(pollInterval)));
        WakeSignal clockMoved;
        m_clock.waitUntil(clockMoved, now + std::chrono::ceil<Duration>(wait));
    }
}

void EncodingOutput::sendReceived(std::span<const SourceStep> updates, Instant arrived)
{
    CollectingOutput::sendReceived(updates, arrived);
    flush();
}

void EncodingOutput::take(const SourceStep& step, std::span<const float> readings)
{
    const std::string& station = names()[step.station];
    m_message.clear();
    m_encoder.append(m_message, step.station, station, m_style.times ? std::optional(step.time) : std::nullopt,
                     readings);
    write(station, m_message);
}

bool StreamOutput::stopping() const
{
    return !m_out || EncodingOutput::stopping();
}

void StreamOutput::write(std::string_view /*station*/, std::string_view message)
{
    m_out << message;
}

void StreamOutput::flush()
{
    m_out.flush();
}

} // namespace tidemark
