#include "engine/pipeline/channels/channels.h"

namespace tidemark {

Channels::Channels(const EngineSettings& settings, const Clock& clock)
    : m_settings(settings), m_clock(clock),
      m_cap(settings.memoryBytes, settings.snapshots, settings.prediction.stationForecast)
{
    settings.prediction.validate(settings.quantiles, settings.recordedOutputs);
    m_first = open({});
}

Channel* Channels::find(const ChannelName& name) const
{
    const auto found = m_byName.find(name);
    return found == m_byName.end() ? nullptr : found->second;
}

Channel* Channels::open(const ChannelName& name)
{
    if (Channel* const known = find(name)) {
        return known;
    }
    if (name.group.empty() ? m_wholeFleets.size() > maxVariables
                           : !groupNamed(name.group) || open({name.variable}) == nullptr) {
        return nullptr;
    }
    // A group takes what the whole fleet has found room for.
    Channel& channel = *m_channels.emplace_back(std::make_unique<Channel>(
        static_cast<ChannelId>(m_channels.size()), name, m_settings.quantiles, name.group.empty() ? m_cap : MemoryCap(),
        m_clocks, name.group.empty() ? m_lateInWholeFleets : m_lateInGroups, m_clock));
    m_byName.emplace(name, &channel);
    channel.admission.setOutOfService(&m_outOfService);
    if (!channel.isGroup()) {
        m_wholeFleets.push_back(&channel);
    }
    configure(channel);
    channel.analysis.setOutputs(m_outputs);
    channel.analysis.noteRecordedKeys(m_recordedKeysAreAsOwn ? channel.analysis.stateKeys(m_settings.expiry)
                                                             : m_recordedKeys);
    return &channel;
}

std::optional<Channels::Group> Channels::groupNamed(std::string_view name)
{
    if (name.empty()) {
        return nullptr;
    }
    if (const auto known = m_groups.find(name); known != m_groups.end()) {
        return &*known;
    }
    return m_groups.size() < maxGroups ? std::optional(&*m_groups.emplace(name).first) : std::nullopt;
}

void Channels::dropOthers()
{
    m_channels.resize(1);
    m_wholeFleets.resize(1);
    m_byName = {{ChannelName(), &first()}};
    m_members.clear();
    m_membersKept = 0;
    m_groups.clear();
}

Channels::Group Channels::groupOf(const std::string& station) const
{
    const auto found = m_members.find(station);
    return found == m_members.end() ? nullptr : found->second.group;
}

bool Channels::dropUnknownMembers()
{
    constexpr std::size_t membersAlwaysKept = 16'384;
    if (m_members.size() < std::max(membersAlwaysKept, 2 * m_membersKept)) {
        return false;
    }
    std::erase_if(m_members, [this](const auto& member) {
        return std::ranges::none_of(
            m_wholeFleets, [&](const Channel* whole) { return whole->fleet.names().find(member.first).has_value(); });
    });
    m_membersKept = m_members.size();
    return true;
}

std::vector<std::pair<std::string, std::string>> Channels::saveGroups() const
{
    std::vector<std::pair<std::string, std::string>> groups;
    for (const auto& [station, membership] : m_members) {
        if (membership.group != nullptr) {
            groups.emplace_back(station, *membership.group);
        }
    }
    std::ranges::sort(groups);
    return groups;
}

void Channels::restoreGroups(const std::vector<std::pair<std::string, std::string>>& groups)
{
    const std::unordered_map<std::string, Membership> before = std::exchange(m_members, {});
    for (const Channel* const whole : m_wholeFleets) {
        for (StationId id = 0; size() > 1 && id < whole->fleet.names().size(); ++id) {
            const std::string& station = whole->fleet.names()[id];
            const auto known = before.find(station);
            membershipOf(station) = {.isSettled = true,
                                     .withoutRoster = known != before.end() ? known->second.withoutRoster : nullptr};
        }
    }
    for (const auto& [station, group] : groups) {
        if (const auto member = m_members.find(station); member != m_members.end()) {
            member->second.group = groupNamed(group).value_or(nullptr);
        }
    }
    m_membersKept = m_members.size();
}

std::set<std::string> Channels::expectedStations() const
{
    std::set<std::string> expected;
    if (m_settings.roster) {
        std::ranges::copy(std::views::keys(m_settings.roster->stations), std::inserter(expected, expected.end()));
    }
    for (const PredictionSettings::Naming& naming : m_settings.prediction.namings()) {
        expected.insert(naming.station);
    }
    expected.erase("");
    return expected;
}

void Channels::rememberExpectedStations(const Channel& channel)
{
    const std::set<std::string> expected = channel.isGroup() ? std::set<std::string>() : expectedStations();
    const StationNames& names = channel.fleet.names();
    for (StationId id = 0; !expected.empty() && id < names.size(); ++id) {
        if (channel.fleet.isForgotten(id) && expected.contains(names[id])) {
            m_expectedAndForgotten.insert(names[id]);
        }
    }
}

std::vector<std::string> Channels::unheardStations() const
{
    std::set<std::string> unheard = expectedStations();
    std::erase_if(unheard, [this](const std::string& station) { return m_expectedAndForgotten.contains(station); });
    for (const Channel* const whole : m_wholeFleets) {
        for (StationId id = 0; !unheard.empty() && id < whole->fleet.names().size(); ++id) {
            unheard.erase(whole->fleet.names()[id]);
        }
    }
    return {unheard.begin(), unheard.end()};
}

Fleets Channels::fleets() const
{
    Fleets fleets(first().fleet);
    for (const Channel& channel : all() | std::views::drop(1)) {
        fleets.channels.push_back(
            {channel.name, &channel.fleet, channel.isGroup() ? &*m_groups.find(channel.name.group) : nullptr});
    }
    if (size() > 1) {
        fleets.groupOf = [this](const std::string& station) { return groupOf(station); };
    }
    return fleets;
}

Fleets Channels::fleetsWithoutGroups() const
{
    Fleets fleets(first().fleet);
    for (const Channel* const whole : wholeFleets().subspan(1)) {
        fleets.channels.push_back({whole->name, &whole->fleet});
    }
    return fleets;
}

ChannelName Channels::nameForRules(const Channel& channel) const
{
    return {channel.name.variable.empty() ? m_settings.valueName : channel.name.variable, channel.name.group};
}

void Channels::configure(Channel& channel) const
{
    channel.analysis.configure(m_settings.prediction, channel.fleet, m_settings.valueName);
    channel.isPredicted = m_settings.prediction.predictsOn(nameForRules(channel));
    channel.admission.setKeepsIds(channel.isPredicted);
}

void Channels::configure()
{
    for (Channel& channel : all()) {
        configure(channel);
    }
}

std::string Channels::setOutputs(const std::vector<std::string>& outputs)
{
    m_outputs = outputs;
    for (Channel& channel : all()) {
        channel.analysis.setOutputs(outputs);
    }
    return first().analysis.ruleWithoutSubject(m_settings.prediction.rules);
}

void Channels::expectRecordedKeys(std::vector<std::string> keys, bool areAsOwn)
{
    m_recordedKeys = std::move(keys);
    m_recordedKeysAreAsOwn = areAsOwn;
}

} // namespace tidemark
