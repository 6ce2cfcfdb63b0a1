#pragma once

#include "engine/index/cpu/key_array.h"
#include "engine/index/cpu/run.h"

#include <memory>
#include <utility>
#include <vector>

namespace tidemark {

/// Each station's current run. Runs are appended to one log, so a replaced run stays readable until makeRoom().
/// A sliding window is not in the log. It is sorted only when its run is asked for, which is mostly by a fold.
template <class Key>
class StationRuns {
public:
    using ValueKey = ValueKeyOf<Key>;

    /// Makes room to append `runs` runs with `readings` readings in total, beside the `held` readings of the current
    /// runs. It may move the current runs, and it invalidates all others.
    void makeRoom(std::size_t stations, std::size_t held, std::size_t runs, std::size_t readings, Footprint& footprint);

    /// Returns the memory for a new run, which the caller fills in.
    std::span<ValueKey> append(StationId station, std::uint32_t count);

    /// Makes an appended run the station's current one, and returns the previous one.
    Run<Key> exchange(StationId station, Run<Key> run) { return std::exchange(m_current[station], run); }

    /// Makes the window the station's readings. makeRoom() must have been told of the station.
    void slide(StationId station, const WindowView& view);
    /// Call it after makeRoom(), for each station that exchange() will be called for. Its run must then be replaced.
    void endWindow(StationId station);
    /// How many readings there are in windows.
    std::size_t windowReadings() const { return m_windowReadings; }

    /// For one thread at a time.
    Run<Key> operator[](StationId station) const
    {
        return hasWindow(station) ? m_windows[station]->sorted() : m_current[station];
    }
    std::size_t bytes() const { return (m_log.capacity() + m_windowReadings) * sizeof(ValueKey); }

private:
    struct Window {
        std::shared_ptr<const void> tape;
        Readings readings;
        /// Empty until it has been asked for.
        std::vector<ValueKey> run;

        Run<Key> sorted();
    };

    /// In the log, each non-empty run is preceded by its station and its count.
    static constexpr std::size_t headerSize = 2;

    bool hasWindow(StationId station) const { return station < m_windows.size() && m_windows[station]; }
    void compactInto(ValueKey* out);

    std::vector<Run<Key>> m_current;
    GrowingArray<ValueKey> m_log;
    std::size_t m_used = 0;
    /// By station, up to the last that has had a window.
    std::vector<std::unique_ptr<Window>> m_windows;
    std::vector<std::unique_ptr<Window>> m_endedWindows;
    std::size_t m_windowReadings = 0;
};

} // namespace tidemark
