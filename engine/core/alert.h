#pragma once

#include "engine/core/time.h"

#include <vector>

namespace tidemark {

/// The causes of alerts about Tidemark itself: a live source is lost, the service was not running, or its store could
/// not be written. Their values are numbers of seconds.
inline constexpr std::string_view lostSourceCause = "source";
inline constexpr std::string_view downtimeCause = "downtime";
inline constexpr std::string_view storeCause = "store";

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

    Time time() const { return cases.front().time; }
    bool isAboutTidemark() const
    {
        return !byRule && (cause == lostSourceCause || cause == downtimeCause || cause == storeCause);
    }
    bool operator==(const Alert&) const = default;
};

/// A window lists only the last so many alerts.
inline constexpr std::size_t mostAlertsListed = 5000;

} // namespace tidemark
