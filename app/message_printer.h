#pragma once

#include "engine/pipeline/engine.h"

#include <map>
#include <mutex>

namespace tidemark {

/// Writes a line to standard error in one piece, from any thread.
void printMessage(const std::string& message);

/// Prints each message of the sources, the recording, the GPU and the predictor once.
class MessagePrinter {
public:
    /// Calls `beforeEach` before it prints a message.
    void printNew(Engine& engine, const std::function<void()>& beforeEach = [] {});
    /// Keeps the alert for the next printNew. Any thread may call it.
    void queue(const Alert& alert);

private:
    void printPredictorNews(const PredictionStatus& status, const std::function<void(const std::string&)>& print);

    struct Printed {
        std::size_t messages = 0;
        std::uint64_t events = 0;
    };

    std::map<SourceId, Printed> m_printed;
    bool m_recordingFailed = false;
    std::size_t m_faults = 0;
    bool m_predictorStopped = false;
    std::uint64_t m_reloads = 0;
    /// The predictor's outputs at the start. They are in the CSV header, so a reload cannot change them.
    std::optional<std::vector<std::string>> m_columns;

    std::mutex m_mutex;
    std::vector<std::string> m_alerts;
    std::uint64_t m_alertsLeftOut = 0;
};

} // namespace tidemark
