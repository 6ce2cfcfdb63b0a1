#include "engine/pipeline/channels/router.h"

#include <fmt/format.h>

#include <unordered_set>

namespace tidemark {
namespace {

/// For the memory cap, a channel counts as so many stations.
constexpr std::size_t stationsForAChannel = 32;

} // namespace

/// What follows from the name of one of a source's series.
struct Router::Route {
    Channel* whole = nullptr;
    Channels::Membership* member = nullptr;
    /// What the roster or the input says, if either does.
    std::optional<Channels::Group> group;
    /// The roster overrules the input, so a recording's steps for groups do not hold.
    bool overrulesInput = false;
    std::optional<Location> location;
    /// Why its steps cannot be admitted, if `whole` is null.
    std::string_view obstacle;
};

/// A source as one kind of channel sees it: its series are stations.
class Router::ChannelOrigin final : public StepOrigin {
public:
    ChannelOrigin(SourceRunner& source, bool countsDrops)
        : StepOrigin(source.id(), source.isLive()), m_source(source), m_countsDrops(countsDrops)
    {
    }

    std::string stationName(StationId own) const override
    {
        return std::string(SeriesName::unpack(m_source.stationName(own)).station);
    }

    void countDropped(std::string_view cause, const std::function<std::string()>& what) override
    {
        if (m_countsDrops) {
            m_source.countDropped(cause, what);
        }
    }

private:
    SourceRunner& m_source;
    const bool m_countsDrops;
};

struct Router::SourceRoutes {
    /// The channel that a series' steps for a group last went to.
    struct GroupRoute {
        Channels::Group group = nullptr;
        Channel* channel = nullptr;
    };

    explicit SourceRoutes(SourceRunner& source) : forWholeFleets(source, true), forGroups(source, false) {}

    void forgetRoutes()
    {
        routes.clear();
        groupRoutes.clear();
        forWholeFleets.forgetFleetIds();
        forGroups.forgetFleetIds();
    }

