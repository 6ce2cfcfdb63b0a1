#include "engine/formats/table/hidden_stations.h"

#include "engine/core/input_error.h"
#include "engine/core/series/name_words.h"
#include "engine/core/text.h"
#include "engine/formats/label_names.h"
#include "engine/formats/location.h"
#include "engine/formats/name_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tidemark {
namespace {

bool namesThing(std::string_view name)
{
    return sameName(name, "name") || sameName(name, "tags") || namesStations(name);
}

/// Beside a column that is only called "value", such a column may say what each value is.
bool namesKind(std::string_view name)
{
    return hasOnlyWords(name, {"type", "kind", "key", "signal", "tag", "tagname", "series", "pid", "item"},
                        {"name", "id", "data", "reading", "value"});
}

bool namesPlace(std::string_view name)
{
    return hasWord(name, {"location", "loc", "place", "city", "room", "country", "region", "building", "address"});
}

/// Whether such a column describes a reading, or a trade.
bool namesRemark(std::string_view name)
{
    return hasWord(name, {"flag",     "flags", "qc",    "quality", "status",  "cd",       "qualifier", "comment",
                          "comments", "note",  "notes", "remark",  "remarks", "side",     "unit",      "units",
                          "depth",    "level", "layer", "height",  "result",  "replicate"});
}

/// "<0.5" and "12 km" stand for readings, but "28-00000a1b" is a name.
bool startsLikeAReading(std::string_view label)
{
    const bool serial = label.size() >= 8 && label.find_first_of(" .,:") == std::string_view::npos &&
                        std::ranges::any_of(label, [](char c) { return c >= 'A'; });
    return static_cast<unsigned char>(label.front()) <= '9' && !serial;
}

bool isCommonWord(std::string_view label)
{
    return std::ranges::any_of(
        std::array{"true", "false", "yes", "no", "buy", "sell", "bid", "ask", "na", "n/a", "nan", "null"},
        [&](std::string_view word) { return sameName(label, word); });
}

std::size_t mixed(std::size_t a, std::size_t b)
{
    return a * 0x9e3779b97f4a7c15U + b;
}

} // namespace

bool namesIds(std::string_view name)
{
    const std::vector<std::string> words = wordsOf(name);
    const bool ofStations =
        hasWord(name, {"station", "site", "sensor", "poste"}) && hasWord(name, {"number", "num", "no", "nr"});
    const bool isId = !words.empty() && (words.back() == "id" || words.back() == "code");
    return (ofStations || isId || hasOnlyWords(name, {"wmo", "wban", "usaf", "fips"}, {})) && !namesStates(name);
}

HiddenStations::HiddenStations(const TableShape& shape, const TableRoles& roles, const ParserSetup& setup)
    : m_columns(shape.columns), m_station(namesOf(roles.station, shape.columns)), m_timed(!roles.time.empty()),
      m_firstRows(setup.medium == Medium::Messages ? 8 : 4096)
{
    if (!setup.choice.station.empty() || setup.choice.wide) {
        return;
    }
    const auto anyNamed = [this](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(m_columns, [&](const std::string& name) { return hasWord(name, words); });
    };
    const bool trades = anyNamed({"price"}) && anyNamed({"size", "qty", "quantity", "amount", "side"});
    const auto isDepth = [&](const std::string& name) {
        return hasWord(name, {"depth"}) && name != m_columns[roles.values.front()];
    };
    const bool severalAtOnce = trades || setup.choice.window || std::ranges::any_of(m_columns, isDepth);
    const bool unnamedValue =
        roles.values.size() == 1 && hasOnlyWords(m_columns[roles.values.front()], {"value", "val", "reading"}, {});
    const std::size_t mostWatched = setup.medium == Medium::Messages ? 2 : 12;
    for (std::size_t column = 0; column < m_columns.size() && m_watched.size() < mostWatched; ++column) {
        const std::string& name = m_columns[column];
        const bool text = shape.holdsText(column);
        const bool thing = namesThing(name) || (!text && sameName(name, "unit")) ||
                           (roles.tagged && text && !name.starts_with('_') && !namesRemark(name));
        const bool id =
            !trades && (text || m_station.empty()) &&
            (hasOnlyWords(name, {"id", "uuid", "index", "model"}, {}) || (text && unnamedValue && namesKind(name)));
        const bool numbered = !text && !thing && !id && m_station.empty() && namesIds(name);
        if ((!thing && !id && ((!text && !numbered) || severalAtOnce || namesRemark(name))) || namesVariables(name) ||
            column == roles.variable || roles.uses(column)) {
            continue;
        }
        if (column == roles.group && !m_station.empty()) { // A station may move between groups, and back.
            watch(column, text ? Kind::Text : Kind::Number, false);
        } else if (text) {
            watch(column, thing ? Kind::Thing : (id ? Kind::Id : Kind::Text), !thing && !id);
        } else if (const std::optional<Kind> kind = kindOfNumbers(shape, column, thing)) {
            watch(column, numbered ? Kind::Number : *kind, numbered);
        }
    }
    if (m_timed && m_station.empty() && !severalAtOnce) {
        watchPositions(roles);
    }
}

