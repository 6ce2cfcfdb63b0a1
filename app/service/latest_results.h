#pragma once

#include "engine/fleet/applied_batch.h"

#include <map>
#include <mutex>

namespace tidemark {

/// Keeps each channel's latest quantiles, for another thread to read.
class LatestResults final : public BatchObserver {
public:
    using ByChannel = std::map<ChannelName, std::vector<double>>;

    void applied(const AppliedBatch& applied) override;
    void fleetReplaced() override;
    ByChannel quantiles() const;

private:
    mutable std::mutex m_mutex;
    ByChannel m_quantiles;
    /// Scratch space: whether each channel's last step has been found.
    std::vector<bool> m_found;
};

} // namespace tidemark
