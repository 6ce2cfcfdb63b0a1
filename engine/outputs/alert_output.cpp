#include "engine/outputs/alert_output.h"

#include "engine/formats/wire/alert_json.h"
#include "engine/sources/source_events.h"

#include <fmt/format.h>

namespace tidemark {

void AlertListener::applied(const AppliedBatch& applied)
{
    for (const auto& [step, alert] : applied.findings.alerts) {
        m_onAlert(alert);
    }
}

AlertOutput::AlertOutput(const std::string& path, GivesUp givesUp, MessageLimiter::Tell tell,
                         std::size_t mostBacklogBytes, const Clock& clock)
    : AlertListener([this](const Alert& alert) { add(alert); }), m_path(path), m_givesUp(std::move(givesUp)),
      m_messages(messagesOfAKind, std::move(tell), clock),
      m_writer(LogFile(path), mostBacklogBytes, [this](std::error_code trouble) { tellOfTrouble(trouble); }, clock)
{
}

void AlertOutput::add(const Alert& alert)
{
    const bool lost = !m_writer.add(toJson(alert) + '\n', m_givesUp);
    if (!std::exchange(m_isLosing, lost) && lost) {
        tell(fmt::format("too many alerts are waiting for {}, so new ones are lost", m_path));
    }
}

void AlertOutput::tellOfTrouble(std::error_code trouble)
{
    tell(trouble ? fmt::format("cannot write alerts to {}: {}; they are kept, and tried again", m_path,
                               describeWriteError(trouble))
                 : fmt::format("the alerts that were kept have been written to {}", m_path));
}

void AlertOutput::tell(const std::string& message)
{
    const std::scoped_lock lock(m_messagesMutex);
    m_messages.offer(message, [&] { return message; });
}

std::string AlertOutput::problem() const
{
    const std::error_code error = m_writer.lastError();
    const std::string cause = error ? describeWriteError(error) : "its reader did not take them in time";
    if (unwritten() > 0) {
        return fmt::format("not all alerts were written to {}: {}; unwritten: {}", m_path, cause, unwritten());
    }
    return m_writer.hasFailed() ? fmt::format("some alerts were written to {} late: {}", m_path, cause) : "";
}

} // namespace tidemark
