#include "app/monitor_outputs.h"

#include "app/stall_limits.h"
#include "app/standard_error.h"
#include "engine/outputs/files/file_identity.h"

#include <fmt/format.h>

#include <unistd.h>

namespace tidemark {

MonitorOutputs::MonitorOutputs(const MonitorOptions& options, const EngineSettings& settings)
{
    const auto onNote = [this](const std::string& message) { tell(message); };
    if (!options.publishUrl.empty()) {
        if (Url::schemeOf(options.publishUrl).empty()) {
            throw UsageError(
                "--publish takes a URL, such as mqtt://127.0.0.1/results or kafka://127.0.0.1:9092/results");
        }
        m_publisher = std::make_unique<Publisher>(Url::parse(options.publishUrl), options.publishEvery,
                                                  settings.quantiles, onNote);
    }
    for (const std::string& url : options.alertsUrls) {
        m_alertSenders.push_back(std::make_unique<AlertSender>(Url::parse(url), onNote));
    }
    if (!options.alertsFile.empty()) {
        const std::string path = options.alertsFile == "-" ? standardOutput : options.alertsFile;
        const GivesUp givesUp = isOpenAs(path, STDOUT_FILENO) ? givesUpOnStandardOutput : givesUpOnFile;
        m_alerts.emplace(path, [givesUp](Duration stalled) { return givesUp(stalled) || givesUpOnBacklog(); }, onNote);
    }
}

void MonitorOutputs::tell(const std::string& message)
{
    printMessage(message);
    const std::scoped_lock lock(m_newsMutex);
    m_news = message;
}

std::optional<std::string> MonitorOutputs::takeNews()
{
    const std::scoped_lock lock(m_newsMutex);
    return std::exchange(m_news, std::nullopt);
}

std::vector<BatchObserver*> MonitorOutputs::observers()
{
    std::vector<BatchObserver*> all = {m_publisher.get(), m_alerts ? &*m_alerts : nullptr};
    std::erase(all, nullptr);
    for (const auto& sender : m_alertSenders) {
        all.push_back(sender.get());
    }
    return all;
}

bool MonitorOutputs::hasAlertsWaiting() const
{
    return std::ranges::any_of(m_alertSenders,
                               [](const auto& alerts) { return alerts->sender().receipt()() == Delivery::OnItsWay; });
}

std::optional<std::uint64_t> MonitorOutputs::unsentAlerts() const
{
    std::optional<std::uint64_t> unsent;
    for (const auto& alerts : m_alertSenders) {
        unsent = unsent.value_or(0) + alerts->sender().unsent();
    }
    return unsent;
}

bool MonitorOutputs::finish()
{
    std::vector<std::string> problems;
    if (m_publisher) {
        m_publisher->finish();
        const MessageSender& sender = m_publisher->sender();
        printMessage(fmt::format("published: {}, unpublished: {}", sender.sent(), sender.unsent()));
        problems.push_back(sender.problem().empty() ? "" : "not all results were published: " + sender.problem());
    }
    if (m_alerts) {
        m_alerts->finish();
        problems.push_back(m_alerts->problem());
    }
    for (const auto& alerts : m_alertSenders) {
        alerts->finish(givesUpOnBacklog);
        if (const MessageSender& sender = alerts->sender(); !sender.problem().empty()) {
            problems.push_back(
                fmt::format("not all alerts were sent: {}; unsent: {}", sender.problem(), sender.unsent()));
        }
    }
    std::erase(problems, "");
    for (const std::string& problem : problems) {
        printMessage("tidemark: " + problem);
    }
    return problems.empty();
}

} // namespace tidemark
