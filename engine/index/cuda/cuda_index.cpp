#include "engine/index/cuda/cuda_index.h"

#include "engine/index/cuda/kernels/probe_kernel.h"

#include <algorithm>

namespace tidemark {

template <class Key>
CudaIndex<Key>::CudaIndex(const Quantiles& quantiles, const BackendTuning& tuning)
    : SortedArray(quantiles), m_state{DeviceResources(tuning)}, m_pass(m_state, quantiles),
      m_lone(m_state, m_pass, quantiles, tuning)
{
}

template <class Key>
void CudaIndex<Key>::copyTo(SortedColumns& columns)
{
    m_reader.copyTo(currentKeys(), columns);
}

template <class Key>
std::vector<double> CudaIndex<Key>::valuesAt(std::span<const std::uint32_t> ranks)
{
    return m_reader.valuesAt(currentKeys(), ranks);
}

template <class Key>
std::vector<std::uint32_t> CudaIndex<Key>::countBelow(Readings limits)
{
    return m_reader.countBelow(currentKeys(), limits);
}

template <class Key>
std::span<const Key> CudaIndex<Key>::currentKeys()
{
    m_lone.catchUp();
    return {m_state.keys.data(), size()};
}

template <class Key>
Footprint CudaIndex<Key>::footprint() const
{
    const Footprint& all = m_state.resources.footprint();
    return {all.bytes, all.allocations, m_state.keys.bytes() + m_state.spare.bytes(), m_state.slots.bytes()};
}

template <class Key>
DeviceView CudaIndex<Key>::deviceView()
{
    m_lone.catchUp();
    return m_state.view(size(), m_lastStation);
}

template <class Key>
DeviceColumns CudaIndex<Key>::deviceColumns()
{
    m_lone.catchUp();
    NumberOf<Key>* const values = m_values.prepare(size(), m_state.resources);
    StationId* const stations = m_stations.prepare(size(), m_state.resources);
    launchSplitKeys(m_state.keys.data(), size(), values, stations, m_state.stream.get());
    return {values, stations, m_state.stream.get()};
}

template <class Key>
void CudaIndex<Key>::finish()
{
    m_lone.catchUp();
    awaitWork(m_state.stream.get(), m_state.resources.timeout());
}

template <class Key>
TransferShares CudaIndex<Key>::run(const IndexWork& work)
{
    m_state.slotOfStation.resize(work.stations);
    m_lastStation = work.batch.updates.back().station;
    if (!work.onlyAdded && goesOneByOne(work)) {
        return m_lone.run(work);
    }
    m_lone.handOver();
    return m_pass.run(work);
}

template <class Key>
void CudaIndex<Key>::copyIn(const SortedColumns& sorted, const Batch& byStation, std::size_t stations)
{
    const auto upload = [this]<class T>(const std::vector<T>& from, DeviceArray<T>& to) {
        cudaStream_t stream = m_state.stream.get();
        T* const room = to.prepare(from.size(), m_state.resources);
        check(cudaMemcpyAsync(room, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice, stream));
        awaitWork(stream, m_state.resources.timeout());
    };
    upload(keysFrom<Key>(sorted), m_state.keys);

    m_state.slotOfStation.resize(stations);
    for (const UpdateHeader& update : byStation.updates) {
        m_state.slotOfStation[update.station] = {m_state.arena.take(update.count), update.count};
    }
    std::vector<NumberOf<Key>> slots(m_state.arena.extent());
    for (const UpdateHeader& update : byStation.updates) {
        std::ranges::copy(byStation.readingsOf(update).as<NumberOf<Key>>(),
                          &slots[m_state.slotOfStation[update.station].offset]);
    }
    upload(slots, m_state.slots);
}

template class CudaIndex<EntryKey>;
template class CudaIndex<WideKey>;

} // namespace tidemark
