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
        /// These are about the latest run of new ones in order.
        int newInARow = 0;
        TimeSpan times;
        Time firstArrival;
        std::uint64_t lastFingerprint = 0;
    };

public:
    /// What is kept for each station.
    class Sender {
    public:
        Sender() = default;
        explicit Sender(std::string_view name);

        bool isSet() const { return m_nameHash != 0; }
        /// For a caller whose stations also get updates that are not judged, or that refuses some that were.
        void setLast(Time time) { m_last = time; }

    private:
        friend class LateUpdates;

        std::uint64_t m_nameHash = 0;
        /// It is kept here, so that passing names neither fill the recent fingerprints nor push the others' out.
        std::uint64_t m_firstFingerprint = 0;
        Time m_last = Time::min();
        Time m_earliest = Time::max();
        Time m_latest = Time::min();
        Duration m_lastGap{};
        /// The latest long gap that ended with an update at this machine's time. Its reports may come later.
        TimeSpan m_outage = {};
        /// Null unless older updates have come since the last applied one.
        std::unique_ptr<OlderUpdates> m_older;
    };

    /// Returns Order::Undecided for an update that is simply in order. An update that is not late counts as applied.
    /// `content` is a hash of its readings, and `arrival` is by this machine's clock.
    Order judge(Sender& sender, Time time, std::uint64_t content, Time arrival);

private:
    bool wasApplied(const Sender& sender, std::uint64_t fingerprint);
    bool hasSteppedBack(Sender& sender, Time time, std::uint64_t fingerprint, Time arrival);

    RecentFingerprints m_applied;
};

/// Why a late update is dropped.
inline constexpr std::string_view lateCause = "it is older than the station's last";

} // namespace tidemark
