#pragma once

#include "ui/models/monitor.h"

namespace tidemark {

/// What the replay bar's buttons and keys do to the selected source. Places are fractions of its timeline.
/// Without a selected source that can seek, nothing here does anything.
class ReplayControl {
public:
    explicit ReplayControl(Monitor& monitor) : m_monitor(monitor) {}

    /// Null unless it can seek.
    const SourceStatus* source() const;
    double fraction() const;
    bool playing() const;

    /// At the end, playing starts over.
    void togglePlaying();
    void playOne();
    void seek(double fraction);
    void setSpeed(std::optional<double> speed);
    /// Doubles or halves it.
    void changeSpeed(bool faster);

    /// Loops this stretch, from its start.
    void loop(double from, double to);
    /// Loops the last stretch chosen, or at first everything; or stops looping.
    void toggleLoop();
    /// Starts or ends the loop where playing is now.
    void markLoop(bool start);

private:
    Monitor& m_monitor;
    double m_loopFrom = 0;
    double m_loopTo = 1;
};

} // namespace tidemark
