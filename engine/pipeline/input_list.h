#pragma once

#include "admission.h"

namespace tidemark {

/// The engine's sources in the order they were added, and the counts of those that have gone.
class InputList {
public:
    std::span<Input> all() { return m_inputs; }
    std::size_t size() const { return m_inputs.size(); }
    /// Each in turn. There must be one.
    Input& next() { return m_inputs[m_turn++ % m_inputs.size()]; }
    /// Null if there is none with that id.
    Input* find(SourceId id);

    /// It takes the place of the one with its id, if there is one.
    void put(std::unique_ptr<SourceRunner> runner);
    void remove(SourceId id);

    /// All have ended, or one has failed.
    bool done() const;
    /// Whether a live source is open.
    bool anyLive() const;
    /// Whether a live source is paused or has updates waiting, so that a station's silence may be none of its own.
    bool anyHeldUp() const;

    std::vector<SourceStatus> statuses() const;
    /// These two include the sources that have gone.
    std::uint64_t received() const;
    Losses losses() const;

private:
    void keepCountsOf(const Input& input);

    std::vector<Input> m_inputs;
    std::size_t m_turn = 0;
    std::uint64_t m_receivedByRemoved = 0;
    Losses m_lossesOfRemoved;
};

} // namespace tidemark
