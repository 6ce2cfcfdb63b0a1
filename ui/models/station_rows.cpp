#include "ui/models/station_rows.h"

#include "engine/history/renumbering.h"
#include "engine/history/stale_stations.h"
#include "engine/sources/station_locations.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_set>
#include <utility>

namespace tidemark {
namespace {

double figureIn(StationColumn column, const StationRows::Figures& figures)
{
    switch (column) {
    case StationColumn::Age:
        return figures.ageSeconds;
    case StationColumn::Rate:
        return figures.updatesPerSecond;
    case StationColumn::Readings:
        return figures.readings;
    case StationColumn::Flags:
        return figures.missing ? 0.5 : (std::popcount(figures.flags) << checkCount) + figures.flags;
    default:
        return figures.median;
    }
}

template <class Key>
using Keyed = std::vector<std::pair<Key, StationId>>;

constexpr std::array textColumns = {StationColumn::Name, StationColumn::FullName, StationColumn::Group};

void sortByText(const StationRows& rows, std::vector<StationId>& ids, StationColumn column, bool descending)
{
    Keyed<std::string> keyed;
    keyed.reserve(ids.size());
    for (const StationId id : ids) {
        keyed.emplace_back(rows.textIn(column, id).toCaseFolded().toStdString(), id);
    }
    std::ranges::stable_sort(keyed, [descending](const auto& a, const auto& b) {
        if (a.first.empty() != b.first.empty()) {
            return b.first.empty();
        }
        const int order = strverscmp(a.first.c_str(), b.first.c_str());
        return descending ? order > 0 : order < 0;
    });
    std::ranges::transform(keyed, ids.begin(), &Keyed<std::string>::value_type::second);
}

void sortByFigure(const StationRows& rows, std::vector<StationId>& ids, const StationQuery& query)
{
    Keyed<double> keyed;
    keyed.reserve(ids.size());
    for (const StationId id : ids) {
        const double figure = figureIn(*query.sortBy, rows.figures[id]);
        keyed.emplace_back(std::isnan(figure) ? HUGE_VAL : (query.descending ? -figure : figure), id);
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, ids.begin(), &Keyed<double>::value_type::second);
}

void rankMedians(std::vector<StationRows::Figures>& figures)
{
    Keyed<double> medians;
    medians.reserve(figures.size());
    for (StationId id = 0; id < figures.size(); ++id) {
        if (!std::isnan(figures[id].median)) {
            medians.emplace_back(figures[id].median, id);
        }
    }
    std::ranges::sort(medians);
    for (std::size_t first = 0, end = 0; first < medians.size(); first = end) {
        while (end < medians.size() && medians[end].first == medians[first].first) {
            ++end;
        }
        for (std::size_t i = first; i < end; ++i) {
            figures[medians[i].second].percentile =
                static_cast<float>(50.0 * static_cast<double>(first + end) / static_cast<double>(medians.size()));
        }
    }
}

/// `texts` grows only for a text that is not empty.
void setText(std::vector<QString>& texts, StationId id, const QString& text)
{
    if (!text.isEmpty()) {
        texts.resize(id + 1);
        texts[id] = text;
    }
}

void addMissing(const ExpectedStations& expected, const std::unordered_set<const Roster::Entry*>& reported,
                StationRows& rows)
{
    auto names = std::make_shared<std::vector<QString>>(*rows.names);
    for (const auto& [station, entry] : expected.roster->stations) {
        const std::string& group = expected.inEffect->find(station)->group;
        if (reported.contains(&entry) || (!expected.group.empty() && group != expected.group)) {
            continue;
        }
        const auto id = static_cast<StationId>(names->size());
        names->push_back(QString::fromStdString(station));
        rows.figures.push_back({.missing = true});
        setText(rows.fullNames, id, QString::fromStdString(entry.name));
        setText(rows.groups, id, QString::fromStdString(group));
        if (entry.location) {
            rows.sites.push_back({id, *entry.location});
        }
        ++rows.stations;
        ++rows.missing;
    }
    rows.names = std::move(names);
}

} // namespace

QString StationRows::textIn(StationColumn column, StationId id) const
{
    const std::vector<QString>& texts =
        column == StationColumn::Name ? *names : (column == StationColumn::Group ? groups : fullNames);
    return id < texts.size() ? texts[id] : QString();
}

std::vector<StationId> matchingStations(const StationRows& rows, const StationQuery& query)
{
    std::vector<StationId> ids;
    for (StationId id = 0; id < rows.figures.size(); ++id) {
        const auto matches = [&](StationColumn column) {
            return rows.textIn(column, id).contains(query.search, Qt::CaseInsensitive);
        };
        if (!rows.figures[id].forgotten && (query.search.isEmpty() || std::ranges::any_of(textColumns, matches))) {
            ids.push_back(id);
        }
    }
    if (query.sortBy && std::ranges::count(textColumns, *query.sortBy) > 0) {
        sortByText(rows, ids, *query.sortBy, query.descending);
    } else if (query.sortBy) {
        sortByFigure(rows, ids, query);
    }
    return ids;
}

StationLedger::Changes::Changes(const Snapshot& snapshot)
    : kept(snapshot.stationsKept), names(snapshot.newStations), forgotten(snapshot.forgottenStations),
      firstRow(snapshot.firstRow), rows(snapshot.rows), groups(snapshot.rowGroups),
      clock(snapshot.totals.clock.value_or(Time()))
{
    for (const SourceStatus& source : snapshot.sources) {
        if (source.locations && !source.locations->empty()) {
            locations.push_back(source.locations);
        }
    }
}

void StationLedger::add(const Changes& changes)
{
    if (changes.kept > m_names.size()) {
        return;
    }
    if (changes.kept < m_names.size()) {
        m_names.resize(changes.kept);
        m_entries.resize(changes.kept);
        m_sharedNames = nullptr;
    }
    for (const std::string& name : changes.names) {
        m_names.push_back(QString::fromStdString(name));
        m_sharedNames = nullptr;
    }
    m_entries.resize(m_names.size());
    if (!changes.forgotten.empty()) {
        erasePlaces(m_names, changes.forgotten);
        erasePlaces(m_entries, changes.forgotten);
        m_sharedNames = nullptr;
    }
    for (std::size_t i = 0; i < changes.rows.size(); ++i) {
        const StationRow& row = changes.rows[i];
        Entry& entry = m_entries.at(changes.firstRow + i);
        if (row.forgotten) {
            entry = {};
            entry.figures.forgotten = true;
            continue;
        }
        const bool hasSent = std::exchange(entry.gaps, row.gaps) < row.gaps && !std::isnan(entry.figures.ageSeconds);
        entry.heardAt = hasSent ? changes.clock : std::max(entry.heardAt, row.lastTime);
        entry.unheardSeconds = static_cast<float>(std::max(toSeconds(elapsed(entry.heardAt, changes.clock)), 0.0));
        entry.figures.ageSeconds = static_cast<float>(std::max(toSeconds(elapsed(row.lastTime, changes.clock)), 0.0));
        entry.usualGap = row.usualGap;
        entry.figures.readings = row.readings;
        entry.figures.median = row.median;
        entry.figures.flags = row.flags;
        measureRate(entry, row);
        entry.group = i < changes.groups.size() ? QString::fromStdString(changes.groups[i]) : QString();
        entry.lastLocation = row.location;
        entry.location.reset();
        for (const std::shared_ptr<const StationLocations>& locations : changes.locations) {
            if (!entry.location) {
                entry.location = locations->at(m_names[changes.firstRow + i].toStdString(), row.ownTime);
            }
        }
    }
}

/// The rate is measured over the station's whole time at first, and later over its last few updates.
void StationLedger::measureRate(Entry& entry, const StationRow& row)
{
    constexpr std::uint64_t fewestGaps = 8;
    if (row.gaps < entry.rateStartGaps || row.lastTime < entry.rateStartTime) {
        entry.rateStartGaps = 0;
    }
    const std::uint64_t gaps = row.gaps - entry.rateStartGaps;
    const double seconds = toSeconds(elapsed(entry.rateStartTime, row.lastTime));
    if (entry.rateStartGaps == 0) {
        entry.figures.updatesPerSecond = row.gaps > 0 ? static_cast<float>(1 / row.usualGap) : NAN;
    } else if (gaps >= fewestGaps && seconds > 0) {
        entry.figures.updatesPerSecond = static_cast<float>(static_cast<double>(gaps) / seconds);
    } else {
        return;
    }
    if (gaps >= fewestGaps) {
        entry.rateStartGaps = row.gaps;
        entry.rateStartTime = row.lastTime;
    }
}

StationRows::Figures StationLedger::figuresAfter(Duration silence, const Entry& entry)
{
    StationRows::Figures figures = entry.figures;
    figures.ageSeconds += static_cast<float>(toSeconds(silence));
    figures.stale = isStale(figures.ageSeconds, entry.usualGap) && figures.readings > 0;
    const float unheard = entry.unheardSeconds + static_cast<float>(toSeconds(silence));
    // A report may be lost or late without changing the rate.
    constexpr float gapsOfGrace = 3;
    if (isStale(unheard, entry.usualGap)) {
        figures.updatesPerSecond = figures.updatesPerSecond > 0 ? 0 : NAN;
    } else if (figures.updatesPerSecond * unheard > gapsOfGrace) {
        figures.updatesPerSecond = gapsOfGrace / unheard;
    }
    return figures;
}

std::shared_ptr<const StationRows> StationLedger::currentRows(Duration silence, const ExpectedStations& expected)
{
    if (!m_sharedNames) {
        m_sharedNames = std::make_shared<std::vector<QString>>(m_names);
    }
    auto rows = std::make_shared<StationRows>();
    rows->names = m_sharedNames;
    rows->figures.reserve(m_entries.size());
    std::unordered_set<const Roster::Entry*> reported;
    for (StationId id = 0; id < m_entries.size(); ++id) {
        const Entry& entry = m_entries[id];
        rows->figures.push_back(figuresAfter(silence, entry));
        if (entry.figures.forgotten) {
            continue;
        }
        ++rows->stations;
        rows->flagged += entry.figures.flags != 0 ? 1 : 0;
        setText(rows->groups, id, entry.group);
        std::optional<Location> location = entry.location;
        if (const Roster::Entry* const listed =
                expected.roster ? expected.roster->find(m_names[id].toStdString()) : nullptr) {
            reported.insert(listed);
            setText(rows->fullNames, id, QString::fromStdString(listed->name));
            location = location ? location : listed->location;
        }
        location = location ? location : entry.lastLocation;
        if (location) {
            rows->sites.push_back({id, *location});
        }
    }
    if (expected.roster) {
        addMissing(expected, reported, *rows);
    }
    rankMedians(rows->figures);
    return rows;
}

} // namespace tidemark
