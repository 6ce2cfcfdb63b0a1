#pragma once

#include "engine/core/alert.h"

namespace tidemark {

/// The condition that an alarm is about.
struct AlarmKey {
    /// As in an Alert.
    std::string cause;
    /// A station, the title of a lost source, or nothing for the fleet.
    std::string subject = {};
    std::string variable = {};
    std::string group = {};
    bool byRule = false;

    auto operator<=>(const AlarmKey&) const = default;
};

/// An alert tells that a condition has begun. Its alarm stays until the condition ends, and a while after.
struct Alarm {
    AlarmKey key;
    /// Those of its latest alert. The message is empty if that was one of a storm.
    std::string message = {};
    double value = 0;
    int flag = 0;
    /// By the data's clock: when it last became active, and when it ended, if it has.
    Time since = {};
    std::optional<Time> cleared = std::nullopt;
    std::uint64_t alerts = 0;
    /// Another alert takes this away.
    std::optional<Signature> acknowledged = std::nullopt;
    /// By this machine's clock.
    std::optional<Time> mutedUntil = std::nullopt;
    Signature muted = {};
    /// It comes from a recording that is being played, which also tells when it clears.
    bool isRecorded = false;
    /// The same for its muting.
    bool isMuteRecorded = false;

    bool isActive() const { return !cleared; }
    bool isOutOfService() const { return !key.byRule && key.cause == maintenanceCause && isActive(); }
    /// Whether it waits for an operator.
    bool needsAttention() const { return isActive() && !acknowledged && !mutedUntil; }
    bool operator==(const Alarm&) const = default;
};

/// Each active alarm counts once: a muted one as muted, whether it is acknowledged or not.
struct AlarmCounts {
    std::size_t needingAttention = 0;
    std::size_t acknowledged = 0;
    std::size_t muted = 0;
    std::size_t outOfService = 0;

    bool operator==(const AlarmCounts&) const = default;
};

struct AlarmList {
    static constexpr std::size_t mostListed = 2000;

    /// The most urgent first: those that need attention, the other active ones, and then the cleared. Within each, the
    /// failures come before the suspicions, and the newer before the older.
    std::vector<Alarm> alarms;
    /// These count all, also those that are not listed.
    AlarmCounts counts;
};

/// What an operator asks for. To take a station out or put it back, only a key's subject counts.
struct AlarmRequest {
    std::vector<AlarmKey> alarms;
    /// The engine gives its signature the time.
    AlarmChange change;
};

} // namespace tidemark
