#pragma once

#include "engine/sources/playback/merged_streams.h"
#include "engine/sources/playback/played_places.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

/// Plays streams together in time order, and seeks and loops as its output asks.
class Playback final : public Source {
public:
    Playback(SourceSpec spec, Streams streams);

    bool isLive() const override { return false; }
    void run(SourceOutput& output) override;

private:
    SourceInfo openAll(SourceLog& log);
    /// Plays until the end, or until the output asks for a seek or a stop. True if it was the end.
    bool playOn(MergedStreams& streams, PlayedPlaces& places, SourceOutput& output, std::uint64_t& updates) const;
    std::string whyNothingPlayed(const SourceInfo& info) const;

    SourceSpec m_spec;
    Streams m_streams;
    std::vector<std::size_t> m_windows;
    /// One for each stream that has been opened.
    std::vector<Conversions> m_conversions;
    /// Whether inputs name their own value columns. If so, differing columns get no note.
    bool m_chosenEach = false;
};

} // namespace tidemark
