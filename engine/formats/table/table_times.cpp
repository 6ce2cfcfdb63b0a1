#include "engine/formats/table/table_times.h"

#include "engine/core/input_error.h"
#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/prefer.h"
#include "engine/formats/time/date_text.h"
#include "engine/formats/time/day_counts.h"
#include "engine/formats/time/row_zones.h"
#include "engine/formats/time/time_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace tidemark {
namespace {

using Positions = std::vector<std::size_t>;

bool isDateAlone(std::string_view cell)
{
    return (looksLikeDate(cell) && cell.find(':') == std::string_view::npos) ||
           (cell.size() == 8 && (cell.starts_with("19") || cell.starts_with("20")) && readCalendar(cell));
}

/// A spreadsheet's days, or YYYYMMDDhhmm[ss].
bool isDateInDigits(std::string_view cell)
{
    return isDayCount(cell) || ((cell.size() == 12 || cell.size() == 14) && readCalendar(cell));
}

/// A time of day such as "9:30", which "PM" may follow.
bool isOnTwelveHourClock(std::string_view cell)
{
    return !cell.starts_with("00:") && cell.find(':') != std::string_view::npos &&
           looksLikeClock(std::string(cell) + " PM");
}

bool isAfternoonOf24Hours(std::string_view cell)
{
    return looksLikeClock(cell) && !cell.starts_with('0') && !isOnTwelveHourClock(cell);
}

bool isUnixTime(std::string_view cell)
{
    return parseNumber(cell).value_or(0) >= 1e9;
}

/// Whether the name is that of a moment in the life of the record or the station, and not of the reading.
bool namesSideTime(std::string_view name)
{
    return hasWord(name, {"created",   "updated", "modified",  "inserted",   "retrieved",   "downloaded",
                          "exported",  "export",  "published", "received",   "ingested",    "uploaded",
                          "installed", "install", "deployed",  "calibrated", "calibration", "expires",
                          "expiry",    "sunrise", "sunset",    "duration"});
}

bool namesHours(std::string_view name)
{
    return hasOnlyWords(name, {"hour", "hh", "hhmm", "stunde", "uhrzeit", "hora", "heure", "uur", "ora"},
                        {"utc", "gmt"});
}

bool namesYears(std::string_view name)
{
    return hasOnlyWords(name, {"year", "yr", "yyyy", "jahr"}, {});
}

bool namesMonths(std::string_view name)
{
    return hasOnlyWords(name, {"month", "mo", "mon", "monat"}, {});
}

bool namesPartOfAMonth(std::string_view name)
{
    return namesHours(name) ||
           hasWord(stemOf(name), {"day", "d", "da", "dom", "dayof", "dayofmonth", "tag", "week", "weekday", "dekad"});
}

bool namesStart(std::string_view name)
{
    return hasWord(name, {"start", "started", "begin", "from", "open", "von", "beginn"});
}

bool namesEnd(std::string_view name)
{
    return hasWord(name, {"stop", "end", "ended", "to", "until", "close", "bis", "ende"});
}

class TimeFinder {
public:
    TimeFinder(const TableShape& shape, const ColumnChoice& choice) : m_shape(shape), m_choice(choice) {}

    Positions findTime() const
    {
        Positions named = findTimeColumns(m_shape.columns);
        if (named.size() > 1) {
            return named;
        }
        Positions dates = columnsThat([this](std::size_t column) { return holdsDates(column); });
        if (named.empty()) {
            return dates.empty() ? findYearAndMonth() : withClock(choose(dates));
        }
        const std::size_t usual = named.front();
        std::erase(dates, usual);
        if (!dates.empty() && m_shape.holds(usual, looksLikeClock)) {
            return {choose(dates), usual};
        }
        std::erase_if(dates, [this](std::size_t column) { return namesSideTime(name(column)); });
        for (const std::size_t other : dates) {
            if (isBetter(other, usual)) {
                return {other};
            }
            if (!varies(usual) && varies(other) && aStationRepeats()) {
                refuse({usual, other});
            }
        }
        return withClock(usual);
    }

    /// The column that has the zone of these times, unless they need none.
    std::optional<std::size_t> findZone(const Positions& time) const
    {
        const auto isInUtc = [this](std::size_t column) {
            return saysUtc(name(column)) || (!m_shape.rows.empty() && column < m_shape.rows.front().size() &&
                                             m_shape.rows.front()[column] == "UTC");
        };
        if (time.empty() || std::ranges::any_of(time, isInUtc) ||
            (time.size() == 1 && m_shape.holds(time.front(), isDateAlone))) {
            return std::nullopt;
        }
        const Positions zones = columnsThat(
            [&](std::size_t column) { return std::ranges::count(time, column) == 0 && holdsZones(column); });
        // An offset also settles the hour that occurs twice.
        const auto exact = std::ranges::find_if(zones, [this](std::size_t column) {
            return m_shape.holds(column,
                                 [](std::string_view cell) { return cell.find('/') == std::string_view::npos; });
        });
        if (zones.empty()) {
            return std::nullopt;
        }
        return exact == zones.end() ? zones.front() : *exact;
    }

