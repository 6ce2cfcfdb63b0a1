#pragma once

#include "update_stream.h"

#include <queue>

namespace tidemark {

/// Open streams as one, by position; equal positions keep the order of the streams. Stations get the output's numbers.
class MergedStreams {
public:
    MergedStreams(const Streams& streams, SourceOutput& output);

    /// As UpdateStream::rewind.
    void rewind(Time position);

    /// Null at the end. It stays the same until pop().
    const SourceStep* peek();
    /// Writes the readings of that step.
    void read(std::span<float> readings);
    void pop();

private:
    struct Pending {
        SourceStep step;
        std::size_t stream = 0;

        bool operator>(const Pending& other) const
        {
            return std::pair(step.position, stream) > std::pair(other.step.position, other.stream);
        }
    };

    void advance(std::size_t stream);

    const Streams& m_streams;
    SourceOutput& m_output;
    /// By stream and its own number; maxStations until first seen.
    std::vector<std::vector<StationId>> m_ids;
    std::priority_queue<Pending, std::vector<Pending>, std::greater<>> m_queue;
    /// A reset of one stream among several must spare the others' stations, so it is played as these.
    std::vector<SourceStep> m_withdrawals;
    bool m_started = false;
};

} // namespace tidemark