/// The points of a grid have no name but their position.
void HiddenStations::watchPositions(const TableRoles& roles)
{
    const std::optional<LocationColumns> position = LocationColumns::find(m_columns);
    if (position && !roles.uses(position->latitude) && !roles.uses(position->longitude)) {
        watch(position->latitude, Kind::Number, false);
        m_watched.back().second = position->longitude;
    }
}

void HiddenStations::watch(std::size_t column, Kind kind, bool mayTakeTurns)
{
    const std::string& name = m_columns[column];
    const bool judged = mayTakeTurns && m_timed && m_station.empty() && !namesStates(name);
    m_watched.push_back({column, kind, judged ? std::make_unique<LabelTurns>(name) : nullptr});
}

/// A column that is named for a thing may hold its readings, as "probe" may.
std::optional<HiddenStations::Kind> HiddenStations::kindOfNumbers(const TableShape& shape, std::size_t column,
                                                                  bool thing)
{
    const std::string& name = shape.columns[column];
    const auto isFraction = [](std::string_view cell) {
        return parseNumber(cell) && cell.find('.') != std::string_view::npos;
    };
    if (shape.holds(column, isFraction)) {
        return std::nullopt;
    }
    if (hasOnlyWords(name,
                     {"sensor", "meter", "probe", "gauge", "gage", "gpu", "well", "room", "thermometer", "bus", "unit"},
                     {})) {
        return Kind::Number;
    }
    return thing && wordsOf(name).size() > 1 ? Kind::Thing : Kind::Id;
}

void HiddenStations::checkWatched(Cells cells, std::string_view station, std::optional<Time> time, double reading)
{
    constexpr std::size_t rowsAfterChange = 16;
    const Time now = time.value_or(Time(Duration(++m_rows)));
    bool anySpent = false;
    for (Watched& watched : m_watched) {
        std::string_view label = cells[watched.column];
        if (watched.second) {
            m_joined = label;
            addNamePart(m_joined, cells[*watched.second]);
            label = m_joined;
        }
        if (label != watched.lastLabel) {
            // The rows that were passed over have prolonged the last series.
            if (m_station.empty() && watched.sinceChange > rowsAfterChange && !watched.lastTwo.empty()) {
                TimeSpan& span = watched.lastTwo.begin()->second.first->span;
                span = {std::min(span.first, m_lastTime), std::max(span.last, m_lastTime)};
            }
            watched.lastLabel = label;
            watched.sinceChange = 0;
        }
        if (!m_verdict.empty() || (++watched.sinceChange > rowsAfterChange && watched.examined >= m_firstRows)) {
            continue;
        }
        anySpent = ++watched.examined > 4 * m_firstRows || anySpent;
        examineRow(watched, station, now, reading);
    }
    m_lastTime = now;
    if (!m_verdict.empty()) {
        throw ColumnError(m_verdict, m_columns);
    }
    if (anySpent) {
        m_watched.remove_if([this](const Watched& watched) { return watched.examined > 4 * m_firstRows; });
    }
}

void HiddenStations::examineRow(Watched& watched, std::string_view station, Time time, double reading)
{
    const std::string& label = watched.lastLabel;
    if (label.empty() || (watched.kind == Kind::Text && (isCommonWord(label) || startsLikeAReading(label)))) {
        if (watched.turns) {
            watched.turns->addUnlabelled();
        }
        return;
    }
    if (const Series* const other = examine(watched, station, time)) {
        convict(watched, other->label, label);
    } else if (watched.turns && watched.turns->add(plainName(label.substr(0, maxNameBytes)), time, reading)) {
        convictOfTurns(watched);
    }
}

void HiddenStations::finish()
{
    for (const Watched& watched : m_watched) {
        if (watched.turns && watched.turns->showStations()) {
            convictOfTurns(watched);
            throw ColumnError(m_verdict, m_columns);
        }
    }
}

