#include "app/message_printer.h"

#include "app/standard_error.h"

#include <fmt/format.h>

#include <utility>

namespace tidemark {

void MessagePrinter::printPredictorNews(const PredictionStatus& status)
{
    m_columns = m_columns.value_or(status.outputs);
    const bool changed = std::exchange(m_reloads, status.reloads) != status.reloads;
    if (std::exchange(m_predictorStopped, status.predictorStopped) == status.predictorStopped && !changed) {
        return;
    }
    if (status.predictorStopped) {
        printLines(status.predictorError + "\nIts columns stay empty.");
        return;
    }
    if (!status.predictorError.empty()) {
        printLines(status.predictorError + "\nThe last version that compiled keeps running.");
        return;
    }
    const bool sameColumns = std::ranges::is_permutation(status.outputs, *m_columns);
    printMessage(status.settings.predictor + " is reloaded" +
                 (sameColumns ? "" : fmt::format("; the columns stay {}", fmt::join(*m_columns, ","))));
}

void MessagePrinter::printNewOf(const SourceStatus& source)
{
    const auto printLatest = [&](std::span<const std::string> kept, std::uint64_t fresh, bool withTitle) {
        if (fresh > kept.size()) {
            printMessage(fmt::format("{}: left out {} messages", titleOf(source.spec), fresh - kept.size()));
        }
        for (const std::string& message : kept.last(std::min(fresh, kept.size()))) {
            printMessage(withTitle ? titleOf(source.spec) + ": " + message : message);
        }
    };
    Printed before = std::exchange(m_printed[source.id], {source.messageCount, source.eventCount, source.run});
    before = before.run == source.run ? before : Printed();
    printLatest(source.events, source.eventCount - before.events, true);
    printLatest(source.messages, source.messageCount - before.messages, false);
}

void MessagePrinter::printNew(Engine& engine)
{
    if (const std::optional<RecordingStatus> recording = engine.recording();
        recording && !recording->error.empty() && !std::exchange(m_recordingFailed, true)) {
        printMessage(recording->error);
    }
    for (const SourceStatus& source : engine.sources()) {
        printNewOf(source);
    }
    for (const std::vector<std::string> faults = engine.backendStatus().faults; m_faults < faults.size(); ++m_faults) {
        printMessage(faults[m_faults]);
    }
    printPredictorNews(engine.predictor());
}

void MessagePrinter::printLast(Engine& engine)
{
    printNew(engine);
    for (const SourceStatus& source : engine.sources()) {
        printNewOf(source); // A count may have become due just now.
        std::ranges::for_each(source.untoldCounts, printMessage);
    }
}

} // namespace tidemark
