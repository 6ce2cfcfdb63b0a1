#pragma once

#include "engine/history/snapshot_builder.h"
#include "engine/pipeline/channels/channels.h"

namespace tidemark {

inline HistoryChannel historyChannelOf(const Channel& channel)
{
    return {channel.id, channel.isGroup()};
}

/// Finds the channels that a window has asked for. They need not exist yet, and a seek may take them away for a while.
class ShownChannels {
public:
    ShownChannels(const Channels& channels, const Clock& clock) : m_channels(channels), m_clock(clock) {}

    /// See Engine::show() and Engine::showSideBySide().
    void want(ChannelName channel);
    void wantSideBySide(std::vector<ChannelName> channels) { m_sideBySide = std::move(channels); }
    /// Looks for the wanted channel again, and tells the history of the one that it has found.
    void update(SnapshotBuilder& history);
    /// Call it before the channels are dropped.
    void forgetChannels();

    /// Null if the group has no station with that variable.
    const Channel* channel() const { return m_shown; }
    const Fleet& fleet() const { return m_shown != nullptr ? m_shown->fleet : m_noStations; }

    /// The two halves of a snapshot, as in SnapshotBuilder. The function that it returns is the second.
    std::function<void()> beginSnapshot(SnapshotBuilder& history, bool hasChecks, Snapshot& snapshot) const;

private:
    /// A station in its other channel of the variable: its group's, or the whole fleet's if its group is shown.
    struct Counterpart {
        const Channel* channel = nullptr;
        StationId id = 0;
    };

    void listChannels();
    ShownChannel forHistory() const;
    Counterpart counterpartOf(const std::string& station) const;
    static Verdict withCounterpart(Verdict own, const Counterpart& other);

    const Channels& m_channels;
    const Clock& m_clock;
    const Fleet m_noStations = {};
    ChannelName m_wanted;
    std::vector<ChannelName> m_sideBySide;

    std::shared_ptr<const ChannelList> m_list = std::make_shared<ChannelList>();
    TimeBudget m_listing{{.share = 0.002, .longestPeriod = std::chrono::seconds(1)}};
    ChannelName m_name;
    const Channel* m_shown = &m_channels.first();
    const Channel* m_whole = m_shown;
};

} // namespace tidemark