/// Turns are judged only where no column names the station, so `lastTwo` has one entry.
void HiddenStations::convictOfTurns(const Watched& watched)
{
    const auto& [last, before] = watched.lastTwo.begin()->second;
    convict(watched, before->label, last->label);
}

/// Returns the series of another label of the same station, if this row shows that the two are stations of their own.
const HiddenStations::Series* HiddenStations::examine(Watched& watched, std::string_view station, Time time) const
{
    const std::string label = plainName(watched.lastLabel.substr(0, maxNameBytes));
    const std::size_t ofStation = std::hash<std::string>()(plainName(station));
    const auto [entry, isNew] = watched.series.try_emplace(mixed(ofStation, std::hash<std::string>()(label)),
                                                           Series{label, {time, time}, time});
    Series& own = entry->second;
    auto& [last, before] = watched.lastTwo[ofStation];
    if (last != &own) {
        before = std::exchange(last, &own);
        ++own.stays;
    }
    if (!isNew && own.last == time) {
        ++watched.repeats;
        return nullptr;
    }
    own.times += isNew ? 0 : 1;
    own.last = time;
    own.span = {std::min(own.span.first, time), std::max(own.span.last, time)};
    const auto ofTime = static_cast<std::size_t>(time.time_since_epoch().count());
    const Series* const first = watched.firstAt.try_emplace(mixed(ofStation, ofTime), &own).first->second;
    // A grid's times all start at the same point. The fixes of one receiver scatter, and meet by chance.
    if (watched.second && std::exchange(own.partner, first) != first) {
        own.sharedTimes = 0;
    }
    own.sharedTimes += first != &own ? 1 : 0;
    if (watched.kind == Kind::Text || watched.kind == Kind::Number) {
        const bool inStep =
            own.sharedTimes >= 2 && 2 * own.sharedTimes > own.times && 4 * watched.repeats < own.sharedTimes;
        return inStep && first != &own ? first : nullptr;
    }
    if (watched.kind == Kind::Thing && (first != &own || (!m_timed && m_station.empty()))) {
        return first != &own ? first : before;
    }
    // The index of several data frames in one file repeats too, but has many values.
    const bool numbersRows = sameName(m_columns[watched.column], "index") && watched.series.size() > 16;
    const bool sideBySide = before != nullptr && std::min(own.times, before->times) >= 2 &&
                            std::max(own.span.first, before->span.first) < std::min(own.span.last, before->span.last);
    return sideBySide && !numbersRows && !movesAbout(watched, own, *before) ? before : nullptr;
}

/// A station that has a name may come back to a place. It stays at each for a while, where two stations take turns.
bool HiddenStations::movesAbout(const Watched& watched, const Series& own, const Series& before) const
{
    constexpr std::size_t shortestStay = 3;
    return !m_station.empty() && own.stays + before.stays > 2 && before.times >= shortestStay * before.stays &&
           own.times >= shortestStay * (own.stays - 1) && namesPlace(m_columns[watched.column]);
}

void HiddenStations::convict(const Watched& watched, std::string_view one, std::string_view other)
{
    const auto shown = [](const std::string& name) {
        const std::string quoted = inQuotes(name);
        return quoted.substr(1, quoted.size() - 2);
    };
    const std::string& name = m_columns[watched.column];
    const std::string column = name.empty() ? std::to_string(watched.column + 1) : shown(name);
    if (watched.second) {
        m_verdict = fmt::format("rows at positions such as {} and {} would be read as one station's; give --station "
                                "{},{} if each position is a station, or --station none to read them as one",
                                inQuotes(one), inQuotes(other), column, shown(m_columns[*watched.second]));
        return;
    }
    const std::string station = shown(fmt::format("{}", fmt::join(m_station, ",")));
    m_verdict =
        fmt::format("column {0} has labels such as {1} and {2}, whose rows would be read as one station's; give "
                    "--station {3}{0} if they are stations, --where {0}=LABEL to read one of them, or --station "
                    "{4} to read them as one",
                    column, inQuotes(one), inQuotes(other), station.empty() ? "" : station + ',',
                    station.empty() ? "none" : station);
}

void HiddenStations::follow(const ColumnNames& columns)
{
    const auto move = [&](std::size_t& column) {
        column = std::ranges::find(columns, m_columns[column]) - columns.begin();
    };
    for (Watched& watched : m_watched) {
        move(watched.column);
        if (watched.second) {
            move(*watched.second);
        }
    }
    m_watched.remove_if(
        [&](const Watched& watched) { return watched.column == columns.size() || watched.second == columns.size(); });
    m_columns = columns;
}

} // namespace tidemark
