#pragma once

#include "engine/core/time.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tidemark {

/// Judges whether the labels of a column are stations that report at times of their own, or states of one station.
///
/// Stations come in a steady turn, have readings at their own levels, and are often numbered. States last for a while
/// or come by chance, and the readings run on from one state into the next.
class LabelTurns {
public:
    explicit LabelTurns(std::string_view columnName);
    LabelTurns(const LabelTurns&) = delete;
    LabelTurns& operator=(const LabelTurns&) = delete;

    /// Returns true if the rows so far show stations. A few rows may do so by chance, so it waits for some dozens.
    bool add(const std::string& label, Time time, double reading);
    void addUnlabelled() { ++m_rows; }
    /// The verdict on the rows so far, however few.
    bool showStations() const;

private:
    struct Track {
        TimeSpan span;
        Time last;
        double reading = 0;
        Duration step = {};
        std::size_t rows = 1;
    };

    void addReturn(const Track& own, Duration step, double reading);
    bool followsTheCalendar() const;

    bool m_namedAsIds;
    std::unordered_map<std::string, Track> m_tracks;
    const Track* m_last = nullptr;
    const Track* m_before = nullptr;
    std::size_t m_numberedLabels = 0;
    std::size_t m_stateLabels = 0;
    std::size_t m_rows = 0;
    bool m_atOneTime = true;
    /// Rows whose label has come back after another one.
    std::size_t m_returns = 0;
    /// Of those, the ones whose label had a step in time before, and the ones that repeat that step.
    std::size_t m_timed = 0;
    std::size_t m_steady = 0;
    Duration m_period = {};
    /// The sums of their readings' distances from the label's last reading, and from that of the row above.
    double m_within = 0;
    double m_across = 0;
};

/// Whether labels under this name describe a reading or the moment, as under "weather", "pump_state" and "batch".
bool namesStates(std::string_view name);

} // namespace tidemark
