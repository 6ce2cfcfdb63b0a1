#include "value_windows.h"

#include <algorithm>
#include <cmath>

namespace tidemark {

bool ValueWindows::isRepeat(Window& window, Time time, std::size_t identity)
{
    constexpr std::size_t mostIdentities = 4096; // A sender's clock may be stuck.
    if (time != window.last || window.moreIdentities.size() == mostIdentities) {
        window.last = time;
        window.firstIdentity = identity;
        window.moreIdentities = {};
        return false;
    }
    return identity == window.firstIdentity || !window.moreIdentities.insert(identity).second;
}

std::span<const float> ValueWindows::add(StationId station, std::optional<Time> time, std::size_t identity,
                                         std::span<const float> readings, std::size_t length)
{
    if (station >= m_windows.size()) {
        m_windows.resize(station + 1);
    }
    Window& window = m_windows[station];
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
    return values;
}

} // namespace tidemark
