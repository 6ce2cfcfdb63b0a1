#pragma once

#include "engine/core/readings.h"
#include "engine/core/time.h"

#include <map>
#include <unordered_map>

// What lets a source go on where an earlier run on the same store has ended.

namespace tidemark {

/// One sequence of updates that can be read again: a file, or a partition of a topic.
struct Lane {
    /// A checksum of the input's path or address. See laneInputOf().
    std::uint32_t input = 0;
    std::uint32_t part = 0;

    /// The parts of an input that is played, and not followed, count from here.
    static constexpr std::uint32_t firstPlayedPart = 1U << 31;

    bool isPlayed() const { return part >= firstPlayedPart; }
    auto operator<=>(const Lane&) const = default;
};

/// It leaves out a URL's secrets and settings, and is the same from any working folder.
std::uint32_t laneInputOf(const std::string& input);

/// How far a lane has been applied. Each kind of source gives the first two their meaning.
struct Bookmark {
    std::int64_t place = 0;
    std::int64_t detail = 0;
    /// How many updates have been applied that belong to that place.
    std::uint64_t updates = 0;

    bool operator==(const Bookmark&) const = default;
};

using Bookmarks = std::map<Lane, Bookmark>;

/// A change to the bookmarks, which holds once the steps before it have been applied.
struct Mark {
    /// How many of the steps that the source sends next come before it.
    std::size_t stepsBefore = 0;
    Lane lane;
    /// Empty if the lane has ended for good.
    std::optional<Bookmark> bookmark;
    /// How many of the steps after it are updates of that place.
    std::size_t updatesAfter = 0;
};

/// Texts from early in an input that its later parts cannot be read without, such as headers.
using Preambles = std::map<std::pair<std::uint32_t, std::string>, std::string>;

struct Resumption {
    struct Series {
        Time last;
        /// Empty if they are many and no sliding window needs them.
        ReadingBuffer values;
    };

    Bookmarks bookmarks;
    /// By the input, as in a Lane, and a name of the source's choice.
    Preambles preambles;
    /// The series that this source was the last to update, by their packed names without groups.
    std::unordered_map<std::string, Series> series = {};
    /// The inputs that it had before and has no more.
    std::vector<std::uint32_t> formerInputs = {};
    /// What the other sources keep under stationPreamble.
    std::vector<std::string> othersStations = {};
};

/// The preamble with the name that a source has made up for its station. A restart with other inputs would make
/// another.
inline constexpr const char* stationPreamble = "\nstation";

} // namespace tidemark
