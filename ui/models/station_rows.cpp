#include "ui/models/station_rows.h"

#include "engine/history/renumbering.h"
#include "engine/history/stale_stations.h"
#include "engine/sources/station_locations.h"

#include <algorithm>
#include <bit>
#include <cstring>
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
        return (std::popcount(figures.flags) << checkCount) + figures.flags;
    default:
        return figures.median;
    }
}

template <class Key>
using Keyed = std::vector<std::pair<Key, StationId>>;

void sortByName(const StationRows& rows, std::vector<StationId>& ids, bool descending)
{
    Keyed<std::string> keyed;
    keyed.reserve(ids.size());
    for (const StationId id : ids) {
        keyed.emplace_back((*rows.names)[id].toCaseFolded().toStdString(), id);
    }
    std::ranges::stable_sort(keyed, [descending](const auto& a, const auto& b) {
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

} // namespace

std::vector<StationId> matchingStations(const StationRows& rows, const StationQuery& query)
{
    std::vector<StationId> ids;
    for (StationId id = 0; id < rows.figures.size(); ++id) {
        if (!rows.figures[id].forgotten &&
            (query.search.isEmpty() || (*rows.names)[id].contains(query.search, Qt::CaseInsensitive))) {
            ids.push_back(id);
        }
    }
    if (query.sortBy == StationColumn::Name) {
        sortByName(rows, ids, query.descending);
    } else if (query.sortBy) {
        sortByFigure(rows, ids, query);
    }
    return ids;
}

StationLedger::Changes::Changes(const Snapshot& snapshot)
    : kept(snapshot.stationsKept), names(snapshot.newStations), forgotten(snapshot.forgottenStations),
      firstRow(snapshot.firstRow), rows(snapshot.rows), clock(snapshot.totals.clock.value_or(Time()))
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

std::shared_ptr<const StationRows> StationLedger::currentRows(Duration silence)
{
    if (!m_sharedNames) {
        m_sharedNames = std::make_shared<std::vector<QString>>(m_names);
    }
    auto rows = std::make_shared<StationRows>();
    rows->names = m_sharedNames;
    rows->figures.reserve(m_entries.size());
    for (StationId id = 0; id < m_entries.size(); ++id) {
        rows->figures.push_back(figuresAfter(silence, m_entries[id]));
        rows->stations += m_entries[id].figures.forgotten ? 0 : 1;
        if (m_entries[id].location) {
            rows->sites.push_back({id, *m_entries[id].location});
        }
    }
    rankMedians(rows->figures);
    return rows;
}

} // namespace tidemark
