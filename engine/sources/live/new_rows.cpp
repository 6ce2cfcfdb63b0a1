#include "engine/sources/live/new_rows.h"

#include <QHashFunctions>

namespace tidemark {

void NewRows::read(UpdateStream& document, bool timed, const Take& take)
{
    if (timed) {
        readTimed(document, take);
    } else {
        readUntimed(document, take);
    }
}

std::vector<NewRows::Seen> NewRows::walk(UpdateStream& document, const Visit& visit)
{
    std::vector<Seen> now;
    std::vector<float> readings;
    document.rewind(Time::min());
    for (std::optional<SourceStep> step; (step = document.next());) {
        const std::string name = document.stationName(step->station);
        const StationId id = m_names.idOf(name).value_or(maxStations); // Stations past the limit share an entry.
        m_seen.resize(std::max<std::size_t>(m_seen.size(), id + 1));
        now.resize(m_seen.size());
        readings.resize(step->count);
        document.read(readings);
        visit({.station = name, .time = step->time, .readings = readings}, m_seen[id], now[id]);
    }
    return now;
}

void NewRows::readTimed(UpdateStream& document, const Take& take)
{
    // The engine drops what is stamped further ahead, and that must not hide the station's later reports.
    const Time latestAllowed = std::chrono::system_clock::now() + furthestAhead;
    std::unordered_set<std::size_t> ahead;
    walk(document, [&](const Row& row, Seen& before, Seen& now) {
        now = {*row.time, now.last == row.time ? now.count + 1 : 1,
               qHashBits(row.readings.data(), row.readings.size_bytes())};
        if (now.last > latestAllowed) {
            const std::size_t key = qHashMulti(0, std::hash<std::string_view>()(row.station),
                                               now.last.time_since_epoch().count(), now.count);
            ahead.insert(key);
            if (!m_ahead.contains(key)) {
                take(row);
            }
        } else if (std::pair(now.last, now.count) >= std::pair(before.last, before.count) && now != before) {
            before = now;
            take(row);
        }
    });
    m_ahead = std::move(ahead);
}

void NewRows::readUntimed(UpdateStream& document, const Take& take)
{
    const auto add = [](const Row& row, Seen& now) {
        now = {now.last, now.count + 1, qHashBits(row.readings.data(), row.readings.size_bytes(), now.hash + 1)};
    };
    // The first pass keeps a station's count if its updates begin with the previous version's, and otherwise zeroes it.
    std::vector<Seen> whole = walk(document, [&](const Row& row, Seen& before, Seen& now) {
        add(row, now);
        before.count = now.count == before.count && now != before ? 0 : before.count;
    });
    for (std::size_t id = 0; id < whole.size(); ++id) {
        m_seen[id].count = whole[id].count < m_seen[id].count ? 0 : m_seen[id].count;
    }
    walk(document, [&](Row row, const Seen& before, Seen& now) {
        row.time.reset();
        if (++now.count > before.count) {
            take(row);
        }
    });
    m_seen = std::move(whole);
}

} // namespace tidemark
