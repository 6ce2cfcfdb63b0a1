#pragma once

#include "engine/sources/source.h"

namespace tidemark {

/// One value for each name.
struct OutputRow {
    std::span<const std::string> names;
    std::span<const double> values;
};

/// An input that is read on demand, and yields its steps in the order of their positions: files, recordings, the
/// simulator.
class UpdateStream {
public:
    static constexpr std::size_t mostLandmarks = 1000;

    virtual ~UpdateStream() = default;

    /// Does the slow part of opening. The log must stay valid while the stream is used. Throws InputError.
    virtual SourceInfo open(SourceLog& log) = 0;
    /// The positions of its first and last update and of some in between. Empty if it has no natural end.
    virtual std::vector<Time> landmarks() const { return {}; }
    /// Whether any of its steps may be a reset.
    virtual bool mayReset() const { return false; }
    /// Goes back to its start, or to a later point before `position` from which its steps rebuild the same state.
    /// Only for a stream whose info says it is seekable.
    virtual void rewind(Time /*position*/) {}
    /// Like rewind(), but the steps must also rebuild the parts of the AnalysisState that have these keys.
    virtual void rewindWithState(Time /*position*/, const std::vector<std::string>& /*keys*/) { rewind(Time::min()); }
    /// The last `most` recorded alerts that lie before the point that the last rewind went to, oldest first.
    virtual std::vector<Alert> alertsBeforeStart(std::size_t /*most*/) { return {}; }

    /// Returns the next step, or nothing at the end. The stream numbers its stations from 0, without gaps.
    virtual std::optional<SourceStep> next() = 0;
    /// Writes the readings of the step that next() returned last. The room has that step's count and width.
    virtual void read(ReadingRoom room) = 0;
    /// The same, into a buffer that is then wide only if a reading needs it.
    void readInto(ReadingBuffer& readings, const SourceStep& step)
    {
        read(readings.resize(step.count, step.width));
        readings.narrowIfTheyFit();
    }
    /// The attachment of that step. Returns nothing if it has none, or if it is damaged.
    virtual std::optional<Attachment> attachment() { return std::nullopt; }
    /// For a recording: the outputs that it holds, with those of its first predictor as the present ones.
    virtual OutputNames outputNames() const { return {}; }
    /// The outputs that were recorded with that step, if it is an update or a warm-up. There may be none.
    virtual OutputRow outputs() const { return {}; }
    /// For --window: hashes that tell that step's rows from others of the same time. One in all, or one a reading.
    virtual std::span<const std::size_t> identities() { return {}; }
    virtual std::string stationName(StationId station) const = 0;
    /// A stream may start to number its stations anew in any call of next() or rewind(), so as not to keep every name
    /// that has passed. This value then changes.
    virtual std::uint64_t numbering() const { return 0; }
};

using Streams = std::vector<std::unique_ptr<UpdateStream>>;

} // namespace tidemark
