#pragma once

#include "engine/core/time.h"

#include <array>
#include <optional>
#include <vector>

namespace tidemark {

/// The causes of alerts about Tidemark itself: a live source is lost, the service was not running, or its store could
/// not be written. Their values are numbers of seconds.
inline constexpr std::string_view lostSourceCause = "source";
inline constexpr std::string_view downtimeCause = "downtime";
inline constexpr std::string_view storeCause = "store";

/// The cause of the alarm of a station that is out of service.
inline constexpr std::string_view maintenanceCause = "maintenance";
/// Why that station's updates are dropped.
inline constexpr std::string_view outOfServiceCause = "the station is out of service";

/// Whether it is one of the causes above, and so no check.
inline bool isTidemarksOwn(std::string_view cause)
{
    return cause == lostSourceCause || cause == downtimeCause || cause == storeCause || cause == maintenanceCause;
}

/// Who has done something, and why.
struct Signature {
    std::string by;
    std::string note = {};
    /// By the engine's machine's clock.
    Time at = {};

    bool operator==(const Signature&) const = default;
};

/// What has happened to an alarm. All but its clearing are an operator's doing.
struct AlarmChange {
    enum class Kind : std::uint8_t { Acknowledged, Muted, Unmuted, Cleared, TakenOut, PutBack };
    static constexpr std::array<std::string_view, 6> names = {"acknowledged", "muted",     "unmuted",
                                                              "cleared",      "taken out", "put back"};

    Kind kind = Kind::Acknowledged;
    Signature signature = {};
    /// The end of a muting, by the same clock.
    Time until = {};

    std::string_view name() const { return names.at(static_cast<std::size_t>(kind)); }
    bool operator==(const AlarmChange&) const = default;
};

/// Something that a check or a rule has found, or a storm of such findings.
struct Alert {
    struct Case {
        Time time;
        /// Empty if a rule raised the alert.
        std::string station;
        double value = 0;
        /// The QARTOD flag: 3 for suspect, 4 for failed, 9 for missing.
        int flag = 3;

        bool operator==(const Case&) const = default;
    };

    /// The name of a check, or the text of a rule.
    std::string cause;
    bool byRule = false;
    /// One sentence for the user, without the time.
    std::string message;
    /// One case, or all those that a storm has grouped. It is never empty.
    std::vector<Case> cases;
    /// A check's limits as the user gave them; empty if they were learnt.
    std::string limits = {};
    /// The wall clock raised it, so a replay cannot raise it again.
    bool live = false;
    /// The channel that it was raised in. Each is empty if it has no name.
    std::string variable = {};
    std::string group = {};
    /// The title of a source that is lost.
    std::string source = {};
    /// If it is set, this is no finding. It tells of that change to the alarms of its cases.
    std::optional<AlarmChange> change = std::nullopt;
    /// The alarms of all its cases are muted. This is not recorded.
    bool isMuted = false;

    Time time() const { return cases.front().time; }
    bool isAboutTidemark() const { return !byRule && isTidemarksOwn(cause); }
    bool clearsAlarms() const { return change && change->kind == AlarmChange::Kind::Cleared; }
    bool operator==(const Alert&) const = default;
};

/// A window lists only the last so many alerts.
inline constexpr std::size_t mostAlertsListed = 5000;

} // namespace tidemark
