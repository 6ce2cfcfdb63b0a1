#include "engine/outputs/encoding_output.h"

#include "engine/net/waiting.h"

#include <ostream>
#include <thread>

namespace tidemark {

bool EncodingOutput::send(const SourceStep& step, const Fill& fill)
{
    if (m_style.speed != maxSpeed && step.kind == StepKind::Update) {
        if (!m_start) {
            m_start.emplace(step.position, WallClock::now());
        }
        const double due = toSeconds(elapsed(m_start->first, step.position)) / m_style.speed;
        for (double left = 0; (left = due - toSeconds(WallClock::now() - m_start->second)) > 0 && !stopping();) {
            flush();
            std::this_thread::sleep_for(std::chrono::duration<double>(std::min(left, toSeconds(pollInterval))));
        }
    }
    return CollectingOutput::send(step, fill);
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
