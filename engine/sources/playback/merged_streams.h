#pragma once

#include "engine/sources/sliding_windows.h"
#include "engine/sources/update_stream.h"

#include <queue>

namespace tidemark {

/// Merges open streams by position. Equal positions keep the order of the streams. Stations get the output's numbers.
class MergedStreams {
public:
    /// `windows` has the length of each stream's --window, or 0. The streams share a station's sliding window.
    MergedStreams(const Streams& streams, SourceOutput& output, std::vector<std::size_t> windows = {});

    /// Calls UpdateStream::rewind on each stream or, with keys, rewindWithState.
    void rewind(Time position, const std::vector<std::string>& stateKeys = {});

    /// Returns the next step, or null at the end. It stays the same until pop().
    const SourceStep* peek();
    /// Writes the readings of that step.
    void read(std::span<float> readings);
    /// The attachment of that step. An analysis state fits only its own recording, so it is left out if there are other
    /// streams or a sliding window.
    std::optional<Attachment> attachment();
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
    bool isOnePlainStream() const { return m_streams.size() == 1 && m_windowLengths.front() == 0; }
    const SourceStep& throughWindow(const Pending& pending);

    const Streams& m_streams;
    SourceOutput& m_output;
    /// The output's number for each stream's own station numbers, or maxStations until the station is first seen.
    std::vector<std::vector<StationId>> m_ids;
    std::priority_queue<Pending, std::vector<Pending>, std::greater<>> m_queue;
    /// A reset of one stream among several must spare the others' stations, so it is played as these withdrawals.
    std::vector<SourceStep> m_withdrawals;
    bool m_started = false;

    std::vector<std::size_t> m_windowLengths;
    SlidingWindows m_windows;
    std::vector<float> m_ownReadings;
    /// The step that is first in the queue, once it has gone through its sliding window.
    std::optional<SourceStep> m_windowed;
    std::span<const float> m_windowReadings;
};

} // namespace tidemark
