#pragma once

#include "cuda_batch_pass.h"
#include "cuda_lone_updates.h"
#include "device_state.h"
#include "sorted_index.h"

namespace tidemark {

/// The index in device memory. Only updates go up, and only quantiles come down.
class CudaIndex final : public SortedIndex {
public:
    explicit CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning = {});

    std::vector<Entry> entries() override;
    DeviceView deviceView() override;
    void finish() override;
    Footprint footprint() const override { return m_state.footprint; }
    void setStageTiming(bool on) override { m_pass.timer().setEnabled(on); }
    std::uint64_t residentUpdates() const override { return m_lone.residentUpdates(); }

private:
    TransferShares run(const IndexWork& work) override;

    DeviceState m_state;
    CudaBatchPass m_pass;
    CudaLoneUpdates m_lone;
};

} // namespace tidemark
