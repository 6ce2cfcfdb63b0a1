#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

inline constexpr std::size_t maxVariables = 256;
inline constexpr std::size_t maxGroups = 4096;

/// A channel is one variable of one group, or of the whole fleet. Channels are numbered from 0, in order of first
/// appearance.
using ChannelId = std::uint32_t;

struct Variable {
    std::string name;
    /// Empty if the input states none.
    std::string unit = {};

    bool operator==(const Variable&) const = default;
};

/// A series is one variable of one station.
///
/// Sources number series where they would number stations, so they pack the three parts into one text. A station's name
/// by itself is such a text too. All parts are UTF-8, which never has the bytes that separate them.
struct SeriesName {
    std::string_view station;
    /// Empty if the input's one variable has no name.
    std::string_view variable = {};
    /// Empty text if the station is in no group. Nothing if the input does not speak of groups.
    std::optional<std::string_view> group = std::nullopt;

    /// The parts point into the text.
    static SeriesName unpack(std::string_view packed);
    /// Whether the text has more than a station's name.
    static bool isPacked(std::string_view text);

    bool isPlain() const { return variable.empty() && !group; }
    void appendPackedTo(std::string& text) const;
    std::string packed() const;
    /// For a message: `"44013"`, or `"44013" (WVHT)`.
    std::string quoted() const;

    bool operator==(const SeriesName&) const = default;
};

/// The packed name without its group: what stays the same when the station moves to another.
std::string_view withoutGroup(std::string_view packed);

} // namespace tidemark
