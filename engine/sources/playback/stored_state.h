#pragma once

#include "engine/recording/recording_reader.h"
#include "engine/sources/source.h"

namespace tidemark {

/// Rebuilds the state that a store ends with: it sends the last keyframe, and then the updates after it as a warm-up.
class StoredState final : public Source {
public:
    /// What it finds on the way. It may be read once the source has ended.
    struct Findings {
        /// The source that each series was last updated by, by its packed name without a group.
        std::unordered_map<std::string, SourceId> sources;
        std::vector<std::string> losses;
    };

    /// Both must outlive it.
    StoredState(RecordingReader& reader, Findings& findings) : m_reader(reader), m_findings(findings) {}

    bool isLive() const override { return false; }
    void run(SourceOutput& output) override;

private:
    RecordingReader& m_reader;
    Findings& m_findings;
};

} // namespace tidemark
