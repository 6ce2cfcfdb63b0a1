#include "engine/recording/settings_history.h"

#include "engine/core/timing/timing_origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

namespace tidemark {
namespace {

/// Leaves out empty texts and repeats.
std::string inOrderOfUse(std::span<const RecordingSettings> history,
                         const std::function<std::string(const RecordingSettings&)>& textOf)
{
    constexpr std::size_t mostNamed = 4;
    std::vector<std::string> texts;
    for (const RecordingSettings& settings : history) {
        if (std::string text = textOf(settings); !text.empty() && std::ranges::count(texts, text) == 0) {
            if (texts.size() == mostNamed) {
                texts.emplace_back("others");
                break;
            }
            texts.push_back(std::move(text));
        }
    }
    return fmt::format("{}", fmt::join(texts, "; then "));
}

} // namespace

std::optional<Duration> longestExpiry(std::span<const RecordingSettings> history)
{
    std::optional<Duration> longest;
    for (const RecordingSettings& settings : history) {
        if (!settings.expiry) {
            return std::nullopt;
        }
        longest = std::max(longest, settings.expiry);
    }
    return longest;
}

RecordingSettings summarise(std::span<const RecordingSettings> history)
{
    if (history.empty()) {
        return {};
    }
    RecordingSettings all = history.front();
    bool oneUnit = true;
    for (const RecordingSettings& settings : history) {
        all.hasGroups = all.hasGroups || settings.hasGroups;
        for (const Variable& variable : settings.variables) {
            addVariable(variable, all.variables);
        }
        all.expiry = settings.expiry ? settings.expiry : all.expiry;
        if (all.valueName.empty()) { // No source has named its value yet.
            all.valueName = settings.valueName;
            all.unit = settings.unit;
        }
        oneUnit = oneUnit && settings.unit == all.unit;
    }
    all.unit = oneUnit ? all.unit : "";
    all.valueName = inOrderOfUse(history, [&](const RecordingSettings& settings) {
        const std::string unit = oneUnit || settings.unit.empty() ? "" : " (" + settings.unit + ")";
        return settings.valueName.ends_with(unit) ? settings.valueName : settings.valueName + unit;
    });
    all.workload = inOrderOfUse(history, &RecordingSettings::workload);
    all.device = inOrderOfUse(history, &RecordingSettings::device);
    if (all.backend == "cuda" && history.back().backend != all.backend) {
        all.backend = takenOverBackendName;
    }
    return all;
}

} // namespace tidemark
