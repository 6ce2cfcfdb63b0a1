#pragma once

#include "engine/pipeline/channels/router.h"

namespace tidemark {

// What the Router keeps for each source.

/// What follows from the name of one of a source's series.
struct Router::Route {
    Channel* whole = nullptr;
    Channels::Membership* member = nullptr;
    /// What the roster or the input says, if either does.
    std::optional<Channels::Group> group;
    /// What the input alone says, if it speaks of groups.
    bool statesGroup = false;
    Channels::Group statedGroup = nullptr;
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

} // namespace tidemark
