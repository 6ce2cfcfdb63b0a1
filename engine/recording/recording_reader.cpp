#include "engine/recording/recording_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/text/line_splitter.h"
#include "engine/formats/wire/alert_json.h"
#include "engine/recording/chunk_cells.h"
#include "engine/recording/recording_rows.h"
#include "engine/recording/settings_history.h"
#include "engine/recording/store/store_folder.h"
#include "engine/recording/store/store_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace tidemark {
namespace {

namespace fs = std::filesystem;
using Kind = DatabaseError::Kind;

Time takeTime(StoredRow& row)
{
    return Time(Duration(row.integer()));
}

/// Formats 1 and 2 may have names that are not UTF-8. The two bytes that would split one into a SeriesName's parts are
/// read as Latin-1.
std::string withoutSeparators(const std::string& name)
{
    std::string plain;
    for (const char byte : name) {
        plain += SeriesName::isPacked({&byte, 1}) ? decodeTextAs({&byte, 1}, "ISO-8859-1") : std::string(1, byte);
    }
    return plain;
}

std::string explain(const DatabaseError& error)
{
    switch (error.kind()) {
    case Kind::NotADatabase:
        return "it is not a Tidemark recording, or its first bytes are damaged";
    case Kind::InUse:
        return "it is still being recorded; stop the recording first";
    case Kind::NeedsRecovery:
        return "it was cut off in mid-write, and mending that needs write access; copy it with its -journal file to a "
               "folder that you can write to";
    case Kind::Damaged:
        return fmt::format("it is damaged at its start, so none of it can be read ({})", error.what());
    case Kind::Other:
        break;
    }
    return error.what();
}

} // namespace

bool isRecording(const std::string& path)
{
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) {
        return isStore(path);
    }
    // The extension is tested first, because closing a file drops all this process's locks on it, even a recorder's.
    if (path.ends_with(".tidemark") || isSegment(path)) {
        return true;
    }
    // Either of the two marks in the header is enough, since the other may be damaged.
    constexpr std::size_t applicationIdOffset = 68;
    std::string start(applicationIdOffset + 4, ' ');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start.starts_with("SQLite format 3") || (start.ends_with("TdMk") && start.find('\0') != std::string::npos);
}

RecordingReader::RecordingReader(const std::string& path, std::unique_ptr<RowStore> rows)
    : m_path(path), m_store(std::move(rows))
{
    try {
        if (!m_store) {
            m_store = isSegment(path) || isStore(path) ? std::make_unique<StoreRows>(path) : openRowStore(path);
        }
        readProgress();
        readSettings();
        readLateEntry();
    } catch (const DatabaseError& error) {
        throw InputError(path + ": " + explain(error));
    } catch (const std::invalid_argument& error) {
        throw InputError(path + ": its settings are not valid: " + error.what());
    }
}

bool RecordingReader::tryGet(RecordedTable table, std::uint64_t key, const ReadRow& read)
{
    try {
        m_store->get(table, key, read);
        return true;
    } catch (const DatabaseError& error) {
        if (error.kind() != Kind::Damaged) {
            throw InputError(m_path + ": " + explain(error));
        }
        return false;
    }
}

void RecordingReader::readProgress()
{
    m_lostProgress = !tryGet(RecordedTable::Progress, 0, [this](StoredRow row) { m_progress = takeProgress(row); });
    m_progress.closed = m_progress.closed || m_store->isStore(); // It is whole at every commit.
    if (hasOldFormat()) { // They count their stations there, and have one row of settings.
        m_progress.settings = 1;
    }
    if (m_lostProgress || (!m_progress.closed && !hasOldFormat())) {
        countLatestRows();
    }
    if (m_lostProgress && m_progress.chunks == 0) {
        throwDamaged("its progress is lost");
    }
}

