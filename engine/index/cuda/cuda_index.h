#pragma once

#include "engine/index/cuda/cuda_batch_pass.h"
#include "engine/index/cuda/cuda_lone_updates.h"
#include "engine/index/cuda/device_state.h"
#include "engine/index/cuda/key_reader.h"
#include "engine/index/sorted_array.h"

namespace tidemark {

/// The index in device memory. Only updates are uploaded, and only quantiles are downloaded.
template <class Key>
class CudaIndex final : public SortedArray {
public:
    explicit CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning = {});

    bool prefersWholeWindows(const IndexWork& work) const override { return goesOneByOne(work); }
    void copyTo(SortedColumns& columns) override;
    DeviceView deviceView() override;
    DeviceColumns deviceColumns() override;
    GpuTimeout gpuTimeout() const override { return m_state.resources.timeout(); }
    void finish() override;
    void primeCaches() override { m_lone.primeCaches(); }
    std::vector<double> valuesAt(std::span<const std::uint32_t> ranks) override;
    std::vector<std::uint32_t> countBelow(Readings limits) override;
    Footprint footprint() const override;
    void setStageTiming(bool on) override { m_pass.timer().setEnabled(on); }
    std::uint64_t residentUpdates() const override { return m_lone.residentUpdates(); }

private:
    TransferShares run(const IndexWork& work) override;
    void copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations) override;
    bool goesOneByOne(const IndexWork& work) const { return work.readers.pass == nullptr && m_lone.suits(work); }
    std::span<const Key> currentKeys();

    DeviceState<Key> m_state;
    StationId m_lastStation = noStation;
    KeyReader<Key> m_reader{m_state.stream.get(), m_state.resources.timeout()};
    DeviceArray<NumberOf<Key>> m_values;
    DeviceArray<StationId> m_stations;
    CudaBatchPass<Key> m_pass;
    /// Declared last, because its destructor waits until the device no longer uses the other members.
    CudaLoneUpdates<Key> m_lone;
};

} // namespace tidemark
