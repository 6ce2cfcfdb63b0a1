#pragma once

#include "source.h"

namespace tidemark {

/// An input that can wait, and yields its updates in time order: files, or the simulator.
class UpdateStream {
public:
    static constexpr std::size_t mostLandmarks = 1000;

    struct Upcoming {
        Time time;
        /// The stream's own number for the station; these are dense.
        StationId station = 0;
        std::uint32_t count = 0;
    };

    virtual ~UpdateStream() = default;

    /// Does whatever takes long. Throws InputError.
    virtual SourceInfo open(InputLog& log) = 0;
    /// The times of its first and last update and of others evenly between, at most mostLandmarks. None if it has no
    /// natural end.
    virtual std::vector<Time> landmarks() const { return {}; }
    /// Moves to the next update; nothing at the end.
    virtual std::optional<Upcoming> next() = 0;
    /// Writes the readings of the update that next() returned last.
    virtual void read(std::span<float> readings) = 0;
    virtual std::string stationName(StationId station) const = 0;
};

using Streams = std::vector<std::unique_ptr<UpdateStream>>;

} // namespace tidemark
