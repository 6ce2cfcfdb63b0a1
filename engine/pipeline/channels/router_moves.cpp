// The functions of Router that move stations from one group to another, or out of the fleet.

#include "engine/pipeline/channels/source_routes.h"

#include <unordered_set>

namespace tidemark {

/// A recorded move shows in the groups' steps before the station reports again, which it may never do.
void Router::noteRecordedMove(const Route& route, const Step& step) const
{
    Channels::Membership& member = *route.member;
    const bool joins = step.kind == StepKind::Silent && step.header.count > 0;
    if (joins || (step.marks.forgets && member.withoutRoster == route.statedGroup)) {
        member.withoutRoster = joins ? route.statedGroup : nullptr;
        member.group = m_recordedGroupsHold ? member.withoutRoster : member.group;
    }
}

/// Puts the station in the group that this step names. Returns false if the step must wait for that.
bool Router::settleGroup(Context& context, const Route& route, const Step& step)
{
    Channels::Membership& member = *route.member;
    const bool onlyWithdraws = step.kind == StepKind::Silent && step.header.count == 0;
    if (!route.group || *route.group == member.group || (onlyWithdraws && member.isSettled)) {
        return true;
    }
    if (!member.isSettled) {
        member.group = *route.group;
        return true;
    }
    const std::string station = context.routes.forWholeFleets.stationName(step.header.station);
    const auto hasNewer = [&](const Channel* whole) {
        const std::optional<StationId> id = whole->fleet.names().find(station);
        return id && step.time < whole->fleet.station(*id).lastTime;
    };
    if (context.source.isLive() && !step.stampedOnArrival && std::ranges::any_of(m_channels.wholeFleets(), hasNewer)) {
        return true; // A straggler does not take the station back to the group that it has left.
    }
    if (context.batch.parts.empty()) {
        move(context, std::array{Move{station, *route.group}});
    }
    return false;
}

/// Makes a batch of silent steps, which take each station's readings of every variable from one group to the other.
/// Returns how many of the moves have fitted in.
std::size_t Router::move(Context& context, std::span<const Move> moves)
{
    constexpr std::size_t mostSeries = 1024;
    struct Held {
        const Channel* whole = nullptr;
        StationId id = 0;
        UpdateHeader readings;
        Channels::Group from = nullptr;
        Channels::Group to = nullptr;
    };
    std::vector<Held> held;
    ReadingBuffer& readings = context.batch.moved;
    readings.clear();
    std::size_t count = 0;
    for (; count < moves.size() && held.size() < mostSeries && readings.size() < maxUpdateReadings; ++count) {
        const auto& [station, to] = moves[count];
        const Channels::Group from = std::exchange(m_channels.membershipOf(station).group, to);
        for (const Channel* const whole : m_channels.wholeFleets()) {
            if (const std::optional<StationId> id = whole->fleet.names().find(station)) {
                const UpdateHeader header{0, static_cast<std::uint32_t>(readings.size()), whole->fleet.heldBy(*id)};
                held.push_back({whole, *id, header, from, to});
                readings.append(whole->admission.lastReadingsOf(*id, context.findInFlight));
            }
        }
    }
    context.readings = readings;
    for (const auto& [whole, id, header, from, to] : held) {
        const std::string& station = whole->fleet.names()[id];
        Channel* const left = from != nullptr ? m_channels.find({whole->name.variable, *from}) : nullptr;
        if (const std::optional<StationId> there = left != nullptr ? left->fleet.names().find(station) : std::nullopt) {
            ChannelPart& part = partOf(context, *left);
            left->admission.dismiss(*there);
            placeNewSteps(context, part, from);
        }
        if (to != nullptr && header.count > 0) {
            Channel& joined = *m_channels.open({whole->name.variable, *to});
            ChannelPart& part = partOf(context, joined);
            joined.admission.adopt(station, whole->fleet.station(id), header);
            placeNewSteps(context, part, to);
        }
    }
    m_load.reset();
    return count;
}

std::vector<Router::Move> Router::followRoster(const Roster* old)
{
    const auto groupIn = [](const Roster* roster, const std::string& station) {
        const Roster::Entry* const entry = roster != nullptr ? roster->find(station) : nullptr;
        return entry != nullptr ? std::string_view(entry->group) : std::string_view();
    };
    startOver();
    std::vector<Move> moves;
    std::unordered_set<std::string_view> seen;
    for (const Channel* const whole : m_channels.wholeFleets()) {
        for (StationId id = 0; id < whole->fleet.names().size(); ++id) {
            const std::string& station = whole->fleet.names()[id];
            const std::string_view before = groupIn(old, station);
            const std::string_view now = groupIn(m_settings.roster.get(), station);
            if (before == now || whole->fleet.isForgotten(id) || !seen.insert(station).second) {
                continue;
            }
            Channels::Membership& member = m_channels.membershipOf(station);
            member.isSettled = true;
            member.withoutRoster = before.empty() ? member.group : member.withoutRoster;
            const std::optional<Channels::Group> to = now.empty() ? member.withoutRoster : m_channels.groupNamed(now);
            if (to && *to != member.group) {
                moves.push_back({station, *to});
            }
        }
    }
    return moves;
}

void Router::admitRemoval(SourceRunner& source, const std::string& station, RoutedBatch& into)
{
    into.clear();
    into.isPlain = m_channels.size() == 1 && !m_settings.roster;
    const Admission::FindInFlight findNothing;
    Context context{source, routesOf(source), findNothing, into, {}, false, Admission::epochOf(m_clock)};
    for (Channel& channel : m_channels.all()) {
        if (const std::optional<StationId> id = channel.fleet.names().find(station)) {
            ChannelPart& part = partOf(context, channel);
            channel.admission.dismiss(*id);
            if (!into.isPlain) {
                placeNewSteps(context, part, m_channels.groupOf(station));
            }
        }
    }
    endBatch(context);
    m_load.reset();
}

std::size_t Router::admitMoves(SourceRunner& source, std::span<const Move> moves, bool anyLive, RoutedBatch& into)
{
    into.clear();
    into.isPlain = false;
    const Admission::FindInFlight findNothing = [](const Fleet&, StationId) { return std::optional<Readings>(); };
    Context context{source, routesOf(source), findNothing, into, {}, anyLive, Admission::epochOf(m_clock)};
    const std::size_t count = move(context, moves);
    endBatch(context);
    return count;
}

} // namespace tidemark
