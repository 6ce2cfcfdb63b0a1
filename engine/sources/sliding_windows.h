#pragma once

#include "engine/core/batch.h"
#include "engine/core/time.h"

#include <unordered_set>
#include <vector>

namespace tidemark {

/// Each station's last values, for --window.
class SlidingWindows {
public:
    /// Returns the station's sliding window after this update, oldest first. It is valid until the next call.
    /// The update's missing readings are appended, so that they can be counted.
    ///
    /// A repeated report, with the station's last time and an `identity` already seen then, adds nothing. An update
    /// that is late, or whose readings are all missing, is returned as it is. An empty one empties the sliding window.
    std::span<const float> add(StationId station, std::optional<Time> time, std::size_t identity,
                               std::span<const float> readings, std::size_t length);
    /// Like add(), for an update in which each reading came from a row of its own.
    std::span<const float> addEach(StationId station, Time time, std::span<const std::size_t> identities,
                                   std::span<const float> readings, std::size_t length);

private:
    struct Window {
        std::vector<float> values;
        Time last = Time::min();
        std::size_t firstIdentity = 0;
        std::unordered_set<std::size_t> moreIdentities;
    };

    static bool isRepeat(Window& window, Time time, std::size_t identity);
    Window& windowOf(StationId station);

    std::vector<Window> m_windows;
    std::vector<float> m_result;
};

} // namespace tidemark
