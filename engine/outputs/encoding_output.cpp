#include "engine/outputs/encoding_output.h"

#include "engine/core/usage_error.h"
#include "engine/core/wake_signal.h"
#include "engine/formats/row.h"
#include "engine/net/waiting.h"

#include <ostream>

namespace tidemark {

void refuseSeriesInCsv()
{
    throw UsageError(
        "--format csv has no room for variables or groups; use json or binary, or choose one variable with --value");
}

void EncodingOutput::report(const SourceEvent& event)
{
    if (const auto* const info = std::get_if<SourceInfo>(&event)) {
        m_encoder.setUnits(info->layout.variables);
    }
    CollectingOutput::report(event);
}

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
    m_arrival = m_clock.utcNow();
    CollectingOutput::sendReceived(updates, arrived);
    flush();
}

bool EncodingOutput::renumberStations()
{
    constexpr std::size_t mostNames = 65'536;
    if (names().size() < mostNames) {
        return false;
    }
    forgetNames();
    m_encoder.forgetIds();
    return true;
}

/// A late update is passed on if it carries its time, since a receiver needs those to follow a clock that has stepped
/// back. Without its time it would replace newer readings, so it is dropped here.
void EncodingOutput::take(const SourceStep& step, Readings readings)
{
    const bool carriesTime = m_style.times && m_style.format != WireFormat::Csv;
    const bool isJudged = m_arrival && (carriesTime ? m_style.marksUntimely : m_style.times && !step.stampedOnArrival);
    const bool early = isJudged && step.time > *m_arrival + furthestAhead;
    const bool late =
        (isJudged && !early && isLate(step, readings) && step.order != Order::SteppedBack) || step.order == Order::Late;
    if (late && !carriesTime) {
        tellDropped(step, lateCause);
        return;
    }
    const std::string& name = names()[step.station];
    if (m_style.format == WireFormat::Csv && SeriesName::isPacked(name)) {
        refuseSeriesInCsv();
    }
    m_message.clear();
    m_encoder.append(m_message, step.station, name, carriesTime ? std::optional(step.time) : std::nullopt, readings,
                     step.location);
    write(withoutGroup(name), m_message, carriesTime && (late || early));
}

bool EncodingOutput::isLate(const SourceStep& step, Readings readings)
{
    const std::string_view series = withoutGroup(names()[step.station]);
    LateUpdates::Sender& sender = m_senders[std::hash<std::string_view>()(series)];
    if (!sender.isSet()) {
        sender = LateUpdates::Sender(series);
    }
    return m_lateUpdates.judge(sender, step.time, identityOf({{}, {}, readings}), *m_arrival) == Order::Late;
}

bool StreamOutput::stopping() const
{
    return !m_out || EncodingOutput::stopping();
}

Receipt StreamOutput::receipt()
{
    return [delivery = m_out.flush() ? Delivery::Arrived : Delivery::Failed] { return delivery; };
}

void StreamOutput::write(std::string_view /*series*/, std::string_view message, bool /*untimely*/)
{
    m_out << message;
}

void StreamOutput::flush()
{
    m_out.flush();
}

} // namespace tidemark
