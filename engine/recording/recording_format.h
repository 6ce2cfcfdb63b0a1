#pragma once

// Format 2 of recordings; docs/recording-format.md describes it. A released format never changes.

#include "engine/core/analysis_state.h"
#include "engine/core/quantiles.h"
#include "engine/core/step.h"
#include "engine/core/timing/timing_log.h"

namespace tidemark {

inline constexpr std::int64_t recordingApplicationId = 0x54644d6b; // "TdMk"
inline constexpr std::int64_t recordingVersion = 2;
/// Format 1 lacks the tables `alerts` and `memories` (analysis states), and is otherwise the same.
inline constexpr std::int64_t oldestRecordingVersion = 1;

inline constexpr const char* recordingSchema = R"(
CREATE TABLE settings (id INTEGER PRIMARY KEY, quantiles TEXT, expiry_ns INTEGER, value_name TEXT, unit TEXT,
    workload TEXT, backend TEXT, device TEXT, started_ns INTEGER, crc INTEGER);
CREATE TABLE progress (id INTEGER PRIMARY KEY, updates INTEGER, stations INTEGER, chunks INTEGER, timings INTEGER,
    slowest INTEGER, closed INTEGER, crc INTEGER);
CREATE TABLE stations (id INTEGER PRIMARY KEY, name TEXT, crc INTEGER);
CREATE TABLE chunk_index (chunk INTEGER PRIMARY KEY, updates_before INTEGER, first_position_ns INTEGER,
    last_position_ns INTEGER, keyframe_chunk INTEGER, keyframe_first_part INTEGER, keyframe_parts INTEGER,
    overview BLOB, crc INTEGER);
CREATE TABLE timings (id INTEGER PRIMARY KEY, start_s REAL, end_s REAL, updates INTEGER, p50_us REAL, p99_us REAL,
    max_us REAL, histogram BLOB, queue_us REAL, upload_us REAL, compute_us REAL, download_us REAL, own_bytes INTEGER,
    used_bytes INTEGER, total_bytes INTEGER, crc INTEGER);
CREATE TABLE slowest (id INTEGER PRIMARY KEY, latency_us REAL, at_s REAL, time_ns INTEGER, station TEXT,
    readings INTEGER, crc INTEGER);
CREATE TABLE alerts (id INTEGER PRIMARY KEY, alert TEXT, crc INTEGER);
CREATE TABLE memories (id INTEGER PRIMARY KEY, keys TEXT, state BLOB, crc INTEGER);
CREATE TABLE keyframes (part INTEGER PRIMARY KEY, steps BLOB, readings BLOB, crc INTEGER);
CREATE TABLE chunks (chunk INTEGER PRIMARY KEY, steps BLOB, readings BLOB, crc INTEGER);
)";

struct RecordingSettings {
    Quantiles quantiles = Quantiles::standard();
    std::optional<Duration> expiry;
    std::string valueName;
    std::string unit;
    /// The sources' names.
    std::string workload;
    std::string backend;
    std::string device;
    Time started;

    bool operator==(const RecordingSettings&) const = default;
};

/// How many rows each table has as of the last commit, so that a reader can detect missing rows.
struct RecordingProgress {
    std::uint64_t updates = 0;
    std::uint64_t stations = 0;
    std::uint64_t chunks = 0;
    std::uint64_t timings = 0;
    std::uint64_t slowest = 0;
    bool closed = false;
};

struct RecordedStep {
    Time time;
    /// Its place on the replay's timeline, which never goes back. Until the first reset it is the data's clock.
    Time position;
    /// The recording's own number for the station, or the id of the step's alert or analysis state.
    StationId station = 0;
    std::uint32_t count : 24 = 0;
    StepKind kind : 8 = StepKind::Update;
};
static_assert(sizeof(RecordedStep) == 24);

/// Steps, and their readings one after another.
struct Chunk {
    std::vector<RecordedStep> steps;
    std::vector<float> readings;

    std::size_t bytes() const { return steps.size() * sizeof(RecordedStep) + readings.size() * sizeof(float); }
};

struct OverviewPoint {
    Time position;
    double median = 0;
};

/// The state before a chunk, as silent steps in consecutive rows of `keyframes`. Chunk 0's keyframe has no rows.
struct Keyframe {
    std::uint64_t chunk = 0;
    std::uint64_t firstPart = 0;
    std::uint64_t parts = 0;
};

struct ChunkEntry {
    std::uint64_t updatesBefore = 0;
    Time firstPosition;
    Time lastPosition;
    /// The latest keyframe before the first step of this chunk.
    Keyframe keyframe;
    std::vector<OverviewPoint> overview;
};

struct StoredBin {
    float upToUs = 0;
    std::uint32_t count = 0;
};

} // namespace tidemark
