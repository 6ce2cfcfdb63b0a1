#include "engine/sources/live/new_rows.h"

#include "engine/fleet/late_updates.h"

#include <array>

namespace tidemark {
namespace {

/// Of the stations and the updates that have left the document, at least this many are remembered.
constexpr qsizetype departedRemembered = 50'000;

std::size_t hashOfParts(std::size_t first, std::size_t second, std::size_t third = 0)
{
    const std::array parts = {first, second, third};
    return qHashBits(parts.data(), sizeof parts);
}

} // namespace

std::uint64_t NewRows::read(UpdateStream& document, bool timed, Time now, const Take& take)
{
    if (timed) {
        return readTimed(document, now, take);
    }
    readUntimed(document, take);
    return 0;
}

void NewRows::walk(UpdateStream& document, const std::function<void(const Found&)>& visit)
{
    QHash<std::size_t, Mark> marks;
    ReadingBuffer readings;
    document.rewind(Time::min());
    for (std::optional<SourceStep> step; (step = document.next());) {
        const std::string name = document.stationName(step->station);
        const std::size_t station = std::hash<std::string_view>()(withoutGroup(name));
        const SeriesName series = SeriesName::unpack(name);
        document.readInto(readings, *step);
        Mark& mark = marks[station];
        mark = {step->time, mark.time == step->time ? mark.number + 1 : 1, identityOf({{}, {}, readings})};
        const std::size_t place = hashOfParts(station, mark.time.time_since_epoch().count(), mark.number);
        visit({{.station = series.station,
                .time = step->time,
                .readings = readings,
                .location = {step->location},
                .variable = series.variable,
                .group = series.group},
               mark,
               station,
               place,
               hashOfParts(place, mark.readings)});
    }
}

QHash<std::size_t, NewRows::Past> NewRows::surveyPast(UpdateStream& document)
{
    QHash<std::size_t, Past> pasts;
    walk(document, [&](const Found& found) {
        Past& past = pasts[found.station];
        if (const Time last = m_stations.use(found.station).last.time; found.mark.time >= last) {
            past.hasLast = past.hasLast || found.mark.time == last;
        } else if (m_contents.contains(found.content)) {
            past.latestSeen = found.mark.time;
        } else if (!m_places.contains(found.place)) {
            past.latestAdded = found.mark.time;
        }
    });
    return pasts;
}

NewRows::Verdict NewRows::judge(const Found& found, const Station& station, const Past& past) const
{
    const Mark& mark = found.mark;
    const Mark& last = station.last;
    if (mark.time == last.time && mark.number <= last.number) {
        return mark.number == last.number && mark != last ? Verdict::New : Verdict::Seen;
    }
    if (m_contents.contains(found.content)) {
        return Verdict::Seen;
    }
    if (mark.time >= last.time) {
        return Verdict::New;
    }
    if (!past.hasLast) { // The document has only recent rows, and has gone back.
        return mark.time > past.latestSeen ? Verdict::Earlier : Verdict::Late;
    }
    if (m_places.contains(found.place)) { // A correction of the past.
        return Verdict::Seen;
    }
    // If the last update was stamped ahead, those made after it lie about where this machine's clock was. Otherwise one
    // update a poll is passed on, so that a gap that is filled at once does not look like a step back.
    const bool madeAfterLast =
        last.time > station.lastSeen && mark.time >= station.lastSeen - (last.time - station.lastSeen);
    return madeAfterLast || mark.time == past.latestAdded ? Verdict::Earlier : Verdict::Late;
}

std::uint64_t NewRows::readTimed(UpdateStream& document, Time now, const Take& take)
{
    const QHash<std::size_t, Past> pasts = surveyPast(document);
    QSet<std::size_t> places;
    QSet<std::size_t> ahead;
    std::uint64_t late = 0;
    walk(document, [&](const Found& found) {
        if (found.mark.time > now + furthestAhead) {
            ahead.insert(found.place);
            if (!m_ahead.contains(found.place)) {
                take(found.row);
            }
            return;
        }
        Station& station = m_stations.use(found.station);
        const Verdict verdict = judge(found, station, pasts[found.station]);
        places.insert(found.place);
        m_contents.use(found.content);
        late += verdict == Verdict::Late ? 1 : 0;
        if (verdict == Verdict::New || verdict == Verdict::Earlier) {
            if (verdict == Verdict::New || ++station.earlierInARow == LateUpdates::updatesToFollow) {
                station = {found.mark, now};
            }
            take(found.row);
        }
    });
    m_places = std::move(places);
    m_ahead = std::move(ahead);
    m_stations.age(pasts.size() + departedRemembered);
    m_contents.age(m_places.size() + departedRemembered);
    return late;
}

void NewRows::readUntimed(UpdateStream& document, const Take& take)
{
    QHash<std::size_t, Mark> whole;
    // For each station whose updates begin with the previous version's, how many those are.
    QHash<std::size_t, std::size_t> repeated;
    walk(document, [&](const Found& found) {
        Mark& mark = whole[found.station];
        mark = {mark.time, mark.number + 1, hashOfParts(mark.readings, found.mark.readings)};
        if (mark == m_untimed.value(found.station)) {
            repeated[found.station] = mark.number;
        }
    });
    walk(document, [&](const Found& found) {
        if (std::size_t& left = repeated[found.station]; left > 0) {
            --left;
        } else {
            Row row = found.row;
            row.time.reset();
            take(row);
        }
    });
    m_untimed = std::move(whole);
}

} // namespace tidemark