    ChannelOrigin forWholeFleets;
    ChannelOrigin forGroups;
    /// Both go by the source's own numbers, as of this numbering.
    std::vector<Route> routes;
    std::vector<GroupRoute> groupRoutes;
    std::uint64_t numbering = 0;
    /// The last batch ended after the whole fleet had taken the source's next step, and before its group had.
    bool owesGroup = false;
    /// Whether the whole fleet has applied the last step as an update.
    bool wasApplied = false;
};

Router::Router(Channels& channels, const EngineSettings& settings, const Clock& clock)
    : m_channels(channels), m_settings(settings), m_clock(clock)
{
}

Router::~Router() = default;

void Router::admit(SourceRunner& source, std::span<const Step> arrived, bool anyLive,
                   const Admission::FindInFlight& findInFlight, RoutedBatch& into)
{
    into.clear();
    const Readings readings = source.feed().readingsOf(arrived);
    into.isPlain = m_channels.size() == 1 && !m_settings.roster && !source.hasNamedSeries();
    if (into.isPlain) {
        Channel& only = m_channels.first();
        AdmittedBatch& admitted = into.addPart(only).admitted;
        admitted.windows = source.feed().windows();
        only.admission.setAnyLive(anyLive);
        only.admission.admit(source, arrived, readings, m_settings.expiry, findInFlight, admitted);
        into.updates = admitted.updates;
        into.taken = admitted.taken;
        return;
    }
    if (m_channels.cap().isSet() && !m_load) {
        m_load.emplace();
        for (const Channel& channel : m_channels.all()) {
            countLoad(channel, true);
        }
    }
    Context context{source, routesOf(source), findInFlight, into, readings, anyLive, Admission::epochOf(m_clock)};
    while (into.taken < arrived.size() && !context.isClosed && take(context, arrived[into.taken])) {
        ++into.taken;
    }
    endBatch(context);
}

void Router::endBatch(Context& context)
{
    const RoutedBatch& into = context.batch;
    if (into.parts.empty()) {
        partOf(context, m_channels.first());
    }
    for (ChannelPart* const part : into.parts) {
        Channel& channel = *part->channel;
        channel.admission.end();
        channel.openPart = nullptr;
        part->view.fleet = part->admitted.fleet;
        m_width = std::max(m_width, channel.fleet.width());
    }
}

Router::SourceRoutes& Router::routesOf(SourceRunner& source)
{
    if (m_channels.dropUnknownMembers()) {
        for (const auto& [id, routes] : m_sources) {
            routes->forgetRoutes();
        }
    }
    std::unique_ptr<SourceRoutes>& routes = m_sources[source.id()];
    if (!routes) {
        routes = std::make_unique<SourceRoutes>(source);
    }
    if (const std::uint64_t numbering = source.numbering(); std::exchange(routes->numbering, numbering) != numbering) {
        routes->forgetRoutes();
    }
    return *routes;
}

const Router::Route& Router::routeOf(Context& context, StationId own)
{
    SourceRoutes& known = context.routes;
    if (own >= known.routes.size()) {
        known.routes.resize(own + 1);
        known.groupRoutes.resize(own + 1);
    }
    Route& route = known.routes[own];
    if (route.whole == nullptr) {
        findRoute(SeriesName::unpack(context.source.stationName(own)), route);
    }
    return route;
}

[[gnu::noinline]] void Router::findRoute(const SeriesName& name, Route& route)
{
    static const std::string tooManyGroups = fmt::format("the limit of {} groups is reached", maxGroups);
    static const std::string tooManyVariables = fmt::format("the limit of {} variables is reached", maxVariables);
    const Roster::Entry* const listed = m_settings.roster ? m_settings.roster->find(name.station) : nullptr;
    route.overrulesInput = listed != nullptr && !listed->group.empty() && name.group != listed->group;
    route.location = listed != nullptr ? listed->location : std::nullopt;
    if (route.overrulesInput || name.group) {
        route.group = m_channels.groupNamed(route.overrulesInput ? listed->group : *name.group);
        if (!route.group) {
            route.obstacle = tooManyGroups;
            return;
        }
    }
    const ChannelName channel{std::string(name.variable)};
    const bool isNew = m_channels.find(channel) == nullptr;
    if (isNew && !hasRoomForChannel()) {
        route.obstacle = "--memory has no room for another variable";
        ++m_refusedChannels;
        return;
    }
    route.whole = m_channels.open(channel);
    route.obstacle = tooManyVariables;
    if (route.whole != nullptr) {
        route.member = &m_channels.membershipOf(name.station);
        if (listed != nullptr && !listed->group.empty() && name.group) {
            route.member->withoutRoster = m_channels.groupNamed(*name.group).value_or(nullptr);
        }
    }
    if (route.whole != nullptr && isNew) {
        countLoad(*route.whole, true);
    }
}

/// Returns false if the step must wait for the next batch.
bool Router::take(Context& context, Step step)
{
    const Route& route = routeOf(context, step.header.station);
    if (route.whole == nullptr) {
        if (step.countsAsUpdate()) {
            context.source.countDropped(route.obstacle, [&] {
                return fmt::format("the update of {} at {}",
                                   SeriesName::unpack(context.source.stationName(step.header.station)).quoted(),
                                   formatTime(step.time));
            });
        }
        return true;
    }
    if (route.location && !step.hasLocation) {
        step.hasLocation = true;
        step.location = *route.location;
    }
    if (step.marks.forGroup) {
        return route.overrulesInput || takeInGroup(context, step, route.group.value_or(nullptr));
    }
    const bool groupIsRecorded = step.marks.forWholeFleet && !route.overrulesInput;
    if (!std::exchange(context.routes.owesGroup, false)) {
        if (!settleGroup(context, route, step)) {
            return false;
        }
        const Outcome outcome = offer(context, *route.whole, step, route.member->group);
        if (outcome == Outcome::Postponed || outcome == Outcome::Refused) {
            return outcome == Outcome::Refused;
        }
        route.member->isSettled = true;
        context.routes.wasApplied = outcome == Outcome::Admitted && step.isUpdate();
    }
    // A late update goes to the group too, which must see it to follow a clock that has stepped back.
    context.routes.owesGroup = !groupIsRecorded && !takeInGroup(context, step, route.member->group);
    context.batch.updates += !context.routes.owesGroup && context.routes.wasApplied ? 1 : 0;
    return !context.routes.owesGroup;
}

/// Puts the station in the group that this step names. Returns false if the step must wait for that.
bool Router::settleGroup(Context& context, const Route& route, const Step& step)
{
    Channels::Membership& member = *route.member;
    const bool onlyWithdraws = step.kind == StepKind::Silent && step.header.count == 0;
    if (!route.group || *route.group == member.group || (onlyWithdraws && member.isSettled)) {
        return true;
    }
    if (!member.isSettled || (step.marks.forWholeFleet && !route.overrulesInput)) { // A recording has the move's steps.
        member.group = *route.group;
        return true;
    }
    const std::string station = context.routes.forWholeFleets.stationName(step.header.station);
    const Fleet& fleet = route.whole->fleet;
    if (const std::optional<StationId> id = fleet.names().find(station);
        id && context.source.isLive() && !step.stampedOnArrival && step.time < fleet.station(*id).lastTime) {
        return true; // A straggler does not take the station back to the group that it has left.
    }
    if (context.batch.parts.empty()) {
        move(context, std::array{Move{station, *route.group}});
    }
    return false;
}

/// Returns false if the step must wait for the next batch.
bool Router::takeInGroup(Context& context, Step step, Channels::Group group)
{
    if (group == nullptr) {
        return true;
    }
    const StationId own = step.header.station;
    SourceRoutes::GroupRoute& route = context.routes.groupRoutes[own];
    if (route.group != group) [[unlikely]] {
        const ChannelName name{context.routes.routes[own].whole->name.variable, *group};
        const bool isNew = m_channels.find(name) == nullptr;
        route = {group, m_channels.open(name)};
        if (isNew) {
            countLoad(*route.channel, true);
        }
        context.routes.forGroups.forgetFleetId(own); // That was its id in another group.
    }
    const bool followsPutBack = !context.batch.parts.empty() && context.batch.parts.front()->admitted.putBack;
    return !followsPutBack && offer(context, *route.channel, step, group) != Outcome::Postponed;
}

ChannelPart& Router::partOf(Context& context, Channel& channel)
{
    if (channel.openPart == nullptr) [[unlikely]] {
        channel.openPart = &context.batch.addPart(channel);
        AdmittedBatch& admitted = channel.openPart->admitted;
        admitted.windows = context.source.feed().windows();
        channel.admission.setAnyLive(context.anyLive);
        channel.admission.begin(channel.isGroup() ? context.routes.forGroups : context.routes.forWholeFleets,
                                context.readings, context.findInFlight, admitted);
    }
    return *channel.openPart;
}

Router::Outcome Router::offer(Context& context, Channel& channel, const Step& step, Channels::Group group)
{
    ChannelPart& part = partOf(context, channel);
    const bool isFirst = context.batch.parts.size() == 1 && context.batch.order.empty();
    if (m_load) {
        countLoad(channel, false);
        channel.admission.setOthersLoad({m_load->stations + stationsForAChannel, m_load->readings});
    }
    const Outcome outcome =
        channel.admission.admitOne(channel.isGroup() ? context.routes.forGroups : context.routes.forWholeFleets, step,
                                   context.epoch + step.since.time_since_epoch(), m_settings.expiry, isFirst);
    countLoad(channel, true);
    placeNewSteps(context, part, group);
    context.isClosed = context.isClosed || part.admitted.putBack.has_value();
    return outcome;
}

/// `group` is that of the station whose step was offered. Other stations may have expired with it.
void Router::placeNewSteps(Context& context, ChannelPart& part, Channels::Group group)
{
    Channel& channel = *part.channel;
    for (std::size_t i = part.places.size(); i < part.admitted.steps.size(); ++i) {
        Step& step = part.admitted.steps[i];
        step.marks.forGroup = channel.isGroup();
        step.marks.forWholeFleet = !channel.isGroup();
        const bool mayBeAnothers = step.kind == StepKind::Silent && !channel.isGroup();
        part.places.push_back(
            {&part.view, mayBeAnothers ? m_channels.groupOf(channel.fleet.names()[step.header.station]) : group});
        context.batch.order.push_back({&part, static_cast<std::uint32_t>(i)});
    }
    if (channel.fleet.forgotten() > 0 && channel.admission.wantsRenumbering()) {
        m_toRenumber.push_back(&channel);
        context.isClosed = true;
    }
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

void Router::countLoad(const Channel& channel, bool adds)
{
    if (m_load) {
        const std::size_t stations = channel.fleet.known() + stationsForAChannel;
        m_load->stations = adds ? m_load->stations + stations : m_load->stations - stations;
        m_load->readings = adds ? m_load->readings + channel.fleet.held() : m_load->readings - channel.fleet.held();
    }
}

bool Router::hasRoomForChannel() const
{
    return !m_load || m_channels.cap().fits(m_load->stations + stationsForAChannel, m_load->readings, width());
}

std::vector<Channel*> Router::takeChannelsToRenumber()
{
    std::vector<Channel*> channels = std::exchange(m_toRenumber, {});
    channels.push_back(&m_channels.first());
    std::ranges::sort(channels, {}, &Channel::id);
    channels.erase(std::ranges::unique(channels).begin(), channels.end());
    std::erase_if(channels, [](const Channel* channel) { return !channel->admission.wantsRenumbering(); });
    return channels;
}

void Router::startOver()
{
    for (const auto& [id, routes] : m_sources) {
        routes->forgetRoutes();
    }
    m_toRenumber.clear();
    m_load.reset();
    m_width = Width::Narrow;
    for (Channel& channel : m_channels.all()) {
        channel.admission.setOthersLoad({});
        m_width = std::max(m_width, channel.fleet.width());
    }
}

void Router::forgetSource(SourceId source)
{
    m_sources.erase(source);
}

std::size_t Router::stationsHolding() const
{
    std::size_t holding = 0;
    for (const Channel* const whole : m_channels.wholeFleets()) {
        holding += whole->fleet.holding();
    }
    return holding;
}

std::uint64_t Router::refused() const
{
    std::uint64_t refused = m_refusedChannels;
    for (const Channel* const whole : m_channels.wholeFleets()) {
        refused += whole->admission.refused();
    }
    return refused;
}

} // namespace tidemark
