#pragma once

#include "engine/fleet/fleets.h"
#include "engine/pipeline/channels/channel.h"
#include "engine/settings/engine_settings.h"

#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

namespace tidemark {

/// The engine's channels, and the group of each station. A channel is made when its first step comes, so memory follows
/// what is held. Channel 0 is always there: the whole fleet, in a variable without a name.
///
/// It belongs to the thread that admits. The later stages know only the channels of their batch.
class Channels {
public:
    /// A group's name, which stays in place until the channels are dropped. Null is no group.
    using Group = const std::string*;

    struct Membership {
        Group group = nullptr;
        /// False until one of the station's steps has been admitted.
        bool isSettled = false;
        /// The one that its input gave last. It goes back there when a roster no longer gives it one.
        Group withoutRoster = nullptr;
    };

    /// The settings must outlive it. Throws UsageError if the memory cap is too small.
    Channels(const EngineSettings& settings, const Clock& clock);

    std::size_t size() const { return m_channels.size(); }
    Channel& operator[](ChannelId id) const { return *m_channels[id]; }
    /// Any thread may ask.
    Channel& first() const { return *m_first; }
    auto all() const
    {
        return m_channels | std::views::transform([](const auto& channel) -> Channel& { return *channel; });
    }
    /// The channel of each variable that is not a group's.
    std::span<Channel* const> wholeFleets() const { return m_wholeFleets; }
    Channel* find(const ChannelName& name) const;
    /// Makes it if it is new. Returns null if that would be one variable or one group too many.
    Channel* open(const ChannelName& name);
    /// Returns nothing if that would be one group too many.
    std::optional<Group> groupNamed(std::string_view name);
    /// Leaves only channel 0.
    void dropOthers();

    /// It stays in place until dropOthers(), or until dropUnknownMembers() returns true.
    Membership& membershipOf(std::string_view station) { return m_members[std::string(station)]; }
    Group groupOf(const std::string& station) const;
    bool hasMembers() const { return !m_members.empty(); }
    /// Drops the memberships of the stations that no fleet knows, once there may be many.
    bool dropUnknownMembers();
    std::vector<std::pair<std::string, std::string>> saveGroups() const;
    /// All fleets must be as they are to stay.
    void restoreGroups(const std::vector<std::pair<std::string, std::string>>& groups);

    /// Call it before the channel's fleet is renumbered, which drops the names of forgotten stations.
    void rememberExpectedStations(const Channel& channel);
    /// Those of the roster's and the rules' stations that have had no update.
    std::vector<std::string> unheardStations() const;

    Fleets fleets() const;
    /// Quicker if there are many groups. Their ids are not the channels' own.
    Fleets fleetsWithoutGroups() const;
    /// No batch may be in flight. The caller makes the fleets forget them.
    void setOutOfService(Admission::StationSet stations) { m_outOfService = std::move(stations); }
    const MemoryCap& cap() const { return m_cap; }
    LiveClocks& clocks() const { return *m_clocks; }

    /// Call it when the prediction's settings have changed.
    void configure();
    /// Sets the names of the predictor's outputs. Returns the text of a rule whose subject does not exist, or "".
    std::string setOutputs(const std::vector<std::string>& outputs);
    /// As in Analysis, for the channels that are yet to come.
    void expectRecordedKeys(std::vector<std::string> keys, bool areAsOwn);
    bool wasRecordedWith(const std::string& key) const { return std::ranges::count(m_recordedKeys, key) > 0; }
    /// What rules and limits call the channel.
    ChannelName nameForRules(const Channel& channel) const;

private:
    void configure(Channel& channel) const;
    std::set<std::string> expectedStations() const;

    const EngineSettings& m_settings;
    const Clock& m_clock;
    const MemoryCap m_cap;
    const std::shared_ptr<LiveClocks> m_clocks = std::make_shared<LiveClocks>();
    const std::shared_ptr<LateUpdates> m_lateInWholeFleets = std::make_shared<LateUpdates>();
    const std::shared_ptr<LateUpdates> m_lateInGroups = std::make_shared<LateUpdates>();
    Admission::StationSet m_outOfService;
    std::vector<std::unique_ptr<Channel>> m_channels;
    Channel* m_first = nullptr;
    std::vector<Channel*> m_wholeFleets;
    std::map<ChannelName, Channel*> m_byName;
    std::set<std::string, std::less<>> m_groups;
    std::unordered_map<std::string, Membership> m_members;
    std::size_t m_membersKept = 0;
    std::set<std::string> m_expectedAndForgotten;
    std::vector<std::string> m_outputs;
    std::vector<std::string> m_recordedKeys;
    bool m_recordedKeysAreAsOwn = false;
};

} // namespace tidemark
