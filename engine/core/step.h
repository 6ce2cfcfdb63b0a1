#pragma once

#include "engine/core/batch.h"
#include "engine/core/clock.h"
#include "engine/core/series/location.h"

#include <cstdint>
#include <limits>

namespace tidemark {

// A step is one entry of a source's stream. Most steps are updates; the other kinds serve expiry, seeking and replay.

using SourceId = std::uint32_t;

/// Recordings store these numbers.
enum class StepKind : std::uint8_t {
    Update = 0,
    /// Sets a station's readings and gives no result: an expiry, or part of a state that is being loaded.
    Silent = 1,
    /// Forgets all stations of the source, and their part in the data's clock.
    Reset = 2,
    /// These two carry an Attachment and name no station.
    Alert = 3,
    AnalysisState = 4,
    /// An update from before the target of a seek, or from before a broker's group was last read. The analysis learns
    /// from it, but it gives no result.
    WarmUp = 5,
    /// Its Attachment names the recorded outputs of the updates that follow. A recording has no such step.
    OutputNames = 6,
};

constexpr bool hasAttachment(StepKind kind)
{
    return kind == StepKind::Alert || kind == StepKind::AnalysisState || kind == StepKind::OutputNames;
}

constexpr bool namesAStation(StepKind kind)
{
    return kind != StepKind::Reset && !hasAttachment(kind);
}

/// A live update is dropped if its time is further ahead of this machine's clock than this.
inline constexpr std::chrono::hours furthestAhead{1};
/// A sender's clock that is this near to this machine's counts as right.
inline constexpr std::chrono::seconds clockTolerance{2};

/// Facts about a step that its results and alerts depend on. Recordings store them.
struct StepMarks {
    /// It came from a live source. In a replay: it did so in the recorded run.
    bool live : 1 = false;
    /// It is part of the backlog that a broker held when the source started, so it raises no alert. On a recorded
    /// alert: it lies before the target of a seek, so it is only listed.
    bool catchingUp : 1 = false;
    /// The data's clock so far came from one sender's wrong clock, so its jump to this step is not time that passed.
    bool restartsClock : 1 = false;
    /// Only for a silent step without readings: the fleet forgets the station.
    bool forgets : 1 = false;
    /// The step of a station in a group becomes two: one for the whole fleet's channel, and one for the group's. A
    /// recording has both, so a step that has one of these marks goes to that channel alone.
    bool forWholeFleet : 1 = false;
    bool forGroup : 1 = false;

    bool operator==(const StepMarks&) const = default;
};

/// A source with sliding windows must itself decide whether a live update is in order, and passes its decision on.
enum class Order : std::uint8_t {
    Undecided,
    Late,
    SteppedBack,
    /// Only for a silent step: an earlier run has had this update. It changes no reading, but later updates are judged
    /// as they would be after it.
    ReadBefore,
};

/// The corrected time of a step whose sender's clock is taken to be right.
inline constexpr Time uncorrected = Time::min();

/// A step as a source hands it over.
struct SourceStep {
    Time time;
    /// The source's own number for the station, or for the series. See SeriesName.
    StationId station = 0;
    std::uint32_t count = 0;
    StepKind kind = StepKind::Update;
    /// Its place on the source's timeline, by which it is paced. It differs from `time` only in a recording.
    Time position = time;
    /// The sender gave no time, so the update cannot be late.
    bool stampedOnArrival = false;
    Order order = Order::Undecided;
    StepMarks marks = {};
    /// How the source holds its readings. Wide ones may all fit a float32.
    Width width = Width::Narrow;
    /// Set only for a live update, whose readings have already been received.
    const void* received = nullptr;
    /// Set only by a recording. See Step::correctedTime.
    Time correctedTime = uncorrected;
    /// Where the station is, if the input says so with this step.
    std::optional<Location> location = std::nullopt;

    Time trustedTime() const { return correctedTime == uncorrected ? time : correctedTime; }
    Readings receivedReadings() const { return {received, count, width}; }
};

/// An update's readings as a plot shows them. All are NaN for an empty update. They depend on the values and not on
/// the width: the mean of readings that all fit a float32 is a float32 too.
struct ReadingSummary {
    double low = 0;
    double high = 0;
    double mean = 0;
};

/// A step inside the engine, from the source's feed to the outputs.
struct Step {
    /// The station is the source's own number until admission replaces it with the fleet's id.
    UpdateHeader header = {};
    StepKind kind = StepKind::Update;
    /// Whether its readings lie in the feed as float64. The header's offset counts in readings of that width.
    bool isWide : 1 = false;
    bool stampedOnArrival : 1 = false;
    bool hasLocation : 1 = false;
    Order order = Order::Undecided;
    StepMarks marks = {};
    Time time = {};
    Time position = {};
    /// If the sender's clock is wrong, the time that counts in place of `time` for the data's clock and for expiry.
    Time correctedTime = uncorrected;
    /// The data's clock after this step. Admission sets it.
    Time clock = {};
    /// When it arrived or was due. Latency counts from here.
    Instant since = {};
    ReadingSummary summary = {};
    Location location = {};

    std::optional<Location> place() const { return hasLocation ? std::optional(location) : std::nullopt; }
    Time trustedTime() const { return correctedTime == uncorrected ? time : correctedTime; }
    bool isUpdate() const { return kind == StepKind::Update; }
    /// An update counts once, though it gives its station's group a result too.
    bool countsAsUpdate() const { return isUpdate() && !marks.forGroup; }
    /// Whether the analysis and the plots take it in.
    bool isUpdateOrWarmUp() const { return kind == StepKind::Update || kind == StepKind::WarmUp; }
};

} // namespace tidemark
