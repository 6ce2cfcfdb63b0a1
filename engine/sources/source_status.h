#pragma once

#include "engine/sources/source.h"
#include "engine/sources/source_spec.h"

namespace tidemark {

class StationLocations;

/// What did not reach the index.
struct Losses {
    /// Bad rows, and unusable files in a folder.
    std::uint64_t skipped = 0;
    /// Updates that were late, stamped in the future, past the limit on stations, in a damaged recording, or lost by
    /// a link that cannot wait.
    std::uint64_t dropped = 0;
    /// Readings that were NaN, infinite or a missing-value code.
    std::uint64_t missing = 0;
    /// Senders that a listener has turned away or disconnected.
    std::uint64_t refusedSenders = 0;

    Losses& operator+=(const Losses& other)
    {
        skipped += other.skipped;
        dropped += other.dropped;
        missing += other.missing;
        refusedSenders += other.refusedSenders;
        return *this;
    }
};

/// The activity of a live source that cannot reach its peer.
inline constexpr const char* retrying = "trying again";

struct SourceStatus {
    /// A live source is waiting while it cannot reach its peer.
    enum class State { Opening, Running, Paused, Finished, Failed, Waiting };

    SourceId id = 0;
    SourceSpec spec;
    SourceInfo info;
    State state = State::Opening;
    /// The speed in effect.
    double speed = 1;
    std::uint64_t applied = 0;
    /// Those of the dropped updates whose stations were out of service. They are no fault.
    std::uint64_t outOfService = 0;
    /// The position of the last step applied.
    std::optional<Time> position;
    std::optional<TimeSpan> loop;
    /// A pause lasts through seeks, and at the end of the input.
    bool paused = false;
    Losses losses;
    /// The latest messages about notes, bad rows and drops, and how many there have been in all.
    std::vector<std::string> messages;
    std::uint64_t messageCount = 0;
    /// Lines that say how many messages were left out. Each moves to `messages` or `events` when it is due.
    std::vector<std::string> untoldCounts;
    /// Why it failed.
    std::string error;
    bool live = false;
    /// Counts updates and bad rows. Those that are not yet applied, skipped or dropped are in the feed.
    std::uint64_t received = 0;
    /// Its feed is not empty.
    bool updatesWait = false;
    std::uint64_t bytes = 0;
    double updatesPerSecond = 0;
    /// What a live source is doing, such as "listening on 127.0.0.1:9000".
    std::string activity;
    /// The latest bad row, drop or trouble with the link.
    std::string lastError;
    /// The latest messages about the link, and how many there have been in all.
    std::vector<std::string> events;
    std::uint64_t eventCount = 0;
    /// What share of its files has been read, while it is opening.
    double loaded = 0;
    /// Null unless the engine sends snapshots.
    std::shared_ptr<const StationLocations> locations = nullptr;
    /// It differs between sources that have had the same id.
    std::uint64_t run = 0;

    bool ended() const { return state == State::Finished || state == State::Failed; }

    /// The updates that show the source to be well.
    std::uint64_t heard() const { return applied + outOfService; }
};

/// Whether it has given updates that cannot be read again.
inline bool hasLiveData(const SourceStatus& source)
{
    return source.live && source.applied > 0;
}

/// Why a live source has given no update, and what to do.
std::string whyNothing(const SourceStatus& source);

} // namespace tidemark
