#pragma once

// What a recording holds, as it is in memory. docs/recording-format.md says how it is stored.

#include "engine/core/analysis_state.h"
#include "engine/core/quantiles.h"
#include "engine/core/series/series_name.h"
#include "engine/core/step.h"
#include "engine/core/timing/timing_log.h"

namespace tidemark {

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
    /// Those that have names.
    std::vector<Variable> variables = {};
    bool hasGroups = false;

    bool operator==(const RecordingSettings&) const = default;
};

/// Adds it unless its name is there. A variable that is there without a unit gets this one's.
inline void addVariable(const Variable& variable, std::vector<Variable>& variables)
{
    const auto known = std::ranges::find(variables, variable.name, &Variable::name);
    if (known == variables.end()) {
        variables.push_back(variable);
    } else if (known->unit.empty()) {
        known->unit = variable.unit;
    }
}

/// How much was recorded, so that a reader can tell what is missing.
struct RecordingProgress {
    std::uint64_t updates = 0;
    std::uint64_t settings = 0;
    std::uint64_t chunks = 0;
    std::uint64_t timings = 0;
    std::uint64_t slowest = 0;
    bool closed = false;
};

/// The key of each table's next row.
struct RowCounts {
    RecordingProgress progress;
    std::uint64_t keyframeParts = 0;
    std::uint64_t alerts = 0;
    std::uint64_t analysisStates = 0;
};

struct RecordedStep {
    Time time;
    /// Its place on the replay's timeline, which never goes back. Until the first reset it is the data's clock.
    Time position;
    /// The station's number among the chunks' names, or the id of the step's alert or analysis state.
    StationId station = 0;
    std::uint32_t count = 0;
    StepKind kind = StepKind::Update;
    StepMarks marks = {};
    /// Whether it has a row among its chunk's outputs.
    bool hasOutputs = false;
    /// Only a store has it: the source that the station's readings came from.
    SourceId source = 0;
    Time correctedTime = uncorrected;
    /// When a live update reached the engine, by this machine's clock. Other steps have the epoch.
    Time arrival = {};
    /// Its readings are those of the last step before it that has any, so the chunk does not hold them again.
    bool sharesReadings = false;
    /// Set if its number has had no location so far, or another.
    std::optional<Location> location = std::nullopt;

    bool countsAsUpdate() const { return kind == StepKind::Update && !marks.forGroup; }
    std::uint32_t ownReadings() const { return sharesReadings ? 0 : count; }
};

/// Steps, and their readings one after another.
///
/// Stations are numbered anew in each keyframe and after it, so that nobody has to keep every name that has passed. A
/// chunk holds the names of the numbers that it is the first to use. A station may come to have several numbers.
struct Chunk {
    std::vector<RecordedStep> steps;
    /// Wide if any step's were.
    ReadingBuffer readings;
    /// The number of the first name.
    StationId firstStation = 0;
    /// The names one after another. Each is a packed SeriesName.
    std::string names;
    std::vector<std::uint32_t> nameLengths;
    /// The predictor's outputs, with a row of values for each step that has any.
    std::vector<std::string> outputNames = {};
    std::vector<double> outputs = {};
    /// Its readings include sliding windows, which mostly repeat each other. This is not stored.
    bool hasWindows = false;

    std::size_t bytes() const
    {
        return steps.size() * sizeof(RecordedStep) + readings.view().bytes().size() + names.size() +
               outputs.size() * sizeof(double);
    }

    std::uint64_t updates() const { return std::ranges::count_if(steps, &RecordedStep::countsAsUpdate); }
    std::uint64_t count(StepKind kind) const { return std::ranges::count(steps, kind, &RecordedStep::kind); }

    void addName(std::string_view name)
    {
        names += name;
        nameLengths.push_back(static_cast<std::uint32_t>(name.size()));
    }
};

struct OverviewPoint {
    Time position;
    double median = 0;
};

/// The state before a chunk, as silent steps in consecutive parts. Chunk 0's keyframe has no parts.
struct Keyframe {
    std::uint64_t chunk = 0;
    std::uint64_t firstPart = 0;
    std::uint64_t parts = 0;
};

/// The jump from the positions that a wrong clock gave at the start of a recording to the first right one.
struct ClockLeap {
    Time from;
    Time to;

    /// The position on a timeline whose start is moved up to close the gap.
    Time closed(Time position) const { return position <= from ? laterBy(position, elapsed(from, to)) : position; }
};

/// How far a recording's timeline has got.
struct TimelineEnd {
    /// Empty until there is data.
    std::optional<Time> position;
    /// The data's clock there. After a reset it is empty until the next update.
    std::optional<Time> dataClock;
    ClockLeap leap;
    /// Only for a store: how far the position has moved, with each jump cut short. So one wrong time ages it little.
    Duration age{};
};

/// The names of all outputs up to some chunk, in order of first appearance.
struct OutputsSoFar {
    /// Every entry of the chunk index repeats the list, so later names are left out of it.
    static constexpr std::size_t mostNames = 256;

    std::vector<std::string> names;
    /// How many the first predictor had.
    std::size_t ofFirst = 0;

    void add(const std::vector<std::string>& outputs)
    {
        ofFirst = names.empty() ? outputs.size() : ofFirst;
        for (const std::string& name : outputs) {
            if (names.size() < mostNames && std::ranges::count(names, name) == 0) {
                names.push_back(name);
            }
        }
    }
};

struct ChunkEntry {
    std::uint64_t updatesBefore = 0;
    Time firstPosition;
    Time lastPosition;
    /// The latest keyframe before the first step of this chunk.
    Keyframe keyframe;
    std::vector<OverviewPoint> overview;
    /// Empty in formats 1 and 2.
    std::optional<std::uint64_t> alertsBefore = {};
    /// It has no length if there was none up to this chunk.
    ClockLeap leap = {};
    OutputsSoFar outputs = {};
};

struct StoredBin {
    float upToUs = 0;
    std::uint32_t count = 0;
};

} // namespace tidemark
