#pragma once

#include "engine/pipeline/engine.h"

#include <map>

namespace tidemark {

/// Prints each message of the sources, the recording, the GPU and the predictor once.
class MessagePrinter {
public:
    void printNew(Engine& engine);
    /// For the end of the run. It also prints the counts of messages left out that are not due yet.
    void printLast(Engine& engine);

private:
    void printNewOf(const SourceStatus& source);
    void printPredictorNews(const PredictionStatus& status);

    struct Printed {
        std::uint64_t messages = 0;
        std::uint64_t events = 0;
        /// A reload can give a source's id to another.
        std::uint64_t run = 0;
    };

    std::map<SourceId, Printed> m_printed;
    bool m_recordingFailed = false;
    std::size_t m_faults = 0;
    bool m_predictorStopped = false;
    std::uint64_t m_reloads = 0;
    /// The predictor's outputs at the start. They are in the CSV header, so a reload cannot change them.
    std::optional<std::vector<std::string>> m_columns;
};

} // namespace tidemark
