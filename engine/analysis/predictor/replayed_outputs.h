#pragma once

#include "engine/fleet/admission.h"

#include <map>

namespace tidemark {

/// Shows a recording's outputs in the place of a predictor's, as long as the fleet is the one that they were made from.
class ReplayedOutputs {
public:
    struct Circumstances {
        bool isOnlySource = false;
        std::optional<Duration> expiry;
        bool hasOwnPredictor = false;
    };
    /// The outputs of the arrived step with this number.
    using RowOf = std::function<std::span<const double>(std::size_t)>;

    /// decide() must follow each of these three.
    void setNames(SourceId source, OutputNames names) { m_recordings[source] = std::move(names); }
    void forget(SourceId source);
    /// The fleet is about to be built anew from the recording.
    void startOver() { m_fleetDiffers = m_hasRefused = false; }

    /// Returns a note for each source whose outputs are left out for a new reason.
    std::vector<std::pair<SourceId, std::string>> decide(const Circumstances& now);
    /// Its lists are empty if no outputs are shown.
    const OutputNames& shown() const { return m_shown; }

    /// Writes a row for each admitted step. The rows are empty from the first step that was refused.
    void fill(std::span<const Step> arrived, std::span<const Step> admitted, const RowOf& rowOf,
              std::vector<double>& rows);

private:
    std::string whyLeftOut(const OutputNames& names, const Circumstances& now);

    std::map<SourceId, OutputNames> m_recordings;
    /// The last reason that each was left out for.
    std::map<SourceId, std::string> m_told;
    OutputNames m_shown;
    /// Other sources or a shorter expiry leave their mark on the fleet even when they have gone.
    bool m_fleetDiffers = false;
    bool m_hasRefused = false;
};

} // namespace tidemark
