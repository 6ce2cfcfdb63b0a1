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
    return all;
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
    std::erase(problems, "");
    for (const std::string& problem : problems) {
        printMessage("tidemark: " + problem);
    }
    return problems.empty();
}

} // namespace tidemark
