#include "app/monitor_outputs.h"

#include "app/message_printer.h"
#include "app/output_file.h"
#include "engine/core/input_error.h"

#include <unistd.h>

#include <iostream>

namespace tidemark {

MonitorOutputs::MonitorOutputs(const MonitorOptions& options, const EngineSettings& settings)
{
    if (!options.publishUrl.empty()) {
        if (Url::schemeOf(options.publishUrl).empty()) {
            throw UsageError(
                "--publish takes a URL, such as mqtt://127.0.0.1/results or kafka://127.0.0.1:9092/results");
        }
        m_publisher = std::make_unique<Publisher>(Url::parse(options.publishUrl), options.publishEvery,
                                                  settings.quantiles, printMessage);
    }
    if (!options.alertsFile.empty()) {
        m_alerts.emplace(isOpenAs(options.alertsFile, STDOUT_FILENO) ? "-" : options.alertsFile);
    }
}

std::vector<BatchObserver*> MonitorOutputs::observers()
{
    std::vector<BatchObserver*> all = {m_publisher.get(), m_alerts ? &*m_alerts : nullptr};
    std::erase(all, nullptr);
    return all;
}

bool MonitorOutputs::finish()
{
    std::vector<std::string> problems = {m_alerts ? m_alerts->error() : ""};
    if (m_publisher) {
        m_publisher->finish();
        const MessageSender& sender = m_publisher->sender();
        std::cerr << "published: " << sender.sent() << ", unpublished: " << sender.unsent() << '\n';
        problems.push_back(sender.problem().empty() ? "" : "not all results were published: " + sender.problem());
    }
    std::erase(problems, "");
    for (const std::string& problem : problems) {
        printMessage("tidemark: " + problem);
    }
    return problems.empty();
}

} // namespace tidemark
