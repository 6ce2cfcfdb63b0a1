#pragma once

#include "engine.h"

#include <map>

namespace tidemark {

/// Writes a line to standard error in one piece, from any thread.
void printMessage(const std::string& message);

/// Prints each message of the sources and the recording once.
class MessagePrinter {
public:
    /// `makeRoom` is called before each.
    void printNew(Engine& engine, const std::function<void()>& makeRoom = [] {});

private:
    struct Printed {
        std::size_t messages = 0;
        std::uint64_t events = 0;
    };

    std::map<SourceId, Printed> m_printed;
    bool m_recordingFailed = false;
};

} // namespace tidemark