    /// The column of AM and PM, if the time ends with a time of day that needs one.
    std::optional<std::size_t> findHalfOfDay(const Positions& time) const
    {
        if (time.size() < 2 || !m_shape.holds(time.back(), isOnTwelveHourClock) ||
            std::ranges::any_of(m_shape.cellsOf(time.back()), isAfternoonOf24Hours)) {
            return std::nullopt;
        }
        const Positions halves = columnsThat([this](std::size_t column) { return m_shape.holds(column, isHalfOfDay); });
        return halves.empty() ? std::nullopt : std::optional(halves.front());
    }

private:
    const std::string& name(std::size_t column) const { return m_shape.columns[column]; }

    /// Leaves out the columns that the user has given another role.
    template <class Test>
    Positions columnsThat(Test test) const
    {
        Positions found;
        for (std::size_t column = 0; column < m_shape.columns.size(); ++column) {
            const auto isIt = [&](const std::string& wanted) { return sameWords(name(column), wanted); };
            if (test(column) && std::ranges::none_of(m_choice.values, isIt) &&
                std::ranges::none_of(m_choice.variables, isIt) && std::ranges::none_of(m_choice.station, isIt)) {
                found.push_back(column);
            }
        }
        return found;
    }

    Positions findYearAndMonth() const
    {
        const auto isYear = [](std::string_view cell) {
            const double year = parseNumber(cell).value_or(0);
            return year >= 1678 && year <= 2261;
        };
        const Positions years =
            columnsThat([&](std::size_t column) { return namesYears(name(column)) && m_shape.holds(column, isYear); });
        const auto isMonth = [](std::string_view cell) {
            const double month = parseNumber(cell).value_or(0);
            return (month >= 1 && month <= 12) || looksLikeDate(fmt::format("2000-{}-1", cell));
        };
        const Positions months = columnsThat(
            [&](std::size_t column) { return namesMonths(name(column)) && m_shape.holds(column, isMonth); });
        if (years.size() != 1 || months.size() != 1 || std::ranges::any_of(m_shape.columns, namesPartOfAMonth)) {
            return {};
        }
        // If a station has a month twice, a column of another name may give the day.
        Positions key = findStation();
        key.insert(key.end(), {years.front(), months.front()});
        return rowsDifferIn(key) ? Positions{years.front(), months.front()} : Positions();
    }

    bool rowsDifferIn(const Positions& columns) const
    {
        std::vector<std::vector<std::string_view>> rows(m_shape.cellsOf(columns.front()).size());
        for (const std::size_t column : columns) {
            const std::vector<std::string_view> cells = m_shape.cellsOf(column);
            for (std::size_t row = 0; row < rows.size(); ++row) {
                rows[row].push_back(cells[row]);
            }
        }
        std::ranges::sort(rows);
        return std::ranges::adjacent_find(rows) == rows.end();
    }

    bool holdsDates(std::size_t column) const
    {
        return m_shape.holds(column, looksLikeDate) ||
               (namesDate(name(column)) && m_shape.holds(column, isDateInDigits)) ||
               ((namesDate(name(column)) || hasWord(name(column), {"yyyymmdd", "aaaammjj"})) &&
                m_shape.holds(column, isDateAlone)) ||
               (hasWord(name(column), {"time", "timestamp", "ts", "epoch", "unix", "unixtime", "dt"}) &&
                !namesSideTime(name(column)) && m_shape.holds(column, isUnixTime));
    }

    bool holdsZones(std::size_t column) const
    {
        if (!namesZone(name(column))) {
            return hasWord(name(column), {"zone", "offset"}) && m_shape.holds(column, [](std::string_view cell) {
                return cell.size() > 2 && !parseNumber(cell) && looksLikeZone(cell);
            });
        }
        // Tz may be a torque.
        if (m_shape.cellsOf(column).empty()) {
            return name(column) != "Tz";
        }
        RowZones zones(saysMinutes(name(column)), false);
        return m_shape.holds(column, [&](std::string_view cell) {
            return !parseNumber(cell) || name(column).size() > 2 || zones.find(cell) != nullptr;
        });
    }

    bool varies(std::size_t column) const { return m_shape.labelsOf(column).size() > 1; }

    Positions findStation() const
    {
        return m_choice.station.empty() ? findStationColumns(m_shape.columns)
                                        : findColumnsOrNone(m_shape.columns, m_choice.station);
    }

    bool aStationRepeats() const
    {
        const Positions station = findStation();
        return station.empty() || (station.size() == 1 && 2 * m_shape.labelsOf(station.front()).size() <=
                                                              m_shape.cellsOf(station.front()).size());
    }