void RecordingReader::countLatestRows()
{
    // No table has more rows than the file has bytes. The bound keeps a damaged key from causing an endless search.
    const std::uint64_t most = fs::file_size(m_path);
    const auto raise = [&](std::uint64_t& rows, RecordedTable table) {
        rows = std::max(rows, std::min(most, m_store->endOfLatestRows(table)));
    };
    const std::uint64_t counted = m_progress.chunks;
    raise(m_progress.settings, RecordedTable::Settings);
    raise(m_progress.chunks, RecordedTable::ChunkIndex);
    raise(m_progress.timings, RecordedTable::Timings);
    raise(m_progress.slowest, RecordedTable::Slowest);
    for (std::uint64_t number = m_progress.chunks; number-- > counted;) {
        if (const std::optional<ChunkEntry> last = entry(number)) {
            Chunk chunk;
            const bool read = readChunk(number, chunk);
            m_progress.updates = last->updatesBefore + (read ? chunk.updates() : 0);
            m_lostCount = !read || number + 1 < m_progress.chunks;
            break;
        }
    }
}

void RecordingReader::readSettings()
{
    std::vector<RecordingSettings> history;
    const auto read = [&](StoredRow row) {
        const Quantiles quantiles = Quantiles::parse(row.text());
        const Duration expiry(row.integer());
        history.push_back({quantiles, expiry.count() > 0 ? std::optional(expiry) : std::nullopt, row.text(), row.text(),
                           row.text(), row.text(), row.text(), takeTime(row)});
        if (!hasOldFormat() && !row.atEnd()) {
            history.back().hasGroups = row.count() != 0;
            for (std::uint64_t left = row.count(); left > 0; --left) {
                history.back().variables.push_back({row.text(), row.text()});
            }
        }
    };
    constexpr std::uint64_t mostRead = 10'000;
    const std::uint64_t end = m_store->isStore() ? m_progress.settings : std::min(m_progress.settings, mostRead);
    for (std::uint64_t number = std::max(m_store->firstKey(RecordedTable::Settings), end - std::min(end, mostRead));
         number < end; ++number) {
        tryGet(RecordedTable::Settings, number, read);
    }
    m_lostSettings = history.empty() && (!m_store->isStore() || end > 0);
    m_settings = summarise(history);
    m_lastSettings = history.empty() ? RecordingSettings() : history.back();
    if (m_store->isStore()) { // A restart can change them.
        m_settings.quantiles = m_lastSettings.quantiles;
    }
    m_outputNames.longestExpiry = longestExpiry(history);
}

/// Every entry repeats the leap and the outputs so far, so a late one will do if the last is lost.
void RecordingReader::readLateEntry()
{
    for (std::uint64_t back = 1; back + firstChunk() <= m_progress.chunks; back *= 2) {
        if (const std::optional<ChunkEntry> late = entry(m_progress.chunks - back)) {
            m_leap = late->leap;
            m_outputNames.all = m_outputNames.present = late->outputs.names;
            m_outputNames.present.resize(std::min(late->outputs.ofFirst, late->outputs.names.size()));
            return;
        }
    }
}

std::optional<ChunkEntry> RecordingReader::entry(std::uint64_t chunk)
{
    ChunkEntry found;
    const bool read = tryGet(RecordedTable::ChunkIndex, chunk, [&](StoredRow row) {
        found = {row.count(), takeTime(row), takeTime(row), {row.count(), row.count(), row.count()}, {}};
        row.array(found.overview);
        if (!hasOldFormat()) {
            found.alertsBefore = row.count();
            found.leap = row.atEnd() ? ClockLeap() : ClockLeap{takeTime(row), takeTime(row)};
        }
        if (!hasOldFormat() && !row.atEnd()) {
            found.outputs.ofFirst = row.count();
            found.outputs.names = takeOutputNames(row);
        }
    });
    found.firstPosition = m_leap.closed(found.firstPosition);
    found.lastPosition = m_leap.closed(found.lastPosition);
    for (OverviewPoint& point : found.overview) {
        point.position = m_leap.closed(point.position);
    }
    return read && found.keyframe.chunk <= chunk ? std::optional(found) : std::nullopt;
}

