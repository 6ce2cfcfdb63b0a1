#include "engine/analysis/predictor/replayed_outputs.h"

#include "engine/analysis/prediction_settings.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tidemark {
namespace {

/// Admission adds and leaves out steps that only withdraw readings. Any other comes through, unless it is refused.
bool mustComeThrough(const Step& step)
{
    return step.isUpdateOrWarmUp() || step.header.count > 0;
}

bool isSameStep(const Step& a, const Step& b)
{
    return a.kind == b.kind && a.time == b.time && a.header.offset == b.header.offset &&
           a.header.count == b.header.count;
}

} // namespace

void ReplayedOutputs::forget(SourceId source)
{
    m_recordings.erase(source);
    m_told.erase(source);
    if (m_recordings.empty()) {
        startOver();
    }
}

std::string ReplayedOutputs::whyLeftOut(const OutputNames& names, const Circumstances& now)
{
    const bool expiresSooner = now.expiry && (!names.longestExpiry || *now.expiry < *names.longestExpiry);
    m_fleetDiffers = m_fleetDiffers || !now.isOnlySource || expiresSooner;
    if (now.hasOwnPredictor) {
        return "your own predictor runs in their place";
    }
    if (!whyUnfitAsOutputs(names.present).empty()) {
        return "their names are unfit for columns";
    }
    if (!now.isOnlySource) {
        return "other sources change the fleet";
    }
    if (expiresSooner) {
        return "the expiry is shorter than the recording's, which changes the fleet";
    }
    return m_fleetDiffers ? "the fleet differs from the recorded one until the next seek" : "";
}

std::vector<std::pair<SourceId, std::string>> ReplayedOutputs::decide(const Circumstances& now)
{
    std::vector<std::pair<SourceId, std::string>> notes;
    m_shown = {};
    for (const auto& [source, names] : m_recordings) {
        const std::string cause = whyLeftOut(names, now);
        if (cause.empty()) {
            m_shown = names;
        } else if (std::exchange(m_told[source], cause) != cause) {
            notes.emplace_back(source, "the recorded outputs of a predictor are left out, because " + cause);
        }
    }
    return notes;
}

void ReplayedOutputs::fill(std::span<const Step> arrived, std::span<const Step> admitted, const RowOf& rowOf,
                           std::vector<double>& rows)
{
    const std::size_t width = m_shown.present.size();
    rows.assign(admitted.size() * width, std::numeric_limits<double>::quiet_NaN());
    auto next = admitted.begin();
    for (std::size_t i = 0; i < arrived.size() && !m_hasRefused; ++i) {
        if (!mustComeThrough(arrived[i])) {
            continue;
        }
        next = std::find_if(next, admitted.end(), mustComeThrough);
        m_hasRefused = next == admitted.end() || !isSameStep(*next, arrived[i]);
        if (!m_hasRefused) {
            const auto step = static_cast<std::size_t>(next++ - admitted.begin());
            const std::span<const double> row = rowOf(i);
            std::copy_n(row.begin(), std::min(row.size(), width), &rows[step * width]);
        }
    }
}

} // namespace tidemark
