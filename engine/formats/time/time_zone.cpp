#include "engine/formats/time/time_zone.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/time/date_text.h"

namespace tidemark {

using namespace std::chrono_literals;

TimeZone::TimeZone(std::string_view name) : m_name(trimmed(name))
{
    const std::optional<Duration> fixed =
        readOffset(m_name.starts_with('+') || m_name.starts_with('-') ? "UTC" + m_name : m_name);
    if (fixed) {
        m_before = *fixed;
        return;
    }
    m_offsetAt = findZoneRules(m_name);
    if (!m_offsetAt) {
        throw std::invalid_argument(inQuotes(name) + " is not a time zone such as Europe/Berlin, UTC or +10:00");
    }
}

Time TimeZone::toUtc(Time local, std::string_view station)
{
    if (!m_offsetAt) {
        return local - m_before;
    }
    if (const auto day = std::chrono::floor<std::chrono::days>(local); day != m_day) {
        m_day = day;
        m_before = m_offsetAt(day - 24h);
        m_after = m_offsetAt(day + 48h);
    }
    const bool fitsBefore = m_before == m_after || m_offsetAt(local - m_before) == m_before;
    const bool fitsAfter = m_before != m_after && m_offsetAt(local - m_after) == m_after;
    if (!fitsBefore && !fitsAfter) {
        throw BadRow("clocks in " + m_name + " skip " + formatTime(local).substr(0, 16) +
                     "; if this one ignores summer time, give --timezone an offset such as +01:00");
    }
    const bool same = local == m_lastLocal && station == m_lastStation;
    bool after = fitsAfter;
    if (fitsBefore && fitsAfter) {
        after = isSecondPass(local, station, same) != m_newestFirst;
    } else {
        m_hasRuns = m_hasRuns || same;
        m_newestFirst = m_lastLocal && local != m_lastLocal ? local < m_lastLocal : m_newestFirst;
    }
    m_lastLocal = local;
    m_lastStation = station;
    return local - (after ? m_after : m_before);
}

bool TimeZone::isSecondPass(Time local, std::string_view station, bool sameAsRowBefore)
{
    const auto [entry, isNew] = m_passes.try_emplace(std::string(station), Pass{local});
    Pass& pass = entry->second;
    const bool sameNight = !isNew && std::chrono::abs(elapsed(pass.local, local)) < 24h;
    const bool turned = m_newestFirst ? local >= pass.local : local <= pass.local;
    pass = {local, sameNight && (pass.second || (turned && !(sameAsRowBefore && m_hasRuns)))};
    return pass.second;
}

} // namespace tidemark
