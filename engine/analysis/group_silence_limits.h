#pragma once

#include "engine/analysis/checks/check_settings.h"
#include "engine/analysis/prediction_settings.h"

#include <map>

namespace tidemark {

/// The limit of the `silent` check for each group of one variable, where some limit names a group.
class GroupSilenceLimits {
public:
    GroupSilenceLimits(PredictionSettings settings, std::string variable)
        : m_settings(std::move(settings)), m_variable(std::move(variable))
    {
    }

    /// Zero if it is learnt, and the longest duration if the check is off. A null group stands for none.
    Duration of(const std::string* group)
    {
        const auto [known, isNew] = m_limits.try_emplace(group != nullptr ? *group : "");
        if (isNew) {
            const CheckSettings own = CheckSettings::parse(m_settings.forChannel({m_variable, known->first}).limits);
            known->second = own.runs(Check::Silent) ? own.silent.value_or(Duration::zero()) : Duration::max();
        }
        return known->second;
    }

private:
    PredictionSettings m_settings;
    std::string m_variable;
    std::map<std::string, Duration> m_limits;
};

} // namespace tidemark
