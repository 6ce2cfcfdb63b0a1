#include "engine/recording/recording_reader.h"

#include "engine/core/input_error.h"
#include "engine/core/text.h"
#include "engine/formats/wire/alert_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace tidemark {
namespace {

namespace fs = std::filesystem;
using Row = Database::Row;
using Kind = DatabaseError::Kind;

Time takeTime(Row& row)
{
    return Time(Duration(row.integer()));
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
        return false;
    }
    // The extension is tested first, because closing a file drops all this process's locks on it, even a recorder's.
    if (path.ends_with(".tidemark")) {
        return true;
    }
    std::string start(15, ' ');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start == "SQLite format 3";
}

RecordingReader::RecordingReader(const std::string& path) : m_path(path)
{
    try {
        try {
            open(path);
        } catch (const DatabaseError& error) {
            if (error.kind() != Kind::NeedsRecovery) {
                throw;
            }
            Database(path, Database::Access::Write).pragma("user_version"); // Reading makes SQLite roll back.
            open(path);
        }
    } catch (const DatabaseError& error) {
        throw InputError(path + ": " + explain(error));
    } catch (const std::invalid_argument& error) {
        throw InputError(path + ": its settings are not valid: " + error.what());
    }
}

void RecordingReader::open(const std::string& path)
{
    m_database.emplace(path, Database::Access::Read);
    if (m_database->pragma("application_id") != recordingApplicationId) {
        constexpr std::uintmax_t smallestDatabase = 512;
        const std::uintmax_t bytes = fs::file_size(path);
        throw InputError(path + (bytes == 0 ? ": it is empty"
                                 : bytes < smallestDatabase
                                     ? ": it is cut short, so none of it can be read"
                                     : ": it is another program's SQLite database, not a Tidemark recording"));
    }
    if (const std::int64_t version = m_database->pragma("user_version");
        version < oldestRecordingVersion || version > recordingVersion) {
        throw InputError(fmt::format("{}: it has format {}, and this Tidemark reads up to format {}; {}", path, version,
                                     recordingVersion,
                                     version > recordingVersion ? "it needs a newer Tidemark" : "it is damaged"));
    }
    m_database->get("settings", 0, [this](Row row) {
        const Quantiles quantiles = Quantiles::parse(row.text());
        const Duration expiry(row.integer());
        m_settings = {quantiles,  expiry.count() > 0 ? std::optional(expiry) : std::nullopt,
                      row.text(), row.text(),
                      row.text(), row.text(),
                      row.text(), takeTime(row)};
    });
    m_database->get("progress", 0, [this](Row row) {
        m_progress = {row.count(), row.count(), row.count(), row.count(), row.count(), row.integer() != 0};
    });
}

bool RecordingReader::tryGet(const std::string& table, std::uint64_t key, const std::function<void(Row)>& read)
{
    try {
        m_database->get(table, static_cast<std::int64_t>(key), read);
        return true;
    } catch (const DatabaseError& error) {
        if (error.kind() != Kind::Damaged) {
            throw InputError(m_path + ": " + explain(error));
        }
        return false;
    }
}

std::optional<ChunkEntry> RecordingReader::entry(std::uint64_t chunk)
{
    ChunkEntry found;
    const bool read = tryGet("chunk_index", chunk, [&](Row row) {
        found = {row.count(), takeTime(row), takeTime(row), {row.count(), row.count(), row.count()}, {}};
        row.array(found.overview);
    });
    return read && found.keyframe.chunk <= chunk ? std::optional(found) : std::nullopt;
}

bool RecordingReader::loadName(StationId station)
{
    if (station < m_names.size() && !m_names[station].empty()) {
        return true;
    }
    // Stations come and go with resets, so a recording can name more of them than a fleet can hold.
    constexpr std::uint64_t mostNames = std::uint64_t{16} * maxStations;
    return station < std::min(m_progress.stations, mostNames) &&
           tryGet(
               "stations", station,
               [&](Row row) {
                   m_names.resize(std::max<std::size_t>(m_names.size(), station + 1));
                   m_names[station] = row.text();
               });
}

bool RecordingReader::readSteps(const std::string& table, std::uint64_t key, Chunk& chunk)
{
    const bool read = tryGet(table, key, [&](Row row) {
        row.array(chunk.steps);
        row.array(chunk.readings);
    });
    std::size_t readings = 0;
    const auto valid = [&](const RecordedStep& step) {
        readings += step.count;
        return step.count <= maxUpdateReadings && step.kind <= StepKind::AnalysisState &&
               (namesAStation(step.kind) ? loadName(step.station) : step.count == 0);
    };
    return read && std::ranges::all_of(chunk.steps, valid) && readings == chunk.readings.size();
}

bool RecordingReader::readChunk(std::uint64_t number, Chunk& chunk)
{
    return readSteps("chunks", number, chunk);
}

bool RecordingReader::readKeyframe(const Keyframe& keyframe, Chunk& state)
{
    state = {};
    Chunk part;
    for (std::uint64_t i = 0; i < keyframe.parts; ++i) {
        if (!readSteps("keyframes", keyframe.firstPart + i, part)) {
            return false;
        }
        state.steps.insert(state.steps.end(), part.steps.begin(), part.steps.end());
        state.readings.insert(state.readings.end(), part.readings.begin(), part.readings.end());
    }
    return true;
}

std::optional<Attachment> RecordingReader::attachment(const RecordedStep& step)
{
    std::optional<Attachment> found;
    if (step.kind == StepKind::Alert) {
        tryGet("alerts", step.station, [&](Row row) { found = alertFromJson(row.text()); });
    } else {
        tryGet("memories", step.station, [&](Row row) {
            const std::string keys = row.text();
            std::vector<char> state;
            row.array(state);
            found = AnalysisState{splitList(keys, '\n'), {state.begin(), state.end()}};
        });
    }
    return found;
}

RecordingReader::Outline RecordingReader::outline(std::uint64_t mostChunks)
{
    Outline found;
    const std::uint64_t count = std::min(m_progress.chunks, mostChunks);
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::optional<ChunkEntry> chunk =
            entry(i * (m_progress.chunks - 1) / std::max<std::uint64_t>(count - 1, 1));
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
    TimingRun run{fs::path(m_path).stem().string(),
                  {m_settings.backend == "cuda", m_settings.device, {}},
                  m_settings.workload,
                  {},
                  {}};
    constexpr std::uint64_t mostSamples = 1200;
    const std::uint64_t stride = 1 + m_progress.timings / mostSamples;
    std::vector<TimingSample> group;
    std::vector<StoredBin> bins;
    const auto readSample = [&](Row row) {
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
    for (std::uint64_t i = 0; i < m_progress.timings; ++i) {
        const bool read = tryGet("timings", i, readSample);
        run.rowsLost += read ? 0 : 1;
        if (!group.empty() && (!read || group.size() == stride || i + 1 == m_progress.timings)) {
            run.samples.push_back(merged(group));
            group.clear();
        }
    }
    const auto readSlow = [&](Row row) {
        run.slowest.push_back(
            {row.real(), row.real(), takeTime(row), row.text(), static_cast<std::uint32_t>(row.count())});
    };
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(m_progress.slowest, slowestKept); ++i) {
        run.rowsLost += tryGet("slowest", i, readSlow) ? 0 : 1;
    }
    return run;
}

} // namespace tidemark
