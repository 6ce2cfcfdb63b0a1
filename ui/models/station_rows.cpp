#include "ui/models/station_rows.h"

#include "engine/sources/station_locations.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tidemark {
namespace {

float figureIn(StationColumn column, const StationRows::Figures& figures)
{
    switch (column) {
    case StationColumn::Age:
        return figures.ageSeconds;
    case StationColumn::Rate:
        return figures.updatesPerSecond;
    case StationColumn::Readings:
        return static_cast<float>(figures.readings);
    case StationColumn::Flags:
        return static_cast<float>((std::popcount(figures.flags) << checkCount) + figures.flags);
    default:
        return figures.median;
    }
}

template <class Key>
using Keyed = std::vector<std::pair<Key, StationId>>;

void sortByName(const StationRows& census, std::vector<StationId>& ids, bool descending)
{
    Keyed<std::string> keyed;
    keyed.reserve(ids.size());
    for (const StationId id : ids) {
        keyed.emplace_back((*census.names)[id].toCaseFolded().toStdString(), id);
    }
    std::ranges::stable_sort(keyed, [descending](const auto& a, const auto& b) {
        const int order = strverscmp(a.first.c_str(), b.first.c_str());
        return descending ? order > 0 : order < 0;
    });
    std::ranges::transform(keyed, ids.begin(), &Keyed<std::string>::value_type::second);
}

void sortByFigure(const StationRows& census, std::vector<StationId>& ids, const StationQuery& query)
{
    Keyed<float> keyed;
    keyed.reserve(ids.size());
    for (const StationId id : ids) {
        const float figure = figureIn(*query.sortBy, census.figures[id]);
        keyed.emplace_back(std::isnan(figure) ? HUGE_VALF : (query.descending ? -figure : figure), id);
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, ids.begin(), &Keyed<float>::value_type::second);
}

void rankMedians(std::vector<StationRows::Figures>& figures)
{
    Keyed<float> medians;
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

std::vector<StationId> select(const StationRows& census, const StationQuery& query)
{
    std::vector<StationId> ids;
    for (StationId id = 0; id < census.figures.size(); ++id) {
        if (query.search.isEmpty() || (*census.names)[id].contains(query.search, Qt::CaseInsensitive)) {
            ids.push_back(id);
        }
    }
    if (query.sortBy == StationColumn::Name) {
        sortByName(census, ids, query.descending);
    } else if (query.sortBy) {
        sortByFigure(census, ids, query);
    }
    return ids;
}

StationLedger::News::News(const Snapshot& snapshot)
    : kept(snapshot.stationsKept), names(snapshot.newStations), firstRow(snapshot.firstRow), rows(snapshot.rows),
      clock(snapshot.totals.clock.value_or(Time()))
{
    for (const SourceStatus& source : snapshot.sources) {
        if (source.locations && !source.locations->empty()) {
            locations.push_back(source.locations);
        }
    }
}

void StationLedger::add(const News& news)
{
    if (news.kept < m_names.size()) {
        m_names.resize(news.kept);
        m_entries.resize(news.kept);
        m_sharedNames = nullptr;
    }
    for (const std::string& name : news.names) {
        m_names.push_back(QString::fromStdString(name));
        m_sharedNames = nullptr;
    }
    m_entries.resize(m_names.size());
    for (std::size_t i = 0; i < news.rows.size(); ++i) {
        const StationRow& row = news.rows[i];
        Entry& entry = m_entries.at(news.firstRow + i);
        entry.figures.ageSeconds = static_cast<float>(toSeconds(elapsed(row.lastTime, news.clock)));
        entry.figures.readings = row.readings;
        entry.figures.median = row.median;
        entry.figures.flags = row.flags;
        measureRate(entry, row);
        entry.location.reset();
        for (const std::shared_ptr<const StationLocations>& locations : news.locations) {
            if (!entry.location) {
                entry.location = locations->at(m_names[news.firstRow + i].toStdString(), row.lastTime);
            }
        }
    }
}

/// Over all its time at first, and then over its last few updates.
void StationLedger::measureRate(Entry& entry, const StationRow& row)
{
    constexpr std::uint64_t fewestGaps = 8;
    if (entry.markedGaps == 0 || row.gaps < entry.markedGaps || row.lastTime < entry.markedTime) {
        entry.markedGaps = 0;
        entry.markedTime = row.firstTime;
    }
    const std::uint64_t gaps = row.gaps - entry.markedGaps;
    const double seconds = toSeconds(elapsed(entry.markedTime, row.lastTime));
    if (entry.markedGaps == 0 || gaps >= fewestGaps) {
        entry.figures.updatesPerSecond = seconds > 0 ? static_cast<float>(static_cast<double>(gaps) / seconds) : NAN;
    }
    if (gaps >= fewestGaps) {
        entry.markedGaps = row.gaps;
        entry.markedTime = row.lastTime;
    }
}

std::shared_ptr<const StationRows> StationLedger::census(Duration lull)
{
    if (!m_sharedNames) {
        m_sharedNames = std::make_shared<std::vector<QString>>(m_names);
    }
    auto census = std::make_shared<StationRows>();
    census->names = m_sharedNames;
    census->figures.reserve(m_entries.size());
    for (StationId id = 0; id < m_entries.size(); ++id) {
        census->figures.emplace_back(m_entries[id].figures).ageSeconds += static_cast<float>(toSeconds(lull));
        if (m_entries[id].location) {
            census->sites.push_back({id, *m_entries[id].location});
        }
    }
    rankMedians(census->figures);
    return census;
}

} // namespace tidemark