bool RecordingReader::loadOldName(StationId station)
{
    // Stations come and go with resets, so a recording can name more of them than a fleet can hold.
    if (station >= std::uint64_t{16} * maxStations) {
        return false;
    }
    m_oldNames.resize(std::max<std::size_t>(m_oldNames.size(), station + 1));
    std::string& name = m_oldNames[station];
    if (name.empty() &&
        !tryGet(RecordedTable::Stations, station, [&](StoredRow row) { name = withoutSeparators(row.text()); })) {
        name = fmt::format("(lost name {})", station);
        m_lostNames = true;
    }
    return true;
}

bool RecordingReader::readSteps(RecordedTable table, std::uint64_t key, Chunk& chunk)
{
    const bool old = hasOldFormat();
    const bool read = tryGet(table, key, [&](StoredRow row) { (old ? decodeOldChunk : decodeChunk)(row, chunk); });
    for (RecordedStep& step : chunk.steps) {
        step.position = m_leap.closed(step.position);
    }
    const std::uint64_t stations = chunk.firstStation + chunk.nameLengths.size();
    std::size_t readings = 0;
    std::uint32_t lastCount = 0;
    const auto valid = [&](const RecordedStep& step) {
        readings += step.ownReadings();
        if (step.sharesReadings && step.count != lastCount) {
            return false;
        }
        lastCount = step.count > 0 ? step.count : lastCount;
        if (!namesAStation(step.kind)) {
            return step.count == 0 && step.kind != StepKind::OutputNames;
        }
        return step.count <= maxUpdateReadings && step.kind <= StepKind::WarmUp &&
               (old ? loadOldName(step.station) : step.station < stations);
    };
    return read && std::ranges::all_of(chunk.steps, valid) && readings == chunk.readings.size();
}

bool RecordingReader::readChunk(std::uint64_t number, Chunk& chunk)
{
    return readSteps(RecordedTable::Chunks, number, chunk);
}

bool RecordingReader::readKeyframe(const Keyframe& keyframe, Chunk& state)
{
    state = {};
    Chunk part;
    for (std::uint64_t i = 0; i < keyframe.parts; ++i) {
        if (!readSteps(RecordedTable::Keyframes, keyframe.firstPart + i, part) ||
            part.firstStation != state.nameLengths.size()) {
            return false;
        }
        state.steps.insert(state.steps.end(), part.steps.begin(), part.steps.end());
        state.readings.append(part.readings);
        state.names += part.names;
        state.nameLengths.insert(state.nameLengths.end(), part.nameLengths.begin(), part.nameLengths.end());
    }
    return true;
}

std::optional<Alert> RecordingReader::readAlert(std::uint64_t id)
{
    std::string line;
    if (!tryGet(RecordedTable::Alerts, id, [&](StoredRow row) { line = row.text(); })) {
        return std::nullopt;
    }
    try {
        return alertFromJson(line);
    } catch (const std::runtime_error&) { // It must not cost the updates that follow.
        return std::nullopt;
    }
}

std::optional<Attachment> RecordingReader::attachment(const RecordedStep& step)
{
    if (step.kind == StepKind::Alert) {
        return readAlert(step.station);
    }
    std::optional<Attachment> found;
    tryGet(RecordedTable::AnalysisStates, step.station, [&](StoredRow row) {
        const std::string keys = row.text();
        std::string state;
        row.array(state);
        found = AnalysisState{splitList(keys, '\n'), std::move(state)};
    });
    return found;
}

/// Goes back through the chunks to the last alert, or to a chunk for which the answer is known.
std::uint64_t RecordingReader::countOldAlertsBefore(std::uint64_t chunk)
{
    auto [known, alerts] = std::pair<std::uint64_t, std::uint64_t>(*std::prev(m_oldAlertsBefore.upper_bound(chunk)));
    const std::uint64_t all = m_store->endOfLatestRows(RecordedTable::Alerts);
    Chunk steps;
    for (std::uint64_t number = chunk; number-- > known && alerts < all;) {
        if (readChunk(number, steps) && steps.count(StepKind::Alert) > 0) {
            alerts = std::ranges::find(steps.steps, StepKind::Alert, &RecordedStep::kind)->station +
                     steps.count(StepKind::Alert);
            break;
        }
    }
    return m_oldAlertsBefore[chunk] = alerts;
}

