#pragma once

#include "engine/sources/sliding_windows.h"
#include "tests/support/engine/scripted_source.h"

#include <cmath>
#include <map>

namespace tidemark::test {

/// What --window makes of a script, in the plainest way. Each update must have a finite reading, or none at all.
inline Script wholeWindows(const Script& script, std::size_t length)
{
    std::map<std::string, std::vector<double>> windows;
    Script whole;
    for (const Scripted& update : script) {
        std::vector<double>& window = windows[update.station];
        std::ranges::copy_if(update.sent().values(), std::back_inserter(window),
                             [](double reading) { return std::isfinite(reading); });
        const std::size_t kept = update.sent().empty() ? 0 : std::min(window.size(), length);
        window.erase(window.begin(), window.end() - static_cast<std::ptrdiff_t>(kept));
        whole.push_back({update.station, update.time, {}, window});
    }
    return whole;
}

/// Sends a script's updates through sliding windows, as a file's source does.
class SlidingSender {
public:
    explicit SlidingSender(std::size_t length) : m_length(length) {}

    void send(const Scripted& update, SourceOutput& output)
    {
        m_windows.setLimits(output.limits());
        const std::size_t identity = ++m_sent;
        const auto result = m_windows.add({update.station, update.time, {&identity, 1}, update.sent()}, m_length);
        SourceStep step{update.time, output.station(update.station),
                        static_cast<std::uint32_t>(result.readings.size())};
        step.width = result.readings.width();
        if (result.view != nullptr) {
            output.sendWindow(step, *result.view);
        } else {
            output.send(step, [&](ReadingRoom room) { room.fill(result.readings); });
        }
    }

private:
    std::size_t m_length;
    std::size_t m_sent = 0;
    SlidingWindows m_windows;
};

} // namespace tidemark::test
