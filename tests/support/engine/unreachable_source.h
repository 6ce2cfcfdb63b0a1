#pragma once

#include "engine/sources/source.h"

#include <thread>

namespace tidemark::test {

/// A live source whose peer is not there.
class UnreachableSource final : public Source {
public:
    bool isLive() const override { return true; }

    void run(SourceOutput& output) override
    {
        output.report(LinkEvent{LinkEventKind::Down, "Connection refused"});
        while (!output.stopping()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
};

} // namespace tidemark::test
