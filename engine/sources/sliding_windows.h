#pragma once

#include "engine/fleet/late_updates.h"
#include "engine/sources/source.h"
#include "engine/sources/window_tape.h"

#include <list>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace tidemark {

/// Each station's last values, for --window.
///
/// The source runs ahead of the engine, so it cannot be told in time which stations the engine forgets. It forgets
/// them by the same rule instead, which keeps the results independent of timing.
class SlidingWindows {
public:
    struct Update {
        /// A packed SeriesName. Each variable has its own window, which follows the station from group to group.
        std::string_view station;
        /// Empty if the sender gave none.
        std::optional<Time> time;
        /// Hashes that tell its rows from others of the same time: one in all, or one for each reading.
        std::span<const std::size_t> identities;
        Readings readings;
        /// By this machine's clock. Only a live update has one, and only such an update can be late.
        std::optional<Time> arrival = std::nullopt;
        bool catchingUp = false;
    };

    struct Result {
        /// Oldest first, and valid until the next call. Without a view, the update's missing readings are appended, so
        /// that they can be counted.
        Readings readings;
        Order order = Order::Undecided;
        /// The same readings, if the output takes views and they are worth one. A copy of it stays valid.
        const WindowView* view = nullptr;
    };

    void setLimits(const SourceLimits& limits) { m_limits = limits; }
    /// Returns the station's sliding window after this update.
    ///
    /// A repeated report, with the station's last time and an identity already seen then, adds nothing. An update that
    /// is late, or whose readings are all missing, is returned as it is. An empty one empties the sliding window.
    Result add(const Update& update, std::size_t length);

    /// Gives a station the values that it had in an earlier run.
    void restore(std::string_view station, const Resumption::Series& saved, std::size_t length);

private:
    struct Window {
        std::string station;
        WindowTape values = {};
        /// The clock at its last update.
        Time heard = {};
        bool expired = false;
        LateUpdates::Sender sender = {};
        Time last = Time::min();
        std::size_t firstIdentity = 0;
        std::unordered_set<std::size_t> moreIdentities = {};
    };
    using Windows = std::list<Window>;

    Result addRounded(const Update& update, std::size_t length);
    static bool isRepeat(Window& window, Time time, std::size_t identity);
    Result resultOf(Window& window, Order order, std::size_t missing, bool fits);
    void append(Window& window, const Update& update, std::size_t length);
    Windows::iterator windowOf(std::string_view station);
    void moveToEnd(Windows::iterator window, bool expired);
    void expire();
    bool forgetUntilItFits(Width width);
    void erase(Windows::iterator window);

    SourceLimits m_limits;
    LateUpdates m_lateUpdates;
    Time m_clock = Time::min();
    /// Both are in the order of their last updates.
    Windows m_holding;
    Windows m_expired;
    std::unordered_map<std::string_view, Windows::iterator> m_byName;
    /// For the stations that have variables: the number of windows of each, and in all.
    std::unordered_map<std::string, std::size_t> m_windowsOfStation;
    std::size_t m_variableWindows = 0;
    std::size_t m_values = 0;
    /// As the fleet's, which counts all readings as wide once one is.
    Width m_width = Width::Narrow;
    ReadingBuffer m_rounded;
    ReadingBuffer m_added;
    ReadingBuffer m_result;
    WindowView m_view;
};

} // namespace tidemark
