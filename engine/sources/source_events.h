#pragma once

#include "engine/formats/row.h"
#include "engine/recording/recording_format.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tidemark {

// What a source reports besides its steps. The texts are valid only during the call that passes them.

/// The fleet's median along a source, in order of position.
using Overview = std::vector<OverviewPoint>;
/// By variable. The name is empty for a source's only variable, and for the one that a recording has an overview of.
using Overviews = std::map<std::string, Overview>;

/// What a source knows about itself once it has opened.
struct SourceInfo {
    Layout layout;
    /// The speed at which it plays unless the user chooses one.
    double naturalSpeed = 1;
    /// At the natural speed, a longer silence is cut to this.
    Duration longestSilence = Duration::max();
    /// Empty unless the source is known to end.
    std::optional<std::uint64_t> totalUpdates;
    /// From its first update to its last, if it has a natural end.
    std::optional<TimeSpan> span;
    bool seekable = false;
    std::shared_ptr<const Overviews> overviews = nullptr;
    /// Whether its updates have times of their own.
    bool timed = true;
    /// What the user can try if a live source receives nothing.
    std::string advice = {};
    /// Whether it converts its readings to the leading unit by itself.
    bool convertsUnits = false;
};

/// A bad row, as "file:line: cause". Reporting it throws if bad rows are fatal.
struct SkippedRow {
    std::string_view message;
};

/// Readings that were NaN, infinite or a missing-value code.
struct MissingReadings {
    std::size_t count = 0;
};

/// Updates that the input is known to have had, but cannot give.
struct LostUpdates {
    std::uint64_t count = 0;
};

/// Senders that a listener has turned away or disconnected. What they would have sent is not known.
struct RefusedSenders {
    std::uint64_t count = 0;
};

/// Something the user should know about how the input is read.
struct SourceNote {
    std::string_view message;
};

/// The source starts to read input number `input`, counting from 0, of `inputs`.
struct OpeningInput {
    std::size_t input = 0;
    std::size_t inputs = 1;
};

/// The share of that input that has been read.
struct LoadProgress {
    double share = 0;
};

/// Where a station is from this time on. Unlike the others, it may be reported by several threads at once.
struct StationLocated {
    std::string_view station;
    std::optional<Time> time;
    Location location;
};

struct ReceivedBytes {
    std::size_t count = 0;
};

/// A live source cannot hear its stations for now, through no fault of theirs or of the link's, or can again.
struct Listening {
    bool isListening = true;
};

enum class LinkEventKind {
    Up,
    /// The source will try again.
    Down,
    /// Something was refused or lost, but the link is still up.
    Trouble,
    /// Something harmless has happened, such as a client connecting or leaving.
    Event,
    /// What the source is doing now. It shows in the status and is not logged.
    Detail,
};

/// News of a live source's connection.
struct LinkEvent {
    LinkEventKind kind = LinkEventKind::Event;
    std::string_view text;
};

using SourceEvent = std::variant<SourceInfo, SkippedRow, MissingReadings, LostUpdates, RefusedSenders, SourceNote,
                                 OpeningInput, LoadProgress, StationLocated, ReceivedBytes, Listening, LinkEvent>;

/// This many messages of one kind are shown before the rest are only counted. See MessageLimiter.
inline constexpr std::uint64_t messagesOfAKind = 5;

} // namespace tidemark
