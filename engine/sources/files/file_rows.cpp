#include "engine/sources/files/file_rows.h"

#include "engine/core/input_error.h"
#include "engine/formats/name_check.h"
#include "engine/formats/undecoded.h"
#include "engine/formats/variables.h"
#include "engine/sources/files/data_files.h"

#include <fmt/format.h>

namespace tidemark {

FileRows::FileRows(const FileInput& input, std::string path, FileStations& stations, UpdateStore& store, SourceLog& log)
    : m_input(input), m_path(std::move(path)), m_stations(stations), m_store(store), m_log(log),
      m_identify(input.choice.window.has_value()), m_inputNameBytes(inputNameOf(m_path).size()),
      m_orderBefore(store.highestOrder())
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
    if (!row.variable.empty() || row.group) {
        takeSeries(row);
        return;
    }
    const bool keepsName = row.named && (row.units.empty() || !m_input.choice.wide);
    const StationId known = keepsName ? m_stations.known(row.station) : noStation;
    if (known != noStation && row.readings.size() <= maxUpdateReadings) {
        take(row, known, m_unnamed);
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
    take(row, row.named ? m_stations.known(row.station) : noStation, m_unnamed);
}

/// The variables of one line have the same station and group, so those are checked once.
[[gnu::noinline]] void FileRows::takeSeries(Row row)
{
    Update* update = m_ofVariables.find(row.variable);
    if (!row.units.empty() && m_input.choice.wide) {
        row.station = m_input.group->wideStations.stationOf(row.station, m_notes);
    }
    if (update == nullptr || !m_last.isSet || row.named != m_last.named || row.station != m_last.writtenStation ||
        row.group.value_or("") != m_last.writtenGroup || row.readings.size() > maxUpdateReadings) {
        checkNames(row);
    }
    if (update == nullptr) {
        if (m_ofVariables.size() > maxVariables) {
            refuseExtraVariable(row.variable, Medium::File);
        }
        update = &m_ofVariables.add(row.variable);
    }
    row.station = m_last.station;
    if (row.group) {
        row.group = m_last.group;
    }
    take(row, noStation, *update);
}

void FileRows::checkNames(const Row& row)
{
    const auto assignPlain = [](std::string& name, std::string_view written) {
        name = written;
        if (mayHaveOddCharacters(written)) {
            name = plainName(written);
        }
    };
    m_last.isSet = false;
    m_last.named = row.named;
    m_last.located.reset();
    m_last.writtenStation = row.station;
    m_last.writtenGroup = row.group.value_or("");
    assignPlain(m_last.station, row.station);
    assignPlain(m_last.group, m_last.writtenGroup);
    Row plain = row;
    plain.station = m_last.station;
    plain.group = m_last.group;
    checkRow(plain);
    m_last.isSet = true;
}

/// Whether the row belongs to the same update as the one before it.
inline bool FileRows::continues(const Row& row, StationId known, const Update& update)
{
    return update.exists && row.oneReading && update.mayContinue && update.time == row.time &&
           (known != noStation ? update.unlisted.empty() && update.id == known : update.station == row.station);
}

void FileRows::take(const Row& row, StationId known, Update& update)
{
    if (m_timed.value_or(row.time.has_value()) != row.time.has_value()) {
        throw BadRow(row.time ? "it has a time, and earlier rows have none" : "it has no time, and earlier rows do");
    }
    m_timed = row.time.has_value();
    if (isTakenAlready()) {
        return;
    }
    if (!continues(row, known, update)) {
        if (update.exists) {
            store(update);
        }
        update.mayContinue = row.oneReading && row.time;
        update.time = row.time;
    }
    const std::size_t before = update.readings.size();
    update.readings.addFinite(row.units.empty() ? row.readings : converted(row));
    const std::size_t kept = update.readings.size() - before;
    if (m_identify && kept > 0) {
        update.identities.push_back(identityOf(row));
    }
    m_missing += row.readings.size() - kept;
    if (before + kept > maxUpdateReadings) {
        throw InputError(fmt::format("{} has more than the limit of {} readings at {}", row.station, maxUpdateReadings,
                                     formatTime(*update.time)));
    }
    if (!update.exists && (kept > 0 || row.readings.empty())) {
        update.exists = true;
        update.order = row.order > 0 ? m_orderBefore + row.order : 0;
        update.id = known != noStation ? known : list(row, update);
    }
    if (row.location.place && kept > 0) {
        update.location = row.location.place;
        locate(row, *row.location.place);
    } else if (row.location.isImpossible && kept > 0) {
        ++m_missing;
        if (!std::exchange(m_hasToldOfLocation, true)) {
            note(impossibleLocationNote(row.station));
        }
    }
}

/// Returns the series' number, or notes its name if it gets none.
[[gnu::noinline]] StationId FileRows::list(const Row& row, Update& update)
{
    update.station = row.station;
    std::string_view name = row.named ? row.station : placeholderFor(row);
    if (const SeriesName series{name, row.variable, row.group}; !series.isPlain()) {
        m_packed.clear();
        series.appendPackedTo(m_packed);
        name = m_packed;
    }
    const StationId id = m_stations.listed(name);
    if (id == noStation) {
        update.unlisted = name;
        return 0;
    }
    return id;
}

[[gnu::noinline]] void FileRows::locate(const Row& row, Location location)
{
    const std::pair place(row.time, location);
    if (row.variable.empty() || std::exchange(m_last.located, place) != place) {
        m_stations.locate(row.named ? row.station : placeholderFor(row), row.time, location);
    }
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

[[gnu::always_inline]] inline void FileRows::store(Update& update)
{
    m_store.add(update.time ? *update.time : Time(std::chrono::seconds(update.untimedBefore++)), update.id,
                update.readings, update.identities, update.unlisted, update.location, update.order);
    update.exists = false;
    update.station.clear();
    update.unlisted.clear();
    update.readings.clear();
    update.identities.clear();
    update.location.reset();
}

void FileRows::finish()
{
    if (m_unnamed.exists) {
        store(m_unnamed);
    }
    for (const auto& [variable, update] : m_ofVariables) {
        if (update->exists) {
            store(*update);
        }
    }
    if (m_missing > 0) {
        m_log.report(MissingReadings{std::exchange(m_missing, 0)});
    }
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
