#pragma once

#include "engine/index/cuda/cuda_batch_pass.h"
#include "engine/index/cuda/cuda_lone_updates.h"
#include "engine/index/cuda/device_state.h"
#include "engine/index/cuda/kernels/probe_kernel.h"
#include "engine/index/sorted_index.h"

namespace tidemark {

/// The index in device memory. Only updates are uploaded, and only quantiles are downloaded.
class CudaIndex final : public SortedIndex {
public:
    explicit CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning = {});

    std::vector<Entry> entries() override;
    DeviceView deviceView() override;
    DeviceColumns deviceColumns() override;
    void finish() override;
    void keysAt(std::span<std::uint64_t> probes) override;
    void ranksOf(std::span<std::uint64_t> probes) override;
    Footprint footprint() const override;
    void setStageTiming(bool on) override { m_pass.timer().setEnabled(on); }
    std::uint64_t residentUpdates() const override { return m_lone.residentUpdates(); }

private:
    TransferShares run(const IndexWork& work) override;
    void probe(Probe kind, std::span<std::uint64_t> probes);

    DeviceState m_state;
    Pinned<std::uint64_t> m_probes;
    DeviceArray<float> m_values;
    DeviceArray<StationId> m_stations;
    CudaBatchPass m_pass;
    /// Declared last, because its destructor waits until the device no longer uses the other members.
    CudaLoneUpdates m_lone;
};

} // namespace tidemark
