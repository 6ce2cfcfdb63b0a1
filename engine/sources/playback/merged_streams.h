#pragma once

#include "engine/formats/units/unit_conversion.h"
#include "engine/sources/sliding_windows.h"
#include "engine/sources/update_stream.h"

#include <map>
#include <queue>
#include <set>

namespace tidemark {

/// The conversions that change a stream's readings, by variable. The name is empty for a stream without variables.
using Conversions = std::map<std::string, UnitConversion, std::less<>>;

/// Merges open streams by position. Equal positions keep the order of the streams. Stations get the output's numbers.
class MergedStreams {
public:
    /// `windows` has the length of each stream's --window, or 0. The streams share a station's sliding window.
    /// `conversions` bring each stream's readings to the leading unit.
    MergedStreams(const Streams& streams, SourceOutput& output, std::vector<std::size_t> windows = {},
                  std::vector<Conversions> conversions = {});

    /// Calls UpdateStream::rewind on each stream or, with keys, rewindWithState.
    void rewind(Time position, const std::vector<std::string>& stateKeys = {});

    /// See UpdateStream::alertsBeforeStart().
    std::vector<Alert> alertsBeforeStart(std::size_t most) const;

    /// Returns the next step, or null at the end. It stays the same until pop().
    const SourceStep* peek();
    /// The stream that it comes from.
    std::size_t stream() const { return m_first.stream; }
    /// The name of that step's station.
    std::string stationName() const;
    /// Writes the readings of that step.
    void read(ReadingRoom room);
    /// Null unless those readings are also to be had as a view of a sliding window.
    const WindowView* window() const { return m_window; }
    /// The attachment of that step. An analysis state fits only its own recording, so it is left out if there are other
    /// streams, a sliding window or another unit.
    std::optional<Attachment> attachment();
    /// Whether any stream has recorded outputs.
    bool hasOutputs() const { return m_hasOutputs; }
    /// Like an analysis state, those fit only their own recording. The two functions below need this to be true.
    bool passesOutputs() const { return m_hasOutputs && isOnePlainStream(); }
    /// See UpdateStream.
    OutputNames outputNames() const { return m_streams.front()->outputNames(); }
    OutputRow outputs() const { return m_streams.front()->outputs(); }
    void pop();
    /// See SourceOutput::renumberStations(). The step that peek() has returned gets its new number.
    bool renumberStations();

private:
    struct Pending {
        SourceStep step;
        std::size_t stream = 0;

        bool operator>(const Pending& other) const
        {
            return std::pair(step.position, stream) > std::pair(other.step.position, other.stream);
        }
    };

    struct Numbers {
        /// The output's number for each of a stream's own, or noStation until it has been looked up.
        std::vector<StationId> ids;
        /// See UpdateStream::numbering().
        std::uint64_t numbering = 0;
        /// The stations that a reset of the stream would withdraw. Kept only if there are other streams.
        std::set<std::string> names;
    };

    void advance();
    void takeFirstOfOthers();
    StationId numberOf(const Pending& pending);
    bool isOnePlainStream() const
    {
        return m_streams.size() == 1 && m_windowLengths.front() == 0 && m_conversions.front().empty();
    }
    void readOwn(std::size_t stream);
    void passThroughWindow(std::size_t stream);

    const Streams& m_streams;
    SourceOutput& m_output;
    bool m_hasOutputs = false;
    std::vector<Numbers> m_numbers;
    /// Each stream's next step, with the stream's own number for its station. The earliest is kept out of the queue,
    /// since its stream mostly has the next one too.
    Pending m_first;
    bool m_hasFirst = false;
    std::priority_queue<Pending, std::vector<Pending>, std::greater<>> m_others;
    /// A reset of one stream among several must spare the others' stations, so it is played as withdrawals of these.
    std::vector<std::string> m_toWithdraw;
    SourceStep m_withdrawal;
    /// What peek() has returned.
    std::optional<SourceStep> m_current;
    bool m_started = false;

    std::vector<Conversions> m_conversions;
    std::vector<std::size_t> m_windowLengths;
    SlidingWindows m_windows;
    ReadingBuffer m_ownReadings;
    /// The current step's readings, if they are converted or have gone through a sliding window.
    std::optional<Readings> m_changedReadings;
    const WindowView* m_window = nullptr;
};

} // namespace tidemark
