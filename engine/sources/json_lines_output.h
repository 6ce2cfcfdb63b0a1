#pragma once

#include "collecting_output.h"

#include <iosfwd>

namespace tidemark {

/// Writes a source's updates as JSON lines that read back bit for bit.
class JsonLinesOutput final : public CollectingOutput {
public:
    JsonLinesOutput(std::ostream& out, bool strict, std::function<bool()> stop,
                    std::function<void(const std::string&)> tell)
        : CollectingOutput(strict, std::move(stop), std::move(tell)), m_out(out)
    {
    }

    bool stopping() const override;

private:
    void take(const SourceStep& step, std::span<const float> readings) override;

    std::ostream& m_out;
    /// For each station, its line up to the time.
    std::vector<std::string> m_lineStarts;
    std::string m_line;
};

} // namespace tidemark
