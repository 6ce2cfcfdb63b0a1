#include "engine/pipeline/channels/shown_channels.h"

namespace tidemark {
namespace {

/// Stands for a channel that does not exist, so its history stays empty.
constexpr HistoryChannel absentChannel{UINT32_MAX, true};

} // namespace

void ShownChannels::want(ChannelName channel)
{
    m_wanted = std::move(channel);
    listChannels();
}

void ShownChannels::listChannels()
{
    ChannelList list;
    std::set<std::string_view> groups;
    for (const Channel& channel : m_channels.all()) {
        if (channel.fleet.known() > 0 && channel.isGroup()) {
            groups.insert(channel.name.group);
        } else if (channel.fleet.known() > 0) {
            list.variables.push_back(channel.name.variable);
        }
    }
    list.groups.assign(groups.begin(), groups.end());
    // A seek empties all channels for a moment.
    if (!list.variables.empty() && list != *m_list) {
        m_list = std::make_shared<ChannelList>(std::move(list));
    }
}

void ShownChannels::update(SnapshotBuilder& history)
{
    if (m_list->variables.empty()) {
        listChannels();
    } else {
        m_listing.runIfDue(m_clock, [this] { listChannels(); });
    }
    const auto& [variables, groups] = *m_list;
    if (variables.empty()) {
        return;
    }
    m_name = {std::ranges::count(variables, m_wanted.variable) > 0 ? m_wanted.variable : variables.front(),
              std::ranges::binary_search(groups, m_wanted.group) ? m_wanted.group : ""};
    m_shown = m_channels.find(m_name);
    m_whole = m_channels.find({m_name.variable});
    history.show(forHistory());
}

void ShownChannels::forgetChannels()
{
    m_list = std::make_shared<ChannelList>();
    m_name = {};
    m_shown = m_whole = &m_channels.first();
}

ShownChannel ShownChannels::forHistory() const
{
    return {m_shown != nullptr ? historyChannelOf(*m_shown) : absentChannel, &fleet(), historyChannelOf(*m_whole),
            &m_whole->fleet};
}

ShownChannels::Counterpart ShownChannels::counterpartOf(const std::string& station) const
{
    const Channel* other = m_whole;
    if (m_shown == m_whole) {
        const Channels::Group group = m_channels.groupOf(station);
        other = group != nullptr ? m_channels.find({m_name.variable, *group}) : nullptr;
    }
    const std::optional<StationId> id = other != nullptr ? other->fleet.names().find(station) : std::nullopt;
    return id ? Counterpart{other, *id} : Counterpart();
}

/// A station is checked against its group. It is silent if either channel finds it so.
Verdict ShownChannels::withCounterpart(Verdict own, const Counterpart& other)
{
    const StationChecks* const checks = other.channel != nullptr ? other.channel->analysis.checks() : nullptr;
    if (checks == nullptr) {
        return own;
    }
    const Verdict there = checks->flagsOf(other.id);
    const bool isSilentThere = (there.raised() >> static_cast<unsigned>(Check::Silent) & 1U) != 0;
    const Flag silence = isSilentThere ? there[Check::Silent] : own[Check::Silent];
    own.flags = other.channel->isGroup() ? there.flags : own.flags;
    own[Check::Silent] = silence;
    return own;
}

std::function<void()> ShownChannels::beginSnapshot(SnapshotBuilder& history, bool hasChecks, Snapshot& snapshot) const
{
    snapshot.channel = m_name;
    snapshot.channels = m_list;
    SnapshotNotes notes = history.beginSnapshot(forHistory(), hasChecks, snapshot);

    std::vector<Counterpart> ofRows;
    std::vector<Counterpart> ofTraces;
    if (!m_list->groups.empty()) {
        for (std::size_t i = 0; i < snapshot.rows.size(); ++i) {
            const Counterpart& other =
                ofRows.emplace_back(counterpartOf(fleet().names()[static_cast<StationId>(snapshot.firstRow + i)]));
            snapshot.rowGroups.push_back(
                other.channel != nullptr && other.channel->isGroup() ? other.channel->name.group : m_name.group);
        }
        for (const StationTrace& trace : snapshot.traces) {
            ofTraces.push_back(counterpartOf(trace.name));
        }
    }
    std::vector<HistoryChannel> sideBySide;
    for (const ChannelName& name : m_sideBySide) {
        const Channel* const channel = m_channels.find(name);
        sideBySide.push_back(channel != nullptr ? historyChannelOf(*channel) : absentChannel);
        snapshot.sideBySide.push_back({name, nullptr});
    }

    return [&history, &snapshot, shown = m_shown, notes = std::move(notes), ofRows = std::move(ofRows),
            ofTraces = std::move(ofTraces), sideBySide = std::move(sideBySide)] {
        for (std::size_t i = 0; i < sideBySide.size(); ++i) {
            snapshot.sideBySide[i].fleet = history.quantilesOf(sideBySide[i]);
        }
        const StationChecks* const checks = shown != nullptr ? shown->analysis.checks() : nullptr;
        history.finishSnapshot(notes, checks, snapshot);
        for (std::size_t i = 0; checks != nullptr && i < ofRows.size(); ++i) {
            if (StationRow& row = snapshot.rows[i]; !row.forgotten) {
                row.flags =
                    withCounterpart(checks->flagsOf(static_cast<StationId>(snapshot.firstRow + i)), ofRows[i]).raised();
            }
        }
        for (std::size_t i = 0; shown != nullptr && i < notes.shownIds.size(); ++i) {
            snapshot.traces[i].outlook = shown->analysis.outlookOf(notes.shownIds[i]);
        }
        for (std::size_t i = 0; i < ofTraces.size(); ++i) {
            if (std::optional<Verdict>& verdict = snapshot.traces[i].verdict) {
                verdict = withCounterpart(*verdict, ofTraces[i]);
            }
        }
    };
}

} // namespace tidemark