std::vector<Alert> RecordingReader::alertsBefore(std::uint64_t chunk, std::size_t most)
{
    const std::optional<ChunkEntry> found = entry(chunk);
    const std::uint64_t end = !found ? 0 : found->alertsBefore ? *found->alertsBefore : countOldAlertsBefore(chunk);
    std::vector<Alert> alerts;
    for (std::uint64_t id = end - std::min<std::uint64_t>(end, most); id < end; ++id) {
        if (std::optional<Alert> alert = readAlert(id)) {
            alerts.push_back(std::move(*alert));
        }
    }
    return alerts;
}

RecordingReader::Outline RecordingReader::outline(std::uint64_t mostChunks)
{
    Outline found;
    const std::uint64_t chunks = m_progress.chunks - std::min(firstChunk(), m_progress.chunks);
    const std::uint64_t count = std::min(chunks, mostChunks);
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::optional<ChunkEntry> chunk =
            entry(firstChunk() + i * (chunks - 1) / std::max<std::uint64_t>(count - 1, 1));
        if (!chunk) {
            continue;
        }
        found.positions.push_back(chunk->firstPosition);
        const std::size_t stride = 1 + chunk->overview.size() * count / (4 * mostChunks);
        for (std::size_t point = 0; point < chunk->overview.size(); point += stride) {
            found.overview.push_back(chunk->overview[point]);
            found.positions.push_back(chunk->overview[point].position);
        }
        found.positions.push_back(chunk->lastPosition);
    }
    return found;
}

TimingRun RecordingReader::timings()
{
    TimingRun run{(fs::absolute(m_path) / "").lexically_normal().parent_path().stem().string(),
                  {m_settings.backend == "cuda", m_settings.device, {}},
                  m_settings.workload,
                  {},
                  {}};
    run.rowsLost = m_lostSettings ? 1 : 0;
    run.cpuTookOver = m_settings.backend == takenOverBackendName;
    constexpr std::uint64_t mostSamples = 1200;
    const std::uint64_t first = std::min(m_store->firstKey(RecordedTable::Timings), m_progress.timings);
    const std::uint64_t stride = 1 + (m_progress.timings - first) / mostSamples;
    std::vector<TimingSample> group;
    std::vector<StoredBin> bins;
    const auto readSample = [&](StoredRow row) {
        TimingSample sample;
        sample.startSeconds = row.real();
        sample.endSeconds = row.real();
        sample.latency = {row.count(), row.real(), row.real(), row.real()};
        row.array(bins);
        for (const StoredBin& bin : bins) {
            sample.bins.push_back({bin.upToUs, bin.count});
        }
        sample.stageUs = {row.real(), row.real(), row.real(), row.real()};
        sample.memory = {row.count(), row.count(), row.count()};
        group.push_back(std::move(sample));
    };
    for (std::uint64_t i = first; i < m_progress.timings; ++i) {
        const bool read = tryGet(RecordedTable::Timings, i, readSample);
        run.rowsLost += read ? 0 : 1;
        if (!group.empty() && (!read || group.size() == stride || i + 1 == m_progress.timings)) {
            run.samples.push_back(merged(group));
            group.clear();
        }
    }
    const auto readSlow = [&](StoredRow row) {
        addIfSlow(run.slowest,
                  {row.real(), row.real(), takeTime(row), row.text(), static_cast<std::uint32_t>(row.count())});
    };
    // Each of a store's segments has its own.
    const std::uint64_t end =
        std::min<std::uint64_t>(m_progress.slowest, m_store->isStore() ? UINT64_MAX : slowestKept);
    for (std::uint64_t i = m_store->firstKey(RecordedTable::Slowest); i < end; ++i) {
        run.rowsLost += tryGet(RecordedTable::Slowest, i, readSlow) ? 0 : 1;
    }
    return run;
}

} // namespace tidemark
