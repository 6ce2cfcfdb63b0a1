#pragma once

#include "engine/recording/recording_reader.h"

namespace tidemark {

/// Walks a recording's steps, with one chunk in memory at a time. After damage it gives a reset and the state of the
/// next keyframe, and goes on from there, so every later result is still the one that was recorded.
class RecordingCursor {
public:
    /// Called for each damaged part, with a message and the number of updates lost.
    using OnLoss = std::function<void(const std::string&, std::uint64_t)>;

    RecordingCursor(RecordingReader& reader, OnLoss onLoss) : m_reader(reader), m_onLoss(std::move(onLoss))
    {
        goToStart();
    }

    /// Goes to a keyframe from before this position, or to the start. The first steps then load the keyframe's state.
    /// If the keyframe's analysis state lacks any of `stateKeys`, this goes to the start instead.
    void rewind(Time position, const std::vector<std::string>& stateKeys = {});

    /// The chunk that follows the keyframe that the last rewind went to.
    std::uint64_t startChunk() const { return m_startChunk; }

    /// Returns null at the end. The step is valid until the next call.
    const RecordedStep* next();
    /// The readings of the step that next() returned last.
    Readings readings() const { return m_readings; }
    /// Where the same step's station was, if that is known.
    std::optional<Location> location() const { return m_location; }
    /// The same step's alert or analysis state. If a state is damaged, the next keyframe's becomes one of the steps.
    std::optional<Attachment> attachment();
    /// The same step's outputs. There are no values if the predictor gave none.
    std::span<const std::string> outputNames() const { return m_chunk.outputNames; }
    std::span<const double> outputs() const { return m_outputs; }
    /// The station must be that of a step that was returned under the current numbering.
    const std::string& stationName(StationId station) const;
    /// It changes whenever the stations' numbers take a new meaning.
    std::uint64_t numbering() const { return m_numbering; }

private:
    /// Returns false if the chunk's names do not go on from those that are known.
    bool takeNames();
    bool startAt(const Keyframe& keyframe);
    void goToStart();
    bool keyframeHasState(const std::vector<std::string>& keys);
    bool readNextChunk();
    void skipDamage();
    void prependKeyframeState(std::uint64_t chunk);

    RecordingReader& m_reader;
    OnLoss m_onLoss;
    Chunk m_chunk;
    std::size_t m_step = 0;
    std::size_t m_offset = 0;
    Readings m_readings;
    /// Those of the last step that had any.
    Readings m_readingsToShare;
    std::size_t m_outputOffset = 0;
    std::span<const double> m_outputs;
    std::vector<std::string> m_names;
    /// By number. It may end before the last.
    std::vector<std::optional<Location>> m_locations;
    std::optional<Location> m_location;
    std::uint64_t m_numbering = 0;
    std::uint64_t m_startChunk = 0;
    std::uint64_t m_nextChunk = 0;
    std::uint64_t m_updatesPassed = 0;
    bool m_stateIsLost = false;
    /// It stands at the start of a store that has dropped segments, and has not loaded the state there yet.
    bool m_needsFirstState = false;
};

} // namespace tidemark
