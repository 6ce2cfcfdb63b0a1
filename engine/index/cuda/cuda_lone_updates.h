#pragma once

#include "engine/index/backend.h"
#include "engine/index/cuda/cuda_slices.h"
#include "engine/index/cuda/resident.h"

#include <optional>

namespace tidemark {

/// Applies updates one by one: to the whole of a small index, and to the rank slices of a large one.
template <class Key>
class CudaLoneUpdates {
public:
    CudaLoneUpdates(DeviceState<Key>& state, CudaBatchPass<Key>& pass, const Quantiles& quantiles,
                    const BackendTuning& tuning);
    CudaLoneUpdates(const CudaLoneUpdates&) = delete;
    CudaLoneUpdates& operator=(const CudaLoneUpdates&) = delete;
    /// Waits for the device, which may still be using the index's memory.
    ~CudaLoneUpdates();

    /// Whether this path can apply the work, and would be faster than a batch pass.
    bool suits(const IndexWork& work) const;
    TransferShares run(const IndexWork& work);
    /// See SortedIndex::primeCaches().
    void primeCaches();
    std::uint64_t residentUpdates() const { return m_residentUpdates; }

    /// Queues the work that brings the sorted array up to date, on the index's stream.
    void catchUp();
    /// Like catchUp(), but also drops the slices. Call it before changing the index by any other path.
    void handOver();

private:
    std::size_t choosePath(const IndexWork& work);
    bool hasStaleSlot(StationId station) const;
    void refreshSlot(StationId station, Readings readings);
    LoneUpdate takeSlot(const IndexWork& work, std::size_t which);
    LoneArrays<Key> arraysFor(std::uint32_t mostHeld, LoneReport<Key>& report);
    bool applyResident(const LoneUpdate& update, std::span<const NumberOf<Key>> readings);
    void launch(const LoneUpdate& update, std::span<const NumberOf<Key>> readings, std::size_t inFlight);
    void advance(const LoneUpdate& update);
    DeviceView viewAfter(const LoneUpdate& update) const;
    void expect(LoneReport<Key>& report) const;
    bool await(LoneReport<Key>& report) const;
    bool await(std::uint64_t& word) const;
    void stopResident();
    cudaStream_t stream() const { return m_slices.isCut() ? m_slices.stream() : m_state.stream.get(); }

    DeviceState<Key>& m_state;
    Quantiles m_quantiles;
    Pinned<LoneReport<Key>> m_reports;
    /// A copy of each long update in flight whose own memory the device cannot read. The first such update allocates
    /// it.
    Pinned<NumberOf<Key>> m_longReadings;
    DeviceArray<ValueKeyOf<Key>> m_longScratch;
    CudaSlices<Key> m_slices;
    std::optional<Resident<Key>> m_resident;
    /// The most readings that the running resident kernel has blocks and arrays for.
    std::uint32_t m_residentRoom = 0;
    std::uint64_t m_residentUpdates = 0;
};

} // namespace tidemark
