#include "engine/recording/chunk_cells.h"

#include "engine/core/text.h"
#include "engine/recording/series_cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

namespace tidemark {
namespace {

// Each member of the steps is stored as a column of its own, in a form that is mostly small or zero. Differences of
// times are unsigned, so that they wrap around instead of overflowing.

std::uint64_t ticksOf(Time time)
{
    return static_cast<std::uint64_t>(toStored(time));
}

Time timeOfTicks(std::uint64_t ticks)
{
    return Time(Duration(static_cast<std::int64_t>(ticks)));
}

constexpr unsigned liveBit = 1;
constexpr unsigned catchingUpBit = 2;
constexpr unsigned restartsClockBit = 4;
constexpr unsigned forgetsBit = 8;
constexpr unsigned correctedBit = 16;
constexpr unsigned outputsBit = 32;
constexpr unsigned forWholeFleetBit = 64;
constexpr unsigned forGroupBit = 128;

std::uint8_t markBitsOf(const RecordedStep& step)
{
    const StepMarks marks = step.marks;
    return static_cast<std::uint8_t>((marks.live ? liveBit : 0) | (marks.catchingUp ? catchingUpBit : 0) |
                                     (marks.restartsClock ? restartsClockBit : 0) | (marks.forgets ? forgetsBit : 0) |
                                     (step.correctedTime != uncorrected ? correctedBit : 0) |
                                     (step.hasOutputs ? outputsBit : 0) | (marks.forWholeFleet ? forWholeFleetBit : 0) |
                                     (marks.forGroup ? forGroupBit : 0));
}

StepMarks marksOfBits(unsigned bits)
{
    return {(bits & liveBit) != 0,    (bits & catchingUpBit) != 0,    (bits & restartsClockBit) != 0,
            (bits & forgetsBit) != 0, (bits & forWholeFleetBit) != 0, (bits & forGroupBit) != 0};
}

/// `valueOf` is called for each step in order. A column of zeros is stored as an empty array.
template <class Value, class ValueOf>
void addStepColumn(const Chunk& chunk, CellEncoder& cells, ValueOf valueOf)
{
    std::vector<Value> column;
    column.reserve(chunk.steps.size());
    bool allZero = true;
    for (const RecordedStep& step : chunk.steps) {
        allZero = column.emplace_back(std::invoke(valueOf, step)) == Value() && allZero;
    }
    cells.array(std::span(column).first(allZero ? 0 : column.size()), Packing::CompressedByPlanes);
}

template <class Value>
std::vector<Value> takeStepColumn(StoredRow& row, std::size_t steps)
{
    std::vector<Value> column;
    row.array(column);
    if (!column.empty() && column.size() != steps) {
        throwDamaged("a column does not fit its chunk");
    }
    column.resize(steps);
    return column;
}

std::vector<double> transposed(const std::vector<double>& values, std::size_t rowLength)
{
    std::vector<double> turned;
    turned.reserve(values.size());
    for (std::size_t column = 0; column < rowLength; ++column) {
        for (std::size_t i = column; i < values.size(); i += rowLength) {
            turned.push_back(values[i]);
        }
    }
    return turned;
}

/// They are wide if the array is as long as that many float64s.
void takeReadings(StoredBytes bytes, std::uint64_t count, ReadingBuffer& readings)
{
    const Width width = count > 0 && bytes.size() == count * sizeof(double) ? Width::Wide : Width::Narrow;
    const std::span<char> room = readings.resize(bytes.size() / bytesPerReading(width), width).bytes();
    std::ranges::copy(bytes.first(room.size()), std::as_writable_bytes(room).begin());
}

/// An output changes little from one update to the next, so its values are stored together.
void addOutputs(const Chunk& chunk, Packing packing, CellEncoder& cells)
{
    addOutputNames(chunk.outputNames, cells);
    ReadingBuffer columns(transposed(chunk.outputs, chunk.outputNames.size()));
    columns.narrowIfTheyFit();
    columns.view().visit([&](auto values) { cells.array(values, packing); });
}

void takeOutputs(StoredRow& row, Chunk& chunk)
{
    const std::size_t rows = std::ranges::count_if(chunk.steps, &RecordedStep::hasOutputs);
    ReadingBuffer columns;
    chunk.outputNames.clear();
    if (!row.atEnd()) {
        chunk.outputNames = takeOutputNames(row);
        takeReadings(row.arrayBytes(), rows * chunk.outputNames.size(), columns);
    }
    if (columns.size() != rows * chunk.outputNames.size()) {
        throwDamaged("the outputs do not fit their chunk");
    }
    columns.widen();
    chunk.outputs = transposed(columns.view().values(), rows);
}

/// The readings' width could not be told while steps that share theirs were counted.
void takeSharing(StoredRow& row, Chunk& chunk)
{
    const auto shares = takeStepColumn<std::uint8_t>(row, chunk.steps.size());
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < shares.size(); ++i) {
        chunk.steps[i].sharesReadings = shares[i] != 0;
        count += chunk.steps[i].ownReadings();
    }
    const ReadingBuffer untyped = std::move(chunk.readings);
    takeReadings(std::as_bytes(untyped.view().bytes()), count, chunk.readings);
}

/// Gives a time's difference from that of the step before.
auto changeOf(Time RecordedStep::* member)
{
    return [member, last = std::uint64_t{0}](const RecordedStep& step) mutable {
        const std::uint64_t ticks = ticksOf(step.*member);
        return ticks - std::exchange(last, ticks);
    };
}

/// A step of formats 1 and 2.
struct OldStep {
    Time time;
    Time position;
    StationId station = 0;
    std::uint32_t count : 24 = 0;
    StepKind kind : 8 = StepKind::Update;
};
static_assert(sizeof(OldStep) == 24);

} // namespace

