#include "engine/sources/files/file_rows.h"

#include "engine/core/input_error.h"
#include "engine/sources/files/data_files.h"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {

FileRows::FileRows(std::string path, StationNames& names, UpdateStore& store, SourceLog& log, bool identify)
    : m_path(std::move(path)), m_names(names), m_store(store), m_log(log), m_identify(identify)
{
}

bool FileRows::isTakenAlready()
{
    const bool taken = m_toSkip > 0;
    m_toSkip -= taken ? 1 : 0;
    m_taken += taken ? 0 : 1;
    return taken;
}

void FileRows::row(const Row& row)
{
    checkRow(row);
    if (m_timed.value_or(row.time.has_value()) != row.time.has_value()) {
        throw BadRow(row.time ? "it has a time, and earlier rows have none" : "it has no time, and earlier rows do");
    }
    m_timed = row.time.has_value();
    const bool continues = row.oneReading && m_mayContinue && m_time == row.time && m_station == row.station;
    if (isTakenAlready()) {
        return;
    }
    if (!continues) {
        finish();
        m_mayContinue = row.oneReading && row.time;
        m_station.clear();
        m_station += row.station;
        m_time = row.time;
    }
    const std::size_t before = m_readings.size();
    std::ranges::copy_if(row.readings, std::back_inserter(m_readings),
                         [](float reading) { return std::isfinite(reading); });
    const std::size_t kept = m_readings.size() - before;
    if (m_identify && kept > 0) {
        m_identities.push_back(identityOf(row));
    }
    if (kept < row.readings.size()) {
        m_log.report(MissingReadings{row.readings.size() - kept});
    }
    if (m_readings.size() > maxUpdateReadings) {
        throw InputError(fmt::format("{} has more than the limit of {} readings at {}", row.station, maxUpdateReadings,
                                     formatTime(*m_time)));
    }
    if (!m_id && (kept > 0 || row.readings.empty())) {
        m_id = idOf(row.station);
    }
    if (row.location && kept > 0) {
        m_log.report(StationLocated{row.station, row.time, *row.location});
    }
}

/// In most files the stations take turns, or one station has many rows in a run. Trying the next and the same id first
/// saves most lookups.
StationId FileRows::idOf(std::string_view station)
{
    for (const StationId guess : {m_lastId + 1, m_lastId}) {
        if (guess < m_names.size() && m_names[guess] == station) {
            return m_lastId = guess;
        }
    }
    const std::optional<StationId> id = m_names.idOf(station);
    if (!id) {
        throw InputError(fmt::format("it has more than the limit of {} stations", maxStations));
    }
    return m_lastId = *id;
}

void FileRows::finish()
{
    if (m_id) {
        m_store.add(m_time.value_or(Time(std::chrono::seconds(m_updates++))), *m_id, m_readings, m_identities);
    }
    m_id.reset();
    m_readings.clear();
    m_identities.clear();
}

void FileRows::badRow(std::size_t line, std::string_view cause)
{
    if (!isTakenAlready()) {
        m_log.report(SkippedRow{fmt::format("{}:{}: {}", m_path, line, cause)});
    }
}

void FileRows::note(const std::string& message)
{
    m_notes.push_back(message);
}

} // namespace tidemark
