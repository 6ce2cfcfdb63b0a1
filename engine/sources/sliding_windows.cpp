#include "engine/sources/sliding_windows.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

bool SlidingWindows::isRepeat(Window& window, Time time, std::size_t identity)
{
    constexpr std::size_t mostIdentities = std::size_t{1} << 16; // A sender's clock may be stuck.
    if (time != window.last || window.moreIdentities.size() == mostIdentities) {
        window.last = time;
        window.firstIdentity = identity;
        window.moreIdentities = {};
        return false;
    }
    return identity == window.firstIdentity || !window.moreIdentities.insert(identity).second;
}

SlidingWindows::Window& SlidingWindows::windowOf(StationId station)
{
    if (station >= m_windows.size()) {
        m_windows.resize(station + 1);
    }
    return m_windows[station];
}

std::span<const float> SlidingWindows::add(StationId station, std::optional<Time> time, std::size_t identity,
                                           std::span<const float> readings, std::size_t length)
{
    Window& window = windowOf(station);
    const auto finite = [](float reading) { return std::isfinite(reading); };
    if ((time && *time < window.last) || (!readings.empty() && std::ranges::none_of(readings, finite))) {
        return readings;
    }
    std::vector<float>& values = window.values;
    if (readings.empty()) {
        window = {{}, time.value_or(window.last), 0, {}};
    } else if (!time || !isRepeat(window, *time, identity)) {
        std::ranges::copy_if(readings, std::back_inserter(values), finite);
        values.erase(values.begin(), values.end() - static_cast<std::ptrdiff_t>(std::min(values.size(), length)));
    }
    const std::size_t missing = readings.size() - std::ranges::count_if(readings, finite);
    if (missing == 0) {
        return values;
    }
    m_result = values;
    m_result.resize(std::min<std::size_t>(values.size() + missing, maxUpdateReadings), NAN);
    return m_result;
}

std::span<const float> SlidingWindows::addEach(StationId station, Time time, std::span<const std::size_t> identities,
                                               std::span<const float> readings, std::size_t length)
{
    Window& window = windowOf(station);
    if (time < window.last) {
        return readings;
    }
    std::vector<float>& values = window.values;
    for (std::size_t i = 0; i < readings.size(); ++i) {
        if (!isRepeat(window, time, identities[i])) {
            values.push_back(readings[i]);
        }
    }
    values.erase(values.begin(), values.end() - static_cast<std::ptrdiff_t>(std::min(values.size(), length)));
    return values;
}

} // namespace tidemark
