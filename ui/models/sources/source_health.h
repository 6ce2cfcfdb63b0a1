#pragma once

#include "engine/core/clock.h"
#include "engine/sources/source_status.h"

#include <QString>

namespace tidemark {

/// What keeps a source's data from arriving. If several apply, the later one in this list is shown.
enum class SourceTrouble { None, Losing, Quiet, Paused, Lost, Ended, Failed };

/// Follows one source's status over real time. Only a live source has troubles other than Failed.
class SourceHealth {
public:
    explicit SourceHealth(Instant now) : m_now(now), m_lastArrival(now), m_troubleSince(now) {}

    /// See Snapshot::usualGap.
    void update(const SourceStatus& source, const Clock& clock, double usualGap);

    SourceTrouble trouble() const { return m_trouble; }
    Instant troubleSince() const { return m_troubleSince; }
    /// The time since its last update, or else since it started: "12 s", "5 min", "3 h".
    QString silenceText() const;
    /// A sentence about the trouble that names the source; empty if there is none.
    QString message(const SourceStatus& source) const;

private:
    void noteArrival();
    SourceTrouble troubleOf(const SourceStatus& source) const;

    Instant m_now;
    Instant m_firstArrival;
    Instant m_lastArrival;
    std::uint64_t m_heard = 0;
    /// How often updates have been seen to arrive.
    std::uint64_t m_arrivals = 0;
    /// The longest recent gap between arrivals, and when one like it last ended. A mean would not do for a source that
    /// sends in bursts.
    Duration m_longGap = {};
    Instant m_longGapSeen;
    /// The source has given only a backlog, whose times say that nothing more is due yet.
    bool m_upToDate = false;
    /// The present gap is due to a pause or a lost link, so it says nothing about the sender's pace.
    bool m_interrupted = true;

    std::uint64_t m_losses = 0;
    std::optional<Instant> m_lastLoss;

    SourceTrouble m_trouble = SourceTrouble::None;
    Instant m_troubleSince;
};

} // namespace tidemark