    /// Whether `other` is the same day with its time of day, or is a calendar's time where `usual` counts or measures.
    bool isBetter(std::size_t other, std::size_t usual) const
    {
        if (m_shape.holds(usual, isDateAlone)) {
            const auto refines = [](std::string_view whole, std::string_view date) {
                return whole.size() > date.size() && whole.starts_with(date);
            };
            return std::ranges::equal(m_shape.cellsOf(other), m_shape.cellsOf(usual), refines);
        }
        const auto isSmall = [](std::string_view cell) { return parseNumber(cell).value_or(1e7) < 1e7; };
        return !holdsDates(usual) && m_shape.holds(usual, isSmall) && varies(other) &&
               !m_shape.holds(other, isDateAlone) && findUsual({name(other)}, usualTimeNames);
    }

    Positions withClock(std::size_t date) const
    {
        if (!m_shape.holds(date, isDateAlone)) {
            return {date};
        }
        Positions clocks = columnsThat([this](std::size_t column) {
            return m_shape.holds(column, looksLikeClock) && !namesSideTime(name(column)) &&
                   !hasWord(name(column), {"max", "min", "maximum", "minimum", "peak", "gust", "offset", "tz"});
        });
        if (clocks.empty()) {
            clocks = columnsThat([this](std::size_t column) { return namesHours(name(column)); });
        }
        const auto inOtherZone = [&](std::size_t clock) { return saysUtc(name(clock)) != saysUtc(name(date)); };
        if (!std::ranges::all_of(clocks, inOtherZone)) {
            std::erase_if(clocks, inOtherZone);
        }
        return clocks.empty() ? Positions{date} : Positions{date, choose(clocks)};
    }

    /// Narrows the candidates down by one sign after another, passing over a sign that none of them has.
    std::size_t choose(Positions candidates) const
    {
        prefer(candidates, [this](std::size_t column) { return !namesSideTime(name(column)); });
        const auto any = [&](bool (*test)(std::string_view)) {
            return std::ranges::any_of(candidates, [&](std::size_t column) { return test(name(column)); });
        };
        if (any(namesStart) && any(namesEnd)) { // The range of a query, or else each reading's own interval.
            prefer(candidates, [this](std::size_t column) {
                return varies(column) || (!namesStart(name(column)) && !namesEnd(name(column)));
            });
            prefer(candidates, [this](std::size_t column) { return !namesEnd(name(column)); });
        }
        if (agree(candidates)) {
            prefer(candidates, [this](std::size_t column) { return !m_shape.holds(column, isDateAlone); });
            prefer(candidates,
                   [this](std::size_t column) { return saysUtc(name(column)) || m_shape.holds(column, isUnixTime); });
            const std::vector<std::string_view> first = m_shape.cellsOf(candidates.front());
            std::erase_if(candidates, [&, kept = candidates.front()](std::size_t column) {
                return column != kept && m_shape.cellsOf(column) == first;
            });
        }
        if (candidates.size() > 1) {
            refuse(candidates);
        }
        return candidates.front();
    }

    /// Whether the columns tell the same times, but for their zone or their time of day.
    bool agree(const Positions& candidates) const
    {
        const auto near = [](std::string_view a, std::string_view b) {
            try {
                return a == b ||
                       std::chrono::abs(elapsed(TimeReader().read(a), TimeReader().read(b))) < std::chrono::days(1);
            } catch (const BadRow&) {
                return false;
            }
        };
        const std::vector<std::string_view> first = m_shape.cellsOf(candidates.front());
        return std::ranges::all_of(candidates, [&](std::size_t column) {
            return varies(column) == varies(candidates.front()) &&
                   std::ranges::equal(m_shape.cellsOf(column), first, near);
        });
    }

    [[noreturn]] void refuse(const Positions& candidates) const
    {
        throw ColumnError(
            fmt::format("it has several columns of times, {}; choose one with --time{}",
                        listInQuotes(namesOf(candidates, m_shape.columns)),
                        m_shape.holds(candidates.front(), looksLikeClock) ? " DATE,TIME, after its date's column" : ""),
            m_shape.columns);
    }

    const TableShape& m_shape;
    const ColumnChoice& m_choice;
};

} // namespace

TableTimes findTableTimes(const TableShape& shape, const ColumnChoice& choice)
{
    const TimeFinder finder(shape, choice);
    TableTimes times{choice.time.empty() ? finder.findTime() : findColumnsOrNone(shape.columns, choice.time)};
    times.monthly = times.columns.size() == 2 && namesYears(shape.columns[times.columns.front()]) &&
                    namesMonths(shape.columns[times.columns.back()]);
    if (times.monthly) {
        return times;
    }
    if (const std::optional<std::size_t> half = finder.findHalfOfDay(times.columns)) {
        times.columns.push_back(*half);
    }
    const auto isZoneText = [](std::string_view cell) { return !parseNumber(cell) && looksLikeZone(cell); };
    if (times.columns.size() > 1 &&
        (namesZone(shape.columns[times.columns.back()]) || shape.holds(times.columns.back(), isZoneText))) {
        times.zoneIsLast = true;
    } else if (const std::optional<std::size_t> zone = finder.findZone(times.columns)) {
        times.columns.push_back(*zone);
        times.zoneIsLast = true;
    }
    return times;
}

} // namespace tidemark
