#pragma once

#include "merged_streams.h"
#include "source_spec.h"

namespace tidemark {

/// Plays streams together in time order, and seeks and loops as its output asks.
class Playback final : public Source {
public:
    Playback(SourceSpec spec, Streams streams) : m_spec(std::move(spec)), m_streams(std::move(streams)) {}

    bool isLive() const override { return false; }
    void run(SourceOutput& output) override;

private:
    SourceInfo openAll(InputLog& log);
    /// Plays until the end, or until the output asks for a seek or a stop. True if it was the end.
    bool playOn(MergedStreams& streams, SourceOutput& output, std::uint64_t& updates) const;
    std::string whyNothingPlayed(const SourceInfo& info) const;

    SourceSpec m_spec;
    Streams m_streams;
};

} // namespace tidemark
