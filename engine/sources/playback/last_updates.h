#pragma once

#include "engine/sources/playback/merged_streams.h"

namespace tidemark {

/// Each station's last update, gathered without an index. It is all that the results after a seek depend on.
class LastUpdates {
public:
    /// Takes the steps before `position` out of the streams. False if the log said to stop.
    bool gather(MergedStreams& streams, Time position, const SourceLog& log);

    /// Sends a reset and then this state, stations in order of first appearance. False if the output refused.
    bool send(SourceOutput& output, Time position) const;

    std::size_t readingsHeld() const { return m_held; }
    /// NaN if nothing is held.
    float median() const;

private:
    struct Last {
        bool seen = false;
        Time time;
        std::vector<float> readings;
    };

    std::vector<Last> m_stations;
    std::vector<StationId> m_order;
    std::size_t m_held = 0;
};

/// The median at a few hundred even positions of the span, ignoring expiry. It plays the streams through.
Overview overviewOf(MergedStreams& streams, const TimeSpan& span, const SourceLog& log);

} // namespace tidemark
