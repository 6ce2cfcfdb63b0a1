#include "message_printer.h"

#include <iostream>
#include <utility>

namespace tidemark {

void printMessage(const std::string& message)
{
    std::cerr << message + '\n';
}

void MessagePrinter::printNew(Engine& engine, const std::function<void()>& makeRoom)
{
    const auto print = [&](const std::string& message) {
        makeRoom();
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
}

} // namespace tidemark