void addOutputNames(const std::vector<std::string>& names, CellEncoder& cells)
{
    cells.text(fmt::format("{}", fmt::join(names, ",")));
}

std::vector<std::string> takeOutputNames(StoredRow& row)
{
    const std::string list = row.text();
    if (std::cmp_greater_equal(std::ranges::count(list, ','), OutputsSoFar::mostNames)) {
        throwDamaged("there are too many outputs");
    }
    return splitList(list);
}

void encodeChunk(const Chunk& chunk, Packing ofReadings, CellEncoder& cells)
{
    cells.count(chunk.steps.size()).count(chunk.firstStation);
    const bool hasSeries = SeriesName::isPacked(chunk.names);
    const NameParts parts = hasSeries ? NameParts(chunk) : NameParts();
    cells.text(hasSeries ? parts.stations.text : chunk.names);
    cells.array(hasSeries ? parts.stations.lengths : chunk.nameLengths, Packing::CompressedByPlanes);
    addStepColumn<std::uint64_t>(chunk, cells, changeOf(&RecordedStep::time));
    addStepColumn<std::uint64_t>(chunk, cells,
                                 [](const RecordedStep& step) { return ticksOf(step.position) - ticksOf(step.time); });
    addStepColumn<StationId>(chunk, cells, &RecordedStep::station);
    addStepColumn<std::uint32_t>(chunk, cells, &RecordedStep::count);
    addStepColumn<StepKind>(chunk, cells, &RecordedStep::kind);
    addStepColumn<std::uint8_t>(chunk, cells, markBitsOf);
    addStepColumn<std::uint64_t>(chunk, cells, [](const RecordedStep& step) {
        return step.correctedTime == uncorrected ? 0 : ticksOf(step.correctedTime) - ticksOf(step.time);
    });
    addStepColumn<std::uint64_t>(chunk, cells, changeOf(&RecordedStep::arrival));
    chunk.readings.view().visit([&](auto readings) { cells.array(readings, ofReadings); });
    const bool hasSources = std::ranges::any_of(chunk.steps, [](const RecordedStep& step) { return step.source > 0; });
    const bool hasMore = hasSeries || hasSources || std::ranges::any_of(chunk.steps, [](const RecordedStep& step) {
                             return step.sharesReadings || step.location;
                         });
    if (!chunk.outputNames.empty() || hasMore) {
        addOutputs(chunk, ofReadings == Packing::Plain ? Packing::Plain : Packing::CompressedByPlanes, cells);
    }
    if (hasMore) {
        parts.addOthers(cells);
        addStepColumn<std::uint8_t>(chunk, cells, &RecordedStep::sharesReadings);
        addLocations(chunk, cells);
    }
    if (hasSources) {
        addStepColumn<SourceId>(chunk, cells, &RecordedStep::source);
    }
}

void decodeChunk(StoredRow row, Chunk& chunk)
{
    constexpr std::uint64_t mostSteps = std::uint64_t{4} * maxStations;
    const std::uint64_t steps = row.count();
    chunk.firstStation = static_cast<StationId>(row.count());
    chunk.names = row.text();
    row.array(chunk.nameLengths);
    if (steps > mostSteps ||
        std::accumulate(chunk.nameLengths.begin(), chunk.nameLengths.end(), std::size_t{0}) != chunk.names.size()) {
        throwDamaged("a chunk's counts are not valid");
    }
    const auto timeChanges = takeStepColumn<std::uint64_t>(row, steps);
    const auto positionOffsets = takeStepColumn<std::uint64_t>(row, steps);
    const auto stations = takeStepColumn<StationId>(row, steps);
    const auto counts = takeStepColumn<std::uint32_t>(row, steps);
    const auto kinds = takeStepColumn<StepKind>(row, steps);
    const auto marks = takeStepColumn<std::uint8_t>(row, steps);
    const auto corrections = takeStepColumn<std::uint64_t>(row, steps);
    const auto arrivalChanges = takeStepColumn<std::uint64_t>(row, steps);
    takeReadings(row.arrayBytes(), std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}), chunk.readings);

    chunk.steps.resize(steps);
    std::uint64_t time = 0;
    std::uint64_t arrival = 0;
    for (std::size_t i = 0; i < steps; ++i) {
        time += timeChanges[i];
        arrival += arrivalChanges[i];
        chunk.steps[i] = {.time = timeOfTicks(time),
                          .position = timeOfTicks(time + positionOffsets[i]),
                          .station = stations[i],
                          .count = counts[i],
                          .kind = kinds[i],
                          .marks = marksOfBits(marks[i]),
                          .hasOutputs = (marks[i] & outputsBit) != 0,
                          .correctedTime =
                              (marks[i] & correctedBit) != 0 ? timeOfTicks(time + corrections[i]) : uncorrected,
                          .arrival = timeOfTicks(arrival)};
    }
    takeOutputs(row, chunk);
    if (SeriesName::isPacked(chunk.names)) {
        throwDamaged("a station's name is not text");
    }
    if (!row.atEnd()) {
        takeOtherNames(row, chunk);
        takeSharing(row, chunk);
        takeLocations(row, chunk);
    }
    if (!row.atEnd()) {
        const auto sources = takeStepColumn<SourceId>(row, steps);
        for (std::size_t i = 0; i < steps; ++i) {
            chunk.steps[i].source = sources[i];
        }
    }
}

void decodeOldChunk(StoredRow row, Chunk& chunk)
{
    std::vector<OldStep> steps;
    row.array(steps);
    takeReadings(row.arrayBytes(), 0, chunk.readings);
    chunk.steps.clear();
    for (const OldStep& step : steps) {
        chunk.steps.push_back({step.time, step.position, step.station, step.count, step.kind});
    }
}

} // namespace tidemark
