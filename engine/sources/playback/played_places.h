#pragma once

#include "engine/sources/playback/merged_streams.h"

namespace tidemark {

/// Keeps the place of played inputs in a store, if there is one. Each input is a lane. Its bookmark has a position, and
/// counts the steps at that position.
class PlayedPlaces {
public:
    PlayedPlaces(const std::vector<std::string>& inputs, SourceOutput& output);

    /// Whether an earlier run has played any of the inputs.
    bool hasResumed() const { return m_hasResumed; }
    /// Call it once for each step. Returns false if an earlier run has had it; otherwise the caller must send it.
    bool isNew(const SourceStep& step, const MergedStreams& streams) { return m_inputs.empty() || mark(step, streams); }
    bool isResuming(std::size_t stream) const { return !m_inputs.empty() && m_inputs[stream].saved; }
    /// After a seek nothing is left out.
    void stopResuming();
    /// Tells how many updates were left out, unless it has already.
    void tellOfSkipped();

private:
    struct Input {
        Lane lane;
        Bookmark reached = {INT64_MIN};
        std::optional<Bookmark> saved = std::nullopt;
        /// An earlier run has followed it, and so has a bookmark of another kind.
        bool wasFollowed = false;
    };

    bool mark(const SourceStep& step, const MergedStreams& streams);
    bool isInStore(const SourceStep& step, const std::string& series) const;

    SourceOutput& m_output;
    std::vector<Input> m_inputs;
    bool m_hasResumed = false;
    std::size_t m_resuming = 0;
    std::uint64_t m_skipped = 0;
};

} // namespace tidemark
