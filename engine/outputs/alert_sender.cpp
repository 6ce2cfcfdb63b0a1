#include "engine/outputs/alert_sender.h"

#include "engine/formats/wire/alert_json.h"

namespace tidemark {

AlertSender::AlertSender(const Url& url, MessageSender::OnNote onNote, const Clock& clock)
    : AlertListener([this](const Alert& alert) { add(alert); }), m_clock(clock),
      m_sender(
          url.title(), createDestination(url, {.alerts = true}),
          {.firstMessageTimeout = std::nullopt, .retriesRefusals = true, .queueBytes = AlertOutput::usualBacklogBytes},
          std::move(onNote), clock)
{
}

void AlertSender::add(const Alert& alert)
{
    if (alert.isMuted) {
        return;
    }
    // This takes the place of a + in an MQTT topic.
    const std::string& station = alert.cases.front().station;
    const std::string subject = alert.cases.size() == 1 && !station.empty() ? station : "fleet";
    m_sender.put(subject, toJson(alert) + '\n', [] { return true; });
}

void AlertSender::finish(const StopCheck& giveUp)
{
    StallDetector stall(m_sender, std::chrono::seconds(3), m_clock);
    m_sender.finish([&] { return stall.stalled() || giveUp(); });
}

} // namespace tidemark
