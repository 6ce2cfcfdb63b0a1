#include "engine/formats/table/label_turns.h"

#include "engine/core/digits.h"
#include "engine/core/series/name_words.h"
#include "engine/formats/columns.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tidemark {
namespace {

/// States may alternate as strictly as stations, and set the reading's level too.
bool isWordForAState(std::string_view label)
{
    return hasWord(label,
                   {"sun",     "sunny",   "clear",     "fair",     "cloud",       "clouds",   "cloudy",  "overcast",
                    "rain",    "rainy",   "showers",   "drizzle",  "snow",        "fog",      "mist",    "storm",
                    "sonnig",  "bewölkt", "regen",     "ok",       "good",        "bad",      "suspect", "valid",
                    "invalid", "normal",  "warn",      "warning",  "alarm",       "error",    "fault",   "idle",
                    "running", "stopped", "standby",   "charging", "discharging", "heating",  "cooling", "rising",
                    "falling", "steady",  "estimated", "measured", "locked",      "unlocked", "opening", "closing",
                    "before",  "after",   "away",      "morgens",  "abends"}) ||
           hasOnlyWords(label, {"on",   "off",  "ein",   "aus",  "an",     "open",    "closed",  "start",  "stop",
                                "run",  "up",   "down",  "high", "low",    "medium",  "h",       "l",      "hw",
                                "lw",   "ebb",  "flood", "dry",  "wet",    "day",     "night",   "am",     "pm",
                                "peak", "pass", "fail",  "auto", "manual", "morning", "evening", "noon",   "n",
                                "ne",   "e",    "se",    "s",    "sw",     "w",       "nw",      "active", "inactive"},
                        {"very", "tide"});
}

} // namespace

bool namesStates(std::string_view name)
{
    return hasWord(name, {"state",    "mode",      "weather",  "sky",       "condition", "conditions", "summary",
                          "icon",     "event",     "action",   "activity",  "alarm",     "error",      "fault",
                          "reason",   "trend",     "dir",      "direction", "category",  "class",      "grade",
                          "tariff",   "shift",     "period",   "stage",     "step",      "operator",   "tide",
                          "weekday",  "day",       "month",    "quarter",   "season",    "wetter",     "zustand",
                          "modus",    "qualität",  "tarif",    "schicht",   "estado",    "etat",       "état",
                          "priority", "severity",  "version",  "firmware",  "protocol",  "observer",   "technician",
                          "analyst",  "inspector", "initials", "by",        "bediener"}) ||
           hasOnlyWords(name, {"batch",       "lot",     "run",      "recipe", "program", "crew",   "order",  "trade",
                               "transaction", "invoice", "response", "http",   "exit",    "return", "method", "wx",
                               "ww",          "cloud",   "cond",     "pstate", "gear",    "range",  "meal"},
                        {"id", "no", "nr", "number", "name", "code", "type"});
}

LabelTurns::LabelTurns(std::string_view columnName) : m_namedAsIds(hasWord(columnName, {"id", "name"})) {}

bool LabelTurns::add(const std::string& label, Time time, double reading)
{
    const auto [entry, isNew] = m_tracks.try_emplace(label, Track{{time, time}, time, reading});
    Track& own = entry->second;
    // In unsorted rows, labels also come back that only follow each other in time.
    const bool returns = !isNew && &own != m_last && time != own.last &&
                         std::min(own.span.first, time) <= m_last->span.last &&
                         std::max(own.span.last, time) >= m_last->span.first;
    ++m_rows;
    m_atOneTime = m_atOneTime && (m_last == nullptr || m_last->last == time);
    if (isNew) {
        m_numberedLabels += std::ranges::any_of(label, [](char c) { return isDigit(c); }) ? 1 : 0;
        m_stateLabels += isWordForAState(label) ? 1 : 0;
    } else if (time != own.last) {
        const Duration step = std::chrono::abs(time - own.last);
        if (returns) {
            addReturn(own, step, reading);
        }
        own = {{std::min(own.span.first, time), std::max(own.span.last, time)}, time, reading, step, own.rows + 1};
    }
    if (&own != m_last) {
        m_before = std::exchange(m_last, &own);
    }
    constexpr std::size_t enough = 32;
    const std::size_t evidence = m_returns > 0 ? m_returns : own.rows;
    return (returns || m_returns == 0) && evidence >= enough && std::has_single_bit(evidence) && showStations();
}

void LabelTurns::addReturn(const Track& own, Duration step, double reading)
{
    ++m_returns;
    m_period = step;
    if (own.rows > 1) {
        ++m_timed;
        m_steady += std::chrono::abs(step - own.step) <= step / 5 ? 1 : 0;
    }
    if (std::isfinite(reading + own.reading + m_last->reading)) {
        m_within += std::abs(reading - own.reading);
        m_across += std::abs(reading - m_last->reading);
    }
}

bool LabelTurns::showStations() const
{
    if (m_before == nullptr || 2 * m_stateLabels >= m_tracks.size()) {
        return false;
    }
    if (m_atOneTime) { // A table of the latest readings has one row for each station.
        return m_rows >= 3 && m_rows == m_tracks.size();
    }
    if (m_returns == 0) { // Each label has its rows together. One station's would follow each other in time.
        return std::min(m_last->rows, m_before->rows) >= 3 &&
               std::max(m_last->span.first, m_before->span.first) < std::min(m_last->span.last, m_before->span.last);
    }
    if (m_returns < 2 || 3 * m_returns < m_rows || followsTheCalendar()) {
        return false;
    }
    const bool steady = m_timed >= 2 && 3 * m_steady > 2 * m_timed;
    const bool numbered = m_namedAsIds || 2 * m_numberedLabels > m_tracks.size();
    const bool runsOn = m_within > 1.25 * m_across;
    return m_across > 4 * m_within || (steady && numbered) || ((steady || numbered) && !runsOn);
}

/// The names of weekdays, months and seasons take turns too, in any language.
bool LabelTurns::followsTheCalendar() const
{
    const auto days = std::chrono::round<std::chrono::days>(m_period).count();
    const std::size_t labels = m_tracks.size();
    return (days == 7 && labels >= 5 && labels <= 7 && m_numberedLabels == 0) ||
           ((days == 365 || days == 366) && (labels == 4 || labels == 12));
}

} // namespace tidemark
