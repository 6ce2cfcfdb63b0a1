#include "engine/pipeline/channels/router.h"

#include "engine/pipeline/channels/source_routes.h"

#include <fmt/format.h>

namespace tidemark {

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
    const bool rosterHasGroup = listed != nullptr && !listed->group.empty();
    const std::optional<Channels::Group> stated = m_channels.groupNamed(name.group.value_or(""));
    route.location = listed != nullptr ? listed->location : std::nullopt;
    route.statesGroup = name.group.has_value();
    route.statedGroup = stated.value_or(nullptr);
    if (rosterHasGroup || name.group) {
        route.group = rosterHasGroup ? m_channels.groupNamed(listed->group) : stated;
        if (!route.group) {
            route.obstacle = tooManyGroups;
            return;
        }
    }
    const ChannelName channel{std::string(name.variable)};
    const bool isNew = m_channels.find(channel) == nullptr;
    if (isNew && !hasRoomForChannels(1)) {
        route.obstacle = "--memory has no room for another variable";
        ++m_refusedChannels;
        return;
    }
    route.whole = m_channels.open(channel);
    route.obstacle = tooManyVariables;
    if (route.whole != nullptr) {
        route.member = &m_channels.membershipOf(name.station);
    }
    if (route.whole != nullptr && isNew) {
        countLoad(*route.whole, true);
    }
}

void Router::drop(Context& context, const Step& step, std::string_view cause)
{
    if (step.countsAsUpdate()) {
        context.source.countDropped(cause, [&] {
            const std::string name = context.source.stationName(step.header.station);
            return fmt::format("the update of {} at {}", SeriesName::unpack(name).quoted(), formatTime(step.time));
        });
    }
}

/// Returns false if the step must wait for the next batch.
bool Router::take(Context& context, Step step)
{
    const Route& route = routeOf(context, step.header.station);
    if (route.whole == nullptr) {
        drop(context, step, route.obstacle);
        return true;
    }
    if (step.order == Order::ReadBefore) [[unlikely]] {
        offer(context, *route.whole, step, route.member->group);
        takeInGroup(context, step, route.member->group);
        return true;
    }
    if (route.location && !step.hasLocation) {
        step.hasLocation = true;
        step.location = *route.location;
    }
    if (step.marks.forGroup) {
        noteRecordedMove(route, step);
        return !m_recordedGroupsHold || takeInGroup(context, step, route.statedGroup);
    }
    const bool groupIsRecorded = step.marks.forWholeFleet && m_recordedGroupsHold;
    if (!std::exchange(context.routes.owesGroup, false)) {
        if (m_load && !hasRoomForGroup(route)) {
            m_refusedChannels += step.isUpdate() ? 1 : 0;
            drop(context, step, "--memory has no room for another group");
            return true;
        }
        if (groupIsRecorded) { // The recording has the steps of any move too.
            route.member->group = route.statedGroup;
        } else if (!settleGroup(context, route, step)) {
            return false;
        }
        const Outcome outcome = offer(context, *route.whole, step, route.member->group);
        if (outcome == Outcome::Postponed || outcome == Outcome::Refused) {
            return outcome == Outcome::Refused;
        }
        route.member->isSettled = true;
        if (route.statesGroup && outcome == Outcome::Admitted) {
            route.member->withoutRoster = route.statedGroup;
        }
        context.routes.wasApplied = outcome == Outcome::Admitted && step.isUpdate();
    }
    // A late update goes to the group too, which must see it to follow a clock that has stepped back.
    context.routes.owesGroup = !groupIsRecorded && !takeInGroup(context, step, route.member->group);
    context.batch.updates += !context.routes.owesGroup && context.routes.wasApplied ? 1 : 0;
    return !context.routes.owesGroup;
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
        if (isNew && step.marks.forGroup && !hasRoomForChannels(1)) { // The whole fleet's step was refused too.
            return true;
        }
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
        channel.admission.setOthersLoad({m_load->stations + stationsForAChannel(), m_load->readings});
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

void Router::countLoad(const Channel& channel, bool adds)
{
    if (m_load) {
        const std::size_t stations = channel.fleet.known() + stationsForAChannel();
        m_load->stations = adds ? m_load->stations + stations : m_load->stations - stations;
        m_load->readings = adds ? m_load->readings + channel.fleet.held() : m_load->readings - channel.fleet.held();
    }
}

/// For the memory cap, a channel counts as so many stations.
std::size_t Router::stationsForAChannel() const
{
    constexpr std::size_t withAForecast = 128;
    constexpr std::size_t forAStationForecast = 32;
    return (m_settings.prediction.forecast ? withAForecast : 4) +
           (m_settings.prediction.stationForecast ? forAStationForecast : 0);
}

bool Router::hasRoomForChannels(std::size_t count) const
{
    return !m_load ||
           m_channels.cap().fits(m_load->stations + count * stationsForAChannel(), m_load->readings, width());
}

/// Whether there is room for the channels that a step of this series may open. A move opens one for each variable.
bool Router::hasRoomForGroup(const Route& route) const
{
    const Channels::Group group = route.group.value_or(route.member->group);
    const bool moves = route.member->isSettled && group != route.member->group;
    const std::span<Channel* const> wholes = moves ? m_channels.wholeFleets() : std::span(&route.whole, 1);
    if (group == nullptr || hasRoomForChannels(wholes.size())) {
        return true;
    }
    return std::ranges::all_of(wholes, [&](const Channel* whole) {
        return (whole != route.whole && whole->fleet.known() == 0) ||
               m_channels.find({whole->name.variable, *group}) != nullptr;
    });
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

bool Router::isWithinAStep() const
{
    return std::ranges::any_of(m_sources, [](const auto& source) { return source.second->owesGroup; });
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
