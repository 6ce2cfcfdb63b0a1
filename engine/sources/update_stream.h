#pragma once

#include "engine/sources/source.h"

namespace tidemark {

/// An input that can wait, and yields its steps in the order of their positions: files, recordings, the simulator.
class UpdateStream {
public:
    static constexpr std::size_t mostLandmarks = 1000;

    virtual ~UpdateStream() = default;

    /// Does whatever takes long. The log outlives the stream's use. Throws InputError.
    virtual SourceInfo open(SourceLog& log) = 0;
    /// The positions of its first and last update and of others spread between. None if it has no natural end.
    virtual std::vector<Time> landmarks() const { return {}; }
    /// Goes back to its start, or to a later point before `position` from which its steps rebuild the same state.
    /// Only for a stream whose info says it is seekable.
    virtual void rewind(Time /*position*/) {}
    /// As rewind(), where the state includes the memory that has these keys.
    virtual void rewindWithState(Time /*position*/, const std::vector<std::string>& /*keys*/) { rewind(Time::min()); }

    /// Moves to the next step; nothing at the end. Its station is the stream's own number; these are dense.
    virtual std::optional<SourceStep> next() = 0;
    /// Writes the readings of the step that next() returned last.
    virtual void read(std::span<float> readings) = 0;
    /// What that step carries, if it is of such a kind. Nothing if that is lost.
    virtual std::optional<Attachment> attachment() { return std::nullopt; }
    /// For --window: what tells that step's rows from others of their time. One for all readings, or one for each.
    virtual std::span<const std::size_t> identities() { return {}; }
    virtual std::string stationName(StationId station) const = 0;
};

using Streams = std::vector<std::unique_ptr<UpdateStream>>;

} // namespace tidemark
