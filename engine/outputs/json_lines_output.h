#pragma once

#include "engine/outputs/encoding_output.h"

namespace tidemark {

/// Writes a source's updates as JSON lines that read back bit for bit.
class JsonLinesOutput final : public StreamOutput {
public:
    JsonLinesOutput(std::ostream& out, bool strict, std::function<bool()> stop,
                    std::function<void(const std::string&)> tell)
        : StreamOutput(out, {}, strict, std::move(stop), std::move(tell))
    {
    }
};

} // namespace tidemark
