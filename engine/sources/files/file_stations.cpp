#include "engine/sources/files/file_stations.h"

#include "engine/core/input_error.h"

#include <fmt/format.h>

#include <charconv>

namespace tidemark {
namespace {

/// No UTF-8 text has this byte, so no station's name has it.
constexpr char placeholderMark = '\xff';

std::size_t mostListedNames(const SourceLimits& limits)
{
    constexpr std::size_t whileNamesPass = 100'000;
    return std::min(limits.expiry ? whileNamesPass : std::size_t{2} * maxStations, limits.memory.mostStations());
}

} // namespace

FileStations::FileStations(FileGroup& group, SourceLog& log)
    : m_group(group), m_log(log), m_mostListed(mostListedNames(log.limits()))
{
}

std::string FileStations::placeholderOf(std::size_t file)
{
    return placeholderMark + std::to_string(file);
}

[[gnu::flatten]] StationId FileStations::known(std::string_view name)
{
    return name.starts_with(placeholderMark) ? noStation : find(name);
}

[[gnu::flatten]] StationId FileStations::find(std::string_view name)
{
    // In most files the stations take turns, or one station has many rows in a run. Trying the next and the same
    // number first saves most lookups.
    if (m_lastListed + 1 < m_listed.size() && std::string_view(m_listed[m_lastListed + 1]) == name) {
        return ++m_lastListed;
    }
    if (m_listed.size() > 0 && std::string_view(m_listed[m_lastListed]) == name) {
        return m_lastListed;
    }
    const std::optional<StationId> found = m_listed.find(name);
    m_lastListed = found.value_or(m_lastListed);
    return found.value_or(noStation);
}

StationId FileStations::listed(std::string_view name)
{
    if (const StationId found = find(name); found != noStation) {
        return found;
    }
    const SeriesName series = SeriesName::unpack(name);
    m_group.variables.count(series);
    if (m_listed.size() - m_listedSeries + m_stationsOfSeries.size() == maxStations &&
        !m_stationsOfSeries.contains(series.station)) {
        throw InputError(fmt::format("it has more than the limit of {} stations; if they come and go, set an expiry "
                                     "(--expire) and open it again",
                                     maxStations));
    }
    if (m_group.heldNames >= m_mostListed) {
        return noStation;
    }
    ++m_group.heldNames;
    m_lastListed = m_listed.admit(name);
    if (!series.isPlain()) {
        m_stationsOfSeries.insert(std::string_view(m_listed[m_lastListed]).substr(0, series.station.size()));
        ++m_listedSeries;
    }
    return m_lastListed;
}

void FileStations::locate(std::string_view name, std::optional<Time> time, Location location)
{
    if (!name.starts_with(placeholderMark)) {
        m_log.report(StationLocated{name, time, location});
        return;
    }
    if (!m_waitingLocations) {
        m_waitingLocations = std::make_unique<StationLocations>();
    }
    m_waitingLocations->add(name, time, location);
}

void FileStations::reportWaitingLocations()
{
    m_waitingLocations->forEach([this](std::string_view name, Time time, Location location) {
        m_log.report(StationLocated{resolved(name), time, location});
    });
    m_waitingLocations.reset();
}

StationId FileStations::numberUnlisted(std::string_view name)
{
    // After a new numbering the reader looks the listed names up again, so the more there are, the rarer it must be.
    constexpr std::size_t fewest = 16;
    if (m_unlisted.size() >= std::max(fewest, m_listed.size() / 2)) {
        m_unlisted.clear();
        ++m_numbering;
    }
    m_unlisted.emplace_back(name);
    return static_cast<StationId>(m_listed.size() + m_unlisted.size() - 1);
}

std::string FileStations::nameOf(StationId station) const
{
    return resolved(station < m_listed.size() ? m_listed[station] : m_unlisted[station - m_listed.size()]);
}

std::string FileStations::resolved(std::string_view name) const
{
    if (!name.starts_with(placeholderMark)) {
        return std::string(name);
    }
    std::size_t file = 0;
    const char* const rest = std::from_chars(name.begin() + 1, name.end(), file).ptr;
    return m_group.stationOf(file, m_log) + std::string(rest, name.end());
}

} // namespace tidemark
