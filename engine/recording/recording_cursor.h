#pragma once

#include "engine/recording/recording_reader.h"

namespace tidemark {

/// Walks a recording's steps, one chunk in memory at a time. Past damage it goes on from the next keyframe, as a
/// reset and that state, so every result that follows is still the one that was recorded.
class RecordingCursor {
public:
    /// It is told what is passed over, and how many updates that is.
    using OnLoss = std::function<void(const std::string&, std::uint64_t)>;

    RecordingCursor(RecordingReader& reader, OnLoss onLoss) : m_reader(reader), m_onLoss(std::move(onLoss)) {}

    /// Goes to a keyframe from before this position, or to the start. The steps from there begin with its state.
    /// A keyframe will not do unless its memory has all these keys.
    void rewind(Time position, const std::vector<std::string>& stateKeys = {});

    /// Null at the end. Valid until the next call.
    const RecordedStep* next();
    /// Of the step that next() returned last.
    std::span<const float> readings() const { return m_readings; }

private:
    bool startAt(const Keyframe& keyframe);
    bool keyframeHasState(const std::vector<std::string>& keys);
    bool readNextChunk();
    void passOverDamage();

    RecordingReader& m_reader;
    OnLoss m_onLoss;
    Chunk m_chunk;
    std::size_t m_step = 0;
    std::size_t m_offset = 0;
    std::span<const float> m_readings;
    std::uint64_t m_nextChunk = 0;
    std::uint64_t m_updatesPassed = 0;
};

} // namespace tidemark
