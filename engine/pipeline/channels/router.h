#pragma once

#include "engine/pipeline/channels/channels.h"
#include "engine/pipeline/channels/routed_batch.h"
#include "engine/pipeline/intake/source_runner.h"

namespace tidemark {

/// Admits a source's steps to their channels: each to its variable's whole fleet, and then to its station's group.
class Router {
public:
    /// The settings must outlive it.
    Router(Channels& channels, const EngineSettings& settings, const Clock& clock);
    Router(const Router&) = delete;
    Router& operator=(const Router&) = delete;
    ~Router();

    /// See Admission::admit(). The batch may end early, and always has a part.
    void admit(SourceRunner& source, std::span<const Step> arrived, bool anyLive,
               const Admission::FindInFlight& findInFlight, RoutedBatch& into);

    struct Move {
        std::string station;
        Channels::Group to = nullptr;
    };
    /// Call it when the settings have another roster than `old`. Returns the moves that this needs.
    std::vector<Move> followRoster(const Roster* old);
    /// Makes a batch of the first few moves, which has no step of the source, and returns how many it has made. No
    /// batch may be in flight.
    std::size_t admitMoves(SourceRunner& source, std::span<const Move> moves, bool anyLive, RoutedBatch& into);

    /// Makes a batch that takes the station out of every channel, as admitMoves() does.
    void admitRemoval(SourceRunner& source, const std::string& station, RoutedBatch& into);

    /// The channels whose fleets should be renumbered before the next batch.
    bool wantsRenumbering() const { return !m_toRenumber.empty() || m_channels.first().admission.wantsRenumbering(); }
    std::vector<Channel*> takeChannelsToRenumber();

    /// Call it when the fleets have been replaced, or the roster has changed.
    void startOver();
    /// A recording has its groups' steps. They hold only if nothing else puts stations into groups. Otherwise they are
    /// left out, and the groups follow from the whole fleets' steps as they do for any source.
    void setRecordedGroupsHold(bool hold) { m_recordedGroupsHold = hold; }
    void forgetSource(SourceId source);
    /// Whether a step has gone to its whole fleet, and has yet to go to its group.
    bool isWithinAStep() const;

    /// These are over all channels.
    std::size_t stationsHolding() const;
    Width width() const { return std::max(m_width, m_channels.first().fleet.width()); }
    std::uint64_t refused() const;

private:
    struct Route;
    class ChannelOrigin;
    struct SourceRoutes;
    using Outcome = Admission::Outcome;

    /// What holds during one call of admit().
    struct Context {
        SourceRunner& source;
        SourceRoutes& routes;
        const Admission::FindInFlight& findInFlight;
        RoutedBatch& batch;
        Readings readings;
        bool anyLive = false;
        Time epoch;
        /// No further step may join the batch.
        bool isClosed = false;
    };

    SourceRoutes& routesOf(SourceRunner& source);
    const Route& routeOf(Context& context, StationId own);
    void findRoute(const SeriesName& name, Route& route);
    static void drop(Context& context, const Step& step, std::string_view cause);
    bool take(Context& context, Step step);
    void noteRecordedMove(const Route& route, const Step& step) const;
    bool settleGroup(Context& context, const Route& route, const Step& step);
    bool takeInGroup(Context& context, Step step, Channels::Group group);
    ChannelPart& partOf(Context& context, Channel& channel);
    Outcome offer(Context& context, Channel& channel, const Step& step, Channels::Group group);
    void placeNewSteps(Context& context, ChannelPart& part, Channels::Group group);
    std::size_t move(Context& context, std::span<const Move> moves);
    void endBatch(Context& context);
    void countLoad(const Channel& channel, bool adds);
    std::size_t stationsForAChannel() const;
    bool hasRoomForChannels(std::size_t count) const;
    bool hasRoomForGroup(const Route& route) const;

    Channels& m_channels;
    const EngineSettings& m_settings;
    const Clock& m_clock;
    std::map<SourceId, std::unique_ptr<SourceRoutes>> m_sources;
    std::vector<Channel*> m_toRenumber;
    /// The sum over all channels. It is kept only under a memory cap, from the first batch that is not plain.
    std::optional<Admission::Load> m_load;
    bool m_recordedGroupsHold = true;
    Width m_width = Width::Narrow;
    std::uint64_t m_refusedChannels = 0;
};

} // namespace tidemark
