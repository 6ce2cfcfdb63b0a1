#pragma once

#include "engine/core/step.h"
#include "engine/history/snapshot.h"

#include <deque>

namespace tidemark {

/// Measures how long the live sources have sent nothing. The data's clock stands still meanwhile, so without this the
/// window would show a dead source as it was when it last spoke.
class LiveSilence {
public:
    /// `dataClock` is that after the steps.
    void add(std::span<const Step> steps, std::optional<Time> dataClock, Instant answered);
    /// Brings the silence up to the present. It grows only while a live source that has been heard from is expected to
    /// send more.
    void measure(std::span<const SourceStatus> sources, const Clock& clock);
    const Silence& silence() const { return m_silence; }

private:
    struct Mark {
        Instant at;
        Time clock;
    };

    double pace() const;

    std::optional<Time> m_dataClock;
    /// The data's clock at the last few updates that were at least a second apart.
    std::deque<Mark> m_marks;
    Instant m_measuredAt;
    Duration m_length{};
    Silence m_silence;
};

} // namespace tidemark
