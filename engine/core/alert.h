#pragma once

#include "engine/core/time.h"

#include <vector>

namespace tidemark {

/// Something that a check or a rule has found, or a storm of such findings.
struct Alert {
    struct Case {
        Time time;
        /// Empty for a rule.
        std::string station;
        float value = 0;
        /// QARTOD's: 3 for suspect, 4 for failed, 9 for missing.
        int flag = 3;

        bool operator==(const Case&) const = default;

        template <typename Archive>
        void fields(Archive& archive)
        {
            archive(time, station, value, flag);
        }
    };

    /// The name of a check, or the text of a rule.
    std::string cause;
    bool byRule = false;
    /// One sentence for the user, without the time.
    std::string message;
    /// One, or all that a storm has grouped. Never none.
    std::vector<Case> cases;
    /// Of a check, as the user gave them; empty if they were learnt.
    std::string limits = {};
    /// The wall clock raised it, so a replay cannot.
    bool live = false;

    Time time() const { return cases.front().time; }
    bool operator==(const Alert&) const = default;

    template <typename Archive>
    void fields(Archive& archive)
    {
        archive(cause, byRule, message, cases, limits, live);
    }
};

} // namespace tidemark
