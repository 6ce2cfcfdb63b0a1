#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

using Duration = std::chrono::nanoseconds;
/// Data time: nanoseconds since the Unix epoch, UTC.
using Time = std::chrono::sys_time<Duration>;

struct TimeSpan {
    Time first;
    Time last;

    /// The time at this fraction of the span: `first` for 0, `last` for 1.
    Time at(double fraction) const
    {
        const std::chrono::duration<long double, std::nano> start = first.time_since_epoch();
        return Time(std::chrono::round<Duration>(start + (last.time_since_epoch() - start) * fraction));
    }

    double fractionAt(Time time) const
    {
        const auto since = [this](Time t) {
            return static_cast<long double>(t.time_since_epoch().count()) - first.time_since_epoch().count();
        };
        return last > first ? static_cast<double>(since(time) / since(last)) : 1;
    }

    bool operator==(const TimeSpan&) const = default;
};

struct CivilTime {
    int year = 0;
    int month = 0;
    int day = 0;
    int hour = 0;
    int minute = 0;
    int second = 0;
};

/// Returns nothing if there is no such date, or if it is outside the years 1678 to 2261 that a Time can hold.
std::optional<Time> toTime(const CivilTime& civil);

/// `to - from`, or the nearest duration that exists: two times can be further apart than a duration can hold.
inline Duration elapsed(Time from, Time to)
{
    Duration::rep difference = 0;
    if (__builtin_sub_overflow(to.time_since_epoch().count(), from.time_since_epoch().count(), &difference)) {
        return to > from ? Duration::max() : Duration::min();
    }
    return Duration(difference);
}

/// `time + length` for a length that is not negative, or the last time that exists.
inline Time laterBy(Time time, Duration length)
{
    return time + std::min(length, elapsed(time, Time::max()));
}

inline double toSeconds(Duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

/// Appends "2026-01-01T00:00:00Z", with 3, 6 or 9 decimals if it needs them.
void appendTime(std::string& out, Time time);
std::string formatTime(Time time);

/// Reads "3ms", "1.5s", "10m", "6h" or "2d" (also ns, us and min). Throws std::invalid_argument unless it is above 0.
Duration parseDuration(std::string_view text);
/// Writes it for parseDuration, in the largest unit that holds it exactly.
std::string formatDuration(Duration duration);

} // namespace tidemark
