#pragma once

#include "ui/models/monitor.h"

namespace tidemark {

/// Carries out the replay bar's commands on the selected source. Positions are fractions of its timeline, from 0 to 1.
/// Every command is ignored unless that source can seek.
class ReplayControl {
public:
    explicit ReplayControl(Monitor& monitor) : m_monitor(monitor) {}

    /// The selected source, or null if it cannot seek.
    const SourceStatus* source() const;
    double fraction() const;
    bool playing() const;

    /// A source that has ended plays again from its start.
    void togglePlaying();
    void playOne();
    void seek(double fraction);
    void setSpeed(std::optional<double> speed);
    /// Doubles or halves the speed.
    void changeSpeed(bool faster);

    /// Loops this stretch, from its start.
    void loop(double from, double to);
    /// Stops looping, or else loops the stretch that was chosen last, which at first is the whole source.
    void toggleLoop();
    /// Moves the loop's start or end to the present position.
    void markLoop(bool start);

private:
    Monitor& m_monitor;
    double m_loopFrom = 0;
    double m_loopTo = 1;
};

} // namespace tidemark
