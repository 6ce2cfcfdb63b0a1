#pragma once

#include "source.h"
#include "station_names.h"

#include <iosfwd>

namespace tidemark {

/// Writes a source's updates as JSON lines that read back bit for bit, as fast as they come.
class JsonLinesOutput final : public SourceOutput {
public:
    /// `stop` is asked before each update; `tell` gets notes and the first few bad rows.
    JsonLinesOutput(std::ostream& out, bool strict, std::function<bool()> stop,
                    std::function<void(const std::string&)> tell)
        : m_out(out), m_strict(strict), m_stop(std::move(stop)), m_tell(std::move(tell))
    {
    }

    std::uint64_t updates() const { return m_updates; }
    std::uint64_t skippedRows() const { return m_skipped; }

    bool stopping() const override;
    void skipped(const std::string& message) override;
    void missing(std::size_t /*readings*/) override {}
    void note(const std::string& message) override { m_tell(message); }
    void opened(const SourceInfo& /*info*/) override {}
    StationId station(std::string_view name) override;
    bool send(const SourceStep& step, const Fill& fill) override;

private:
    std::ostream& m_out;
    bool m_strict;
    std::function<bool()> m_stop;
    std::function<void(const std::string&)> m_tell;
    StationNames m_names;
    /// For each station, its line up to the time.
    std::vector<std::string> m_lineStarts;
    std::vector<float> m_readings;
    std::string m_line;
    std::uint64_t m_updates = 0;
    std::uint64_t m_skipped = 0;
    bool m_pastStart = false;
};

} // namespace tidemark
