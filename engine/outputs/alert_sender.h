#pragma once

#include "engine/outputs/alert_output.h"
#include "engine/outputs/message_sender.h"

namespace tidemark {

/// Sends each alert that is not muted to a URL as JSON, and tries until it is taken. The engine never waits for it:
/// alerts that do not fit in the queue are discarded, which is told and counted.
class AlertSender final : public AlertListener {
public:
    /// Throws UsageError and InputError. `onNote` is called on any thread.
    AlertSender(const Url& url, MessageSender::OnNote onNote, const Clock& clock = systemClock());

    /// Sends what is left, for as long as the other end takes it or until `giveUp` is true. Call it when the engine has
    /// stopped.
    void finish(const StopCheck& giveUp);
    const MessageSender& sender() const { return m_sender; }

private:
    void add(const Alert& alert);

    const Clock& m_clock;
    MessageSender m_sender;
};

} // namespace tidemark
