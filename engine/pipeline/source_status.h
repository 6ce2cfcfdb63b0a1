#pragma once

#include "source.h"
#include "source_spec.h"

namespace tidemark {

using SourceId = std::uint32_t;

/// What did not reach the index.
struct Losses {
    /// Bad rows, and unusable files in a folder.
    std::uint64_t skipped = 0;
    /// Updates that were late, stamped in the future, past the limit on stations, or in a damaged recording.
    std::uint64_t dropped = 0;
    /// Readings that were NaN, infinite or a missing-value code.
    std::uint64_t missing = 0;

    Losses& operator+=(const Losses& other)
    {
        skipped += other.skipped;
        dropped += other.dropped;
        missing += other.missing;
        return *this;
    }
};

struct SourceStatus {
    enum class State { Opening, Running, Paused, Finished, Failed };

    SourceId id = 0;
    SourceSpec spec;
    SourceInfo info;
    State state = State::Opening;
    /// The speed in effect.
    double speed = 1;
    std::uint64_t applied = 0;
    /// Of the last step applied.
    std::optional<Time> position;
    std::optional<TimeSpan> loop;
    /// It stays so through seeks, and at the end.
    bool paused = false;
    Losses losses;
    /// The first few notes, bad rows and drops. The list only grows.
    std::vector<std::string> messages;
    /// Why it failed.
    std::string error;

    bool ended() const { return state == State::Finished || state == State::Failed; }
};

} // namespace tidemark
