#pragma once

#include "engine/formats/time/zone_rules.h"

#include <map>

namespace tidemark {

/// Turns the local times of one input, in the order of its rows, into UTC.
class TimeZone {
public:
    /// Takes "Europe/Berlin", "+10:00" or "UTC-3". Throws std::invalid_argument.
    explicit TimeZone(std::string_view name);

    /// When clocks are set back, an hour occurs twice. A station's times are placed in its first pass until they jump
    /// back, and then in its second. Throws BadRow for a time that clocks have skipped.
    Time toUtc(Time local, std::string_view station);
    bool hasMetARepeatedHour() const { return !m_passes.empty(); }

private:
    struct Pass {
        Time local;
        bool second = false;
    };

    bool isSecondPass(Time local, std::string_view station, bool sameAsRowBefore);

    std::string m_name;
    /// Null for a fixed offset.
    ZoneRules m_offsetAt;
    /// The offsets in force before and after m_day, the local day that was converted last.
    Duration m_before{};
    Duration m_after{};
    std::optional<std::chrono::sys_days> m_day;

    std::optional<Time> m_lastLocal;
    std::string m_lastStation;
    bool m_newestFirst = false;
    /// Whether adjacent rows have had the same station and time, as those of a profile do.
    bool m_hasRuns = false;
    std::map<std::string, Pass, std::less<>> m_passes;
};

} // namespace tidemark
