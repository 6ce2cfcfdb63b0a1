#pragma once

#include "engine/core/series/series_name.h"

namespace tidemark {

struct ChannelName {
    /// Empty if the input's one variable has no name.
    std::string variable;
    /// Empty for the whole fleet.
    std::string group = {};

    /// "WVHT in North", "WVHT", "North" or "".
    std::string text() const { return variable + (variable.empty() || group.empty() ? "" : " in ") + group; }
    auto operator<=>(const ChannelName&) const = default;
};

/// Starts the key of the part of an AnalysisState that has the other channels' states. A run that has had no other
/// channel may lack that part.
inline constexpr std::string_view channelsKeyStart = "channels: ";

inline bool isChannelsKey(std::string_view key)
{
    return key.starts_with(channelsKeyStart);
}

/// Which of the two names the results of a run have.
struct ChannelColumns {
    bool variable = false;
    bool group = false;

    bool operator==(const ChannelColumns&) const = default;
};

} // namespace tidemark
