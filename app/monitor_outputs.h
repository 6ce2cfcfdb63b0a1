#pragma once

#include "app/options.h"
#include "engine/outputs/alert_sender.h"

namespace tidemark {

/// Where the window and `run` send results and alerts, if they are asked to.
class MonitorOutputs {
public:
    MonitorOutputs(const MonitorOptions& options, const EngineSettings& settings);

    std::vector<BatchObserver*> observers();
    /// Null without --publish.
    const Publisher* publisher() const { return m_publisher.get(); }
    /// Null unless --alerts names a file.
    const AlertOutput* alerts() const { return m_alerts ? &*m_alerts : nullptr; }

    /// Whether a URL has yet to take an alert.
    bool hasAlertsWaiting() const;
    /// Valid after finish(). Empty unless --alerts names a URL.
    std::optional<std::uint64_t> unsentAlerts() const;
    /// The latest message about an output since the last call, if any. Each has also been printed.
    std::optional<std::string> takeNews();

    /// Sends what is left, and prints the counts and any problem. Returns false if a result or an alert was lost.
    bool finish();

private:
    void tell(const std::string& message);

    std::mutex m_newsMutex;
    std::optional<std::string> m_news;
    std::unique_ptr<Publisher> m_publisher;
    std::optional<AlertOutput> m_alerts;
    std::vector<std::unique_ptr<AlertSender>> m_alertSenders;
};

} // namespace tidemark
