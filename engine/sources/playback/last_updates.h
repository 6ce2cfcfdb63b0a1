#pragma once

#include "engine/sources/playback/merged_streams.h"

#include <unordered_map>

namespace tidemark {

/// Each station's last update, gathered without an index. It is all that the results after a seek depend on, as long as
/// the engine would neither forget nor refuse a station, nor restart its clock.
class LastUpdates {
public:
    /// Takes the steps before `position` out of the streams. If `exact`, it stops early where the engine might forget a
    /// station or restart its clock, and at a variable or a group.
    /// Recorded alerts go to `onAlert`, if there is one. False if the log said to stop.
    bool gather(MergedStreams& streams, Time position, const SourceLog& log, bool exact = false,
                const std::function<void(const Attachment&)>& onAlert = {});

    /// Sends this state, stations in order of first appearance. False if the output refused.
    bool send(SourceOutput& output, Time position) const;

    /// Drops the stations that have expired, and lets the output drop their names.
    void dropExpired(Duration expiry, MergedStreams& streams, SourceOutput& output);
    std::size_t readingsHeld() const { return m_held; }
    /// By variable. NaN for one whose stations hold nothing.
    std::map<std::string, double> medians() const;

private:
    struct Last {
        std::string name;
        SourceStep step = {};
        /// Its readings are in the window if there is one, and otherwise in the copy.
        ReadingBuffer copy = {};
        std::unique_ptr<WindowView> window = {};

        Readings readings() const { return window ? window->readings : copy.view(); }
        void take(const SourceStep& next, MergedStreams& streams);
    };

    StationId placeOfSeries(const std::string& series);
    bool hasExpired(const Last& last, Duration expiry) const;

    std::vector<Last> m_stations;
    /// The place in m_stations for each of the output's numbers, or noStation.
    std::vector<StationId> m_places;
    std::unordered_map<std::string, StationId> m_placesOfSeries;
    Time m_clock = Time::min();
    std::size_t m_held = 0;
};

/// Each variable's median at a few hundred even positions of the span. It plays the streams through.
Overviews overviewsOf(MergedStreams& streams, const TimeSpan& span, SourceOutput& output);

} // namespace tidemark
