#include "app/message_printer.h"

#include <fmt/format.h>

#include <iostream>
#include <utility>

namespace tidemark {

void printMessage(const std::string& message)
{
    std::cerr << message + '\n';
}

void MessagePrinter::queue(const Alert& alert)
{
    constexpr std::size_t mostAtOnce = 1000;
    const std::scoped_lock lock(m_mutex);
    if (m_alerts.size() < mostAtOnce) {
        m_alerts.push_back(fmt::format("alert: {} {}", formatTime(alert.time()), alert.message));
    } else {
        ++m_alertsLeftOut;
    }
}

void MessagePrinter::printPredictorNews(const PredictionStatus& status,
                                        const std::function<void(const std::string&)>& print)
{
    m_columns = m_columns.value_or(status.outputs);
    if (status.predictorStopped) {
        if (!std::exchange(m_predictorStopped, true)) {
            print(status.predictorError + "\nIts columns stay empty.");
        }
        return;
    }
    if (std::exchange(m_reloads, status.reloads) == status.reloads) {
        return;
    }
    if (!status.predictorError.empty()) {
        print(status.predictorError + "\nThe last version that compiled keeps running.");
        return;
    }
    const bool sameColumns = std::ranges::is_permutation(status.outputs, *m_columns);
    print(status.settings.predictor + " is reloaded" +
          (sameColumns ? "" : fmt::format("; the columns stay {}", fmt::join(*m_columns, ","))));
}

void MessagePrinter::printNew(Engine& engine, const std::function<void()>& beforeEach)
{
    const auto print = [&](const std::string& message) {
        beforeEach();
        printMessage(message);
    };
    if (const std::optional<RecordingStatus> recording = engine.recording();
        recording && !recording->error.empty() && !std::exchange(m_recordingFailed, true)) {
        print(recording->error);
    }
    for (const SourceStatus& source : engine.sources()) {
        Printed& printed = m_printed[source.id];
        const std::uint64_t fresh = source.eventCount - std::exchange(printed.events, source.eventCount);
        for (const std::string& event : std::span(source.events).last(std::min(fresh, source.events.size()))) {
            print(titleOf(source.spec) + ": " + event);
        }
        for (; printed.messages < source.messages.size(); ++printed.messages) {
            print(source.messages[printed.messages]);
        }
    }
    for (const std::vector<std::string> faults = engine.backendStatus().faults; m_faults < faults.size(); ++m_faults) {
        print(faults[m_faults]);
    }
    printPredictorNews(engine.prediction(), print);

    std::unique_lock lock(m_mutex);
    const std::vector<std::string> alerts = std::exchange(m_alerts, {});
    const std::uint64_t leftOut = std::exchange(m_alertsLeftOut, 0);
    lock.unlock();
    std::ranges::for_each(alerts, print);
    if (leftOut > 0) {
        print(fmt::format("{} more alerts came too fast to be shown; --alerts FILE keeps them all", leftOut));
    }
}

} // namespace tidemark
