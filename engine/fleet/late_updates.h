#pragma once

#include "engine/core/step.h"
#include "engine/fleet/recent_fingerprints.h"

#include <memory>
#include <string_view>

namespace tidemark {

/// Decides what a live update is that is older than its station's last. A straggler and a repeat of an applied update
/// are late. Three new ones, in order among themselves and with no applied one between them, show that the sender's
/// clock has stepped back.
class LateUpdates {
    struct OlderUpdates {
        int repeats = 0;
        int newSinceARepeat = 0;
        /// These are about the latest run of new ones in order.
        int newInARow = 0;
        TimeSpan times;
        TimeSpan arrivals;
        bool startsInOutage = false;
        std::uint64_t lastFingerprint = 0;
    };

public:
    /// A step back is followed at this many new updates in a row.
    static constexpr int updatesToFollow = 3;

    /// A station's last update before a step back.
    struct Newest {
        Time time;
        ReadingBuffer readings;
    };

    /// What is kept for each station.
    class Sender {
    public:
        Sender() = default;
        explicit Sender(std::string_view name);

        bool isSet() const { return m_nameHash != 0; }
        /// For a caller whose stations also get updates that are not judged, or that refuses some that were.
        void setLast(Time time) { m_last = time; }

        /// An earlier run has applied the station's updates up to this time. A burst of older ones counts as repeats.
        void setUnknownPast(Time last);
        bool hasOnlyUnknownPast() const { return m_unknownUpTo == m_latest && m_latest != Time::min(); }

        /// Call it when a step back to `time` is followed. A backlog from before the station's first update looks the
        /// same until its repeats come, so the update that it replaces is kept.
        void followStep(Time time, Time arrival, Readings newestReadings);
        /// Whether a repeat with this time shows that the step was the start of a backlog.
        bool disprovesStep(Time time, Time arrival) const;
        /// Call it after that. The update that it returns is the station's last again.
        Newest undoStep();

    private:
        friend class LateUpdates;

        struct DoubtfulStep {
            Time time;
            Time arrival;
            /// Where a backlog's repeats would start.
            Time repeatsFrom;
            Newest newest;
        };

        void noteOutage(Time time, Time arrival);

        std::uint64_t m_nameHash = 0;
        /// It is kept here, so that passing names neither fill the recent fingerprints nor push the others' out.
        std::uint64_t m_firstFingerprint = 0;
        Time m_last = Time::min();
        /// It leaves out the last applied update.
        Time m_earliest = Time::max();
        Time m_latest = Time::min();
        Time m_unknownUpTo = Time::min();
        /// What `m_last` was when an older update last came.
        Time m_beforeStep;
        Duration m_lastGap{};
        /// The latest long gap. Its reports may come later, starting no later than `m_backfillStartsBy`.
        TimeSpan m_outage = {};
        Time m_backfillStartsBy;
        /// From the start of the first long gap to the end of the last.
        TimeSpan m_allOutages = {Time::max(), Time::min()};
        std::unique_ptr<DoubtfulStep> m_doubt;
        /// The last update has been put back, so the backlog's own copy of it is a repeat too.
        bool m_hasUndoneStep = false;
        /// Null unless older updates have come since the last applied one.
        std::unique_ptr<OlderUpdates> m_older;
    };

    /// Returns Order::Undecided for an update that is simply in order. An update that is not late counts as applied.
    /// `content` is a hash of its readings, and `arrival` is by this machine's clock. `catchingUp` is as in StepMarks.
    Order judge(Sender& sender, Time time, std::uint64_t content, Time arrival, bool catchingUp = false);

private:
    bool wasApplied(const Sender& sender, std::uint64_t fingerprint);
    bool hasSteppedBack(Sender& sender, Time time, std::uint64_t fingerprint, Time arrival, bool catchingUp);
    bool mayBeBacklog(const Sender& sender, Time time, bool catchingUp) const;

    RecentFingerprints m_applied;
};

/// Why a late update is dropped.
inline constexpr std::string_view lateCause = "it is older than the station's last";

} // namespace tidemark
