#pragma once

#include "engine/core/series/channel_name.h"
#include "engine/fleet/fleet.h"

#include <functional>

namespace tidemark {

/// The fleets of all channels. It is valid until the next batch is admitted.
struct Fleets {
    struct Channel {
        ChannelName name;
        const Fleet* fleet = nullptr;
        /// Its group, as a StepPlace has it.
        const std::string* group = nullptr;
    };
    /// Returns null for a station in no group.
    using GroupOf = std::function<const std::string*(const std::string& station)>;

    /// Channel 0 alone.
    Fleets(const Fleet& only) : channels{{{}, &only}} {}

    /// The latest of their clocks.
    std::optional<Time> clock() const
    {
        std::optional<Time> latest;
        for (const Channel& channel : channels) {
            latest = std::max(latest, channel.fleet->clock());
        }
        return latest;
    }

    /// By id.
    std::vector<Channel> channels;
    /// Empty if there has been no variable and no group.
    GroupOf groupOf;
};

} // namespace tidemark
