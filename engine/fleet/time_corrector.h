#pragma once

#include "engine/fleet/fleet.h"

namespace tidemark {

/// Finds the time that a live update counts for on the data's clock, so that one sender's wrong clock harms no other.
///
/// A clock that is fast or has stepped back says only how much time has passed. Its updates count as made at the data's
/// present. They move that on only while the sound senders do not, and then no faster than real time.
class TimeCorrector {
public:
    /// Sets the step's corrected time and its mark `restartsClock`. `last` is null for a new station, and `arrival` is
    /// by this machine's clock.
    void correct(Step& step, const StationState* last, const Fleet& fleet, Time arrival);

private:
    bool isWrong(Time stamp, const StationState* last, Time clock, Time arrival) const;
    Time timeOfWrongClock(Time stamp, const StationState* last, Time clock, Time arrival) const;
    bool restartsClock(Time time, bool isSecondStation, Time clock, Time arrival) const;

    /// The last update that has moved the data's clock. One with a wrong clock counts only without `m_hasSoundSender`.
    struct Mover {
        Time time;
        Time arrival;
    };
    std::optional<Mover> m_mover;
    /// False until an update with a sound clock comes, and again when the clocks of all stations have stepped back.
    bool m_hasSoundSender = false;
    /// How far the clock went when it last moved on.
    Duration m_lastAdvance{};
};

} // namespace tidemark
