#include "engine/sources/files/file_rows.h"

#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"
#include "engine/formats/undecoded.h"
#include "engine/sources/files/data_files.h"

#include <fmt/format.h>

namespace tidemark {

FileRows::FileRows(const FileInput& input, std::string path, FileStations& stations, UpdateStore& store, SourceLog& log)
    : m_input(input), m_path(std::move(path)), m_stations(stations), m_store(store), m_log(log),
      m_identify(input.choice.window.has_value()), m_inputNameBytes(inputNameOf(m_path).size())
{
    input.group->wideStations.startTable();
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
    const bool keepsName = row.named && (row.units.empty() || !m_input.choice.wide);
    const StationId known = keepsName ? m_stations.known(row.station) : noStation;
    if (known != noStation && row.readings.size() <= maxUpdateReadings) {
        take(row, known);
    } else {
        checkAndTake(row);
    }
}

[[gnu::noinline]] void FileRows::checkAndTake(Row row)
{
    std::string name;
    if (!row.units.empty() && m_input.choice.wide) {
        row.station = m_input.group->wideStations.stationOf(row.station, m_notes);
    } else if (row.named && mayHaveOddCharacters(row.station)) {
        name = plainName(row.station);
        row.station = name;
    }
    checkRow(row);
    take(row, row.named ? m_stations.known(row.station) : noStation);
}

/// Whether the row belongs to the same update as the one before it.
inline bool FileRows::continues(const Row& row, StationId known) const
{
    return m_isUpdate && row.oneReading && m_mayContinue && m_time == row.time &&
           (known != noStation ? m_unlisted.empty() && m_id == known : m_station == row.station);
}

void FileRows::take(const Row& row, StationId known)
{
    if (m_timed.value_or(row.time.has_value()) != row.time.has_value()) {
        throw BadRow(row.time ? "it has a time, and earlier rows have none" : "it has no time, and earlier rows do");
    }
    m_timed = row.time.has_value();
    if (isTakenAlready()) {
        return;
    }
    if (!continues(row, known)) {
        finish();
        m_mayContinue = row.oneReading && row.time;
        m_time = row.time;
    }
    const std::size_t before = m_readings.size();
    m_readings.addFinite(row.units.empty() ? row.readings : converted(row));
    const std::size_t kept = m_readings.size() - before;
    if (m_identify && kept > 0) {
        m_identities.push_back(identityOf(row));
    }
    if (kept < row.readings.size()) {
        m_log.report(MissingReadings{row.readings.size() - kept});
    }
    if (before + kept > maxUpdateReadings) {
        throw InputError(fmt::format("{} has more than the limit of {} readings at {}", row.station, maxUpdateReadings,
                                     formatTime(*m_time)));
    }
    if (!m_isUpdate && (kept > 0 || row.readings.empty())) {
        m_isUpdate = true;
        m_id = known != noStation ? known : list(row);
    }
    if (row.location && kept > 0) {
        m_stations.locate(row.named ? row.station : placeholderFor(row), row.time, *row.location);
    }
}

/// Returns the station's number, or notes its name if it gets none.
[[gnu::noinline]] StationId FileRows::list(const Row& row)
{
    m_station = row.station;
    const std::string_view station = row.named ? row.station : placeholderFor(row);
    const StationId id = m_stations.listed(station);
    if (id == noStation) {
        m_unlisted = station;
        return 0;
    }
    return id;
}

[[gnu::noinline]] Readings FileRows::converted(const Row& row)
{
    if (!m_converter) {
        m_converter.emplace(
            m_log.unitTurn(), [this] { return m_log.stopping(); }, [this](const std::string& text) { note(text); });
    }
    try {
        return m_converter->convert(row, m_path);
    } catch (const UnitConflict& conflict) { // A file is refused before it gives any result.
        throw InputError(conflict.what());
    }
}

/// Stands for the station that will be made up for this file.
std::string_view FileRows::placeholderFor(const Row& row)
{
    FileNames& names = m_input.group->names;
    if (!m_unnamedFile) {
        m_unnamedFile = names.add(m_path, m_input.options);
        m_placeholder = FileStations::placeholderOf(*m_unnamedFile);
    }
    if (row.time) {
        names.cover(*m_unnamedFile, *row.time);
    }
    // Raw numbers have a channel's number after the file's name.
    const std::string_view channel = row.station.substr(m_inputNameBytes);
    return channel.empty() ? m_placeholder : m_channel.assign(m_placeholder).append(channel);
}

void FileRows::finish()
{
    if (m_isUpdate) {
        m_store.add(m_time ? *m_time : Time(std::chrono::seconds(m_updates++)), m_id, m_readings, m_identities,
                    m_unlisted);
    }
    m_isUpdate = false;
    m_station.clear();
    m_unlisted.clear();
    m_readings.clear();
    m_identities.clear();
}

void FileRows::badRow(std::size_t line, std::string_view cause)
{
    if (!isTakenAlready()) {
        m_log.report(
            SkippedRow{fmt::format("{}:{}: {}", m_path, line,
                                   m_input.medium == Medium::File ? causeInFile(line, cause) : std::string(cause))});
    }
}

void FileRows::note(const std::string& message)
{
    m_notes.push_back(message);
}

} // namespace tidemark
