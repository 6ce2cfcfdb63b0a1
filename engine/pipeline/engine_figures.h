#pragma once

#include "engine/history/snapshot.h"
#include "engine/recording/store/store_status.h"

namespace tidemark {

/// What a monitoring system is told of the engine. All of it is cheap to get, whatever the size of the fleet.
struct EngineFigures {
    struct OfChannel {
        ChannelName name;
        std::uint32_t stationsHolding = 0;
        std::size_t readings = 0;
        /// Empty if the checks are off.
        std::optional<std::uint32_t> flaggedNow = std::nullopt;
    };

    /// Without the count of stale stations.
    Totals totals;
    /// Of all updates since the start.
    LatencyBins latencies;
    double latencySumUs = 0;
    MemoryUse memory = {};
    BackendStatus backend = {};
    std::vector<SourceStatus> sources = {};
    /// Those that know a station.
    std::vector<OfChannel> channels = {};
    /// A storm counts as all its cases.
    std::uint64_t alerts = 0;
    AlarmCounts alarms = {};
    std::optional<StoreStatus> store = std::nullopt;
    std::string error = {};
};

} // namespace tidemark
